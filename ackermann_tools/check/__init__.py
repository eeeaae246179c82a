"""Reading anyone's URDF or xacro car, and finding its faults."""

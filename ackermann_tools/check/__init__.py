"""`ackermann check`: finds the faults in a URDF or xacro car, and in its settings."""

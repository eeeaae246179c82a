"""The only code that imports ROS: thin nodes, and helpers for the launch files."""

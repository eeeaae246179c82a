"""The maths of a car-like robot. No files, no clock and no ROS: time is an argument."""

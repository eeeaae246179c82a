"""Reads a user's URDF or xacro file, and finds the car in it."""

"""Reads and writes the logs of drives: CSV files, and ROS bags. It needs no ROS."""

"""Worlds for Gazebo, and maps."""

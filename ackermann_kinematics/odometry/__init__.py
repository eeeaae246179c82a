"""Estimates a car's pose and its covariance from encoders, steering and an IMU.

`odometry.Odometry` is the interface, and docs/odometry.md describes it.
"""

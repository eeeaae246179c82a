"""Driving a planner's path to its goal: `fit` makes it drivable, and `trip.Trip` drives it."""

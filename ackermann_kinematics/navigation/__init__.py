"""This package drives a planner's path to its goal, under Nav2 and in `ackermann go`.

`fit.fit_plan` makes the path drivable, and `trip.Trip` drives it.
"""

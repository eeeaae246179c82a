"""The obstacle stop, which docs/obstacles.md describes. `stop.ObstacleStop` is its interface.

A scan becomes `readings` (what each ray says), and then a `view` (the readings at the car's pose).
Views update the `memory` of obstacles and the `coverage` of space. Then `check` compares both with
the `swept_path` of a stop.

Points in the plane are complex numbers, x + iy, so that arrays have one dimension. Lengths are in
m, angles in rad and times in s.
"""

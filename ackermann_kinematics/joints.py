"""The names of the car's joints. Pairs are (left, right)."""

STEERING_JOINTS = ("front_left_steering_joint", "front_right_steering_joint")
TRIM_JOINTS = ("front_left_trim_joint", "front_right_trim_joint")
FRONT_WHEEL_JOINTS = ("front_left_wheel_joint", "front_right_wheel_joint")
REAR_WHEEL_JOINTS = ("rear_left_wheel_joint", "rear_right_wheel_joint")
MOTOR_JOINT = "motor_joint"
"""Stands in for both rear wheels on a car with one motor. It turns `gear_ratio` times as fast."""

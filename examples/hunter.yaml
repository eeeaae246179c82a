# An AgileX Hunter 2.0, run by hunter_ros2 with its /cmd_vel remapped to /base/cmd_vel.
# The wheelbase, track, wheel radius, full lock and top speed are those in the driver's source.
# Measure the body and the steering's rate, and describe your lidar.
geometry:
  wheelbase: 0.65
  rear_track: 0.605
  wheel_radius: 0.165
steering:
  max_angle: 0.46
limits:
  max_speed: 1.5
base:
  command_topic: base/cmd_vel
  command_type: Twist
  steer_at_rest: true    # A twist of zero would centre the wheels.
  odometry_topic: odom
  frame: base_link
  publishes_tf: true
imu:
  enabled: false

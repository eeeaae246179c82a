# An AgileX LIMO in Ackermann mode, run by limo_ros2 with pub_odom_tf:=false, and with its /cmd_vel
# remapped to /base/cmd_vel. The wheelbase, track and full lock are those in the driver's source.
# Measure the wheels and the body, and describe your lidar.
geometry:
  wheelbase: 0.2
  rear_track: 0.172
  wheel_radius: 0.045
steering:
  max_angle: 0.4
limits:
  max_speed: 1.0
base:
  command_topic: base/cmd_vel
  command_type: Twist
  steer_at_rest: true          # The driver divides by the yaw rate, so a twist of zero has no angle.
  odometry_topic: wheel/odom
  odometry_speed: magnitude    # Its linear.x is the speed times the cosine of the steering.
  frame: base_link
  frame_x: 0.1                 # Midway between the axles.
  publishes_tf: false          # In a turn, the driver's pose moves sideways by too much.
imu:
  x: 0.1
  frame: model_imu_link        # The driver publishes a transform to imu_link itself.

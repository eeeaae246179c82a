# robot_localization, for ekf:=true. Each list switches, in this order:
# x y z, roll pitch yaw, their velocities, and the accelerations along x y z.
/**/ekf:
  ros__parameters:
    frequency: 50.0
    two_d_mode: true
    publish_tf: true
    odom_frame: odom
    world_frame: odom
    base_link_frame: base_footprint

    # Odometry's twist already holds the gyro, checked and without its bias.
    # The IMU as a further input, or odometry's pose, would count the same readings twice.
    odom0: odom
    odom0_queue_size: 10
    odom0_config: [false, false, false,
                   false, false, false,
                   true,  true,  false,
                   false, false, true,
                   false, false, false]

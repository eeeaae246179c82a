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

    # The wheels give the speed, and that the rear axle does not move sideways.
    # Their pose would only count the same readings twice.
    odom0: odom
    odom0_queue_size: 10
    odom0_config: [false, false, false,
                   false, false, false,
                   true,  true,  false,
                   false, false, false,
                   false, false, false]

    # The gyro gives the turning, which is where wheels go wrong.
    imu0: imu
    imu0_queue_size: 25
    imu0_config: [false, false, false,
                  false, false, false,
                  false, false, false,
                  false, false, true,
                  false, false, false]

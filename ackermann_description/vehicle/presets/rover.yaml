# A small outdoor robot. All four wheels drive, and both axles steer.
geometry:
  wheelbase: 0.5
  rear_track: 0.38
  wheel_radius: 0.1
  wheel_width: 0.08
steering:
  axle: both
  max_angle: 0.55
  max_rate: 1.5
  tolerance: 0.15
drivetrain:
  driven: all
limits:
  max_speed: 1.5
  max_reverse_speed: 1.5
  max_accel: 1.0
  max_decel: 2.0
  max_lateral_accel: 1.0
  emergency_decel: 3.0
tyres:
  friction: 0.8
body:
  style: rover
  mass: 50
  wheel_mass: 4
  centre_of_mass_height: 0.2
  front_overhang: 0.12
  rear_overhang: 0.12
# On the nose, should they be enabled.
camera: {x: 0.38}
depth_camera: {x: 0.38}

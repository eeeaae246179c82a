# A tow tractor. Its one front wheel drives and steers, so far that it turns in place.
geometry:
  wheelbase: 1.1
  rear_track: 0.7
  wheel_radius: 0.15
  wheel_width: 0.1
steering:
  single_wheel: true
  max_angle: 1.57
  max_rate: 1.2
  tolerance: 0.15
drivetrain:
  driven: front
limits:
  max_speed: 2.0
  max_reverse_speed: 1.0
  max_accel: 0.7
  max_decel: 1.2
  max_lateral_accel: 0.8
  emergency_decel: 2.0
tyres:
  friction: 0.8
body:
  style: tugger
  mass: 600
  wheel_mass: 8
  centre_of_mass_height: 0.35
  front_overhang: 0.3
  rear_overhang: 0.25
  width: 0.8
# On the nose, should they be enabled.
camera: {x: 1.41}
depth_camera: {x: 1.41}

# A full-size utility cart.
geometry:
  wheelbase: 1.65
  front_track: 0.9
  rear_track: 1.0
  wheel_radius: 0.23
  wheel_width: 0.2
steering:
  max_angle: 0.55
  max_rate: 0.5
limits:
  max_speed: 5.0
  max_reverse_speed: 1.5
  max_accel: 1.0
  max_decel: 2.0
  max_lateral_accel: 1.5
  emergency_decel: 3.5
tyres:
  friction: 0.9
  # An estimate for small cross-ply tyres, at about 0.15 for each degree.
  cornering_stiffness_front: 8.0
  cornering_stiffness_rear: 9.0
body:
  mass: 350
  wheel_mass: 9

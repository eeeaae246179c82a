# A small robot car, half a metre between the axles.
geometry:
  wheelbase: 0.5
  rear_track: 0.3
  wheel_radius: 0.06
steering:
  max_angle: 0.5236
  max_rate: 0.5
  ackermann_percent: 100
limits:
  max_speed: 2.0
  max_accel: 1.0
  max_decel: 2.0
  max_lateral_accel: 1.0

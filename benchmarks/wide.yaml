# A car that is no preset, 0.73 m wide.
geometry:
  wheelbase: 0.8
  rear_track: 0.63
  wheel_radius: 0.12
  wheel_width: 0.1
steering:
  max_angle: 0.5
  max_rate: 1.0
body:
  mass: 40
  wheel_mass: 1.5

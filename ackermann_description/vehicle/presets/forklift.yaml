# A small counterbalance forklift. The rear wheels steer, and the front ones drive.
geometry:
  wheelbase: 1.3
  front_track: 0.9
  rear_track: 0.85
  wheel_radius: 0.22
  wheel_width: 0.16
steering:
  axle: rear
  max_angle: 1.05
  max_rate: 0.9
  tolerance: 0.15
drivetrain:
  driven: front
limits:
  max_speed: 2.0
  max_reverse_speed: 1.5
  max_accel: 0.7
  max_decel: 0.9
  max_lateral_accel: 0.8
  emergency_decel: 2.0
tyres:
  friction: 0.8
body:
  style: forklift
  mass: 2400
  wheel_mass: 25
  centre_of_mass_height: 0.6
  front_overhang: 1.3  # with forks of 1 m
  rear_overhang: 0.35
  width: 1.0

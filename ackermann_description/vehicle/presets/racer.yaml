# A 1:10 racer with a quick servo.
geometry:
  wheelbase: 0.33
  rear_track: 0.24
  wheel_radius: 0.05
  wheel_width: 0.04
steering:
  max_angle: 0.42
  max_rate: 3.2
  tolerance: 0.25
limits:
  max_speed: 5.0
  max_reverse_speed: 1.5
  max_accel: 2.5
  max_decel: 3.0
  max_lateral_accel: 4.0
  emergency_decel: 4.5
tyres:  # f1tenth_gym's, times its friction
  cornering_stiffness_front: 5.0
  cornering_stiffness_rear: 5.7
body:
  mass: 3.0
  wheel_mass: 0.12

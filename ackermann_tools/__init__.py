"""The `ackermann` command and the Python API. Neither needs ROS.

The public names are in their modules. This file imports none of them, because nodes use this
package too, and must not load MuJoCo, Numba or Gymnasium.

- `simulation` has the embedded simulator: `Simulation`, `TrueCar`, `Observation`, `OtherCar`,
  `Walker`, `Plant` and `SingleTrack`.
- `navigation.Navigator` plans and drives in a map.
- `racing` has `find_track` and `find_race_line`.
- `learning` registers the Gymnasium environment `Race-v0`.
- `drivers.policy.PolicyController` drives with a trained policy.
"""

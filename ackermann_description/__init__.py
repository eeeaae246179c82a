"""The vehicle file, and what is generated from it: the URDF, the worlds and the settings.

The public names are in their modules. This file imports none of them, so that a node which needs
only `platforms` does not load NumPy and SciPy.

- `vehicle_file.load_vehicle` reads a vehicle file or a preset.
- `vehicle.vehicle.Vehicle` is what it returns.
"""

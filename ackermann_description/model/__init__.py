"""The car's URDF, and the settings of its controllers."""

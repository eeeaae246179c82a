"""The vehicle's settings, the presets, and the writing of vehicle files."""

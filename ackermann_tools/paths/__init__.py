"""Path files, in metres and in degrees."""

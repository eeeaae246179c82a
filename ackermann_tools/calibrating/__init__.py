"""Converts a calibration's findings to the settings of a vehicle file."""

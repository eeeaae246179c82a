"""From a calibration's findings to settings that are safe to write."""

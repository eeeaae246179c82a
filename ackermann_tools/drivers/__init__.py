"""Drivers give a car its commands: from a file, a manoeuvre, a path, a gamepad or keys."""

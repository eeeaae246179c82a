"""Measures how a real car differs from its vehicle file, from the log of a drive."""

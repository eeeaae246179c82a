"""Measuring how a real car differs from its drawing, from the log of a drive."""

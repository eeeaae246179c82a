"""Finds the closed track in a map, and the fastest line around it."""

"""Generates Nav2's parameters and behaviour trees from a vehicle."""

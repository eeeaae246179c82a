"""Localisation by GPS, and a simulated receiver. docs/gps.md describes both."""

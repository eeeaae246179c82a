"""Paths whose geometry is known."""

import math

import numpy as np


def eight(count=400):
    t = np.linspace(0, math.tau, count)
    return np.c_[5 * np.sin(t), 2.5 * np.sin(2 * t)]


def arc(radius, angle, count=60):
    """From the origin, along x, turning left."""
    t = np.linspace(0, angle, count)
    return radius * np.c_[np.sin(t), 1 - np.cos(t)]


def three_point_turn(radius, count=20):
    """Forward, back and forward, on three arcs that each turn the car by 60°."""
    bend = arc(radius, math.pi / 3, count) @ [1, 1j]
    segments = [bend]
    for number in (1, 2):
        segments.append(segments[-1][-1] + bend * np.exp(4j * math.pi / 3 * number))
    points = np.concatenate(segments)
    return np.c_[points.real, points.imag]

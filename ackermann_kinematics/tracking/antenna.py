"""Converts the track of a GPS antenna to the path of the base frame.

The base frame does not move sideways, so it follows an antenna ahead of it as a trailer follows its
hitch. That curve is a tractrix. With the antenna `a` ahead on the course χ, dθ/ds = sin(χ − θ) / a.
"""

import itertools
import math

import numpy as np

from ackermann_kinematics.pose import wrapped
from ackermann_kinematics.tracking.curve import curves_through, smoothing_length
from ackermann_kinematics.tracking.legs import split_at_cusps
from ackermann_kinematics.tracking.plan import driving_order
from ackermann_kinematics.tracking.polyline import (
    Array,
    chords,
    headings,
    matching_stations,
    stations,
)
from ackermann_kinematics.tracking.steps import weigh_steps


def axle_track(track: Array, ahead: float, left: float, radius: float) -> Array:
    """Each point of a track that begins forward, moved from the antenna to the axle."""
    order = np.unique(driving_order(track, radius)[0])
    steps = weigh_steps(track[order], radius)
    if not (legs := split_at_cusps(steps, radius)):
        return track
    smoothing = smoothing_length(steps.noise, float(np.median(chords(steps.points))), radius)
    curves = [curves_through([leg.points], radius, smoothing)[0] for leg in legs]
    # At a cusp the antenna's track has a kink, and the axle is taken to point half-way through it.
    kinks = [
        wrapped(headings(out_of)[0] - headings(into)[-1] - math.pi)
        for into, out_of in itertools.pairwise(curves)
    ]
    halves, yaws = np.pad(kinks, 1) / 2, []
    for number, (leg, curve) in enumerate(zip(legs, curves, strict=True)):
        # If the antenna is behind, the equation is stable only when it is solved from the end.
        if ahead * (-1) ** number >= 0:
            courses = _trailing(curve, abs(ahead), -halves[number])
        else:
            courses = _trailing(curve[::-1], abs(ahead), halves[number + 1])[::-1] + math.pi
        along = matching_stations(curve, leg.points, float(chords(curve).mean()) / 4)
        yaws.append(np.interp(along, stations(curve), courses) + number * math.pi)
    known = order[np.concatenate([leg.sources for leg in legs])]
    yaw = np.interp(np.arange(len(track)), known, np.unwrap(np.concatenate(yaws)))
    lever = complex(ahead, left) * np.exp(1j * yaw)
    axle: Array = track - np.column_stack([lever.real, lever.imag])
    return axle


def _trailing(curve: Array, lead: float, first_angle: float) -> Array:
    """The axle's course at each point of an antenna that is `lead` metres ahead of it."""
    tangents = headings(curve)
    if not lead:
        return tangents
    courses = [tangents[0] + first_angle]
    for length, course in zip(chords(curve), (tangents[:-1] + tangents[1:]) / 2, strict=True):
        half_angle = math.tan(wrapped(course - courses[-1]) / 2) * math.exp(-length / lead)
        courses.append(course - 2 * math.atan(half_angle))
    return np.array(courses)

"""The most likely direction of travel at each step of a noisy path, by the Viterbi algorithm."""

import math

import numpy as np

from ackermann_kinematics.tracking.polyline import Array

_CUSP_COST = 2.5
_STRAIGHTNESS = 0.01  # The cost of a turn within full lock, as a fraction of one beyond it.
_COURSES = np.linspace(0, math.tau, 72, endpoint=False)


def angle_between(one: Array, other: Array) -> Array:
    """The angle between two directions, from 0 to π."""
    return np.abs((one - other + math.pi) % math.tau - math.pi)


def likely_courses(measured: Array, weights: Array, free_turns: Array, sharpest: Array) -> Array:
    """The sequence of courses with the lowest cost, in rad. Costs are negative log-likelihoods.

    A step costs its weight × sin² of its angle from the course, and all its weight beyond 90°.
    Between two steps the car can turn by `free_turns`. To turn farther has a cost, and so has a
    cusp, which is a turn of more than `sharpest`.
    """
    step_costs = weights[:, None] * (1 - np.cos(measured[:, None] - _COURSES).clip(min=0) ** 2)
    # Rounding the sum, and not each turn, lets many short steps add up to a turn.
    free = np.diff(np.round(np.cumsum(free_turns.clip(max=1)) / _COURSES[1]), prepend=0)
    kinds = list(zip((free * _COURSES[1]).tolist(), sharpest.tolist(), strict=True))
    turn_costs = {kind: _turn_costs(*kind) for kind in set(kinds)}
    costs, states = step_costs[0], np.arange(len(_COURSES))
    came_from = np.zeros((len(kinds), len(states)), np.uint8)
    for step, kind in enumerate(kinds):
        totals = turn_costs[kind] + costs
        came_from[step] = best = totals.argmin(axis=1)
        costs = totals[states, best] + step_costs[step + 1]
    chosen = [costs.argmin()]
    for earlier in came_from[::-1]:
        chosen.append(earlier[chosen[-1]])
    return _COURSES[chosen[::-1]]


def _turn_costs(free: float, sharpest: float) -> Array:
    """The cost from each course to each. At `sharpest`, a corner and a cusp cost the same."""
    turns = angle_between(_COURSES[:, None], _COURSES)
    steered = np.where(turns > sharpest, math.pi - turns, turns)
    beyond_lock = (steered - free).clip(min=0) + _STRAIGHTNESS * steered
    costs: Array = _CUSP_COST * ((turns > sharpest) + beyond_lock / (2 * sharpest - math.pi))
    return costs

"""A tilted floor in MuJoCo, on which a parked car stays where it is."""

import math

import mujoco

from ackermann_kinematics.limits import GRAVITY

_HOLDING_TICKS = 3
_PARKED_FIRMNESS = 100  # times as firm a friction


class MujocoSlope:
    """MuJoCo's frame is the floor's, so it is gravity that tilts."""

    def __init__(self, model: mujoco.MjModel, slope: float, tick: float) -> None:
        model.opt.gravity = -GRAVITY * math.sin(slope), 0, -GRAVITY * math.cos(slope)
        self._model, self._firmness, self._tick = model, model.opt.impratio, tick
        self._parked_at: float | None = None

    def hold(self, driving: bool, wheel_turn: float) -> float:
        """What to add to each motor's speed for this tick, in rad/s.

        MuJoCo's motors and its friction are both dampers, which give way under a steady load.
        So a parked car's wheels are turned back to where they stopped, on a firmer friction.
        """
        self._model.opt.impratio = self._firmness * (1 if driving else _PARKED_FIRMNESS)
        if driving or self._parked_at is None:
            self._parked_at = None if driving else wheel_turn
            return 0.0
        return (self._parked_at - wheel_turn) / (_HOLDING_TICKS * self._tick)

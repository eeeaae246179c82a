"""Vehicle models that others wrote, as plants, each with the vehicle file of its owner.

None of their code is here. These variables name where it is:

    F1TENTH_GYM      a checkout of f1tenth/f1tenth_gym
    MAP_CONTROLLER   a checkout of ETH-PBL/MAP-Controller
    ON_TRACK_SYSID   a checkout of ForzaETH/On-Track-SysID
    COMMONROAD       the folder that holds `vehiclemodels`, of PyPI's commonroad-vehicle-models
"""

import ast
import cmath
import functools
import importlib
import math
import os
import sys
import types
from collections import deque, namedtuple
from pathlib import Path

import numba
import numpy as np
from ruamel.yaml import YAML

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.pose import Pose, Twist

PATHS = {"F1TENTH_GYM", "MAP_CONTROLLER", "ON_TRACK_SYSID", "COMMONROAD"}
G = 9.81


def outside(variable, *parts):
    return Path(os.environ[variable], *parts)


def module(name, folder):
    """A peer's module, without its packages' `__init__`, which would import windows and ROS."""
    *packages, _ = name.split(".")
    for depth in range(1, len(packages) + 1):
        package = ".".join(packages[:depth])
        sys.modules.setdefault(package, types.ModuleType(package))
        sys.modules[package].__path__ = [str(folder.joinpath(*packages[:depth]))]
    return importlib.import_module(name)


def parameters(file):
    return YAML(typ="safe").load(file)


def one_tenth(wheelbase, mass, height, friction, lag):
    """A four-wheel-driven 1:10 racer. Its limits are so high that the grip decides."""
    return {
        "geometry.wheelbase": wheelbase,
        "geometry.rear_track": 0.27,
        "geometry.wheel_radius": 0.05,
        "geometry.wheel_width": 0.04,
        "body.mass": mass - 0.4,
        "body.wheel_mass": 0.1,
        "body.centre_of_mass_height": height,
        "body.front_overhang": 0.12,
        "body.rear_overhang": 0.12,
        "drivetrain.driven": "all",
        "tyres.friction": friction,
        "steering.max_angle": 0.4189,
        "steering.max_rate": 3.2,
        "steering.tolerance": 0.25,
        "steering.lag": lag,
        "limits.max_speed": 8,
        "limits.max_reverse_speed": 0.4,
        "limits.max_accel": 9.5,
        "limits.max_decel": 9.5,
        "limits.emergency_decel": 9.5,
        "limits.max_lateral_accel": 20,
    }


class PeerPlant:
    """Their models move the centre of mass, which is `ahead` of the rear axle."""

    scale = 1
    """Of the tracks that it drives on."""
    ahead: float

    @classmethod
    def vehicle(cls, changes=()):
        """The vehicle with the published dimensions and friction, and unknown stiffnesses."""
        return Vehicle.from_settings(cls.file() | dict(changes))

    def _centre(self, start):
        return start.advanced(self.ahead, 0.0, 0.0)

    def _of_rear_axle(self, x, y, yaw, forward, left, turn, steering):
        pose = Pose(x, y, yaw).advanced(-self.ahead, 0.0, 0.0)
        return pose, Twist(forward, left - self.ahead * turn, turn), steering


class Gym(PeerPlant):
    """f1tenth_gym's default `RaceCar`: linear tyres, and its own servo, delay and motor."""

    STEP = 0.01

    @staticmethod
    @functools.cache
    def defaults():
        source = outside("F1TENTH_GYM", "gym/f110_gym/envs/f110_env.py").read_text("utf-8")
        return ast.literal_eval(source.split("self.params = {")[1].split("}")[0].join("{}"))

    @classmethod
    def file(cls):
        it = cls.defaults()
        return one_tenth(it["lf"] + it["lr"], it["m"], it["h"], it["mu"], lag=0.0)

    def __init__(self, vehicle, start):
        gym = module("f110_gym.envs.base_classes", outside("F1TENTH_GYM", "gym"))
        gym.RaceCar.scan_simulator = types.SimpleNamespace(scan=lambda *_: None)  # Ours scans.
        self._car = gym.RaceCar(self.defaults(), 0, integrator=gym.Integrator.Euler)
        self._car.integrator = gym.Integrator.RK4  # Its default, which warns when it is passed.
        self.ahead = self.defaults()["lr"]
        self._car.reset(self._centre(start))

    def step(self, speed, steering, duration):
        for _ in range(round(duration / self.STEP)):
            self._car.update_pose(steering, speed)
        x, y, angle, speed, yaw, turn, sideslip = self._car.state.tolist()
        if abs(speed) < 0.5:  # There it moves its centre as if that were the rear axle.
            turn = speed * math.tan(angle) / (self.ahead + self.defaults()["lf"])
            sideslip = 0.0
        velocity = cmath.rect(speed, sideslip)
        return self._of_rear_axle(x, y, yaw, velocity.real, velocity.imag, turn, angle)


class Nuc4(PeerPlant):
    """MAP-Controller's model of a real car, with Pacejka tyres. It understeers strongly.

    The model has no actuators, so we add a servo with a delay and a lag, and a motor with a lag.
    """

    STEP, DELAY, LAG, MOTOR_LAG = 0.001, 0.02, 0.05, 0.05
    SLOWEST = 0.5  # m/s; the model divides by the speed, so a slower car goes where it points

    @staticmethod
    def source():
        folder = outside("MAP_CONTROLLER", "steering_lookup/src/LUT_Generation")
        return folder / "models/NUC4/NUC4_pacejka.txt"

    @classmethod
    @functools.cache
    def defaults(cls):
        it = {"mu": 1} | parameters(cls.source())
        numbers = {key: float(it[key]) for key in ("mu", "l_f", "l_r", "h_cg", "m", "I_z")}
        tyres = {key: tuple(map(float, it[key])) for key in ("C_Pf", "C_Pr")}
        return _Nuc(**numbers, **tyres)

    @classmethod
    def file(cls):
        it = cls.defaults()
        friction = it.mu * min(it.C_Pf[2], it.C_Pr[2])
        return one_tenth(it.l_f + it.l_r, it.m, it.h_cg, friction, cls.LAG)

    def __init__(self, vehicle, start):
        self.ahead, self._lock = self.defaults().l_r, vehicle.steering.max_angle
        self._state = np.array([*self._centre(start), 0.0, 0.0, 0.0, 0.0])
        self._commands = deque([0.0] * round(self.DELAY / vehicle.tick))

    def step(self, speed, steering, duration):
        self._commands.append(max(-self._lock, min(steering, self._lock)))
        steps = round(duration / self.STEP)
        _nuc_stepper()(self._state, speed, self._commands.popleft(), steps, self.defaults())
        return self._of_rear_axle(*self._state.tolist())


class Nuc2(Nuc4):
    """The same model with On-Track-SysID's tyres. It is near neutral; its rear slides first."""

    @staticmethod
    def source():
        return outside("ON_TRACK_SYSID", "models/NUC2/NUC2_pacejka.txt")


_Nuc = namedtuple("_Nuc", "mu l_f l_r h_cg m I_z C_Pf C_Pr C_Sf C_Sr", defaults=(0.0, 0.0))


@functools.cache
def _nuc_stepper():
    folder = outside("MAP_CONTROLLER", "steering_lookup/src/LUT_Generation")
    rates = numba.njit(module("dynamics.vehicle_dynamics_stown", folder).vehicle_dynamics_st)
    step, lag, motor_lag, slowest = Nuc4.STEP, Nuc4.LAG, Nuc4.MOTOR_LAG, Nuc4.SLOWEST

    @numba.njit
    def advance(state, speed, steering, steps, it):
        for _ in range(steps):
            state[6] += (steering - state[6]) * step / lag
            accel = max(-G, min((speed - state[3]) / motor_lag, G))
            if state[3] > slowest:
                state[:6] += step * np.array(rates(state, (state[6], accel), it, "pacejka"))
            else:
                state[3] += accel * step
                state[5] = state[3] * math.tan(state[6]) / (it.l_f + it.l_r)
                state[4] = state[5] * it.l_r
                moved = complex(state[3], state[4]) * cmath.rect(step, state[2])
                state[:3] += np.array([moved.real, moved.imag, state[5] * step])

    return advance


class Bmw(PeerPlant):
    """CommonRoad's multi-body model of a BMW 320i. We add a steering lag, and a cruise control."""

    STEP, LAG, MOTOR_LAG = 0.0005, 0.05, 0.1
    SLOWEST = 1.0  # m/s; its tyres chatter near rest, so a slower car goes where it points
    scale = 10

    @staticmethod
    @functools.cache
    def defaults():
        folder = outside("COMMONROAD", "vehiclemodels/parameters")
        return _as_tuple(
            parameters(folder / "parameters_vehicle2.yaml")
            | parameters(folder / "parameters_tire.yaml")
        )

    @classmethod
    def file(cls):
        it = cls.defaults()
        overhang = (it.l - it.a - it.b) / 2
        return {
            "geometry.wheelbase": it.a + it.b,
            "geometry.front_track": it.T_f,
            "geometry.rear_track": it.T_r,
            "geometry.wheel_radius": it.R_w,
            "geometry.wheel_width": 0.2,
            "body.mass": it.m - 60,
            "body.wheel_mass": 15,
            "body.centre_of_mass_height": it.h_cg,
            "body.front_overhang": overhang,
            "body.rear_overhang": overhang,
            "body.width": it.w,
            "drivetrain.driven": "all",  # All four brake. Only the rear drives, hence max_accel.
            "tyres.friction": it.tire.p_dy1,
            "steering.max_angle": 0.6,
            "steering.max_rate": it.steering.v_max,
            "steering.lag": cls.LAG,
            "limits.max_speed": 26,
            "limits.max_reverse_speed": 0.9,
            "limits.max_accel": 2.5,
            "limits.max_decel": 6,
            "limits.emergency_decel": 6,
            "limits.max_lateral_accel": 20,
        }

    def __init__(self, vehicle, start):
        self.ahead = self.defaults().b
        self._state = self._rolling(*self._centre(start), 0.0, 0.0)

    def step(self, speed, steering, duration):
        state, it = self._state, self.defaults()
        if state[3] > self.SLOWEST:
            _bmw_stepper()(state, speed, steering, round(duration / self.STEP), it)
        else:
            angle = steering + (state[2] - steering) * math.exp(-duration / self.LAG)
            speed += (state[3] - speed) * math.exp(-duration / self.MOTOR_LAG)
            turn = speed * duration * math.tan(angle) / (it.a + it.b)
            pose = Pose(*state[[0, 1, 4]]).advanced(speed * duration, it.b * turn, turn)
            self._state = self._rolling(*pose, speed, angle)
        return self._of_rear_axle(*self._state[[0, 1, 4, 3, 10, 5, 2]].tolist())

    def _rolling(self, x, y, yaw, speed, angle):
        it = self.defaults()
        curvature = math.tan(angle) / (it.a + it.b)
        sideslip = math.atan(it.b * curvature)
        motion = x, y, angle, speed / math.cos(sideslip), yaw, speed * curvature, sideslip
        return np.array(module("vehiclemodels.init_mb", outside("COMMONROAD")).init_mb(motion, it))


def _as_tuple(tree):
    """Numba takes named tuples."""
    values = [_as_tuple(each) if isinstance(each, dict) else float(each) for each in tree.values()]
    return namedtuple("Parameters", tree)(*values)


@functools.cache
def _bmw_stepper():
    """The peer's functions, compiled unchanged."""
    model = module("vehiclemodels.vehicle_dynamics_mb", outside("COMMONROAD"))
    for name, each in list(sys.modules.items()):
        if name.startswith("vehiclemodels.") and name != "vehiclemodels.init_mb":
            for key, function in list(vars(each).items()):
                if isinstance(function, types.FunctionType):
                    setattr(each, key, numba.njit(function))
    rates, step, lag, motor_lag = model.vehicle_dynamics_mb, Bmw.STEP, Bmw.LAG, Bmw.MOTOR_LAG

    @numba.njit
    def advance(state, speed, steering, steps, it):
        for _ in range(steps):
            asked = (steering - state[2]) / lag, (speed - state[3]) / motor_lag
            state += step * np.array(rates(state, asked, it))

    return advance


def delayed(plant, delay):
    """The same plant, with a further dead time before its steering."""

    class Delayed(plant):
        def __init__(self, vehicle, start):
            super().__init__(vehicle, start)
            self._under_way = deque([0.0] * round(delay / vehicle.tick))

        def step(self, speed, steering, duration):
            self._under_way.append(steering)
            return super().step(speed, self._under_way.popleft(), duration)

    return Delayed


PLANTS = {"f1tenth_gym": Gym, "NUC4": Nuc4, "NUC2": Nuc2, "BMW": Bmw}

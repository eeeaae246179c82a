"""Tyres with a slip angle, which MuJoCo's contacts do not have.

Each wheel can slide along its axle, against a damper, and is put back at every tick. A damper of
stiffness / speed gives a force of stiffness × slip angle. The contact with the floor is in series
with it, so the tyre stays stiff lengthwise, and driving and cornering share one friction circle.
"""

import mujoco

from ackermann_kinematics.axles import Wheel
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.tyres import Tyres

_MAX_IMPEDANCE = 0.9999  # MuJoCo's own bound
_SATURATION = 0.98  # of the friction. The damper gives way first, since a sliding contact hops.


def link_of(wheel: Wheel) -> str:
    return f"{wheel.name}_wheel"


def add_slides(spec: mujoco.MjSpec, size: Geometry) -> None:
    """Give each wheel a joint along its axle, and a sensor for its load."""
    for wheel in map(link_of, size.wheels):
        body, name = spec.body(wheel), f"{wheel}_slide"
        # The damper is the joint's friction: a soft constraint, which is stable however stiff.
        slide = body.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_SLIDE, axis=[0, 1, 0])
        slide.frictionloss = 1.0
        body.add_site(name=name, size=[1.1 * size.wheel_radius] * 3, group=3)
        spec.add_sensor(
            name=name,
            type=mujoco.mjtSensor.mjSENS_TOUCH,
            objtype=mujoco.mjtObj.mjOBJ_SITE,
            objname=name,
        )


class SlippingTyres:
    """Sets the dampers of a model that has slides."""

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, size: Geometry, tyres: Tyres
    ) -> None:
        self._axles = [
            [_Tyre(model, data, link_of(it), compliance, len(axle.wheels)) for it in axle.wheels]
            for axle, compliance in zip(size.axles, tyres.compliances, strict=True)
        ]

    def prepare(self, duration: float) -> None:
        """Set them for the next `duration`. An axle's tyres divide its stiffness by load."""
        for tyres in self._axles:
            loads = [tyre.load for tyre in tyres]
            for tyre, load in zip(tyres, loads, strict=True):
                tyre.prepare(load / sum(loads), duration)


class _Tyre:
    """Holds views of MuJoCo's arrays, which are slow to look up by name."""

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        wheel: str,
        compliance: float,
        on_axle: int,
    ) -> None:
        name = f"{wheel}_slide"
        [dof] = model.joint(name).dofadr
        self._place, self._sliding = data.joint(name).qpos, data.joint(name).qvel
        self._spin, self._contact = data.joint(f"{wheel}_joint").qvel, data.sensor(name).data
        self._solimp, self._solref = model.dof_solimp[dof], model.dof_solref[dof]
        self._max_force = model.dof_frictionloss[dof : dof + 1]
        self._friction, self._step = model.geom(wheel).friction, model.opt.timestep
        self._lag_per_spin = compliance * float(model.geom(wheel).size[0]) / GRAVITY
        # The wheels' own mass is on the floor's side of the dampers.
        own_mass = float(model.body(wheel).mass[0])
        self._own_weight = own_mass * GRAVITY
        axle_mass = float(model.body_mass.sum()) / 2 - on_axle * own_mass
        self._mass_ratio = axle_mass * float(model.dof_invweight0[dof])

    @property
    def load(self) -> float:
        """What the damper has to hold, in N. With the wheel in the air, that is the wheel."""
        return max(float(self._contact[0]) - self._own_weight, self._own_weight)

    def prepare(self, load_fraction: float, duration: float) -> None:
        """The force becomes the carried mass times the sliding speed, over the tyre's lag."""
        # MuJoCo's integrator adds half a step of lag. At rest there is none, and so no creep.
        lag = max(0.0, self._lag_per_spin * abs(float(self._spin[0])) - self._step / 2)
        hold = load_fraction * self._mass_ratio * self._step
        impedance = min(hold / (hold + lag), _MAX_IMPEDANCE)
        self._solimp[:2] = impedance
        self._solref[:] = 0.0, -impedance / self._step
        self._max_force[0] = _SATURATION * float(self._friction[0]) * self.load
        # On average over the tick, the wheel is then in its place.
        self._place[0] = -float(self._sliding[0]) * duration / 2

"""The vehicle's URDF as a MuJoCo model, with a floor and actuators."""

import math
from dataclasses import replace
from xml.etree import ElementTree

import mujoco
import numpy as np

from ackermann_description.model.joint_limits import joint_limits
from ackermann_description.model.urdf import robot_urdf
from ackermann_description.vehicle.parts import FILE_SETTINGS
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.joints import Joints
from ackermann_tools.simulation.mujoco_tyres import add_slides, link_of
from ackermann_tools.simulation.true_car import TrueCar

_LONGEST_STEP = 0.004  # s
_MAX_WHEEL_TURN = 3.0  # rad in a step; gyroscopic forces are explicit, and blow up beyond it
_SERVO_STEPS = 1.5  # A stiff actuator's time constant, in steps, at which it is still stable.
_SERVO_INERTIA = 0.1  # of mass × wheel radius × wheelbase
_RIGID = 0.9999  # the impedance of a constraint
_MOTOR_GAIN, _MOTOR_TORQUE = 1.5, 3  # over the servo's bandwidth, and over the URDF's effort


def build_model(vehicle: Vehicle, truth: TrueCar, visuals: bool) -> mujoco.MjModel:
    """Actuators are the steering positions, then the speed of each motor."""
    size = vehicle.geometry
    built = vehicle.changed(
        {
            "geometry.wheelbase": size.wheelbase * truth.wheelbase_scale,
            "geometry.wheel_radius": size.wheel_radius * truth.radius_scale,
            "body.mass": vehicle.body.mass * truth.mass_scale,
            **dict.fromkeys(FILE_SETTINGS, ""),  # Only the running gear has any physics.
            "terrain.max_slope": 0,  # The true car may not hold what its file does.
            "base.odometry_topic": "",  # There is no driver whose frame the model must hang from.
        }
    )
    built = replace(
        built, joints=Joints()
    )  # With other names for joints, links may get others too.
    urdf = ElementTree.fromstring(robot_urdf(built, "hardware"))
    compiler = {"discardvisual": str(not visuals).lower(), "fusestatic": "false"}
    ElementTree.SubElement(ElementTree.SubElement(urdf, "mujoco"), "compiler", compiler)
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(urdf, encoding="unicode"))

    spin = vehicle.limits.max_speed / size.wheel_radius
    steps = vehicle.tick * max(1 / _LONGEST_STEP, spin / _MAX_WHEEL_TURN)
    spec.option.timestep = vehicle.tick / math.ceil(round(steps, 6))
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    spec.body("base_footprint").add_freejoint()
    _add_floor(spec, built)
    _shape_tyres(spec, built, truth)
    if truth.tyres(vehicle.tyres).stiffness_known:
        add_slides(spec, built.geometry)
    _add_servos(spec, built)
    for axle in built.driven.axles:
        joints = [built.joints.rolling_of(wheel) for wheel in axle.wheels]
        if axle.track and has_differential(vehicle, truth):
            _add_motor(spec, built, _add_differential(spec, built, *joints), wheels=2)
        else:
            for name in joints:
                _add_motor(spec, built, name, wheels=2 // len(joints))
    return spec.compile()


def has_differential(vehicle: Vehicle, truth: TrueCar) -> bool:
    """Whether each driven axle has only one motor, so that the tyres alone decide the turn.

    With a motor each, the wheels' speeds would force the turn that the vehicle file expects.
    But only a wheel with its own motor can drive backwards: by a fault, or in a very tight turn.
    """
    size, main = vehicle.geometry, vehicle.driven.axles[0]
    miswired = any(it.name == truth.reversed_joint and not it.steered for it in size.wheels)
    pivots = bool(main.track) and vehicle.steering.max_angle > size.widest_steering
    return truth.tyres(vehicle.tyres).stiffness_known and not (miswired or pivots)


def _add_floor(spec: mujoco.MjSpec, vehicle: Vehicle) -> None:
    for geom in spec.geoms:
        # Parts of the car touch the floor, and never each other.
        geom.contype = 0
        geom.group = 3 if geom.conaffinity else 1
    spec.add_texture(
        name="tiles",
        type=mujoco.mjtTexture.mjTEXTURE_2D,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_CHECKER,
        rgb1=[0.95, 0.95, 0.96],
        rgb2=[0.89, 0.9, 0.92],
        width=64,
        height=64,
    )
    tiles = spec.add_material(name="tiles", texuniform=True, specular=0)
    tiles.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "tiles"
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], material="tiles")
    spec.visual.headlight.ambient, spec.visual.headlight.diffuse = [0.42] * 3, [0.3] * 3
    # A high lamp that goes along with the car, and draws shadows only near it.
    spec.visual.map.shadowscale = 0.1
    spec.body("base_footprint").add_light(
        mode=mujoco.mjtCamLight.mjCAMLIGHT_TRACK,
        pos=[0, 0, 40 * vehicle.geometry.wheelbase],
        diffuse=[0.4] * 3,
        exponent=0,
    )


def _shape_tyres(spec: mujoco.MjSpec, vehicle: Vehicle, truth: TrueCar) -> None:
    size = vehicle.geometry
    for wheel in size.wheels:
        [tyre] = [geom for geom in spec.body(link_of(wheel)).geoms if geom.conaffinity]
        side = -np.sign(wheel.y)
        radius = size.wheel_radius * (1 + side * truth.radius_mismatch / 2)
        # A cylinder touches at both rims, and their scrub alone widens a circle by 1.5%.
        tyre.type, tyre.size = (
            mujoco.mjtGeom.mjGEOM_ELLIPSOID,
            [radius, radius, size.wheel_width / 2],
        )
        tyre.name, tyre.priority = link_of(wheel), 1
        tyre.friction[0] = truth.tyres(vehicle.tyres).simulated_friction
        tyre.solref[0] = 2 * spec.option.timestep


def _add_servos(spec: mujoco.MjSpec, vehicle: Vehicle) -> None:
    size, mass = vehicle.geometry, vehicle.mass
    time_constant = _SERVO_STEPS * spec.option.timestep
    for name in vehicle.steering_joints:
        # A geared servo: its own inertia dwarfs the wheel's, so the floor cannot push it about.
        inertia = _SERVO_INERTIA * mass * size.wheel_radius * size.wheelbase
        spec.joint(name).armature = inertia
        stiffness = inertia / time_constant**2
        _add_actuator(spec, name, stiffness, [0, -stiffness, -stiffness * time_constant])
        spec.joint(name).actfrclimited = mujoco.mjtLimited.mjLIMITED_FALSE


def _add_motor(spec: mujoco.MjSpec, vehicle: Vehicle, joint: str, wheels: int) -> None:
    inertia = wheels * vehicle.mass * vehicle.geometry.wheel_radius**2
    torque = wheels * _MOTOR_TORQUE * joint_limits(vehicle).wheel_effort
    gain = _MOTOR_GAIN * inertia / (_SERVO_STEPS * spec.option.timestep)
    _add_actuator(spec, joint, gain, [0, 0, -gain])
    spec.joint(joint).armature, spec.joint(joint).actfrcrange = inertia, [-torque, torque]


def _add_differential(spec: mujoco.MjSpec, vehicle: Vehicle, left: str, right: str) -> str:
    """Add a shaft that turns at the mean speed of two wheels' joints, and return its joint."""
    name, speck = f"{left}_shaft", 1e-6 * vehicle.mass
    shaft = spec.body("base_link").add_body(mass=speck, inertia=[speck * 1e-3] * 3)
    shaft.add_joint(name=name, axis=[0, 1, 0])
    gears = spec.add_tendon(name=name)
    for joint, ratio in (name, -1), (left, 0.5), (right, 0.5):
        gears.wrap_joint(joint, ratio)
    mesh = spec.add_equality(type=mujoco.mjtEq.mjEQ_TENDON, name1=name)
    mesh.data[:], mesh.solimp[:2], mesh.solref[0] = 0, _RIGID, 2 * spec.option.timestep
    return name


def _add_actuator(spec: mujoco.MjSpec, joint: str, gain: float, bias: list[float]) -> None:
    actuator = spec.add_actuator(
        target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT, biastype=mujoco.mjtBias.mjBIAS_AFFINE
    )
    actuator.gainprm[0] = gain
    actuator.biasprm[:3] = bias

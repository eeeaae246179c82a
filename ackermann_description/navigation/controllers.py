"""The parameters of the two controllers: our `nav2_follower`, and regulated pure pursuit."""

from dataclasses import asdict
from typing import Any

from ackermann_description.navigation.sizing import Sizing
from ackermann_kinematics.navigation.settings import Navigation

CONTROLLERS = ("predictive", "rpp")
RATE = 20.0  # Hz
_GPS_GOAL_ANGLE = 0.1  # rad
_WIDEST = Navigation.declared()["xy_goal_tolerance"].high


def pure_pursuit(sizing: Sizing) -> dict[str, Any]:
    return {
        "plugin": "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController",
        "desired_linear_vel": sizing.speed,
        "use_rotate_to_heading": False,
        "allow_reversing": sizing.reverses,
        # The look-ahead shrinks as the car slows for the goal, so it cuts less of the last turn.
        "use_velocity_scaled_lookahead_dist": True,
        "lookahead_time": sizing.lookahead / sizing.speed,
        "min_lookahead_dist": 0.5 * sizing.lookahead,
        "max_lookahead_dist": sizing.lookahead,
        "approach_velocity_scaling_dist": 2 * sizing.lookahead,
        "min_approach_linear_velocity": sizing.creep,
        "regulated_linear_scaling_min_radius": 1.5 * sizing.planning_radius,
        "regulated_linear_scaling_min_speed": max(0.4 * sizing.speed, sizing.creep),
        "use_cost_regulated_linear_velocity_scaling": False,
        "max_allowed_time_to_collision_up_to_carrot": sizing.lookahead / sizing.speed,
        # With a longer search, it finds the segment after a cusp and turns back too early. With a
        # shorter one, it cannot advance along the path.
        "max_robot_pose_search_dist": sizing.platform.pursuit_search_steps * sizing.path_step,
        "transform_tolerance": 0.5,
    }


def predictive(sizing: Sizing) -> dict[str, Any]:
    reach = {"planning_reach": sizing.planning_reach} if sizing.window else {}
    return asdict(trip_settings(sizing)) | reach


def trip_settings(sizing: Sizing) -> Navigation:
    margin, distance, angle = (
        sizing.vehicle.obstacles.margin,
        sizing.goal_distance,
        Navigation.yaw_goal_tolerance,
    )
    if sizing.by_gps:  # A GPS pose wanders, and the car should not manoeuvre to follow it.
        distance = min(max(distance, sizing.vehicle.tracking.max_uncertainty / 2), _WIDEST)
        angle = _GPS_GOAL_ANGLE
    return Navigation(sizing.speed, margin, distance, angle)

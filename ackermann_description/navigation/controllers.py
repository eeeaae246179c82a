"""The two controllers that can follow a path for a car."""

from collections.abc import Callable
from typing import Any

from ackermann_description.navigation.sizing import Sizing

RATE = 20.0  # Hz


def pure_pursuit(sizing: Sizing) -> dict[str, Any]:
    return {
        "plugin": "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController",
        "desired_linear_vel": sizing.speed,
        "use_rotate_to_heading": False,
        "allow_reversing": sizing.reverses,
        # The look-ahead shrinks as the car slows for the goal, so it cuts less of the last bend.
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
        # With more, it finds the segment after a cusp and turns back early. With less, it sticks.
        "max_robot_pose_search_dist": sizing.path_step,
        "transform_tolerance": 0.5,
    }


def mppi(sizing: Sizing) -> dict[str, Any]:
    car, speed, scale = sizing.vehicle, sizing.speed, sizing.scale
    reach = 1.2 * scale
    near = 0.5 * scale
    critics: dict[str, dict[str, Any]] = {
        "ConstraintCritic": {"cost_weight": 4.0},
        "CostCritic": {"cost_weight": 3.8, "consider_footprint": True, "near_goal_distance": near},
        "GoalCritic": {"cost_weight": 5.0 / scale, "threshold_to_consider": near},
        "GoalAngleCritic": {"cost_weight": 5.0, "threshold_to_consider": near},
        "PathAlignCritic": {
            "cost_weight": 14.0 / scale,
            "threshold_to_consider": 0.2 * near,
            "offset_from_furthest": 3,
            "use_path_orientations": True,
        },
        "PathFollowCritic": {"cost_weight": 5.0 / scale, "threshold_to_consider": near},
    }
    return {
        "plugin": "nav2_mppi_controller::MPPIController",
        "motion_model": "Ackermann",
        "AckermannConstraints": {"min_turning_r": 1.02 * car.turning_radius},
        "model_dt": 1 / RATE,
        "time_steps": min(round(RATE * reach / speed), 80),
        "batch_size": 500,
        "vx_max": speed,
        "vx_min": -min(speed, car.limits.top_speed(-1)),
        "vy_max": 0.0,
        "wz_max": speed / car.turning_radius,
        "vx_std": 0.4 * speed,
        "wz_std": 0.5 * speed / car.turning_radius,
        "prune_distance": 1.5 * reach,
        "max_robot_pose_search_dist": reach,
        "enforce_path_inversion": True,
        "inversion_xy_tolerance": 0.15 * scale,
        "transform_tolerance": 0.5,
        "critics": list(critics),
        **critics,
    }


CONTROLLERS: dict[str, Callable[[Sizing], dict[str, Any]]] = {"rpp": pure_pursuit, "mppi": mppi}

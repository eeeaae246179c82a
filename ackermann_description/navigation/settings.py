"""The parameters of each of Nav2's nodes, for one vehicle."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ackermann_description.navigation.controllers import RATE, predictive, pure_pursuit
from ackermann_description.navigation.masks import KEEPOUT, SPEED, Mask
from ackermann_description.navigation.sizing import (
    CHANGE_PENALTY,
    COST_PENALTY,
    COSTMAP_RATE,
    HEADINGS,
    REVERSE_PENALTY,
    Sizing,
)
from ackermann_description.navigation.trees import THROUGH_POSES, TO_POSE
from ackermann_kinematics.pose import Pose

Parameters = dict[str, Any]

_BASE_FRAME = "base_footprint"
_TF_TIMEOUT = 0.5  # s


def node_settings(
    sizing: Sizing, trees: Path, namespace: str, start: Pose, masks: Mapping[str, Mask]
) -> dict[str, Parameters]:
    """Each node's parameters, by its name. `trees` is the folder of the behaviour trees."""
    # A costmap has its own namespace, so the topic's name must be absolute.
    scan = f"/{namespace}/{sizing.vehicle.scanner.topic}".replace("//", "/")
    keepout = masks.get(KEEPOUT)
    nodes = {
        "bt_navigator": _navigator(trees, sizing),
        "planner_server": _planner(sizing),
        **(
            {"nav2_follower": predictive(sizing)}
            if sizing.predictive
            else _rpp(sizing, scan, keepout)
        ),
        "behavior_server": _behaviors(sizing),
        "smoother_server": {"robot_base_frame": _BASE_FRAME, "transform_tolerance": _TF_TIMEOUT},
        # Otherwise a route that has missed a waypoint would report success.
        "waypoint_follower": {"stop_on_failure": True},
        "global_costmap": {
            **_costmap(sizing, scan, keepout, padding=sizing.clearance),
            "global_frame": "map",
            "track_unknown_space": not sizing.window,
            **(_rolling(sizing.window) if sizing.window else {}),
            # Our follower reads only whole costmaps.
            "always_send_full_costmap": sizing.predictive
            and sizing.platform.raw_costmap_sends_changes,
            "update_frequency": COSTMAP_RATE,
        },
        "amcl": _amcl(sizing, start),
        "slam_toolbox": _slam(sizing),
    }
    for mask in masks.values():
        nodes |= mask.servers()
    if SPEED in masks and sizing.predictive:
        nodes["nav2_follower"]["speed_filter_info"] = masks[SPEED].info_topic
    elif SPEED in masks:
        limits = {"speed_limit_topic": f"/{namespace}/speed_limit".replace("//", "/")}
        # Nav2 runs a filter only when its costmap changes, which the rolling one always does.
        nodes["local_costmap"] |= {
            "filters": ["speed_filter"],
            "speed_filter": masks[SPEED].layer | limits,
        }
    return nodes


def _rpp(sizing: Sizing, scan: str, keepout: Mask | None) -> dict[str, Parameters]:
    """The nodes that run only with pure pursuit."""
    return {
        "controller_server": _controller(sizing),
        "local_costmap": {
            # Less padding than the planner has, or any tracking error would count as a collision.
            **_costmap(sizing, scan, keepout, padding=sizing.clearance / 4),
            "global_frame": "odom",
            **_rolling(math.ceil(5 * sizing.scale)),
            "update_frequency": 5.0,
        },
    }


def _rolling(side: int) -> Parameters:
    return {"rolling_window": True, "width": side, "height": side}


def _navigator(trees: Path, sizing: Sizing) -> Parameters:
    codes = {"error_code_names": ["compute_path_error_code", "follow_path_error_code"]}
    return {
        **(codes if sizing.platform.nav2_has_error_codes else {}),
        "robot_base_frame": _BASE_FRAME,
        "transform_tolerance": _TF_TIMEOUT,
        "default_nav_to_pose_bt_xml": str(trees / TO_POSE),
        "default_nav_through_poses_bt_xml": str(trees / THROUGH_POSES),
        # In ms. With the defaults, a busy computer fails goals and replans valid paths.
        "bt_loop_duration": 50,
        "default_server_timeout": 2000,
        "wait_for_service_timeout": 60000,
    }


def _planner(sizing: Sizing) -> Parameters:
    radius = sizing.planning_radius
    return {
        "expected_planner_frequency": 0.5,
        "planner_plugins": ["GridBased"],
        "GridBased": {
            "plugin": f"nav2_smac_planner{sizing.platform.nav2_separator}SmacPlannerHybrid",
            "motion_model_for_search": "REEDS_SHEPP" if sizing.reverses else "DUBIN",
            "minimum_turning_radius": radius,
            "angle_quantization_bins": HEADINGS,
            # With a tolerance, an unreachable goal is replaced by a near one, and reports success.
            "tolerance": 0.0,
            "analytic_expansion_max_length": sizing.longest_curve,
            "reverse_penalty": REVERSE_PENALTY,
            "change_penalty": CHANGE_PENALTY,
            "cost_penalty": COST_PENALTY,
            "lookup_table_size": 5 * radius,
            "max_iterations": -1,
            "max_planning_time": 10.0,
            # The smoother knows neither the turning radius nor the footprint.
            "smooth_path": False,
        },
    }


def _controller(sizing: Sizing) -> Parameters:
    return {
        "controller_frequency": RATE,
        "failure_tolerance": 0.5,
        "progress_checker": {
            "plugin": "nav2_controller::SimpleProgressChecker",
            "required_movement_radius": 0.1 * sizing.scale,
            "movement_time_allowance": sizing.stuck_after,
        },
        "goal_checker_plugins": ["goal_checker"],
        "goal_checker": {
            "plugin": "nav2_controller::SimpleGoalChecker",
            "xy_goal_tolerance": sizing.goal_distance,
            "yaw_goal_tolerance": sizing.goal_angle,
            # A car cannot correct its heading in place, so both tolerances must hold at once.
            "stateful": False,
        },
        "controller_plugins": ["FollowPath"],
        "FollowPath": pure_pursuit(sizing),
    }


def _behaviors(sizing: Sizing) -> Parameters:
    plugins = {
        "backup": "BackUp",
        "drive_on_heading": "DriveOnHeading",
        "wait": "Wait",
        "assisted_teleop": "AssistedTeleop",
        **({"spin": "Spin"} if sizing.vehicle.turns_in_place else {}),
    }
    separator, keys = sizing.platform.nav2_separator, sizing.platform.behavior_costmap_keys
    # Our follower has no local costmap.
    costmap = "global_costmap/costmap_raw", "global_costmap/published_footprint", "map"
    return {
        **(dict(zip(keys, costmap, strict=True)) if sizing.predictive else {}),
        "robot_base_frame": _BASE_FRAME,
        "transform_tolerance": _TF_TIMEOUT,
        "cycle_frequency": RATE,
        "behavior_plugins": list(plugins),
        **(_spin(sizing) if "spin" in plugins else {}),
        **{name: {"plugin": f"nav2_behaviors{separator}{kind}"} for name, kind in plugins.items()},
    }


def _spin(sizing: Sizing) -> Parameters:
    """The limits of `spin`, from those of the steered wheel.

    It plans to brake at half of the car's limit, so that the car does not overshoot.
    """
    car, lock = sizing.vehicle, sizing.vehicle.steering.max_angle
    turn, speed = car.geometry.turn(lock), min(sizing.speed, car.cornering_speed(lock))
    return {
        "max_rotational_vel": turn * speed,
        "min_rotational_vel": turn * sizing.least_speed,
        "rotational_acc_lim": turn * car.braking(speed, lock) / 2,
    }


def _costmap(sizing: Sizing, scan: str, keepout: Mask | None, padding: float) -> Parameters:
    tail, nose, side = (round(each, 4) for each in sizing.vehicle.footprint)
    seeing = sizing.vehicle.scanner.enabled
    layers = {
        **({} if sizing.window else {"static_layer": {"plugin": "nav2_costmap_2d::StaticLayer"}}),
        **({"obstacle_layer": _obstacles(sizing, scan)} if seeing or sizing.window else {}),
        # As one of the `filters` it would not be inflated, and Smac would keep only the axle out.
        **({"keepout_layer": keepout.layer} if keepout else {}),
        "inflation_layer": {
            "plugin": "nav2_costmap_2d::InflationLayer",
            "inflation_radius": sizing.inflation,
            "cost_scaling_factor": sizing.cost_decay,
        },
    }
    return {
        "robot_base_frame": _BASE_FRAME,
        "transform_tolerance": _TF_TIMEOUT,
        "footprint": str([[nose, side], [nose, -side], [tail, -side], [tail, side]]),
        "footprint_padding": padding,
        "resolution": sizing.cell,
        "publish_frequency": 4.0,
        "plugins": list(layers),
        **layers,
    }


def _obstacles(sizing: Sizing, scan: str) -> Parameters:
    lidar = sizing.vehicle.scanner
    if not lidar.enabled:
        # With no layer and no map, a cleared costmap is never drawn again, and plans wait for it.
        return {"plugin": "nav2_costmap_2d::ObstacleLayer"}
    sight, height = sizing.sight, lidar.z + 1
    return {
        "plugin": "nav2_costmap_2d::ObstacleLayer",
        "max_obstacle_height": height,
        "observation_sources": "scan",
        "scan": {
            "topic": scan,
            "data_type": "LaserScan",
            "clearing": True,
            "inf_is_valid": True,
            "max_obstacle_height": height,
            "obstacle_max_range": sight,
            "raytrace_max_range": 1.1 * sight,
            # In s. If the lidar is silent for longer, the controller sends nothing, and the car
            # stops.
            "expected_update_rate": max(1.0, 3 / lidar.rate),
        },
    }


def _amcl(sizing: Sizing, start: Pose) -> Parameters:
    return {
        "base_frame_id": _BASE_FRAME,
        "scan_topic": sizing.vehicle.scanner.topic,
        "set_initial_pose": True,
        "initial_pose": start._asdict(),
        # A car's odometry slips far less than that of the robots that the defaults are for.
        **{f"alpha{number}": 0.05 for number in range(1, 5)},
        "update_min_d": 0.1 * sizing.scale,
        "update_min_a": 0.1,
        # The product of the beams' likelihoods. The default, a sum, scatters much more.
        "laser_model_type": "likelihood_field_prob",
        "max_beams": 120,
        "sigma_hit": 0.1 * sizing.scale,
        "z_hit": 0.9,
        "z_rand": 0.1,
        "laser_likelihood_max_dist": sizing.scale,
    }


def _slam(sizing: Sizing) -> Parameters:
    return {
        "base_frame": _BASE_FRAME,
        "scan_topic": sizing.vehicle.scanner.topic,
        "map_name": "map",
        "resolution": sizing.cell,
        "max_laser_range": sizing.vehicle.scanner.range,
        "map_update_interval": 2.0,
        "minimum_travel_distance": 0.3 * sizing.scale,
        "transform_timeout": _TF_TIMEOUT,
    }

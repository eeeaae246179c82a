"""The checks that a launch makes before it starts anything."""

import atexit
import os
import socket
import time
from xml.etree import ElementTree

import rclpy
from ament_index_python.packages import get_package_share_path, get_packages_with_prefixes

from ackermann_description.model.drives import ACKERMANN
from ackermann_description.platforms import sourced_platform
from ackermann_kinematics.errors import AckermannError

_DISCOVERY = 1.0  # s in which the nodes that already run are found


def require(*packages: str) -> None:
    """Raise an error that says what to install or upgrade, if a package is missing or too old."""
    platform = sourced_platform()
    if missing := sorted(set(packages) - get_packages_with_prefixes().keys()):
        raise AckermannError(f"this needs {', '.join(missing)}: {platform.install_hint(*missing)}")
    for package in platform.oldest.keys() & packages:
        manifest = ElementTree.parse(get_package_share_path(package) / "package.xml")
        platform.check_version(package, manifest.findtext("version", "0"))


def require_controllers() -> None:
    require(
        ACKERMANN.package, "controller_manager", "joint_state_broadcaster", "position_controllers"
    )


def claim_namespace(namespace: str, *nodes: str) -> None:
    """Refuse if another launch has this namespace, or if any of these nodes runs in it."""
    remedy = "end it first, or give this car a namespace:= of its own"
    # The kernel frees an abstract socket with its process, so this lock is never stale.
    lock = socket.socket(socket.AF_UNIX)
    atexit.register(lock.close)
    try:
        lock.bind(f"\0ackermann {os.environ.get('ROS_DOMAIN_ID') or 0} /{namespace}")
    except OSError:
        raise AckermannError(
            f"another launch already runs a car in /{namespace}; {remedy}"
        ) from None

    # A launch on another computer can be seen only in the ROS graph.
    context = rclpy.Context()
    context.init(args=[], initialize_logging=False)
    scout = rclpy.create_node(
        "_preflight",
        context=context,
        namespace=namespace,
        enable_rosout=False,
        start_parameter_services=False,
    )
    time.sleep(_DISCOVERY)
    running = scout.get_node_names_and_namespaces()
    scout.destroy_node()
    context.shutdown()
    if found := [name for name in nodes if (name, f"/{namespace}") in running]:
        raise AckermannError(f"a {found[0]} already runs in /{namespace}; {remedy}")

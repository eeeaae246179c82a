"""Finds where a lidar's frame is on the car, from `tf_static` and the vehicle file."""

from rclpy.node import Node
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from tf2_msgs.msg import TFMessage
from tf2_ros import Buffer, TransformException

from ackermann_bringup.ros.messages import ALL_LATCHED, BASE_FRAME
from ackermann_kinematics.lidar import Lidar
from ackermann_kinematics.scan import Mount
from ackermann_kinematics.supervisor.inhibits import Inhibit
from ackermann_kinematics.supervisor.obstacles.mount_check import mount_problem


class Mounts:
    """The lidars' poses. TF must agree with the vehicle file, but may add a child frame."""

    def __init__(self, node: Node) -> None:
        self._tf = Buffer()
        self._parents: dict[str, str] = {}
        self._found: dict[tuple[str, str], Mount | Inhibit] = {}
        node.create_subscription(TFMessage, "/tf_static", self._on_tf, ALL_LATCHED)

    def of(self, name: str, lidar: Lidar, frame: str) -> Mount | Inhibit:
        """The pose of the frame that this lidar's data come in, or the reason why it is unknown."""
        key = name, frame.lstrip("/")
        if key not in self._found:
            self._found[key] = self._find(name, lidar, key[1])
        return self._found[key]

    def _find(self, name: str, lidar: Lidar, frame: str) -> Mount | Inhibit:
        flat = frame == lidar.flattened.frame
        own = flat or self._is_below(frame, lidar.frame)
        checked = lidar.frame if own else frame
        if problem := mount_problem(name, lidar, checked, self._look_up(checked)):
            return problem
        if flat:
            return lidar.flattened.mount
        return (self._look_up(frame) if own else None) or lidar.mount

    def _is_below(self, frame: str, ancestor: str) -> bool:
        above: set[str] = set()
        while (frame := self._parents.get(frame, "")) and frame not in above:  # TF may have a loop.
            above.add(frame)
        return ancestor in above

    def _look_up(self, frame: str) -> Mount | None:
        try:
            found = self._tf.lookup_transform(BASE_FRAME, frame, Time()).transform
        except TransformException:
            return None
        place, q = found.translation, found.rotation
        roll, pitch, yaw = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_euler("xyz").tolist()
        return Mount(place.x, place.y, yaw, place.z, roll, pitch)

    def _on_tf(self, message: TFMessage) -> None:
        for transform in message.transforms:
            self._tf.set_transform_static(transform, "tf_static")
            self._parents[transform.child_frame_id] = transform.header.frame_id
        self._found.clear()

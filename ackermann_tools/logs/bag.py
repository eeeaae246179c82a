"""Reads the numbers in a ROS 2 or ROS 1 bag, and puts all topics on one clock."""

import contextlib
import itertools
import math
from array import array
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.logs.clock import check_times

Extract = Callable[[Any], Sequence[float]]

MAX_MESSAGES = 4_000_000
_LONGEST_LATENCY = 1.0  # s; a stamp that is farther from its arrival comes from another clock
_CLOCK_ERROR = 0.02  # s by which a stamp may be after its arrival
_ACKERMANN_MSGS = {
    "AckermannDrive": "float32 steering_angle\nfloat32 steering_angle_velocity\n"
    "float32 speed\nfloat32 acceleration\nfloat32 jerk",
    "AckermannDriveStamped": "std_msgs/Header header\nAckermannDrive drive",
}


def message_types(store: Stores = Stores.ROS2_HUMBLE) -> Typestore:
    """The message definitions. Humble's sqlite3 bags do not contain their own."""
    types = get_typestore(store)
    for name, definition in _ACKERMANN_MSGS.items():
        types.register(get_types_from_msg(definition, f"ackermann_msgs/msg/{name}"))
    return types


class Bag:
    """An open bag. Use it in a `with` statement."""

    def __init__(self, path: Path) -> None:
        self.path = path.parent if path.name == "metadata.yaml" else path
        if self.path.is_dir() and not (self.path / "metadata.yaml").exists():
            if table := min(self.path.glob("*.csv"), default=None):
                raise AckermannError(f"{path}: is not a bag; give a file in it, such as {table}")
            raise AckermannError(
                f"{path}: has no metadata.yaml, so it is not a bag, or its recording was cut off;"
                " repair it with `ros2 bag reindex`, or give its .db3 or .mcap file"
            )
        self.types: dict[str, str] = {}
        """The type of each topic that has messages, without its package: `Odometry`."""
        self.counts: dict[str, int] = {}

    def __enter__(self) -> "Bag":
        with self._reading():
            self._reader = AnyReader([self.path], default_typestore=message_types())
            self._reader.open()
        for each in self._reader.connections:
            if each.msgcount:
                self.types[each.topic] = each.msgtype.rpartition("/")[2]
                self.counts[each.topic] = self.counts.get(each.topic, 0) + each.msgcount
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.close()

    def first(self, topic: str, count: int) -> list[Any]:
        with self._reading(), contextlib.closing(self._messages([topic])) as messages:
            return [message for _, _, message in itertools.islice(messages, count)]

    def read(self, wanted: Mapping[str, tuple[str, Extract]]) -> dict[str, Signal]:
        """Read each role's rows from its topic. The first topic with stamps sets the clock.

        A row may contain NaN, and several rows may have the same time.
        """
        tables = self._tables(wanted)
        times = _one_clock(tables)
        for role, (topic, _) in wanted.items():
            if np.isfinite(times[role]).any():
                check_times(times[role], f"{self.path}: {topic}")
        everything = np.sort(np.concatenate(list(times.values())))
        check_times(everything, str(self.path))
        signals = {}
        for role, table in tables.items():
            rows = np.argsort(times[role], kind="stable")[: np.isfinite(times[role]).sum()]
            signals[role] = Signal(times[role][rows] - everything[0], table[rows, 2:])
        return signals

    def _tables(self, wanted: Mapping[str, tuple[str, Extract]]) -> dict[str, Array]:
        """For each role, one row a message: its arrival, its stamp and the extracted numbers."""
        counts = {topic: 0 for topic, _ in wanted.values()}
        if (total := sum(self.counts[topic] for topic in counts)) > MAX_MESSAGES:
            raise AckermannError(
                f"{self.path}: has {total:,} messages to read, and the limit is"
                f" {MAX_MESSAGES:,}; split it"
            )
        numbers = {role: array("d") for role in wanted}
        with self._reading():
            for topic, arrival, message in self._messages(list(counts)):
                counts[topic] += 1
                stamp = message.header.stamp if hasattr(message, "header") else None
                times = arrival * 1e-9, (stamp and stamp.sec + stamp.nanosec * 1e-9) or math.nan
                for role, (source, extract) in wanted.items():
                    if source == topic:
                        numbers[role].extend((*times, *extract(message)))
            if any(count < self.counts[topic] for topic, count in counts.items()):
                raise EOFError("it has fewer messages than its index lists")
        return {
            role: np.frombuffer(numbers[role]).reshape(counts[topic], -1)
            for role, (topic, _) in wanted.items()
        }

    def _messages(self, topics: list[str]) -> Generator[tuple[str, int, Any], None, None]:
        reader = self._reader
        connections = [each for each in reader.connections if each.topic in topics]
        for connection, arrival, data in reader.messages(connections):
            yield connection.topic, arrival, reader.deserialize(data, connection.msgtype)

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except PermissionError:
            raise
        except Exception as error:  # Each storage format raises different exceptions.
            cause = " ".join(str(error).split())[:120] or type(error).__name__
            raise AckermannError(
                f"{self.path}: is cut off, damaged or not a bag ({cause}).\nCopy it again, or"
                " repair it with `ros2 bag reindex`, `mcap recover` or `rosbag reindex`."
            ) from None


def _one_clock(tables: Mapping[str, Array]) -> dict[str, Array]:
    """Each message's time, from rows that begin with its arrival and its stamp.

    A stamp is kept if it comes from the leading clock, which may be a simulator's. Any other
    message gets the time that this clock showed when the message arrived.
    """
    stamped = {
        role: Signal.of(table[:, 0], table[:, 1])
        for role, table in tables.items()
        if np.count_nonzero(np.diff(table[:, 1]) > 0) > len(table) / 10
    }
    leader = next(iter(stamped.values()), None)
    same_clock = not leader or _clocks_agree(leader.times - leader.values, _CLOCK_ERROR)
    times = {}
    for role, table in tables.items():
        arrivals, stamps = table[:, 0], table[:, 1]
        if leader and not same_clock:
            arrivals = np.interp(arrivals, leader.times, leader.values, math.nan, math.nan)
        ahead = _CLOCK_ERROR if same_clock else _LONGEST_LATENCY
        use_stamps = role in stamped and _clocks_agree(arrivals - stamps, ahead)
        times[role] = stamps if use_stamps else arrivals
    return times


def _clocks_agree(latencies: Array, ahead: float) -> bool:
    known = latencies[np.isfinite(latencies)]
    return bool(known.size and -ahead < np.median(known) < _LONGEST_LATENCY)

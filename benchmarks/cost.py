"""What the nodes cost in CPU and in latency, and how fast Fortress can go."""

import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from car_harness import Car
from ros_harness import BEST_EFFORT, NO_RENDERING, Bench, drive, seconds, twist

# isort: split
import psutil
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from std_msgs.msg import Float64MultiArray
from support import ROOT

from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.map_file import write_map
from ackermann_description.world.room import Room

SECONDS = 30
COMMANDS = 600
FAST_LIDAR = "set:=lidar.samples=1080 lidar.rate=40 lidar.field_of_view=4.7"
IDLE_NODE = """
import rclpy
rclpy.init(args=["--ros-args", "-p", "use_sim_time:=true"])
node = rclpy.create_node("idle")
node.create_timer(0.02, lambda: None)
node.create_timer(1.0, lambda: print("tick"))
rclpy.spin(node)
"""


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def cpu_shares(lidar):
    """Of one core, for each simulated second: supervisor, odometry, and the idle node."""
    with Bench() as ours, Bench() as other, tempfile.TemporaryDirectory() as folder:
        world = (ROOT / "ackermann_description/world/empty.sdf").read_text()
        Path(folder, "1ms.sdf").write_text(world.replace("0.004", "0.001"))
        other.start("ign", "gazebo", "-s", "-r", Path(folder, "1ms.sdf"))
        clock = "/clock@rosgraph_msgs/msg/Clock[ignition.msgs.Clock"
        other.start("ros2", "run", "ros_gz_bridge", "parameter_bridge", clock)
        idle = other.start(sys.executable, "-c", IDLE_NODE)
        arguments = [NO_RENDERING]
        if lidar:
            ours.give_display()
            room = write_map(Room.around(load_vehicle("default")).grid(), Path(folder, "room.yaml"))
            arguments = [FAST_LIDAR, f"world:={room}"]
        launch = ours.launch("sim.launch.py", *arguments)
        odom, diagnostics = (
            ours.record("odom", Odometry),
            ours.record("diagnostics", DiagnosticArray),
        )

        def next_idle_second():
            ticks = idle.output.count("tick")
            ours.until(lambda: idle.output.count("tick") > ticks, "the idle node's clock")
            return ticks

        with ours.repeating("cmd_vel", twist(1, 0.5)):
            ours.until(lambda: odom and odom[-1].twist.twist.linear.x > 0.99, "the car to drive")
            processes = [
                *map(launch.child, ("supervisor", "odometry")),
                psutil.Process(idle.popen.pid),
            ]

            def reading():
                idle_time = next_idle_second()
                return np.array(
                    [[*map(cpu_seconds, processes)], [seconds(odom[-1])] * 2 + [idle_time]]
                )

            first = reading()
            ours.until(lambda: seconds(odom[-1]) > first[1, 0] + SECONDS, "the measurement", 600)
            cpu, simulated = reading() - first
    said = {each.value for array in diagnostics[-10:] for each in array.status[0].values}
    assert ("guarded" in said) == lidar
    print(f"Shares of a core, with lidar {lidar}: {cpu / simulated}", flush=True)
    return cpu / simulated


def turn_of(message):
    if isinstance(message, TwistStamped):
        return message.twist.angular.z / (message.twist.linear.x or 1)
    return sum(message.data)


def latencies(*launch):
    """From publishing a command that reverses the steering, to the controller's input doing so."""
    dice, measured, heard = random.Random(0), [], []
    with Bench() as bench:
        bench.launch(*launch)
        if launch[0] == "sim.launch.py":
            kind, topic = TwistStamped, "ackermann_steering_controller/reference"
        else:
            kind, topic = Float64MultiArray, "steering_position_controller/commands"
        bench.node.create_subscription(
            kind, topic, lambda each: heard.append((time.monotonic(), turn_of(each))), BEST_EFFORT
        )
        with bench.repeating("drive", drive(0, 0.5)):
            bench.until(lambda: len(heard) > 1 and heard[-1][1] > 0.2, "the steering to move")
        for index in range(COMMANDS):
            # Back towards the middle, so that the steering never reaches a stop.
            side = 1 if index % 2 else -1
            ticks = 1 + (side * heard[-1][1] > 0)
            due = time.monotonic() + 0.02 * (4 - ticks + dice.random())
            while time.monotonic() < due:
                bench.spin(due - time.monotonic())
            sent = time.monotonic()
            bench.publish("drive", drive(0, side * 0.5))
            bench.until(lambda side=side: side * (heard[-1][1] - heard[-2][1]) > 0, "the reversal")
            measured.append(heard[-1][0] - sent)
    return np.array(measured) * 1000


def unthrottled_speed():
    """Simulated seconds for each real one, of the whole stack with Fortress let loose."""
    with Bench() as bench:
        bench.launch("sim.launch.py", NO_RENDERING, "gz_args:=-z 1000000")
        car = Car(bench).ready()
        with bench.repeating("cmd_vel", twist(1, 0.5), 0.01):
            began, start = time.monotonic(), car.now
            car.let_pass(60)
            return (car.now - start) / (time.monotonic() - began)


def measure():
    supervisor, odometry, idle = np.transpose([cpu_shares(lidar) for lidar in (False, True)])

    def row(name, shares, form="{:.1%}"):
        return f"| {name} | {' | '.join(map(form.format, shares))} |"

    lines = [
        f"Share of one core for each simulated second, over {SECONDS} s, while the car circles on",
        "20 Hz commands with its IMU on. With the lidar, it does so in a room, and the obstacle",
        "stop is on. The idle node runs at the same time, on a second Fortress.",
        "",
        "| Process | No lidar | 1080 rays at 40 Hz |",
        "|---|---|---|",
        row("Supervisor", supervisor),
        row("Odometry", odometry),
        row("An idle 50 Hz rclpy node on Fortress's default 1 kHz clock", idle),
        row(
            "**Both of ours, as a ratio to that node**",
            (supervisor + odometry) / idle,
            "**{:.2f}**",
        ),
        "",
        "Latency from publishing a command to hearing its effect on the controller's input, over",
        f"{COMMANDS} commands at random phases of the 20 ms tick.",
        "",
        "| | Median | p99 |",
        "|---|---|---|",
    ]
    for name, launch in [
        ("Fortress", ("sim.launch.py", NO_RENDERING)),
        ("Mock hardware", ("robot.launch.py",)),
    ]:
        median, p99 = np.percentile(latencies(*launch), [50, 99])
        lines.append(f"| {name} | {median:.1f} ms | {p99:.1f} ms |")
    return "\n".join(lines)

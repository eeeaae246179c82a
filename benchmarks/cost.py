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
from publishing import FIRST_SEED, table
from std_msgs.msg import Float64MultiArray

from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.map_file import write_map
from ackermann_description.world.room import Room

SECONDS = 30
COMMANDS = 600
FAST_LIDAR = "set:=lidar.samples=1080 lidar.rate=40 lidar.field_of_view=4.7"
IDLE_NODE = """
import rclpy
rclpy.init()
node = rclpy.create_node("idle")
node.create_timer(0.02, lambda: None)
rclpy.spin(node)
"""


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def cpu_loads(lidar):
    """CPU seconds for each simulated second: the supervisor, odometry, and the two idle nodes."""
    with Bench() as bench, tempfile.TemporaryDirectory() as folder:
        arguments = [NO_RENDERING]
        if lidar:
            bench.give_display()
            room = write_map(Room.around(load_vehicle("default")).grid(), Path(folder, "room.yaml"))
            arguments = [FAST_LIDAR, f"world:={room}"]
        launch = bench.launch("sim.launch.py", *arguments)
        idle = [
            bench.start(sys.executable, "-c", IDLE_NODE, "--ros-args", "-p", f"use_sim_time:={it}")
            for it in ("true", "false")
        ]
        odom = bench.record("odom", Odometry)
        diagnostics = bench.record("diagnostics", DiagnosticArray)
        with bench.repeating("cmd_vel", twist(1, 0.5)):
            bench.until(lambda: odom and odom[-1].twist.twist.linear.x > 0.99, "the car to drive")
            processes = [*map(launch.child, ("supervisor", "odometry"))]
            processes += [psutil.Process(each.popen.pid) for each in idle]

            def reading():
                return np.array([seconds(odom[-1]), time.monotonic(), *map(cpu_seconds, processes)])

            first = reading()
            bench.until(lambda: seconds(odom[-1]) > first[0] + SECONDS, "the measurement", 600)
            simulated, real, *cpu = reading() - first
    said = {each.value for array in diagnostics[-10:] for each in array.status[0].values}
    assert ("guarded" in said) == lidar
    return np.divide(cpu, [simulated, simulated, simulated, real])


def turn_of(message):
    if isinstance(message, TwistStamped):
        return message.twist.angular.z / (message.twist.linear.x or 1)
    return sum(message.data)


def latencies(*launch):
    """The times in ms from a command that reverses the steering until the controller gets it."""
    dice, measured, received = random.Random(FIRST_SEED), [], []
    with Bench() as bench:
        bench.launch(*launch)
        if launch[0] == "sim.launch.py":
            kind, topic = TwistStamped, "ackermann_steering_controller/reference"
        else:
            kind, topic = Float64MultiArray, "steering_position_controller/commands"
        bench.node.create_subscription(
            kind,
            topic,
            lambda each: received.append((time.monotonic(), turn_of(each))),
            BEST_EFFORT,
        )
        with bench.repeating("drive", drive(0, 0.5)):
            bench.until(lambda: len(received) > 1 and received[-1][1] > 0.2, "the steering to move")
        for index in range(COMMANDS):
            # Back towards the middle, so that the steering never reaches a stop.
            side = 1 if index % 2 else -1
            ticks = 1 + (side * received[-1][1] > 0)
            due = time.monotonic() + 0.02 * (4 - ticks + dice.random())
            while time.monotonic() < due:
                bench.spin(due - time.monotonic())
            sent = time.monotonic()
            bench.publish("drive", drive(0, side * 0.5))
            bench.until(
                lambda side=side: side * (received[-1][1] - received[-2][1]) > 0, "the reversal"
            )
            measured.append(received[-1][0] - sent)
    return np.array(measured) * 1000


def unthrottled_speed():
    """Simulated seconds for each real one, when Fortress runs as fast as it can."""
    with Bench() as bench:
        bench.launch("sim.launch.py", NO_RENDERING, "gz_args:=-z 1000000")
        car = Car(bench).ready()
        with bench.repeating("cmd_vel", twist(1, 0.5), 0.01):
            began, start = time.monotonic(), car.now
            car.let_pass(60)
            return (car.now - start) / (time.monotonic() - began)


def measure():
    supervisor, odometry, on_clock, on_timer = np.transpose([cpu_loads(it) for it in (False, True)])
    ours = supervisor + odometry

    def row(name, values, form="{:.1%}"):
        return [name, *map(form.format, values)]

    loads = [
        row("Supervisor", supervisor),
        row("Odometry", odometry),
        row("An idle node with `use_sim_time`, on the same 250 Hz `/clock`", on_clock),
        row("An idle node on the wall clock", on_timer),
        row(
            "Our two nodes, over two idle nodes with `use_sim_time`",
            ours / (2 * on_clock),
            "{:.2f}",
        ),
        row(
            "Our two nodes, over two idle nodes on the wall clock", ours / (2 * on_timer), "{:.2f}"
        ),
    ]
    launches = {"Fortress": ("sim.launch.py", NO_RENDERING), "Mock hardware": ("robot.launch.py",)}
    delays = [
        row(name, np.percentile(latencies(*launch), [50, 99]), "{:.1f} ms")
        for name, launch in launches.items()
    ]
    parts = [
        f"The car drives in a circle for {SECONDS} s, with its IMU on and commands at 20 Hz. With"
        " the lidar, it is in a room, and the obstacle stop is on. The table gives the fraction of"
        " one core that each process uses. For comparison, two idle rclpy nodes run in the same"
        " simulation. Each has only an empty timer at 50 Hz, which is the rate of our nodes.",
        table("Process|No lidar|1080 rays at 40 Hz", loads),
        "The latency is the time from publishing a command until its effect is received on the"
        f" controller's input. It is measured for {COMMANDS} commands, at random phases of the"
        " 20 ms tick.",
        table("Car|Median|99th percentile", delays),
    ]
    return "\n\n".join(parts)

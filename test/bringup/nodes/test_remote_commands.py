"""Commands from another machine: two network namespaces, joined by a link of their own."""

import os
import subprocess
import sys

import pytest
from ros_harness import PACKAGE, Bench, needs

# The speed of each command is its own time of sending, so a queued one gives itself away.
OPERATOR = """
import time, rclpy
from geometry_msgs.msg import Twist, Vector3
rclpy.init()
node = rclpy.create_node("operator")
commands = node.create_publisher(Twist, "cmd_vel", 1000)
def send():
    commands.publish(Twist(linear=Vector3(x=time.monotonic() % 1000 + 1)))
node.create_timer(0.05, send)
rclpy.spin(node)
"""
WITNESS = """
import time, rclpy
from ackermann_msgs.msg import AckermannDriveStamped as Drive
rclpy.init()
node = rclpy.create_node("witness")
def age(asked):
    if asked.drive.speed:
        print("age", (time.monotonic() + 1.001 - asked.drive.speed) % 1000)
node.create_subscription(Drive, "supervisor/asked", age, 10)
node.create_subscription(Drive, "supervisor/sent", lambda sent: print("sent", sent.drive.speed), 10)
rclpy.spin(node)
"""


def ip(*words):
    subprocess.run(["ip", *words], check=True, capture_output=True)


def connect(host):
    ip("-n", host, "link", "set", "radio", "up")
    ip("-n", host, "route", "replace", "224.0.0.0/4", "dev", "radio")  # for DDS's discovery


@pytest.fixture
def hosts():
    needs(programs=["ip"])
    car, operator = (f"ackermann-{name}-{os.getpid()}" for name in ("car", "operator"))
    try:
        ip("netns", "add", car)
    except subprocess.CalledProcessError:
        pytest.skip("needs the right to make network namespaces")
    try:
        ip("netns", "add", operator)
        ip("-n", car, "link", "add", "radio", "type", "veth", "peer", "radio", "netns", operator)
        for host, address in ((car, "10.77.0.1/24"), (operator, "10.77.0.2/24")):
            ip("-n", host, "address", "add", address, "dev", "radio")
            ip("-n", host, "link", "set", "lo", "up")
            connect(host)
        yield car, operator
    finally:
        for host in (car, operator):
            subprocess.run(["ip", "netns", "delete", host], check=False)


def test_a_cut_link_stops_the_car_and_nothing_queued_is_obeyed(hosts):
    car, operator = hosts
    with Bench(ROS_LOCALHOST_ONLY="0", ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET") as bench:
        on_car = ["ip", "netns", "exec", car]
        supervisor = ["ros2", "run", PACKAGE, "supervisor", "--ros-args", "-p", "controller:=false"]
        bench.start(*on_car, *supervisor, "-p", "require_lidars:=false")
        witness = bench.start(*on_car, sys.executable, "-c", WITNESS)
        bench.start("ip", "netns", "exec", operator, sys.executable, "-c", OPERATOR)

        def seen(kind):
            lines = [line.split() for line in witness.output.split("\n")[:-1]]
            return [float(words[1]) for words in lines if words[:1] == [kind]]

        bench.until(lambda: max(seen("sent"), default=0) > 0.5, "the car to drive")
        ip("-n", operator, "link", "set", "radio", "down")
        bench.until(lambda: not any(seen("sent")[-100:]), "two seconds of rest")
        before = len(seen("age"))
        connect(operator)
        bench.until(lambda: seen("sent")[-1] > 0.5, "the car to drive again")
        assert max(seen("age")[before:]) < 0.5

"""Gazebo's window and RViz, as they look on a virtual screen."""

import math
from pathlib import Path

import numpy as np
import pytest
from car_harness import Car, with_truth
from nav2_harness import BY_TRUE_POSE, NavigatingCar
from ros_harness import NO_RENDERING, PLATFORM, Bench, drive, needs, pose_of
from screen import Screen

# isort: split
from geometry_msgs.msg import PoseStamped

# Hues, in degrees. The paint is 12 with `ogre`, and 19 with `ogre2`, which corrects for gamma.
PAINT, GLASS, TRUTH, GOAL = 15, 210, 131, 120
GAZEBO_SCENE = (0, 130, 850, 690)  # pixels, clear of the orange buttons
RVIZ_SCENE = (380, 80, 1250, 750)
GOAL_TOOL = (190, 42)


def middle(box):
    return np.reshape(box, (2, 2)).mean(axis=0)


def shows_the_car(window, scene, least_size):
    """Near the middle, and neither a speck nor all that there is."""
    paint = window.pixels(PAINT, *scene)
    if len(paint) < least_size**2 / 6:
        return False
    size = np.ptp(paint, axis=0).max()
    return least_size < size < 400 and math.dist(paint.mean(axis=0), middle(scene)) < 120


@pytest.mark.long
def test_both_windows_show_a_small_car_after_a_drive():
    needs("rviz2")
    with Bench() as bench:
        screen = Screen(bench)
        arguments = ("gui:=true", "rviz:=true", "vehicle:=racer", NO_RENDERING)
        launch = bench.launch("sim.launch.py", *arguments)
        gazebo, rviz = screen.window("^Gazebo( Sim)?$", 0), screen.window("RViz$", 1)
        screen.until(lambda: shows_the_car(rviz, RVIZ_SCENE, 60), "RViz to start")
        before_window = launch.output.partition("[gazebo_window")[0]
        assert ("[supervisor" in before_window) == PLATFORM.window_loses_new_models
        car = with_truth(Car(bench))
        with car.commanded(drive(2.0, 0.05)):
            screen.until(lambda: pose_of(car.truth[-1])[0] > 3.5, "the drive")
        screen.until(lambda: car.speed == 0, "rest")

        # A window may lag, and still show the car at its start.
        behind = (380, 600, 1250, 750)
        screen.until(
            lambda: len(rviz.pixels(TRUTH, *behind)) and shows_the_car(rviz, RVIZ_SCENE, 60),
            "the car and its trail in RViz",
        )
        screen.until(lambda: shows_the_car(gazebo, GAZEBO_SCENE, 70), "the car in Gazebo")
        for _ in range(12):
            car.let_pass(0.2)
            assert shows_the_car(gazebo, GAZEBO_SCENE, 70), "the window flickers"
        (left, top), (right, bottom) = np.percentile(rviz.pixels(PAINT, *RVIZ_SCENE), [25, 75], 0)
        assert len(rviz.pixels(GLASS, left, top, right, bottom)), "the car is not all paint"

        words = launch.child("rviz2").cmdline()
        layout = Path(words[words.index("-d") + 1])
        assert layout.is_relative_to(bench.environment["TMPDIR"]), "RViz would save to a copy"

        [window] = (it for it in launch.living() if "--gui-config" in " ".join(it.cmdline()))
        window.kill()
        assert launch.wait() == 0
        assert "Gazebo's window has closed" in launch.output


@pytest.mark.long
def test_a_click_in_rviz_sends_a_large_car_to_the_marked_goal():
    needs("rviz2")
    with Bench() as bench:
        screen = Screen(bench)
        goals = bench.record("goal_pose", PoseStamped, qos=10)
        car = NavigatingCar(bench, "rviz:=true", *BY_TRUE_POSE, vehicle="cart")
        rviz = screen.window("RViz$", 0)
        screen.until(lambda: shows_the_car(rviz, RVIZ_SCENE, 30), "the car in RViz")

        # The car faces right. Press ahead of it, and drag on.
        x, y = middle(RVIZ_SCENE)
        rviz.mouse(*GOAL_TOOL, "click", 1)
        rviz.mouse(x + 110, y, "mousedown", 1)
        rviz.mouse(x + 200, y, "mouseup", 1)
        screen.until(lambda: goals, "the goal")
        goal = goals[0].pose
        assert goal.position.x > 2 * car.vehicle.geometry.wheelbase
        assert (goal.position.y, goal.orientation.z) == pytest.approx((0, 0), abs=0.5)
        screen.until(lambda: len(rviz.pixels(GOAL, x + 60, y - 40, x + 250, y + 40)) > 50, "a mark")

        place = (goal.position.x, goal.position.y)
        screen.until(lambda: math.dist(car.pose[:2], place) < 0.15, "the car to arrive")
        screen.until(
            lambda: (
                not len(rviz.pixels(GOAL, x + 80, y - 40, x + 250, y + 40))
                and shows_the_car(rviz, RVIZ_SCENE, 30)
            ),
            "the view to follow the car to its goal",
        )

"""The obstacle stop in Gazebo, with its rendered lidar, judged by the true pose."""

import math

import pytest
from car_harness import simulated_car
from ros_harness import Bench, after, drive, pose_of

# isort: split
from obstacle_course import Course
from support import ROOT

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.pose import Pose

FAR = Pose(400, 400)
THICKNESS = 0.3
WIDTHS = {"wall": 30, "box": 0.4, "post": 0.05}
BLOCK = """<model name="{name}"><static>true</static><pose>400 400 0 0 0 0</pose><link name="it">
  <visual name="it"><pose>{middle} 0 0 0 0 0</pose>
    <geometry><box><size>{size}</size></box></geometry>
  </visual></link></model>"""


def world_with_blocks(folder, height=2):
    """A block's origin is the foot of its near face. As much of it is under the floor as above."""
    blocks = "".join(
        BLOCK.format(name=name, middle=THICKNESS / 2, size=f"{THICKNESS} {width} {2 * height}")
        for name, width in WIDTHS.items()
    )
    empty = (ROOT / "ackermann_description/world/empty.sdf").read_text()
    (folder / "world.sdf").write_text(empty.replace("</world>", f"{blocks}</world>"))
    return f"world:={folder}/world.sdf"


def ask_gazebo(car, service, kind, request):
    for _ in range(3):
        call = car.bench.ask_gazebo(f"/world/empty/{service}", kind, request)
        car.bench.until(lambda call=call: call.popen.poll() is not None, service)
        if "true" in call.output:
            return
    pytest.fail(f"Gazebo does not answer {service}")


def place(car, block, pose):
    turn = f"z: {math.sin(pose.yaw / 2)}, w: {math.cos(pose.yaw / 2)}"
    where = f"position: {{x: {pose.x}, y: {pose.y}}}, orientation: {{{turn}}}"
    ask_gazebo(car, "set_pose", "Pose", f'name: "{block}", {where}')


def true_pose(car):
    return Pose(*pose_of(car.truth[-1]))


def nears(car, speed):
    """On a floor of unknown friction, the racer's lidar does not see far enough for all of it."""
    car.bench.until(lambda: car.speed / speed > 0.92, f"nearly {speed} m/s")


def clearances_until_held(car, vehicle, block, pose):
    """The least and the last, in margins, while the stop has held the car for a second."""
    start = car.now
    car.says("standing=an obstacle is")
    car.let_pass(1.5)
    assert car.speed == 0
    course = Course([(0, THICKNESS, -WIDTHS[block] / 2, WIDTHS[block] / 2)])
    poses = [Pose(*pose_of(each)).seen_from(pose) for each in after(car.truth, start)]
    margins = [
        course.clearance(vehicle.footprint, *each) / vehicle.obstacles.margin for each in poses
    ]
    return min(margins), margins[-1]


@pytest.mark.long
@pytest.mark.parametrize("preset", ["default", "racer"])
def test_full_speed_by_teleop_ends_at_the_margin(preset, tmp_path):
    vehicle, results = load_vehicle(preset), {}
    limits, (tail, nose, _) = vehicle.limits, vehicle.footprint
    with Bench() as bench:
        bench.give_display()
        car = simulated_car(bench, f"vehicle:={preset}", world_with_blocks(tmp_path))
        car.says("obstacles=guarded")

        bend = vehicle.steering.max_angle / 4
        for name, speed, steering in [
            ("forwards", limits.max_speed, 0),
            ("in reverse", -limits.top_speed(-1), 0),
            ("in a turn", min(limits.max_speed, vehicle.cornering_speed(bend)), bend),
        ]:
            accel, decel = (
                vehicle.acceleration(speed, steering, speed),
                vehicle.braking(speed, steering),
            )
            run_up = speed**2 / 2 * (1 / accel + 1.6 / decel) + abs(speed) / 2
            travel = run_up + nose if speed > 0 else tail - run_up
            end = true_pose(car).advanced(travel, 0, travel * vehicle.geometry.curvature(steering))
            # In the turn, the wall is met at 60°.
            wall = end.advanced(0, 0, math.pi if speed < 0 else -math.pi / 6 if steering else 0)
            place(car, "wall", wall)
            start = car.now
            with car.commanded(drive(math.copysign(99, speed), steering), "teleop/drive"):
                nears(car, speed)
                results[name] = clearances_until_held(car, vehicle, "wall", wall)
            print(f"{preset}, {name}: {results[name]} margins, {car.now - start:.1f} s")

        car.says("standing=no fresh command")
        place(car, "wall", FAR)
        with car.commanded(drive(99, 0), "teleop/drive"):
            nears(car, limits.max_speed)
            ask_gazebo(car, "control", "WorldControl", "pause: true")
            bench.let_pass(0.5)
            braking = min(limits.max_decel, 0.75 * vehicle.braking(limits.max_speed, 0, True))
            stopping = limits.max_speed**2 / (2 * braking)
            box = true_pose(car).advanced(nose + stopping + vehicle.obstacles.margin, 0, 0)
            place(car, "box", box)
            ask_gazebo(car, "control", "WorldControl", "pause: false")
            nearest, _ = clearances_until_held(car, vehicle, "box", box)
        print(f"{preset}, box: {nearest:.2f} margins")

    assert all(0.5 < least <= last < 2 for least, last in results.values()), results
    assert nearest > 0


@pytest.mark.long
def test_a_crate_under_the_lowest_layer_and_a_second_lidar_for_the_way_back(tmp_path):
    lidars = "lidar.enabled=false lidar_3d.enabled=true lidar_3d.field_of_view=4"
    rear = " lidars.rear.".join(["", "x=-0.36", "z=0.3", "yaw=3.1416", "field_of_view=3.14"])
    vehicle = load_vehicle("cart")
    with Bench() as bench:
        bench.give_display()
        world = world_with_blocks(tmp_path, height=0.4)
        car = simulated_car(bench, "vehicle:=cart", f"set:={lidars}{rear}", world)
        car.says("obstacles=guarded")
        assert (
            "The lidars.rear guards against obstacles that are at least 0.30 m" in car.launch.output
        )
        for speed, block in (1.5, Pose(10, 0, 0)), (-1.5, Pose(2, 0, math.pi)):
            place(car, "box", block)
            with car.commanded(drive(speed, 0)):
                car.reaches(speed)
                least, last = clearances_until_held(car, vehicle, "box", block)
            assert 0.5 < least <= last < 2.5


@pytest.mark.long
def test_a_lidar_on_the_nose_waits_at_a_post_and_goes_on_when_it_has_gone(tmp_path):
    with Bench() as bench:
        bench.give_display()
        car = simulated_car(bench, "set:=lidar.x=0.58", world_with_blocks(tmp_path))
        place(car, "wall", Pose(4, 0))
        place(car, "post", post := Pose(1.2, 0))
        with car.commanded(drive(0.5, 0)):
            car.bench.until(lambda: car.speed, "the car to drive")
            least, last = clearances_until_held(car, load_vehicle(), "post", post)
            assert 0.5 < least <= last < 3
            place(car, "post", FAR)
            car.reaches(0.5)

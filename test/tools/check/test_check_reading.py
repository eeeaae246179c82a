"""xacro, packages, meshes and files that are no car."""

import math
import struct
from pathlib import Path

import pytest
from small_car import add, plugin, put, saved, tyre, urdf, wheel

from ackermann_description.platforms import HUMBLE
from ackermann_description.reading.adoption import adopt
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.check.diagnosis import read_car

XACRO = '<robot xmlns:xacro="http://www.ros.org/wiki/xacro">{}</robot>'
INCLUDE = XACRO.format('<xacro:include filename="$(find parts)/urdf/car.xacro"/>')


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def package(folder, name):
    write(f"{folder}/package.xml", f"<package><name>{name}</name></package>")


@pytest.mark.parametrize(
    ("root", "inside"),
    [
        ("ws/src/mine", "urdf"),
        ("ws/src/mine", "description/urdf"),
        ("ws/src/vendor/other", "urdf"),
        ("install/share/parts", "urdf"),
    ],
)
def test_find_resolves_above_beside_and_in_a_sourced_workspace(root, inside, monkeypatch):
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(Path("install").resolve()))
    package("ws/src/mine", "mine")
    package(root, "parts")
    write(f"{root}/{inside}/car.xacro", urdf().replace("-0.165", "${0.165 - $(arg wheelbase)}"))
    model = write("ws/src/mine/robots/top.xacro", INCLUDE)
    assert read_car(model, {"wheelbase": "0.4"}).wheelbase == pytest.approx(0.4)


def test_a_package_that_only_holds_meshes_need_not_be_here():
    model = saved(tyre("front_left", '<mesh filename="file://$(find absent)/tyre.stl"/>'))
    assert read_car(model.rename("car.xacro")).wheelbase == pytest.approx(0.33)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (INCLUDE, "needs the package parts"),
        (XACRO.format('<xacro:include filename="gone.xacro"/>'), "cannot include .*gone.xacro"),
        (XACRO.format('<xacro:include filename="car.xacro"/>'), "includes itself"),
        (XACRO.format('<link name="$(arg prefix)"/>'), "add prefix:=VALUE"),
        (XACRO.format('<link name="${1 / 0}"/>'), "division by zero"),
        (XACRO.format('<xacro:macro name="tyre"/><tyre/>'), "ROS 1 .*<xacro:tyre>"),
        (XACRO.format('<xacro:macro name="tyre"/>'), "calls its macros"),
        (urdf()[:-20], "line .*well-formed"),
        ("<sdf><model/></sdf>", "holds <sdf>"),
        (urdf().replace("0.165 0.12", "0,165 0,12"), "joint left_steer: .*decimal point"),
        (urdf().replace("revolute", "Revolute"), "left_steer: its type is 'Revolute'"),
        (urdf(front=" "), "fewer than two axles"),
        (
            urdf(more=wheel("a", "body", "0 0.12 0") + wheel("b", "body", "0 -0.12 0")),
            "has 3 axles",
        ),
        (urdf(more='<link name="a"/>' * 1000), "over 1000 links"),
        (urdf(more=" " * 5_000_000), "over 5 MB"),
    ],
    ids=lambda value: value[:24],
)
def test_what_cannot_be_read_is_refused_with_the_cause(text, words):
    with pytest.raises(AckermannError, match=f"car.xacro: .*{words}"):
        read_car(write("car.xacro", text))


def tyre_mesh(suffix):
    """In mm: radius 50 and width 30 about z, with a hub that sticks out 40 to one side."""
    turns = [math.tau * step / 24 for step in range(24)]
    points = [(50 * math.cos(at), 50 * math.sin(at), z) for at in turns for z in (-15, 15)]
    points += [(5, 0, 55), (0, 5, 55), (-5, 0, 55)]
    rows = [" ".join(map(str, point)) for point in points]
    corners = range(0, len(points), 3)
    if suffix == "STL":
        faces = [sum(points[first : first + 3], ()) for first in corners]
        records = b"".join(struct.pack("<12fH", 0, 0, 0, *face, 0) for face in faces)
        return b"solid, yet binary".ljust(80) + struct.pack("<I", len(faces)) + records
    if suffix == "stl":
        facet = "facet normal 0 0 0\nouter loop\n" + "vertex {}\n" * 3 + "endloop\nendfacet\n"
        facets = "".join(facet.format(*rows[first : first + 3]) for first in corners)
        return f"solid tyre\n{facets}endsolid tyre\n".encode()
    if suffix == "dae":
        axes = "".join(f'<param name="{axis}" type="float"/>' for axis in "XYZ")
        return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
            <asset><unit name="half" meter="0.5"/></asset>
            <library_geometries><geometry id="g"><mesh><source id="s">
            <float_array id="a">{" ".join(rows)}</float_array><technique_common>
            <accessor source="#a" stride="3">{axes}</accessor></technique_common></source>
            <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
            <triangles material="gone"><input semantic="VERTEX" source="#v" offset="0"/>
            <p>{" ".join(map(str, range(len(points))))}</p></triangles>
            </mesh></geometry></library_geometries>
            <library_visual_scenes><visual_scene id="all"><node><scale>2 2 2</scale>
            <rotate>0 0 1 90</rotate><instance_geometry url="#g"/></node></visual_scene>
            </library_visual_scenes><scene><instance_visual_scene url="#all"/></scene>
            </COLLADA>""".encode()
    return "".join(f"v {row}\n" for row in rows).encode()


def with_mesh_tyres(name):
    mesh = f'<mesh filename="{name}" scale="0.001 0.001 0.001"/>'
    mirrored = put("rear_right", "collision/origin", rpy="-1.5708 0 0")
    return read_car(saved(tyre("rear_left", mesh), tyre("rear_right", mesh), mirrored))


@pytest.mark.parametrize("suffix", ["STL", "stl", "obj", "dae"])
def test_a_mesh_tyre_is_measured_by_its_tread(suffix):
    package(".", "mine")
    Path(f"tyre.{suffix}").write_bytes(tyre_mesh(suffix))
    settings, _ = adopt(with_mesh_tyres(f"package://mine/tyre.{suffix}"))
    size = [settings[f"geometry.{name}"] for name in ("wheel_radius", "wheel_width", "rear_track")]
    assert size == pytest.approx([0.05, 0.03, 0.24])


def test_a_radius_that_cannot_be_measured_is_asked_for():
    Path("cut.stl").write_bytes(tyre_mesh("STL")[:200])
    car = with_mesh_tyres("cut.stl")
    with pytest.raises(AckermannError, match=r"--set geometry\.wheel_radius="):
        adopt(car)
    assert adopt(car, {"geometry.wheel_radius": 0.05})[0]["geometry.wheelbase"] == 0.33


def test_a_sensor_is_placed_from_the_ground_under_the_rear_axle():
    sensor = '<sensor type="{}"><pose>0.1 0 0.04 0 0 1</pose></sensor>'
    both = f'<gazebo reference="body">{sensor.format("ray")}{sensor.format("camera")}</gazebo>'
    settings, _ = adopt(read_car(saved(add(both))))
    assert [settings[f"lidar.{name}"] for name in ("x", "y", "z", "yaw")] == [0.265, 0, 0.09, 1]
    assert settings["lidar.frame"] == "lidar_frame"


def test_a_value_that_no_vehicle_file_allows_is_left_out_with_a_note():
    settings, [note] = adopt(read_car(saved(text=urdf().replace(">0.9<", ">200<"))))
    assert "tyres.friction" not in settings
    assert note.startswith("tyres.friction: 200")


def test_a_radius_that_is_no_number_is_named():
    car = read_car(saved(text=urdf().replace('radius="0.05"', 'radius="nan"')))
    with pytest.raises(AckermannError, match="link rear_left: <cylinder radius> is 'nan'"):
        adopt(car)


def wheel_slip(front, rear, told, names=None):
    wheels = "".join(
        f'<wheel link_name="{end}_{side}"><wheel_normal_force>{told}</wheel_normal_force>'
        f"<slip_compliance_lateral>{compliance}</slip_compliance_lateral></wheel>"
        for end, compliance in (("front", front), ("rear", rear))
        for side in ("left", "right")
    )
    return plugin(**(names or HUMBLE.system("WheelSlip")), tags=wheels)


CLASSIC_SLIP = {"filename": "libgazebo_ros_wheel_slip.so", "name": "slip"}


# Each front tyre bears 1.5 / 2 + 0.22 kg, which is 9.516 N, and each rear one 9.32 N.
@pytest.mark.parametrize(
    ("edit", "front", "rear"),
    [
        (wheel_slip(0.2, 0.125, 9.4), 5, 8),
        (wheel_slip(0.2, 0.125, 9.4, CLASSIC_SLIP), 5, 8),
        (wheel_slip(0.2, 0.125, 30), 5 * 30 / 9.516, 8 * 30 / 9.32),
        (wheel_slip(0.2, 0, 9.4), 5, 200),
        (wheel_slip(0.001, 0, 9.4), 0, 0),
        (wheel_slip(0.2, 0.125, 0), 0, 0),
        (wheel_slip(2, 0.125, 9.4), 0, 0),
    ],
)
def test_the_wheel_slip_plugin_gives_the_cornering_stiffness(edit, front, rear):
    settings, _ = adopt(read_car(saved(edit)))
    found = [settings.get(f"tyres.cornering_stiffness_{end}", 0) for end in ("front", "rear")]
    assert found == pytest.approx([front, rear], rel=1e-3)


def test_wheels_of_different_masses_keep_their_sum():
    heavy = [put(f"front_{side}", "inertial/mass", value="0.6") for side in ("left", "right")]
    assert adopt(read_car(saved(*heavy))).settings["body.wheel_mass"] == 0.4

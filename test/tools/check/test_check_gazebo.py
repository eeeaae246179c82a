"""Friction, sensors and other tags under `<gazebo>`."""

import pytest
from small_car import add, assert_only, drop, findings, grip

from ackermann_description.platforms import JAZZY

REAR_GRIP = "gazebo[@reference='rear_left']"


def sensor(tags="", kind="gpu_lidar", link="body"):
    return add(
        f'<gazebo reference="{link}"><sensor name="a" type="{kind}">{tags}</sensor></gazebo>'
    )


PLANTED = {
    "friction missing": ("friction-missing", "rear_left .*0.9", drop(".", REAR_GRIP)),
    "friction zero": (
        "friction-missing",
        "rear_left.*rear_right",
        grip("rear_left", 0, 0),
        grip("rear_right", 0, 0),
    ),
    "friction unequal": ("friction-unequal", "0.3 0.3 on the left", grip("rear_left", 0.3, 0.3)),
    "friction undirected": (
        "friction-unequal",
        "<fdir1>0 0 -1<",
        grip("rear_left", 1, 0.5),
        grip("rear_right", 1, 0.5),
    ),
    "sensor on no link": (
        "unknown-link",
        "bodyy.*such as body",
        add('<gazebo reference="bodyy"><sensor/></gazebo>'),
    ),
    "sensor in no frame": (
        "unknown-link",
        "frame laser",
        add(
            '<gazebo reference="body"><sensor name="a" type="imu">'
            "<gz_frame_id>laser</gz_frame_id></sensor></gazebo>"
        ),
    ),
    "friction by the wrong tag": (
        "ignored-setting",
        "<mu> .*<mu1>",
        add("<mu>0.9</mu>", REAR_GRIP),
    ),
    "slip out of place": ("ignored-setting", "<ode><slip1>", add("<slip1>0.01</slip1>", REAR_GRIP)),
    "friction of no link": ("ignored-setting", "reference=", add("<gazebo><mu1>1</mu1></gazebo>")),
    "static": ("pinned", "static", add("<gazebo><static>true</static></gazebo>")),
    "a lidar without rendering": ("sensor-type", "gpu_lidar", sensor(kind="ray")),
    "a rate that is not read": (
        "ignored-setting",
        "<update_rate>",
        sensor("<updateRate>5</updateRate>"),
    ),
    "a frame that is not read": (
        "ignored-setting",
        "<ignition_frame_id>",
        sensor("<frame_name>body</frame_name>"),
    ),
    "a short pose": ("refused", "6 numbers", sensor("<pose>0 0 0</pose>")),
    "two sensors of one name": ("listed-twice", "sensor a", sensor(), sensor(link="base_link")),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_the_only_finding(name):
    kind, words, *edits = PLANTED[name]
    assert_only(findings(*edits), kind, words)


def test_only_fortress_reads_the_old_frame_tag():
    old, new = (sensor(f"<{tag}_frame_id>body</{tag}_frame_id>") for tag in ("ignition", "gz"))
    assert findings(old) == findings(new) == findings(new, platform=JAZZY) == []
    assert_only(findings(old, platform=JAZZY), "ignored-setting", "Harmonic .*<gz_frame_id>")


def test_friction_where_the_physics_reads_it_is_clean():
    ode = "<ode><mu>0.9</mu><slip1>0.01</slip1></ode>"
    assert (
        findings(
            add(f"<collision><surface><friction>{ode}</friction></surface></collision>", REAR_GRIP)
        )
        == []
    )

"""Sensors as they are published for Gazebo Classic, and what becomes of them."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from trap_car import LIDAR, imported, joint

from ackermann_description.model.urdf import car_model
from ackermann_description.reading.urdf import read_robot
from ackermann_description.vehicle_file import load_vehicle

LAYERS = """<ray><scan><horizontal><samples>100</samples></horizontal><vertical><samples>8</samples>
  <min_angle>-0.1</min_angle><max_angle>-0.3</max_angle></vertical></scan></ray>"""
EYES = '<camera name="left"/><camera name="right"><pose>0 -0.02 0 0 0 0</pose></camera>'


def classic(kind, library, plugin, details=""):
    return f"""<gazebo reference="laser"><sensor name="own" type="{kind}">{details}
      <plugin name="node" filename="libgazebo_ros_{library}.so">{plugin}</plugin>
      </sensor></gazebo>"""


def built(**changes):
    made = car_model(load_vehicle("car.yaml", changes), namespace="red")
    topics = {each.ros_topic: each.gazebo_topic for each in made.outputs}
    return read_robot(ElementTree.fromstring(made.urdf), Path("made.urdf")), topics, made.notes


@pytest.mark.parametrize(
    ("xml", "topics"),
    [
        (LIDAR, "trap/scan"),
        (classic("ray", "ray_sensor", "<ros><argument>~/out:=front</argument></ros>"), "front"),
        (classic("gpu_ray", "ray_sensor", "<ros><namespace>/a</namespace></ros>"), "a/node/out"),
        (classic("ray", "velodyne_laser", "<topicName>/cloud</topicName>", LAYERS), "cloud"),
        (
            classic(
                "camera",
                "camera",
                "<cameraName>zed</cameraName><imageTopicName>rgb/image</imageTopicName>",
            ),
            "zed/rgb/image zed/camera_info",
        ),
        (
            classic("multicamera", "camera", "<camera_name>c</camera_name>", EYES),
            "c/left/image_raw c/left/camera_info c/right/image_raw c/right/camera_info",
        ),
        (
            classic("depth", "camera", "<ros><remapping>own/points:=xyz</remapping></ros>"),
            "own/image_raw own/camera_info own/depth/image_raw own/depth/camera_info xyz",
        ),
        (
            """<gazebo><plugin name="gps" filename="libhector_gazebo_ros_gps.so">
              <bodyName>laser</bodyName><topicName>fix</topicName></plugin></gazebo>""",
            "fix",
        ),
    ],
)
def test_a_classic_sensor_keeps_its_topics_and_its_frame(xml, topics):
    imported(xml)
    robot, bridged, _ = built(
        **{"imu.enabled": False, "lidar.enabled": "ray" in xml and LAYERS not in xml}
    )
    assert set(bridged) == set(topics.split())
    assert all(topic.startswith("/red/") for topic in bridged.values())
    assert {each.findtext("ignition_frame_id") for each in robot.xml.iter("sensor")} == {"laser"}
    assert robot.xml.find(".//sensor/plugin") is None


def test_the_vehicle_file_takes_over_the_models_lidar():
    imported()
    lidar = load_vehicle("car.yaml").lidar
    assert (lidar.x, lidar.z, lidar.rate, lidar.samples) == (0.5, 0.232, 20, 181)
    assert (lidar.field_of_view, lidar.min_range, lidar.range, lidar.noise) == (3, 0.1, 9, 0.002)
    [sensor] = built(**{"lidar.rate": 5})[0].xml.findall("gazebo/sensor[@type='gpu_lidar']")
    assert float(sensor.findtext("update_rate")) == 5
    assert sensor.findtext("pose") == "0.5 0 0.232 0 0 0"
    assert "trap/scan" not in built(**{"lidar.enabled": False})[1]


@pytest.mark.parametrize(
    ("changes", "lift"),
    [({}, []), ({"lidar.range": 30}, [0.001]), ({"lidar.range": 30, "lidar.roll": 3.14}, [-0.001])],
)
def test_a_lidar_that_would_reach_the_floor_on_ogre2_looks_a_little_up(changes, lift):
    model = ElementTree.fromstring(car_model(load_vehicle("default", changes)).urdf)
    for end in ("min", "max"):
        assert [float(each.text) for each in model.findall(f".//vertical/{end}_angle")] == lift


def test_a_sensor_that_is_not_at_its_frame_gets_a_true_one():
    imported(classic("camera", "camera", "<frameName>chassis</frameName>"))
    robot, _, notes = built()
    assert "The sensor own is not at chassis, so its frame is own_frame." in notes
    assert robot.links["own_frame"].position == pytest.approx([0.5, 0, 0.22])
    assert robot.links["own_frame"].rotation[:, 2] == pytest.approx([1, 0, 0], abs=1e-6)


def test_a_sonar_is_listed_and_never_taken_for_the_lidar():
    said = imported(classic("ray", "range", "<topicName>sonar</topicName>") + LIDAR)
    assert "cannot run are left out: own." in said
    assert load_vehicle("car.yaml").lidar.topic == "trap/scan"


def test_a_topic_is_published_once():
    imported()
    _, topics, notes = built(**{"lidar.frame": "mine"})
    assert "The sensor hokuyo is left out: another publishes trap/scan." in notes
    assert list(topics).count("trap/scan") == 1


def test_each_further_lidar_has_a_frame_and_a_sensor_in_gazebo():
    more = {"lidars.rear.yaw": 3, "lidars.off.enabled": False, "lidars_3d.roof.z": 0.5}
    made = car_model(load_vehicle("default", more))
    robot = read_robot(ElementTree.fromstring(made.urdf), Path("made.urdf"))
    assert {each.ros_topic for each in made.outputs} == {"scan", "rear/scan", "roof/points", "imu"}
    assert robot.links["roof_link_level"].pose[2, 3] == pytest.approx(0.5)
    assert robot.links["rear_link"].pose[0, 0] == pytest.approx(-0.99, abs=0.01)


@pytest.mark.parametrize(
    ("least", "most", "expected"), [(1.0, 80, (1.0, 80)), (0.1, 130, (0.2, 81))]
)
def test_a_lidar_has_the_tighter_of_its_own_range_and_its_plugins(least, most, expected):
    own = "<range><min>0.2</min><max>81</max></range><noise><stddev>0.003</stddev></noise></ray>"
    tags = f"<min_range>{least}</min_range><max_range>{most}</max_range>"
    tags += "<gaussian_noise>0.004</gaussian_noise>"
    imported(classic("ray", "velodyne_laser", tags, LAYERS.replace("</ray>", own)))
    lidar = load_vehicle("car.yaml").lidar_3d
    assert (lidar.min_range, lidar.range, lidar.noise) == (*expected, 0.005)


def test_a_depth_camera_keeps_its_plugins_range():
    own = "<camera><clip><near>0.05</near><far>8</far></clip></camera>"
    imported(classic("depth", "camera", "<min_depth>0.3</min_depth><max_depth>9</max_depth>", own))
    clip = built()[0].xml.find("gazebo/sensor/camera/depth_camera/clip")
    assert [float(clip.findtext(end)) for end in ("near", "far")] == [0.3, 8]


@pytest.mark.parametrize(
    ("size", "height", "hidden"),
    [("0.5 0.3 0.2", 0, True), ("0.5 0.3 0.2", -0.1, False), ("0.05 0.05 0.05", 0, False)],
)
def test_a_lidar_sees_out_of_a_cabin_that_it_is_drawn_in(size, height, hidden):
    cabin = f'<link name="cabin"><visual><geometry><box size="{size}"/></geometry></visual></link>'
    said = imported(LIDAR + cabin + joint("bolt", "fixed", "laser", "cabin", f"0 0 {height}"))
    assert ("inside a box of the link cabin" in said) == hidden
    robot = built()[0]
    [shape] = [each for each in robot.shapes if each.link.startswith("cabin")]
    assert shape.position == pytest.approx([0.5, 0, 0.22 + height])
    flags = robot.xml.findtext(f"gazebo[@reference='{shape.link}']/visual/visibility_flags", "-1")
    assert (not int(flags) & int(robot.xml.findtext(".//lidar/visibility_mask"))) == hidden

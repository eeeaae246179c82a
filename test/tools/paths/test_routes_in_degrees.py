"""Routes in degrees, in each kind of file."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from bags import FORMATS, pose, write_bag
from shapes import eight
from support import ackermann

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.drivers.path_file import load_path, read_path

# At 60° south, a degree is 55,800 m to the east and 111,412.3 m to the north.
DEGREES = [(-60.0, 120.0), (-60.0, 120.0001), (-59.9999, 120.0002)]
METRES = np.array([(0, 0), (5.58, 0), (11.16, 11.14123)])
ROWS = "".join(f"{lat},{lon}\n" for lat, lon in DEGREES)
POSITIONS = [[lon, lat, 12.5] for lat, lon in DEGREES]
ELSEWHERE = [(1.0, 2.0), (1.001, 2.0)]


def saved(name, content):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return Path(name)


def tags(tag, degrees=DEGREES):
    return "".join(f'<{tag} lat="{lat}" lon="{lon}"><ele>3</ele></{tag}>' for lat, lon in degrees)


def track(name, *segments):
    parts = "".join(f"<trkseg>{tags('trkpt', each)}</trkseg>" for each in segments)
    return f"<trk><name>{name}</name>{parts}</trk>"


def gpx(content):
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<gpx version="1.1" creator="a test"'
    return f'{head} xmlns="http://www.topografix.com/GPX/1/1">{content}</gpx>'


def feature(kind, coordinates, **properties):
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "properties": properties or None, "geometry": geometry}


def collection(*features):
    return {"type": "FeatureCollection", "features": features}


def fixes(east, north, status=0):
    return "sensor_msgs/msg/NavSatFix", {
        "latitude": -60 + north / 111_412.3,
        "longitude": 120 + east / 55_800,
        "status.status": np.broadcast_to(status, np.shape(east)).tolist(),
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"latitude,longitude\n{ROWS}"),
        ("a.csv", f"Lat (deg),Lon [°]\n{ROWS}"),
        ("a.csv", f"lat,lon\ndeg,deg\n{ROWS}"),
        ("a.csv", "lng;lat\n" + "".join(f"{b};{a}\n" for a, b in DEGREES).replace(".", ",")),
        ("a.csv", "x,y,lat,lon\n" + "".join(f"7,7,{a},{b}\n" for a, b in DEGREES)),
        ("a.csv", f"lat,lon\n0,0\nnan,nan\n{ROWS}0.0,0.0\n"),
        ("a.csv", "t,lat,lon\n" + "1,,\n" * 60 + "".join(f"2,{a},{b}\n" for a, b in DEGREES)),
        ("a.csv", "lat,lon,status\n5,5,-1\n" + ROWS.replace("\n", ",0\n")),
        ("a.csv", "lat,lon,fix\n5,5,0\n" + ROWS.replace("\n", ",4\n")),
        ("a.gpx", gpx(track("yard", DEGREES))),
        ("A.GPX", "\ufeff\n" + gpx(track("Hütte", DEGREES[:1], [], DEGREES[1:]) + track("no", []))),
        ("a.gpx", gpx(f"{tags('wpt', ELSEWHERE)}<rte>{tags('rtept')}</rte>")),
        ("a.gpx", gpx(f'<wpt lat="5" lon="5"><fix>none</fix></wpt>{tags("wpt")}')),
        ("a.json", {"type": "LineString", "coordinates": POSITIONS}),
        ("a.geojson", feature("MultiLineString", [POSITIONS[:2], POSITIONS[1:]])),
        ("a.geojson", collection(*(feature("Point", each) for each in POSITIONS))),
        (
            "a.geojson",
            collection(feature("Polygon", [ELSEWHERE]), feature("LineString", POSITIONS)),
        ),
    ],
    ids=lambda each: str(each)[:30],
)
def test_every_form_of_a_route_gives_the_same_metres(name, content):
    path = read_path(saved(name, content))
    assert path.points == pytest.approx(METRES, abs=1e-4)
    assert (path.datum.latitude, path.datum.longitude) == DEGREES[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", f"lon,lat\n{ROWS}", "seem to be swapped"),
        ("a.csv", ROWS, "--column latitude=1 --column longitude=2"),
        ("a.csv", "lat,lon\n4630.01,1118.0\n4630.02,1118.0\n", "NMEA"),
        ("a.csv", "lat,lon\n0,0\n0,0\n46,11\n", "fewer than two points with a fix, of 3"),
        ("a.csv", f"lat,lon\n{ROWS}60,120\n", "point 4, at latitude 60.0.* over 100 km"),
        ("a.gpx", gpx(track("yard", DEGREES))[:-30], "cut off"),
        ("a.gpx", gpx('<wpt lat="46,5" lon="11"/>'), "46,5"),
        ("a.gpx", gpx(track("out", DEGREES) + track("back", DEGREES)), "1: 'out', 2: 'back'"),
        ("a.geojson", feature("LineString", DEGREES), "seem to be swapped"),
        ("a.geojson", feature("LineString", [(5e5, 5e6), (5e5, 5.1e6)]), "projection's metres"),
        ("a.geojson", feature("MultiLineString", [POSITIONS, POSITIONS]), "has 2 tracks"),
        ("a.geojson", collection(), "has no line"),
        ("a.geojson", '{"type":\n"LineString",', "a.geojson:2: is not valid JSON"),
        ("a.json", {"points": [[0, 0], [1, 1]]}, "not GeoJSON"),
        ("a.kml", "<kml/>", "is KML"),
        ("a.mcap", "", "ackermann route BAG"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_a_doubtful_route_is_refused_with_its_cause(name, content, message):
    with pytest.raises(AckermannError, match=message):
        read_path(saved(name, content))


@pytest.mark.parametrize("wanted", ["2", "Yard"])
def test_one_of_several_tracks_is_chosen_by_its_number_or_name(wanted):
    file = saved("a.gpx", gpx(track("road", ELSEWHERE) + track("yard", DEGREES)))
    assert read_path(file, track=wanted).points == pytest.approx(METRES, abs=1e-4)


def test_unnamed_degrees_are_read_once_their_columns_are_given():
    path = read_path(saved("a.csv", ROWS), {"latitude": "1", "longitude": "2"})
    assert path.points == pytest.approx(METRES, abs=1e-4)


@pytest.mark.parametrize("name", ["heading", "yaw"])
def test_a_compass_heading_does_not_put_the_car_in_reverse(name):
    # Taken as radians, 270 is almost due east.
    rows = "".join(f"-60,{120 - step * 1e-5},270\n" for step in range(5))
    assert read_path(saved("a.csv", f"lat,lon,{name}\n{rows}")).headings is None


def test_the_datum_is_the_vehicles_if_it_states_one():
    file = saved("a.csv", f"lat,lon\n{ROWS}")
    assert load_path(file, load_vehicle()).points == pytest.approx(METRES, abs=1e-4)
    stating = load_vehicle("default", {"gps.latitude": -60, "gps.longitude": 120.0001})
    assert load_path(file, stating).points == pytest.approx(METRES - (5.58, 0), abs=1e-4)


@pytest.mark.parametrize(("datum", "cause"), [((2, 1), "swapped"), ((50, 8), "another place")])
def test_a_route_far_from_the_datum_is_refused(datum, cause):
    vehicle = load_vehicle("default", {"gps.latitude": datum[0], "gps.longitude": datum[1]})
    with pytest.raises(AckermannError, match=cause):
        load_path(saved("a.gpx", gpx(track("a", ELSEWHERE))), vehicle)


@pytest.mark.parametrize("form", FORMATS)
def test_a_bags_fixes_become_the_route_of_the_axle(form):
    # The axle drives round a circle of 3 m. The antenna is 0.4 m ahead, and 0.2 m to the left.
    turned = np.linspace(0, 4, 120)
    antenna = (3j * (1 - np.exp(1j * turned))) + (0.4 + 0.2j) * np.exp(1j * turned)
    status = np.where(np.arange(120) == 50, -1, 2)
    antenna[50] += 1
    bag = write_bag(Path(), turned * 3, {"/fix": fixes(antenna.real, antenna.imag, status)}, form)
    settings = {"gps.x": 0.4, "gps.y": 0.2, "gps.latitude": -60, "gps.longitude": 120}
    options = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    assert "without a fix are left out: 1 of 120" in ackermann("route", bag, "a.csv", *options)
    route = load_path(Path("a.csv"), load_vehicle("default", settings))
    assert np.hypot(*(route.points[15:] - (0, 3)).T) == pytest.approx(3, abs=0.003)
    assert "already exists" in ackermann("route", bag, "a.csv", status=2)


def test_follow_and_report_measure_a_route_from_the_same_datum():
    degrees = eight()[:60, ::-1] / (111_412.3, 55_800) + DEGREES[0]
    file, rtk = saved("a.gpx", gpx(track("a", degrees))), ("--set", "gps.noise=0.005")
    driven = json.loads(ackermann("follow", file, *rtk, "--out", "out", "--json"))
    assert driven["datum"] == {"latitude": -60, "longitude": 120}
    run = np.genfromtxt("out/run.csv", delimiter=",", names=True)
    assert math.dist((run["x"][-1], run["y"][-1]), eight()[59]) < 0.05
    judged = json.loads(ackermann("report", "out/run.csv", "--path", file, "--json"))
    assert judged["max_cross_track"] == pytest.approx(driven["max_cross_track"], abs=1e-4)


def test_a_recorded_run_is_judged_about_the_datum_in_its_bag():
    times, file = np.linspace(0, 5, 51), saved("a.gpx", gpx(track("a", DEGREES[:2])))
    topics = {"/ground_truth": pose(times + 30, 0 * times - 19.9, 0 * times)}
    Path("without").mkdir()
    without = write_bag(Path("without"), times, topics)
    assert "record gps/datum" in ackermann("report", without, "--path", file, status=2)
    bag = write_bag(Path(), times, topics | {"/gps/datum": fixes(0 * times - 30, 0 * times + 20)})
    judged = json.loads(ackermann("report", bag, "--path", file, "--json"))
    assert judged["max_cross_track"] == pytest.approx(0.1, abs=0.001)

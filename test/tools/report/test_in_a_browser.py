"""The reports in Chromium, under a mouse at a desk and under fingers on a phone."""

import io
import itertools
import os
import shutil
import time
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image
from support import ackermann

from ackermann_description.vehicle_file import load_vehicle
from ackermann_tools.logs.run_log import Row, RunLog
from ackermann_tools.report.blocks import Mark, Note, Plot, Series
from ackermann_tools.report.origin import Origin
from ackermann_tools.report.page import render_page
from ackermann_tools.report.playback import playback

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), ""
)
if not (CHROMIUM and find_spec("playwright")):
    reason = "needs chromium on the PATH, and `pip install playwright`"
    assert not os.environ.get("ACKERMANN_REQUIRE_BROWSER"), reason
    pytest.skip(reason, allow_module_level=True)

from playwright.sync_api import expect, sync_playwright  # noqa: E402

PHONE, DESKTOP = 390, 1280
LONG = pytest.mark.long
CAR_BLUE, DARK_CAR_BLUE = (0x1F, 0x6F, 0xEB), (0x58, 0xA6, 0xFF)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """`run` drives 400 m along x at 4 m/s, and is 0.25 m off its path at x = 280 m."""
    folder = tmp_path_factory.mktemp("reports")
    t = np.arange(1001) / 10
    y = 0.25 * np.exp(-((t - 70) ** 2))
    table = np.c_[t, 4 * t, y, np.arctan(np.gradient(y, 4 * t)), np.full_like(t, 4)]
    np.savetxt(folder / "log.csv", table, delimiter=",", header="time,x,y,yaw,speed")
    (folder / "path.csv").write_text("x,y\n0,0\n400,0\n")
    ackermann("report", folder / "log.csv", "--path", folder / "path.csv", "--out", folder / "run")
    failing = "--true", "wheelbase_scale=1.1"
    ackermann("prove", "straight", "circle-left", *failing, "--out", folder / "prove", status=1)
    sweep = "--sweep", "true.wheelbase_scale=0.9,0.95,0.999,1,1.001,1.002,1.05,1.1,1.2"
    ackermann("prove", "full-lock-left", *sweep, "--out", folder / "sweep", status=1)
    _write_loop(folder / "loop")
    (folder / "spin.csv").write_text(
        "time,speed,yaw_rate\n" + "".join(f"{t / 4},0,0.5\n" for t in range(16))
    )
    ackermann("drive", folder / "spin.csv", "--vehicle", "tugger", "--out", folder / "spin")
    return folder


def _write_loop(folder):
    """Two laps of a circle of 1 m at 1 m/s. Two marks share a place, and a third is near."""
    time = np.linspace(0, 4 * np.pi, 401)
    log = RunLog(np.full((len(time), len(Row._fields)), np.nan))
    x, y = np.sin(time), 1 - np.cos(time)
    for name, values in {"time": time, "x": x, "y": y, "yaw": time}.items():
        log[name][:] = values
    marks = [Mark(f"Mark {row}", x[row], y[row], time[row]) for row in (100, 300, 103)]
    loop = [Series("true", x, y)]
    blocks = [
        Note("Joint", "rear_left_wheel_joint does not turn"),
        Note("Prose", "the car does not turn"),
        *playback(load_vehicle(), log, marks=marks),
        Plot("Loop", "x", "y", loop, equal_axes=True),
        Plot("Rings", "x", "y", loop, equal_axes=True, marks=marks),
        Plot("Neighbours", "x", "y", loop, marks=[Mark("Left", -0.1, 1), Mark("Right", 0.1, 1)]),
    ]
    folder.mkdir()
    (folder / "report.html").write_text(
        render_page("Loop", Origin(load_vehicle()), blocks), "utf-8"
    )


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class Reader:
    """A person with one page open, who has a mouse or fingers."""

    def __init__(self, page, touch):
        self.page, self.touch = page, touch
        self._devtools = page.context.new_cdp_session(page)

    def press(self, target, **where):
        (target.tap if self.touch else target.click)(**where)

    def reading(self, name):
        return self.page.locator(f'.readings dt:text-is("{name}") + dd')

    def section(self, heading):
        return self.page.locator(f"section:has(h2:text-is('{heading}'))")

    def box(self, target):
        """Its left, top, width and height, once it is in the middle of the screen."""
        target.evaluate("each => each.scrollIntoView({block: 'center'})")
        box = target.bounding_box()
        return box["x"], box["y"], box["width"], box["height"]

    def stroke(self, *fingers):
        """Each finger goes from its first point to its second. A mouse is one finger."""
        ways = np.linspace(*np.swapaxes(fingers, 0, 1), 6).tolist()
        if not self.touch:
            self.page.mouse.move(*ways[0][0])
            self.page.mouse.down()
            self.page.mouse.move(*ways[-1][0], steps=5)
            self.page.mouse.up()
            return
        kinds = ["touchStart", *["touchMove"] * 5, "touchEnd"]
        # Stamped, so that it is as quick a flick on a slow computer as on a fast one.
        stamps = time.time() + np.linspace(-0.05, 0, len(kinds))
        for kind, places, stamp in zip(kinds, [*ways, []], stamps, strict=True):
            points = [{"x": x, "y": y, "id": id} for id, (x, y) in enumerate(places)]
            event = {"type": kind, "touchPoints": points, "timestamp": stamp}
            self._devtools.send("Input.dispatchTouchEvent", event)

    def wheel(self, x, y, down):
        self.page.mouse.move(x, y)
        self.page.mouse.wheel(0, down)

    def zoom_in(self, x, y):
        if self.touch:
            self.stroke([(x - 20, y), (x - 80, y)], [(x + 20, y), (x + 80, y)])
            return
        self.page.keyboard.down("Control")
        for _ in range(4):
            self.wheel(x, y, -100)
        self.page.keyboard.up("Control")


# Each test runs on both screens, but most need --long for the second.
on_both = pytest.mark.parametrize("width", [PHONE, DESKTOP])
on_a_phone = pytest.mark.parametrize("width", [PHONE, pytest.param(DESKTOP, marks=LONG)])
at_a_desk = pytest.mark.parametrize("width", [pytest.param(PHONE, marks=LONG), DESKTOP])


@pytest.fixture
def read(width, browser, reports):
    """Opens a report, which must raise no error, fetch nothing, and fit the screen's width."""
    errors, requests = [], []
    touch = width == PHONE
    screen = {"viewport": {"width": width, "height": 800}, "has_touch": touch, "is_mobile": touch}
    page = browser.new_page(reduced_motion="reduce", **screen)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda each: requests.append(each.url))

    def opened(name):
        page.goto((reports / name / "report.html").as_uri())
        return Reader(page, touch)

    yield opened
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert (errors, requests) == ([], [page.url])
    page.close()


def car_pixels(canvas, colour=CAR_BLUE):
    pixels = np.asarray(Image.open(io.BytesIO(canvas.screenshot())).convert("RGB"))
    return np.nonzero((pixels == colour).all(axis=2))


@at_a_desk
def test_the_worst_place_is_named_and_each_of_its_marks_leads_there(read):
    reader = read("run")
    page, canvas = reader.page, reader.page.locator("canvas")
    for mark in (
        page.get_by_role("button", name="at (280.00, 0.25), 70.0 s"),
        reader.section("Cross-track error").locator(".mark"),
        reader.section("Path").locator(".mark"),
    ):
        page.get_by_label("Time", exact=True).fill("0")
        expect(reader.reading("from the path")).to_have_text("0.0 cm")
        reader.press(mark)
        expect(reader.reading("time")).to_have_text("70.00 s")
        expect(reader.reading("from the path")).to_have_text("25.0 cm")
        expect(canvas).to_be_in_viewport(ratio=0.99)


@at_a_desk
def test_the_whole_run_shows_the_car_and_its_mark_can_be_pressed(read):
    reader = read("run")
    page, canvas = reader.page, reader.page.locator("canvas")
    page.get_by_label("View").select_option("run")
    # At the start there is no trail yet. To scale, the car would be a pixel long.
    rows, columns = car_pixels(canvas)
    assert np.ptp(columns) > 20
    page.get_by_label("Time", exact=True).fill("70")
    worst = {"x": int(car_pixels(canvas)[1].max()) - 20, "y": int(rows.mean())}
    page.get_by_label("Time", exact=True).fill("0")
    reader.press(canvas, position=worst)
    expect(reader.reading("time")).to_have_text("70.00 s")


@on_a_phone
def test_the_replay_zooms_pans_resets_and_plays(read):
    reader = read("run")
    replay, canvas = reader.section("Replay"), reader.page.locator("canvas")
    usual = car_pixels(canvas)[1]
    reader.press(replay.get_by_label("Zoom out"))
    small = car_pixels(canvas)[1]
    assert np.ptp(small) == pytest.approx(np.ptp(usual) / 2, abs=3)
    left, top, width, height = reader.box(canvas)
    reader.stroke([(left + 150, top + 50), (left + 70, top + 50)])
    assert car_pixels(canvas)[1].min() == pytest.approx(small.min() - 80, abs=2)
    reader.press(replay.get_by_role("button", name="Reset"))
    assert np.array_equal(car_pixels(canvas)[1], usual)
    left, top, width, height = reader.box(canvas)
    reader.zoom_in(left + width / 2, top + height / 2)
    expect(replay.locator("output")).to_have_text("grid 0.1 m")
    reader.press(replay.get_by_role("button", name="Play"))
    expect(reader.reading("time")).not_to_have_text("0.00 s")


@on_both
def test_scrolling_over_a_plot_only_scrolls_and_a_press_or_a_drag_seeks(read):
    reader = read("run")
    page, plot = reader.page, reader.section("Speed").locator(".area")
    _, _, width, _ = reader.box(plot)
    reader.press(plot, position={"x": width / 4, "y": 50})
    expect(reader.reading("time")).not_to_have_text("0.00 s")
    assert float(reader.reading("time").inner_text()[:-2]) == pytest.approx(25, abs=0.5)
    left, top, width, _ = reader.box(plot)
    reader.stroke([(left + 10, top + 50), (left + width + 10, top + 60)])
    expect(reader.reading("time")).to_have_text("100.00 s")

    before, x = page.evaluate("scrollY"), left + width / 2
    if reader.touch:
        reader.stroke([(x, top + 10), (x + 15, top + 210)])
    else:
        reader.wheel(x, top + 10, -200)
    page.wait_for_function("before => scrollY < before - 100", arg=before)
    expect(reader.reading("time")).to_have_text("100.00 s")
    expect(page.get_by_role("button", name="Reset")).to_have_count(0)


@on_both
def test_plots_against_time_zoom_together(read):
    reader = read("run")
    left, top, width, _ = reader.box(reader.section("Speed").locator(".area"))
    ticks = reader.section("Cross-track error").locator(".x-tick")
    expect(ticks.last).to_have_text("100")
    reader.zoom_in(left + 0.7 * width - 20, top + 50)
    expect(ticks.first).not_to_have_text("0")
    expect(ticks.last).not_to_have_text("100")
    assert float(ticks.first.inner_text()) <= 70 <= float(ticks.last.inner_text())
    expect(reader.reading("time")).to_have_text("0.00 s")


@on_a_phone
def test_a_failure_is_in_view_and_its_replay_shows_the_true_radius(read):
    reader = read("prove")
    page = reader.page
    expect(page.locator(".origin")).to_contain_text("--true wheelbase_scale=1.1")
    expect(page.get_by_role("cell", name="FAIL").first).to_be_in_viewport(ratio=1)
    reader.press(page.get_by_text("All checks"))
    rows = page.locator("details:has-text('All checks') tbody tr")
    failed, passed = (rows.filter(has_text=word).first for word in ("FAIL", "pass"))
    shade = "each => getComputedStyle(each).backgroundColor"
    assert failed.evaluate(shade) != passed.evaluate(shade)

    reader.press(page.get_by_role("button", name="Failed: radius"))
    # 80% of full lock gives 0.5 / tan 24° by the file, and nearly a tenth more in truth.
    expect(reader.reading("steered radius")).to_have_text("1.123 m")
    assert float(reader.reading("true radius").inner_text()[:-2]) == pytest.approx(1.23, abs=0.01)


@on_a_phone
def test_a_sweep_tells_its_curves_apart_and_marks_its_failures(read):
    reader = read("sweep")
    paths = reader.section("full-lock-left: true path")
    curves, labels = paths.locator("g"), paths.locator(".tag")
    strokes = "all => all.map(each => getComputedStyle(each).stroke)"
    assert len(set(curves.locator("path").evaluate_all(strokes))) == 9
    expect(paths.locator(".tag.bad")).to_have_text(["0.9", "0.95", "1.05", "1.1", "1.2"])
    boxes = [label.bounding_box() for label in labels.all()]
    for one, other in itertools.combinations(boxes, 2):
        assert abs(one["x"] - other["x"]) > 35 or abs(one["y"] - other["y"]) > 15
    reader.press(labels.nth(3))
    expect(paths.locator("g:not(.faded)")).to_have_text(["1"])

    radius = reader.section("full-lock-left: radius FAIL")
    assert radius.locator("g.allowed path").get_attribute("d").count("M") == 9
    assert radius.locator("g.failed path").get_attribute("d").count("M") == 5


@on_a_phone
def test_a_press_straight_after_a_flick_counts(read):
    reader = read("run")
    reset = reader.section("Replay").get_by_role("button", name="Reset")
    reader.press(reader.section("Replay").get_by_label("Zoom out"))
    left, top, _, _ = reader.box(reader.page.locator("canvas"))
    button = reset.bounding_box()
    reader.stroke([(left + 300, top + 50), (left + 20, top + 50)])
    # By its place, since finding the button would give the flick time to fade.
    press = reader.page.touchscreen.tap if reader.touch else reader.page.mouse.click
    press(button["x"] + 10, button["y"] + 10)
    expect(reset).to_be_hidden()


@at_a_desk
def test_the_replay_shows_the_wheels_of_a_vehicle_that_turns_in_place(read):
    reader = read("spin")
    reader.page.get_by_label("Time", exact=True).fill("3.5")
    expect(reader.reading("centre wheel")).to_have_text("90.0°")
    expect(reader.reading("wheel's speed")).to_have_text("0.55 m/s")  # 0.5 rad/s × 1.1 m
    expect(reader.reading("true radius")).to_have_text("0.001 m")
    expect(reader.reading("left wheel")).to_have_count(0)


@at_a_desk
def test_the_plus_button_zooms_on_a_loop_and_not_into_its_middle(read):
    reader = read("loop")
    loop = reader.section("Loop")
    for _ in range(4):
        reader.press(loop.get_by_label("Zoom in"))
    assert car_pixels(loop.locator(".area"))[0].size > 50


@at_a_desk
def test_the_keyboard_zooms_and_pans(read):
    reader = read("run")
    page, canvas = reader.page, reader.page.locator("canvas")
    usual = car_pixels(canvas)[1]
    canvas.press("ArrowRight")
    assert car_pixels(canvas)[1].min() == pytest.approx(usual.min() - 40, abs=1)
    canvas.press("0")
    assert np.array_equal(car_pixels(canvas)[1], usual)

    plot = reader.section("Speed").locator(".area")
    for key in "+", "+", *["ArrowRight"] * 5:
        plot.press(key)
    expect(plot.locator(".x-tick").first).not_to_have_text("0")
    before = page.evaluate("scrollY")
    plot.press("ArrowUp")  # A plot against time does not move that way, so the page does.
    page.wait_for_function("before => scrollY < before", arg=before)


@on_a_phone
def test_a_zoomed_plot_against_time_is_dragged(read):
    reader = read("run")
    speed = reader.section("Speed")
    reader.press(speed.get_by_label("Zoom in"))
    expect(speed.locator(".x-tick").first).to_have_text("0")
    left, top, width, _ = reader.box(speed.locator(".area"))
    reader.stroke([(left + 0.9 * width, top + 50), (left + 0.2 * width, top + 50)])
    assert 35 <= float(speed.locator(".x-tick").first.inner_text()) <= 40
    expect(reader.reading("time")).to_have_text("0.00 s")


@at_a_desk
def test_the_cursor_shows_each_curves_value(read):
    reader = read("run")
    error = reader.section("Cross-track error").locator(".legend output")
    for moment, value in ("70", 25), ("69", 25 / np.e), ("10", 0):
        reader.page.get_by_label("Time", exact=True).fill(moment)
        assert float(error.inner_text()) == pytest.approx(value, abs=0.02)


@pytest.mark.parametrize("picture", ["Rings", "Replay"])
@on_a_phone
def test_rings_that_overlap_each_lead_to_their_own_moment(read, picture):
    reader = read("loop")
    page = reader.page

    def press_ring(row):
        if picture == "Rings":
            left, top, width, height = reader.box(page.locator(f".mark:has-text('Mark {row}')"))
            x, y = left + width / 2, top + height / 2
        else:
            page.get_by_label("View").select_option("run")
            left, top, width, height = reader.box(page.locator("canvas"))
            # The view has the circle, the car's reach about it, and 28 pixels on each side.
            scale = (min(width, height) - 56) / (2 + 2 * load_vehicle().footprint[1])
            angle = row * np.pi / 100
            x, y = (
                left + width / 2 + scale * np.sin(angle),
                top + height / 2 + scale * np.cos(angle),
            )
        (page.touchscreen.tap if reader.touch else page.mouse.click)(x, y)

    for row, moment in (103, "3.24 s"), (100, "3.14 s"), (100, "9.42 s"), (100, "3.14 s"):
        press_ring(row)
        expect(reader.reading("time")).to_have_text(moment)


@at_a_desk
def test_a_paused_replay_turns_dark_with_the_system(read):
    page = read("run").page
    assert car_pixels(page.locator("canvas"))[0].size
    page.emulate_media(color_scheme="dark")
    page.evaluate("new Promise(requestAnimationFrame)")
    assert car_pixels(page.locator("canvas"), DARK_CAR_BLUE)[0].size


@at_a_desk
def test_a_note_gets_a_capital_unless_it_begins_with_a_name(read):
    reader = read("loop")
    case = "each => getComputedStyle(each, '::first-letter').textTransform"
    cases = [reader.section(name).locator("p").evaluate(case) for name in ("Joint", "Prose")]
    assert cases == ["none", "uppercase"]


@at_a_desk
def test_a_label_does_not_cover_the_next_ring(read):
    reader = read("loop")
    left, _, width, _ = reader.box(reader.page.locator(".mark span:text-is('Left')"))
    ring, *_ = reader.box(reader.page.locator(".mark:has-text('Right')"))
    assert left + width <= ring

// The replay's controls: play, seek, zoom, and jump to a mark.

const ZOOM_RANGE = [1 / 8, 256];
const MARK_REACH = 22; // pixels from a mark, within which a click is on it

function startPlayback(section) {
  const scene = JSON.parse(section.querySelector("script").textContent);
  const [canvas, readings, scale, button, reset, slider, pace, mode] = [
    "canvas", ".readings", "output", "[name=play]", "[name=reset]", "input", "[name=pace]",
    "[name=view]",
  ].map((selector) => section.querySelector(selector));
  const [start, end] = [scene.frames.time[0], scene.frames.time.at(-1)];
  let [moment, view, nextFrame] = [null, null, null];
  // What the user has done to the view: a factor, and a shift in m.
  let [zoom, east, north] = [1, 0, 0];

  function draw() {
    const usual = usualView(canvas, scene, moment, mode.value === "car");
    view = { x: usual.x + east, y: usual.y + north, scale: usual.scale * zoom };
    const { grid, enlarged } = drawScene(canvas, scene, moment, view);
    scale.value = `grid ${grid} m` + (enlarged > 1.05 ? `, car ${enlarged.toFixed(1)}× its size` : "");
    reset.hidden = zoom === 1 && !east && !north;
  }

  function show(wanted) {
    slider.value = timeline.time = clamp(wanted, start, end);
    moment = momentAt(scene.frames, timeline.time);
    draw();
    readings.replaceChildren(...readingsAt(scene, moment));
    timeline.plots.forEach((plot) => plot.follow());
  }

  function seek(wanted) {
    pause();
    show(wanted);
  }

  function jump(time) {
    if (mode.value !== "car") zoom = 1;
    [mode.value, east, north] = ["car", 0, 0];
    seek(time);
    section.scrollIntoView({ block: "nearest" });
  }

  function pause() {
    cancelAnimationFrame(nextFrame);
    nextFrame = null;
    button.textContent = "Play";
  }

  function play(before) {
    button.textContent = "Pause";
    nextFrame = requestAnimationFrame((now) => {
      // A hidden tab gets no frames, and must not skip ahead when it is shown again.
      show(timeline.time + (pace.value * Math.min(now - (before ?? now), 100)) / 1000);
      timeline.time < end ? play(now) : pause();
    });
  }

  function inWorld({ x, y }) {
    return {
      x: view.x + (x - canvas.clientWidth / 2) / view.scale,
      y: view.y - (y - canvas.clientHeight / 2) / view.scale,
    };
  }

  function pan(shift) {
    east -= shift.x / view.scale;
    north += shift.y / view.scale;
    draw();
    return true;
  }

  function resetView() {
    [zoom, east, north] = [1, 0, 0];
    draw();
  }

  listenForGestures(section, canvas, {
    pan,
    drag: (_, shift) => pan(shift),
    reset: resetView,
    zoom(factor, place) {
      // The buttons zoom on the car, unless the user has moved the view off it.
      const seen = Math.abs(moment.x - view.x) < canvas.clientWidth / 2 / view.scale
        && Math.abs(moment.y - view.y) < canvas.clientHeight / 2 / view.scale;
      const fixed = place ? inWorld(place) : seen ? moment : view;
      const before = zoom;
      zoom = clamp(zoom * factor, ...ZOOM_RANGE);
      east += (fixed.x - view.x) * (1 - before / zoom);
      north += (fixed.y - view.y) * (1 - before / zoom);
      draw();
    },
    click(place) {
      const { x, y } = inWorld(place);
      const pixelsTo = (mark) => Math.hypot(mark.x - x, mark.y - y) * view.scale;
      const mark = markUnder(scene.marks, pixelsTo, MARK_REACH);
      if (mark) jump(mark.time);
    },
  });
  for (const link of document.querySelectorAll(".jump")) {
    link.onclick = () => jump(+link.dataset.time);
  }
  Object.assign(slider, { min: start, max: end, oninput: () => seek(+slider.value) });
  button.onclick = () => {
    if (nextFrame !== null) return pause();
    if (timeline.time >= end) show(start);
    play();
  };
  mode.onchange = resetView;
  Object.assign(timeline, { seek, pause, jump });
  show(start);
  new ResizeObserver(draw).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) play();
}

function readingsAt(scene, moment) {
  const degrees = 180 / Math.PI;
  const source = scene.true_pose ? "true radius" : "radius by odometry";
  return [
    reading("time", moment.time, 2, " s"),
    reading("speed", moment.speed, 2, " m/s"),
    reading(source, Math.abs(radiusOf(scene, moment.curvature)), 3, " m", "at rest"),
    reading("steered radius", Math.abs(radiusOf(scene, moment.steered_curvature)), 3, " m"),
    ...scene.car.wheels
      .filter(({ label }) => label)
      .map(({ label }) => reading(`${label} wheel`, moment[label] * degrees, 1, "°")),
    ...("wheel_speed" in moment ? [reading("wheel's speed", moment.wheel_speed, 2, " m/s")] : []),
    ...("error" in moment ? [reading("from the path", 100 * moment.error, 1, " cm")] : []),
    ...(scene.map?.nearest ? [reading("clearance", moment.clearance, 3, " m")] : []),
  ];
}

function reading(name, value, decimals, unit, absent = "unknown") {
  const text = isNaN(value) ? absent : isFinite(value) ? digits(value, decimals) + unit : "straight";
  return element("div", {}, element("dt", {}, name), element("dd", {}, text));
}

document.querySelectorAll(".playback").forEach(startPlayback);

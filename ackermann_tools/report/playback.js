// Play, pause and scrub, with a cursor on each plot against the run's time.

function startPlayback(section) {
  const scene = JSON.parse(section.querySelector("script").textContent);
  const [canvas, readings, button, slider, pace, view] = [
    "canvas", ".readings", "button", "input", "[name=pace]", "[name=view]",
  ].map((selector) => section.querySelector(selector));
  const [start, end] = [scene.frames.time[0], scene.frames.time.at(-1)];
  const plots = [...document.querySelectorAll(".area[data-from]")].map(addCursor);
  let time = start;
  let nextFrame = null;

  function addCursor(area) {
    const cursor = area.appendChild(element("div", { className: "cursor" }));
    const [from, span] = [+area.dataset.from, area.dataset.to - area.dataset.from];
    area.classList.add("seekable");
    area.onpointerdown = area.onpointermove = (event) => {
      const { left, width } = area.getBoundingClientRect();
      if (event.buttons) seek(from + (span * (event.clientX - left)) / width);
    };
    return { cursor, from, span };
  }

  function show(wanted) {
    slider.value = time = Math.min(Math.max(wanted, start), end);
    const moment = momentAt(scene.frames, time);
    drawScene(canvas, scene, moment, view.value === "car");
    readings.replaceChildren(
      ...reading("time", time, 2, " s"),
      ...reading("speed", moment.speed, 2, " m/s"),
      ...reading("left wheel", (moment.left * 180) / Math.PI, 1, "°"),
      ...reading("right wheel", (moment.right * 180) / Math.PI, 1, "°"),
      ...reading("radius", Math.abs(turningRadius(scene, moment)), 2, " m"),
      ...(scene.map?.nearest ? reading("clearance", moment.clearance, 2, " m") : []),
    );
    for (const { cursor, from, span } of plots) {
      cursor.style.left = `${100 * Math.min(Math.max((time - from) / span, 0), 1)}%`;
    }
  }

  function seek(wanted) {
    pause();
    show(wanted);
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
      show(time + (pace.value * Math.min(now - (before ?? now), 100)) / 1000);
      time < end ? play(now) : pause();
    });
  }

  Object.assign(slider, { min: start, max: end, oninput: () => seek(+slider.value) });
  button.onclick = () => {
    if (nextFrame !== null) return pause();
    if (time >= end) show(start);
    play();
  };
  view.onchange = () => show(time);
  new ResizeObserver(view.onchange).observe(canvas);
  show(start);
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) play();
}

function reading(name, value, decimals, unit) {
  const digits = value.toFixed(decimals).replace(/^-(?=[0.]*$)/, "");
  const text = isNaN(value) ? "unknown" : isFinite(value) ? digits + unit : "straight";
  return [element("dt", { textContent: name }), element("dd", { textContent: text })];
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

document.querySelectorAll(".playback").forEach(startPlayback);

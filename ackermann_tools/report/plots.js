// The plots' scales, zoom and legends. Plots against the replay's time zoom together, in time only.

const CLOSEST_PLOT = 64; // times; chart.py places points no finer than that needs
const RING = 10; // pixels of radius
const SAME_PLACE = 3; // pixels
const TICK_SPACING = { x: 60, y: 32 }; // pixels, at least

/** What the plots against time have in common. playback.js gives it its time and its functions. */
const timeline = { view: wholeView(), plots: [], time: null, seek() {}, pause() {}, jump() {} };

/** The part of a plot that is shown, in fractions of its width and height from the top left. */
function wholeView() {
  return { left: 0, top: 0, size: 1 };
}

/** Round values from `low` to `high`, at most `most` steps apart, each with its label. */
function roundValues(low, high, most) {
  const least = (high - low) / Math.max(most, 2);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((each) => each * power).find((each) => each >= least) ?? least;
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const values = [];
  for (let count = Math.ceil(low / step - 1e-9); count * step <= high; count++) {
    values.push([count * step, (count * step).toFixed(decimals)]);
  }
  return values;
}

/** The mark that a click is nearest to. Of rings in one place, each click takes the next. */
function markUnder(marks, pixelsTo, reach) {
  const nearest = Math.min(...marks.map(pixelsTo));
  const under = marks.filter((mark) => pixelsTo(mark) < Math.min(nearest + SAME_PLACE, reach));
  const shown = under.findLastIndex((mark) => mark.time === timeline.time);
  return under[(shown + 1) % under.length];
}

/** The points of a series, in fractions of the whole plot. A line leads to each that is `joined`. */
function pointsOf(trace, grid) {
  const steps = trace.querySelector("path").getAttribute("d").matchAll(/([ML])(-?\d+) (-?\d+)/g);
  return [...steps].map(([, pen, x, y]) => ({ x: x / grid, y: y / grid, joined: pen === "L" }));
}

/** The y of a series at `x`; NaN in a gap, unless a point is within `reach`. */
function heightAt(points, x, reach) {
  const later = points.findIndex((point) => point.x > x);
  const [from, to] = later < 0 ? [points.at(-1)] : [points[later - 1], points[later]];
  if (from && to?.joined) return from.y + ((to.y - from.y) * (x - from.x)) / (to.x - from.x);
  return [from, to].find((point) => Math.abs(point?.x - x) <= reach)?.y ?? NaN;
}

function startPlot(area) {
  const section = area.closest("section");
  const svg = area.querySelector("svg");
  const grid = svg.viewBox.baseVal.width;
  const { x: [west, east], y: [south, north], names } = JSON.parse(area.dataset.axes);
  const timed = section.matches(".long");
  const view = timed ? timeline.view : wholeView();
  const cursor = area.appendChild(element("div", { className: "cursor", hidden: true }));
  const curves = [...svg.querySelectorAll("g")].map((trace) => pointsOf(trace, grid));
  const values = timed ? [...section.querySelectorAll(".legend button")].map(addValue) : [];
  const height = () => (timed ? 1 : view.size);

  // Between the plot's units, and fractions of the area as it is zoomed.
  const across = (x) => ((x - west) / (east - west) - view.left) / view.size;
  const down = (y) => ((north - y) / (north - south) - view.top) / height();
  const xAt = (fraction) => west + (view.left + fraction * view.size) * (east - west);
  const yAt = (fraction) => north - (view.top + fraction * height()) * (north - south);
  const inView = (fraction) => fraction > -1e-6 && fraction < 1 + 1e-6;

  function tick(axis, side, fraction, label) {
    const style = `${side}: ${100 * fraction}%`;
    return element("div", { className: `${axis}-tick`, style }, element("span", {}, label));
  }

  function draw() {
    const box = [view.left, view.top, view.size, height()];
    svg.setAttribute("viewBox", box.map((fraction) => fraction * grid).join(" "));
    const xs = names.length
      ? [...names.entries()].filter(([x]) => inView(across(x)))
      : roundValues(xAt(0), xAt(1), Math.min(area.clientWidth / TICK_SPACING.x, 12));
    const ys = roundValues(yAt(1), yAt(0), Math.min(area.clientHeight / TICK_SPACING.y, 8));
    area.querySelector(".ticks").replaceChildren(
      ...xs.map(([x, label]) => tick("x", "left", across(x), label)),
      ...ys.map(([y, label]) => tick("y", "top", down(y), label)),
    );
    for (const pin of area.querySelectorAll("[data-x]")) {
      const [left, top] = [across(+pin.dataset.x), down(+pin.dataset.y)];
      Object.assign(pin.style, { left: `${100 * left}%`, top: `${100 * top}%` });
      pin.hidden = !inView(left) || !inView(top);
      pin.classList.toggle("on-the-right", left > 0.6);
    }
    turnLabels(area);
    section.querySelector("[name=reset]").hidden = view.size === 1;
    area.classList.toggle("zoomed", view.size < 1);
    if (timed && timeline.time !== null) drawCursor();
  }

  function drawCursor() {
    cursor.hidden = !inView(across(timeline.time));
    cursor.style.left = `${100 * across(timeline.time)}%`;
    const decimals = Math.max(0, 3 - Math.round(Math.log10(north - south)));
    curves.forEach((points, index) => {
      const y = heightAt(points, (timeline.time - west) / (east - west), 1 / area.clientWidth);
      values[index].value = isNaN(y) ? "–" : digits(north - y * (north - south), decimals);
    });
  }

  function move(left, top, size = view.size) {
    view.left = clamp(left, 0, 1 - size);
    view.top = timed ? 0 : clamp(top, 0, 1 - size);
    view.size = size;
    timed ? timeline.plots.forEach((plot) => plot.draw()) : draw();
  }

  /** Keeps the cursor in view as the replay moves on. */
  function follow() {
    const fraction = across(timeline.time);
    if (!inView(fraction)) move(view.left + (fraction - clamp(fraction, 0, 1)) * view.size, 0);
    drawCursor();
  }

  /** Where the buttons zoom: on the cursor, or a mark, or else the curve nearest to the middle. */
  function focus() {
    if (timed) return [cursor.hidden ? 0.5 : across(timeline.time), 0.5];
    const mark = area.querySelector(".mark:not([hidden])")?.dataset;
    if (mark) return [across(+mark.x), down(+mark.y)];
    const places = curves.flatMap((points) => points.map((point, index) => {
      const from = point.joined ? points[index - 1] : point;
      const { x, y } = nearestOn(from, point, view.left + view.size / 2, view.top + view.size / 2);
      return [(x - view.left) / view.size, (y - view.top) / view.size];
    }));
    const offCentre = ([x, y]) => Math.hypot(x - 0.5, y - 0.5);
    return places.reduce((best, place) => (offCentre(place) < offCentre(best) ? place : best));
  }

  const fractions = ({ x, y }) => [x / area.clientWidth, y / area.clientHeight];
  const seek = (place) => timed && timeline.seek(xAt(fractions(place)[0]));
  function pan(shift) {
    const [x, y] = fractions(shift);
    const before = { ...view };
    move(view.left - x * view.size, view.top - y * view.size);
    const moved = view.left !== before.left || view.top !== before.top;
    if (moved && timed) timeline.pause(); // or the view would run off after the cursor
    return moved;
  }
  listenForGestures(section, area, {
    pan,
    click: seek,
    drag: (place, shift) => (timed && view.size === 1 ? seek(place) : pan(shift)),
    reset: () => move(0, 0, 1),
    zoom(factor, place) {
      const [x, y] = place ? fractions(place) : factor > 1 || timed ? focus() : [0.5, 0.5];
      const size = clamp(view.size / factor, 1 / CLOSEST_PLOT, 1);
      // What is under the pointer stays there. A button brings its focus to the middle.
      const [toX, toY] = place ? [x, y] : [0.5, 0.5];
      if (place && timed) timeline.pause(); // or the view would run off after the cursor
      move(view.left + x * view.size - toX * size, view.top + y * view.size - toY * size, size);
    },
  });
  if (timed) timeline.plots.push({ draw, follow });
  new ResizeObserver(draw).observe(area);
  startLegend(section);
  startMarks(area);
}

/** The point of a straight line's piece that is nearest to (x, y). */
function nearestOn(from, to, x, y) {
  const [run, rise] = [to.x - from.x, to.y - from.y];
  const fraction = clamp(((x - from.x) * run + (y - from.y) * rise) / (run ** 2 + rise ** 2) || 0, 0, 1);
  return { x: from.x + fraction * run, y: from.y + fraction * rise };
}

function addValue(button) {
  // Its value changes at every frame, which a screen reader must not read out.
  return button.appendChild(element("output", { ariaLive: "off" }));
}

/** A label that covers another ring moves to the other side of its own, if it fits there. */
function turnLabels(area) {
  const marks = [...area.querySelectorAll(".mark:not([hidden])")];
  const bounds = area.getBoundingClientRect();
  function fits(mark) {
    const { left, right, top, bottom } = mark.firstChild.getBoundingClientRect();
    const rings = marks.filter((each) => each !== mark).map((each) => each.getBoundingClientRect());
    const covered = (ring) => ring.left < right && left < ring.right && ring.top < bottom && top < ring.bottom;
    return bounds.left < left && right < bounds.right && !rings.some(covered);
  }
  for (const mark of marks.filter((each) => !fits(each))) {
    mark.classList.toggle("on-the-right");
    if (!fits(mark)) mark.classList.toggle("on-the-right");
  }
}

/** A ring or a label may cover another ring, so a click goes by its place. */
function startMarks(area) {
  const pins = [...area.querySelectorAll(".mark[data-time]")];
  const marks = pins.map((pin) => ({ pin, time: +pin.dataset.time }));
  for (const own of marks) {
    own.pin.onclick = ({ clientX, clientY, detail: byPointer }) => {
      function pixelsTo({ pin }) {
        const { x, y, width, height } = pin.getBoundingClientRect();
        return pin.hidden ? Infinity : Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
      }
      timeline.jump(((byPointer && markUnder(marks, pixelsTo, RING)) || own).time);
    };
  }
}

/** Pointing at a series' name brings it out from the others, and a click keeps it so. */
function startLegend(section) {
  const parts = section.querySelectorAll("[data-trace]");
  let kept = null;

  function bringOut(trace) {
    for (const part of parts) {
      part.classList.toggle("faded", trace !== null && part.dataset.trace !== trace);
      if (part.ariaPressed) part.ariaPressed = part.dataset.trace === kept;
    }
  }

  for (const button of section.querySelectorAll("button[data-trace]")) {
    const { trace } = button.dataset;
    button.onclick = () => bringOut((kept = kept === trace ? null : trace));
    button.onpointerenter = (event) => event.pointerType === "mouse" && bringOut(trace);
    button.onpointerleave = () => bringOut(kept);
  }
}

document.querySelectorAll(".area").forEach(startPlot);

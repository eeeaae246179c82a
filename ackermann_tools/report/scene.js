// Draws one moment of a run from above. playback.py makes the scene; null is "not known".

const FARTHEST_CENTRE = 60; // wheelbases; beyond this, the car is going straight
const SHORTEST_CAR = 28; // pixels

/** Every column at `time`, between its frames, and the index of the frame before. */
function momentAt(frames, time) {
  const later = frames.time.findIndex((each) => each > time);
  const next = later < 0 ? frames.time.length - 1 : later;
  const index = Math.max(0, next - 1);
  const fraction = (time - frames.time[index]) / (frames.time[next] - frames.time[index]) || 0;
  const moment = { index };
  for (const [name, values] of Object.entries(frames)) {
    const from = values[index] ?? values[next] ?? NaN;
    moment[name] = from + fraction * ((values[next] ?? from) - from);
  }
  return moment;
}

function radiusOf(scene, curvature) {
  return Math.abs(curvature) * FARTHEST_CENTRE * scene.car.wheelbase < 1 ? Infinity : 1 / curvature;
}

/** The middle of the picture, and its pixels per metre: about the car, or of the whole run. */
function usualView({ clientWidth: width, clientHeight: height }, scene, moment, followCar) {
  const { car, bounds: [west, south, east, north] } = scene;
  const turn = Math.min(2.7 * car.turning_radius, 10 * car.wheelbase) + car.wheelbase;
  const reach = Math.max(turn, 2.5 * (car.nose - car.tail));
  if (followCar && !isNaN(moment.x)) {
    return { x: moment.x, y: moment.y, scale: Math.min(width, height) / reach };
  }
  const room = 2 * SHORTEST_CAR;
  return {
    x: (west + east) / 2,
    y: (south + north) / 2,
    scale: Math.min((width - room) / (east - west), (height - room) / (north - south)),
  };
}

/** Returns the grid's step, and how many times too large the car had to be drawn. */
function drawScene(canvas, scene, moment, view) {
  const { car, frames } = scene;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const pixel = 1 / view.scale;
  const carPixels = (car.nose - car.tail) / pixel;
  const enlarged = Math.max(1, SHORTEST_CAR / carPixels);
  // From close by, the car would hide the path and the trails that one has zoomed in to see.
  const opacity = clamp((0.4 * Math.min(width, height)) / carPixels, 0.15, 1);

  function stroke(points, name, pixels, dashes = []) {
    pen.beginPath();
    let penDown = false;
    for (const [x, y] of points) {
      if (x !== null) penDown ? pen.lineTo(x, y) : pen.moveTo(x, y);
      penDown = x !== null;
    }
    Object.assign(pen, { strokeStyle: colour(name), lineWidth: pixels * pixel, lineJoin: "round" });
    pen.setLineDash(dashes.map((length) => length * pixel));
    pen.stroke();
  }

  function box(x, y, length, breadth, rounding, name, alpha = 1) {
    pen.beginPath();
    pen.roundRect(x - length / 2, y - breadth / 2, length, breadth, rounding);
    Object.assign(pen, { fillStyle: colour(name), globalAlpha: alpha });
    pen.fill();
    pen.globalAlpha = 1;
  }

  function placed(x, y, yaw, draw, size = 1) {
    if (isNaN(x + y + yaw)) return;
    pen.save();
    pen.translate(x, y);
    pen.rotate(yaw);
    pen.scale(size, size);
    draw();
    pen.restore();
  }

  function drawGrid(step) {
    const half = Math.max(width, height) * pixel;
    for (let offset = -half; offset < half; offset += step) {
      const [x, y] = [view.x, view.y].map((middle) => Math.round((middle + offset) / step) * step);
      stroke([[x, view.y - half], [x, view.y + half]], "rule", 1);
      stroke([[view.x - half, y], [view.x + half, y]], "rule", 1);
    }
  }

  function trail(x, y) {
    const past = frames[x].slice(0, moment.index + 1).map((each, row) => [each, frames[y][row]]);
    return [...past, [moment[x], moment[y]]];
  }

  function drawBody(name, alpha) {
    const length = car.nose - car.tail;
    const breadth = 0.8 * (car.track - car.wheel_width);
    const [front, back] = [0.4 * breadth, 0.12 * breadth];
    box((car.nose + car.tail) / 2, 0, length, breadth, [back, front, front, back], name, alpha);
    box(car.rear_axle + 0.62 * car.wheelbase, 0, 0.12 * length, 0.78 * breadth, back, "card", 0.7 * alpha);
  }

  const wheels = car.wheels.map(({ x, y, label }) => [x, y, label ? moment[label] : 0]);

  function drawCar() {
    for (const [x, y] of wheels) stroke([[x, 0], [x, y]], "ink", 2 / enlarged);
    drawBody(scene.true_pose ? "true" : "estimate", opacity);
    for (const [x, y, angle] of wheels) {
      const [length, breadth] = [2 * car.wheel_radius, car.wheel_width];
      placed(x, y, angle || 0, () => {
        box(0, 0, length, breadth, breadth / 4, isNaN(angle) ? "reference" : "ink");
      });
    }
  }

  /** Where the wheels' axles point. */
  function drawAxles() {
    const steered = radiusOf(scene, Math.tan(moment.steering) / car.effective_wheelbase);
    if (isFinite(steered)) {
      // Each axle goes as far as abreast of the base frame. They meet only at 100% Ackermann.
      stroke([[0, 0], [0, steered]], "faint", 1, [4, 3]);
      for (const [x, y, angle] of wheels.filter(([x]) => x)) {
        stroke([[x, y], [0, y + x / Math.tan(angle)]], "faint", 1, [4, 3]);
      }
    }
  }

  /** The point that the car really turns about. In a tight turn, it is under the car. */
  function drawCentre() {
    const radius = radiusOf(scene, moment.curvature);
    const [x, y] = [-radius * Math.sin(moment.slip), radius * Math.cos(moment.slip)];
    if (isFinite(radius)) box(x, y, 9 * pixel, 9 * pixel, 5 * pixel, "ink");
  }

  /** In pixels, so that text is upright. A label makes way for the car, and for other labels. */
  function drawMark({ label, x, y }, index) {
    const [left, top] = [width / 2 + (x - view.x) / pixel, height / 2 - (y - view.y) / pixel];
    if (left < 0 || left > width || top < 0 || top > height) return;
    pen.beginPath();
    pen.arc(left, top, 8, 0, 2 * Math.PI);
    Object.assign(pen, { strokeStyle: colour("bad"), lineWidth: 2 });
    pen.stroke();
    pen.font = `600 12px ${style.fontFamily}`;
    const length = pen.measureText(label).width + 10;
    const underCar = Math.hypot(x - moment.x, y - moment.y) / pixel < carPixels + length / 2;
    const middle = clamp(underCar ? 0 : left, length / 2 + 6, width - length / 2 - 6);
    const below = top > height - 60 ? -1 : 1;
    const level = underCar ? 15 + 20 * index : top + below * (22 + 20 * index);
    box(middle, level, length, 18, 4, "card", 0.9);
    Object.assign(pen, { fillStyle: colour("bad"), textAlign: "center" });
    pen.fillText(label, middle, level + 4);
  }

  function drawWalls(walls) {
    walls.shape ??= new Path2D(walls.path);
    pen.save();
    pen.transform(...walls.matrix);
    const cell = Math.hypot(walls.matrix[0], walls.matrix[1]);
    Object.assign(pen, { fillStyle: colour("wall"), strokeStyle: colour("wall") });
    pen.fill(walls.shape);
    // From afar, a wall that is thinner than a pixel would fade away.
    pen.lineWidth = pixel / cell / 2;
    if (pixel > cell) pen.stroke(walls.shape);
    pen.restore();
  }

  function drawScan({ x, y, first, step, centimetres }) {
    pen.fillStyle = colour("scan");
    centimetres.forEach((range, ray) => {
      const [angle, metres, size] = [first + ray * step, range / 100, 3 * pixel];
      const [hitX, hitY] = [x + metres * Math.cos(angle), y + metres * Math.sin(angle)];
      if (range) pen.fillRect(hitX - size / 2, hitY - size / 2, size, size);
    });
  }

  /** Another car, which is a box with a windscreen, or a walker, who is a disc. */
  function drawOther([halfLength, halfWidth, radius], number) {
    const [x, y, yaw] = ["x", "y", "yaw"].map((name) => `other_${number}_${name}`);
    stroke(trail(x, y), "other", 1);
    const [length, breadth] = [2 * (halfLength + radius), 2 * (halfWidth + radius)];
    const size = Math.max(1, (radius ? 0.3 : 1) * SHORTEST_CAR * pixel / length);
    placed(moment[x], moment[y], moment[yaw], () => {
      box(0, 0, length, breadth, radius || 0.1 * breadth, "other");
      if (!radius) box(0.15 * length, 0, 0.12 * length, 0.78 * breadth, 0, "card", 0.7);
    }, size);
  }

  function drawOutline() {
    const { tail, nose, half_width: side } = car;
    stroke([[tail, side], [nose, side], [nose, -side], [tail, -side], [tail, side]], "bad", 1.5);
  }

  function drawMap({ walls, scans, nearest }) {
    drawWalls(walls);
    const latest = scans.findLast((scan) => scan.time <= moment.time);
    if (latest) drawScan(latest);
    if (nearest) placed(...nearest, drawOutline);
  }

  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.save();
  pen.transform(view.scale, 0, 0, -view.scale, width / 2, height / 2);
  pen.translate(-view.x, -view.y);
  const gridPower = Math.ceil(Math.log10(20 * pixel));
  drawGrid(10 ** gridPower);
  scene.others.forEach(drawOther);
  if (scene.map) drawMap(scene.map);
  stroke(scene.path, "route", 6);
  if (scene.true_pose) stroke(trail("x", "y"), "true", 2);
  // Dashes are costly along a line that is many screens long.
  stroke(trail("odom_x", "odom_y"), "estimate", 1.5, opacity < 1 ? [] : [6, 6]);
  const ghost = () => drawBody("estimate", 0.35 * opacity);
  placed(moment.odom_x, moment.odom_y, moment.odom_yaw, ghost, enlarged);
  if (enlarged === 1) placed(moment.x, moment.y, moment.yaw, drawAxles);
  placed(moment.x, moment.y, moment.yaw, drawCar, enlarged);
  if (enlarged === 1) placed(moment.x, moment.y, moment.yaw, drawCentre);
  pen.restore();
  scene.marks.forEach(drawMark);
  return { grid: (10 ** gridPower).toFixed(Math.max(0, -gridPower)), enlarged };
}

// Draws one moment of a run from above. playback.py makes the scene; null is "not known".

const FARTHEST_CENTRE = 60; // wheelbases; beyond this, the car is going straight

/** Every column at `time`, between its frames, and the index of the frame before. */
function momentAt(frames, time) {
  const later = frames.time.findIndex((each) => each > time);
  const next = later < 0 ? frames.time.length - 1 : later;
  const index = Math.max(0, next - 1);
  const share = (time - frames.time[index]) / (frames.time[next] - frames.time[index]) || 0;
  const moment = { index };
  for (const [name, values] of Object.entries(frames)) {
    const from = values[index] ?? values[next] ?? NaN;
    moment[name] = from + share * ((values[next] ?? from) - from);
  }
  return moment;
}

function turningRadius(scene, moment) {
  const radius = scene.car.wheelbase / Math.tan(moment.steering);
  return Math.abs(radius) > FARTHEST_CENTRE * scene.car.wheelbase ? Infinity : radius;
}

function drawScene(canvas, scene, moment, followCar) {
  const { car, frames } = scene;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  const colour = (name) => style.getPropertyValue(`--${name}`);

  const [west, south, east, north] = scene.bounds;
  const reach = Math.min(2.7 * car.turning_radius, 10 * car.wheelbase) + car.wheelbase;
  const view = followCar && !isNaN(moment.x)
    ? { x: moment.x, y: moment.y, scale: Math.min(width, height) / reach }
    : {
        x: (west + east) / 2,
        y: (south + north) / 2,
        scale: Math.min(width / (east - west), height / (north - south)),
      };
  const pixel = 1 / view.scale;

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

  function placed(x, y, yaw, draw) {
    if (isNaN(x + y + yaw)) return;
    pen.save();
    pen.translate(x, y);
    pen.rotate(yaw);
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
    const breadth = 0.8 * (Math.min(car.front_track, car.rear_track) - car.wheel_width);
    const [front, back] = [0.4 * breadth, 0.12 * breadth];
    box((car.nose + car.tail) / 2, 0, length, breadth, [back, front, front, back], name, alpha);
    box(0.62 * car.wheelbase, 0, 0.12 * length, 0.78 * breadth, back, "card", 0.7 * alpha);
  }

  function drawCar() {
    const wheels = [
      [0, car.rear_track / 2, 0],
      [0, -car.rear_track / 2, 0],
      [car.wheelbase, car.front_track / 2, moment.left],
      [car.wheelbase, -car.front_track / 2, moment.right],
    ];
    const radius = turningRadius(scene, moment);
    if (isFinite(radius)) {
      // Each wheel's axle, as far as the rear axle's line. They meet only at 100% Ackermann.
      stroke([[0, 0], [0, radius]], "faint", 1, [4, 3]);
      for (const [x, y, angle] of wheels.slice(2)) {
        stroke([[x, y], [0, y + x / Math.tan(angle)]], "faint", 1, [4, 3]);
      }
      box(0, radius, 9 * pixel, 9 * pixel, 5 * pixel, "ink");
    }
    for (const [x, y] of wheels) stroke([[x, 0], [x, y]], "ink", 2);
    drawBody(scene.true_pose ? "true" : "estimate", 1);
    for (const [x, y, angle] of wheels) {
      const [length, breadth] = [2 * car.wheel_radius, car.wheel_width];
      placed(x, y, angle || 0, () => {
        box(0, 0, length, breadth, breadth / 4, isNaN(angle) ? "reference" : "ink");
      });
    }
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
  const gridStep = 10 ** Math.ceil(Math.log10(20 * pixel));
  drawGrid(gridStep);
  if (scene.map) drawMap(scene.map);
  stroke(scene.path, "reference", 1.5, [5, 5]);
  if (scene.true_pose) stroke(trail("x", "y"), "true", 2.5);
  stroke(trail("odom_x", "odom_y"), "estimate", 1.5, [6, 6]);
  placed(moment.odom_x, moment.odom_y, moment.odom_yaw, () => drawBody("estimate", 0.35));
  placed(moment.x, moment.y, moment.yaw, drawCar);
  pen.restore();
  const key = [["● turning centre", "faint"], [`grid ${gridStep} m`, "faint"]];
  if (scene.map?.scans.length) key.push(["▪ scan", "scan"]);
  if (scene.map?.nearest) key.push(["▭ least clearance", "bad"]);
  pen.font = `12px ${style.fontFamily}`;
  pen.fillStyle = colour("page");
  pen.fillRect(0, height - 28, width, 28);
  let left = 10;
  for (const [text, name] of key) {
    pen.fillStyle = colour(name);
    pen.fillText(text, left, height - 10);
    left += pen.measureText(text).width + 16;
  }
}

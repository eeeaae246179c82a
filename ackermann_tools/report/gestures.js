// Mouse, wheel, keys and fingers on a picture. Scrolling over it stays the page's, and changes nothing.

const ZOOM_STEP = 2;
const SLOP = 8; // pixels that a pointer may stray, and still click
const KEY_STEP = 40; // pixels
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/**
 * Places are pixels from the surface's top left corner. `on` has zoom(factor, place), reset(),
 * pan(shift), drag(place, shift) and click(place). Buttons and keys zoom without a place.
 * `pan` says whether the picture moved. If not, an arrow key scrolls the page.
 */
function listenForGestures(section, surface, on) {
  const pointers = new Map();
  let [start, moved] = [null, false];

  function placeOf(event) {
    const { left, top } = surface.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  function pinch(before, now, other) {
    const apart = (place) => Math.hypot(place.x - other.x, place.y - other.y) || 1;
    on.pan({ x: (now.x - before.x) / 2, y: (now.y - before.y) / 2 });
    on.zoom(apart(now) / apart(before), { x: (now.x + other.x) / 2, y: (now.y + other.y) / 2 });
  }

  surface.onpointerdown = (event) => {
    if (event.isPrimary) pointers.clear();
    if (event.button) return;
    pointers.set(event.pointerId, (start = placeOf(event)));
    moved = pointers.size > 1;
  };
  surface.onpointermove = (event) => {
    const [before, now] = [pointers.get(event.pointerId), placeOf(event)];
    if (!before || !event.buttons) return;
    const [across, down] = [Math.abs(now.x - start.x), Math.abs(now.y - start.y)];
    // A finger that sets off up or down is scrolling.
    moved ||= event.pointerType === "touch" ? across > Math.max(SLOP, down) : across + down > SLOP;
    if (!moved) return;
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, now);
    const other = [...pointers.values()].find((place) => place !== now);
    other ? pinch(before, now, other) : on.drag(now, { x: now.x - before.x, y: now.y - before.y });
  };
  // Chromium would take a quick drag for a fling, and swallow the next tap to stop it.
  surface.addEventListener("touchmove", (event) => moved && event.preventDefault());
  // The finger that is left after a pinch must not drag.
  surface.onpointerup = surface.onpointercancel = () => pointers.clear();
  surface.onclick = (event) => moved || event.target.closest("button") || on.click(placeOf(event));
  surface.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    // A touchpad's pinch comes as many small steps, and a wheel's notch as one large one.
    on.zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 100), placeOf(event));
  };
  section.onkeydown = (event) => {
    // The slider and the menus have their own uses for keys, and Ctrl + zooms the page.
    if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow && on.pan({ x: KEY_STEP * arrow[0], y: KEY_STEP * arrow[1] })) event.preventDefault();
    if (event.key === "+" || event.key === "=") on.zoom(ZOOM_STEP);
    if (event.key === "-") on.zoom(1 / ZOOM_STEP);
    if (event.key === "0") on.reset();
  };
  section.querySelector("[name=in]").onclick = () => on.zoom(ZOOM_STEP);
  section.querySelector("[name=out]").onclick = () => on.zoom(1 / ZOOM_STEP);
  section.querySelector("[name=reset]").onclick = () => on.reset();
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** Without a minus before a zero. */
function digits(value, decimals) {
  return value.toFixed(decimals).replace(/^-(?=[0.]*$)/, "");
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

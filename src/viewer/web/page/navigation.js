
// The mouse, fingers and keys become gestures.

/** A press that travels fewer CSS pixels than this is a click. */
const CLICK_TRAVEL = 4;
/** Zoom steps for a pixel, a line and a page of the wheel. */
const WHEEL_STEPS = [0.002, 0.07, 1];
const FLIGHT = {
  KeyD: [1, 0, 0], KeyA: [-1, 0, 0], KeyE: [0, 1, 0],
  KeyQ: [0, -1, 0], KeyW: [0, 0, 1], KeyS: [0, 0, -1],
};

const move = (gesture) => send({ move: gesture });
/** Where each pointer that is down was last seen. */
const pointers = new Map();
/** The drag that is going on: its kind, and whether it is still a click. */
let drag = null;
const flight = { keys: new Set(), fast: false, time: null };

function pointInView([x, y]) {
  const box = picture.getBoundingClientRect();
  return [(x - box.left) / box.width, (y - box.top) / box.height];
}

/** The middle of the pointers, and how far apart the first two are. */
function grip() {
  const [first, second = first] = pointers.values();
  return {
    middle: [0, 1].map((axis) => (first[axis] + second[axis]) / 2),
    spread: Math.hypot(first[0] - second[0], first[1] - second[1]),
  };
}

picture.oncontextmenu = (event) => event.preventDefault();

picture.onpointerdown = (event) => {
  event.preventDefault();
  document.activeElement.blur();
  picture.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, [event.clientX, event.clientY]);
  const pans = pointers.size > 1 || event.button === 1 || event.shiftKey;
  const kind = pans ? "pan" : event.button === 2 ? "look" : "orbit";
  drag = { kind, isClick: kind === "orbit" };
  sendSize();
  move({ grab: pointInView(grip().middle) });
};

picture.onpointermove = (event) => {
  const [last, now] = [pointers.get(event.pointerId), [event.clientX, event.clientY]];
  if (!last) return;
  if (drag.isClick && Math.hypot(now[0] - last[0], now[1] - last[1]) < CLICK_TRAVEL) return;
  drag.isClick = false;
  const before = grip();
  pointers.set(event.pointerId, now);
  const { middle, spread } = grip();
  move({ [drag.kind]: middle.map((at, axis) => (at - before.middle[axis]) / picture.clientHeight) });
  if (spread > 0 && before.spread > 0) {
    move({ zoom: { at: pointInView(middle), steps: Math.log2(spread / before.spread) } });
  }
};

picture.onpointerup = picture.onpointercancel = (event) => {
  if (!pointers.delete(event.pointerId)) return;
  if (drag.isClick && event.type === "pointerup") {
    move({ focus: pointInView([event.clientX, event.clientY]) });
  }
};

picture.addEventListener("wheel", (event) => {
  event.preventDefault();
  // A pinch on a touchpad arrives as small turns of the wheel, with Ctrl.
  const boost = event.ctrlKey ? 5 : 1;
  const steps = -event.deltaY * WHEEL_STEPS[event.deltaMode] * boost;
  sendSize();
  move({ zoom: { at: pointInView([event.clientX, event.clientY]), steps } });
}, { passive: false });

function fly(now) {
  if (flight.keys.size === 0) {
    flight.time = null;
    return;
  }
  const seconds = Math.min(Math.max(now - flight.time, 0) / 1000, 0.1) * (flight.fast ? 4 : 1);
  const along = (axis) => [...flight.keys].reduce((sum, key) => sum + FLIGHT[key][axis], 0);
  move({ fly: [0, 1, 2].map((axis) => along(axis) * seconds) });
  flight.time = now;
  requestAnimationFrame(fly);
}

const SHORTCUTS = {
  f: () => move("frame-all"),
  r: () => move("reset"),
  " ": () => send({ pause: !state.paused }),
  p: () => send({ play: !state.playing }),
  t: () => document.body.classList.toggle("bare"),
  h: () => (byId("help").open ? byId("help").close() : byId("help").showModal()),
};

onkeydown = (event) => {
  flight.fast = event.shiftKey;
  const isTyping = event.target.matches("select, [type=number]");
  const presses = event.key === " " && event.target.matches("button, input, summary");
  if (!state || isTyping || presses || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.code in FLIGHT) {
    flight.keys.add(event.code);
    if (flight.time === null) requestAnimationFrame(fly);
    flight.time ??= performance.now();
  } else if (/^Digit\d$/.test(event.code)) {
    const [, views] = state.form[0].controls[0];
    send(views.options[(Number(event.code.at(-1)) + 9) % 10][1]);
  } else if (!event.repeat) {
    SHORTCUTS[event.key.toLowerCase()]?.();
  }
};

onkeyup = (event) => {
  flight.fast = event.shiftKey;
  flight.keys.delete(event.code);
};
onblur = () => flight.keys.clear();

byId("split").onpointerdown = (event) => byId("split").setPointerCapture(event.pointerId);
byId("split").onpointermove = (event) => {
  if (!byId("split").hasPointerCapture(event.pointerId)) return;
  const share = Math.min(Math.max(pointInView([event.clientX, 0])[0], 0), 1);
  byId("split").style.left = `${100 * share}%`;
  send({ set: { view: { split: share } } });
};

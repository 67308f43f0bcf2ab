
// The panel and the figures, built from the server's state. Text from a scene is only ever text.

const NOTICE_MILLISECONDS = 4000;
/** A control that was just used keeps its value this long, while older states are on their way. */
const EDIT_MILLISECONDS = 600;

/** What the form was built for, and a function for each control that brings it up to date. */
const form = { outline: null, updates: [], timer: null };
let noticeTimer = null;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Each returns a control's elements, and a function that shows a later state of it. */
const CONTROLS = {
  slider(label, control) {
    const range = element("input", { type: "range", min: 0, max: 1, step: 0.001, ariaLabel: label });
    const number = element("input", { type: "number", step: "any", placeholder: "none" });
    number.ariaLabel = `${label}, as a number`;
    const [warp, unwarp] = control.logarithmic ? [Math.log, Math.exp] : [Number, Number];
    const set = (value) => send({ set: { [Object.keys(control.edit)[0]]: value } });
    range.oninput = () => {
      const [low, high] = control.range.map(warp);
      number.value = unwarp(low + range.value * (high - low)).toFixed(control.decimals);
      set(number.valueAsNumber);
    };
    number.onchange = () => Number.isFinite(number.valueAsNumber) && set(number.valueAsNumber);
    number.onblur = showForm;
    const update = (fresh) => {
      control = fresh;
      const [low, high] = control.range.map(warp);
      range.value = Math.min(Math.max((warp(control.value ?? Infinity) - low) / (high - low), 0), 1);
      if (document.activeElement !== number) number.value = control.value?.toFixed(control.decimals) ?? "";
    };
    return [[range, number], update];
  },
  choice(label, { options }) {
    const select = element("select", { ariaLabel: label }, ...options.map(([text]) => new Option(text)));
    select.onchange = () => send(options[select.selectedIndex][1]);
    return [[select], ({ chosen }) => (select.selectedIndex = chosen)];
  },
  switch(label, control) {
    const box = element("input", { type: "checkbox", ariaLabel: label });
    box.onchange = () => send(control.flip);
    return [[box], (fresh) => (box.checked = (control = fresh).on)];
  },
};

function buildRow([label, control]) {
  const [inputs, update] = CONTROLS[control.kind](label, control);
  const row = element("label", { className: "row" }, element("span", {}, label), ...inputs);
  let edited = -Infinity;
  row.oninput = () => {
    edited = performance.now();
    clearTimeout(form.timer);
    form.timer = setTimeout(showForm, EDIT_MILLISECONDS + 50);
  };
  form.updates.push((fresh) => {
    const isInUse = performance.now() - edited < EDIT_MILLISECONDS || inputs[0].matches(":active");
    if (!isInUse || fresh.kind === "switch") update(fresh);
  });
  return row;
}

function showForm() {
  const controls = state.form.flatMap((section) => section.controls);
  const outline = JSON.stringify(controls.map(([label, control]) => [label, control.options]));
  if (outline !== form.outline) {
    Object.assign(form, { outline, updates: [] });
    const build = ({ title, controls }) => [element("h2", {}, title), ...controls.map(buildRow)];
    byId("form").replaceChildren(...state.form.flatMap(build));
  }
  controls.forEach(([, control], index) => form.updates[index](control));
}

/** Draws boxes whose edges are given as shares of the canvas. None is thinner than a pixel. */
function plot(canvas, boxes) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => side * devicePixelRatio);
  Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  for (const { color, left, right, top, bottom } of boxes) {
    const tall = Math.max((bottom - top) * height, 1);
    context.fillStyle = color;
    context.fillRect(left * width, bottom * height - tall, Math.max((right - left) * width, 1), tall);
  }
}

function showFigures({ status, device, done, rows, passes, timeline, timeline_length }) {
  Object.assign(byId("status"), { textContent: status, className: status });
  Object.assign(byId("device"), { textContent: device, title: device });
  byId("done").value = done;
  const pair = ([label, value]) => element("div", {}, element("dt", {}, label), element("dd", {}, value));
  byId("figures").replaceChildren(...rows.map(pair));
  byId("timeline-length").textContent = timeline_length;
  const slots = Math.max(passes.length, 16);
  plot(byId("passes"), passes.map((share, index) => ({
    color: "#4d9bf0", left: index / slots, right: (index + 0.8) / slots, top: 1 - share, bottom: 1,
  })));
  plot(byId("timeline"), timeline.map(({ color, start, end, on_post_stream }) => {
    const top = on_post_stream ? 0.54 : 0.1;
    return { color: `rgb(${color})`, left: start, right: end, top, bottom: top + 0.36 };
  }));
}

function showNotice(text) {
  Object.assign(byId("notice"), { textContent: text, hidden: false });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (byId("notice").hidden = true), NOTICE_MILLISECONDS);
}

function showState(fresh) {
  const before = state ?? fresh;
  state = fresh;
  document.title = `${state.name} – weft`;
  byId("name").textContent = state.name;
  byId("pause").textContent = state.paused ? "Resume" : "Pause";
  const split = byId("split");
  split.hidden = state.view.split === undefined;
  if (!split.hidden && !split.matches(":active")) split.style.left = `${100 * state.view.split}%`;
  byId("error").hidden = !state.error;
  const error = byId("error").firstChild;
  if (error.textContent !== (state.error ?? "")) error.textContent = state.error;
  if (state.notice && state.notice.number !== before.notice?.number) showNotice(state.notice.text);
  byId("warnings").hidden = state.warnings.length === 0;
  byId("warnings").lastChild.replaceChildren(...state.warnings.map((text) => element("li", {}, text)));
  showForm();
  showFigures(state.figures);
}

byId("pause").onclick = SHORTCUTS[" "];
byId("frame-all").onclick = SHORTCUTS.f;
byId("reset").onclick = SHORTCUTS.r;
byId("show-panels").onclick = SHORTCUTS.t;
byId("show-help").onclick = byId("help").onclick = SHORTCUTS.h;
byId("error").lastChild.onclick = () => send("dismiss");
for (const button of document.querySelectorAll("[data-download]")) {
  button.onclick = () => download(button);
}
new ResizeObserver(sendSize).observe(picture);
connect();

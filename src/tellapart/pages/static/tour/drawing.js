// Small tools for the tour's figures.

const SVG = "http://www.w3.org/2000/svg";

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const shape = (tag, attributes = {}, ...children) => filled(document.createElementNS(SVG, tag), attributes, children);
const element = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const upTo = (length) => [...Array(length).keys()];
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const within = (value, low, high) => Math.min(Math.max(value, low), high);
const wholePercent = (share) => `${Math.round(100 * share)}%`;
const withCommas = (number) => number.toLocaleString("en");

/** The same numbers on every visit: `normal()` is drawn from a bell curve. */
function seeded(seed) {
  const uniform = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  return { uniform, normal: () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform()) };
}

/** A disc for the first class, and a square for the second. */
function pointMark(x, y, radius, label, more = "") {
  const style = { class: `point kind-${label} ${more}` };
  if (label !== 1) return shape("circle", { ...style, cx: x, cy: y, r: radius });
  const half = 0.9 * radius;
  return shape("rect", { ...style, x: x - half, y: y - half, width: 2 * half, height: 2 * half });
}

const queryMark = (x, y, arm) =>
  shape("path", { class: "query", d: `M${x - arm} ${y}h${2 * arm}M${x} ${y - arm}v${2 * arm}` });

/** As the macro `chart`. An axis has a `title` and `ticks` of [value, text], whose ends are its own. */
function drawChart(svg, { x, y, line, second = [], guides = [], dot }) {
  const [left, right, top, bottom] = [52, 288, 12, 208];
  const place = ({ ticks }, value) => (value - ticks[0][0]) / (ticks.at(-1)[0] - ticks[0][0]);
  const across = (value) => left + place(x, value) * (right - left);
  const down = (value) => bottom - place(y, value) * (bottom - top);
  const path = (points, kind) =>
    shape("polyline", { class: kind, points: points.map(([a, b]) => `${across(a)},${down(b)}`).join(" ") });
  svg.setAttribute("viewBox", "0 0 300 250");
  svg.replaceChildren(
    ...y.ticks.flatMap(([value, text]) => [
      shape("line", { x1: left, x2: right, y1: down(value), y2: down(value) }),
      shape("text", { class: "tick", x: left - 8, y: down(value) + 4 }, text),
    ]),
    ...x.ticks.map(([value, text]) => shape("text", { x: across(value), y: bottom + 19 }, text)),
    shape("text", { x: (left + right) / 2, y: 246 }, x.title),
    shape("text", { transform: `translate(9 ${bottom / 2}) rotate(-90)` }, y.title),
    ...guides.map((guide) => path(guide, "guide")),
    path(second, "second"),
    path(line, ""),
    shape("circle", { cx: across(dot[0]), cy: down(dot[1]), r: 5 }),
  );
}

/** `levelAt(at, x, y)` gives the new level of each channel of each pixel. */
function changed({ data, width }, levelAt) {
  const copy = new Uint8ClampedArray(data);
  for (let at = 0; at < data.length; at++) {
    if (at % 4 !== 3) copy[at] = levelAt(at, (at >> 2) % width, Math.floor((at >> 2) / width));
  }
  return new ImageData(copy, width);
}

/** Calls `move(x, y)` with fractions of `surface`, for a press or a drag. With `hover`, for any movement. */
function onPointer(surface, move, { hover = false } = {}) {
  function report(event) {
    const box = surface.getBoundingClientRect();
    move((event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
  }
  surface.addEventListener("pointerdown", report);
  surface.addEventListener("pointermove", (event) => (hover || event.buttons) && report(event));
}

/** Calls `step(right, down)` for the arrow keys. */
function onArrows(surface, step) {
  const steps = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  surface.addEventListener("keydown", (event) => {
    if (!(event.key in steps) || event.altKey || event.metaKey) return;
    event.preventDefault();
    step(...steps[event.key]);
  });
}

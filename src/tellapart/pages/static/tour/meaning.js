// Pixels are not meaning: three copies at one distance, and the case that no line separates.

/** Each grows smoothly with an amount from 0 to 1, so that it can be stopped at any distance. */
function changesOf(frame, shiftPx) {
  const { data, width } = frame;
  const cover = total(data) / data.length > 160 ? 0 : 255; // Whichever is further from the photo.
  return {
    shifted: (amount) => {
      const [whole, part] = [Math.floor(amount * shiftPx), (amount * shiftPx) % 1];
      return changed(
        frame,
        (at, x) => (1 - part) * data[at - 4 * Math.min(whole, x)] + part * data[at - 4 * Math.min(whole + 1, x)],
      );
    },
    // The dither keeps a flat photo from darkening a whole level at a time.
    darkened: (amount) => changed(frame, (at) => data[at] * (1 - amount) + 0.98 * (((at * 0.618) % 1) - 0.5)),
    covered: (amount) => {
      const inside = upTo(width).map((place) =>
        within((amount * width) / 2 - Math.abs(place + 0.5 - width / 2) + 0.5, 0, 1),
      );
      return changed(frame, (at, x, y) => data[at] + inside[x] * inside[y] * (cover - data[at]));
    },
  };
}

function pixelDistance(first, second) {
  let sum = 0;
  for (let at = 0; at < first.data.length; at++) sum += (first.data[at] - second.data[at]) ** 2;
  return Math.sqrt(sum);
}

function atDistance(frame, change, distance) {
  let [low, high] = [0, 1];
  for (let copy = change(high), tries = 0; ; tries++) {
    const miss = pixelDistance(frame, copy) - distance;
    if (Math.abs(miss) <= 2e-4 * distance || tries === 16) return copy;
    if (tries) [low, high] = miss > 0 ? [low, (low + high) / 2] : [(low + high) / 2, high];
    copy = change((low + high) / 2);
  }
}

function enableCopies(figure) {
  let [frame, isNear, isStale] = [null, false, true];
  const redraw = liveFigure(figure, ({ shift }) => {
    // This is the page's slowest sum, so it waits until it can be seen.
    if ((isStale = !frame || !isNear)) return { shift: `${shift}% of the width` };
    const changes = Object.entries(changesOf(frame, Math.max(1, Math.round((shift * frame.width) / 100))));
    const distance = Math.min(...changes.map(([, change]) => pixelDistance(frame, change(1))));
    const copies = [
      ["original", frame],
      ...changes.map(([name, change]) => [name, atDistance(frame, change, distance)]),
    ];
    for (const [name, copy] of copies) paint(figure.querySelector(`[data-copy=${name}]`), copy);
    const rounded = (copy) => withCommas(Number(pixelDistance(frame, copy).toPrecision(3)));
    return {
      shift: `${shift}% of the width`,
      ...Object.fromEntries(copies.map(([name, copy]) => [name, `L2 distance ${rounded(copy)}`])),
    };
  });
  onFrame((pixels) => {
    frame = pixels;
    redraw();
  });
  const watch = (entries) => (isNear = entries.at(-1).isIntersecting) && isStale && redraw();
  new IntersectionObserver(watch, { rootMargin: "600px" }).observe(figure);
}

function enableStraightLine(figure) {
  const random = seeded(3);
  const points = upTo(24).map((index) => {
    const [x, y] = [index & 1, (index >> 1) & 1].map((side) => side - 0.5 + 0.3 * (random.uniform() - 0.5));
    return { x, y, label: Number(x * y > 0) };
  });
  liveFigure(figure, ({ angle, offset, lines }) => {
    const [cos, sin] = [Math.cos, Math.sin].map((of) => of((angle * Math.PI) / 180));
    const [from, to] = lines === "1" ? [-3, offset] : [-Math.abs(offset), Math.abs(offset)];
    const isRight = ({ x, y, label }) => label === Number(!(from < x * cos + y * sin && x * cos + y * sin < to));
    const band = (left, right, kind) => shape("rect", { class: kind, x: left, y: -2, width: right - left, height: 4 });
    const sides = [
      band(-3, from, "side kind-1"),
      band(from, to, "side kind-0"),
      band(to, 3, "side kind-1"),
      band(from, to, "inked"),
    ];
    const marks = points.map((point) => pointMark(point.x, point.y, 0.04, point.label, isRight(point) ? "" : "missed"));
    figure.querySelector("svg").replaceChildren(shape("g", { transform: `rotate(${angle})` }, ...sides), ...marks);
    return {
      angle: `${angle}°`,
      offset: offset.toFixed(2),
      right: `${points.filter(isRight).length} of ${points.length}`,
    };
  });
}

enableCopies(document.getElementById("copies"));
enableStraightLine(document.getElementById("straight"));

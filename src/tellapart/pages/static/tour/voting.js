// Nearest neighbours among points {x, y, label} of two classes: the twin of `learning/nearest.py`.

const ODD_KS = upTo(13).map((index) => 2 * index + 1);
const DISTANCES = { l1: (x, y) => Math.abs(x) + Math.abs(y), l2: (x, y) => Math.sqrt(x * x + y * y) };

/** The nearest first. Equal distances go to the earlier example. */
function nearestOf(examples, query, k, metric) {
  const [distance, nearest, distances] = [DISTANCES[metric], [], []];
  for (const example of examples) {
    const own = distance(example.x - query.x, example.y - query.y);
    if (nearest.length === k && own >= distances[k - 1]) continue;
    let place = Math.min(nearest.length, k - 1);
    for (; place > 0 && distances[place - 1] > own; place--) {
      nearest[place] = nearest[place - 1];
      distances[place] = distances[place - 1];
    }
    nearest[place] = example;
    distances[place] = own;
  }
  return nearest;
}

/** A tie goes to the nearest voter's class. */
function winnerOf(voters) {
  const second = total(voters.map(({ label }) => label));
  return 2 * second === voters.length ? voters[0]?.label : Number(2 * second > voters.length);
}

/** Each query with its voters, as many as the largest k needs. */
function withVoters(queries, examplesFor, metric) {
  return queries.map((query) => ({ ...query, voters: nearestOf(examplesFor(query), query, ODD_KS.at(-1), metric) }));
}

/** Over the classes that are present. */
function balancedAccuracy(queries, k) {
  const classes = [0, 1].map((label) => queries.filter((query) => query.label === label)).filter((some) => some.length);
  const recall = (some) =>
    some.filter(({ voters, label }) => winnerOf(voters.slice(0, k)) === label).length / some.length;
  return total(classes.map(recall)) / classes.length;
}

// Where the points lie in a plane's 360 × 360 drawing. chapters.css puts the canvas there too.
const PLOT = { left: 44, top: 10, side: 306 };

/** Both axes run from `low` to `high`, so that a circle stays round. */
function planeScale(low, high) {
  const unit = PLOT.side / (high - low);
  return {
    low,
    high,
    unit,
    at: ({ x, y }) => [PLOT.left + (x - low) * unit, PLOT.top + (high - y) * unit],
    from: (left, top) => ({ x: low + (left - PLOT.left) / unit, y: high - (top - PLOT.top) / unit }),
  };
}

function drawRegions(canvas, scale, examples, k, metric) {
  const cells = examples.length > 200 ? 76 : 128;
  const colours = [0, 1].map((label) => getComputedStyle(canvas).getPropertyValue(`--kind-${label}`));
  canvas.width = canvas.height = cells;
  const context = canvas.getContext("2d");
  for (const row of upTo(cells)) {
    for (const column of upTo(cells)) {
      const [left, top] = [column, row].map((cell) => ((cell + 0.5) * PLOT.side) / cells);
      context.fillStyle =
        colours[winnerOf(nearestOf(examples, scale.from(PLOT.left + left, PLOT.top + top), k, metric))];
      context.fillRect(column, row, 1, 1);
    }
  }
}

/** Every place at one distance from (x, y): a circle, or a diamond with its corners on the axes. */
function reachMark(x, y, radius, metric, more = {}) {
  if (metric === "l2") return shape("circle", { class: "inked", cx: x, cy: y, r: radius, ...more });
  return shape("path", {
    class: "inked",
    d: `M${x - radius} ${y}L${x} ${y - radius}L${x + radius} ${y}L${x} ${y + radius}Z`,
    ...more,
  });
}

function drawAccuracies(svg, title, first, second, dot) {
  const line = (accuracyAt) => ODD_KS.map((k) => [k, accuracyAt(k)]);
  const lines = { line: line(first), second: line(second) };
  const lowest = Math.min(
    0.4,
    ...Object.values(lines)
      .flat()
      .map(([, accuracy]) => accuracy),
  );
  const shares = upTo(6)
    .map((step) => step / 5)
    .filter((share) => share > lowest - 0.2 + 1e-9);
  drawChart(svg, {
    x: { title: "Neighbours that vote, k", ticks: [1, 5, 9, 13, 17, 21, 25].map((k) => [k, k]) },
    y: { title, ticks: shares.map((share) => [share, wholePercent(share)]) },
    guides: [
      [
        [1, 0.5],
        [25, 0.5],
      ],
    ],
    dot,
    ...lines,
  });
}

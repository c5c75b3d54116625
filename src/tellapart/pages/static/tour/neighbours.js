// Colours and neighbours: the vote, turning the axes, made-up clusters, and the folds.

const colourPoints = tour.plane.points.map(([x, y, label, fold], index) => ({ x, y, label, fold, index }));

function planeAxes(scale, step) {
  const ticks = upTo(Math.floor(scale.high / step) + 1).map((index) => index * step);
  const [middle, foot] = [PLOT.side / 2, PLOT.top + PLOT.side];
  return [
    shape("rect", { class: "faint", x: PLOT.left, y: PLOT.top, width: PLOT.side, height: PLOT.side }),
    ...ticks.flatMap((tick) => {
      const [left, top] = scale.at({ x: tick, y: tick });
      return [
        shape("text", { x: left, y: foot + 15 }, wholePercent(tick)),
        shape("text", { x: PLOT.left - 16, y: top + 3 }, wholePercent(tick)),
      ];
    }),
    shape("text", { x: PLOT.left + middle, y: foot + 34 }, "Pixels that are mostly blue"),
    shape("text", { transform: `translate(8 ${PLOT.top + middle}) rotate(-90)` }, "Pixels that are mostly green"),
  ];
}

function enableVote(figure) {
  const [plane, svg, canvas] = [".plane", "svg", "canvas"].map((selector) => figure.querySelector(selector));
  const furthest = Math.max(
    0.04,
    ...colourPoints.flatMap(({ x, y }) => [x, y]),
    ...tour.photos.flatMap(({ colours }) => colours),
  );
  const scale = planeScale(-0.04 * furthest, 1.04 * furthest);
  const axes = planeAxes(
    scale,
    [0.01, 0.02, 0.05, 0.1, 0.2].find((step) => furthest <= 5 * step),
  );
  const learned = colourPoints.filter(({ fold }) => fold !== tour.plane.ownFold);
  let [placed, shaded] = [null, ""];
  const query = () => placed ?? { x: followed().colours[0], y: followed().colours[1] };

  function verdictOn(voters) {
    const [winner, label] = [tour.plane.classes[winnerOf(voters)], tour.classes[followed().truth]];
    if (placed) return `A photo here would be called '${winner}'.`;
    if (!tour.plane.classes.includes(label))
      return `The vote says '${winner}'. The photo’s own class, '${label}', is not on offer.`;
    return `The vote says '${winner}', ${winner === label ? "and that is the photo’s label" : `but the photo’s label is '${label}'`}.`;
  }

  const redraw = liveFigure(figure, ({ k, each, metric }) => {
    const examples = [0, 1].flatMap((kind) => learned.filter(({ label }) => label === kind).slice(0, each));
    const voters = nearestOf(examples, query(), k, metric);
    if (shaded !== (shaded = `${k} ${each} ${metric}`)) drawRegions(canvas, scale, examples, k, metric);
    const reach = DISTANCES[metric](voters.at(-1).x - query().x, voters.at(-1).y - query().y);
    const plot = { x: PLOT.left, y: PLOT.top, width: PLOT.side, height: PLOT.side };
    svg.replaceChildren(
      ...axes,
      shape("clipPath", { id: "plot" }, shape("rect", plot)),
      reachMark(...scale.at(query()), reach * scale.unit, metric, { "clip-path": "url(#plot)" }),
      ...examples
        .filter((point) => !voters.includes(point))
        .map((point) => pointMark(...scale.at(point), 3.1, point.label)),
      ...voters.map((point) =>
        filled(pointMark(...scale.at(point), 3.9, point.label, "near"), { "data-index": point.index }, []),
      ),
      filled(queryMark(...scale.at(query()), 6), { "data-at": JSON.stringify(query()) }, []),
    );
    const [votes0, votes1] = [0, 1].map((kind) => voters.filter(({ label }) => label === kind).length);
    figure
      .querySelectorAll(".tally-bar i")
      .forEach((bar, kind) => (bar.style.width = `${(100 * [votes0, votes1][kind]) / voters.length}%`));
    return { votes0, votes1, verdict: verdictOn(voters) };
  });

  function place(point) {
    placed = point && { x: within(point.x, 0, scale.high), y: within(point.y, 0, scale.high) };
    redraw();
  }

  onPointer(plane, (x, y) => place(scale.from(360 * x, 360 * y)));
  onArrows(plane, (right, down) =>
    place({ x: query().x + (right * furthest) / 50, y: query().y - (down * furthest) / 50 }),
  );
  figure.querySelector("[data-reset]").addEventListener("click", () => place(null));
  onPhoto(() => place(null));
}

function enableTurning(figure) {
  const [K, ORIGIN, random] = [5, { x: 0, y: 0 }, seeded(11)];
  const points = upTo(22).map((index) => {
    const [radius, angle] = [0.42 + 0.022 * index, 2.4 * index + 0.4 * random.uniform()];
    return { x: radius * Math.cos(angle), y: radius * Math.sin(angle), index };
  });
  liveFigure(figure, ({ angle }) => {
    const [cos, sin] = [Math.cos, Math.sin].map((of) => of((angle * Math.PI) / 180));
    const turned = points.map(({ x, y, index }) => ({ x: x * cos + y * sin, y: y * cos - x * sin, index }));
    const said = { angle: `${angle}°` };
    for (const svg of figure.querySelectorAll("[data-metric]")) {
      const { metric } = svg.dataset;
      const nearest = nearestOf(turned, ORIGIN, K, metric);
      const [before, now] = [nearestOf(points, ORIGIN, K, metric), nearest].map((some) =>
        some.map(({ index }) => index),
      );
      const kind = (index) => (!now.includes(index) ? "" : before.includes(index) ? "near" : "near new");
      const axes = shape("path", { class: "faint", d: "M-2 0H2M0 -2V2" });
      const reach = reachMark(0, 0, DISTANCES[metric](nearest.at(-1).x, nearest.at(-1).y), metric);
      const marks = points.map(({ x, y, index }) =>
        pointMark(x, y, now.includes(index) ? 0.045 : 0.03, "none", kind(index)),
      );
      svg.replaceChildren(shape("g", { transform: `rotate(${angle})` }, axes, reach), ...marks, queryMark(0, 0, 0.05));
      const changed = now.filter((index) => !before.includes(index)).length;
      said[metric] = changed ? `${changed} of the ${K} changed` : `the same ${K} as at 0°`;
    }
    return said;
  });
}

function clusters(count, apart, seed) {
  const random = seeded(seed);
  return upTo(count).map((index) => {
    const offset = (((index % 2) - 0.5) * apart) / Math.SQRT2;
    return { x: random.normal() + offset, y: random.normal() + offset, label: index % 2 };
  });
}

function enableClusters(figure) {
  const scale = planeScale(-5, 5);
  liveFigure(figure, ({ train, test, apart, k }) => {
    const examples = clusters(train, apart, 1);
    const [tested, own] = [clusters(test, apart, 2), examples].map((queries) =>
      withVoters(queries, () => examples, "l2"),
    );
    const [onTest, onOwn] = [tested, own].map((queries) => (voters) => balancedAccuracy(queries, voters));
    drawRegions(figure.querySelector("canvas"), scale, examples, k, "l2");
    figure
      .querySelector(".plane svg")
      .replaceChildren(...examples.map((point) => pointMark(...scale.at(point), 4.2, point.label)));
    drawAccuracies(figure.querySelector(".chart"), "Accuracy", onTest, onOwn, [k, onTest(k)]);
    const best = ODD_KS.reduce((leader, voters) => (onTest(voters) > onTest(leader) ? voters : leader));
    return {
      apart: apart.toFixed(1),
      summary:
        `With k = ${k}, it gets ${wholePercent(onOwn(k))} of its own training points right, and ${wholePercent(onTest(k))} of new ones. ` +
        `On these test points the best is k = ${best}, with ${wholePercent(onTest(best))}. With few test points, that choice is mostly noise.`,
    };
  });
}

function enableFolds(figure) {
  const folds = [...new Set(colourPoints.map(({ fold }) => fold))].sort();
  const outside = new Map(folds.map((held) => [held, colourPoints.filter(({ fold }) => fold !== held)]));
  const [l1, l2] = ["l1", "l2"].map((metric) => withVoters(colourPoints, ({ fold }) => outside.get(fold), metric));
  liveFigure(figure, ({ k, metric }) => {
    const queries = { l1, l2 }[metric];
    const scoreOf = (held) =>
      wholePercent(
        balancedAccuracy(
          queries.filter(({ fold }) => fold === held),
          k,
        ),
      );
    const cell = (held, fold) => (fold === held ? element("td", { class: "tested" }, scoreOf(held)) : element("td"));
    const row = (held, turn) =>
      element("tr", {}, element("th", { scope: "row" }, `Turn ${turn + 1}`), ...folds.map((fold) => cell(held, fold)));
    figure.querySelector("table").replaceChildren(...folds.map(row));
    const score = balancedAccuracy(queries, k);
    const lines = [l2, l1].map((some) => (voters) => balancedAccuracy(some, voters));
    drawAccuracies(figure.querySelector(".chart"), "Balanced accuracy", ...lines, [k, score]);
    return { score: `${(100 * score).toFixed(1)}%` };
  });
}

enableVote(document.getElementById("vote"));
enableTurning(document.getElementById("turning"));
enableClusters(document.getElementById("clusters"));
enableFolds(document.getElementById("folds"));

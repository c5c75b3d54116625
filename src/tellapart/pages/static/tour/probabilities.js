// Scores to probabilities: the twin of `probabilities_of` in `learning/calibration.py`.

function softmax(logits, temperature) {
  const highest = Math.max(...logits);
  const powers = logits.map((logit) => Math.exp((logit - highest) / temperature));
  const sum = total(powers);
  return powers.map((power) => power / sum);
}

const entropyBits = (probabilities) => total(probabilities.map((p) => (p > 0 ? -p * Math.log2(p) : 0)));

function enableSoftmax(figure) {
  const [ROWS, OCTAVES, LARGEST] = [6, 4, 1e6];
  const [body, slider] = [figure.querySelector("tbody"), figure.querySelector("[data-control]")];
  const temperatureAt = (octaves) => tour.temperature * 2 ** octaves;
  const brief = (value, digits) => `${Number(value.toPrecision(digits))}`;
  let [logits, shown] = [followed().logits, []];

  function row(name, note, input) {
    const heading = element("th", { scope: "row" }, element("bdi", {}, name), element("small", {}, note));
    const chance = element(
      "div",
      { class: "chance" },
      element("div", { class: "tally-bar" }, element("i")),
      element("output"),
    );
    return element("tr", {}, heading, element("td", {}, input), element("td", { colspan: 2 }, chance));
  }

  function classRow(column) {
    const name = tour.classes[column];
    const input = element("input", {
      type: "number",
      step: "any",
      value: logits[column].toFixed(2),
      "aria-label": `Logit of ${name}`,
      "data-column": column,
    });
    input.addEventListener("input", () => (logits[column] = within(input.valueAsNumber || 0, -LARGEST, LARGEST)));
    input.addEventListener("keydown", (event) => {
      const step = { ArrowUp: 0.1, ArrowDown: -0.1 }[event.key];
      if (!step) return;
      event.preventDefault();
      input.value = (logits[column] + step).toFixed(2);
      input.dispatchEvent(new Event("input", { bubbles: true }));
    });
    return row(name, column === followed().truth ? "its label" : "", input);
  }

  const redraw = liveFigure(figure, ({ octaves }) => {
    const probabilities = softmax(logits, temperatureAt(octaves));
    const values = shown.map((column) => probabilities[column]);
    [...body.rows].forEach((line, index) => {
      const value = values[index] ?? Math.max(0, 1 - total(values));
      line.querySelector("i").style.width = `${100 * value}%`;
      filled(line.querySelector("output"), { "data-value": value }, []).textContent = probabilityText(value);
    });
    const [entropy, most] = [entropyBits(probabilities), Math.log2(logits.length)];
    const step = most <= 1 ? 0.25 : most <= 2.5 ? 0.5 : most <= 6 ? 1 : 2;
    drawChart(figure.querySelector("svg"), {
      x: { title: "Temperature", ticks: [-4, -2, 0, 2, 4].map((at) => [at, brief(temperatureAt(at), 2)]) },
      y: {
        title: "Entropy, in bits",
        ticks: upTo(Math.ceil(most / step) + 1).map((index) => [index * step, index * step]),
      },
      line: upTo(81)
        .map((index) => index / 10 - OCTAVES)
        .map((at) => [at, entropyBits(softmax(logits, temperatureAt(at)))]),
      guides: [
        [
          [0, 0],
          [0, most],
        ],
        [
          [-OCTAVES, most],
          [OCTAVES, most],
        ],
      ],
      dot: [octaves, entropy],
    });
    return {
      octaves: `${brief(temperatureAt(octaves), 3)}${octaves ? "" : ", as fitted"}`,
      entropy: `${entropy.toFixed(2)} bits of doubt, out of ${most.toFixed(2)}`,
    };
  });

  function start() {
    logits = [...followed().logits];
    const ranked = upTo(logits.length).sort((a, b) => logits[b] - logits[a]);
    shown = ranked.filter((column, rank) => rank < ROWS || column === followed().truth);
    const others = logits.length - shown.length;
    body.replaceChildren(...shown.map(classRow), ...(others ? [row(`${withCommas(others)} more`, "", "")] : []));
    redraw();
  }

  figure.querySelector("[data-reset]").addEventListener("click", () => {
    slider.value = 0;
    start();
  });
  onPhoto(start);
}

enableSoftmax(document.getElementById("softmax"));

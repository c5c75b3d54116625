// From a model's outputs to a row and a CSV: the twin of `models/answering.py` and `photos/tables.py`.

const TOP_SHOWN = 5;
const FORMULA = /^'*[\s\x1c-\x1f\x85]*[=+\-@]/;
const NEGATIVE_NUMBER = /^-\d+(\.\d+)?(e[+-]?\d+)?$/;

/** `model` has the file's `task`, `classes` and `statuses`. `top` holds [column, probability] pairs. */
function predictionFrom({ probabilities: { data }, status }, model) {
  const order = [...data.keys()].sort((a, b) => data[b] - data[a]);
  const prediction = { status: model.statuses[Number(status.data[0])] };
  if (model.task !== "tags") {
    const top = order.slice(0, TOP_SHOWN).map((column) => [column, data[column]]);
    return { ...prediction, label: model.classes[order[0]], probability: data[order[0]], top };
  }
  const applying = model.classes.filter((_, column) => data[column] >= 0.5);
  return {
    ...prediction,
    label: applying.join("; "),
    probability: data.reduce((least, value) => Math.min(least, Math.max(value, 1 - value)), 1),
    top: order.slice(0, Math.max(TOP_SHOWN, applying.length)).map((column) => [column, data[column]]),
    tags: data,
  };
}

function csvOf(rows, model) {
  const rounded = (value) => (value === undefined ? "" : Number(value.toFixed(6)));
  const cellsOf = ({ path, label, probability, status, tags, reason }) => [
    ...[path, label, rounded(probability), status],
    ...(model.task === "tags" ? model.classes.map((_, column) => rounded(tags?.[column])) : []),
    reason,
  ];
  const line = (cells) => `${cells.map(csvCell).join(",")}\n`;
  // Excel needs the byte-order mark to show accents.
  return new Blob(["\ufeff", line(model.columns), ...rows.map((row) => line(cellsOf(row)))], { type: "text/csv" });
}

function csvCell(value) {
  let text = `${value ?? ""}`.replace(/\r\n?/g, "\n");
  if (FORMULA.test(text) && !NEGATIVE_NUMBER.test(text)) text = `'${text}`;
  return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** As `wording.probability_text`: a model is never certain. */
function probabilityText(probability) {
  if (probability < 0.001) return "<0.1%";
  if (probability > 0.999) return ">99.9%";
  return `${(100 * probability).toFixed(probability < 0.0095 || probability > 0.9905 ? 1 : 0)}%`;
}

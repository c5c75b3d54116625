// Retraining, and whether it helped.

import { button, h, link } from "./dom.js";
import { between, counted, headline, number, percent, rangeBar } from "./figures.js";
import { sheetView } from "./sheet.js";
import { busy, summary, tryChange } from "./store.js";

const FEW_TO_SCORE_ON = 50;

export const trainView = () =>
  sheetView("Train", "model", (/** @type {Model} */ model) => [
    start(model),
    result(model),
    model.runs.length > 1 && runs(model),
  ]);

/** @param {Model} model */
function start({ labelled, fair, changed, obstacle, score }) {
  const waiting = summary().counts.questions > 0;
  const since = changed
    ? `${counted(changed, "photo")} changed since the last run.`
    : "The model is up to date.";
  const picked =
    fair < labelled &&
    `${fair ? number(fair) : "None"} of them can score the model: photos that you or the model picked are not a fair sample, so they only train.`;
  return h(
    "div",
    { class: "card" },
    h("h2", {}, score ? since : "No model has been saved yet"),
    h(
      "p",
      {},
      `There ${labelled === 1 ? "is" : "are"} ${counted(labelled, "labelled photo")} to learn from. `,
      picked,
    ),
    obstacle && h("p", { class: "flag" }, obstacle),
    h(
      "div",
      { class: "row" },
      button(score ? "Retrain" : "Train", () => tryChange("train"), {
        primary: !obstacle,
        disabled: busy() || Boolean(obstacle),
        id: "train",
      }),
      waiting &&
        fair < FEW_TO_SCORE_ON &&
        link("Label random photos", "#questions/random", Boolean(obstacle)),
    ),
  );
}

/** @param {Model} model */
function result({ score, measure, sentences, comparison }) {
  return (
    score &&
    h(
      "div",
      { class: "card" },
      h("h2", {}, score.title),
      h(
        "div",
        { class: "result" },
        headline(`Held-out ${measure}`, score),
        h(
          "p",
          { class: "verdict" },
          comparison ?? "Label more and retrain, and the two runs are compared here.",
        ),
      ),
      h(
        "ul",
        {},
        sentences.map((sentence) => h("li", {}, sentence)),
      ),
      h("div", { class: "row" }, link("Review labels", "#review"), link("Report and downloads", "#finish")),
    )
  );
}

/** @param {Model} model */
function runs({ runs, measure }) {
  const headings = ["Run", "When", "Learned from", "Scored on", `Held-out ${measure}`];
  const rows = runs.map((run) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, String(run.number)),
      [run.trained_at, number(run.photos), number(run.scored)].map((cell) => h("td", {}, cell)),
      h(
        "td",
        {},
        h(
          "span",
          { class: "figure" },
          h("b", {}, percent(run.value)),
          h("small", {}, between(run.interval)),
          rangeBar(run.value, run.interval),
        ),
      ),
    ),
  );
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      headings.map((text) => h("th", { scope: "col" }, text)),
    ),
  );
  return h(
    "div",
    { class: "card" },
    h("h2", {}, "Recent runs"),
    h("div", { class: "scroll", tabindex: 0 }, h("table", { class: "data" }, head, h("tbody", {}, rows))),
  );
}

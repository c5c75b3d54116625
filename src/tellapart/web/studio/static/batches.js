// Sorting new batches, and how each one stands.

import { address } from "./api.js";
import { button, emptyState, h, link } from "./dom.js";
import { counted, headline, number } from "./figures.js";
import { chooseFolder } from "./folders.js";
import { sheetView } from "./sheet.js";
import { busy, summary, tryChange } from "./store.js";

const PARTS = {
  decided: "decided by a person",
  accepted: "accepted",
  unsure: "unsure",
  unfamiliar: "unfamiliar",
  unsorted: "not sorted yet",
  unreadable: "unreadable",
};

export const batchesView = () =>
  sheetView("Batches", "batches", (/** @type {Batch[]} */ batches) => [
    h(
      "p",
      { class: "muted" },
      "The model sorts a folder of new photos, and you check the ones that it doubts. It learns only from the labels that you confirm.",
    ),
    h(
      "div",
      { class: "row" },
      button(
        "Sort a new batch…",
        () => chooseFolder(summary().notices.length > 0 && summary().counts.missing > 0),
        {
          primary: true,
          disabled: busy(),
        },
      ),
      button("Look for new and renamed photos", () => tryChange("rescan"), { disabled: busy() }),
    ),
    ...batches.map(batchCard),
    !batches.length &&
      emptyState("No batches yet", "Choose a folder of new photos. They stay where they are."),
  ]);

/** @param {Batch} batch */
function batchCard(batch) {
  const parts = Object.entries(PARTS).filter(([part]) => batch.counts[part]);
  const stack = parts.map(([part]) => {
    const piece = h("i", { class: `part-${part}` });
    piece.style.flexGrow = String(batch.counts[part]);
    return piece;
  });
  const legend = parts.map(([part, words]) =>
    h("span", {}, h("i", { class: `dot part-${part}` }), `${number(batch.counts[part])} ${words}`),
  );
  const sorted = batch.sorted_by ? `, sorted by run ${batch.sorted_by}` : "";
  return h(
    "article",
    { class: "card" },
    h(
      "h2",
      {},
      `Batch ${batch.number}`,
      h("span", { class: "tally" }, ` · ${counted(batch.photos, "photo")}, added ${batch.added_on}${sorted}`),
    ),
    h("p", { class: "file" }, h("bdi", {}, batch.folder)),
    h("div", { class: "stack", "aria-hidden": "true" }, stack),
    h("p", { class: "parts" }, legend),
    batch.errors &&
      h(
        "div",
        { class: "result" },
        headline("Error rate of accepted answers", batch.errors),
        h("p", {}, batch.sentence),
      ),
    !batch.errors &&
      (batch.sentence || batch.unchecked) &&
      h(
        "p",
        { class: "muted" },
        batch.sentence ?? "Its error rate shows once you have checked some of the accepted photos.",
      ),
    batch.withheld &&
      h(
        "p",
        { class: "muted" },
        `Sealed for the test, and so asked about only at random: ${number(batch.withheld)} of the doubtful photos.`,
      ),
    h("div", { class: "row" }, actions(batch)),
  );
}

/** @param {Batch} batch */
function actions({ number: place, questions, unchecked, sorted_by, counts, photos }) {
  const { run } = summary();
  const undecided = photos > (counts.decided ?? 0) + (counts.unreadable ?? 0);
  const sort = () => tryChange(`batches/${place}/sort`);
  return [
    questions && link(`Check ${counted(questions, "photo")}`, `#questions/batch:${place}`, true),
    !questions && unchecked && link("Check more accepted photos", `#questions/check:${place}`),
    undecided && !run && link("Label some, to train a first model", "#photos", true),
    undecided &&
      run &&
      run !== sorted_by &&
      button(`${sorted_by ? "Sort again" : "Sort the rest"} with run ${run}`, sort, {
        primary: !sorted_by,
        disabled: busy(),
        id: `sort ${place}`,
      }),
    h(
      "a",
      {
        class: "button",
        href: address(`/downloads/batches/${place}`),
        download: true,
        "data-key": `table ${place}`,
      },
      "Download the table",
    ),
  ];
}

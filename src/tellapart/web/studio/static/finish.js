// The report, the sealed test, and everything to take away.

import { address, request } from "./api.js";
import { button, h, link, messageOf, openDialog } from "./dom.js";
import { counted, headline } from "./figures.js";
import { sheetView } from "./sheet.js";
import { busy, store, summary, toast, tryChange } from "./store.js";

const FEW_TO_TEST_ON = 30;

let buildingPage = false;

export const finishView = () =>
  sheetView("Finish", "model", (/** @type {Model} */ model) => [
    model.score &&
      model.changed &&
      h(
        "p",
        { class: "flag" },
        `${counted(model.changed, "photo")} changed since the model was trained. `,
        h("a", { href: "#train" }, "Retrain first?"),
      ),
    model.score ? h("div", { class: "pair" }, report(model.score), test(model)) : untrained(),
    downloads(model),
  ]);

const untrained = () =>
  h(
    "div",
    { class: "card" },
    h("h2", {}, "No model yet"),
    h("p", {}, "The report, the test and the model come with the first run."),
    link("Train", "#train", true),
  );

/** @param {Score} score */
const report = (score) =>
  h(
    "div",
    { class: "card" },
    h("h2", {}, "The report"),
    headline(`${score.title}, on held-out photos`, score),
    h("p", {}, "What the model gets right, what it confuses, and how far to trust the figures."),
    h(
      "a",
      {
        class: "button primary",
        href: address("/report"),
        target: "_blank",
        rel: "noreferrer",
        "data-key": "report",
      },
      "Read the report",
    ),
  );

/** @param {Model} model */
function test({ test, sealed, looks }) {
  const heading = h("h2", {}, "The sealed test");
  if (test)
    return h(
      "div",
      { class: "card" },
      heading,
      headline("On the sealed photos", test),
      h("p", {}, test.sentence),
    );
  const text = sealed
    ? `${counted(sealed, "labelled photo")} ${sealed === 1 ? "is" : "are"} sealed. Open the test once, when you have finished improving.`
    : "This run has no labelled test photos. They get their labels among the random questions, and a very small set has none.";
  const more = sealed < FEW_TO_TEST_ON && summary().counts.questions > 0;
  return h(
    "div",
    { class: "card" },
    heading,
    h("p", {}, text),
    sealed &&
      more &&
      h("p", { class: "muted" }, "So few will say little. Labelling random photos and retraining adds more."),
    h(
      "div",
      { class: "row" },
      sealed && button("Open the test set…", () => confirmTest(looks), { disabled: busy() }),
      more && link("Label random photos", "#questions/random"),
    ),
  );
}

/** @param {number} looks */
function confirmTest(looks) {
  const open = () => {
    dialog.close();
    tryChange("test");
  };
  const before = looks ? ` It has been opened ${counted(looks, "time")} before.` : "";
  const dialog = openDialog("Open the test set?", [
    h(
      "p",
      {},
      `The project records every look, and this cannot be undone. Whatever you change after seeing the score may flatter a later one.${before}`,
    ),
    button("Open it", open, { primary: true }),
  ]);
}

/** @param {Model} model */
function downloads({ score, labelled }) {
  /** @param {string} name @param {string} text */
  const file = (name, text) =>
    h("a", { class: "button", href: address(`/downloads/${name}`), download: true, "data-key": name }, text);
  const page = button(buildingPage ? "Building the page…" : "Download the web page", downloadPage, {
    disabled: buildingPage,
    id: "page",
  });
  /** @type {[unknown, string, HTMLElement][]} */
  const rows = [
    [score, "One ONNX file, for tellapart or any ONNX runtime.", file("model", "Download the model")],
    [score, "One page that labels photos in a browser, with no network.", page],
    [
      labelled,
      "A CSV file with each labelled photo’s path and label.",
      file("labels", "Download the labels"),
    ],
    [
      labelled,
      "A zip of class folders, without the excluded photos.",
      file("photos", "Download a clean copy"),
    ],
  ];
  const offered = rows
    .filter(([able]) => able)
    .map(([, text, control]) =>
      h("div", { class: "row offer" }, control, h("span", { class: "muted" }, text)),
    );
  return offered.length && h("div", { class: "card" }, h("h2", {}, "Downloads"), offered);
}

/** Fetched first, since building it takes a while and can fail for want of its runtime. */
async function downloadPage() {
  buildingPage = true;
  store.changed();
  try {
    const href = URL.createObjectURL(await (await request(address("/downloads/page"))).blob());
    h("a", { href, download: "classifier.html" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    toast(messageOf(error), "error");
  }
  buildingPage = false;
  store.changed();
}

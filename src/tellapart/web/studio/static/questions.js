// One photo at a time. A few are fetched ahead, so that the next shows the moment that a key is pressed.

import { get, pictureAddress } from "./api.js";
import { emptyState, errorState, fill, h, link, loadingState, refill } from "./dom.js";
import { number } from "./figures.js";
import { inspector } from "./inspector.js";
import { isBlind, labelBar } from "./labelbar.js";
import { sideLink, workspace } from "./sidebar.js";
import { saveDecision, saved, store } from "./store.js";
import { picture } from "./tile.js";

const KEPT_AHEAD = 3;

/** @type {Record<string, [string, string]>} */
const QUEUES = {
  learn: [
    "Teach the model",
    "The photos that would teach it most. Every fifth is drawn at random, to score it on.",
  ],
  random: [
    "Random photos",
    "Only photos that were drawn at random can score a model, so more of them make the score surer.",
  ],
  batch: ["Check batch", "The photos that the model doubts, and a random sample of those that it accepted."],
  check: ["Sample batch", "More of the accepted photos, at random. Each narrows the error rate’s interval."],
};

/** @param {Card} card */
const why = (card) =>
  isBlind(card)
    ? "Drawn at random. The model’s opinion is hidden, so that the answer is yours alone."
    : card.suggested
      ? "The model would learn from this one."
      : "Unlike the photos that have labels so far.";

/** @param {string} argument @returns {View} */
export function questionsView(argument) {
  const queue = Object.hasOwn(QUEUES, argument.split(":")[0]) ? argument : "learn";
  const [kind, batch] = queue.split(":");
  const title = [QUEUES[kind][0], batch].join(" ").trim();
  const stage = h("div", { class: "stage", tabindex: -1 });
  const reason = h("p", { class: "why", role: "status" });
  const side = h("nav", { class: "side", "aria-label": "Queues" });
  const top = h("header", { class: "heading" });
  const details = inspector(false);
  /** @type {Card[]} */
  let waiting = [];
  /** @type {Card[]} */
  const answered = [];
  let [left, fetching, exhausted, closed] = [0, false, false, false];
  let revision = store.state.revision;
  const focus = () => stage.focus({ preventScroll: true });
  const bar = labelBar({ cards: () => waiting.slice(0, 1), selected: () => 0, decide, toggle, focus }, true);

  async function fetchMore() {
    if (fetching || closed || waiting.length >= KEPT_AHEAD) return;
    fetching = true;
    try {
      await saved();
      const { changes } = store;
      // An answer given meanwhile is not saved yet, so the server would ask it again.
      const unsaved = store.unsaved ? answered.slice(-store.unsaved) : [];
      const held = [...unsaved, ...waiting].map(({ id }) => id);
      const answers = answered.length;
      /** @type {Questions} */
      const questions = await get("questions", { queue, held });
      const known = new Set([...held, ...waiting.map(({ id }) => id)]);
      const fresh = questions.cards.filter(({ id }) => !known.has(id));
      for (const card of fresh) if (!card.missing) new Image().src = pictureAddress(card, "large");
      waiting.push(...fresh);
      left = questions.left - unsaved.length - (answered.length - answers);
      exhausted = !fresh.length && changes === store.changes;
      fetching = false;
      show();
      if (!exhausted) fetchMore();
    } catch (error) {
      fetching = false;
      if (!waiting.length) fill(stage, errorState(error, fetchMore));
    }
  }

  /** @type {Target["decide"]} */
  function decide(action, labelsOf) {
    const labels = waiting.length && labelsOf(waiting[0]);
    if (!labels) return;
    const card = /** @type {Card} */ (waiting.shift());
    answered.push(card);
    left -= 1;
    saveDecision(action, { [card.id]: labels }, card.asked).then((done) => done || undone([card.id]));
    show();
    fetchMore();
  }

  /** Tags are ticked here, and saved together by Enter. @param {string} tag */
  function toggle(tag) {
    const [card] = waiting;
    if (!card) return;
    const ticked = card.labels ?? card.suggested ?? [];
    card.labels = ticked.includes(tag) ? ticked.filter((label) => label !== tag) : [...ticked, tag];
    show();
  }

  /** @param {string[]} ids */
  function undone(ids) {
    const place = answered.findLastIndex((card) => ids.includes(card.id));
    if (place < 0) return;
    const [card] = answered.splice(place, 1);
    waiting = [card, ...waiting.filter(({ id }) => id !== card.id)];
    left += 1;
    show();
  }

  function finished() {
    if (batch)
      return emptyState(
        "This batch is checked",
        "See its error rate, and download its table.",
        link("Batches", "#batches", true),
      );
    return emptyState(
      "No questions left",
      "Every photo has been decided. Train on them, or add a new batch.",
      link("Train", "#train", true),
      link("Batches", "#batches"),
    );
  }

  function show() {
    const [card] = waiting;
    const wanted = card?.id ?? String(exhausted);
    if (stage.dataset.id !== wanted)
      fill(stage, card ? picture(card, "large", card.name) : exhausted ? finished() : loadingState());
    stage.dataset.id = wanted;
    stage.dataset.asked = card?.asked ?? "";
    reason.textContent = card ? why(card) : "";
    details.show(card, card && isBlind(card));
    bar.update();
    refill(
      top,
      h("div", { class: "grow" }, h("h1", {}, title), h("p", { class: "muted" }, QUEUES[kind][1])),
      card &&
        h(
          "span",
          { class: "tally" },
          `${number(answered.length)} answered · ${number(Math.max(left, 1))} left`,
        ),
      !batch && answered.length >= 10 && link("Train now →", "#train", true),
    );
    refill(
      side,
      ["learn", "random"].map((name) =>
        sideLink(`#questions/${name}`, [QUEUES[name][0]], null, name === queue),
      ),
      batch && sideLink(`#questions/${queue}`, [title], null, true),
      h("small", { class: "aside" }, "Stop whenever you like: each answer is saved as you give it."),
    );
  }

  function update() {
    show();
    if (revision !== store.state.revision && !store.unsaved) fetchMore();
    revision = store.state.revision;
  }

  function close() {
    closed = true;
    details.close();
  }

  details.element.prepend(reason);
  show();
  fetchMore().then(focus);
  const element = workspace({ side, top, content: [stage], bar: bar.element, details: details.element });
  element.classList.add("asking");
  return { element, update, key: bar.key, undone, close };
}

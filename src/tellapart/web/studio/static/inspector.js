// One photo's details: why it is here, where the model looked, and the labelled photos most like it.

import { get, pictureAddress } from "./api.js";
import { button, fill, h, refill } from "./dom.js";
import { store, summary } from "./store.js";
import { chips, picture, spoken } from "./tile.js";

// Someone who moves on at once should not wait behind heatmaps that they never saw.
const SETTLE_MS = 180;

let heatmaps = true;

export function toggleHeatmap() {
  heatmaps = !heatmaps;
  store.changed();
}

/** @param {boolean} withPicture */
export function inspector(withPicture) {
  const [preview, facts, heat, alike] = [h("div", { class: "preview" }), h("div"), h("div"), h("div")];
  const element = h(
    "aside",
    { class: "inspector", "aria-label": "This photo" },
    withPicture && preview,
    facts,
    heat,
    alike,
  );
  let shown = "";
  let timer = 0;

  /** @param {Card | undefined} card @param {boolean} blind Whether to keep the model's opinion out of it. */
  function show(card, blind = false) {
    refill(
      facts,
      card && [
        h("p", { class: "file" }, h("bdi", {}, card.name)),
        h("p", { class: "chips" }, chips(card)),
        card.missing && h("p", { class: "flag" }, "The file has gone missing. Its label is kept."),
        card.note && h("p", {}, card.note),
      ],
    );
    const wanted = [card?.id, summary().run, heatmaps].join();
    if (wanted === shown) return;
    shown = wanted;
    clearTimeout(timer);
    fill(preview, card && picture(card, "small"));
    fill(heat);
    fill(alike);
    if (card && !card.missing && !blind) timer = setTimeout(() => enrich(card, wanted), SETTLE_MS);
  }

  /** @param {Card} card @param {string} wanted */
  async function enrich(card, wanted) {
    const { run } = summary();
    if (withPicture) preview.querySelector("img")?.setAttribute("src", pictureAddress(card, "large"));
    if (run) fill(heat, heatmap(card, run));
    /** @type {Card[]} */
    const cards = await get(`photos/${card.id}/look-alikes`).catch(() => []);
    if (wanted !== shown || !cards.length) return;
    const figures = cards.map((other) =>
      h(
        "figure",
        { title: other.name },
        picture(other, "small", spoken(other)),
        h("figcaption", {}, chips(other)),
      ),
    );
    fill(alike, h("h2", {}, "Labelled look-alikes"), h("div", { class: "alike" }, figures));
  }

  return { element, show, close: () => clearTimeout(timer) };
}

/** @param {Card} card @param {number} run */
function heatmap(card, run) {
  const toggle = button(heatmaps ? "Hide" : "Show", toggleHeatmap, { key: "H" });
  const frame = h("div", { class: "preview waiting" });
  const heading = h("div", { class: "row" }, h("h2", { class: "grow" }, "Where the model looks"), toggle);
  if (!heatmaps) return [heading];
  const load = () => frame.classList.remove("waiting");
  const error = () => frame.replaceWith(h("p", { class: "muted" }, "No heatmap could be made."));
  frame.append(
    h("img", {
      alt: "The heatmap for the model’s answer",
      src: pictureAddress(card, "heatmap", { run }),
      load,
      error,
    }),
  );
  return [heading, frame];
}

// One photo, with how it stands.

import { pictureAddress } from "./api.js";
import { h } from "./dom.js";
import { labelText } from "./figures.js";
import { summary } from "./store.js";

const absent = () => h("span", { class: "absent" }, "Missing");

/** @param {Card} card @param {"small" | "large"} size */
export function picture(card, size, alt = "") {
  if (card.missing) return absent();
  const image = h("img", { alt, draggable: "false", src: pictureAddress(card, size) });
  image.addEventListener("error", () => image.replaceWith(absent()));
  return image;
}

/** The first ten classes have a colour each, as they have a key. @param {string} name */
export function hueOf(name) {
  const place = summary().classes.findIndex((known) => known.name === name);
  return place >= 0 && place < 10 ? `hue-${place}` : "";
}

/** @param {string[]} labels @param {boolean} guess */
function chip(labels, guess) {
  const hue = labels.length === 1 ? hueOf(labels[0]) : "";
  return h(
    "span",
    { class: `chip ${hue} ${guess ? "guess" : ""}` },
    h("bdi", {}, labelText(labels)),
    guess && "?",
  );
}

/** A person's word ends a suggestion, and undoing it brings that back. @param {Card} card */
export const suggestionFor = (card) => (card.reviewed && card.labels ? null : card.suggested);

/** @param {Card} card */
export function chips(card) {
  if (card.excluded) return [h("span", { class: "chip out" }, "Excluded")];
  const [labels, suggested] = [card.labels, suggestionFor(card)];
  const disputed = suggested && (!labels || labelText(labels) !== labelText(suggested));
  return [labels && chip(labels, false), disputed && chip(suggested, true)];
}

/** For a screen reader. @param {Card} card */
export function spoken(card) {
  const { name, labels, excluded, missing } = card;
  const suggested = suggestionFor(card);
  const standing = excluded ? "excluded" : labels ? labelText(labels) : "no label";
  return [name, standing, suggested && `perhaps ${labelText(suggested)}`, missing && "missing"]
    .filter(Boolean)
    .join(", ");
}

// The links beside the grid and the questions.

import { h } from "./dom.js";
import { number } from "./figures.js";

/**
 * @param {string} href @param {import("./dom.js").Child[]} content @param {number | null} count
 * @param {boolean} current
 */
export const sideLink = (href, content, count, current) =>
  h(
    "a",
    { href, "data-key": href, "aria-current": current && "page" },
    content,
    count !== null && h("span", { class: "tally" }, number(count)),
  );

/**
 * @param {{side: HTMLElement, top: HTMLElement, content: HTMLElement[], bar: HTMLElement, details: HTMLElement}} parts
 */
export const workspace = ({ side, top, content, bar, details }) =>
  h(
    "div",
    { class: "workspace" },
    side,
    h("div", { class: "middle" }, top, h("div", { class: "content" }, content), bar),
    details,
  );

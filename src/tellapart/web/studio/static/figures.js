// Numbers as people write them, and a score in its interval.

import { h } from "./dom.js";

/** @param {number} count */
export const number = (count) => count.toLocaleString("en");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Only all is 100%, and only none is 0%. @param {number} share */
export function percent(share) {
  const whole = Math.round(100 * share);
  if (whole === 100 && share < 1) return ">99%";
  return whole === 0 && share > 0 ? "<1%" : `${whole}%`;
}

/** @param {Interval} interval */
export const between = ([low, high]) => `${percent(low)} to ${percent(high)}`;

/** @param {string[]} labels */
export const labelText = (labels) => labels.join("; ") || "no tags";

/** @param {number} value @param {Interval} interval */
export function rangeBar(value, [low, high]) {
  const bar = h("span", { class: "span", "aria-hidden": "true" });
  for (const [name, share] of Object.entries({ value, low, high }))
    bar.style.setProperty(`--${name}`, `${100 * share}%`);
  return bar;
}

/** @param {string} title @param {{value: number, interval: Interval}} score */
export const headline = (title, { value, interval }) =>
  h(
    "div",
    { class: "estimate" },
    h("small", {}, title),
    h("b", {}, percent(value)),
    rangeBar(value, interval),
    h("small", {}, `95% interval ${between(interval)}`),
  );

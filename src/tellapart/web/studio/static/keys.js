// The list of keys.

import { h, openDialog } from "./dom.js";

const KEYS = [
  ["1 to 9, 0", "Give one of the first ten labels"],
  ["L", "Type a label, old or new"],
  ["N", "Add a class"],
  ["Enter", "Confirm the label, or take the suggestion"],
  ["K", "Keep the label as it is"],
  ["X", "Exclude, or bring back"],
  ["S", "Skip a question"],
  ["U", "Undo"],
  ["Arrows", "Move. With Shift, select"],
  ["Space", "Select or deselect"],
  ["A", "Select the whole section"],
  ["Esc", "Select nothing"],
  ["M", "Find more like this"],
  ["Z", "Zoom to full size"],
  ["H", "Show or hide the heatmap"],
];

export function showKeys() {
  const rows = KEYS.flatMap(([key, meaning]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, meaning)]);
  openDialog("Keys", [h("dl", { class: "facts", tabindex: 0 }, rows)]);
}

// The bar of labels and actions under the grid and the questions. Each of its buttons has a key.

import { addClass, typeLabel } from "./classes.js";
import { button, h, refill } from "./dom.js";
import { counted } from "./figures.js";
import { toggleHeatmap } from "./inspector.js";
import { classNoun, summary } from "./store.js";
import { suggestionFor } from "./tile.js";
import { zoom } from "./zoom.js";

const DIGITS = "1234567890";

/** @param {Card} card */
export const isBlind = (card) => card.asked === "random" || card.asked === "check";

/** @param {Target} target @param {boolean} asking Whether the photos are questions. */
export function labelBar(target, asking) {
  const element = h("div", { class: "bar", role: "group", "aria-label": "Labels and actions" });
  const tags = summary().task === "tags";
  /** @param {string} name */
  const give = (name) => (tags ? target.toggle(name) : target.decide("label", () => [name]));
  /** In a question about tags, `labels` are those ticked so far. @param {Card} card */
  const proposed = (card) =>
    (asking ? (card.labels ?? card.suggested) : (suggestionFor(card) ?? card.labels)) ?? (tags ? [] : null);

  function actions() {
    const cards = target.cards();
    const [first] = cards;
    const back = Boolean(first) && cards.every((card) => card.excluded);
    const suggested = !(asking && tags) && cards.some(suggestionFor);
    return [
      {
        key: "Enter",
        text: suggested ? "Accept" : "Confirm",
        able: cards.some(proposed),
        run: () => target.decide("label", proposed),
      },
      {
        key: "K",
        text: "Keep",
        able: cards.some((card) => card.labels),
        hidden: asking || !cards.some((card) => card.labels && suggestionFor(card)),
        run: () => target.decide("label", (card) => card.labels),
      },
      {
        key: "S",
        text: "Can’t tell",
        able: asking && first,
        hidden: !asking,
        run: () => target.decide("pass", () => []),
      },
      {
        key: "X",
        text: back ? "Bring back" : "Exclude",
        able: first,
        run: () => target.decide(back ? "pass" : "exclude", () => []),
      },
      {
        key: "M",
        text: "More like this",
        able: first && !isBlind(first) && !first.missing,
        hidden: asking,
        run: () => (location.hash = `photos/like:${first.id}`),
      },
      { key: "Z", text: "Zoom", able: first && !first.missing, run: () => zoom(first) },
      { key: "H", text: "Heatmap", able: true, hidden: true, run: toggleHeatmap },
      { key: "L", text: "Other…", able: first, hidden: true, run: () => typeLabel(give) },
      {
        key: "N",
        text: `New ${classNoun()}`,
        able: true,
        hidden: true,
        run: () => addClass(target.selected(), give),
      },
    ];
  }

  /** @param {string} key */
  function press(key) {
    const action = actions().find((action) => action.key.toLowerCase() === key.toLowerCase());
    if (action?.able) action.run();
    return Boolean(action);
  }

  /** After a click the keys must go on working, and Enter must not press the button again. @param {() => unknown} run */
  const clicked = (run) => () => {
    target.focus();
    run();
  };

  /** @param {string} name @param {number} place */
  function classButton(name, place) {
    const cards = target.cards();
    const on =
      cards.length > 0 &&
      cards.every((card) => ((asking ? proposed(card) : card.labels) ?? []).includes(name));
    return h(
      "button",
      {
        class: asking && on && !tags ? "button label guessed" : "button label",
        "data-key": `class ${name}`,
        "aria-keyshortcuts": DIGITS[place],
        "aria-pressed": tags && String(on),
        title: name,
        disabled: !cards.length,
        click: clicked(() => give(name)),
      },
      h("kbd", { class: `hue-${place}`, "aria-hidden": "true" }, DIGITS[place]),
      h("bdi", {}, name),
    );
  }

  function update() {
    const { classes } = summary();
    const selected = target.selected();
    refill(
      element,
      h(
        "div",
        { class: "row" },
        selected && h("b", { class: "selection" }, `${counted(selected, "photo")} selected`),
        classes.slice(0, DIGITS.length).map(({ name }, place) => classButton(name, place)),
        classes.length > DIGITS.length &&
          button(
            "Other…",
            clicked(() => press("L")),
            { key: "L" },
          ),
        button(
          `New ${classNoun()}`,
          clicked(() => press("N")),
          { key: "N", primary: classes.length < 2 },
        ),
      ),
      h(
        "div",
        { class: "row" },
        actions().map(
          ({ key, text, able, hidden }) =>
            !hidden &&
            button(
              text,
              clicked(() => press(key)),
              { key, disabled: !able, id: key },
            ),
        ),
      ),
    );
  }

  /** @param {KeyboardEvent} event */
  function key(event) {
    // By the key's place, since on some keyboards its digit needs Shift.
    const digit = /^Digit(\d)$/.exec(event.code)?.[1] ?? event.key;
    if (digit.length !== 1 || !DIGITS.includes(digit)) return press(event.key);
    const named = summary().classes[DIGITS.indexOf(digit)];
    if (named) give(named.name);
    return true;
  }

  update();
  return { element, update, key };
}

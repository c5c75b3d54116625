// A list of photos as a grid. A decision shows at once, and its photo stays in place until the list is opened again.

import { get, post } from "./api.js";
import { button, errorState, fill, h, link, loadingState, refill } from "./dom.js";
import { counted, number } from "./figures.js";
import { inspector } from "./inspector.js";
import { labelBar } from "./labelbar.js";
import { Selection } from "./selection.js";
import { saveDecision, store } from "./store.js";
import { chips, picture, spoken } from "./tile.js";
import { zoom } from "./zoom.js";

/** @typedef {import("./selection.js").Tile} Tile */

const REFRESHED_AROUND_CURSOR = 300;

/** @param {string} list @param {string} title @param {() => HTMLElement} whenEmpty */
export function grid(list, title, whenEmpty) {
  const sections = h("div");
  const end = h("div", { class: "end" });
  const selection = new Selection(showTarget);
  const details = inspector(true);
  const bar = labelBar({ cards, selected: () => selection.chosen.size, decide, toggle, focus }, false);
  const watcher = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && load(), {
    rootMargin: "200px",
  });
  /** @type {number | null} */
  let next = 0;
  let loading = false;
  let revision = store.state.revision;
  /** @type {HTMLElement | null} */
  let untitled = null;
  /** @type {Set<Tile>} */
  const flagged = new Set();

  function cards() {
    return selection.targets().map(({ card }) => card);
  }

  function focus() {
    selection.cursor?.element.focus({ preventScroll: true });
  }

  function showTarget() {
    bar.update();
    details.show(selection.cursor?.card);
  }

  async function load() {
    if (loading || next === null) return;
    loading = true;
    watcher.unobserve(end);
    fill(end, loadingState());
    try {
      /** @type {Page} */
      const page = await get("photos", { name: list, start: next });
      next = page.next;
      page.sections.forEach(addSection);
      fill(end, next !== null ? button("Show more", load) : !selection.tiles.length && whenEmpty());
      if (!selection.cursor)
        selection.moveTo(selection.tiles[0], !document.activeElement?.closest(".workspace, dialog"));
      watcher.observe(end);
    } catch (error) {
      fill(end, errorState(error, load));
    }
    loading = false;
  }

  /** @param {Section} section */
  function addSection(section) {
    if (!section.cards.length) return;
    const box =
      (!section.title && untitled) ||
      h("div", {
        class: "tiles",
        role: "listbox",
        "aria-multiselectable": "true",
        "aria-label": section.title ?? title,
      });
    if (section.title) sections.append(heading(section, box));
    else untitled = box;
    if (!box.parentElement) sections.append(box);
    for (const card of section.cards) {
      const element = h(
        "div",
        { class: "tile", role: "option", tabindex: -1, "aria-selected": "false", "data-id": card.id },
        picture(card, "small"),
        h("span", { class: "mark" }),
        h("span", { class: "chips" }),
      );
      const tile = { card, element };
      element.addEventListener("click", (event) => selection.click(tile, event));
      element.addEventListener("dblclick", () => card.missing || zoom(card));
      if (card.labels && card.note) flagged.add(tile);
      paint(tile);
      box.append(element);
      selection.tiles.push(tile);
    }
  }

  /** @param {Section} section @param {HTMLElement} box */
  function heading({ title, note, photos, whole, cards }, box) {
    return h(
      "div",
      { class: "row section" },
      h("h2", {}, title),
      h("span", { class: "muted grow" }, note ?? counted(photos, "photo")),
      button(`Select these ${number(cards.length)}`, () => selection.toggleAllIn(box)),
      whole && link(`See all ${number(photos)}`, `#photos/${whole}`),
    );
  }

  /** @param {Action} action @param {(card: Card) => string[] | null} labelsOf */
  function save(action, labelsOf) {
    const tiles = selection.targets().filter(({ card }) => labelsOf(card));
    if (!tiles.length) return tiles;
    const before = tiles.map(({ card }) => ({ ...card }));
    const photos = Object.fromEntries(tiles.map(({ card }) => [card.id, labelsOf(card) ?? []]));
    for (const tile of tiles) {
      const labels = action === "label" ? photos[tile.card.id] : tile.card.labels;
      paint(tile, { labels, excluded: action === "exclude", confirmed: true, reviewed: true });
    }
    saveDecision(action, photos, "hand").then(
      (saved) => saved || tiles.forEach((tile, place) => paint(tile, before[place])),
    );
    return tiles;
  }

  /** @type {Target["decide"]} */
  function decide(action, labelsOf) {
    const last = save(action, labelsOf).at(-1);
    if (!last) return;
    selection.choose(selection.chosen, false);
    selection.moveTo(selection.tiles[selection.tiles.indexOf(last) + 1]);
  }

  /** @param {string} tag */
  function toggle(tag) {
    const on = !cards().every((card) => card.labels?.includes(tag));
    /** @param {Card} card */
    const others = (card) => (card.labels ?? []).filter((label) => label !== tag);
    save("label", (card) => (on ? [...others(card), tag] : others(card)));
    showTarget();
  }

  /** Takes in what has changed: fresh suggestions, an undo, or another tab's work. */
  async function refresh() {
    const { changes } = store;
    const place = selection.cursor ? selection.tiles.indexOf(selection.cursor) : 0;
    const tiles = selection.tiles.slice(
      Math.max(0, place - REFRESHED_AROUND_CURSOR),
      place + REFRESHED_AROUND_CURSOR,
    );
    /** @type {Card[]} */
    const fresh = await post(
      "cards",
      tiles.map(({ card }) => card.id),
    ).catch(() => []);
    if (changes !== store.changes) return;
    const byId = new Map(fresh.map((card) => [card.id, card]));
    for (const tile of tiles) {
      const { note, suggested } = tile.card;
      const card = byId.get(tile.card.id);
      // Why the audit flagged a photo comes with its list, and not with the photo.
      if (card) paint(tile, flagged.has(tile) ? { ...card, note, suggested } : card);
    }
    showTarget();
  }

  function update() {
    showTarget();
    if (store.unsaved || revision === store.state.revision) return;
    revision = store.state.revision;
    if (selection.tiles.length) refresh();
    else if (!loading) {
      next = 0;
      load();
    }
  }

  /** @param {string[]} ids */
  function undone(ids) {
    const about = new Set(ids);
    selection.moveTo(selection.tiles.find(({ card }) => about.has(card.id)));
  }

  function close() {
    watcher.disconnect();
    details.close();
  }

  load();
  /** @param {KeyboardEvent} event */
  const key = (event) => selection.key(event) || bar.key(event);
  const selectAll = () => selection.toggleAllIn(untitled);
  return {
    content: [sections, end],
    bar: bar.element,
    details: details.element,
    update,
    key,
    undone,
    close,
    selectAll,
  };
}

/** @param {Tile} tile @param {Partial<Card>} changes */
function paint({ card, element }, changes = {}) {
  Object.assign(card, changes);
  element.classList.toggle("excluded", card.excluded);
  element.classList.toggle("confirmed", card.confirmed && !card.excluded && card.labels !== null);
  element.setAttribute("aria-label", spoken(card));
  refill(/** @type {Element} */ (element.lastElementChild), chips(card));
}

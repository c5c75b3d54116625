// The frame around every view: routes, tabs, undo, and handing out keys.

import { showBanners } from "./banners.js";
import { batchesView } from "./batches.js";
import { byId, fill, h, refill } from "./dom.js";
import { number } from "./figures.js";
import { finishView } from "./finish.js";
import { showKeys } from "./keys.js";
import { REVIEW, photosView, reviewView } from "./lists.js";
import { questionsView } from "./questions.js";
import { poll, store, toast, tryChange } from "./store.js";
import { trainView } from "./train.js";
import { welcomeView } from "./welcome.js";

/** @type {Record<string, {title: string, open: (argument: string) => View}>} */
const ROUTES = {
  photos: { title: "Photos", open: photosView },
  questions: { title: "Questions", open: questionsView },
  review: { title: "Review", open: reviewView },
  batches: { title: "Batches", open: batchesView },
  train: { title: "Train", open: trainView },
  finish: { title: "Finish", open: finishView },
};

/** @type {View | null} */
let view = null;
let shown = "";

function route() {
  const [name, ...rest] = location.hash.slice(1).split("/");
  const argument = new URLSearchParams(`a=${rest.join("/")}`).get("a") ?? "";
  return Object.hasOwn(ROUTES, name) ? { name, argument } : { name: "photos", argument: "" };
}

function render() {
  const summary = store.state.summary?.photos ? store.state.summary : null;
  const { name, argument } = route();
  const wanted = summary ? `${name}/${argument}` : "welcome";
  if (wanted === shown) view?.update?.();
  else {
    shown = wanted;
    view?.close?.();
    view = summary ? ROUTES[name].open(argument) : welcomeView();
    fill(byId("view"), view.element);
    scrollTo(0, 0);
  }
  showBanners();
  showTop(summary, name);
}

/** @param {Summary | null} summary @param {string} current */
function showTop(summary, current) {
  const toReview = REVIEW.reduce((sum, { name }) => sum + (summary?.counts[name] ?? 0), 0);
  const tabs = Object.entries(ROUTES).map(([name, { title }]) =>
    h(
      "a",
      { href: `#${name}`, "data-key": name, "aria-current": name === current && "page" },
      title,
      name === "review" && toReview && h("span", { class: "count" }, number(toReview)),
    ),
  );
  refill(byId("tabs"), summary && tabs);
  byId("project").textContent = store.state.summary?.name ?? "";
  byId("saved").textContent = store.unsaved ? "Saving…" : summary?.undo && !store.offline ? "Saved" : "";
  byId("undo").toggleAttribute("disabled", !summary?.undo && !store.unsaved);
  byId("undo").title = summary?.undo ?? "";
  document.title = summary ? `${ROUTES[current].title} · ${summary.name} · tellapart` : "tellapart studio";
}

async function undo() {
  if (!store.state.summary?.undo && !store.unsaved) return toast("There is nothing to undo.");
  const undone = await tryChange("undo");
  if (!undone) return;
  toast(`Undone: ${undone.description}`);
  view?.undone?.(undone.ids);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.altKey || document.querySelector("dialog[open]") || target.matches("input, select")) return;
  if (["Enter", " "].includes(event.key) && target.matches("a, button, summary")) return;
  const key = event.key.toLowerCase();
  const command = event.ctrlKey || event.metaKey;
  // A key that is held down may move, but must not decide about photos that nobody has seen.
  if (event.repeat && !key.startsWith("arrow")) return;
  if (key === (command ? "z" : "u")) undo();
  else if (key === "?") showKeys();
  else if ((command && key !== "a") || !view?.key?.(event)) return;
  event.preventDefault();
}

store.changed = render;
addEventListener("hashchange", render);
addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => store.unsaved && event.preventDefault());
byId("undo").addEventListener("click", undo);
byId("help").addEventListener("click", showKeys);
render();
poll();

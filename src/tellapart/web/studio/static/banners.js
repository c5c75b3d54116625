// What is going on, or has gone wrong, whichever view is open.

import { button, byId, h, refill } from "./dom.js";
import { number } from "./figures.js";
import { store, tryChange } from "./store.js";

/** @type {Set<string>} */
const dismissed = new Set();
const stage = h("span", { class: "grow" });
const bar = h("progress", { "aria-label": "Progress" });
// Never rebuilt, so that a click on Cancel is not lost between two reports.
const working = h(
  "div",
  { class: "banner working" },
  stage,
  bar,
  button("Cancel", () => tryChange("cancel")),
);
const messages = h("div", { role: "alert" });
byId("banners").append(messages, working);

export function showBanners() {
  const { job, summary } = store.state;
  working.hidden = !job?.running || job.kind === "refresh" || Boolean(store.offline);
  if (job?.running) {
    const count = job.total
      ? ` ${number(job.done)} of ${number(job.total)}`
      : job.done
        ? ` ${number(job.done)}`
        : "";
    stage.textContent = `${job.stage}…${count}`;
    if (job.total) bar.value = job.done / job.total;
    else bar.removeAttribute("value");
  }
  refill(
    messages,
    store.offline && h("div", { class: "banner error" }, `${store.offline} What it had saved is safe.`),
    job?.error && banner(job.error, "error", `job ${job.number}`),
    summary?.notices.map((notice) => banner(notice, "notice", notice)),
  );
}

/** @param {string} text @param {string} kind @param {string} id */
function banner(text, kind, id) {
  const dismiss = () => {
    dismissed.add(id);
    showBanners();
  };
  const content = [h("span", { class: "grow" }, text), button("Dismiss", dismiss, { id })];
  return !dismissed.has(id) && h("div", { class: `banner ${kind}` }, content);
}

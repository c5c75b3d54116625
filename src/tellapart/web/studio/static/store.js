// The project's state, and changes to it. Changes go one at a time, in the order in which they were made.

import { Unreachable, get, post } from "./api.js";
import { byId, fill, h, messageOf } from "./dom.js";

const POLL_MS = { busy: 120, idle: 1500 };
const TOAST_MS = { news: 2500, error: 8000 };

export const store = {
  /** @type {State} */
  state: { revision: 0, job: null, summary: null },
  /** Why the server cannot be reached, if it cannot. */
  offline: "",
  unsaved: 0,
  /** How many changes this page has made, so that an answer that predates one can be told. */
  changes: 0,
  changed: () => {},
};

/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let pollTimer = 0;
let toastTimer = 0;

/** Views exist only once there is one. */
export const summary = () => /** @type {Summary} */ (store.state.summary);
export const busy = () => Boolean(store.state.job?.running);
export const classNoun = () => (summary().task === "tags" ? "tag" : "class");
export const saved = () => queue;

/** Resolves with the answer once the change is on disk. @param {string} path @param {unknown} [body] */
export function change(path, body) {
  store.unsaved += 1;
  store.changes += 1;
  store.changed();
  const answered = queue.then(async () => {
    try {
      const answer = await post(path, body);
      store.state = answer.state ?? answer;
      return answer;
    } finally {
      store.unsaved -= 1;
      store.changed();
      pollSoon();
    }
  });
  queue = answered.catch(() => {});
  return answered;
}

/** As `change`, but a refusal is shown, and gives null. @param {string} path @param {unknown} [body] */
export const tryChange = (path, body) =>
  change(path, body).catch((error) => {
    toast(messageOf(error), "error");
    return null;
  });

/** @param {Action} action @param {Record<string, string[]>} photos @param {Asked} asked */
export async function saveDecision(action, photos, asked) {
  try {
    toast((await change("decisions", { action, photos, asked })).summary.undo);
    return true;
  } catch (error) {
    toast(`Not saved. ${messageOf(error)}`, "error");
    return false;
  }
}

/** @param {string} text @param {"news" | "error"} kind */
export function toast(text, kind = "news") {
  const place = byId("toast");
  if (kind === "news" && place.querySelector(".error")) return;
  fill(place, h("p", { class: kind }, text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(place), TOAST_MS[kind]);
}

/** This is how the work of a job, another tab or the command line shows up. */
export async function poll() {
  const changes = store.changes;
  try {
    const state = store.unsaved ? null : await get("state");
    if (state && changes === store.changes) store.state = state;
    store.offline = "";
  } catch (error) {
    store.offline =
      error instanceof Unreachable ? error.message : `The project cannot be read. ${messageOf(error)}`;
  }
  pollSoon();
  store.changed();
}

function pollSoon() {
  clearTimeout(pollTimer);
  pollTimer = setTimeout(poll, busy() && !store.offline ? POLL_MS.busy : POLL_MS.idle);
}

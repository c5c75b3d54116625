// A view that is one document, fetched again whenever the project changes.

import { get } from "./api.js";
import { errorState, h, loadingState, refill } from "./dom.js";
import { store } from "./store.js";

/**
 * @template Data
 * @param {string} title @param {string} path @param {(data: Data) => import("./dom.js").Child[]} draw
 * @returns {View}
 */
export function sheetView(title, path, draw) {
  const body = h("div", {}, loadingState());
  /** @type {Data | null} */
  let data = null;
  let revision = -1;

  async function load() {
    const asked = (revision = store.state.revision);
    try {
      const fresh = await get(path);
      if (asked === revision) refill(body, draw((data = fresh)));
    } catch (error) {
      data = null;
      refill(body, errorState(error, load));
    }
  }

  function update() {
    if (revision !== store.state.revision) load();
    else if (data) refill(body, draw(data));
  }

  load();
  return { element: h("div", { class: "sheet" }, h("h1", {}, title), body), update };
}

// Before there are any photos to show.

import { button, emptyState, h, loadingState, refill } from "./dom.js";
import { chooseFolder } from "./folders.js";
import { busy, store, tryChange } from "./store.js";

/** @returns {View} */
export function welcomeView() {
  const element = h("div", { class: "sheet welcome" });

  function content() {
    if (!store.state.job) return loadingState();
    if (busy()) {
      return emptyState(
        "Reading your photos",
        "Each photo is read only once, so the next start will be quick.",
      );
    }
    const choose = button("Choose a folder…", () => chooseFolder(true), { primary: true });
    const again = !store.state.summary && button("Look again", () => tryChange("rescan"));
    return emptyState(
      "Start with a folder of photos",
      "They need no labels. Your photos stay where they are, and are never moved, changed or deleted.",
      choose,
      again,
    );
  }

  const update = () => refill(element, h("h1", { class: "unseen" }, "Welcome"), content());
  update();
  return { element, update };
}

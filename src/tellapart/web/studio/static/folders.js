// Choosing a folder of photos to add.

import { get } from "./api.js";
import { button, fill, h, messageOf, openDialog } from "./dom.js";
import { counted } from "./figures.js";
import { change } from "./store.js";

/** @param {boolean} mayBeLabelled */
export function chooseFolder(mayBeLabelled) {
  const path = h("input", {
    type: "text",
    id: "folder",
    required: true,
    spellcheck: "false",
    autocomplete: "off",
  });
  const labelled = h("input", { type: "checkbox", checked: mayBeLabelled });
  const inside = h("div", { class: "choices", role: "group", "aria-label": "Folders inside it" });
  const about = h("p", { class: "muted" });
  const problem = h("p", { class: "flag", role: "alert" });

  /** @param {string} place */
  async function look(place) {
    const typed = path.value;
    try {
      /** @type {Folder} */
      const folder = await get("folders", { path: place });
      if (path.value !== typed) return;
      path.value = folder.path;
      const folders = Object.entries(folder.folders).map(([name, full]) => button(name, () => look(full)));
      const { parent } = folder;
      fill(inside, parent && button("↑ Up", () => look(parent)), folders);
      about.textContent = `${counted(folder.photos, "photo")} and ${counted(folders.length, "folder")} here. Photos in the folders inside are added too.`;
      problem.textContent = "";
      if (place) inside.querySelector("button")?.focus();
    } catch (error) {
      problem.textContent = messageOf(error);
    }
  }

  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    try {
      await change("batches", { path: path.value, labelled: labelled.checked });
      dialog.close();
    } catch (error) {
      problem.textContent = messageOf(error);
    }
  }

  const form = h(
    "form",
    { submit },
    h("label", { for: "folder" }, "Folder"),
    h(
      "div",
      { class: "row" },
      path,
      button("Look inside", () => look(path.value)),
    ),
    inside,
    about,
    mayBeLabelled &&
      h("label", { class: "tick" }, labelled, "If it has class folders, use their names as labels"),
    problem,
    h("button", { class: "button primary" }, "Add these photos"),
  );
  const dialog = openDialog("Add photos", [form]);
  path.focus();
  look("");
}

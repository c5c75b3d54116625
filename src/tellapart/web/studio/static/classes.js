// Dialogs that add, find, rename and merge classes.

import { button, fill, h, messageOf, openDialog } from "./dom.js";
import { counted } from "./figures.js";
import { change, classNoun, summary, toast } from "./store.js";

const MOST_CHOICES = 40;

const names = () => summary().classes.map(({ name }) => name);
/** @param {string} text */
const folded = (text) => text.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();
/** @param {string} text */
const existing = (text) => names().find((name) => folded(name) === folded(text));

/**
 * @param {string} title @param {string} value
 * @param {(text: string) => {action: string, extra?: import("./dom.js").Child}} describe What Enter would do.
 * @param {(text: string) => Promise<string>} act Gives the name as it was saved.
 * @param {(name: string) => unknown} then Called once the dialog has given the focus back.
 */
function askName(title, value, describe, act, then) {
  const field = h("input", {
    type: "text",
    id: "name",
    required: true,
    maxlength: 200,
    autocomplete: "off",
    value,
  });
  const confirm = h("button", { class: "button primary" });
  const extra = h("div");
  const problem = h("p", { class: "flag", role: "alert" });
  const show = () => {
    const described = describe(field.value);
    confirm.textContent = described.action;
    fill(extra, described.extra);
  };
  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      const name = await act(field.value);
      dialog.close();
      then(name);
    } catch (error) {
      problem.textContent = messageOf(error);
      confirm.disabled = false;
    }
  }
  const form = h(
    "form",
    { submit, input: show },
    h("label", { for: "name" }, "Name"),
    h("div", { class: "row" }, field, confirm),
    problem,
    extra,
  );
  const dialog = openDialog(title, [form]);
  show();
  field.select();
  field.focus();
  return { field, form };
}

/** Gives the name as the server spells it. @param {string} name */
async function create(name) {
  const before = names();
  toast((await change("classes", { name })).summary.undo);
  return existing(name) ?? names().find((known) => !before.includes(known)) ?? name;
}

/** @param {number} selected @param {(name: string) => void} give Called if any photos are selected. */
export function addClass(selected, give) {
  const action = selected ? `Add and label ${counted(selected, "photo")}` : "Add";
  askName(
    `New ${classNoun()}`,
    "",
    () => ({ action }),
    create,
    (name) => selected && give(name),
  );
}

/** @param {(name: string) => void} give */
export function typeLabel(give) {
  /** @param {string} text */
  const matches = (text) => names().filter((name) => folded(name).includes(folded(text)));
  /** @param {string} text */
  const best = (text) => existing(text) ?? names().find((name) => folded(name).startsWith(folded(text)));
  /** @param {string} name */
  const pick = (name) => {
    asked.field.value = name;
    asked.form.requestSubmit();
  };
  const asked = askName(
    "Label as",
    "",
    (text) => ({
      action: !text.trim() ? "Label" : best(text) ? `Label as ${best(text)}` : `Add this ${classNoun()}`,
      extra: h(
        "div",
        { class: "choices" },
        matches(text)
          .slice(0, MOST_CHOICES)
          .map((name) => button(name, () => pick(name))),
      ),
    }),
    async (text) => (text.trim() && best(text)) || create(text),
    give,
  );
}

/** @param {string} old */
export function renameClass(old) {
  /** @param {string} name */
  const pick = (name) => {
    asked.field.value = name;
    asked.field.focus();
    asked.form.dispatchEvent(new Event("input"));
  };
  const others = names()
    .filter((name) => name !== old)
    .slice(0, MOST_CHOICES);
  const extra =
    others.length &&
    h(
      "div",
      {},
      h("p", { class: "muted" }, "To merge it into another, give it that one’s name:"),
      h(
        "div",
        { class: "choices" },
        others.map((name) => button(name, () => pick(name))),
      ),
    );
  const asked = askName(
    `Rename or merge ${old}`,
    old,
    (text) => ({ action: existing(text) && existing(text) !== old ? "Merge" : "Rename", extra }),
    async (text) => {
      toast((await change("renames", { old, new: text })).summary.undo);
      return existing(text) ?? text;
    },
    (name) => (location.hash = `photos/${encodeURIComponent(`class:${name}`)}`),
  );
}

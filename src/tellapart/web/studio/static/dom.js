// Building elements. Text only ever becomes a text node, so no name can be read as markup.

/** @typedef {Node | string | null | undefined | false | 0} Child */

/**
 * An attribute that is false or null is left out, and one that is a function listens, as in `click`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} attributes
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {...(Child | Child[])} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().flatMap((child) => (child ? [child] : [])));
}

/**
 * As `fill`, but it changes nothing that is the same, and keeps the focus on the control with the same `data-key`.
 * @param {Element} element @param {...(Child | Child[])} children
 */
export function refill(element, ...children) {
  const fresh = h("div", {}, ...children);
  if (fresh.innerHTML === element.innerHTML) return;
  const key = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  element.replaceChildren(...fresh.childNodes);
  for (const control of element.querySelectorAll("[data-key]")) {
    if (control instanceof HTMLElement && control.dataset.key === key) control.focus({ preventScroll: true });
  }
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} text @param {(event: Event) => unknown} click
 * @param {{key?: string, primary?: boolean, disabled?: boolean, id?: string}} options
 */
export function button(text, click, { key, primary, disabled, id } = {}) {
  const attributes = { type: "button", class: primary ? "button primary" : "button", "data-key": id ?? text };
  const hint = key && h("kbd", { "aria-hidden": "true" }, key === "Enter" ? "↵" : key);
  return h("button", { ...attributes, "aria-keyshortcuts": key, disabled, click }, text, hint);
}

/** @param {string} text @param {string} href */
export const link = (text, href, primary = false) =>
  h("a", { class: primary ? "button primary" : "button", href, "data-key": href }, text);

/** @param {string} title @param {string} text @param {...Child} actions */
export const emptyState = (title, text, ...actions) =>
  h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, text), h("div", { class: "row" }, actions));

export const loadingState = () => h("p", { class: "empty waiting" }, "Loading…");

/** @param {unknown} error @param {() => unknown} retry */
export const errorState = (error, retry) =>
  emptyState("That did not load", messageOf(error), button("Try again", retry));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * A modal dialog that removes itself, and gives the focus back, when it closes.
 * @param {string} title @param {Child[]} content
 */
export function openDialog(title, content, kind = "") {
  const close = button("Close", () => dialog.close(), { key: "Esc" });
  const dialog = h(
    "dialog",
    { class: kind, "aria-label": title },
    h("header", {}, h("h2", {}, title), close),
    h("div", { class: "inside" }, content),
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

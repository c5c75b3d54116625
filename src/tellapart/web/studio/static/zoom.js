// A photo at full size.

import { pictureAddress } from "./api.js";
import { button, fill, h, openDialog } from "./dom.js";

/** @param {Card} card */
export function zoom(card) {
  const image = h("img", { alt: card.name, src: pictureAddress(card, "whole") });
  const pane = h(
    "div",
    { class: "pane waiting", tabindex: 0, role: "group", "aria-label": "The photo" },
    image,
  );

  /** Keeps the point at these fractions of the photo in the middle. */
  function toggle(x = 0.5, y = 0.5) {
    const full = pane.classList.toggle("full");
    // A small photo is already enlarged to fit, so it is enlarged further.
    image.style.width = full ? `${Math.max(image.naturalWidth, 1.5 * pane.clientWidth)}px` : "";
    pane.scrollTo(x * pane.scrollWidth - pane.clientWidth / 2, y * pane.scrollHeight - pane.clientHeight / 2);
    pane.focus();
  }

  image.addEventListener("load", () => pane.classList.remove("waiting"));
  image.addEventListener("error", () => fill(pane, h("p", { class: "empty" }, "The file has gone missing.")));
  image.addEventListener("click", (event) =>
    toggle(event.offsetX / image.width, event.offsetY / image.height),
  );
  const dialog = openDialog(card.name, [pane], "zoom");
  dialog.querySelector("h2")?.after(button("Closer or further", () => toggle(), { key: "Z" }));
  dialog.addEventListener("keydown", (event) => event.key.toLowerCase() === "z" && toggle());
  pane.focus();
}

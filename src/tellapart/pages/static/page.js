// Behaviour that every page shares. Each part finds its elements by a data attribute.

/** A button with `data-opens` shows the template of that id in the page's dialog. */
function enablePanels() {
  const dialog = document.querySelector("dialog");
  for (const button of document.querySelectorAll("[data-opens]")) {
    const panel = document.getElementById(button.dataset.opens);
    const title = panel.dataset.title;
    if (button.closest("[data-arrows]")) {
      button.title = title;
      button.setAttribute("aria-label", `${title}: ${button.textContent}`);
    }
    button.addEventListener("click", () => {
      dialog.querySelector("h2").textContent = title;
      dialog.querySelector("[data-content]").replaceChildren(panel.content.cloneNode(true));
      dialog.showModal();
      dialog.scrollTop = 0;
    });
  }
  // Its children cover the dialog, so only a click on the backdrop lands on the dialog itself.
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
}

/** A table with `data-arrows` is one tab stop, and the arrow keys move between its buttons. */
function enableArrows(table) {
  const rows = [...table.rows].map((row) => [...row.querySelectorAll("button")]).filter((row) => row.length);
  const buttons = rows.flat();
  const column = (button) => button.parentElement.cellIndex;
  const makeTabStop = (chosen) => buttons.forEach((button) => (button.tabIndex = button === chosen ? 0 : -1));

  makeTabStop(buttons[0]);
  table.addEventListener("focusin", (event) => makeTabStop(event.target));
  table.addEventListener("keydown", (event) => {
    const from = event.target;
    const row = rows.findIndex((row) => row.includes(from));
    const distance = (button) => Math.abs(column(button) - column(from));
    const nearest = (others = []) => [...others].sort((a, b) => distance(a) - distance(b))[0];
    const moves = {
      ArrowLeft: buttons[buttons.indexOf(from) - 1],
      ArrowRight: buttons[buttons.indexOf(from) + 1],
      ArrowUp: nearest(rows[row - 1]),
      ArrowDown: nearest(rows[row + 1]),
      Home: buttons[0],
      End: buttons.at(-1),
    };
    if (event.key in moves && !event.altKey && !event.metaKey) {
      event.preventDefault();
      moves[event.key]?.focus();
    }
  });
}

/** A button with `data-copies` copies the text of the element of that id. */
function enableCopy(button) {
  const source = document.getElementById(button.dataset.copies);
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(source);
      button.textContent = "Selected: now copy it";
    }
  });
}

/** Paper cannot be unfolded. */
function unfoldForPrint() {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
}

enablePanels();
document.querySelectorAll("[data-arrows]").forEach(enableArrows);
document.querySelectorAll("[data-copies]").forEach(enableCopy);
addEventListener("beforeprint", unfoldForPrint);

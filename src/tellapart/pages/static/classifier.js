// The exported page. Every photo keeps its row and its file's handle; only those on screen keep pixels.

const TILES_A_PAGE = 24;
const TILE_PX = 256;
const CHOSEN_PX = 900;
const SELF_CHECK_WITHIN = 0.02;

const settings = JSON.parse(document.getElementById("settings").textContent);
const byId = (id) => document.getElementById(id);
const countText = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** `lists` holds the labelled rows under "all" and under their status. `waiting` is taken from its end. */
const job = { waiting: [], lists: {}, working: false, current: null };
const view = { filter: "all", page: 0, tiles: new Map(), chosen: null, outputs: null, following: true };

const run = async (file, previewPx) => (await ready).run(file, { ...settings.reading, previewPx });
const listed = (filter = view.filter) => (job.lists[filter] ??= []);
const onPage = () => listed().slice(view.page * TILES_A_PAGE, (view.page + 1) * TILES_A_PAGE);

/** A browser that scrambles canvases against fingerprinting would give wrong answers without an error. */
async function openAndCheck() {
  const model = await openModel("classifier");
  const picture = Uint8Array.from(atob(settings.check.picture), (letter) => letter.charCodeAt(0));
  const { probabilities } = await model.run(new Blob([picture]));
  if (settings.check.probabilities.some((value, at) => !(Math.abs(value - probabilities.data[at]) <= SELF_CHECK_WITHIN))) {
    complain("This browser gives another answer than Python does for a test picture, so do not rely on it. " +
      "Allow this page to read canvases, or use another browser.");
  }
  return model;
}

function complain(text) {
  Object.assign(byId("trouble"), { textContent: text, hidden: false });
}

async function add(found) {
  const photos = photosAmong(found, settings.fileNames);
  if (!photos.length) return (byId("state").textContent = "There are no photos in that.");
  job.waiting = photos.reverse().concat(job.waiting);
  if (job.working) return;
  job.working = view.following = true;
  try {
    await ready;
    while (job.waiting.length) await label((job.current = job.waiting.pop()));
  } catch {
    job.waiting = []; // The page already says why the model did not open.
  }
  Object.assign(job, { working: false, current: null });
  showJob();
}

async function label(row) {
  showJob();
  let outputs;
  try {
    if (row.problem) throw new UnreadableError(row.problem);
    const hasRoom = onPage().length < TILES_A_PAGE;
    outputs = await run(row.file, view.following ? CHOSEN_PX : hasRoom ? TILE_PX : 0);
    Object.assign(row, predictionFrom(outputs, settings));
  } catch (error) {
    const reason = error instanceof UnreadableError ? error.message : `the browser failed on it (${error.message})`;
    Object.assign(row, { status: "unreadable", reason });
  }
  if (job.current !== row) return; // Cleared meanwhile.
  listed("all").push(row);
  listed(row.status).push(row);
  showTiles(row, outputs?.preview);
  if (view.following) showChosen(row, outputs);
  else outputs?.preview?.close();
}

function showJob() {
  const done = listed("all").length;
  const total = done + job.waiting.length + (job.current ? 1 : 0);
  const finished = done ? `${countText(done, "photo")} done.` : "Ready.";
  byId("state").textContent = job.working ? `Labelling ${countText(total, "photo")}…` : finished;
  Object.assign(byId("progress"), { hidden: !job.working, max: total || 1, value: done });
  byId("results").hidden = !done;
  byId("stop").hidden = !job.working;
  for (const button of document.querySelectorAll("[data-filter]")) {
    const count = listed(button.dataset.filter).length;
    button.querySelector("span").textContent = count.toLocaleString("en");
    button.setAttribute("aria-pressed", button.dataset.filter === view.filter);
    button.hidden = !count;
  }
}

/** Tiles that stay are left alone, so that the keyboard's focus survives. */
function showTiles(newest, preview) {
  const rows = onPage();
  for (const [row, tile] of view.tiles) {
    if (!rows.includes(row)) view.tiles.delete(row), tile.remove();
  }
  for (const row of rows.filter((row) => !view.tiles.has(row))) {
    view.tiles.set(row, byId("gallery").appendChild(tileOf(row, row === newest ? preview : null)));
  }
  const pages = Math.ceil(listed().length / TILES_A_PAGE);
  const [previous, text, next] = byId("pager").children;
  byId("pager").hidden = pages < 2;
  text.textContent = `Page ${view.page + 1} of ${pages}`;
  previous.disabled = view.page === 0;
  next.disabled = view.page + 1 >= pages;
}

function turnTo(filter, page) {
  Object.assign(view, { filter, page, tiles: new Map() });
  byId("gallery").replaceChildren();
  showTiles();
  showJob();
}

let lastThumbnail = Promise.resolve();

function tileOf(row, preview) {
  const tile = describe(byId("tile").content.firstElementChild.cloneNode(true), row);
  tile.querySelector("[data-remark]").textContent = row.reason ?? probabilityText(row.probability);
  tile.setAttribute("aria-current", row === view.chosen);
  tile.addEventListener("click", () => choose(row));
  const canvas = tile.querySelector("canvas");
  if (preview) drawPhoto(canvas, preview, TILE_PX);
  else if (!row.reason) {
    // One at a time, so that turning pages quickly does not queue work for tiles that are gone.
    lastThumbnail = lastThumbnail
      .then(async () => tile.isConnected && drawPhoto(canvas, await readPreview(row.file, TILE_PX), TILE_PX))
      .catch(() => {}); // The file has since been moved. Its answer stands.
  }
  return tile;
}

function describe(element, row) {
  element.querySelector("[data-path]").textContent = row.path;
  element.querySelector("[data-label]").textContent = row.reason ? "" : row.label || "(no tags)";
  const status = element.querySelector("[data-status]");
  status.textContent = status.dataset.status = row.status;
  return element;
}

async function choose(row) {
  showChosen(row, null);
  byId("chosen").scrollIntoView({ block: "nearest" });
  const outputs = row.reason ? null : await run(row.file, CHOSEN_PX).catch(() => null);
  if (view.chosen === row) showChosen(row, outputs);
}

function showChosen(row, outputs) {
  view.outputs?.preview?.close();
  Object.assign(view, { chosen: row, outputs, following: false });
  view.tiles.forEach((tile, its) => tile.setAttribute("aria-current", its === row));
  const panel = describe(byId("chosen"), row);
  panel.hidden = false;
  panel.querySelector("[data-meaning]").textContent = row.reason ? `because ${row.reason}.` : settings.meanings[row.status];
  for (const part of panel.querySelectorAll("figure, table")) part.hidden = Boolean(row.reason);
  if (row.reason) return;
  panel.querySelector("tbody").replaceChildren(...answerRows(row.top));
  panel.querySelector("[data-heat-label]")?.replaceChildren(settings.classes[row.top[0][0]]);
  drawChosen();
}

function answerRows(top) {
  const entries = top.map(([column, probability]) => [settings.classes[column], probability, ""]);
  const others = settings.classes.length - top.length;
  if (others && settings.task !== "tags") {
    entries.push([countText(others, "other label"), top.reduce((rest, [, value]) => rest - value, 1), "other"]);
  }
  return entries.map(([name, probability, className]) => {
    const row = Object.assign(byId("answer-row").content.querySelector("tr").cloneNode(true), { className });
    row.querySelector("bdi").textContent = name;
    row.querySelector("i").style.width = `${100 * probability}%`;
    row.lastElementChild.textContent = probabilityText(probability);
    return row;
  });
}

function drawChosen() {
  const canvas = byId("chosen").querySelector("canvas");
  canvas.width = 0;
  if (!view.outputs?.preview) return;
  drawPhoto(canvas, view.outputs.preview, CHOSEN_PX);
  if (byId("heat")?.checked) drawHeatmap(canvas, view.outputs);
}

function download() {
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(csvOf(listed("all"), settings)), download: "predictions.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function clearAll() {
  Object.assign(job, { waiting: [], lists: {}, current: null });
  view.following = byId("chosen").hidden = true;
  turnTo("all", 0);
}

function on(selector, type, act) {
  document.querySelectorAll(selector).forEach((element) => element.addEventListener(type, () => act(element)));
}

const ready = openAndCheck();
ready.then(showJob, (error) => {
  byId("state").hidden = true;
  complain(`The model could not be opened (${error.message}). It needs a recent browser, and more memory than some phones have.`);
});
on("[data-picks]", "click", (button) => byId(button.dataset.picks).click());
on("[type=file]", "change", (input) => (add(picked(input.files)), (input.value = "")));
on("[data-filter]", "click", (button) => turnTo(button.dataset.filter, 0));
on("[data-turns]", "click", (button) => turnTo(view.filter, view.page + Number(button.dataset.turns)));
on("#heat", "change", drawChosen);
on("#stop", "click", () => (job.waiting = []));
on("#clear", "click", clearAll);
on("#download", "click", download);
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault(); // The browser would leave the page for the photo.
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") dropped(event.dataTransfer).then(add);
  });
}

// The photo that the reader follows, the rail of chapters, and how a figure keeps up with its controls.

const tour = JSON.parse(document.getElementById("tour-data").textContent);
const following = { number: 0, listeners: [], frames: new Map() };
const followed = () => tour.photos[following.number];

/** `listener(photo)` is called now, and whenever another photo is chosen. */
function onPhoto(listener) {
  following.listeners.push(listener);
  listener(followed());
}

/** The same, with the ImageData that the network is given. */
function onFrame(listener) {
  onPhoto(async (photo) => {
    if (!following.frames.has(photo)) following.frames.set(photo, pixelsAt(photo.framed));
    const frame = await following.frames.get(photo);
    if (photo === followed()) listener(frame);
  });
}

async function pixelsAt(url) {
  const image = element("img", { src: url });
  await image.decode();
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, image.width, image.height);
}

function paint(canvas, pixels) {
  [canvas.width, canvas.height] = [pixels.width, pixels.height];
  canvas.getContext("2d").putImageData(pixels, 0, 0);
}

/**
 * Runs `draw(values)` now and at every change of the figure's controls, and returns a function that runs
 * it again. What `draw` returns goes into the elements that have its keys as `data-says`.
 */
function liveFigure(figure, draw) {
  function redraw() {
    const controls = [...figure.querySelectorAll("[data-control]")].filter(
      (input) => input.type !== "radio" || input.checked,
    );
    const values = Object.fromEntries(
      controls.map((input) => [input.dataset.control, input.type === "range" ? input.valueAsNumber : input.value]),
    );
    const said = { ...values, ...draw(values) };
    for (const part of figure.querySelectorAll("[data-says]")) part.textContent = said[part.dataset.says] ?? "";
    for (const input of controls)
      if (input.type === "range") input.setAttribute("aria-valuetext", said[input.dataset.control]);
  }
  figure.addEventListener("input", redraw);
  redraw();
  return redraw;
}

function enablePicker(picker) {
  const [strip, buttons] = [picker.querySelector(".strip"), [...picker.querySelectorAll("[data-pick]")]];
  function choose(number) {
    following.number = (number + buttons.length) % buttons.length;
    // Photos differ in shape, so what the reader is looking at is held in place.
    const anchor = [...document.querySelectorAll(".plate")].find(
      (plate) => plate.getBoundingClientRect().bottom > innerHeight / 3,
    );
    const before = anchor?.getBoundingClientRect().top;
    for (const part of document.querySelectorAll("[data-photo]"))
      part.hidden = Number(part.dataset.photo) !== following.number;
    following.listeners.forEach((listener) => listener(followed()));
    if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - before);
  }
  onPhoto(() => {
    const [chosen, hadFocus] = [buttons[following.number], strip.contains(document.activeElement)];
    for (const button of buttons)
      filled(button, { "aria-pressed": button === chosen, tabindex: button === chosen ? 0 : -1 }, []);
    strip.scrollLeft = chosen.offsetLeft - (strip.clientWidth - chosen.offsetWidth) / 2;
    if (hadFocus) chosen.focus({ preventScroll: true });
  });
  buttons.forEach((button, number) => button.addEventListener("click", () => choose(number)));
  for (const button of picker.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => choose(following.number + Number(button.dataset.step)));
  }
  addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const isTaken = event.defaultPrevented || event.target.closest?.("input, pre, dialog, .scroll");
    if (step && !isTaken && !(event.altKey || event.metaKey || event.ctrlKey || event.shiftKey))
      choose(following.number + step);
  });
}

function enableRail(rail) {
  const links = [...rail.querySelectorAll("a")];
  function mark() {
    const current = links.findLast(
      (link) => document.querySelector(link.hash).getBoundingClientRect().top < innerHeight / 2,
    );
    for (const link of links)
      link === current ? link.setAttribute("aria-current", "true") : link.removeAttribute("aria-current");
  }
  addEventListener("scroll", mark, { passive: true });
  mark();
}

/** The strip of one block's maps, as tiles. */
function mapTiles({ url, channels }) {
  return channels.map((channel, index) => {
    const tile = element("div", {
      class: "map",
      role: "img",
      "aria-label": `Channel ${channel}`,
      title: `Channel ${channel}`,
    });
    tile.style.backgroundImage = `url(${url})`;
    tile.style.backgroundSize = `${100 * channels.length}% 100%`;
    tile.style.backgroundPositionX = `${(100 * index) / Math.max(channels.length - 1, 1)}%`;
    return tile;
  });
}

function enableJourney(figure) {
  const COARSE_PX = 18;
  const shown = (selector) => figure.querySelector(`[data-photo="${following.number}"] ${selector}`);
  onPhoto(({ outputs: { pretrained } }) => {
    shown("[data-some-maps]").replaceChildren(...[0, 2, 4, 8].map((block) => mapTiles(pretrained[block])[0]));
  });
  onFrame((frame) => {
    const [whole, coarse] = [new OffscreenCanvas(1, 1), shown("[data-coarse]")];
    paint(whole, frame);
    coarse.width = coarse.height = COARSE_PX;
    Object.assign(coarse.getContext("2d"), { imageSmoothingQuality: "high" }).drawImage(
      whole,
      0,
      0,
      COARSE_PX,
      COARSE_PX,
    );
  });
}

enablePicker(document.querySelector(".picker"));
enableRail(document.querySelector(".rail"));
enableJourney(document.getElementById("journey"));

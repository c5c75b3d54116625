// Drawing a photo, and a model's `heatmap` output over it: the twin of `explaining/overlays.py`.

// Heat, then red, green, blue and opacity.
const HEAT_RAMP = [
  [0.0, 60, 15, 110, 0.0],
  [0.25, 165, 35, 115, 0.5],
  [0.6, 245, 115, 30, 0.68],
  [1.0, 255, 245, 120, 0.8],
];

/** The canvas takes the photo's shape. */
function drawPhoto(canvas, bitmap, longSidePx) {
  const scale = longSidePx / Math.max(bitmap.width, bitmap.height);
  [canvas.width, canvas.height] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.round(side * scale)));
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
}

/** Turns the canvas's photo grey under its heat. What the model never saw is dark and striped. */
function drawHeatmap(canvas, { heatmap, heatmap_box: box, seen_box: seen }) {
  const context = canvas.getContext("2d");
  const image = context.getImageData(0, 0, canvas.width, canvas.height);
  const [rows, columns] = heatmap.dims;
  const [heat, pixels] = [heatOf(heatmap.data), image.data];
  const colours = Array.from({ length: 256 }, (_, level) => heatColour(level / 255));
  const across = heatSpread(columns, canvas.width, box.data, seen.data);
  heatSpread(rows, canvas.height, box.data.slice(1), seen.data.slice(1)).forEach((down, y) => {
    const line = heat.slice(0, columns).map((_, column) => down.mix((row) => heat[row * columns + column]));
    across.forEach((along, x) => {
      const at = 4 * (y * canvas.width + x);
      const grey = 0.299 * pixels[at] + 0.587 * pixels[at + 1] + 0.114 * pixels[at + 2];
      const isSeen = down.isSeen && along.isSeen;
      const ground = isSeen ? 0.75 * grey : 0.25 * grey + 24 * (Math.floor((x + y) / 6) % 2);
      const colour = colours[isSeen ? Math.floor(255 * Math.max(0, along.mix((column) => line[column]))) : 0];
      for (let channel = 0; channel < 3; channel++) pixels[at + channel] = ground + (colour[channel] - ground) * colour[3];
    });
  });
  context.putImageData(image, 0, 0);
}

/** 0 at the map's median, and 1 at its peak. */
function heatOf(values) {
  const sorted = values.slice().sort();
  const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  return values.map((value) => (value - median) / (sorted.at(-1) - median || 1));
}

function heatColour(heat) {
  const above = Math.max(1, HEAT_RAMP.findIndex(([stop]) => stop >= heat));
  const [[from, ...low], [to, ...high]] = HEAT_RAMP.slice(above - 1);
  return low.map((value, channel) => value + ((high[channel] - value) * (heat - from)) / (to - from));
}

/** For each pixel along one axis: whether it was seen, and how to mix the two cells around it. */
function heatSpread(cells, sizePx, [start, , end], [seenFrom, , seenTo]) {
  return Array.from({ length: sizePx }, (_, pixel) => {
    const centre = (pixel + 0.5) / sizePx;
    const position = Math.min(Math.max(((centre - start) / (end - start)) * cells - 0.5, 0), cells - 1);
    const [before, after] = [Math.floor(position), Math.ceil(position)];
    const nearness = Math.cos((Math.PI / 2) * (position - before)) ** 2;
    const mix = (valueAt) => nearness * valueAt(before) + (1 - nearness) * valueAt(after);
    return { isSeen: seenFrom <= centre && centre <= seenTo, mix };
  });
}

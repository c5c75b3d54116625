// From a file to the pixels that `photos/reading.py` gives: upright, in sRGB, with transparency on white.

const MAX_BYTES = 2 ** 28;
const MAX_PIXELS = 250e6;
const MAX_SIDE_PX = 65535;
const SHRINK_ABOVE_PIXELS = 4096 * 4096;
// Phones give a blank canvas past about 4096 × 4096, so a photo is read in tiles.
const TILE_PX = 2048;

/** Its message is the reason to give. */
class Unreadable extends Error {}

/** {rgb, width, height}. With `minSidePx`, a large picture may come out smaller, with no side under that. */
async function readPicture(file, { minSidePx = Infinity, whiteLevel = null } = {}) {
  if (!file.size) throw new Unreadable("the file is empty");
  if (file.size > MAX_BYTES) throw new Unreadable("the file is too large for a browser; use tellapart predict");
  const header = await inspect(file).catch((error) => {
    throw new Unreadable(error instanceof RangeError ? "the file is cut off" : "the file could not be opened");
  });
  const bitmap = await decode(header);
  try {
    checkSize(bitmap);
    const picture = reduced(bitmap, shrinkFactor(bitmap, header.format, minSidePx));
    // A browser keeps the high byte, where Python scales such a picture by its range or the white level.
    if (header.deep && (whiteLevel !== null || picture.rgb.every((value) => value < 64))) {
      throw new Unreadable("a browser cannot scale this 16-bit picture; use tellapart predict");
    }
    return upright(picture, header.orientation);
  } finally {
    bitmap.close();
  }
}

async function decode(header) {
  if (!header.format) throw new Unreadable("it is not a picture in a format that a browser reads");
  const unsupported = `this browser cannot decode ${header.format}; save it as JPEG, or use tellapart predict`;
  if (header.format === "TIFF") throw new Unreadable(unsupported);
  checkSize(header);
  return createImageBitmap(header.blob).catch(() => {
    throw new Unreadable(header.format === "HEIC" ? unsupported : "the file is damaged or cut off");
  });
}

function checkSize({ width, height }) {
  if (width * height > MAX_PIXELS || Math.max(width, height) > MAX_SIDE_PX) {
    throw new Unreadable(`it is ${width} × ${height} pixels, which is too large for a browser`);
  }
}

function shrinkFactor({ width, height }, format, minSidePx) {
  const atMost = Math.max(1, Math.floor(Math.min(width, height) / minSidePx));
  const draft = format === "JPEG" ? [8, 4, 2, 1].find((scale) => scale <= atMost) : 1;
  const wanted = Math.ceil(Math.sqrt((width * height) / SHRINK_ABOVE_PIXELS) / draft);
  return draft * Math.min(wanted, Math.floor(atMost / draft));
}

/** The mean of each square of `factor` pixels. A canvas's own scaling differs between browsers. */
function reduced(bitmap, factor) {
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side / factor));
  const picture = { rgb: new Uint8ClampedArray(width * height * 3), width, height };
  const step = factor * Math.ceil(TILE_PX / factor);
  const canvas = new OffscreenCanvas(Math.min(step, bitmap.width), Math.min(step, bitmap.height));
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.fillStyle = "white";
  for (let top = 0; top < bitmap.height; top += step) {
    for (let left = 0; left < bitmap.width; left += step) {
      context.fillRect(0, 0, step, step);
      context.drawImage(bitmap, -left, -top);
      const size = [Math.min(step, bitmap.width - left), Math.min(step, bitmap.height - top)];
      addTile(picture, context.getImageData(0, 0, ...size), left / factor, top / factor, factor);
    }
  }
  return picture;
}

function addTile(picture, { data, width, height }, left, top, factor) {
  for (let y = 0; y < height; y += factor) {
    const bottom = Math.min(y + factor, height);
    let to = ((top + y / factor) * picture.width + left) * 3;
    for (let x = 0; x < width; x += factor) {
      const across = Math.min(factor, width - x);
      let red = 0, green = 0, blue = 0;
      for (let row = y; row < bottom; row++) {
        for (let at = (row * width + x) * 4, end = at + across * 4; at < end; at += 4) {
          red += data[at];
          green += data[at + 1];
          blue += data[at + 2];
        }
      }
      const count = across * (bottom - y);
      picture.rgb[to++] = red / count;
      picture.rgb[to++] = green / count;
      picture.rgb[to++] = blue / count;
    }
  }
}

function upright(picture, orientation) {
  if (orientation === 1) return picture;
  const sideways = orientation >= 5;
  const [width, height] = sideways ? [picture.height, picture.width] : [picture.width, picture.height];
  const [fromRight, fromBottom] = [[2, 3, 7, 8], [3, 4, 6, 7]].map((some) => some.includes(orientation));
  const rgb = new Uint8ClampedArray(picture.rgb.length);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const column = sideways ? y : x, row = sideways ? x : y;
      const line = (fromBottom ? picture.height - 1 - row : row) * picture.width;
      const from = (line + (fromRight ? picture.width - 1 - column : column)) * 3;
      for (let channel = 0; channel < 3; channel++) rgb[to++] = picture.rgb[from + channel];
    }
  }
  return { rgb, width, height };
}

/** A bitmap to show, no longer than `sidePx`. */
function previewOf({ rgb, width, height }, sidePx) {
  const rgba = new Uint8ClampedArray(width * height * 4).fill(255);
  for (let from = 0, to = 0; from < rgb.length; to++) {
    for (let channel = 0; channel < 3; channel++) rgba[to++] = rgb[from++];
  }
  const scale = Math.min(1, sidePx / Math.max(width, height));
  const [resizeWidth, resizeHeight] = [width, height].map((side) => Math.max(1, Math.round(side * scale)));
  return createImageBitmap(new ImageData(rgba, width), { resizeWidth, resizeHeight, resizeQuality: "high" });
}

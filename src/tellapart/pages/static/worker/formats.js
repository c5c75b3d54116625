// What a picture file says of itself. Browsers differ in which rotations they apply, and they apply a
// PNG's gamma, which Python's reader does not. So both are cut out here, and we do the turning.

const SIGNATURES = {
  JPEG: /^\xff\xd8\xff/,
  PNG: /^\x89PNG/,
  WEBP: /^RIFF....WEBP/s,
  HEIC: /^....ftyp(he[iv][cxms]|m[is]f1)/s,
  AVIF: /^....ftypavi[fs]/s,
  GIF: /^GIF8/,
  BMP: /^BM/,
  TIFF: /^(II[*+]\0|MM\0[*+])/,
};
const ORIENTATION_TAG = 0x0112;

const latin = (bytes) => Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/** {format, blob, orientation} and, where the header gives them, {width, height, deep}. */
async function inspect(file) {
  const start = latin(new Uint8Array(await file.slice(0, 16).arrayBuffer()));
  const format = Object.keys(SIGNATURES).find((name) => SIGNATURES[name].test(start));
  const walk = { JPEG: walkJpeg, PNG: walkPng, WEBP: walkWebp }[format];
  if (!walk) return { format, blob: file, orientation: 1 };
  const bytes = new Uint8Array(await file.arrayBuffer());
  const { kept, exif, xmp, ...header } = walk(bytes, viewOf(bytes));
  return { format, blob: new Blob(kept), orientation: orientationIn(exif, xmp), ...header };
}

function walkJpeg(bytes, view) {
  const found = { kept: [bytes.subarray(0, 2)] };
  let at = 2;
  while (at + 9 < bytes.length && bytes[at] === 0xff && bytes[at + 1] !== 0xda) {
    const marker = bytes[at + 1];
    const segment = bytes.subarray(at, at + (marker === 0xff ? 1 : 2 + view.getUint16(at + 2)));
    if (marker === 0xe1) found[latin(segment.subarray(4, 8)) === "Exif" ? "exif" : "xmp"] ??= segment.subarray(4);
    else found.kept.push(segment);
    if (marker >= 0xc0 && marker <= 0xc2) [found.height, found.width] = [5, 7].map((to) => view.getUint16(at + to));
    at += segment.length;
  }
  found.kept.push(bytes.subarray(at));
  return found;
}

function walkPng(bytes, view) {
  const found = { kept: [bytes.subarray(0, 8)], width: view.getUint32(16), height: view.getUint32(20) };
  found.deep = bytes[24] === 16;
  for (let at = 8; at + 12 <= bytes.length; ) {
    const chunk = bytes.subarray(at, at + 12 + view.getUint32(at));
    const type = latin(chunk.subarray(4, 8));
    if (type === "eXIf") found.exif = chunk.subarray(8);
    else if (type === "iTXt" && latin(chunk.subarray(8, 12)) === "XML:") found.xmp = chunk;
    else if (!["gAMA", "cHRM", "cICP"].includes(type)) found.kept.push(chunk);
    at += chunk.length;
  }
  return found;
}

function walkWebp(bytes, view) {
  const found = { kept: [bytes] };
  for (let at = 12; at + 8 <= bytes.length; ) {
    const size = view.getUint32(at + 4, true);
    const key = { EXIF: "exif", "XMP ": "xmp" }[latin(bytes.subarray(at, at + 4))];
    if (key) {
      found[key] = bytes.subarray(at + 8, at + 8 + size);
      bytes.set(new TextEncoder().encode("JUNK"), at); // Renamed, so that the file's length still holds.
    }
    at += 8 + size + (size % 2);
  }
  return found;
}

/** Exif's number for it, from 1 to 8. Junk there never costs the picture. */
function orientationIn(exif, xmp) {
  let orientation;
  try {
    const tiff = viewOf(exif.subarray(latin(exif.subarray(0, 4)) === "Exif" ? 6 : 0));
    const little = tiff.getUint8(0) === "I".charCodeAt(0);
    const table = tiff.getUint32(4, little);
    for (let at = table + 2; at < table + 2 + 12 * tiff.getUint16(table, little); at += 12) {
      if (tiff.getUint16(at, little) !== ORIENTATION_TAG) continue;
      const isLong = tiff.getUint16(at + 2, little) === 4;
      orientation = isLong ? tiff.getUint32(at + 8, little) : tiff.getUint16(at + 8, little);
    }
  } catch {}
  orientation ??= Number(new TextDecoder().decode(xmp).match(/tiff:Orientation(?:="|>)(\d)/)?.[1]);
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

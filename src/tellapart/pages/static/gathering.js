// The photos in what was dropped or picked, as {path, file}, passing over what `photos/walking.py` does.

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** A file that was chosen by itself always counts. `known` lists system names and kinds of suffix. */
function photosAmong(found, known) {
  const isHidden = (name) => name.startsWith(".") || known.systemNames.includes(name.toLowerCase());
  const stemAndSuffix = (path) => path.toLowerCase().match(/^(.*?)(\.[^./]*)?$/s).slice(1);
  const isPhoto = ([, suffix]) => known.photoSuffixes.includes(suffix);
  const photoStems = new Set(found.map(({ path }) => stemAndSuffix(path)).filter(isPhoto).map(([stem]) => stem));
  // The RAW or the Live Photo clip beside a photo of the same name is that photo's sidecar.
  const isSidecar = ([stem, suffix]) =>
    known.sidecarSuffixes.includes(suffix) || (!isPhoto([stem, suffix]) && photoStems.has(stem));
  return found
    .filter(({ path }) => {
      const within = path.split("/").slice(1);
      return !within.length || !(within.some(isHidden) || isSidecar(stemAndSuffix(path)));
    })
    .sort((a, b) => byName(a.path, b.path));
}

function picked(files) {
  return [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

/** Call it within the drop event, after which the items are gone. */
async function dropped(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = [];
  for (const [entry, file] of items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()])) {
    if (entry?.isDirectory) await addEntry(entry, found);
    else if (file) found.push({ path: file.name, file });
  }
  return found;
}

async function addEntry(entry, found) {
  const path = entry.fullPath.slice(1);
  try {
    if (entry.isFile) return found.push({ path, file: await new Promise((...ends) => entry.file(...ends)) });
    const reader = entry.createReader();
    // A folder comes a hundred entries at a time.
    for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
      for (const child of some) await addEntry(child, found);
    }
  } catch {
    found.push({ path, problem: "the browser could not open it; try the Choose a folder button" });
  }
}

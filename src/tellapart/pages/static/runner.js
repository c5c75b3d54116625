// Runs the models that `pages/embedding.py` put in the page, in a worker, so that the page stays responsive.
//
//   const model = await openModel("name");
//   const { probabilities, status } = await model.run(file);   // each is {data, dims}

/** A file that cannot be used as a photo. The message is the reason. */
class UnreadableError extends Error {}

const runner = { worker: null, started: null, models: new Map(), waiting: new Map(), asked: 0, failure: null };

/**
 * The model's `run(file, options)` takes a File or Blob, and gives its outputs by name.
 * The options are those of `readPicture`, and `previewPx`, which adds `preview`, an upright ImageBitmap.
 */
function openModel(name) {
  async function open() {
    runner.started ??= (async () => askWorker("start", await takeFile("script"), await takeFile("wasm")))();
    await runner.started;
    await askWorker("open", name, await takeFile(`model-${name}`));
    return { run: (file, options = {}) => askWorker("run", name, file, options) };
  }
  if (!runner.models.has(name)) runner.models.set(name, open());
  return runner.models.get(name);
}

/** A picture, {rgb, width, height}. `minSidePx` and `whiteLevel` are the model's, as in Python's `decode`. */
function readPicture(file, options = {}) {
  return askWorker("read", file, options);
}

/** An upright ImageBitmap, no longer than `sidePx`. */
async function readPreview(file, sidePx) {
  return (await askWorker("preview", file, sidePx)).preview;
}

/** Moves an embedded file out of the document, a piece at a time. */
async function takeFile(name) {
  const holder = document.querySelector(`[data-embedded="${CSS.escape(name)}"]`);
  const pieces = [];
  for (const piece of [...holder.children]) {
    pieces.push(new Blob([piece.textContent]));
    piece.remove();
    await new Promise((resume) => {
      const { port1, port2 } = new MessageChannel(); // A timer would crawl in a hidden tab.
      port1.onmessage = resume;
      port2.postMessage(null);
    });
  }
  return { pieces, size: Number(holder.dataset.size) };
}

function askWorker(task, ...inputs) {
  return new Promise((resolve, reject) => {
    if (runner.failure) throw runner.failure;
    runner.worker ??= startWorker();
    runner.waiting.set(++runner.asked, { resolve, reject });
    runner.worker.postMessage({ id: runner.asked, task, inputs });
  });
}

function startWorker() {
  const source = new Blob([document.querySelector("[data-worker]").textContent], { type: "text/javascript" });
  const worker = new Worker(URL.createObjectURL(source));
  worker.onmessage = ({ data: { id, result, failure, unreadable } }) => {
    const { resolve, reject } = runner.waiting.get(id);
    runner.waiting.delete(id);
    if (failure === undefined) resolve(result);
    else reject(unreadable ? new UnreadableError(failure) : new Error(failure));
  };
  worker.onerror = (event) => {
    runner.failure = new Error(event.message || "the worker could not start");
    runner.waiting.forEach(({ reject }) => reject(runner.failure));
  };
  return worker;
}

// The worker's end of runner.js. It holds the runtime and the models, and does one task at a time.

const sessions = new Map();
let ort;

/** `pieces` are Blobs of base64, each a whole number of bytes. */
async function bytesOf({ pieces, size }) {
  const bytes = new Uint8Array(size);
  let at = 0;
  for (const piece of pieces) {
    const text = atob(await piece.text());
    for (let index = 0; index < text.length; index++) bytes[at++] = text.charCodeAt(index);
  }
  return bytes;
}

const tasks = {
  async start(script, wasm) {
    ort = await import(URL.createObjectURL(new Blob([await bytesOf(script)], { type: "text/javascript" })));
    ort.env.wasm.wasmBinary = await bytesOf(wasm);
    ort.env.wasm.numThreads = 1; // More would need headers that a page on disk cannot have.
    ort.env.logLevel = "fatal";
  },

  async open(name, file) {
    const options = { logSeverityLevel: 4, enableCpuMemArena: false, enableMemPattern: false };
    sessions.set(name, await ort.InferenceSession.create(await bytesOf(file), options));
  },

  read: readPicture,

  async preview(file, sidePx) {
    return { preview: await previewOf(await readPicture(file, { minSidePx: sidePx }), sidePx) };
  },

  async run(name, file, { previewPx = 0, ...reading }) {
    const picture = await readPicture(file, reading);
    const { rgb, width, height } = picture;
    const image = new ort.Tensor("uint8", new Uint8Array(rgb.buffer, rgb.byteOffset, rgb.length), [height, width, 3]);
    const tensors = Object.entries(await sessions.get(name).run({ image }));
    const outputs = Object.fromEntries(tensors.map(([output, { data, dims }]) => [output, { data, dims }]));
    return previewPx ? { ...outputs, preview: await previewOf(picture, previewPx) } : outputs;
  },
};

let last = Promise.resolve();
onmessage = ({ data: { id, task, inputs } }) => {
  last = last
    .then(() => tasks[task](...inputs))
    .then((result) => postMessage({ id, result }, result?.preview ? [result.preview] : []))
    .catch((error) => postMessage({ id, failure: `${error?.message ?? error}`, unreadable: error instanceof Unreadable }));
};

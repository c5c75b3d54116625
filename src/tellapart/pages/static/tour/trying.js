// Try your own photo: each embedded model answers, and draws its heatmap.

function answerRow([column, probability]) {
  const bar = element("div", {}, element("i", { style: `width: ${100 * probability}%` }));
  const name = element("th", { scope: "row" }, element("bdi", {}, tour.classes[column]));
  return element(
    "tr",
    { "data-value": probability },
    name,
    element("td", { class: "bar" }, bar),
    element("td", {}, probabilityText(probability)),
  );
}

function enableOwnPhoto(figure) {
  const PREVIEW_PX = 480;
  const [drop, state, tried, input] = [".drop", "[role=status]", ".tried", "input"].map((selector) =>
    figure.querySelector(selector),
  );
  const panels = [...figure.querySelectorAll("[data-model]")];
  let latest = null;

  async function answersFor(file) {
    const run = async ({ dataset: { model } }) =>
      (await openModel(model)).run(file, { ...tour.reading[model], previewPx: PREVIEW_PX });
    const answers = [];
    for (const panel of panels) answers.push(await run(panel));
    return answers;
  }

  function show(outputs, panel) {
    const [canvas, { top, status }] = [panel.querySelector("canvas"), predictionFrom(outputs, tour)];
    drawPhoto(canvas, outputs.preview, PREVIEW_PX);
    if (outputs.heatmap) drawHeatmap(canvas, outputs);
    panel.querySelector("h4 span").textContent = status;
    panel.querySelector("tbody").replaceChildren(...top.slice(0, 3).map(answerRow));
  }

  async function tryPhoto(file) {
    if (!file) return;
    [latest, state.textContent] = [file, "Working…"];
    const answers = await answersFor(file).catch((error) => error);
    if (latest !== file) return;
    if ((tried.hidden = answers instanceof Error)) {
      state.textContent = `${answers instanceof UnreadableError ? "This file cannot be read" : "The model could not run"}: ${answers.message}.`;
      return;
    }
    drawPhoto(figure.querySelector("[data-plain]"), answers.at(-1).preview, PREVIEW_PX);
    answers.forEach((outputs, index) => show(outputs, panels[index]));
    state.textContent =
      file.name ?? "This is the page’s own compressed copy, so its answers can differ from those above.";
  }

  input.addEventListener("change", () => {
    tryPhoto(input.files[0]);
    input.value = "";
  });
  figure.querySelector("[data-followed]").addEventListener("click", () => {
    const encoded = document.getElementById(`photo-${following.number}`).getAttribute("href").split(",")[1];
    tryPhoto(new Blob([Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0))]));
  });
  for (const name of ["dragover", "dragleave", "drop"]) {
    figure.addEventListener(name, (event) => {
      event.preventDefault();
      drop.classList.toggle("over", name === "dragover");
      if (name === "drop") tryPhoto(event.dataTransfer.files[0]);
    });
  }
}

document.querySelectorAll("#own").forEach(enableOwnPhoto);

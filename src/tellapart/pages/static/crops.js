
/** Two sliders choose which of the computed crops in a `data-crop-explorer` is shown. */
function enableCropExplorer(explorer) {
  const sliders = [...explorer.querySelectorAll("input[type=range]")];
  function show() {
    const chosen = sliders.map((slider) => slider.value).join(" ");
    for (const part of explorer.querySelectorAll("[data-crop]")) part.hidden = part.dataset.crop !== chosen;
    const answer = explorer.querySelector("[data-spoken]:not([hidden])").dataset.spoken;
    for (const slider of sliders) {
      explorer.querySelector(`[data-shows=${slider.name}]`).textContent = `${slider.value}%`;
      slider.setAttribute("aria-valuetext", `${slider.value}%: ${answer}`);
    }
  }
  explorer.addEventListener("input", show);
  show();
}

document.querySelectorAll("[data-crop-explorer]").forEach(enableCropExplorer);

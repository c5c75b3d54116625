// Inside the networks: the most active maps, their means, and the funnel's blocks.

const blockShape = ({ channels, side_px: side }, shown) =>
  `${shown} of ${withCommas(channels)} maps, each ${side}\u00a0×\u00a0${side}`;

function enableMaps(figure) {
  const redraw = liveFigure(figure, ({ network = "pretrained" }) => {
    const [{ blocks }, outputs] = [tour.networks[network], followed().outputs[network]];
    const depths = [0, Math.max(1, Math.floor(blocks.length / 2) - 1), blocks.length - 1];
    figure
      .querySelectorAll("[data-depth]")
      .forEach((row, depth) => row.replaceChildren(...mapTiles(outputs[depths[depth]])));
    figure
      .querySelector("[data-pooled]")
      .replaceChildren(...outputs.at(-1).means.map((mean) => element("b", {}, mean.toFixed(2))));
    return {
      ...Object.fromEntries(
        depths.map((block, depth) => [`depth${depth}`, blockShape(blocks[block], outputs[block].channels.length)]),
      ),
      pooling: `Those ${withCommas(blocks.at(-1).channels)} means are the photo’s features.`,
    };
  });
  onPhoto(redraw);
}

function enableFunnel(figure) {
  const buttons = [...figure.querySelectorAll("[data-block]")];
  let chosen = figure.querySelector('[data-network=pretrained][data-block="2"]');
  const redraw = liveFigure(figure, () => {
    const { network, block } = chosen.dataset;
    const [{ name, blocks }, output] = [tour.networks[network], followed().outputs[network][block]];
    for (const button of buttons) button.setAttribute("aria-pressed", button === chosen);
    figure.querySelector("[data-output]").replaceChildren(...mapTiles(output));
    return { name: `${blocks[block].name} of ${name}`, shape: blockShape(blocks[block], output.channels.length) };
  });
  for (const button of buttons) {
    button.addEventListener("click", () => {
      chosen = button;
      redraw();
    });
  }
  onPhoto(redraw);
}

enableMaps(document.getElementById("maps"));
enableFunnel(document.getElementById("funnel"));

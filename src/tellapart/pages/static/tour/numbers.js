// A photo is numbers: its three channels, and the values under the pointer.

function enablePixels(figure) {
  const SIDE = 6;
  const panels = [...figure.querySelectorAll(".channel")];
  const TINTS = [
    [1, 0.42, 0.38],
    [0.42, 0.9, 0.5],
    [0.42, 0.6, 1],
  ];
  let [frame, centre] = [null, [0.5, 0.5]];

  function cell(x, y, panel) {
    const rgb = [...frame.data.subarray(4 * (y * frame.width + x)).subarray(0, 3)];
    if (panel === 0) return element("td", { style: `background: rgb(${rgb})` });
    const level = rgb[panel - 1];
    const tinted = TINTS[panel - 1].map((share) => share * level);
    return element(
      "td",
      { style: `background: rgb(${tinted}); color: ${level > (panel === 2 ? 145 : 195) ? "#000" : "#fff"}` },
      level,
    );
  }

  const redraw = liveFigure(figure, () => {
    if (!frame) return {};
    const [left, top] = centre.map((share) =>
      within(Math.floor(share * frame.width) - SIDE / 2, 0, frame.width - SIDE),
    );
    const percent = (pixels) => `${(100 * pixels) / frame.width}%`;
    panels.forEach((panel, number) => {
      Object.assign(panel.querySelector("i").style, {
        left: percent(left),
        top: percent(top),
        width: percent(SIDE),
        height: percent(SIDE),
      });
      const rows = upTo(SIDE).map((y) => element("tr", {}, ...upTo(SIDE).map((x) => cell(left + x, top + y, number))));
      panel.querySelector("table").replaceChildren(...rows);
    });
    return { place: `From column ${left}, row ${top}` };
  });

  function moveTo(...shares) {
    centre = shares.map((share) => within(share, 0, 1));
    redraw();
  }

  onFrame((pixels) => {
    frame = pixels;
    panels.forEach((panel, number) => {
      const tinted = (at) => TINTS[number - 1][at % 4] * pixels.data[at - (at % 4) + number - 1];
      paint(panel.querySelector("canvas"), number ? changed(pixels, tinted) : pixels);
    });
    redraw();
  });
  for (const panel of panels) onPointer(panel.querySelector(".frame"), moveTo, { hover: true });
  onArrows(figure.querySelector("[data-own-arrows]"), (...steps) =>
    moveTo(...centre.map((share, axis) => share + (3 * steps[axis]) / frame.width)),
  );
}

enablePixels(document.getElementById("pixels"));

// Searching a picture. The windows are the twin of `searching/windows.py`, and the boxes are recorded.

const windowsAlong = (side, windowPx, stride) => Math.floor((side - windowPx) / stride) + 1;

function enableSliding(figure) {
  const { size, classes, windows, strides, results } = tour.search;
  const [mover, play] = [figure.querySelector("[data-control=place]"), figure.querySelector("[data-play]")];
  const [hits, boxes, centres, frame] = ["hits", "boxes", "centres", "window"].map((name) =>
    figure.querySelector(`[data-${name}]`),
  );
  let [drawn, timer] = ["", null];

  const redraw = liveFigure(figure, (chosen) => {
    const [windowPx, stride, { stage }] = [windows[chosen.window], strides[chosen.stride], chosen];
    const [across, down] = size.map((side) => windowsAlong(side, windowPx, stride));
    const corner = (index) => ({ x: (index % across) * stride, y: Math.floor(index / across) * stride });
    const result = results[`${windowPx} ${stride}`];
    mover.max = across * down - 1;
    const square = (index, kind) => ({
      ...corner(index),
      width: windowPx,
      height: windowPx,
      class: kind < 0 ? "" : `box-${kind % 4}`,
    });
    const [seen, probability] = result.answers[mover.valueAsNumber];
    filled(frame, square(mover.valueAsNumber, seen), []);
    if (drawn !== (drawn = `${windowPx} ${stride} ${stage}`)) {
      const box = ([x, y, right, bottom, label]) =>
        shape("rect", { class: `box-${label % 4}`, x, y, width: right - x, height: bottom - y });
      filled(boxes, { class: stage }, []).replaceChildren(...(result[stage] ?? []).map(box));
      const seeing =
        stage === "before" ? result.answers.map(([kind], index) => [index, kind]).filter(([, kind]) => kind >= 0) : [];
      hits.replaceChildren(...seeing.map((hit) => shape("rect", square(...hit))));
      const dots = upTo(stage === "windows" ? across * down : 0).map(corner);
      centres.setAttribute("d", dots.map(({ x, y }) => `M${x + windowPx / 2} ${y + windowPx / 2}h0`).join(""));
    }
    return {
      window: `${windowPx} pixels`,
      stride: `${stride} pixels`,
      place: `crop ${withCommas(mover.valueAsNumber + 1)}`,
      answer: `This crop holds ${seen < 0 ? "nothing" : `'${classes[seen]}'`}, says the model, with a probability of ${probabilityText(probability)}.`,
      crops: withCommas(across * down),
      before: withCommas(result.counts.before),
      after: withCommas(result.counts.after),
      sum: `The picture is ${size.join(" × ")}, so the window fits ${across} times across and ${down} times down.`,
    };
  });

  function setPlaying(isPlaying) {
    clearInterval(timer);
    timer = isPlaying ? setInterval(advance, within(8000 / mover.max, 16, 250)) : null;
    play.textContent = isPlaying ? "Pause" : "Play";
  }

  function advance() {
    mover.stepUp();
    redraw();
    if (mover.value === mover.max) setPlaying(false);
  }

  play.addEventListener("click", () => {
    if (mover.value === mover.max) mover.value = 0;
    setPlaying(!timer);
  });
  figure.addEventListener("input", () => setPlaying(false));
}

enableSliding(document.getElementById("sliding"));

// The data: the followed photo's class, and the model that always guesses.

onPhoto(({ truth }) => {
  for (const row of document.querySelectorAll(".class-row"))
    row.classList.toggle("followed", Number(row.dataset.class) === truth);
});

function enableLazyModel(figure) {
  liveFigure(figure, ({ share }) => {
    const dot = (index) => ({
      cx: 5 + 10 * Math.floor(index / 5),
      cy: 5 + 10 * (index % 5),
      r: 3.4,
      class: index < share ? "hit" : "",
    });
    figure.querySelector("svg").replaceChildren(...upTo(100).map((index) => shape("circle", dot(index))));
    return { share: `${share}%`, accuracy: `${share}%`, balanced: probabilityText(1 / tour.classes.length) };
  });
}

enableLazyModel(document.getElementById("lazy"));

// Where it goes wrong: one run's matrix at a time.

function enableMatrices(figure) {
  liveFigure(figure, ({ run }) => {
    for (const part of figure.querySelectorAll("[data-run]"))
      part.hidden = run !== undefined && part.dataset.run !== run;
  });
}

enableMatrices(document.getElementById("matrices"));

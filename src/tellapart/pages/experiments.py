"""The experiment log on a page: the table of models, and how each one learned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from tellapart.models.ladder import DEFAULT_MODEL, model_text, rung_of
from tellapart.pages import charts
from tellapart.pages.album import Photo
from tellapart.pages.data_urls import png_url
from tellapart.pages.run_words import training_sentences
from tellapart.pages.sentences import measure_name
from tellapart.records.arrays import Pixels
from tellapart.records.experiments import Comparison, Difference, Standing
from tellapart.records.runs import AnyRun, Settings
from tellapart.wording import counted, listed

_MOST_TEMPLATES = 40
VERDICTS = {"best": "best", "tie": "a tie", "worse": "worse", "unknown": "no photos in common"}


@dataclass(frozen=True, kw_only=True)
class Plot:
    title: str
    chart: charts.Chart
    caption: str


@dataclass(frozen=True, kw_only=True)
class Experiments:
    comparison: Comparison
    figures: tuple[Plot, ...]
    templates: tuple[Photo, ...]


def experiments_of(
    comparison: Comparison, runs: Sequence[AnyRun], templates: Mapping[str, Pixels] | None
) -> Experiments:
    figures = [figure for make in (_neighbours_figure, _loss_figure) for run in runs if (figure := make(run))]
    pictures = (
        Photo(name="", url=png_url(pixels), label=label)
        for label, pixels in islice((templates or {}).items(), _MOST_TEMPLATES)
    )
    return Experiments(comparison=comparison, figures=tuple(figures), templates=tuple(pictures))


def description(settings: Settings) -> str:
    """The model, and whatever the user chose that shapes it."""
    default = Settings(fit=rung_of(settings.model, settings.set).fit)
    shown = ["effort"] * (settings.model == DEFAULT_MODEL) + ["size", "fit", "white_level", "seed"]
    options = [
        f"--{name.replace('_', '-')} {value}"
        for name in shown
        if (value := getattr(settings, name)) != getattr(default, name)
    ]
    flags = [f"--{name}" for name in ("region", "catch") if getattr(settings, name)]
    return " ".join([model_text(settings.model, settings.set), *options, *flags])


def points(fraction: float) -> str:
    return f"{100 * fraction:+.1f}".replace("-", "−") if round(fraction, 3) else "0.0"


def difference_text(difference: Difference | None) -> str:
    if difference is None:
        return ""
    low, high = difference.interval
    return f"{points(difference.value)} ({points(low)} to {points(high)})"


def verdict_sentences(comparison: Comparison) -> list[str]:
    best, *others = comparison.standings
    ties = [_named(standing) for standing in others if standing.verdict != "worse"]
    if not others:
        return ["There is only one model so far. `tellapart compare` runs the others on the same photos."]
    if ties:
        lead = f"{_named(best)} is ahead, but these photos cannot tell it from {listed(ties)}."
    else:
        lead = f"{_named(best)} is ahead of every other model by more than noise."
    fewer = [
        standing
        for standing in comparison.standings
        if standing.photos < max(s.photos for s in comparison.standings)
    ]
    caution = (
        f"A network that trains is scored on one fold, here {counted(fewer[0].photos, 'photo')}, and so is "
        "its difference from the best."
        if fewer
        else ""
    )
    return list(filter(None, [lead, caution]))


def _named(standing: Standing) -> str:
    return f"{standing.description} (run {standing.run})"


def _neighbours_figure(run: AnyRun) -> Plot | None:
    if len({trial.settings.get("k") for trial in run.trials}) < 2:
        return None
    chosen = run.model_settings
    return Plot(
        title=f"{description(run.settings)}: choosing k",
        chart=charts.neighbours_chart(run.trials, chosen, measure_name(run.validation)),
        caption=f"Cross-validation chose k = {chosen['k']} with {str(chosen['metric']).upper()}. The run's "
        "score can be lower than this peak, since each fold is scored with what the other folds chose.",
    )


def _loss_figure(run: AnyRun) -> Plot | None:
    if run.training is None:
        return None
    return Plot(
        title=f"{description(run.settings)}: loss",
        chart=charts.loss_chart(run.training.epochs),
        caption=" ".join(training_sentences(run)),
    )

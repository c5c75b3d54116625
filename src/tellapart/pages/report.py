"""A run's report, as one page that works offline."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from tellapart.pages import advice, charts, model_card, run_words, score_tables, sentences
from tellapart.pages import experiments as experiment_words
from tellapart.pages.album import Album, Thumbnail, shared_folder
from tellapart.pages.findings import shelves
from tellapart.pages.heatmap_words import METHODS
from tellapart.pages.kinds import findings_sentence
from tellapart.pages.matrix import class_matrix, fill_with_photos, tag_matrix
from tellapart.pages.mistakes import class_mistakes, tag_mistakes
from tellapart.pages.outcomes import outcomes_of
from tellapart.pages.rendering import render_page
from tellapart.pages.report_maps import Mapped, Pick, map_cards
from tellapart.records.findings import Finding
from tellapart.records.runs import Answers, AnyRun
from tellapart.records.samples import Skipped
from tellapart.records.scores import Score
from tellapart.wording import source_name

_ANSWER_PHOTO_BYTES = 4_500_000
_FINDING_PHOTO_BYTES = 1_500_000
_FINDINGS_PER_KIND = 30
_SKIPPED_SHOWN = 200


def render_report(
    run: AnyRun,
    answers: Answers,
    thumbnail: Thumbnail,
    *,
    experiments: experiment_words.Experiments | None = None,
    maps: Sequence[tuple[Pick, Mapped]] | None = (),
) -> str:
    """`answers` are the held-out answers behind `run.validation`, with columns as in `run.classes`.

    `thumbnail` gives a small JPEG for a path in `answers` or in a finding, or None if it has gone.
    `maps` is None for a model whose heatmaps take too long.
    """
    score, outcomes = run.validation, outcomes_of(answers, run.task)
    findings = _findings_not_skipped(run)
    folder = shared_folder(chain(answers.paths, *(finding.paths for finding in findings)))
    album = Album(thumbnail, folder, _ANSWER_PHOTO_BYTES)
    if isinstance(score, Score):
        mistakes = class_mistakes(run.classes, answers, outcomes, album)
        matrix = class_matrix(run.classes, score, answers, outcomes)
    else:
        mistakes = tag_mistakes(run.classes, answers, outcomes, album)
        matrix = tag_matrix(run.classes, score, answers)
    fill_with_photos(matrix, album)
    return render_page(
        "report.html",
        styles=["heatmaps.css"],
        run=run,
        name=source_name(run.source),
        say=sentences,
        run_words=run_words,
        findings_sentence=findings_sentence,
        advice=advice,
        tables=score_tables,
        mistakes=mistakes,
        maps=None if maps is None else map_cards(run, answers, maps, album),
        map_words=METHODS,
        matrix=matrix,
        reliability=charts.reliability_chart(score),
        acceptance=charts.acceptance_chart(score, outcomes, answers.unfamiliar),
        learning=charts.learning_chart(run.learning_curve, sentences.measure_name(score)),
        shelves=shelves(findings, Album(thumbnail, folder, _FINDING_PHOTO_BYTES), _FINDINGS_PER_KIND),
        skipped=_first_skipped(run, album),
        experiments=experiments,
        experiment_words=experiment_words,
        facts=model_card.facts(run),
        methods=model_card.methods(run),
    )


def _findings_not_skipped(run: AnyRun) -> list[Finding]:
    """Skipped files have a table of their own."""
    skipped = {file.path for file in run.skipped}
    return [f for f in run.findings if f.kind != "unreadable" or not skipped.issuperset(f.paths)]


def _first_skipped(run: AnyRun, album: Album) -> list[Skipped]:
    return [replace(file, path=album.name(file.path)) for file in run.skipped[:_SKIPPED_SHOWN]]

"""The tour as one page that works offline."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from pathlib import PureWindowsPath

from tellapart.pages import charts, crops, embedding, experiments, run_words, sentences
from tellapart.pages.album import Album, shared_folder
from tellapart.pages.data_urls import photo_url
from tellapart.pages.findings import shelves
from tellapart.pages.heatmap_words import METHODS
from tellapart.pages.kinds import findings_sentence
from tellapart.pages.matrix import Matrix, class_matrix, fill_with_photos
from tellapart.pages.outcomes import outcomes_of
from tellapart.pages.rendering import render_page
from tellapart.pages.tour import pictures, words
from tellapart.pages.tour.contents import Contents, Marked, Snippet, lead_of
from tellapart.pages.tour.live import live_data, shown_frame
from tellapart.wording import source_name

_DRAWN_LIVE = (
    "data",
    "numbers",
    "neighbours",
    "meaning",
    "inside",
    "probabilities",
    "searching",
    "mistakes",
    "trying",
)
_STYLES = (*crops.STYLES, "tour/layout.css", "tour/figures.css", "tour/chapters.css")
_SCRIPTS = (
    *crops.SCRIPTS,
    *("runner.js", "predictions.js", "heatmaps.js"),
    *(f"tour/{name}.js" for name in ("drawing", "following", "voting", *_DRAWN_LIVE)),
)
_ALBUM_BYTES, _MATRIX_BYTES = 4_000_000, 1_200_000
_FINDINGS_SHOWN = 2


def render_tour(contents: Contents, snippets: Mapping[str, Snippet]) -> bytes:
    own, scratch = contents.own, contents.runs.get("scratch")
    folder = shared_folder(chain(*contents.examples.values()))
    album = Album(contents.thumbnail, folder, _ALBUM_BYTES)
    found = shelves(contents.findings, album, _FINDINGS_SHOWN)
    cards = sorted(
        ((turn, card) for shelf in found for turn, card in enumerate(shelf.cards)), key=lambda c: c[0]
    )
    comparison = contents.experiments.comparison
    page = render_page(
        "tour/tour.html",
        styles=_STYLES,
        scripts=_SCRIPTS,
        tour=contents,
        lead=lead_of(contents.runs),
        name=source_name(own.source if own.source.strip("./\\") else folder),
        words=words,
        say=sentences,
        run_words=run_words,
        findings_sentence=findings_sentence,
        experiment_words=experiments,
        pictures=pictures,
        photo_url=photo_url,
        file_name=lambda path: PureWindowsPath(path).name,  # It takes either separator.
        methods=METHODS,
        album=album,
        cards=[card for _, card in cards[:_FINDINGS_SHOWN]],
        frame_px=len(shown_frame(contents.followed[0].framed)),
        log=replace(comparison, standings=tuple(sorted(comparison.standings, key=lambda s: s.run))),
        loss=scratch and scratch.training and charts.loss_chart(scratch.training.epochs),
        learning=charts.learning_chart(contents.lead.learning_curve, comparison.measure),
        matrices=[(marked, _matrix(marked)) for marked in contents.marked],
        snippets=snippets,
        live=live_data(contents),
        policy=embedding.POLICY,
        embedded=embedding.PLACE,
    )
    return embedding.with_models(page, dict(contents.portable.items()))


def _matrix(marked: Marked) -> Matrix:
    """Its cells are named for the run, since the page has several matrices."""
    run, answers = marked.run, marked.answers
    matrix = class_matrix(run.classes, marked.score, answers, outcomes_of(answers, run.task))
    fill_with_photos(matrix, Album(marked.thumbnail, shared_folder(answers.paths), _MATRIX_BYTES))
    rows = [
        (label, [cell and replace(cell, key=f"{run.number}-{cell.key}") for cell in cells])
        for label, cells in matrix.rows
    ]
    return replace(matrix, rows=rows)

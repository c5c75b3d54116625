"""The exported page: a model that labels photos in the browser."""

import base64

from tellapart.models.metadata import STATUSES, Metadata
from tellapart.pages.answers import status_meanings
from tellapart.pages.embedding import PLACE, POLICY, reading_options, with_models
from tellapart.pages.heatmap_words import METHODS
from tellapart.pages.rendering import render_page
from tellapart.photos.formats import PHOTO_SUFFIXES, SIDECAR_SUFFIXES
from tellapart.photos.walking import SYSTEM_NAMES
from tellapart.records.explanations import Method
from tellapart.records.exports import Expected
from tellapart.records.predictions import PredictionColumns
from tellapart.wording import clipped, listed

_SCRIPTS = ("runner.js", "heatmaps.js", "predictions.js", "gathering.js", "classifier.js")
_NAMED_AT_MOST = 4
_NAME_LENGTH = 30


def classifier_page(
    file: bytes, metadata: Metadata, method: Method | None, check_picture: bytes, expected: Expected
) -> bytes:
    """`method` is that of the file's `heatmap` output, if it has one."""
    settings = {
        "task": metadata.task,
        "classes": metadata.classes,
        "statuses": STATUSES,
        "columns": PredictionColumns(task=metadata.task, classes=metadata.classes).headers(),
        "meanings": status_meanings(metadata),
        "reading": reading_options(metadata),
        "fileNames": {
            "systemNames": sorted(SYSTEM_NAMES),
            "photoSuffixes": sorted(PHOTO_SUFFIXES),
            "sidecarSuffixes": sorted(SIDECAR_SUFFIXES),
        },
        "check": {
            "picture": base64.b64encode(check_picture).decode(),
            "probabilities": expected.probabilities,
        },
    }
    page = render_page(
        "classifier.html",
        styles=["answers.css", "classifier.css"],
        scripts=_SCRIPTS,
        heading=_heading(metadata),
        metadata=metadata,
        method=METHODS[method] if method else None,
        settings=settings,
        policy=POLICY,
        embedded=PLACE,
    )
    return with_models(page, {"classifier": file})


def _heading(metadata: Metadata) -> str:
    names = [clipped(name, _NAME_LENGTH) for name in metadata.classes]
    if len(names) > _NAMED_AT_MOST:
        names[_NAMED_AT_MOST - 1 :] = [f"{len(names) - _NAMED_AT_MOST + 1:,} more"]
    return f"{'Look for' if metadata.task == 'tags' else 'Tell apart'} {listed(names)}"

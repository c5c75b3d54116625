"""One picture that occurs more than once: duplicates, conflicts and leaks."""

from collections.abc import Iterator

from tellapart.auditing.describing import finding_about
from tellapart.auditing.verdicts import NO_TAGS
from tellapart.learning.partitions import members
from tellapart.photos.names import quoted
from tellapart.records.arrays import Ints
from tellapart.records.examined import Examined
from tellapart.records.findings import Finding
from tellapart.records.samples import Task

_FEWEST_CONFLICTS_FOR_TAGS = 5
_LEAST_SHARE_FOR_TAGS = 0.02
_TAGS_HINT = (
    "{count:,} pictures are in more than one class: if a photo can show several things at once, "
    "list the labels as tags in a table."
)


def duplicates_and_conflicts(photos: Examined, copies: Ints, task: Task) -> Iterator[Finding]:
    conflicts = []
    for rows in _repeated(photos, copies):
        if len({frozenset(photos.samples[row].labels) for row in rows}) > 1:
            conflicts.append(rows)
        else:
            likeness, strength = _likeness(photos, rows)
            reason = f"These {len(rows):,} photos are {likeness}. They count as one."
            yield finding_about(photos, rows, "duplicate", reason, strength)

    many = max(_FEWEST_CONFLICTS_FOR_TAGS, _LEAST_SHARE_FOR_TAGS * len(set(copies.tolist())))
    hint = _TAGS_HINT.format(count=len(conflicts)) if task == "classes" and len(conflicts) >= many else None
    for rows in conflicts:
        likeness, strength = _likeness(photos, rows)
        labels = dict.fromkeys(";".join(photos.samples[row].labels) or NO_TAGS for row in rows)
        reason = f"These photos are {likeness}, labelled {quoted(list(labels))}. "
        yield finding_about(photos, rows, "conflict", reason + (hint or "Settle on one label."), strength)


def leaks(photos: Examined, copies: Ints) -> Iterator[Finding]:
    for rows in _repeated(photos, copies):
        sides = {photos.samples[row].split or "train" for row in rows}
        if len(sides) > 1:
            likeness, strength = _likeness(photos, rows)
            named = quoted([side for side in ("train", "validation", "test") if side in sides])
            reason = f"These photos are {likeness}, in {named}. A score that counted it would be too high."
            yield finding_about(photos, rows, "leak", reason, strength)


def _repeated(photos: Examined, copies: Ints) -> Iterator[list[int]]:
    """The rows of each picture that has copies. The largest comes first, as the one to keep."""

    def area(row: int) -> int:
        return photos.facts[row].header.width_px * photos.facts[row].header.height_px

    return (sorted(rows.tolist(), key=area, reverse=True) for rows in members(copies) if len(rows) > 1)


def _likeness(photos: Examined, rows: list[int]) -> tuple[str, float]:
    """How the photos are alike, and a strength: surer copies first, then more of them."""
    many = 0.5 - 0.5 / len(rows)
    if len({photos.hashes[row] for row in rows}) == 1:
        return "identical", 0.5 + many
    return "one picture, perhaps resized, saved again, mirrored or cropped", many

"""The audit's entry points. They only report: nothing is deleted or relabelled."""

from collections.abc import Iterable, Sequence
from typing import get_args

from tellapart.auditing.distinct import Distinct
from tellapart.auditing.misfits import off_topic, suspect_classes, suspect_tags
from tellapart.auditing.quality import poor_quality
from tellapart.auditing.repeated import duplicates_and_conflicts, leaks
from tellapart.auditing.shortcuts import shortcuts
from tellapart.auditing.small_classes import small_classes
from tellapart.networks.layout import uses_dinov2
from tellapart.records.arrays import Floats, Ints
from tellapart.records.examined import Examined
from tellapart.records.findings import Finding, Kind
from tellapart.records.groups import Grouping
from tellapart.records.samples import Skipped, Task


def audit_photos(
    photos: Examined, *, task: Task, classes: Sequence[str], grouping: Grouping, probabilities: Floats | None
) -> list[Finding]:
    """What is wrong with the development photos. Sealed ones must not be among them.

    `probabilities` [photos, classes] are calibrated, with known groups held out. Without them, no
    label is disputed.
    """
    if not len(photos):
        return []
    copies = grouping.links["copies"]
    distinct = Distinct(photos, classes, copies)
    findings = [
        *duplicates_and_conflicts(photos, copies, task),
        *(off_topic(distinct) if uses_dinov2(photos.recipe) else ()),
        *poor_quality(distinct),
        *shortcuts(distinct, classes, task),
        *small_classes(distinct, classes, grouping),
    ]
    if probabilities is not None and task == "classes":
        findings += suspect_classes(distinct, classes, probabilities, grouping.known)
    elif probabilities is not None:
        findings += suspect_tags(distinct, classes, probabilities)
    return findings


def audit_sides(photos: Examined, copies: Ints, skipped: Sequence[Skipped]) -> list[Finding]:
    """The only checks that sealed photos get, since no model's opinion enters them."""
    return [*map(_unreadable, skipped), *leaks(photos, copies)]


def ranked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """By kind in the order of `Kind`, and strongest first within a kind."""
    kinds = get_args(Kind)
    return tuple(sorted(findings, key=lambda finding: (kinds.index(finding.kind), -finding.strength)))


def _unreadable(skipped: Skipped) -> Finding:
    subject = "It" if skipped.row is None else f"Row {skipped.row} of the table"
    reason = f"{subject} was skipped: {skipped.reason}."
    return Finding(kind="unreadable", paths=(skipped.path,), labels=("",), reason=reason, strength=1.0)

"""The audit's entry points."""

from collections.abc import Iterable, Sequence
from typing import get_args

from tellapart.audit.describing import finding_about
from tellapart.learning.partitions import members
from tellapart.records.arrays import Floats, Ints
from tellapart.records.examined import Examined
from tellapart.records.findings import Finding, Kind
from tellapart.records.groups import Grouping
from tellapart.records.samples import Skipped, Task


def audit_photos(
    photos: Examined, *, task: Task, classes: Sequence[str], grouping: Grouping, probabilities: Floats | None
) -> list[Finding]:
    findings = []
    for rows in members(grouping.links["copies"]):
        if len({photos.samples[row].labels for row in rows}) > 1:
            findings.append(finding_about(photos, rows, "conflict", "One picture has two labels.", 1))
        elif len(rows) > 1:
            findings.append(finding_about(photos, rows, "duplicate", "These are copies of one picture.", 1))
    if probabilities is not None and task == "classes":
        own = (probabilities * photos.truth(classes)).sum(axis=1)
        for row in (own < 0.1).nonzero()[0]:
            other = classes[probabilities[row].argmax()]
            reason = f"It looks like '{other}'."
            findings.append(finding_about(photos, [row], "suspect_label", reason, 1 - own[row], other))
    return findings


def audit_sides(photos: Examined, copies: Ints, skipped: Sequence[Skipped]) -> list[Finding]:
    findings = [
        Finding(kind="unreadable", paths=(s.path,), labels=("",), reason=f"Skipped: {s.reason}.", strength=1)
        for s in skipped
    ]
    for rows in members(copies):
        if len({photos.samples[row].split for row in rows}) > 1:
            findings.append(finding_about(photos, rows, "leak", "One picture is on two sides.", 1))
    return findings


def ranked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """By kind, and strongest first within a kind."""
    kinds = get_args(Kind)
    return tuple(sorted(findings, key=lambda finding: (kinds.index(finding.kind), -finding.strength)))

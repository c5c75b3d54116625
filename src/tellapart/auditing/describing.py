"""How a finding names its photos."""

from collections.abc import Iterable

from tellapart.records.examined import Examined
from tellapart.records.findings import Finding, Kind


def finding_about(
    photos: Examined,
    rows: Iterable[int],
    kind: Kind,
    reason: str,
    strength: float,
    suggested_label: str | None = None,
) -> Finding:
    samples = [photos.samples[row] for row in rows]
    return Finding(
        kind=kind,
        paths=tuple(sample.path for sample in samples),
        labels=tuple(";".join(sample.labels) for sample in samples),
        reason=reason,
        strength=min(max(float(strength), 0.0), 1.0),
        suggested_label=suggested_label,
    )

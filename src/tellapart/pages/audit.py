"""An audit's findings, with their photos side by side."""

from collections.abc import Callable, Sequence

from tellapart.pages.rendering import render_page
from tellapart.records.findings import Finding


def render_audit(
    source: str, photos: int, findings: Sequence[Finding], thumbnail: Callable[[str], bytes | None]
) -> str:
    return render_page("Audit", [finding.reason for finding in findings])

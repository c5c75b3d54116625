"""An audit's findings, with their photos side by side."""

from collections.abc import Sequence

from tellapart.pages.album import Album, Thumbnail, shared_folder
from tellapart.pages.findings import shelves
from tellapart.pages.kinds import findings_sentence
from tellapart.pages.rendering import render_page
from tellapart.records.findings import Finding
from tellapart.wording import source_name

_FINDINGS_PER_KIND = 200
_PHOTO_BYTES = 7_000_000


def render_audit(
    source: str, photos: int, findings: Sequence[Finding], thumbnail: Thumbnail, decisions: str | None = None
) -> str:
    """One offline page. `thumbnail` gives a small JPEG for a path, or None if the photo has gone."""
    folder = shared_folder(path for finding in findings for path in finding.paths)
    return render_page(
        "audit.html",
        name=source_name(source),
        photos=photos,
        folder=folder,
        decisions=decisions,
        sentence=findings_sentence(findings),
        shelves=shelves(findings, Album(thumbnail, folder, _PHOTO_BYTES), _FINDINGS_PER_KIND),
    )

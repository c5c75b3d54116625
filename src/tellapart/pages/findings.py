"""Findings by kind, with their photos, as the report and the audit's page both show them."""

from collections.abc import Sequence
from dataclasses import dataclass

from tellapart.pages.album import Album, Photo, in_turns
from tellapart.pages.kinds import KINDS, KindWords
from tellapart.records.findings import NOTHING_TO_DECIDE, Finding, Kind

_PHOTOS_PER_FINDING = 4


@dataclass(frozen=True, kw_only=True)
class Card:
    finding: Finding
    photos: Sequence[Photo]

    @property
    def unshown(self) -> int:
        return len(self.finding.paths) - len(self.photos)


@dataclass(frozen=True, kw_only=True)
class Shelf:
    """The strongest findings of one kind."""

    kind: Kind
    words: KindWords
    total: int
    cards: list[Card]

    @property
    def decided_by_photo(self) -> bool:
        return self.kind not in NOTHING_TO_DECIDE


def shelves(findings: Sequence[Finding], album: Album, per_kind: int) -> list[Shelf]:
    """Each kind shows at least one finding, and more while the album has room."""
    ranked: dict[Kind, list[Finding]] = {kind: [] for kind in KINDS}
    for finding in sorted(findings, key=lambda finding: -finding.strength):
        ranked[finding.kind].append(finding)
    found = [
        Shelf(kind=kind, words=KINDS[kind], total=len(ranked[kind]), cards=[])
        for kind in KINDS
        if ranked[kind]
    ]
    for turn, index, finding in in_turns([ranked[shelf.kind][:per_kind] for shelf in found]):
        if not (turn and album.full):
            found[index].cards.append(Card(finding=finding, photos=_photos(finding, album)))
    return found


def _photos(finding: Finding, album: Album) -> list[Photo]:
    if finding.kind == "unreadable":
        return [Photo(name=album.name(path), url=None) for path in finding.paths[:_PHOTOS_PER_FINDING]]
    labels = finding.labels or ("",) * len(finding.paths)
    by_label: dict[str, list[tuple[str, str]]] = {}
    for path, label in zip(finding.paths, labels, strict=True):
        by_label.setdefault(label, []).append((path, label))
    # Labels take turns, so that a conflict among many copies still shows both of its sides.
    chosen = [photo for _, _, photo in in_turns(list(by_label.values()))][:_PHOTOS_PER_FINDING]
    return [album.photo(path, label) for path, label in chosen]

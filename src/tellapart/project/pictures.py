"""What the project keeps of the whole pictures behind a run that learned from boxes."""

from dataclasses import dataclass
from pathlib import Path

from tellapart.project.stored import file_of
from tellapart.records.samples import Box, PhotoHeader, Sample, Side
from tellapart.records.search import Found


@dataclass(frozen=True, kw_only=True)
class StoredPicture:
    locator: str
    row: int | None
    content: str
    header: PhotoHeader
    side: Side
    group: int
    boxes: tuple[Box, ...]
    found: tuple[Found, ...] | None
    """What was found in it while it was held out, if it was. Never for a sealed picture."""

    def sample(self, root: Path) -> Sample:
        file = file_of(root, self.locator, self.row)
        return Sample(locator=self.locator, file=file, row=self.row, boxes=self.boxes)

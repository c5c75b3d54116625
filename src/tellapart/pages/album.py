"""Photos embedded in a page, within a limit on its size."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeAlias, TypeVar

from tellapart.pages.data_urls import jpeg_url

Thumbnail: TypeAlias = Callable[[str], bytes | None]
Item = TypeVar("Item")


@dataclass(frozen=True, kw_only=True)
class Photo:
    name: str
    url: str | None
    """A data URL. None where `absence` says why there is no picture."""
    absence: str = ""
    label: str = ""
    remark: str = ""


class Album:
    """Embeds thumbnails until `budget_bytes` is spent. Names leave out the folder that all share."""

    def __init__(self, thumbnail: Thumbnail, folder: str, budget_bytes: int) -> None:
        self._thumbnail, self._folder, self._left_bytes = thumbnail, folder, budget_bytes

    @property
    def full(self) -> bool:
        return self._left_bytes <= 0

    def name(self, path: str) -> str:
        return path.removeprefix(self._folder)

    def photo(self, path: str, label: str = "", remark: str = "") -> Photo:
        url, absence = None, "Left out to keep this page small"
        if not self.full:
            if jpeg := self._thumbnail(path):
                url, absence = jpeg_url(jpeg), ""
                self._left_bytes -= len(url)
            else:
                absence = "Photo is missing"
        return Photo(name=self.name(path), url=url, absence=absence, label=label, remark=remark)


def shared_folder(paths: Iterable[str]) -> str:
    """The folder that holds all `paths`, with its final separator. Empty if there is none."""
    prefix = os.path.commonprefix(list(paths))  # noqa: RUF071  Cut back to a whole folder below.
    return prefix[: max(prefix.rfind("/"), prefix.rfind("\\")) + 1]


def in_turns(lists: Sequence[Sequence[Item]]) -> Iterable[tuple[int, int, Item]]:
    """(turn, list, item): every list's first item before any second, so that a budget is shared fairly."""
    for turn, items in enumerate(zip_longest(*lists)):
        yield from ((turn, index, item) for index, item in enumerate(items) if item is not None)

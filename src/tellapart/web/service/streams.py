"""Working on uploads with one stream a core, in bounded memory."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from loky import cpu_count
from starlette.exceptions import HTTPException
from starlette.requests import Request

from tellapart.errors import UnreadablePhotoError
from tellapart.records.samples import Skipped
from tellapart.web.service.uploads import Upload

Result = TypeVar("Result")

_LARGE_PIXELS = 25_000_000
# JPEG's own limit. Framing a thinner, longer strip takes memory out of all proportion to its pixels.
_MAX_SIDE_PX = 65_535
_CLIENT_LEFT = 499


class Streams:
    def __init__(self, max_megapixels: float) -> None:
        self._max_megapixels = max_megapixels
        self._count = cpu_count()
        self._ordinary = ThreadPoolExecutor(self._count)
        # A few kilobytes can unpack to gigabytes, so such photos take turns on a stream of their own.
        self._large = ThreadPoolExecutor(1)

    async def map(
        self,
        work: Callable[[Upload], Result],
        uploads: Sequence[Upload],
        request: Request,
        *,
        large: bool = False,
    ) -> list[Result | Skipped]:
        """In order. A request queues only a photo a stream, so that a long one does not hold up others."""
        results: dict[int, Result | Skipped] = {}
        waiting = enumerate(uploads)

        async def stream() -> None:
            for index, upload in waiting:
                if await request.is_disconnected():
                    raise HTTPException(_CLIENT_LEFT, "The client has left.")
                results[index] = await self._one(work, upload, large)

        # Every stream ends before an error is raised, since the uploads are closed then.
        streams = (stream() for _ in range(1 if large else min(self._count, len(uploads))))
        for error in filter(None, await asyncio.gather(*streams, return_exceptions=True)):
            raise error
        return [results[index] for index in range(len(uploads))]

    async def _one(self, work: Callable[[Upload], Result], upload: Upload, large: bool) -> Result | Skipped:
        def if_ordinary() -> list[Result]:
            return [] if self._checked_pixels(upload) > _LARGE_PIXELS or large else [work(upload)]

        loop = asyncio.get_running_loop()
        try:
            done = await loop.run_in_executor(self._ordinary, if_ordinary)
            return done[0] if done else await loop.run_in_executor(self._large, work, upload)
        except UnreadablePhotoError as error:
            return Skipped(path=upload.name, reason=error.reason)

    def _checked_pixels(self, upload: Upload) -> int:
        width, height = upload.size()
        if width * height > self._max_megapixels * 1e6 or max(width, height) > _MAX_SIDE_PX:
            raise UnreadablePhotoError(
                upload.name,
                f"it is {width:,} × {height:,} pixels, and this service takes "
                f"{self._max_megapixels:g} megapixels and {_MAX_SIDE_PX:,} pixels a side at most",
            )
        return width * height

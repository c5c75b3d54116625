"""Telling that a file has not changed, without reading it."""

import hashlib
import time
from pathlib import Path
from typing import NamedTuple

from tellapart.records.samples import Sample

# A file this fresh could change again within one tick of a coarse file system's clock.
_SETTLED_AFTER_S = 2


class Stamp(NamedTuple):
    device: int
    inode: int
    size: int
    modified_ns: int
    changed_ns: int


def stamp_of(file: Path) -> Stamp | None:
    """It changes whenever the file may have. None if that cannot be told."""
    try:
        status = file.stat()
    except OSError:
        return None
    if abs(time.time() - max(status.st_mtime, status.st_ctime)) < _SETTLED_AFTER_S:
        return None
    return Stamp(status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def unchanged_key(sample: Sample) -> str | None:
    """Under which the cache may keep the sample's content hash."""
    stamp = stamp_of(sample.file)
    if stamp is None:
        return None
    part = (sample.row, sample.crop) if sample.crop else sample.row
    identity = (str(sample.file.absolute()), part, tuple(stamp))
    return "hash:" + hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]

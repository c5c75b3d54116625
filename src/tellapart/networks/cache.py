"""The user's cache of features and other things computed from photos. Deleting it loses only time."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import Self

from platformdirs import user_cache_path

from tellapart.errors import SettingError, StorageError

_DEFAULT_LIMIT_GB = 5.0
_FLUSH_EVERY_S = 1.0
_LOCK_WAIT_S = 120
_KEYS_PER_QUERY = 500

# Dates of use have their own table, so that changing one does not rewrite its value.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS uses (key TEXT PRIMARY KEY, hour INTEGER NOT NULL) WITHOUT ROWID;
"""


def cache_folder() -> Path:
    return Path(os.environ.get("TELLAPART_CACHE") or user_cache_path("tellapart", False)).expanduser()


class Cache:
    """Bytes by key, shared by threads and processes. What was put is saved within a second."""

    def __init__(self) -> None:
        self._path = cache_folder() / "cache-1.db"
        self._limit_bytes = _limit_gb() * 1e9
        self._lock = threading.RLock()
        self._unsaved: dict[str, bytes] = {}
        self._used: set[str] = set()
        self._flushed_at = time.monotonic()
        with self._guard():
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)  # It holds thumbnails.
            self._database = sqlite3.connect(self._path, timeout=_LOCK_WAIT_S, check_same_thread=False)
            self._database.executescript(_SCHEMA)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            with self._guard():
                self._flush()
                self._trim()
        finally:
            self._database.close()

    def get(self, key: str) -> bytes | None:
        return next((value for _, value in self.get_many([key])), None)

    def get_many(self, keys: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """The entries that exist, in no set order."""
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            some = keys[start : start + _KEYS_PER_QUERY]
            query = f"SELECT key, value FROM entries WHERE key IN ({','.join('?' * len(some))})"
            with self._guard():
                found = dict(self._database.execute(query, some))
                found.update({key: self._unsaved[key] for key in some if key in self._unsaved})
                self._used.update(found)
            yield from found.items()

    def put(self, key: str, value: bytes) -> None:
        with self._guard():
            self._unsaved[key] = value
            self._used.add(key)
            if time.monotonic() - self._flushed_at > _FLUSH_EVERY_S:
                self._flush()

    def _flush(self) -> None:
        hour = int(time.time() // 3600)
        with self._database:
            self._database.executemany("REPLACE INTO entries VALUES (?, ?)", self._unsaved.items())
            self._database.executemany(
                "INSERT INTO uses VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET hour = ?2 WHERE hour != ?2",
                [(key, hour) for key in self._used],
            )
        self._unsaved.clear()
        self._used.clear()
        self._flushed_at = time.monotonic()

    def _trim(self) -> None:
        """Drop what was used longest ago. SQLite reuses the freed pages, so the file stops growing."""
        if self._bytes_held() <= self._limit_bytes:
            return
        with self._database:
            for key in self._database.execute("SELECT key FROM uses ORDER BY hour").fetchall():
                self._database.execute("DELETE FROM entries WHERE key = ?", key)
                self._database.execute("DELETE FROM uses WHERE key = ?", key)
                if self._bytes_held() <= 0.9 * self._limit_bytes:
                    break

    def _bytes_held(self) -> int:
        pages, free, page_bytes = (
            self._database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
        return int((pages - free) * page_bytes)

    @contextmanager
    def _guard(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.Error, OSError) as error:
                raise StorageError(
                    f"Cannot use the cache '{self._path}' ({error}): free some disk space, delete that "
                    "file, which loses nothing but time, or set TELLAPART_CACHE to another folder."
                ) from error


def _limit_gb() -> float:
    text = os.environ.get("TELLAPART_CACHE_GB") or _DEFAULT_LIMIT_GB
    try:
        return float(text)
    except ValueError:
        raise SettingError(
            f"TELLAPART_CACHE_GB is '{text}': give a number of gigabytes, such as 5."
        ) from None

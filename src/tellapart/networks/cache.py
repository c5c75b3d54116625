"""The user's cache of features and other things computed from photos. Deleting it loses only time."""

import math
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from platformdirs import user_cache_path

from tellapart.errors import SettingError, StorageError

_DEFAULT_LIMIT_GB = 10.0
_FLUSH_EVERY_S = 1.0
_LOCK_WAIT_S = 120
_KEYS_PER_QUERY = 500
_KEYS_PER_TRIM = 20_000
_BYTES_BESIDE_A_VALUE = 400  # Its key, three times.
_MEASURE_EVERY_BYTES = 20e6  # Other processes fill it too.
_SHORT_WAIT_S = 2
_REST_AFTER_FAILURE_S = 30

# Dates of use have their own table, so that changing one does not rewrite its value.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS uses (key TEXT PRIMARY KEY, hour INTEGER NOT NULL) WITHOUT ROWID;
"""


def cache_folder() -> Path:
    return Path(os.environ.get("TELLAPART_CACHE") or user_cache_path("tellapart", False)).expanduser()


class Cache:
    """Bytes by key, shared by threads and processes. What was put is saved within a second."""

    def __init__(self, *, started_at: float | None = None, lock_wait_s: float = _LOCK_WAIT_S) -> None:
        """All that one job uses is dated `started_at`, so that its first photos do not look the stalest."""
        self._path = cache_folder() / "cache-1.db"
        self._limit_bytes = _limit_gb() * 1e9
        self._hour = (started_at or time.time()) / 3600
        self._lock = threading.RLock()
        self._unsaved: dict[str, bytes] = {}
        self._used: set[str] = set()
        self._flushed_at = time.monotonic()
        self._room_bytes, self._full = 0.0, False
        with self._guard():
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)  # It holds thumbnails.
            self._database = sqlite3.connect(self._path, timeout=lock_wait_s, check_same_thread=False)
            self._database.executescript(_SCHEMA)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        with self._guard():
            try:
                self._flush()
                if self._bytes_held() > self._limit_bytes:
                    self._trim(used_before=math.inf)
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
            self.save_if_due()

    def offer(self, key: str, value: bytes) -> None:
        """Put it only if that keeps to the cap, at the cost of what this job has not used.

        Dropping its own oldest entries, a job larger than the cap would always be a step behind itself.
        """
        needed = 1.1 * len(value) + _BYTES_BESIDE_A_VALUE
        with self._guard():
            if needed > self._room_bytes and not self._full:
                self._flush()
                if self._bytes_held() + needed > self._limit_bytes:
                    self._trim(used_before=self._hour)
                    self._full = self._bytes_held() + needed > self._limit_bytes
                self._room_bytes = min(self._limit_bytes - self._bytes_held(), _MEASURE_EVERY_BYTES)
            if not self._full:
                self._room_bytes -= needed
                self.put(key, value)

    def save_if_due(self) -> None:
        with self._guard():
            if time.monotonic() - self._flushed_at > _FLUSH_EVERY_S:
                self._flush()

    def _flush(self) -> None:
        unsaved, used, self._unsaved, self._used = self._unsaved, self._used, {}, set()
        try:
            with self._database:
                self._database.executemany("REPLACE INTO entries VALUES (?, ?)", unsaved.items())
                self._database.executemany(
                    "INSERT INTO uses VALUES (?1, ?2) "
                    "ON CONFLICT (key) DO UPDATE SET hour = ?2 WHERE hour < ?2",
                    ((key, self._hour) for key in sorted(used)),
                )
        finally:
            self._flushed_at = time.monotonic()

    def _trim(self, used_before: float) -> None:
        """Drop what was used longest ago. SQLite reuses the freed pages, so the file stops growing.

        Of one job's entries the last go first: the same job, run again, then finds the rest before it
        needs any room.
        """
        query = (
            "SELECT key FROM uses JOIN entries USING (key) WHERE hour < ? "
            f"ORDER BY hour, entries.rowid DESC LIMIT {_KEYS_PER_TRIM}"
        )
        while keys := self._database.execute(query, [used_before]).fetchall():
            with self._database:
                for key in keys:
                    self._database.execute("DELETE FROM entries WHERE key = ?", key)
                    self._database.execute("DELETE FROM uses WHERE key = ?", key)
                    if self._bytes_held() <= 0.9 * self._limit_bytes:
                        return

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


class SpareCache:
    """The cache for work that can do without it. It keeps to the cap throughout, and never fails."""

    def __init__(self, started_at: float | None = None) -> None:
        self._started_at, self._lock = started_at or time.time(), threading.Lock()
        self._cache: Cache | None = None
        self._resting_until = {"read": 0.0, "write": 0.0}

    def get(self, key: str) -> bytes | None:
        self._try("write", Cache.save_if_due)  # Or the keys that were used would pile up.
        return self._try("read", lambda cache: cache.get(key))

    def offer(self, key: str, value: bytes) -> None:
        self._try("write", lambda cache: cache.offer(key, value))

    def close(self) -> None:
        if self._cache:
            with suppress(StorageError):
                self._cache.close()

    def _try(self, kind: str, action: Callable[[Cache], bytes | None]) -> bytes | None:
        """After a failure, such as another process's long lock, it is left alone for a while."""
        if time.monotonic() >= self._resting_until[kind]:
            try:
                with self._lock:  # It is opened on first use.
                    self._cache = self._cache or Cache(started_at=self._started_at, lock_wait_s=_SHORT_WAIT_S)
                return action(self._cache)
            except StorageError:
                self._resting_until[kind] = time.monotonic() + _REST_AFTER_FAILURE_S
        return None


def _limit_gb() -> float:
    text = os.environ.get("TELLAPART_CACHE_GB") or _DEFAULT_LIMIT_GB
    try:
        return float(text)
    except ValueError:
        raise SettingError(
            f"TELLAPART_CACHE_GB is '{text}': give a number of gigabytes, such as 5."
        ) from None

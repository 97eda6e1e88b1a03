"""Entries in SQLite. Whatever goes wrong here is a warning and a miss."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from zlib import crc32

from ...instrument.output import send
from .sharing import is_networked

FORMAT = 1
FILE_NAME = "nestpass-cache.sqlite3"
KEYS_PER_READ = 500

# Uses have a table of their own, so that a hit does not rewrite its entry's pages.
_TABLES = (
    "CREATE TABLE entries (key BLOB NOT NULL UNIQUE, checksum INTEGER, data BLOB)",
    "CREATE TABLE uses (key BLOB PRIMARY KEY, time INTEGER, size INTEGER) WITHOUT ROWID",
)
_LOCK_SECONDS = 10.0
# Eviction frees a little more than it must, so that not every later run evicts again.
_FULLNESS_AFTER_EVICTION = 0.9
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class _OtherFormat(Exception):
    pass


class Store:
    """A folder's database, open only within a call: no connection can cross a fork."""

    def __init__(self, folder: str, capacity: float) -> None:
        self._path = os.path.join(folder, _own_name() if is_networked(folder) else FILE_NAME)
        self._capacity = capacity
        self._warned: set[str] = set()
        self._is_overdue = False  # whether entries were added since the last eviction

    def warn(self, problem: str) -> None:
        # Not a diagnostic, as those are the same with and without a cache.
        if problem not in self._warned:
            self._warned.add(problem)
            send("stderr", f"nestpass: warning: the cache '{self._path}' {problem}\n")

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError, _OtherFormat) as error:
            # SQLite's message may quote damaged bytes, which then fail to decode.
            is_garbled = isinstance(error, UnicodeDecodeError)
            if not is_garbled and getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE:
                self.warn(f"cannot be used: {error}")
                return
            self.warn(f"is damaged, and starts again empty: {error}")
            with suppress(OSError):
                os.remove(self._path)

    def _connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self._path, timeout=_LOCK_SECONDS, isolation_level=None))

    def read(self, keys: list[bytes]) -> dict[bytes, bytes] | None:
        """The entries that are there, and whole; or `None` if the cache is absent or unusable."""
        if not os.path.exists(self._path):
            return None
        found: dict[bytes, bytes] = {}
        with self._surviving(), self._connect() as database:
            database.execute("BEGIN")
            query = "SELECT key, checksum, CAST(data AS BLOB) FROM entries WHERE key IN "
            query += f"({','.join('?' * len(keys))})"
            rows = database.execute(query, keys) if _has_tables(database) else ()
            for key, checksum, data in rows:
                if isinstance(key, bytes) and data and checksum == _checksum(key, data):
                    found[key] = data
                else:
                    self.warn("has damaged entries")
            return found
        return None

    def add(self, entries: dict[bytes, bytes]) -> bool:
        """Add some of a run's entries, if it can. Only `write` knows the hits, and so evicts."""
        self._is_overdue = True
        return self._write(entries, [], False)

    def write(self, entries: dict[bytes, bytes], used: list[bytes]) -> None:
        """In one transaction: add entries, note which others were used, and evict."""
        if entries or used or self._is_overdue:
            self._is_overdue = False
            self._write(entries, used, True)

    def _write(self, entries: dict[bytes, bytes], used: list[bytes], evicts: bool) -> bool:
        now = time.time_ns()
        rows = [(key, _checksum(key, data), data) for key, data in entries.items()]
        with self._surviving():
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with self._connect() as database:
                # Without syncing, the journal still survives a killed process. After a power cut,
                # the entries' checksums reveal any damage.
                database.execute("PRAGMA synchronous = OFF")
                if not _pragma(database, "page_count"):
                    database.execute("PRAGMA auto_vacuum = FULL")
                database.execute("BEGIN IMMEDIATE")
                if not _has_tables(database):
                    for statement in (*_TABLES, f"PRAGMA user_version = {FORMAT}"):
                        database.execute(statement)
                database.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows)
                sizes = [(key, now, len(data)) for key, data in entries.items()]
                database.executemany("REPLACE INTO uses VALUES (?, ?, ?)", sizes)
                times = [(now, key) for key in sorted(used)]  # in the order of the table
                database.executemany("UPDATE uses SET time = ? WHERE key = ?", times)
                if evicts:
                    self._evict(database)
                database.execute("COMMIT")
                return True
        return False

    def _evict(self, database: sqlite3.Connection) -> None:
        """Drop the entries that were used longest ago, until the file fits."""
        while (size := _size(database)) > self._capacity:
            query = "SELECT key, CAST(size AS INTEGER) FROM uses ORDER BY time, size DESC"
            uses = database.execute(query).fetchall()
            share = 1 - self._capacity * _FULLNESS_AFTER_EVICTION / size
            excess = share * sum([weight or 0 for _, weight in uses])
            doomed = []
            for key, weight in uses:
                if excess >= 0:
                    doomed.append((key,))
                    excess -= weight or 0
            database.executemany("DELETE FROM entries WHERE key = ?", doomed)
            if database.executemany("DELETE FROM uses WHERE key = ?", doomed).rowcount <= 0:
                return


def _own_name() -> str:
    """A database name for this machine alone, as SQLite's locks do not hold between machines."""
    host = os.uname().nodename
    plain = "".join([x if x.isalnum() or x in ".-" else "_" for x in host])
    return FILE_NAME.replace(".", f"-{plain}.")


def _checksum(key: bytes, data: bytes) -> int:
    return crc32(data, crc32(key))


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])


def _size(database: sqlite3.Connection) -> int:
    pages = _pragma(database, "page_count") - _pragma(database, "freelist_count")
    return pages * _pragma(database, "page_size")


def _has_tables(database: sqlite3.Connection) -> bool:
    version = _pragma(database, "user_version")
    if version not in (0, FORMAT):
        raise _OtherFormat(f"its format is version {version}, and this release knows {FORMAT}")
    return version == FORMAT

"""What the cache needs of a job whose outcomes it keeps."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from .job import Job
from .results import Outcome


class Memo(Protocol):
    """How the outcomes of one job are kept in the cache."""

    def key(self, task: Any) -> bytes | None:
        """A digest of all that is known to decide the outcome, or `None` to keep nothing."""

    def recall(self, task: Any, entry: bytes) -> Outcome | None:
        """The outcome in an entry, if it still holds. Raises `DamagedEntry`."""

    def in_whole_spans(self, hits: dict[int, Outcome]) -> dict[int, Outcome]:
        """Those recalled outcomes whose whole span was recalled with them, by index."""
        return hits

    def cuts(self) -> frozenset[int]:
        """After the look-ups, the indices of the tasks that should start a new span."""
        return frozenset()

    def early_entry(self, outcome: Outcome) -> bytes | None:
        """The entry for an outcome that has just arrived, if it can be made before the others have.

        `entries` then leaves that one out.
        """

    def entries(self, computed: list[Outcome], recalled: list[Outcome]) -> dict[int, bytes]:
        """The entries for those `computed` outcomes that can be kept, by index."""

    def confirm(self, task: Any, computed: Outcome, entry: bytes | None, earlier: bytes) -> bool:
        """Whether a new entry says what an earlier one did. If not, fail the outcome."""

    def report(self, hits: int, log: Callable[[str], None]) -> None:
        """Log the hits and misses, for `-v`."""


class CachedJob(Job):
    def memo(self, log: Callable[[str], None]) -> Memo | None:
        """`None` if this job goes past the cache."""
        raise NotImplementedError

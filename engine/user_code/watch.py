"""Noticing when a pass changes what a snapshot has seen."""

from __future__ import annotations

import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from .glances import Glance, QuickGlance
from .memos import Answers
from .process_state import ProcessState
from .snapshot import Snapshot, difference
from .subjects import active_watches

_MOST_TIME = 0.01  # the share of the time that looking between tasks may take
_CHEAP = 50e-6  # seconds: a look that takes no longer is made after every task


class Watch:
    """Keeps a snapshot of all that some `roots` reach, but for passes that claim scratch."""

    def __init__(self, roots: list[object], packages: Collection[str]) -> None:
        self._roots = roots.copy()
        self._added: list[object] = []
        self._packages = packages
        self._found = ""
        self._glance_cost = self._answers_cost = self._answers_seen = 0.0
        self.answers = Answers(packages)
        self._take()
        self.answers.change(self.snapshot.memos, False)

    def _take(self) -> None:
        start = time.perf_counter()
        self.snapshot = Snapshot(self._roots + self._added, self._packages, True)
        self._whole: Snapshot | None = None
        self._process = ProcessState()
        self._modules = set(sys.modules)
        self._quick, self._bulk = QuickGlance(self.snapshot), Glance(self.snapshot.bulk)
        self._glanced = self._taken = time.perf_counter()
        self._cost = self._taken - start
        self.is_certain = True
        """Whether the last `check` would have found any change."""

    def whole(self) -> Snapshot:
        """The snapshot, with the passes that claim scratch."""
        if self._whole is None:
            has_more = bool(self.snapshot.scratch or self._added)
            self._whole = (
                Snapshot(self._roots, self._packages, False) if has_more else self.snapshot
            )
        return self._whole

    @property
    def size(self) -> int:
        """The work of a thorough `check` that finds nothing, as a number of bytes to hash."""
        return self.snapshot.size * self.snapshot.is_volatile + self.answers.size

    def check(self, is_thorough: bool = True, proves_memos: bool = True) -> str:
        """A variable that has changed since the last check, if any. The snapshot is then new.

        Unless it `is_thorough`, it looks only as closely as the time since the last look pays for.
        Unless it `proves_memos`, what they have gained is taken to be as their functions made it.
        """
        found = self._check_variables(is_thorough)
        if not self.snapshot.memos:
            return found
        start = time.perf_counter()
        if not (found or is_thorough or _is_due(self._answers_cost, start - self._answers_seen)):
            self.is_certain = False
            return ""
        edited = self.answers.change(self.snapshot.memos, proves_memos and not found)
        self._answers_seen = time.perf_counter()
        self._answers_cost = self._answers_seen - start
        return found or edited

    def _check_variables(self, is_thorough: bool) -> str:
        self.is_certain = False
        is_same = len(sys.modules) == len(self._modules) and self._quick.is_same()
        found, self._found = self._found or self._process.change(), ""
        if is_same and not found and self.snapshot.bulk:
            start = time.perf_counter()
            if not is_thorough and not _is_due(self._glance_cost, start - self._glanced):
                return ""
            is_same = self._bulk.is_same()
            self._glanced = time.perf_counter()
            self._glance_cost = min(self._glance_cost or 1.0, self._glanced - start)
        if is_same and not found:
            self.is_certain = not self.snapshot.is_volatile
            if self.is_certain or not (
                is_thorough or self._cost < (time.perf_counter() - self._taken) * _MOST_TIME
            ):
                return ""
        old, modules = self.snapshot, self._modules
        self._take()
        return found or _change(old, self.snapshot, modules)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """What changes meanwhile is no write."""
        self._found = self.check()
        try:
            yield
        finally:
            self._take()
            self.answers.change(self.snapshot.memos, False)

    def add(self, root: object) -> None:
        """Watch this too. It is no part of the `whole`, as workers make their own."""
        if not any(each is root for each in self._added):
            with self.paused():
                self._added.append(root)

    def __enter__(self) -> None:
        active_watches().append(self)

    def __exit__(self, *exception: object) -> None:
        active_watches().remove(self)


def _is_due(cost: float, elapsed: float) -> bool:
    return cost <= max(_CHEAP, elapsed * _MOST_TIME)


def _change(old: Snapshot, new: Snapshot, modules: set[str]) -> str:
    """An import adds variables. That is a write only if a pass could have changed those since."""
    if any(new.digests.get(name, digest) != digest for name, digest in old.digests.items()):
        return difference(old.digests, new.digests)
    if len(sys.modules) == len(modules):
        return difference(old.digests, new.digests)
    for name, module in new.modules.items():
        if name not in modules and any((id(vars(module)), x) in new.mutable for x in vars(module)):
            return f"module `{name}`, which it imports while it runs"
    return ""

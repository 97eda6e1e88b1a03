"""Noticing when a pass changes what a snapshot has seen."""

from __future__ import annotations

import sys
import time
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from .glances import Glance
from .process_state import ProcessState
from .snapshot import Snapshot, difference
from .subjects import active_watches

if TYPE_CHECKING:
    from .answers import Answers

_HOPED_RATE = 1e10  # bytes hashed in a second, until a check has been timed


class Watch:
    """Keeps a snapshot of all that some `roots` reach, but for passes that claim scratch."""

    def __init__(self, roots: list[object], packages: Collection[str]) -> None:
        self._roots = roots.copy()
        self._added: list[object] = []
        self._packages = packages
        self._found = ""
        self._answers: Answers | None = None
        self._take()
        self.accept_memos()
        self._costs = deque([self.size / _HOPED_RATE], 3)

    def _take(self) -> None:
        self.snapshot = Snapshot(self._roots + self._added, self._packages, True)
        self._whole: Snapshot | None = None
        self._process = ProcessState()
        self._modules = set(sys.modules)
        self._glance = Glance(self.snapshot)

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
        """The work of a `check` that finds nothing, as a number of bytes to hash."""
        return self._glance.size + (0 if self._answers is None else self._answers.size)

    @property
    def cost(self) -> float:
        """The seconds that a `check` takes: the least of the last few, so that no hiccup counts."""
        return min(self._costs)

    def check(self, proves_memos: bool = True, has_spoken: bool = False) -> str:
        """A variable that has changed since the last check, if any. The snapshot is then new.

        Unless it `proves_memos`, what they have gained is taken to be as their functions made it.
        `has_spoken` says that something was printed or emitted since, perhaps by one of those.
        """
        start = time.perf_counter()
        found = self._check_variables()
        edited = self._check_memos(proves_memos and not found, has_spoken)
        self._costs.append(time.perf_counter() - start)
        return found or edited

    def accept_memos(self) -> None:
        """What they have gained since the last check is no work of a task's."""
        self._check_memos(False, False)

    def _check_memos(self, proves_new: bool, has_spoken: bool) -> str:
        if not self.snapshot.memos or self.snapshot.stays_here:
            return ""
        from .answers import Answers

        answers = self._answers = self._answers or Answers(self._packages)
        calls = answers.second_calls
        edited = answers.change(self.snapshot, proves_new, has_spoken)
        again = self._check_variables() if answers.second_calls != calls else ""
        return edited or again

    def _check_variables(self) -> str:
        found, self._found = self._found or self._process.change(), ""
        is_same = not found and self._glance.is_same()
        if is_same and len(sys.modules) == len(self._modules):
            return ""
        old, modules = self.snapshot, self._modules
        try:
            self._take()
        except (KeyError, RuntimeError):
            return found or "a variable that another thread is changing too"
        if is_same:
            return _change_by_import(old, self.snapshot, modules)
        return found or difference(old.digests, self.snapshot.digests)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """What changes meanwhile is no write."""
        self._found = self.check()
        try:
            yield
        finally:
            self._take()
            self.accept_memos()

    def add(self, root: object) -> None:
        """Watch this too. It is no part of the `whole`, as workers make their own."""
        if not any(each is root for each in self._added):
            with self.paused():
                self._added.append(root)

    def __enter__(self) -> None:
        active_watches().append(self)

    def __exit__(self, *exception: object) -> None:
        active_watches().remove(self)


def _change_by_import(old: Snapshot, new: Snapshot, modules: set[str]) -> str:
    """An import adds variables. That is a write only if a pass could have changed those since."""
    if any(new.digests.get(name, digest) != digest for name, digest in old.digests.items()):
        return difference(old.digests, new.digests)
    for name, module in new.modules.items():
        if name not in modules and any((id(vars(module)), x) in new.mutable for x in vars(module)):
            return f"module `{name}`, which it imports while it runs"
    return ""

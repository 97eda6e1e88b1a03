"""A worker's copy of a job's subject, and the proof that it sees what the coordinator sees."""

from __future__ import annotations

import os
from collections.abc import Callable
from copy import deepcopy
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from ...ir import Context
from ..errors import CannotCross
from .description import UserCode
from .subjects import Subject, inherited

if TYPE_CHECKING:
    from .inputs import Recorder
    from .watch import Watch


class Copy:
    """What a worker has `built` from its copy of a subject, and keeps from one job to the next."""

    def __init__(self, built: Any, code: UserCode | None, is_near: bool) -> None:
        self.built = built
        self.code = code
        self.is_near = is_near
        """Whether it shares the coordinator's globals, so that a write cannot be taken back."""
        self.watch: Watch | None = None if code is None or not code.is_watched else code.watch
        self._first = None if self.watch is None else self.watch.snapshot.digest

    @property
    def recorder(self) -> Recorder | None:
        return None if self.code is None else self.code.recorder

    def is_unchanged(self) -> bool:
        watch = self.watch
        return watch is None or (not watch.check() and watch.snapshot.digest == self._first)


class Expectation(NamedTuple):
    """What the coordinator has. There are no `digests` if the subject needs no observing."""

    serial: object
    digest: bytes
    digests: dict[str, bytes]
    packages: set[str]
    imports: tuple[str, ...]
    is_watched: bool
    is_ours_alone: bool = True
    scratch_code: frozenset[tuple[str, str]] = frozenset()

    @staticmethod
    def of(code: UserCode) -> Expectation:
        if code.is_stock:
            return Expectation(code.subject.serial, b"", {}, set(), (), False)
        from .effects import name_of

        present = code.snapshot()
        # Operations are equal only by identity, which no digest shows, so no earlier copy will do.
        digest = present.digest + os.urandom(8) * present.holds_ir
        seen = (digest, present.digests, code.packages, code.imports())
        rest = (code.is_watched, code.is_ours_alone, frozenset(map(name_of, code.scratch_code())))
        return Expectation(code.subject.serial, *seen, *rest)

    @property
    def key(self) -> object:
        return self.serial, self.digest

    def inherited(self) -> Any:
        """In a forked worker, the subject's value."""
        found = inherited(self.serial)
        if found is None:
            raise CannotCross("it was made after the worker started")
        return found.value

    def import_modules(self) -> None:
        for name in self.imports:
            import_module(name)

    def copy(
        self,
        value: Any,
        hooks: list[type],
        context: Context,
        build: Callable[[Any], object],
        is_near: bool,
    ) -> Copy:
        """Build on a copy of the subject's `value`. Raises `CannotCross` if that differs."""
        built = build(value)
        if not self.digests:
            return Copy(built, None, is_near)
        from .snapshot import difference

        code = UserCode(Subject(value), self.is_ours_alone, context, hooks)
        code.packages, code.is_watched = self.packages, self.is_watched
        snapshot = code.snapshot()
        theirs, own = self.digests, snapshot.digests
        if is_near:  # all else is shared, and `initialize` may just have changed it
            theirs, own = (
                {name: x for name, x in each.items() if name.startswith("`self.")}
                for each in (theirs, own)
            )
        is_exempt = not self.is_watched or (is_near and snapshot.has_locks)
        if not is_exempt and (variable := difference(theirs, own)):
            raise CannotCross(f"it differs from this process in {variable}")
        return Copy(built, code, is_near)


def copy_for_thread(code: UserCode, build: Callable[[Any], object]) -> Copy:
    """The passes are copied. What they share with globals stays shared."""
    try:
        value = deepcopy(code.subject.value, {} if code.is_stock else code.snapshot().shared.copy())
    except Exception as error:
        raise CannotCross(f"a pass cannot be copied ({type(error).__name__}: {error})") from None
    return Expectation.of(code).copy(value, code.hooks, code.context, build, True)

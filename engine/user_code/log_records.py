"""Records of Python's `logging`, whose handlers are those of the coordinator alone.

So a worker process has the coordinator's levels, and gives back a task that makes a record. Such a
task is not cached either.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, wraps
from threading import local
from typing import Any

from ...ir.core.guards import current_reads
from ..errors import NeedsCoordinator

_THREAD = local()

Levels = tuple[int, dict[str, tuple[int, bool]]]
"""What `logging.disable` has set, and the level and `disabled` of each logger that has either."""


def levels() -> Levels | None:
    """`None` if nothing has imported `logging`."""
    logging = sys.modules.get("logging")
    if logging is None:
        return None
    manager = logging.root.manager
    loggers = [x for x in manager.loggerDict.copy().values() if isinstance(x, logging.Logger)]
    named = {x.name: (x.level, x.disabled) for x in loggers if x.level or x.disabled}
    return manager.disable, dict(sorted(named.items())) | {"": (logging.root.level, False)}


def adopt_levels(wanted: Levels) -> None:
    import logging

    own = levels()
    if own is not None and own != wanted:
        logging.disable(wanted[0])
        for name, (level, is_disabled) in (dict.fromkeys(own[1], (0, False)) | wanted[1]).items():
            logging.getLogger(name).setLevel(level)
            logging.getLogger(name).disabled = is_disabled


@contextmanager
def withholding_records(gives_back: bool) -> Iterator[None]:
    """Unless a record `gives_back` the task, it is dropped.

    That is for work that was done before, such as a worker's imports and `initialize`.
    """
    observe_records()
    outer, _THREAD.gives_back = getattr(_THREAD, "gives_back", None), gives_back
    try:
        yield
    finally:
        _THREAD.gives_back = outer


def observe_records() -> None:
    """Until `logging` is imported it has no handlers, and records go to the captured stderr."""
    if "logging" in sys.modules:
        _wrap_handle(sys.modules["logging"].Logger)


@cache
def _wrap_handle(kind: Any) -> None:
    handle = kind.handle

    @wraps(handle)
    def observed(logger: Any, record: Any) -> None:
        why = f"a pass logs to '{logger.name}'. Use `state.log`, or raise that logger's level"
        gives_back, reads = getattr(_THREAD, "gives_back", None), current_reads()
        if gives_back:
            raise NeedsCoordinator(why)
        if reads is not None:
            reads.refusal = why
        if gives_back is None:
            handle(logger, record)

    kind.handle = observed

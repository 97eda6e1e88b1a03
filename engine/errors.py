"""The exceptions that the engine raises, and how it reports those that passes raise."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from ..ir import Diagnostic, Operation
from ..ir.errors import DiagnosticError

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_OUR_FOLDERS = tuple(
    os.path.join(root, folder, "")
    for root in (_PACKAGE, "nestpass", os.path.join("build", "stage", "nestpass"))
    for folder in ("ir", "instrument", "engine")
)


class PassFailure(DiagnosticError):
    """A pass failed. `diagnostics` holds the errors, which the handlers have had too."""


class ReportedFailure(PassFailure):
    """Unwinds a pass after a failure that has said all there is to say."""


class PipelineError(ValueError):
    """A pipeline, an option or a plugin is wrong."""


class ClusterError(RuntimeError):
    """A Dask cluster cannot be reached or used."""


class CannotCross(Exception):
    """Something cannot reach a worker. Nothing has changed, so the tasks can run here instead."""


class StateChanged(CannotCross):
    """A pass has changed a variable in a worker, where that is lost. The message names it."""


class NeedsCoordinator(BaseException):
    """A pass asked a worker for something that could not be sent to it."""


class TimedOut(BaseException):
    """Stops a pass in the coordinator that has outlasted the task timeout."""


class _Rebuilt(NamedTuple):
    """Pickles as an exception whose `__init__` does not take its own `args`."""

    error: BaseException

    def __reduce__(self) -> tuple[Any, ...]:
        return _without_init, (type(self.error), self.error.args), vars(self.error)


def _without_init(kind: type[BaseException], args: tuple[object, ...]) -> BaseException:
    return kind.__new__(kind, *args)


def portable_exception(error: BaseException) -> object:
    """What unpickles as the exception, without its frames; or else as one that names it."""
    import pickle

    for each in (error, _Rebuilt(error)):
        with suppress(Exception):
            copy = pickle.loads(pickle.dumps(each))
            if each is not error or str(copy) == str(error):
                return each
    return RuntimeError(f"{type(error).__qualname__}: {error}")


def suggest(name: str, known: Iterable[str]) -> str:
    """`; did you mean 'x'?`, if something is near."""
    from difflib import get_close_matches

    near = get_close_matches(name, list(known), 1)
    return f"; did you mean '{near[0]}'?" if near else ""


def _forget_outer_context(error: BaseException) -> None:
    """An exception that a caller of ours is handling has nothing to do with the pass."""
    import traceback

    live = {frame for frame, _ in traceback.walk_stack(sys._getframe())}
    seen: set[int] = set()
    link: BaseException | None = error
    while link is not None and id(link) not in seen:
        seen.add(id(link))
        trace = None if link.__context__ is None else link.__context__.__traceback__
        if trace is not None and trace.tb_frame in live:
            link.__context__ = None
        link = link.__cause__ or link.__context__


def exception_diagnostic(error: BaseException, culprit: str, op: Operation) -> Diagnostic:
    """An error that names who raised what on which operation, with the author's frames only."""
    import traceback

    symbol = "" if op.symbol_name is None else f" @{op.symbol_name}"
    if isinstance(error, MemoryError):
        message = f"{culprit} ran out of memory on '{op.name}'{symbol}"
        return Diagnostic("error", message, op.location)
    _forget_outer_context(error)
    trace = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = trace
    while link is not None:
        link.stack[:] = [each for each in link.stack if not each.filename.startswith(_OUR_FOLDERS)]
        link = link.__cause__ or link.__context__
    message = f"{culprit} raised {type(error).__name__} on '{op.name}'{symbol}: {error}"
    note = Diagnostic("note", "".join(trace.format()).rstrip("\n"), op.location)
    return Diagnostic("error", message, op.location, [note] if trace.stack else [])

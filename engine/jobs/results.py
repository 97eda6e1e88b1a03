"""What a task gives back."""

from __future__ import annotations

from typing import Any, Final, TypeAlias

from ...instrument import Instrumentation
from ...ir import Diagnostic, Location, ParseError
from ..errors import portable_exception


class Unchanged:
    """The task left its subject as it was."""

    def __reduce__(self) -> str:
        return "UNCHANGED"


class InPlace:
    """The subject has changed, and is still itself. `change` is `None` if it shows that already."""

    def __init__(self, change: Any) -> None:
        self.change = change

    def __reduce__(self) -> tuple[Any, ...]:
        return InPlace, (self.change,)


class Replaced:
    """Something else takes the subject's place. `new` is `None` if the task itself holds that."""

    def __init__(self, new: Any) -> None:
        self.new = new

    def __reduce__(self) -> tuple[Any, ...]:
        return Replaced, (self.new,)


UNCHANGED: Final = Unchanged()

Effect: TypeAlias = Unchanged | InPlace | Replaced


class Failed:
    """The task failed. `left` is the state in which it left its subject."""

    def __init__(
        self,
        reason: str,
        left: Effect,
        is_fatal: bool = False,
        bad_input: ParseError | None = None,
        cause: BaseException | None = None,
    ) -> None:
        self.reason = reason
        # The exception that a pass has raised, if any.
        self.cause = cause
        self.left = left
        self.is_fatal = is_fatal  # later tasks are cancelled, as when a worker has died
        self.bad_input = bad_input  # all tasks are cancelled, and only this is reported

    def __reduce__(self) -> tuple[Any, ...]:
        cause = None if self.cause is None else portable_exception(self.cause)
        return Failed, (self.reason, self.left, self.is_fatal, self.bad_input, cause)


Result: TypeAlias = Unchanged | InPlace | Replaced | Failed


class Outcome:
    """A task's result, and all that it said. Whoever made the tasks applies these in order."""

    def __init__(self, index: int, result: Result = UNCHANGED) -> None:
        self.index = index
        self.result = result
        self.events: list[Any] = []
        self.twins: list[Instrumentation] = []
        self.report: Any = None  # whatever else this kind of job needs to know
        self.wrote = ""  # a variable of the user's that the task may have changed in this process
        # For the cache: the indices of its span, unless it is alone there. See `spans.py`.
        self.span: range | None = None

    @property
    def ok(self) -> bool:
        return not isinstance(self.result, Failed)

    @property
    def effect(self) -> Effect:
        """What became of the subject, whether or not the task failed."""
        result = self.result
        return result.left if isinstance(result, Failed) else result

    @property
    def bad_input(self) -> ParseError | None:
        result = self.result
        return result.bad_input if isinstance(result, Failed) else None

    def set_effect(self, effect: Effect) -> None:
        result = self.result
        if isinstance(result, Failed):
            result.left = effect
        else:
            self.result = effect

    def fail(self, reason: str, is_fatal: bool = False) -> None:
        self.result = Failed(reason, self.effect, is_fatal, self.bad_input)

    def report_error(self, problem: str, location: Location, is_fatal: bool) -> None:
        """Fail, with an error that says why."""
        self.fail(problem, is_fatal)
        self.events.append(Diagnostic("error", problem, location))

    def ends_run(self, fail_fast: bool) -> bool:
        """Whether the tasks that come later in order are cancelled."""
        result = self.result
        if not isinstance(result, Failed):
            return False
        return fail_fast or result.is_fatal or result.bad_input is not None

    def __reduce__(self) -> tuple[Any, ...]:
        """Each object costs to pickle, also an empty list, and most outcomes say little."""
        result, said = self.result, None
        if self.events or self.twins or self.span is not None:
            said = (self.events, self.twins, self.span)
        if isinstance(result, InPlace):
            return _outcome, (self.index, None, result.change, said, self.report)
        return _outcome, (self.index, result, None, said, self.report)


def _outcome(index: int, result: Result | None, change: Any, said: Any, report: Any) -> Outcome:
    made = Outcome(index, result or InPlace(change))
    made.report = report
    if said is not None:
        made.events, made.twins, made.span = said
    return made

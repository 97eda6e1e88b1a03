"""Actions: steps that a handler can watch, wrap or skip."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from ..ir import Block, Operation, Region, Value
from .hooks import Instrumentation


class Action:
    """A step of a transformation. Subclasses set `tag`, and may add fields and a description."""

    tag: ClassVar[str] = "action"

    def __init__(self, *ir: Operation | Region | Block | Value) -> None:
        self.ir = ir

    @property
    def description(self) -> str:
        return f"`{self.tag}`"


class PassExecution(Action):
    """One pass running on one operation."""

    tag = "pass-execution"

    def __init__(self, op: Operation, name: str, display_name: str) -> None:
        super().__init__(op)
        self.op = op
        self.name = name
        self.display_name = display_name

    @property
    def description(self) -> str:
        return f"`{self.tag}` running `{self.display_name}` on Operation `{self.op.name}`"


Handler = Callable[[Any, Callable[[], None]], object]
"""Gets an action and its callback. It calls that, or does not, or returns `NotImplemented`."""


def dispatch(
    action: Action,
    transform: Callable[[], object],
    handlers: Sequence[tuple[type[Action], Handler]],
    observers: Sequence[Instrumentation],
) -> bool:
    """Offer an action to the handlers, newest first, and return whether it ran."""
    ran = False

    def run() -> None:
        nonlocal ran
        ran = True
        for observer in observers:
            observer.before_action(action)
        try:
            transform()
        finally:
            for observer in reversed(observers):
                observer.after_action(action)

    for kind, handler in reversed(handlers):
        if isinstance(action, kind) and (handler(action, run) is not NotImplemented or ran):
            break
    else:
        run()
    if not ran:
        for observer in observers:
            observer.action_skipped(action)
    return ran


def observes_actions(instrumentation: Instrumentation) -> bool:
    hooks = ("before_action", "after_action", "action_skipped")
    kind = type(instrumentation)
    return any(getattr(kind, hook) is not getattr(Instrumentation, hook) for hook in hooks)

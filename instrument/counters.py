"""Debug counters: run only some of the actions with a tag, to bisect a fault."""

from __future__ import annotations

from collections.abc import Callable

from .actions import Action


class _Counter:
    def __init__(self) -> None:
        self.seen = 0
        self.skip = 0
        self.count = -1


class DebugCounter:
    """An action handler that numbers actions in serial order. It declines tags it has no limit for.

    `DebugCounter("apply-pattern-skip=3,apply-pattern-count=2")` runs the fourth and fifth only.
    A negative value means no limit. Raises `ValueError` for other text.
    """

    def __init__(self, settings: str = "") -> None:
        self._counters: dict[str, _Counter] = {}
        for setting in filter(None, settings.split(",")):
            name, _, value = setting.partition("=")
            tag, _, field = name.rpartition("-")
            is_number = value.removeprefix("-").isdecimal()
            if not tag or field not in ("skip", "count") or not is_number:
                raise ValueError(f"a debug counter is TAG-skip=N or TAG-count=N, not '{setting}'")
            setattr(self._counters.setdefault(tag, _Counter()), field, int(value))

    def __call__(self, action: Action, transform: Callable[[], None]) -> object:
        counter = self._counters.get(action.tag)
        if counter is None:
            return NotImplemented
        counter.seen += 1
        number = counter.seen - counter.skip
        if counter.skip < 0 or (number > 0 and (counter.count < 0 or number <= counter.count)):
            transform()
        return None

    def report(self) -> str:
        """For each tag, the actions seen and the two limits."""
        rows = sorted(self._counters.items())
        return "DebugCounter counters:\n" + "".join(
            f"{tag:<32}: {{{each.seen},{each.skip},{each.count}}}\n" for tag, each in rows
        )

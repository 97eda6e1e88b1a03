"""Lazy, cached analyses of one operation, and their invalidation."""

from __future__ import annotations

from typing import Any, TypeVar, cast

from ...instrument import Instrumentation
from ...ir import IsolationError, Operation
from ...ir.core import describe
from ...ir.core.guards import current_reads
from ..errors import NeedsCoordinator

T = TypeVar("T")


class Withheld:
    """Stands in a worker for an ancestor's analysis that could not be sent."""

    def __init__(self, why: str) -> None:
        self.why = why

    def __reduce__(self) -> tuple[Any, ...]:
        return Withheld, (self.why,)


def _takes_manager(kind: Any) -> bool:
    """Whether an analysis is built as `Cls(op, analyses)`."""
    code = getattr(kind.__init__, "__code__", None)
    return code is not None and code.co_argcount > 2


def note_asking_ancestors() -> None:
    """Tell the cache that the result may depend on an ancestor's analyses."""
    reads = current_reads()
    if reads is not None:
        reads.asks_ancestors = True


class AnalysisManager:
    """The analyses of one operation.

    An analysis is a class, built as `Cls(op)`, or as `Cls(op, analyses)` if it asks for others.
    It is dropped after a pass that does not preserve it, or along with one that it asked for.
    Define `is_invalidated(self, preserved)` to decide from the set of preserved classes yourself.
    """

    def __init__(
        self, op: Operation, parent: AnalysisManager | None, hooks: list[Instrumentation]
    ) -> None:
        self._op = op
        self._parent = parent
        self._hooks = hooks
        self._results: dict[type, Any] = {}
        self._needs: dict[type, list[tuple[AnalysisManager, type]]] = {}
        self._children: dict[Operation, AnalysisManager] = {}
        # The analyses under construction, shared with the managers of operations inside.
        self._building: list[tuple[AnalysisManager, type]] = []

    def analysis(self, kind: type[T], op: Operation | None = None) -> T:
        """The analysis of this operation, or of `op` inside it, computed unless it is cached."""
        holder = self if op is None or op is self._op else self._child(op)
        if kind not in holder._results:
            holder._compute(kind)
        return cast(T, self._use(holder, kind))

    def cached_analysis(self, kind: type[T], op: Operation | None = None) -> T | None:
        """The analysis of this operation, of one inside it or of an ancestor, if it is cached."""
        holder: AnalysisManager | None = self
        if op is not None and op is not self._op:
            holder = self._children.get(op) or self._ancestor(op)
        if holder is None or kind not in holder._results:
            return None
        return cast(T, self._use(holder, kind))

    def cached_parent_analysis(self, kind: type[T]) -> T | None:
        """The cached analysis of the nearest ancestor that has one. None is ever computed."""
        holder = self._parent
        while holder is not None and kind not in holder._results:
            holder = holder._parent
        return None if holder is None else cast(T, self._use(holder, kind))

    def _ancestor(self, op: Operation) -> AnalysisManager | None:
        holder = self._parent
        while holder is not None and holder._op is not op:
            holder = holder._parent
        return holder

    def _child(self, op: Operation) -> AnalysisManager:
        child = self._children.get(op)
        if child is None:
            if not self._op.is_ancestor_of(op):
                raise IsolationError(
                    f"cannot compute an analysis of {describe(op)}, which is outside the anchor"
                )
            child = self._children[op] = AnalysisManager(op, self, self._hooks)
            child._building = self._building
        return child

    def _use(self, holder: AnalysisManager, kind: type) -> object:
        result = holder._results[kind]
        if isinstance(result, Withheld):
            raise NeedsCoordinator(f"analysis {kind.__name__} cannot be sent: {result.why}")
        if self._building:
            user, user_kind = self._building[-1]
            user._needs.setdefault(user_kind, []).append((holder, kind))
        return result

    def _compute(self, kind: Any) -> None:
        if (self, kind) in self._building:
            raise RecursionError(f"analysis {kind.__name__} depends on itself")
        for hook in self._hooks:
            hook.before_analysis(kind, self._op)
        takes_manager = _takes_manager(kind)
        if takes_manager:  # it may ask that for anything
            note_asking_ancestors()
        self._building.append((self, kind))
        self._needs.pop(kind, None)
        try:
            self._results[kind] = kind(self._op, self) if takes_manager else kind(self._op)
        finally:
            self._building.pop()
            for hook in reversed(self._hooks):
                hook.after_analysis(kind, self._op)

    def _family(self) -> list[AnalysisManager]:
        family = [self]
        for child in self._children.values():
            family.extend(child._family())
        return family


def invalidate(manager: AnalysisManager, preserved: set[type] | None) -> None:
    """Drop what a pass has not preserved, here and inside, and all that was built on that."""
    if not manager._results and not manager._children:
        return
    kept, family = preserved or set(), manager._family()
    for holder in family:
        for kind, result in list(holder._results.items()):
            decide = getattr(result, "is_invalidated", None)
            if holder._op.is_erased or (decide(kept) if decide else kind not in kept):
                del holder._results[kind]
    dropped = True
    while dropped:
        dropped = False
        for holder in family:
            for kind in list(holder._results):
                if any(need not in x._results for x, need in holder._needs.get(kind, [])):
                    del holder._results[kind]
                    dropped = True
    manager._children = {op: x for op, x in manager._children.items() if x._results or x._children}


def clear_analyses(manager: AnalysisManager) -> None:
    if manager._results or manager._children:
        manager._results, manager._needs, manager._children = {}, {}, {}


def forget_child(manager: AnalysisManager, op: Operation) -> None:
    manager._children.pop(op, None)


def successor_of(manager: AnalysisManager, op: Operation) -> AnalysisManager:
    """An empty manager for an operation that takes the place of this one's."""
    clear_analyses(manager)
    return AnalysisManager(op, manager._parent, manager._hooks)


def ancestry_of(manager: AnalysisManager | None) -> list[tuple[Operation, dict[type, Any]]]:
    """The cached analyses of a manager's operation and its ancestors, outermost first."""
    levels: list[tuple[Operation, dict[type, Any]]] = []
    while manager is not None:
        levels.append((manager._op, manager._results))
        manager = manager._parent
    return levels[::-1]


def from_ancestry(levels: list[tuple[Operation, dict[type, Any]]]) -> AnalysisManager | None:
    manager: AnalysisManager | None = None
    for op, results in levels:
        manager = AnalysisManager(op, manager, [])
        manager._results = results
    return manager

"""Whether an analysis that was kept says what a new one does."""

from __future__ import annotations

from collections import deque
from collections.abc import Container
from math import isnan
from types import MethodType
from typing import Any

from ...ir import Dominance, Operation, SymbolTable
from ...ir.dominance import has_same_trees
from ...ir.symbols import has_same_symbols
from .liveness import Liveness
from .manager import AnalysisManager

_IR = Operation.__module__.rsplit(".", 2)[0] + "."

_Pairs = list[tuple[Any, Any]]


def outdated(manager: AnalysisManager, kinds: Container[type]) -> list[type]:
    """Those of these kinds whose cached analysis, here or inside, differs from a new one."""
    return [
        kind
        for holder in manager._family()
        for kind, kept in holder._results.items()
        if kind in kinds and not holder._op.is_erased
        if not agrees(kept, AnalysisManager(holder._op, holder._parent, []).analysis(kind))
    ]


def agrees(kept: object, fresh: object) -> bool:
    """Compare by `==` where a class defines it, and else field by field."""
    pending: _Pairs = [(kept, fresh)]
    seen: dict[tuple[int, int], object] = {}  # the values keep those ids taken
    while pending:
        old, new = pair = pending.pop()
        if old is not new and seen.setdefault((id(old), id(new)), pair) is pair:
            parts = _parts(old, new) if type(old) is type(new) else False
            if isinstance(parts, list):
                pending += parts
            elif not parts:
                return False
    return True


def _parts(kept: Any, fresh: Any) -> _Pairs | bool:
    """Whether two objects of one class agree, or the pairs on which that depends."""
    # These two work a region out only when asked about it.
    if isinstance(kept, Dominance):
        return has_same_trees(kept, fresh)
    if isinstance(kept, Liveness):
        blocks = [x for op in kept._op.walk() for region in op.regions for x in region.blocks]
        return [(kept._blocks[each], fresh._of(each)) for each in blocks if each in kept._blocks]
    if isinstance(kept, SymbolTable):
        return has_same_symbols(kept, fresh)
    if isinstance(kept, AnalysisManager):
        return True
    if isinstance(kept, dict):
        return kept.keys() == fresh.keys() and [(kept[key], fresh[key]) for key in kept]
    if isinstance(kept, (list, tuple, deque)):
        return len(kept) == len(fresh) and list(zip(kept, fresh, strict=True))
    if isinstance(kept, float):
        return bool(kept == fresh) or (isnan(kept) and isnan(fresh))
    if isinstance(kept, MethodType):
        return kept.__func__ is fresh.__func__ and [(kept.__self__, fresh.__self__)]
    kind = type(kept)
    if hasattr(kind, "tolist"):  # an array, whose `==` gives another
        return [(kept.tolist(), fresh.tolist())]
    if kind.__module__.startswith(_IR) or any("__eq__" in vars(x) for x in kind.__mro__[:-1]):
        return bool(kept == fresh)
    if kind is object or isinstance(kept, type):  # these mean only their identity
        return False
    return [(object.__getstate__(kept), object.__getstate__(fresh))]

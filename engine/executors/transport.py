"""How tasks and outcomes cross between processes: headers once, then flat bodies both ways."""

from __future__ import annotations

import io
import pickle
from typing import Any

from ...ir import Dominance, Operation, PostDominance, SymbolTable
from ...ir.text.source import Source
from ..analyses.manager import AnalysisManager, Withheld

# These cost less to compute again than to send.
_REBUILT = (Dominance, PostDominance, SymbolTable)


class Link:
    """Pickles for one end of a connection. Sources and scene operations go by reference."""

    def __init__(self) -> None:
        self.sources: dict[str, Source] = {}
        self.ops: list[Operation] = []
        self.numbers: dict[Operation, int] = {}

    def dumps(self, message: object) -> bytes:
        buffer = io.BytesIO()
        pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
        pickler.dispatch_table = {Source: self._reduce_source, Operation: self._reduce_op}
        pickler.dump(message)
        return buffer.getvalue()

    def _reduce_source(self, source: Source) -> tuple[Any, ...]:
        self.sources[source.identity] = source
        return _by_reference, (source.identity,)

    def _reduce_op(self, op: Operation) -> tuple[Any, ...]:
        return (_by_reference, (self.numbers[op],)) if op in self.numbers else op.__reduce__()

    def loads(self, data: bytes) -> Any:
        return _Loader(data, self).load()

    def set_scene(self, ops: list[Operation]) -> None:
        self.ops = ops
        self.numbers = {op: number for number, op in enumerate(ops)}


def _by_reference(key: str | int) -> Any:
    raise pickle.UnpicklingError("only a Link can resolve this")


class _Loader(pickle.Unpickler):
    def __init__(self, data: bytes, link: Link) -> None:
        super().__init__(io.BytesIO(data))
        self._link = link

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) != (__name__, _by_reference.__name__):
            return super().find_class(module, name)
        link = self._link
        return lambda key: link.sources[key] if isinstance(key, str) else link.ops[key]


def pack_analyses(manager: AnalysisManager | None, link: Link) -> list[Any]:
    """The ancestors' cached analyses, outermost first. Each is pickled alone, or withheld."""
    levels: list[Any] = []
    while manager is not None:
        rows = []
        for kind, result in manager._results.items():
            try:
                rows.append(link.dumps((kind, None if kind in _REBUILT else result)))
            except Exception as error:
                rows.append(link.dumps((kind, str(error), None)))
        levels.insert(0, (link.numbers[manager._op], rows))
        manager = manager._parent
    return levels


def unpack_analyses(levels: list[Any], link: Link) -> AnalysisManager | None:
    manager: AnalysisManager | None = None
    for number, rows in levels:
        manager = AnalysisManager(link.ops[number], manager, [])
        for row in rows:
            kind, result, *withheld = link.loads(row)
            if withheld:
                result = Withheld(result)
            manager._results[kind] = kind(manager._op) if kind in _REBUILT else result
    return manager

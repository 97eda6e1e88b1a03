"""Pickling between the coordinator and a worker, where large or shared things go by reference."""

from __future__ import annotations

import io
import pickle
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...ir import Context, Operation
from ...ir.blobs import Blob
from ...ir.body import Source
from ...ir.body.lending import Loans, lent

if TYPE_CHECKING:
    from ..user_code.copies import Copy


class Link:
    """Pickles for one end of a connection. Sources and the headers around go by reference."""

    def __init__(self) -> None:
        self.sources: dict[str, Source] = {}
        self.loans = Loans()
        self.ops: list[Operation] = []
        self.numbers: dict[Operation, int] = {}
        self.pack_surroundings: Callable[[], object] | None = None
        """Packs `ops`, for a worker that was not forked with them."""
        self.packed_surroundings = b""
        """In a worker: that, or nothing if its `ops` are the coordinator's own."""
        self.adopt: Callable[[Context, Callable[[Any], object]], Copy]
        """In a worker: gets its copy of the job's subject, and has a function build on that."""

    def dumps(self, message: object) -> bytes:
        buffer = io.BytesIO()
        pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
        pickler.dispatch_table = self.reducers()
        pickler.dump(message)
        return buffer.getvalue()

    def reducers(self) -> dict[type, Callable[[Any], Any]]:
        return {Source: self._reduce_source, Operation: self._reduce_op, Blob: self.loans.reduce}

    def _reduce_source(self, source: Source) -> tuple[Any, ...]:
        self.sources[source.identity] = source
        self.loans.add_source(source)
        return _by_reference, (source.identity,)

    def _reduce_op(self, op: Operation) -> tuple[Any, ...]:
        return (_by_reference, (self.numbers[op],)) if op in self.numbers else op.__reduce__()

    def loads(self, data: bytes) -> Any:
        return _Loader(data, self).load()

    def set_surroundings(self, ops: list[Operation]) -> None:
        self.ops = ops
        self.numbers = {op: number for number, op in enumerate(ops)}


def _by_reference(key: str | int) -> Any:
    raise pickle.UnpicklingError("only a Link can resolve this")


class _Loader(pickle.Unpickler):
    def __init__(self, data: bytes, link: Link) -> None:
        super().__init__(io.BytesIO(data))
        self._link = link

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (lent.__module__, lent.__name__):
            return self._link.loans.resolve
        if (module, name) != (__name__, _by_reference.__name__):
            return super().find_class(module, name)
        link = self._link
        return lambda key: link.sources[key] if isinstance(key, str) else link.ops[key]

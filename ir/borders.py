"""Where an operation means the same. Whatever merges, moves, inlines or outlines code asks here."""

from __future__ import annotations

from typing import Final

from . import border_table as table
from .attributes.builtin import ArrayAttr, StringAttr
from .attributes.dialect import DialectType
from .attributes.types import MemRefType, TensorType
from .core import Block, Operation, Region, children_of, parent_of
from .core.signature import Signature
from .traits import CONSTANT, ISOLATED

# An unknown operation may ask for its thread or device. Where it is valid, we cannot know.
_UNKNOWN_TIES: Final = table.SCOPE | table.INPUTS | table.THREAD | table.DEVICE
_COROUTINE: Final = StringAttr.get("presplitcoroutine")


class Borders:
    """Says across which regions an operation keeps its meaning and stays valid.

    Dominance and effects are other questions. It remembers what it has worked out, so make a new
    one after moving or filling an operation with regions that it was asked about, or inside.
    """

    def __init__(self) -> None:
        self._ties: dict[Operation, int] = {}
        self._scopes: dict[tuple[Region, int], Region] = {}

    def can_move(self, op: Operation, block: Block) -> bool:
        """Whether `op`, with all that it holds, would mean the same in `block`."""
        source, target = None if op._block is None else op._block._region, block._region
        if source is None or target is None:
            return source is target
        ties = self._ties_of(op)
        if ties & table.THREAD and self._may_meet_another_thread(op, source):
            return False
        return source is target or self._scope(source, ties) is self._scope(target, ties)

    def can_merge(self, op: Operation, twin: Operation) -> bool:
        """Whether `twin`, an equal operation without effects, gives what `op` gives."""
        block = twin._block
        if block is None or makes_buffer(op):
            return False
        if block is op._block and not op._regions:
            if not own_ties(op._signature, len(op._operands) > 0) & table.THREAD:
                return True
        return self.can_move(op, block)

    def can_change_function(self, op: Operation) -> bool:
        """Whether `op` means the same in a function that is called from its place, or a caller."""
        return not self._ties_of(op) & (table.PARENT | table.FUNCTION)

    def allows_calls(self, block: Block) -> bool:
        """Whether code in `block` may become a call, and a call there its callee's code."""
        region = block._region
        holder = None if region is None else self._scope(region, table.SCOPE | table.NO_CALLS)._op
        return holder is None or not _border_of(holder) & table.NO_CALLS

    def _may_meet_another_thread(self, op: Operation, region: Region) -> bool:
        """Whether `op` is in a coroutine, which may resume on another thread than it left."""
        if op.has_trait(CONSTANT) or op.effects:  # the order of effects is kept in any case
            return False
        outer: Region | None = region
        while outer is not None and (holder := self._scope(outer, table.THREAD)._op) is not None:
            if _is_coroutine(holder._signature):
                return True
            is_last = holder._block is None or holder.has_trait(ISOLATED)
            outer = None if is_last else holder.parent_region
        return False

    def _ties_of(self, op: Operation) -> int:
        ties = own_ties(op._signature, len(op._operands) > 0)
        if not op._regions or _border_of(op) & table.SCOPE:
            return ties
        if op not in self._ties:
            for inner in children_of(op):
                ties |= self._ties_of(inner) & ~table.PARENT  # its parent comes along
            self._ties[op] = ties
        return self._ties[op]

    def _scope(self, region: Region, ties: int) -> Region:
        """The outermost region that code with these ties can reach from `region`."""
        passed: list[Region] = []
        while (outer := region_around(region, ties)) is not None:
            passed.append(region)
            region = outer
            known = self._scopes.get((region, ties))
            if known is not None:
                region = known
                break
        for each in passed:
            self._scopes[each, ties] = region
        return region


def _is_coroutine(signature: Signature) -> bool:
    extras = signature.entries.get("passthrough")
    if isinstance(extras, ArrayAttr) and _COROUTINE in extras.elements:
        return True
    return signature.name in table.COROUTINES or "untied" in signature.entries


def _border_of(holder: Operation) -> int:
    definition = holder._signature.kind.definition
    return table.SEALED if definition is None else definition.border


def own_ties(signature: Signature, has_operands: bool) -> int:
    """The ties of an operation, without those of what it holds."""
    definition = signature.kind.definition
    if definition is None:
        return _UNKNOWN_TIES
    ties = definition.ties
    return ties | table.THREAD if ties & table.THREAD_IF_NULLARY and not has_operands else ties


def region_around(region: Region, ties: int) -> Region | None:
    """The region that holds `region`, unless code with these ties cannot go there."""
    holder = region._op
    if holder is None or holder._block is None or _border_of(holder) & ties:
        return None
    return holder._block._region


def is_wrapped(op: Operation) -> bool:
    """Whether its holder changes what it computes, as `vector.mask` does."""
    holder = parent_of(op)
    return holder is not None and _border_of(holder) & table.NO_FOLDS != 0


def makes_buffer(op: Operation) -> bool:
    """Whether a result may be new memory that its users write to, whatever effects are declared.

    That is so for a memref that is no view of an operand, nor the address of a symbol.
    """
    has_buffer = False
    for type in op._signature.types:
        has_buffer = has_buffer or isinstance(type, MemRefType)
    if not has_buffer or op._signature.symbol_refs or "read_only" in op._signature.entries:
        return False
    for inner in children_of(op):
        if makes_buffer(inner):
            return True
    if op._regions or op._signature.name == "gpu.dynamic_shared_memory":
        return False
    for value in op._operands:
        type = value._type
        is_sparse = isinstance(type, TensorType) and type.encoding is not None
        if is_sparse or isinstance(type, (MemRefType, DialectType)):
            return False
    return True

"""Constants: reading them, making them, and keeping one of each at the top of a function."""

from __future__ import annotations

from typing import Any

from ...ir.attributes.base import Attribute, Type
from ...ir.attributes.builtin import EMPTY
from ...ir.attributes.locations import UNKNOWN
from ...ir.borders import own_ties, region_around
from ...ir.builder import Builder
from ...ir.core import Block, Operation, Value, check_block_live, move_op, thread_memo
from ...ir.core.context import Context
from ...ir.core.signature import Signature
from ...ir.errors import IRError
from ...ir.traits import IS_CONSTANT
from .registry import materializer_of


def constant_value(value: Value) -> Attribute | None:
    """The `value` attribute of the constant operation that defines `value`, if one does."""
    op = value._op
    return None if op is None else op._signature.constant


class Materializers:
    """Asks each dialect for its constants, once for each value."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._known: dict[Any, Signature] = thread_memo(context, "constants")

    def signature(self, dialect: str, value: Attribute, type: Type) -> Signature | None:
        key: object = (dialect, value, type)
        found = self._known.get(key)
        if found is None:
            materializer = materializer_of(dialect)
            builder = Builder(self._context)
            made = None if materializer is None else materializer(builder, value, type)
            if made is None:
                return None
            found = made._signature
            if not _is_plain_constant(made) or found.types[0] is not type:
                raise IRError(
                    f"the materializer of '{dialect}' made '{found.name}' for {value}, "
                    f"which is not a constant of type {type}"
                )
            made.erase()
            self._known[key] = found
        return found


def _is_plain_constant(op: Operation) -> bool:
    if not op._signature.bits & IS_CONSTANT:
        return False
    return len(op._results) == 1 and not op._operands and not op._regions


def _home(block: Block, constant: Signature) -> Block:
    """The outermost entry block that a constant used in `block` can go to."""
    region = block._region
    if region is None:
        return block
    ties = own_ties(constant, False)
    while (outer := region_around(region, ties)) is not None:
        region = outer
    return region._first or block


def _identity(signature: Signature) -> Signature:
    """What equal constants share: attributes that the operation does not declare do not count."""
    if signature.attributes is EMPTY or signature.kind.definition is None:
        return signature
    return signature.kind.signature(signature.properties, EMPTY, signature.types)


class ConstantPool:
    """Hands out one constant operation for each value, as far out as no border stops it."""

    def __init__(self, context: Context) -> None:
        self._materializers = Materializers(context)
        self._scopes: dict[Block, dict[Signature, Operation]] = {}

    def get(self, block: Block, dialect: str, value: Attribute, type: Type) -> Value | None:
        """Return a constant that all of `block` may use, or `None` if `dialect` cannot make it."""
        check_block_live(block)
        signature = self._materializers.signature(dialect, value, type)
        if signature is None:
            return None
        home = _home(block, signature)
        scope = self._scope(home)
        op = scope.get(_identity(signature))
        if op is None or op._state:
            op = scope[_identity(signature)] = Operation(signature, (), UNKNOWN, 0)
            home.insert(op, home._first)
        return op._results[0]

    def _scope(self, home: Block) -> dict[Signature, Operation]:
        scope = self._scopes.get(home)
        if scope is None:
            scope = self._scopes[home] = {}
        return scope

    def _adopt(self, op: Operation) -> Operation:
        """Return the pool's equal of a constant. Without one, hoist this one and return it."""
        block = op._block
        if block is None or not _is_plain_constant(op):
            return op
        home = _home(block, op._signature)
        scope = self._scope(home)
        identity = _identity(op._signature)
        kept = scope.get(identity)
        if kept is not None:
            # It now stands for several places in the source, so it claims none.
            kept._location, kept._place = UNKNOWN, 0
            return kept
        scope[identity] = op
        previous = op._previous
        if block is not home:
            op._location, op._place = UNKNOWN, 0
        elif previous is None or scope.get(_identity(previous._signature)) is previous:
            return op
        move_op(home, op, home._first)
        return op

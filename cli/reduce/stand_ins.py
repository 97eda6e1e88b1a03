"""What takes the place of a value whose operation is erased."""

from __future__ import annotations

from ...ir import (
    Block,
    Builder,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    Operation,
    Type,
    Value,
    traits,
)
from .symbols import function_type, retype


class Arguments:
    """Stands in with an argument of the function, which keeps the value unknown to passes."""

    def __init__(self) -> None:
        self._made: dict[tuple[Block, Type], Value] = {}

    def get(self, op: Operation, type: Type) -> Value:
        """A value that anything in the place of `op` may use."""
        entry = _entry_around(op)
        value = self._made.get((entry, type))
        if value is None:
            value = self._made[entry, type] = self._make(entry, type)
        return value

    def _make(self, entry: Block, type: Type) -> Value:
        return self._unknown(entry, type)

    def _unknown(self, entry: Block, type: Type) -> Value:
        for argument in entry.arguments:
            if argument.type is type:
                return argument
        function = entry.parent_op
        if (
            function is None
            or function_type(function) is None
            or "arg_attrs" in function.attributes
        ):
            cast = "builtin.unrealized_conversion_cast"
            return Builder.at_start(entry).create(cast, [], [type]).result
        value = entry.add_argument(type)
        retype(function)
        return value


class Operands(Arguments):
    """Stands in with an operand of the same type, so that data still flows past the gap."""

    def get(self, op: Operation, type: Type) -> Value:
        return next((x for x in op.operands if x.type is type), None) or super().get(op, type)


class Constants(Arguments):
    """Stands in with the number 1, so that the function keeps its type and can still be run."""

    def _make(self, entry: Block, type: Type) -> Value:
        if not isinstance(type, (IntegerType, IndexType, FloatType)):
            return self._unknown(entry, type)
        one = FloatAttr.get(1, type) if isinstance(type, FloatType) else IntegerAttr.get(1, type)
        is_llvm = entry.parent_op is not None and entry.parent_op.name.startswith("llvm.")
        name = "llvm.mlir.constant" if is_llvm else "arith.constant"
        return Builder.at_start(entry).create(name, [], [type], properties={"value": one}).result


def _entry_around(op: Operation) -> Block:
    """The first block of the region that `op` cannot see out of."""
    while (holder := op.parent_op) is not None and holder.parent_op is not None:
        if holder.has_trait(traits.ISOLATED) or holder.symbol_name is not None:
            break
        op = holder
    region = op.parent_region
    assert region is not None
    return region.blocks[0]

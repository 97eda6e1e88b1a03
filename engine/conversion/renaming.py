"""The short way for `rename`: most operations only need another signature."""

from __future__ import annotations

from ...ir.attributes.base import Type
from ...ir.attributes.builtin import EMPTY, DictAttr, to_attribute
from ...ir.core import Operation, Value, add_user, drop_use, op_kind
from ...ir.core.recent import has_operand_types
from ...ir.core.signature import Signature
from .patterns import Renaming
from .rebuilding import check_successor
from .rewriter import ConversionRewriter
from .types import Declined, TypeConverter


class Shortcut:
    """What a renaming does to every operation with one signature and these operand types."""

    def __init__(self, op: Operation, renaming: Renaming, types: TypeConverter) -> None:
        self.inputs = tuple([each._type for each in op._operands])
        self.signature: Signature | None = None  # stays so where a type becomes several or none
        self.refusal: str | None = None
        self._converted: list[tuple[Type, ...]] = []
        self._keeps_inputs = self._keeps_outputs = False
        try:
            self._work_out(op, renaming, types)
        except Declined as refusal:
            self.refusal = str(refusal)

    def _work_out(self, op: Operation, renaming: Renaming, types: TypeConverter) -> None:
        self._converted = [types.expand(each) for each in self.inputs]
        results = [types.expand(each._type) for each in op._results]
        attributes = {name: to_attribute(x) for name, x in renaming.attributes_for(op).items()}
        outputs = tuple([type for group in results for type in group])
        if all(len(group) == 1 for group in self._converted + results):
            kind = op_kind(op.context, renaming.target)
            self.signature = kind.signature(EMPTY, DictAttr.get(attributes), outputs)
        self._keeps_inputs = self._converted == [(each,) for each in self.inputs]
        self._keeps_outputs = outputs == op._signature.types

    def apply(self, op: Operation, signature: Signature, rewriter: ConversionRewriter) -> None:
        bridges = rewriter._bridges
        for block in op._successors:
            check_successor(block, rewriter.types)  # while it may still decline
        if not self._keeps_inputs:
            operands: list[Value] = []
            for index, value in enumerate(op._operands):
                other = bridges.convert(value, self._converted[index], op, True)[0]
                if other is not value:
                    drop_use(value)
                    add_user(other, op)
                operands.append(other)
            op._operands = tuple(operands)
        op._signature = signature
        if not self._keeps_outputs:
            results, types = op._results, signature.types
            bridges.divert([(x, (x,)) for x in results if x._type is not types[x.index]], op)
            for index, result in enumerate(results):
                result._type = types[index]
        for block in op._successors:
            if block._arguments:
                rewriter.convert_block(block)


class Shortcuts:
    """The shortcuts of one renaming, in one context."""

    def __init__(self, renaming: Renaming, types: TypeConverter) -> None:
        self._renaming = renaming
        self._types = types
        self._latest: dict[Signature, Shortcut] = {}
        self._all: dict[tuple[Signature, tuple[Type, ...]], Shortcut] = {}

    def find(self, op: Operation) -> Shortcut:
        signature = op._signature
        found = self._latest.get(signature)
        if found is None or not has_operand_types(op, found.inputs):
            key = (signature, tuple([each._type for each in op._operands]))
            found = self._all.get(key)
            if found is None:
                found = self._all[key] = Shortcut(op, self._renaming, self._types)
            self._latest[signature] = found
        return found

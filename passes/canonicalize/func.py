"""The constants and the pattern of `func`."""

from __future__ import annotations

from ...engine import Rewriter, constant_value, register_materializer
from ...ir import Attribute, Builder, FunctionType, Operation, SymbolRefAttr, Type, traits
from .matching import canonical


@register_materializer("func")
def _function(builder: Builder, value: Attribute, type: Type) -> Operation | None:
    if isinstance(value, SymbolRefAttr) and len(value.path) == 1 and isinstance(type, FunctionType):
        return builder.create("func.constant", [], [type], {"value": value})
    return None


@canonical("CallKnownFunction", "func.call_indirect", operands=[traits.CONSTANT])
def _call_directly(op: Operation, rewriter: Rewriter) -> None:
    callee = constant_value(op.operands[0])
    if isinstance(callee, SymbolRefAttr):
        rewriter.replace_with(op, "func.call", op.operands[1:], {"callee": callee})

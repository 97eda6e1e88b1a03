"""What the names of traits in a table mean to the verifier and to passes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Final, cast

from .. import traits
from ..attributes.base import Type
from ..attributes.builtin import SymbolRefAttr
from ..attributes.dialect import DialectType
from ..attributes.types import FunctionType, ShapedType, element_type_of
from ..core import Operation, Value
from ..declare.constraints import Constraint
from ..effects import EffectsOn
from ..errors import Invalid
from ..interfaces import CallLike, FunctionLike, Interface, LoopLike
from ..traits import Effect, Trait
from ..verify.declared import shapes_agree

_STOCK: Final = {
    **{getattr(traits, each).name: getattr(traits, each) for each in traits.__all__},
    "AlwaysSpeculatable": traits.PURE,
}
_EFFECTS: Final = {
    "read": Effect.READ,
    "write": Effect.WRITE,
    "allocate": Effect.ALLOCATE,
    "free": Effect.FREE,
}


def traits_named(
    names: Sequence[str], operands: Mapping[str, Constraint], attributes: Mapping[str, Constraint]
) -> list[Trait | Interface]:
    """A name that means nothing to us still makes a `Trait`, for passes to ask about."""
    found: list[Trait | Interface] = [_STOCK.get(name) or Trait(name) for name in names]
    if "FunctionOpInterface" in names:
        found.append(FunctionLike(_returns_plainly))
    if "LoopLikeOpInterface" in names:
        found.append(LoopLike())
    callee = attributes.get("callee")
    if "CallOpInterface" in names and callee is not None and not callee.is_optional:
        if [each.is_variadic for each in operands.values()] == [True]:
            found.append(CallLike(_callee, _operands, _fits_call))
    return found


def _callee(op: Operation) -> SymbolRefAttr:
    return cast(SymbolRefAttr, op.get_attribute("callee"))


def _operands(op: Operation) -> Sequence[Value]:
    return op.operands


def _returns_plainly(function: Operation) -> bool:
    """Whether its results are just what it returns, and not, for instance, futures of that."""
    type = function.get_attribute("function_type")
    if not isinstance(type, FunctionType) or not function.regions:
        return False
    ends = [block.last_op for block in function.regions[0].blocks]
    return all(
        last is not None
        and last.has_trait(traits.RETURN_LIKE)
        and tuple([each.type for each in last.operands]) == type.results
        for last in ends
        if last is None or not last.successors
    )


def _fits_call(call: Operation, function: Operation) -> bool:
    """A table does not say how its dialect branches, so only a single block can be inlined."""
    type = function.get_attribute("function_type")
    results = tuple([each.type for each in call.results])
    is_alike = isinstance(type, FunctionType) and type.results == results
    return is_alike and len(function.regions[0].blocks) == 1


def effects_listed(effects: Sequence[Sequence[str]]) -> int | EffectsOn:
    """From pairs of an effect and the operand or result that it touches, if any."""
    bits: dict[str, int] = {"": Effect.NONE}
    for each in effects:
        name = "".join(each[1:2])
        bits[name] = bits.get(name, Effect.NONE) | _EFFECTS.get("".join(each[:1]), Effect.UNKNOWN)
    others = bits.pop("")
    return EffectsOn(others, **bits) if bits else others


def _alike(what: str, agree: Callable[[list[Type]], bool], results: bool) -> Callable[..., None]:
    def verify(op: Operation) -> None:
        types = [each.type for each in op.operands + (op.results if results else ())]
        # A dialect's own type may have a shape and elements that we cannot see.
        if not any(isinstance(each, DialectType) for each in types) and not agree(types):
            raise Invalid(f"requires the same {what} for all operands{' and results' * results}")

    return verify


def _elements_agree(types: list[Type]) -> bool:
    return len({element_type_of(each) for each in types}) < 2


def _ranks_agree(types: list[Type]) -> bool:
    return len({len(x.shape) for x in types if isinstance(x, ShapedType) and x.has_rank}) < 2


TYPE_CHECKS: Final = {
    "SameOperandsShape": _alike("shape", shapes_agree, False),
    "SameOperandsAndResultShape": _alike("shape", shapes_agree, True),
    "SameOperandsElementType": _alike("element type", _elements_agree, False),
    "SameOperandsAndResultElementType": _alike("element type", _elements_agree, True),
    "SameOperandsAndResultRank": _alike("rank", _ranks_agree, True),
}

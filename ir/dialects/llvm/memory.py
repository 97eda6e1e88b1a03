"""Allocating, addressing, loading and storing."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, cast

from ...attributes.base import Attribute, Type
from ...attributes.builtin import UNIT, IntegerAttr
from ...attributes.dense import DenseArrayAttr
from ...attributes.types import I32, VectorType
from ...declare.definition import Directive
from ...effects import EffectsOn
from ...errors import Invalid
from ...traits import Effect
from ..shared import integers
from .extension import CODE
from .types import field, kind_of, members

if TYPE_CHECKING:
    from ...core import Operation
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer


_DYNAMIC_INDEX = -(1 << 31)
_ZERO = IntegerAttr.get(0)
_ORDERINGS = (
    "not_atomic",
    "unordered",
    "monotonic",
    "",
    "acquire",
    "release",
    "acq_rel",
    "seq_cst",
)


def _parse_alloca(parser: Parser, state: OpState) -> None:
    if parser.accept("inalloca"):
        state.attributes["inalloca"] = UNIT
    state.operands["arraySize"] = [parser.operand()]
    parser.expect("x")
    state.attributes["elem_type"] = parser.type()
    parser.attr_dict(state)
    alignment = state.attributes.get("alignment")
    if isinstance(alignment, IntegerAttr) and not alignment.value:
        del state.attributes["alignment"]
    parser.expect(":")
    start, type = parser.position(), parser.function_type()
    if len(type.inputs) != 1 or len(type.results) != 1:
        parser.fail("expected trailing function type with one argument and one result", start)
    state.types.update(arraySize=[*type.inputs], res=[*type.results])


def _print_alloca(printer: Printer, op: Operation) -> None:
    placed = ["elem_type", "inalloca", "alignment" * (op.get_attribute("alignment") is _ZERO)]
    printer.write(" inalloca " if op.get_attribute("inalloca") is not None else " ")
    printer.write(f"{printer.values(op.operands)} x {printer.type(_element_type(op))}")
    printer.write(printer.attr_dict(op, placed))
    printer.write(" : " + printer.function_type(op.operands, op.results))


def _element_type(op: Operation) -> Type:
    return cast(Type, op.get_attribute("elem_type"))


def _parse_indices(parser: Parser, state: OpState, dynamic: str, constant: str) -> None:
    uses = state.operands[dynamic] = []

    def index() -> int:
        if parser.at("%"):
            uses.append(parser.operand())
            return _DYNAMIC_INDEX
        start, value = parser.position(), parser.integer()
        if not _DYNAMIC_INDEX < value < -_DYNAMIC_INDEX:
            parser.fail("integer value too large", start)
        return value

    state.attributes[constant] = DenseArrayAttr.get(parser.separated(index), I32)


def _print_indices(printer: Printer, op: Operation, dynamic: str, constant: str) -> None:
    values = iter(op.operands[1:])
    items = [
        printer.value(next(values)) if each == _DYNAMIC_INDEX else str(each)
        for each in integers(op, constant)
    ]
    printer.write(", ".join(items))


def _verify_indices(op: Operation) -> None:
    indices, type = integers(op, "rawConstantIndices"), _element_type(op)
    if indices.count(_DYNAMIC_INDEX) != len(op.operands) - 1:
        raise Invalid("expected as many dynamic indices as specified in 'rawConstantIndices'")
    for position in range(1, len(indices)):
        kind, index = kind_of(type), indices[position]
        if kind == "struct":
            if index == _DYNAMIC_INDEX:
                raise Invalid(f"expected index {position} indexing a struct to be constant")
            if not 0 <= index < len(members(type)):
                raise Invalid(f"index {position} indexing a struct is out of bounds")
            type = members(type)[index]
        elif kind == "array":
            type = field(type, "elementType")
        elif isinstance(type, VectorType):
            type = type.element_type
        else:
            raise Invalid(f"type '{type}' cannot be indexed (index #{position})")


def _ordering(attributes: Mapping[str, Attribute]) -> int:
    found = attributes.get("ordering")
    return found.value if isinstance(found, IntegerAttr) else 0


def _beyond_the_address(attributes: Mapping[str, Attribute]) -> int:
    """A volatile or ordered access also reads and writes any other memory, so that it stays."""
    is_plain = "volatile_" not in attributes and _ordering(attributes) in (0, 1)
    return Effect.NONE if is_plain else Effect.READ | Effect.WRITE


def _access_check(unfit: str) -> Callable[[Operation], None]:
    def verify(op: Operation) -> None:
        ordering = _ORDERINGS[_ordering(op.attributes)]
        if ordering == "not_atomic":
            if op.get_attribute("syncscope") is not None:
                raise Invalid("expected syncscope to be null for non-atomic access")
        elif ordering in (unfit, "acq_rel"):
            raise Invalid(f"unsupported ordering '{ordering}'")
        elif op.get_attribute("alignment") is None:
            raise Invalid("expected alignment for atomic access")

    return verify


def _assembly_effects(attributes: Mapping[str, Attribute]) -> int:
    return Effect.READ | Effect.WRITE if "has_side_effects" in attributes else Effect.NONE


CODE.op("alloca", parse=_parse_alloca, print=_print_alloca)
CODE.op("getelementptr", verify_types=_verify_indices)
CODE.op(
    "load",
    effects=EffectsOn(_beyond_the_address, addr=Effect.READ),
    verify_types=_access_check("release"),
)
CODE.op(
    "store",
    effects=EffectsOn(_beyond_the_address, addr=Effect.WRITE),
    verify_types=_access_check("acquire"),
)
CODE.op("inline_asm", effects=_assembly_effects)
CODE.directive("GEPIndices", Directive(_parse_indices, _print_indices))

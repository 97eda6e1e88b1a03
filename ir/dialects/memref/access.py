"""The `memref` operations that read and write elements."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from ... import traits
from ...attributes.builtin import IntegerAttr
from ...attributes.types import I1, I32, FloatType, MemRefType, element_type_of
from ...declare.constraints import (
    ANY,
    ANY_REGION,
    BOOL_ATTR,
    Constraint,
    enum_attr,
    integer_attr,
    is_signless,
    optional,
)
from ...declare.definition import DerivedType, SameType
from ...effects import EffectsOn
from ...errors import Invalid
from ...traits import Effect
from ...verify.declared import shapes_agree
from .kinds import ALIGNMENT, ANY_MEMREF, INDICES, MEMREF, memref_type, ranked

if TYPE_CHECKING:
    from ...attributes.base import Type
    from ...core import Operation
    from ...declare.dialect import Dialect
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

ATOMIC_KINDS = """
    addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori
""".split()


def _element_of(target: str, summary: str) -> DerivedType:
    return DerivedType(
        target,
        "memref",
        lambda type: type.element_type if isinstance(type, MemRefType) else None,
        summary,
    )


def _rank_and_indices(op: Operation) -> tuple[int, int]:
    return len(memref_type(op.operand_group("memref")[0]).shape), len(op.operand_range("indices"))


def _verify_load(op: Operation) -> None:
    rank, count = _rank_and_indices(op)
    if rank != count:
        raise Invalid(f"incorrect number of indices for load, expected {rank} but got {count}")


def _verify_store(op: Operation) -> None:
    rank, count = _rank_and_indices(op)
    if rank != count:
        raise Invalid("store index operand count not equal to memref rank")


def _verify_copy(op: Operation) -> None:
    types = [each.type for each in op.operands]
    if element_type_of(types[0]) is not element_type_of(types[1]):
        raise Invalid("requires the same element type for all operands")
    if not shapes_agree(types):
        raise Invalid("requires the same shape for all operands")


def _verify_atomic(op: Operation) -> None:
    rank, count = _rank_and_indices(op)
    if rank != count:
        raise Invalid("expects the number of subscripts to be equal to memref rank")
    kind = ATOMIC_KINDS[cast(IntegerAttr, op.get_attribute("kind")).value]
    if kind != "assign" and kind.endswith("f") != isinstance(op.result.type, FloatType):
        wanted = "a floating-point" if kind.endswith("f") else "an integer"
        raise Invalid(f"with kind '{kind}' expects {wanted} type")


def _parse_element(parser: Parser, state: OpState) -> None:
    state.operands["memref"] = [parser.operand()]
    state.operands["indices"] = parser.operands("[", "]")


def _spell_element(printer: Printer, op: Operation) -> str:
    return f" {printer.value(op.operands[0])}[{printer.values(op.operands[1:])}]"


def _parse_generic_atomic(parser: Parser, state: OpState) -> None:
    _parse_element(parser, state)
    parser.expect(":")
    state.types["memref"] = [parser.type()]
    parser.region(state, "atomic_body", terminate=False)
    parser.attr_dict(state)


def _print_generic_atomic(printer: Printer, op: Operation) -> None:
    printer.write(f"{_spell_element(printer, op)} : {printer.type(op.operands[0].type)} ")
    printer.region(op.regions[0])
    printer.write(printer.attr_dict(op))


def _verify_generic_atomic(op: Operation) -> None:
    body = op.regions[0].entry
    if body is None or len(body.arguments) != 1:
        raise Invalid("expected single number of entry block arguments")
    if body.arguments[0].type is not op.result.type:
        raise Invalid("expected block argument of the same type result type")
    for child in body.operations:
        for inner in child.walk():
            if inner.effects:
                problem = "body of 'memref.generic_atomic_rmw' should contain only operations"
                raise Invalid(f"{problem} with no side effects", op=inner, prefix=False)


def _verify_atomic_yield(op: Operation) -> None:
    type = op.operands[0].type
    for result in cast("Operation", op.parent_op).results:
        if result.type is not type:
            raise Invalid(
                f"types mismatch between yield op: '{type}' and its parent: '{result.type}'"
            )


def _parse_choice(parser: Parser, what: str, no: str, yes: str) -> IntegerAttr:
    word = parser.keyword()
    if word not in (no, yes):
        first, second = sorted((no, yes))
        raise ValueError(f"{what} has to be '{first}' or '{second}'")
    return IntegerAttr.get(word == yes, I1)


def _parse_prefetch(parser: Parser, state: OpState) -> None:
    _parse_element(parser, state)
    parser.expect(",")
    state.attributes["isWrite"] = _parse_choice(parser, "rw specifier", "read", "write")
    for token in (",", "locality", "<"):
        parser.expect(token)
    state.attributes["localityHint"] = parser.attribute(I32)
    parser.expect(">")
    parser.expect(",")
    state.attributes["isDataCache"] = _parse_choice(parser, "cache type", "instr", "data")
    parser.attr_dict(state)
    parser.expect(":")
    state.types["memref"] = [parser.type()]


def _print_prefetch(printer: Printer, op: Operation) -> None:
    names = ("isWrite", "localityHint", "isDataCache")
    writes, locality, is_data = [cast(IntegerAttr, op.get_attribute(x)).value for x in names]
    printer.write(
        f"{_spell_element(printer, op)}, {'write' if writes else 'read'}, locality<{locality}>, "
        f"{'data' if is_data else 'instr'}{printer.attr_dict(op, names)} : "
        f"{printer.type(op.operands[0].type)}"
    )


def _verify_prefetch(op: Operation) -> None:
    rank, count = _rank_and_indices(op)
    if rank != count:
        raise Invalid("too few indices")


def _is_number(type: Type) -> bool:
    return is_signless(type) or isinstance(type, FloatType)


def declare(memref: Dialect) -> None:
    hints = {"nontemporal": optional(BOOL_ATTR, IntegerAttr.get(0, I1)), **ALIGNMENT}
    memref.op(
        "load",
        operands={"memref": MEMREF, "indices": INDICES},
        results={"result": ANY},
        attributes=hints,
        types=[_element_of("result", "result type matches element type of 'memref'")],
        effects=EffectsOn(memref=Effect.READ),
        syntax="$memref `[` $indices `]` attr-dict `:` type($memref)",
        verify_types=_verify_load,
    )
    memref.op(
        "store",
        operands={"value": ANY, "memref": MEMREF, "indices": INDICES},
        attributes=hints,
        types=[_element_of("value", "type of 'value' matches element type of 'memref'")],
        effects=EffectsOn(memref=Effect.WRITE),
        syntax="$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
        verify_types=_verify_store,
    )
    memref.op(
        "copy",
        operands={"source": ANY_MEMREF, "target": ANY_MEMREF},
        effects=EffectsOn(source=Effect.READ, target=Effect.WRITE),
        syntax="$source `,` $target attr-dict `:` type($source) `to` type($target)",
        verify_types=_verify_copy,
    )
    locality = "32-bit signless integer attribute whose minimum value is 0 whose maximum value is 3"
    memref.op(
        "prefetch",
        operands={"memref": MEMREF, "indices": INDICES},
        attributes={
            "isWrite": BOOL_ATTR,
            "localityHint": integer_attr(locality, I32, lambda value: 0 <= value <= 3),
            "isDataCache": BOOL_ATTR,
        },
        effects=Effect.WRITE,
        parse=_parse_prefetch,
        print=_print_prefetch,
        verify_types=_verify_prefetch,
    )
    number = Constraint("signless integer or floating-point", _is_number)
    numbers = ranked(f"memref of {number.summary} values", lambda x: _is_number(x.element_type))
    memref.op(
        "atomic_rmw",
        operands={"value": number, "memref": numbers, "indices": INDICES},
        results={"result": number},
        attributes={"kind": enum_attr(ATOMIC_KINDS)},
        types=[
            SameType("value", "result"),
            _element_of("value", "value type matches element type of memref"),
        ],
        effects=EffectsOn(memref=Effect.READ | Effect.WRITE),
        syntax="$kind $value `,` $memref `[` $indices `]` attr-dict "
        "`:` `(` type($value) `,` type($memref) `)` `->` type($result)",
        verify_types=_verify_atomic,
    )
    memref.op(
        "generic_atomic_rmw",
        operands={"memref": numbers, "indices": INDICES},
        results={"result": number},
        regions={"atomic_body": ANY_REGION},
        types=[_element_of("result", "result type matches element type of memref")],
        effects=EffectsOn(memref=Effect.READ | Effect.WRITE),
        terminator="memref.atomic_yield",
        parse=_parse_generic_atomic,
        print=_print_generic_atomic,
        verify=_verify_generic_atomic,
    )
    memref.op(
        "atomic_yield",
        operands={"result": ANY},
        traits=[traits.PURE, traits.TERMINATOR, traits.RETURN_LIKE],
        parent=["memref.generic_atomic_rmw"],
        syntax="$result attr-dict `:` type($result)",
        verify=_verify_atomic_yield,
    )

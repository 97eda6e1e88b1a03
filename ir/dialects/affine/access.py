"""The `affine` operations that touch memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Final

from ...attributes.builtin import IntegerAttr
from ...attributes.types import I1, I32, INDEX, MemRefType, VectorType
from ...declare.constraints import ANY, variadic
from ...errors import Invalid
from ..shapes import map_of, number, shaped
from .operands import is_valid, parse_subscripts, spell_subscripts, verify_inputs

if TYPE_CHECKING:
    from ...attributes.affine import AffineMapAttr
    from ...attributes.base import Type
    from ...core import Operation, Value
    from ...declare.extension import DialectExtension
    from ...text.op_state import OpState, Use
    from ...text.parser import Parser
    from ...text.printer import Printer

_HINTS: Final = ("map", "isWrite", "localityHint", "isDataCache")
_TRANSFER: Final = ("src_map", "dst_map", "tag_map")


def _parse_place(parser: Parser, state: OpState) -> None:
    state.operands["memref"] = [parser.operand()]
    state.attributes["map"], state.operands["indices"] = parse_subscripts(parser)


def _parse_memref_type(parser: Parser) -> MemRefType:
    start, type = parser.position(), parser.type()
    if not isinstance(type, MemRefType) or not type.has_rank:
        parser.fail(f"invalid kind of type specified: expected a memref, but found '{type}'", start)
    return type


def _parse_types(parser: Parser, state: OpState, name: str, has_vector: bool) -> None:
    parser.attr_dict(state)
    parser.expect(":")
    memref = _parse_memref_type(parser)
    if has_vector:
        parser.expect(",")
    state.types.update(
        {"memref": [memref], name: [parser.type() if has_vector else memref.element_type]}
    )


def _access(stores: bool, has_vector: bool) -> dict[str, Any]:
    def parse(parser: Parser, state: OpState) -> None:
        if stores:
            state.operands["value"] = [parser.operand()]
            parser.expect(",")
        _parse_place(parser, state)
        _parse_types(parser, state, "value" if stores else "result", has_vector)

    def print(printer: Printer, op: Operation) -> None:
        value = (op.operands if stores else op.results)[0]
        printer.write(f" {printer.value(value)}, " if stores else " ")
        printer.write(_spell_place(printer, op) + printer.attr_dict(op, ("map",)))
        printer.write(" : " + printer.type(shaped(op, "memref")))
        printer.write(", " + printer.type(value.type) if has_vector else "")

    def verify_types(op: Operation) -> None:
        _verify_subscripts(op)
        type, memref = (op.operands if stores else op.results)[0].type, shaped(op, "memref")
        if has_vector and isinstance(type, VectorType):
            if type.element_type is not memref.element_type:
                raise Invalid("requires memref and vector types of the same elemental type")
        elif type is not memref.element_type:
            raise Invalid(
                "value to store must have the same type as memref element type"
                if stores
                else "result type must match element type of memref"
            )

    return {"parse": parse, "print": print, "verify_types": verify_types, "verify": _verify_indices}


def _spell_place(printer: Printer, op: Operation) -> str:
    subscripts = spell_subscripts(printer, map_of(op, "map"), op.operand_group("indices"))
    return printer.value(op.operand_group("memref")[0]) + subscripts


def _verify_subscripts(op: Operation) -> None:
    map = map_of(op, "map")
    if len(map.results) != len(shaped(op, "memref").shape):
        raise Invalid("affine map num results must equal memref rank")
    if map.dims + map.symbols != len(op.operand_group("indices")):
        raise Invalid("expects as many subscripts as affine map inputs")


def _verify_indices(op: Operation) -> None:
    verify_inputs(op, op.operand_group("indices"), map_of(op, "map").dims)


def _choice(parser: Parser, what: str, no: str, yes: str) -> IntegerAttr:
    parser.expect(",")
    word = parser.keyword()
    if word not in (no, yes):
        raise ValueError(f"{what} has to be '{no}' or '{yes}'")
    return IntegerAttr.get(int(word == yes), I1)


def _parse_prefetch(parser: Parser, state: OpState) -> None:
    _parse_place(parser, state)
    state.attributes["isWrite"] = _choice(parser, "rw specifier", "read", "write")
    for token in (",", "locality", "<"):
        parser.expect(token)
    state.attributes["localityHint"] = parser.attribute(I32)
    parser.expect(">")
    state.attributes["isDataCache"] = _choice(parser, "cache type", "instr", "data")
    parser.attr_dict(state)
    parser.expect(":")
    state.types["memref"] = [_parse_memref_type(parser)]


def _print_prefetch(printer: Printer, op: Operation) -> None:
    printer.write(f" {_spell_place(printer, op)}, {'write' if number(op, 'isWrite') else 'read'}")
    printer.write(f", locality<{number(op, 'localityHint')}>")
    printer.write(f", {'data' if number(op, 'isDataCache') else 'instr'}")
    printer.write(f"{printer.attr_dict(op, _HINTS)} : {printer.type(shaped(op, 'memref'))}")


def _dma(maps: Sequence[str], counts: Sequence[int]) -> dict[str, Any]:
    """Memrefs with subscripts, one for each of `maps`, and then one of `counts` of indices."""

    def places(
        op: Operation,
    ) -> tuple[list[tuple[AffineMapAttr, Sequence[Value]]], Sequence[Value]]:
        found: list[tuple[AffineMapAttr, Sequence[Value]]] = []
        rest = op.operands
        for map in [map_of(op, name) for name in maps]:
            size = 1 + map.dims + map.symbols
            found.append((map, rest[:size]))
            rest = rest[size:]
        return found, rest

    def parse(parser: Parser, state: OpState) -> None:
        groups: list[list[Use]] = []
        for name in maps:
            memref = parser.operand()
            state.attributes[name], indices = parse_subscripts(parser)
            groups.append([memref, *indices])
            parser.expect(",")
        rest = parser.separated(parser.operand)
        parser.expect(":")
        memrefs = parser.separated(lambda: _parse_memref_type(parser))
        if len(memrefs) != len(maps):
            raise ValueError(f"expected {len(maps)} type(s), not {len(memrefs)}")
        types: list[Type] = []
        for group, type in zip(groups, memrefs, strict=True):
            types += [type, *[INDEX] * (len(group) - 1)]
        state.operands["operands"] = [use for group in (*groups, rest) for use in group]
        state.types["operands"] = [*types, *[INDEX] * len(rest)]

    def print(printer: Printer, op: Operation) -> None:
        found, rest = places(op)
        items = [printer.value(x[0]) + spell_subscripts(printer, map, x[1:]) for map, x in found]
        printer.write(f" {', '.join(items)}, {printer.values(rest)}")
        printer.write(f" : {printer.types([values[0] for _, values in found])}")

    def verify_types(op: Operation) -> None:
        found, rest = places(op)
        if len(rest) not in counts:
            raise Invalid("incorrect number of operands")
        if not all(isinstance(values[0].type, MemRefType) for _, values in found):
            raise Invalid("expected DMA source, destination and tag to be of memref type")
        if any(x.type is not INDEX for x in [*rest, *[y for _, ys in found for y in ys[1:]]]):
            raise Invalid("index of a DMA must have 'index' type")

    def verify(op: Operation) -> None:
        if not all(is_valid(op, x, True) for _, values in places(op)[0] for x in values[1:]):
            raise Invalid("index must be a valid dimension or symbol identifier")

    hooks = {"parse": parse, "print": print, "verify_types": verify_types, "verify": verify}
    return {"operands": {"operands": variadic(ANY)}, **hooks}


def extend(code: DialectExtension) -> None:
    for name in ("load", "store", "vector_load", "vector_store"):
        code.op(name, **_access(name.endswith("store"), name.startswith("vector")))
    code.op(
        "prefetch",
        parse=_parse_prefetch,
        print=_print_prefetch,
        verify_types=_verify_subscripts,
        verify=_verify_indices,
    )
    code.op("dma_start", new=True, **_dma(_TRANSFER, (1, 3)))
    code.op("dma_wait", new=True, **_dma(_TRANSFER[2:], (1,)))

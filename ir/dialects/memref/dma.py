"""`memref.dma_start` and `memref.dma_wait`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...attributes.types import INDEX
from ...declare.constraints import ANY, INDEX_TYPE, variadic
from ...errors import Invalid
from .kinds import INDICES, MEMREF, memref_type

if TYPE_CHECKING:
    from ...core import Operation, Value
    from ...declare.dialect import Dialect
    from ...text.op_state import OpState, Use
    from ...text.parser import Parser
    from ...text.printer import Printer


def _parse_start(parser: Parser, state: OpState) -> None:
    uses: list[Use] = []
    buffers = []
    for part in ("source", "destination", "count", "tag"):
        if uses:
            parser.expect(",")
        uses.append(parser.operand())
        if part != "count":
            buffers.append(len(uses) - 1)
            uses += parser.operands("[", "]")
    stride = parser.separated(parser.operand) if parser.accept(",") else []
    if len(stride) not in (0, 2):
        raise ValueError("expected two stride related operands")
    parser.attr_dict(state)
    parser.expect(":")
    given = parser.types()
    if len(given) != len(buffers):
        raise ValueError("fewer/more types expected")
    types = dict(zip(buffers, given, strict=True))
    state.operands["operands"] = uses = uses + stride
    state.types["operands"] = [types.get(index, INDEX) for index in range(len(uses))]


def _split_element(values: Sequence[Value]) -> tuple[Value, Sequence[Value], Sequence[Value]]:
    """Split into a memref, its indices, and what follows them."""
    end = 1 + len(memref_type(values[0]).shape)
    return values[0], values[1:end], values[end:]


def _print_start(printer: Printer, op: Operation) -> None:
    rest: Sequence[Value] = op.operands
    parts, buffers = [], []
    for following in (0, 1, 2):
        buffer, indices, rest = _split_element(rest)
        buffers.append(buffer)
        parts.append(f"{printer.value(buffer)}[{printer.values(indices)}]")
        parts += map(printer.value, rest[:following])
        rest = rest[following:]
    printer.write(f" {', '.join(parts)}{printer.attr_dict(op)} : {printer.types(buffers)}")


def _verify_start(op: Operation) -> None:
    rest: Sequence[Value] = op.operands
    needed = 4
    if len(rest) < needed:
        raise Invalid(f"expected at least {needed} operands")
    for what in ("source", "destination", "tag"):
        if not MEMREF.accepts(rest[0].type):
            raise Invalid(f"expected {what} to be of memref type")
        needed += len(memref_type(rest[0]).shape)
        if len(op.operands) < needed:
            raise Invalid(f"expected at least {needed} operands")
        _, indices, rest = _split_element(rest)
        if any(each.type is not INDEX for each in indices):
            raise Invalid(f"expected {what} indices to be of index type")
        if what == "destination":
            if rest[0].type is not INDEX:
                raise Invalid("expected num elements to be of index type")
            rest = rest[1:]
    if len(rest) not in (0, 2):
        raise Invalid("incorrect number of operands")
    if any(each.type is not INDEX for each in rest):
        raise Invalid("expected stride and num elements per stride to be of type index")


def _verify_wait(op: Operation) -> None:
    rank, count = len(memref_type(op.operands[0]).shape), len(op.operand_range("tagIndices"))
    if rank != count:
        raise Invalid(
            "expected tagIndices to have the same number of elements as the tagMemRef rank, "
            f"expected {rank}, but got {count}"
        )


def declare(memref: Dialect) -> None:
    memref.op(
        "dma_start",
        operands={"operands": variadic(ANY)},
        parse=_parse_start,
        print=_print_start,
        verify_types=_verify_start,
    )
    memref.op(
        "dma_wait",
        operands={"tagMemRef": MEMREF, "tagIndices": INDICES, "numElements": INDEX_TYPE},
        syntax="$tagMemRef `[` $tagIndices `]` `,` $numElements attr-dict `:` type($tagMemRef)",
        verify_types=_verify_wait,
    )

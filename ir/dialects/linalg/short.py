"""`linalg.map`, `reduce`, `transpose` and `broadcast`, whose results follow from their outputs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Final

from ...attributes.builtin import DictAttr
from ...attributes.types import I64, TensorType
from ...builder import Builder
from ...core import op_kind
from ...declare.constraints import dense_array_attr
from ...errors import Invalid
from ..shapes import is_permutation
from ..shared import integers
from .structured import (
    argument_names,
    implied_body,
    parse_operands,
    shape_of,
    spell_attributes,
    spell_operands,
    split,
    structured,
    verify_loops,
    with_body,
)

if TYPE_CHECKING:
    from ...attributes.base import Attribute, Type
    from ...core import Block, Operation, Value
    from ...core.context import Context
    from ...declare.extension import DialectExtension
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

_NUMBERS: Final = dense_array_attr(I64)


def _parse_head(parser: Parser, state: OpState, names: Sequence[str], key: str) -> list[Type]:
    """Read the operands under `names`, the list of numbers called `key`, and other attributes."""
    types = parse_operands(parser, state, *names)
    state.types["results"] = [x for x in state.types[names[1]] if isinstance(x, TensorType)]
    if key and _NUMBERS.parse is not None:
        parser.expect(key)
        parser.expect("=")
        state.attributes[key] = _NUMBERS.parse(parser)
    parser.attr_dict(state)
    return types


def _print_head(printer: Printer, op: Operation, key: str) -> None:
    printer.write(spell_operands(printer, op))
    printer.write(f" {key} = {list(integers(op, key))} " if key else "")
    printer.write(spell_attributes(printer, op, (key,)))


def _finish(context: Context, block: Block, values: Sequence[Value]) -> None:
    location = block.arguments[0].location
    block.insert(Builder(context, location).create("linalg.yield", values))


def _yield_input(context: Context, block: Block, attributes: Mapping[str, Attribute]) -> None:
    if len(block.arguments) != 2:
        raise ValueError("expected one input and one output")
    _finish(context, block, block.arguments[:1])


def _moving(key: str, verify: Callable[[Operation], None]) -> dict[str, Any]:
    """The declaration of an operation whose body yields its input."""

    def parse(parser: Parser, state: OpState) -> None:
        types = _parse_head(parser, state, ("input", "init"), key)
        block = parser.implicit_block(state, "region", types, locations="operands")
        _yield_input(parser.context, block, state.attributes)

    rules = with_body(structured(verify, "input", "init"), implied_body(_yield_input))
    return {"parse": parse, "print": lambda printer, op: _print_head(printer, op, key), **rules}


def _computing(outputs: str, region: str, key: str) -> dict[str, Any]:
    """The syntax of an operation whose body, if it is one operation, may be just that's name."""

    def passed(block: Block) -> tuple[Value, ...]:
        """A reduction takes its output first, and a map does not take it."""
        return (*block.arguments[-1:], *block.arguments[:-1]) if key else block.arguments[:-1]

    def parse(parser: Parser, state: OpState) -> None:
        name, given = "", DictAttr.get({})
        if parser.accept("{"):
            name = parser.string() if parser.at('"') else parser.keyword()
            given = parser.optional_dictionary()
            parser.expect("}")
        types = _parse_head(parser, state, ("inputs", outputs), key)
        if not name:
            arguments = parser.enclosed("(", lambda: parser.argument(typed=True), ")")
            parser.region(state, region, arguments, terminate=False)
            return
        if not types or op_kind(parser.context, name).definition is None:
            raise ValueError(f"custom op '{name}' is unknown" if types else "expected an output")
        block = parser.implicit_block(state, region, types, locations="unknown arguments")
        builder = Builder(parser.context, block.arguments[0].location)
        payload = builder.create(name, passed(block), types[-1:], given.entries)
        block.insert(payload)
        _finish(parser.context, block, payload.results)

    def print(printer: Printer, op: Operation) -> None:
        block = op.regions[0].blocks[0]
        payload, *rest = block.operations
        is_short = len(rest) == 1 and len(payload.results) == 1 and payload.is_registered
        if is_short and payload.operands == passed(block) and rest[0].operands == payload.results:
            if payload.operands and not payload.regions:
                printer.write(f" {{ {payload.name}{_spell_payload(printer, payload)} }}")
                _print_head(printer, op, key)
                return
        _print_head(printer, op, key)
        printer.indent(1)
        printer.newline()
        printer.write(f"({', '.join([printer.argument(each) for each in block.arguments])}) ")
        printer.region(op.regions[0], entry_arguments=False)
        printer.indent(-1)

    return {"parse": parse, "print": print, "argument_names": argument_names("init")}


def _spell_payload(printer: Printer, payload: Operation) -> str:
    plain = [k for k, v in payload.attributes.items() if str(v) == "#arith.fastmath<none>"]
    return spell_attributes(printer, payload, plain)


def _verify_map(op: Operation) -> None:
    verify_loops(op, [range(len(shape_of(op.operands[-1])))] * len(op.operands))


def _kept(op: Operation, rank: int) -> list[int]:
    """The dimensions, out of `rank`, that the attribute `dimensions` does not list."""
    listed = integers(op, "dimensions")
    if len(set(listed)) != len(listed) or not all(0 <= each < rank for each in listed):
        raise Invalid(f"dimensions should be distinct, and in the range [0, {rank - 1}].")
    return [each for each in range(rank) if each not in listed]


def _verify_reduce(op: Operation) -> None:
    inputs, outputs = split(op)
    if not inputs:
        raise Invalid("expected at least one input")
    rank = len(shape_of(inputs[0]))
    verify_loops(op, [*[range(rank)] * len(inputs), *[_kept(op, rank)] * len(outputs)])


def _verify_transpose(op: Operation) -> None:
    order, rank = integers(op, "permutation"), len(shape_of(op.operands[0]))
    if not is_permutation(order, len(order)):
        raise Invalid("permutation is not valid")
    if len(order) != rank:
        raise Invalid(f"size of permutation {len(order)} does not match the argument rank {rank}")
    verify_loops(op, [range(rank), order])


def _verify_broadcast(op: Operation) -> None:
    rank = len(shape_of(op.operands[1]))
    verify_loops(op, [_kept(op, rank), range(rank)])


def extend(code: DialectExtension) -> None:
    mapping = _computing("init", "mapper", "") | structured(_verify_map, "inputs", "init")
    code.op("map", result_names=["mapped"], **mapping)
    reducing = _computing("inits", "combiner", "dimensions")
    reducing |= structured(_verify_reduce, "inputs", "inits")
    code.op("reduce", result_names=["reduced"], **reducing)
    code.op("transpose", result_names=["transposed"], **_moving("permutation", _verify_transpose))
    code.op("broadcast", result_names=["broadcasted"], **_moving("dimensions", _verify_broadcast))

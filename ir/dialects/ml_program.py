"""The `ml_program` dialect: what its table leaves to code."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from ..attributes.builtin import StringAttr, SymbolRefAttr
from ..declare.definition import UNKNOWN_REGION_KINDS, Directive
from ..declare.extension import DialectExtension
from ..errors import Invalid
from ..symbols import SymbolTable, nearest_table

if TYPE_CHECKING:
    from ..core import Operation
    from ..declare.parametric import Values
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("ml_program")


def _parse_visibility(parser: Parser, state: OpState, name: str) -> None:
    word = parser.optional_keyword(("public", "private", "nested"))
    if not word:
        parser.fail("expected 'public', 'private', or 'nested'")
    state.attributes[name] = StringAttr.get(word)


def _print_visibility(printer: Printer, op: Operation, name: str) -> None:
    found = op.get_attribute(name)
    printer.write(found.value if isinstance(found, StringAttr) else "public")


def _parse_value(parser: Parser, state: OpState, type: str, value: str) -> None:
    if parser.accept("("):
        state.attributes[value] = parser.attribute()
        parser.expect(")")
    parser.expect(":")
    state.attributes[type] = parser.type()


def _print_value(printer: Printer, op: Operation, type: str, value: str) -> None:
    initial = op.get_attribute(value)
    printer.write("" if initial is None else f"({printer.attribute(initial)})")
    printer.write(" : " + printer.attribute(op.attributes[type]))


def _parse_ordering(parser: Parser, state: OpState, consumed: str, produced: str) -> None:
    parser.expect("ordering")
    parser.expect("(")
    if parser.accept("("):
        parser.expect(")")
    else:
        state.operands[consumed] = parser.operands()
    parser.expect("->")
    state.types[produced] = [parser.type()]
    parser.expect(")")


def _print_ordering(printer: Printer, op: Operation, consumed: str, produced: str) -> None:
    tokens = printer.values(op.operand_group(consumed)) or "()"
    printer.write(f" ordering({tokens} -> {printer.type(op.results[-1].type)})")


def _parse_extern(parser: Parser) -> Values:
    """MLIR's manual writes `#ml_program.extern<type>`, and MLIR passes over that type."""
    if parser.accept("<"):
        parser.type()
        parser.expect(">")
    return {}


def _verify_global(op: Operation) -> None:
    if op.get_attribute("is_mutable") is None and op.get_attribute("value") is None:
        raise Invalid("immutable global must have an initial value")


def _symbol(op: Operation) -> SymbolRefAttr:
    return cast(SymbolRefAttr, op.get_attribute("global"))


def _global(op: Operation, table: SymbolTable) -> Operation:
    """Unlike other symbols, a global may stand in any table further out."""
    while (found := table.lookup(_symbol(op))) is None or found.name != "ml_program.global":
        outer = table.op.parent_op
        if outer is None or nearest_table(outer) is None:
            raise Invalid(f"undefined global: {_symbol(op)}")
        table = SymbolTable.nearest(outer)
    return found


def _verify_load(op: Operation, table: SymbolTable) -> None:
    found, type = _global(op, table), op.results[0].type
    if op.name.endswith("_const") and found.get_attribute("is_mutable") is not None:
        raise Invalid(f"cannot load as const from mutable global {_symbol(op)}")
    if found.get_attribute("type") is not type:
        raise Invalid(f"cannot load from global typed '{found.get_attribute('type')}' as '{type}'")


def _verify_store(op: Operation, table: SymbolTable) -> None:
    found, type = _global(op, table), op.operands[0].type
    if found.get_attribute("is_mutable") is None:
        raise Invalid(f"cannot store to an immutable global {_symbol(op)}")
    if found.get_attribute("type") is not type:
        raise Invalid(
            f"cannot store to a global typed '{found.get_attribute('type')}' from '{type}'"
        )


CODE.attribute("extern", parse=_parse_extern, print=lambda printer, values: None)
CODE.directive("SymbolVisibility", Directive(_parse_visibility, _print_visibility))
CODE.directive("TypedInitialValue", Directive(_parse_value, _print_value))
CODE.directive("TokenOrdering", Directive(_parse_ordering, _print_ordering))
CODE.op("func subgraph", like="func.func")
CODE.op("func", without=[UNKNOWN_REGION_KINDS])  # only a subgraph is a graph
CODE.op("return output", like="func.return")
CODE.op("global", verify_types=_verify_global)
CODE.op("global_load global_load_const", result_names=lambda op: _symbol(op).path[-1:])
CODE.op("global_load global_load_const global_load_graph", verify_symbols=_verify_load)
CODE.op("global_store global_store_graph", verify_symbols=_verify_store)

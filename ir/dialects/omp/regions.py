"""The clauses whose operands become arguments of the region, and `omp.loop_nest`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Final

from ...attributes.builtin import UNIT, ArrayAttr, IntegerAttr
from ...attributes.dense import DenseArrayAttr
from ...attributes.types import I1
from ...declare.definition import Directive
from ...errors import Invalid
from ..scf.loops import give_types
from ..shapes import elements
from ..shared import entry_arguments, integers, types_of
from .clauses import read_word, word_of

if TYPE_CHECKING:
    from ...attributes.base import Attribute
    from ...core import Operation
    from ...declare.extension import DialectExtension
    from ...text.op_state import Argument, OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

# By directive: its clauses, in the order of the text and of the arguments, and its operations.
_REGIONS: Final = {
    "PrivateRegion": ("private", "distribute single"),
    "PrivateReductionRegion": ("private reduction", "loop parallel sections simd teams wsloop"),
    "InReductionPrivateRegion": ("in_reduction private", "task"),
    "InReductionPrivateReductionRegion": ("in_reduction private reduction", "taskloop"),
    "TaskReductionRegion": ("task_reduction", "taskgroup"),
}
_BOUNDS: Final = ("loop_lower_bounds", "loop_upper_bounds", "loop_steps")
_BARRIER: Final = "private_needs_barrier"
_COLLAPSE: Final = "collapse_num_loops"


def _parse_clause(parser: Parser, state: OpState, clause: str) -> list[Argument]:
    """Read `(mod: word, byref @recipe %outside -> %inside, ... : types)`."""
    uses = state.operands[f"{clause}_vars"] = []
    flags: list[int] = []
    recipes: list[Attribute] = []

    def item() -> Argument:
        flags.append(int(clause != "private" and parser.accept("byref")))
        recipes.append(parser.attribute())
        uses.append(parser.operand())
        parser.expect("->")
        return parser.argument()

    parser.expect("(")
    if clause == "reduction" and parser.accept("mod"):
        parser.expect(":")
        state.attributes["reduction_mod"] = read_word(parser, "reduction_mod")
        parser.expect(",")
    arguments = parser.separated(item)
    parser.expect(":")
    start, types = parser.position(), parser.types()
    if len(types) != len(uses):
        parser.fail(f"invalid `{clause}` format: expected a type for each value", start)
    parser.expect(")")
    state.types[f"{clause}_vars"] = types
    give_types(arguments, types)
    state.attributes[f"{clause}_syms"] = ArrayAttr.get(recipes)
    if clause != "private":
        state.attributes[f"{clause}_byref"] = DenseArrayAttr.get(flags, I1)
    elif parser.accept("private_barrier"):
        state.attributes[_BARRIER] = UNIT
    return arguments


def _parse_region(clauses: list[str], parser: Parser, state: OpState, region: str, *_: str) -> None:
    arguments: list[Argument] = []
    for clause in clauses:
        arguments += _parse_clause(parser, state, clause) if parser.accept(clause) else []
    parser.region(state, region, arguments)


def _print_region(clauses: list[str], printer: Printer, op: Operation, *_: str) -> None:
    arguments = iter(entry_arguments(op))
    for clause in clauses:
        values, flags = op.operand_group(f"{clause}_vars"), integers(op, f"{clause}_byref")
        if not values:
            continue
        modifier = word_of(op, f"{clause}_mod")
        items = [f"mod: {modifier}"] if modifier else []
        for index, recipe in enumerate(elements(op, f"{clause}_syms")):
            pair = f"{printer.value(values[index])} -> {printer.value(next(arguments))}"
            prefix = "byref " if flags and flags[index] else ""
            items.append(f"{prefix}{printer.attribute(recipe)} {pair}")
        printer.write(f"{clause}({', '.join(items)} : {printer.types(values)}) ")
        if clause == "private" and op.get_attribute(_BARRIER):
            printer.write("private_barrier ")
    printer.region(op.regions[0], entry_arguments=False)


def _verify_region(clauses: list[str], op: Operation) -> None:
    bound = [value for clause in clauses for value in op.operand_group(f"{clause}_vars")]
    if len(entry_arguments(op)) != len(bound):
        raise Invalid(f"expected {len(bound)} entry block argument(s)")
    for clause in clauses:
        count, flags = len(op.operand_range(f"{clause}_vars")), integers(op, f"{clause}_byref")
        if len(elements(op, f"{clause}_syms")) != count or len(flags) not in (0, count):
            raise Invalid(f"expected as many {clause} symbol references as {clause} variables")


def _parse_nest(parser: Parser, state: OpState) -> None:
    counters = parser.enclosed("(", parser.argument, ")")
    parser.expect(":")
    types = [parser.type()] * len(counters)
    for word, name in zip(("=", "to", "step"), _BOUNDS, strict=True):
        if word == "step" and parser.accept("inclusive"):
            state.attributes["loop_inclusive"] = UNIT
        parser.expect(word)
        state.operands[name], state.types[name] = parser.operands("(", ")"), types
    if parser.accept("collapse"):
        parser.expect("(")
        if (depth := parser.integer()) > 1:
            state.attributes[_COLLAPSE] = IntegerAttr.get(depth)
        parser.expect(")")
    if parser.accept("tiles"):
        state.attributes["tile_sizes"] = DenseArrayAttr.get(
            parser.enclosed("(", parser.integer, ")")
        )
    give_types(counters, types)
    parser.region(state, "region", counters)
    parser.attr_dict(state)


def _print_nest(printer: Printer, op: Operation) -> None:
    counters, depth = entry_arguments(op), op.get_attribute(_COLLAPSE)
    lower, upper, steps = [printer.values(op.operand_group(name)) for name in _BOUNDS]
    printer.write(f" ({printer.values(counters)}) : {printer.type(counters[0].type)}")
    printer.write(f" = ({lower}) to ({upper}) ")
    printer.write("inclusive " if op.get_attribute("loop_inclusive") else "")
    printer.write(f"step ({steps}) ")
    if isinstance(depth, IntegerAttr) and depth.value > 1:
        printer.write(f"collapse({depth.value}) ")
    if tiles := integers(op, "tile_sizes"):
        printer.write(f"tiles({', '.join(map(str, tiles))}) ")
    printer.region(op.regions[0], entry_arguments=False)
    printer.write(printer.attr_dict(op, (_COLLAPSE, "loop_inclusive", "tile_sizes")))


def _verify_nest(op: Operation) -> None:
    if not op.operands:
        raise Invalid("must represent at least one loop")
    if types_of(entry_arguments(op)) * 3 != types_of(op.operands):
        raise Invalid("range arguments and IVs do not match in number or type")


def extend(code: DialectExtension) -> None:
    for name, (words, users) in _REGIONS.items():
        clauses = words.split()
        directive = Directive(partial(_parse_region, clauses), partial(_print_region, clauses))
        code.directive(name, directive)
        code.op(users, verify=partial(_verify_region, clauses))
    code.op("loop_nest", parse=_parse_nest, print=_print_nest, verify=_verify_nest)

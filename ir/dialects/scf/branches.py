"""The `scf` operations that run one region once, and `scf.yield`."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from ... import traits
from ...attributes.builtin import UNIT
from ...attributes.dense import DenseArrayAttr
from ...attributes.types import I64
from ...declare.constraints import (
    ANY,
    ANY_REGION,
    BOOL,
    INDEX_TYPE,
    ONE_BLOCK,
    UNIT_ATTR,
    Constraint,
    dense_array_attr,
    variadic,
)
from ...declare.definition import Directive
from ...errors import Invalid
from ...interfaces import RegionBranchLike
from ..shared import integers, parse_arrow_types, spell_arrow_types, verify_exits
from . import flow

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.dialect import Dialect
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer


def _parse_if(parser: Parser, state: OpState) -> None:
    state.operands["condition"] = [parser.operand()]
    state.types["results"] = parse_arrow_types(parser)
    parser.region(state, "thenRegion")
    if parser.accept("else"):
        parser.region(state, "elseRegion")
    parser.attr_dict(state)


def _print_if(printer: Printer, op: Operation) -> None:
    then, otherwise = op.regions
    results = op.results
    types = f" -> ({printer.types(results)})" if results else ""
    printer.write(f" {printer.value(op.operands[0])}{types} ")
    printer.region(then, entry_arguments=False, terminator=bool(results))
    if otherwise.entry is not None:
        printer.write(" else ")
        printer.region(otherwise, entry_arguments=False, terminator=bool(results))
    printer.write(printer.attr_dict(op))


def _verify_if(op: Operation) -> None:
    if op.results and op.regions[1].entry is None:
        raise Invalid("must have an else block if defining values")


def _parse_execute(parser: Parser, state: OpState) -> None:
    state.types["results"] = parse_arrow_types(parser)
    if parser.accept("no_inline"):
        state.attributes["no_inline"] = UNIT
    parser.region(state, "region")
    parser.attr_dict(state)


def _print_execute(printer: Printer, op: Operation) -> None:
    keyword = " " if op.get_attribute("no_inline") is None else " no_inline "
    printer.write(spell_arrow_types(printer, op) + keyword)
    printer.region(op.regions[0], entry_arguments=False)
    printer.write(printer.attr_dict(op, ["no_inline"]))


def _verify_execute(op: Operation) -> None:
    entry = op.regions[0].entry
    if entry is None:
        raise Invalid("region needs to have at least one block")
    if entry.arguments:
        raise Invalid("region cannot have any arguments")


def _parse_cases(parser: Parser, state: OpState, cases: str, regions: str) -> None:
    values = []
    while parser.accept("case"):
        values.append(parser.integer())
        parser.region(state, regions, terminate=False)
    state.attributes[cases] = DenseArrayAttr.get(values)


def _print_cases(printer: Printer, op: Operation, cases: str, regions: str) -> None:
    for value, region in zip(integers(op, cases), op.regions[1:], strict=True):
        printer.newline()
        printer.write(f"case {value} ")
        printer.region(region, entry_arguments=False)


def _verify_switch(op: Operation) -> None:
    cases, regions, results = integers(op, "cases"), op.regions, op.results
    if len(cases) != len(regions) - 1:
        raise Invalid(f"has {len(regions) - 1} case regions but {len(cases)} case values")
    seen: set[int] = set()
    for value in cases:
        if value in seen:
            raise Invalid(f"has duplicate case value: {value}")
        seen.add(value)
    for number, region in enumerate(regions):
        name = f"case region #{number - 1}" if number else "default region"
        last = cast("Operation", region.blocks[0].last_op)
        if last.name != "scf.yield":
            raise Invalid(f"expected region to end with scf.yield, but got {last.name}")
        if len(last.operands) != len(results):
            raise Invalid(
                f"expected each region to return {len(results)} values, "
                f"but {name} returns {len(last.operands)}",
                notes=[(last.location, "see yield operation here")],
            )
        for index, each in enumerate(last.operands):
            if each.type is not results[index].type:
                raise Invalid(
                    f"expected result #{index} of each region to be '{results[index].type}'",
                    notes=[(last.location, f"{name} returns '{each.type}' here")],
                )


def declare(scf: Dialect) -> None:
    holders = ("execute_region", "for", "if", "index_switch", "while")
    scf.op(
        "yield",
        operands={"results": variadic(ANY)},
        traits=[traits.PURE, traits.TERMINATOR, traits.RETURN_LIKE],
        parent=[f"scf.{name}" for name in holders],
        syntax="attr-dict ($results^ `:` type($results))?",
    )
    scf.op(
        "if",
        operands={"condition": BOOL},
        results={"results": variadic(ANY)},
        regions={
            "thenRegion": ONE_BLOCK,
            "elseRegion": Constraint("region with at most 1 blocks", lambda x: len(x.blocks) < 2),
        },
        traits=[
            traits.RECURSIVE_EFFECTS,
            traits.RECURSIVELY_SPECULATABLE,
            traits.NO_REGION_ARGUMENTS,
            flow.IF,
        ],
        terminator="scf.yield",
        parse=_parse_if,
        print=_print_if,
        verify=_verify_if,
        verify_regions=verify_exits,
    )
    scf.op(
        "execute_region",
        results={"results": variadic(ANY)},
        attributes={"no_inline": UNIT_ATTR},
        regions={"region": ANY_REGION},
        traits=[traits.RECURSIVE_EFFECTS, traits.MAY_LOOP, RegionBranchLike()],
        parse=_parse_execute,
        print=_print_execute,
        verify=_verify_execute,
        verify_regions=verify_exits,
    )
    scf.op(
        "index_switch",
        operands={"arg": INDEX_TYPE},
        results={"results": variadic(ANY)},
        attributes={"cases": dense_array_attr(I64)},
        regions={"defaultRegion": ONE_BLOCK, "caseRegions": variadic(ONE_BLOCK)},
        traits=[traits.RECURSIVE_EFFECTS, flow.INDEX_SWITCH],
        terminator="scf.yield",
        syntax="$arg attr-dict (`->` type($results)^)? custom<Cases>($cases, $caseRegions) "
        "`\\n` `` `default` $defaultRegion",
        directives={"Cases": Directive(_parse_cases, _print_cases)},
        verify=_verify_switch,
    )

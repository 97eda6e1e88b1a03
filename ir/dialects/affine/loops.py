"""The `affine` operations with regions."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Final, cast

from ...attributes.affine import AffineExpr, AffineMapAttr, IntegerSetAttr
from ...attributes.builtin import ArrayAttr, IntegerAttr, StringAttr
from ...attributes.dense import DenseElementsAttr
from ...attributes.types import I32, I64, INDEX, TensorType
from ...errors import Invalid
from ...interfaces import (
    ConditionallySpeculatable,
    LoopCounter,
    LoopLike,
    RegionBranchLike,
    counted_loop,
)
from ..memref.access import ATOMIC_KINDS
from ..scf.loops import give_types, parse_assignments, spell_assignments
from ..shapes import map_of, number, numbers
from ..shared import entry_arguments, parse_arrow_types, spell_arrow_types
from .operands import (
    Expressions,
    parse_inputs,
    spell_applied,
    spell_results,
    verify_inputs,
)

if TYPE_CHECKING:
    from ...attributes.base import Attribute
    from ...core import Operation, Value
    from ...declare.extension import DialectExtension
    from ...text.op_state import OpState, Use
    from ...text.parser import Parser
    from ...text.printer import Printer

_SYMBOL: Final = AffineMapAttr.get(0, 1, [AffineExpr.symbol(0)])
# Each side of a range, and how it chooses among several bounds.
_SIDES: Final = (("lower", "max"), ("upper", "min"))
_IN_PARALLEL: Final = (
    *[f"{side}Bounds{part}" for side, _ in _SIDES for part in ("Map", "Groups")],
    "reductions",
    "steps",
)


def _parse_bound(parser: Parser, state: OpState, side: str, chooser: str) -> None:
    has_prefix, start = parser.accept(chooser), parser.position()
    uses = [parser.operand()] if parser.at("%") else []
    found = _SYMBOL if uses else parser.attribute(INDEX)
    if isinstance(found, IntegerAttr):
        found = AffineMapAttr.get(0, 0, [AffineExpr.constant(found.value)])
    elif not isinstance(found, AffineMapAttr):
        raise ValueError("expected valid affine map representation for loop bounds")
    elif not uses:
        uses = parse_inputs(parser, found)
    if len(found.results) > 1 and not has_prefix:
        problem = f"{side} loop bound affine map with multiple results requires '{chooser}' prefix"
        parser.fail(problem, start)
    state.attributes[f"{side}BoundMap"], state.operands[f"{side}BoundOperands"] = found, uses


def _bound(op: Operation, side: str) -> tuple[AffineMapAttr, Sequence[Value]]:
    return map_of(op, f"{side}BoundMap"), op.operand_group(f"{side}BoundOperands")


def _spell_bound(printer: Printer, op: Operation, side: str, chooser: str) -> str:
    map, values = _bound(op, side)
    if map is _SYMBOL:
        return printer.value(values[0])
    if len(map.results) > 1:
        return f"{chooser} {spell_applied(printer, map, values)}"
    if not values and map.results[0].kind == "constant":
        return str(map.results[0].value)
    return spell_applied(printer, map, values)


def _parse_for(parser: Parser, state: OpState) -> None:
    arguments = [parser.argument()]
    for token, side in zip(("=", "to"), _SIDES, strict=True):
        parser.expect(token)
        _parse_bound(parser, state, *side)
    start, step = parser.position(), parser.integer() if parser.accept("step") else 1
    if not 0 <= step < 1 << 63:
        parser.fail("expected step to be representable as a positive signed integer", start)
    state.attributes["step"] = IntegerAttr.get(step, INDEX)
    carried = []
    if parser.accept("iter_args"):
        arguments += parse_assignments(parser, state, "inits")
        parser.expect("->")
        carried = parser.result_types()
    if len(arguments) != len(carried) + 1:
        raise ValueError("mismatch between the number of loop-carried values and results")
    state.types.update(inits=carried, results=carried)
    give_types(arguments, [INDEX, *carried])
    parser.region(state, "region", arguments)
    parser.attr_dict(state)


def _print_for(printer: Printer, op: Operation) -> None:
    (counter, *carried), inits = entry_arguments(op), op.operand_group("inits")
    lower, upper = [_spell_bound(printer, op, *side) for side in _SIDES]
    printer.write(f" {printer.value(counter)} = {lower} to {upper} ")
    if number(op, "step") != 1:
        printer.write(f"step {number(op, 'step')} ")
    if inits:
        printer.write(f"iter_args{spell_assignments(printer, carried, inits)} ")
        printer.write(f"-> ({printer.types(op.results)}) ")
    printer.region(op.regions[0], entry_arguments=False, terminator=bool(inits))
    printer.write(printer.attr_dict(op, ("lowerBoundMap", "upperBoundMap", "step")))


def _verify_for_types(op: Operation) -> None:
    for side, _ in _SIDES:
        map, values = _bound(op, side)
        if not map.results:
            raise Invalid(f"expected {side} bound map to have at least one result")
        if len(values) != map.dims + map.symbols:
            raise Invalid(f"operand count and {side} bound map input count must match")
    if number(op, "step") <= 0:
        raise Invalid(f"expected step to be a positive integer, got {number(op, 'step')}")
    if [x.type for x in op.operand_group("inits")] != [x.type for x in op.results]:
        raise Invalid("mismatch between the loop-carried values and results")


def _verify_for(op: Operation) -> None:
    types = [each.type for each in entry_arguments(op)]
    if types[:1] != [INDEX]:
        raise Invalid("expected body to have a single index argument for the induction variable")
    if types[1:] != [each.type for each in op.results]:
        raise Invalid("mismatch between the basic block args and results")
    for side, _ in _SIDES:
        map, values = _bound(op, side)
        verify_inputs(op, values, map.dims)


def _plain(results: Sequence[AffineExpr], dims: int, values: Sequence[Value]) -> Value | int | None:
    """A bound that is just one number or one value."""
    if len(results) != 1 or results[0].kind not in ("constant", "dim", "symbol"):
        return None
    kind, index = results[0].kind, results[0].value
    return index if kind == "constant" else values[index + (dims if kind == "symbol" else 0)]


def _for_counters(op: Operation) -> list[LoopCounter]:
    bounds = [_bound(op, side) for side, _ in _SIDES]
    lower, upper = [_plain(map.results, map.dims, values) for map, values in bounds]
    return [LoopCounter(entry_arguments(op)[0], lower, upper, number(op, "step"))]


def _surely_ends(op: Operation) -> bool:
    """With a larger step the counter may wrap around, and never reach its bound."""
    return number(op, "step") == 1


def _parse_if(parser: Parser, state: OpState) -> None:
    start, condition = parser.position(), parser.attribute()
    if not isinstance(condition, IntegerSetAttr):
        parser.fail("invalid kind of attribute specified", start)
    state.attributes["condition"] = condition
    uses = state.operands["operands"] = parse_inputs(parser, condition)
    state.types.update(operands=[INDEX] * len(uses), results=parse_arrow_types(parser))
    parser.region(state, "thenRegion")
    if parser.accept("else"):
        parser.region(state, "elseRegion")
    parser.attr_dict(state)


def _print_if(printer: Printer, op: Operation) -> None:
    condition = cast(IntegerSetAttr, op.get_attribute("condition"))
    printer.write(" " + spell_applied(printer, condition, op.operands))
    printer.write(spell_arrow_types(printer, op))
    for word, region in zip((" ", " else "), op.regions, strict=True):
        if region.entry is not None:
            printer.write(word)
            printer.region(region, entry_arguments=False, terminator=bool(op.results))
    printer.write(printer.attr_dict(op, ("condition",)))


def _verify_if(op: Operation) -> None:
    condition = cast(IntegerSetAttr, op.get_attribute("condition"))
    if len(op.operands) != condition.dims + condition.symbols:
        raise Invalid(
            "operand count and condition integer set dimension and symbol count must match"
        )
    if op.results and op.regions[1].entry is None:
        raise Invalid("must have an else block if defining values")
    verify_inputs(op, op.operands, condition.dims)


def _parse_bounds(parser: Parser, state: OpState, side: str, chooser: str) -> list[Use]:
    """Read `(%a, max(0, %b))`. A value may be a dimension in one bound and a symbol in another."""
    whole = {False: Expressions(parser), True: Expressions(parser)}

    def group() -> list[AffineExpr]:
        own = Expressions(parser)
        if parser.accept(chooser):
            results = parser.enclosed("(", own.read.expression, ")")
        else:
            results = [own.read.expression()]
        dims = [whole[False].input(each, False) for each in own.dims]
        symbols = [whole[True].input(each, True) for each in own.symbols]
        return [each.substitute(dims, symbols) for each in results]

    groups = parser.enclosed("(", group, ")")
    dims, symbols = whole[False].dims, whole[True].symbols
    results = [each for found in groups for each in found]
    sizes = [IntegerAttr.get(len(each), I32) for each in groups]
    state.attributes[f"{side}BoundsMap"] = AffineMapAttr.get(len(dims), len(symbols), results)
    type = TensorType.get([len(sizes)], I32)
    state.attributes[f"{side}BoundsGroups"] = DenseElementsAttr.get(sizes, type)
    return dims + symbols


def _parse_step(parser: Parser) -> Attribute:
    step = Expressions(parser).read.expression()
    if step.kind != "constant":
        raise ValueError("steps must be constant integers")
    return IntegerAttr.get(step.value)


def _parse_reduction(parser: Parser) -> Attribute:
    start, word = parser.position(), parser.string()
    if word not in ATOMIC_KINDS:
        parser.fail(f"invalid reduction value: {StringAttr.get(word)}", start)
    return IntegerAttr.get(ATOMIC_KINDS.index(word))


def _parse_parallel(parser: Parser, state: OpState) -> None:
    arguments = parser.enclosed("(", parser.argument, ")")
    uses = state.operands["mapOperands"] = []
    for token, side in zip(("=", "to"), _SIDES, strict=True):
        parser.expect(token)
        uses += _parse_bounds(parser, state, *side)
    steps: list[Attribute] = [IntegerAttr.get(1)] * len(arguments)
    if parser.accept("step"):
        steps = parser.enclosed("(", lambda: _parse_step(parser), ")")
    reductions: list[Attribute] = []
    if parser.accept("reduce"):
        reductions = parser.enclosed("(", lambda: _parse_reduction(parser), ")")
    state.attributes.update(steps=ArrayAttr.get(steps), reductions=ArrayAttr.get(reductions))
    state.types["results"] = parse_arrow_types(parser)
    give_types(arguments, [INDEX] * len(arguments))
    parser.region(state, "region", arguments)
    parser.attr_dict(state)


def _group_sizes(op: Operation, side: str) -> list[int]:
    sizes = cast(DenseElementsAttr, op.get_attribute(f"{side}BoundsGroups"))
    values = [cast(IntegerAttr, each).value for each in sizes.elements]
    count = sizes.shaped_type.element_count
    return values if len(values) == count else values * min(count, len(numbers(op, "steps")) + 1)


def _bounds(op: Operation, side: str) -> tuple[AffineMapAttr, Sequence[Value], list[slice]]:
    """One side's map, its operands, and which of its results bound each counter."""
    lower = map_of(op, "lowerBoundsMap")
    split = lower.dims + lower.symbols
    values = op.operands[:split] if side == "lower" else op.operands[split:]
    groups = [slice(*ends) for ends in pairwise(accumulate(_group_sizes(op, side), initial=0))]
    return map_of(op, f"{side}BoundsMap"), values, groups


def _print_parallel(printer: Printer, op: Operation) -> None:
    printer.write(f" ({printer.values(entry_arguments(op))})")
    for token, (side, chooser) in zip(("=", "to"), _SIDES, strict=True):
        map, values, groups = _bounds(op, side)
        texts = spell_results(printer, map, values)
        items = [
            x[0] if len(x) == 1 else f"{chooser}({', '.join(x)})"
            for x in [texts[each] for each in groups]
        ]
        printer.write(f" {token} ({', '.join(items)})")
    steps = numbers(op, "steps")
    if any(each != 1 for each in steps):
        printer.write(f" step ({', '.join([str(each) for each in steps])})")
    if op.results:
        kinds = ", ".join([f'"{ATOMIC_KINDS[each]}"' for each in numbers(op, "reductions")])
        printer.write(f" reduce ({kinds}) -> ({printer.types(op.results)})")
    printer.write(" ")
    printer.region(op.regions[0], entry_arguments=False, terminator=bool(op.results))
    printer.write(printer.attr_dict(op, _IN_PARALLEL))


def _verify_parallel(op: Operation) -> None:
    counters, steps = entry_arguments(op), numbers(op, "steps")
    lower, upper = [_group_sizes(op, side) for side, _ in _SIDES]
    if not len(counters) == len(lower) == len(upper) == len(steps):
        raise Invalid(
            f"the number of region arguments ({len(counters)}) and the number of map groups for "
            f"lower ({len(lower)}) and upper bound ({len(upper)}), and the number of steps "
            f"({len(steps)}) must all match"
        )
    if any(each.type is not INDEX for each in counters):
        raise Invalid("expects its region arguments to be of index type")
    if len(numbers(op, "reductions")) != len(op.results):
        raise Invalid("a reduction must be specified for each output")
    for (side, _), sizes in zip(_SIDES, (lower, upper), strict=True):
        map, values, _ = _bounds(op, side)
        if min(sizes, default=1) < 1:
            raise Invalid(f"expected {side} bound map to have at least one result")
        if sum(sizes) != len(map.results):
            raise Invalid(f"expected {side} bounds map to have {sum(sizes)} results")
        if len(values) != map.dims + map.symbols:
            raise Invalid(f"operand count and {side} bounds map input count must match")
        verify_inputs(op, values, map.dims)


def _parallel_counters(op: Operation) -> list[LoopCounter]:
    lower, upper = [
        [_plain(map.results[each], map.dims, values) for each in groups]
        for map, values, groups in [_bounds(op, side) for side, _ in _SIDES]
    ]
    parts = zip(entry_arguments(op), lower, upper, numbers(op, "steps"), strict=True)
    return [LoopCounter(*each) for each in parts]


def _verify_yield(op: Operation) -> None:
    parent = op.parent_op
    if parent is None or parent.name not in ("affine.for", "affine.if", "affine.parallel"):
        raise Invalid("only terminates affine.if/for/parallel regions")
    if len(parent.results) != len(op.operands):
        raise Invalid("parent of yield must have same number of results as the yield operands")
    if [each.type for each in parent.results] != [each.type for each in op.operands]:
        raise Invalid("types mismatch between yield op and its parent")


def _is_reduction(each: Attribute) -> bool:
    return (
        isinstance(each, IntegerAttr) and each.type is I64 and 0 <= each.value < len(ATOMIC_KINDS)
    )


def extend(code: DialectExtension) -> None:
    flow = counted_loop(_for_counters, lambda op: op.operand_group("inits"))
    code.op(
        "for",
        traits=[*flow, ConditionallySpeculatable(_surely_ends)],
        parse=_parse_for,
        print=_print_for,
        verify_types=_verify_for_types,
        verify=_verify_for,
    )
    code.op("if", traits=[RegionBranchLike()], parse=_parse_if, print=_print_if, verify=_verify_if)
    code.op(
        "parallel",
        traits=[LoopLike(_parallel_counters)],
        parse=_parse_parallel,
        print=_print_parallel,
        verify=_verify_parallel,
    )
    code.op("yield", verify=_verify_yield)
    code.predicate("AtomicRMWKindAttr", _is_reduction)

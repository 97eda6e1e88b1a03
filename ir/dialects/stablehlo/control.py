"""Operations with regions, calls, tokens and communication."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ... import traits
from ...attributes.base import Attribute, Type
from ...attributes.builtin import EMPTY, ArrayAttr, IntegerAttr
from ...attributes.types import I32, TensorType, element_type_of
from ...builder import Builder
from ...declare import parameters as P
from ...declare.constraints import (
    ANY,
    ANY_REGION,
    FLAT_SYMBOL_ATTR,
    I32_ATTR,
    I64_ATTR,
    ONE_BLOCK,
    STRING_ATTR,
    SYMBOL_NAME_ATTR,
    UNIT_ATTR,
    optional,
    variadic,
)
from ...declare.definition import Directive
from ...errors import Invalid
from ...interfaces import PartialSyntax
from ...traits import Effect
from ..hlo import DIMS, ELEMENTS, FUNCTIONAL, TENSOR, set_signature, tensors, verify_returns
from . import rules
from .arithmetic import SAME, SHORT, declare
from .attributes import CHANNEL, DIALECT, FALSE, FLAG, SCATTER, TOKEN

if TYPE_CHECKING:
    from ...core import Operation
    from ...text.op_state import Argument, OpState, Use
    from ...text.parser import Parser
    from ...text.printer import Printer

_VALUES, _TENSORS = variadic(ANY), variadic(TENSOR)
_RESULTS = {"results": _VALUES}
_APPLIED = {f"stablehlo.{each}" for each in "add and maximum minimum multiply or xor".split()}


def _holder(name: str, operands: dict[str, Any], bodies: str, **rest: Any) -> None:
    """Declare an operation whose effects are those of its regions."""
    usual = {
        "results": {"outputs": _VALUES},
        "regions": dict.fromkeys(bodies.split(), ONE_BLOCK),
        "traits": [traits.RECURSIVE_EFFECTS, traits.SINGLE_BLOCK],
        "verify_regions": verify_returns,
    }
    DIALECT.op(name, operands=operands, segments=False, **{**usual, **rest})


def _parse_reduce(parser: Parser, state: OpState) -> None:
    inputs: list[Use] = []
    inits: list[Use] = []
    while (not inputs or parser.accept(",")) and parser.accept("("):
        inputs.append(parser.operand())
        parser.expect("init")
        parser.expect(":")
        inits.append(parser.operand())
        parser.expect(")")
    state.operands["inputs"], state.operands["init_values"] = inputs, inits
    start = parser.position()
    applied = parser.keyword() if parser.accept("applies") else ""
    if applied and (applied not in _APPLIED or len(inputs) != 1):
        parser.fail("expected one input, and a commutative binary operation to apply", start)
    for word in ("across", "dimensions", "="):
        parser.expect(word)
    state.attributes["dimensions"] = P.of(DIMS).parse(parser)
    parser.attr_dict(state)
    parser.expect(":")
    type = parser.function_type()
    set_signature(state, type)
    if applied and type.inputs:
        scalar = TensorType.get([], element_type_of(type.inputs[0]))
        block = parser.implicit_block(state, "body", [scalar, scalar])
        builder = Builder(parser.context, block.arguments[0].location)
        inner = builder.create(applied, block.arguments, [scalar])
        block.insert(inner)
        block.insert(builder.create("stablehlo.return", inner.results))
        return
    parser.expect("reducer")
    pairs: list[list[Argument]] = []
    while parser.at("("):
        start = parser.position()
        pairs.append(parser.enclosed("(", lambda: parser.argument(typed=True), ")"))
        if len(pairs[-1]) != 2:
            parser.fail("expected a pair of arguments", start)
    parser.region(state, "body", [pair[side] for side in (0, 1) for pair in pairs])


def _applied(op: Operation) -> str:
    """The operation that the body applies, if its name says all about the body."""
    block = op.regions[0].blocks[0]
    inner = list(block.operations)
    if len(op.operands) != 2 or len(inner) != 2 or inner[0].name not in _APPLIED:
        return ""
    first, last = inner
    scalar = TensorType.get([], element_type_of(op.operands[0].type))
    is_plain = (
        tuple(first.operands) == tuple(block.arguments)
        and tuple(last.operands) == tuple(first.results)
        and last.name == "stablehlo.return"
        and all(each.type is scalar for each in (*first.operands, *first.results))
    )
    return first.name if is_plain and not first.attributes and not last.attributes else ""


def _print_reduce(printer: Printer, op: Operation) -> None:
    count, applied = len(op.operands) // 2, _applied(op)
    names = [printer.value(each) for each in op.operands]
    printer.write(", ".join([f"({names[i]} init: {names[count + i]})" for i in range(count)]))
    dims = P.of(DIMS).spell(printer, op.get_attribute("dimensions"))
    printer.write(f"{' applies ' + applied if applied else ''} across dimensions = {dims}")
    printer.write(printer.attr_dict(op, ["dimensions"]))
    printer.write(" : " + printer.function_type(op.operands, op.results))
    if not applied:
        names = [printer.argument(each) for each in op.regions[0].blocks[0].arguments]
        printer.newline()
        pairs = "".join([f"({names[i]}, {names[count + i]}) " for i in range(count)])
        printer.write(f" reducer{pairs} ")
        printer.region(op.regions[0], entry_arguments=False)


def _verify_reducer(op: Operation) -> None:
    count, block = len(op._results), op._regions[0]._first
    if not count or block is None or not len(op._operands) == len(block._arguments) == 2 * count:
        raise Invalid("needs an input, an initial value and two region arguments for each result")
    verify_returns(op)


def _parse_while(parser: Parser, state: OpState) -> None:
    def assignment() -> tuple[Argument, Use]:
        argument = parser.argument()
        parser.expect("=")
        return argument, parser.operand()

    pairs = parser.enclosed("(", assignment, ")")
    if pairs:
        parser.expect(":")
    start, types = parser.position(), parser.types() if pairs else []
    if len(types) != len(pairs):
        parser.fail(f"expected {len(pairs)} types, but got {len(types)}", start)
    for (argument, _), type in zip(pairs, types, strict=True):
        argument.type = type
    state.operands["operand"] = [use for _, use in pairs]
    state.types["operand"] = state.types["outputs"] = types
    parser.attr_dict(state, keyword=True)
    for word, name in (("cond", "cond"), ("do", "body")):
        parser.expect(word)
        parser.region(state, name, [argument for argument, _ in pairs])


def _print_while(printer: Printer, op: Operation) -> None:
    pairs = zip(op.regions[1].blocks[0].arguments, op.operands, strict=True)
    printer.write(f"({', '.join([f'{printer.value(a)} = {printer.value(b)}' for a, b in pairs])})")
    printer.write(" : " + printer.types(op.operands) if op.operands else "")
    printer.write(printer.attr_dict(op, keyword=True))
    printer.newline()
    for word, region in zip(("cond ", " do "), op.regions, strict=True):
        printer.write(word)
        printer.region(region, entry_arguments=False)


def _verify_while(op: Operation) -> None:
    for region, returned in zip(op.regions, (1, len(op.operands)), strict=True):
        block = region.blocks[0]
        if not len(block.arguments) == len(op.results) == len(op.operands):
            raise Invalid("needs a result, and an argument of each region, for each operand")
        if block.last_op is not None and len(block.last_op.operands) != returned:
            raise Invalid(f"expects a region to return {returned} values")


def _is_uniform(op: Operation) -> bool:
    """Whether one list of types is right for the operands, the results and both regions."""
    lists = [op.operands, op.results, *[each.blocks[0].arguments for each in op.regions]]
    return len({tuple([value.type for value in each]) for each in lists}) == 1


_REDUCED = {"inputs": _TENSORS, "init_values": _TENSORS}
_WINDOWS = {"window_strides": optional(DIMS), "padding": optional(ELEMENTS)}
_holder(
    "reduce",
    _REDUCED,
    "body",
    attributes={"dimensions": DIMS},
    parse=_parse_reduce,
    print=_print_reduce,
    verify_regions=_verify_reducer,
    **rules.REDUCE.arguments(),
)
_holder(
    "reduce_window",
    _REDUCED,
    "body",
    attributes={
        "window_dimensions": DIMS,
        **_WINDOWS,
        **dict.fromkeys(["base_dilations", "window_dilations"], optional(DIMS)),
    },
    verify_regions=_verify_reducer,
    **rules.REDUCE_WINDOW.arguments(),
)
_holder(
    "while",
    {"operand": _VALUES},
    "cond body",
    parse=_parse_while,
    print=_print_while,
    traits=[traits.RECURSIVE_EFFECTS, traits.SINGLE_BLOCK, PartialSyntax(_is_uniform)],
    argument_names=lambda region: ["iterArg"] * len(region.blocks[0].arguments),
    verify_regions=_verify_while,
    infer_results=lambda types, attributes: types["operand"],
)
_holder("if", tensors("pred"), "true_branch false_branch")
_holder("case", tensors("index"), "", regions={"branches": variadic(ONE_BLOCK)})
_holder(
    "map",
    {"inputs": _TENSORS},
    "computation",
    attributes={"dimensions": DIMS},
    **rules.MAP.arguments(),
)
_holder(
    "sort",
    {"inputs": _TENSORS},
    "comparator",
    attributes={"dimension": optional(I64_ATTR), "is_stable": FLAG},
    verify_regions=None,
    **rules.SORT.arguments(),
)
_holder(
    "scatter",
    {"inputs": _TENSORS, "scatter_indices": TENSOR, "updates": _TENSORS},
    "update_computation",
    attributes={
        "scatter_dimension_numbers": SCATTER,
        "indices_are_sorted": FLAG,
        "unique_indices": FLAG,
    },
    **rules.SCATTER.arguments(),
)
_holder(
    "select_and_scatter",
    tensors("operand source init_value"),
    "select scatter",
    attributes={"window_dimensions": optional(DIMS), **_WINDOWS},
    **rules.SELECT_AND_SCATTER.arguments(),
)
DIALECT.op(
    "return",
    operands=_RESULTS,
    traits=[traits.PURE, traits.TERMINATOR],
    syntax="$results attr-dict (`:` type($results)^)?",
)


def _custom_call_effects(attributes: Mapping[str, Attribute]) -> int:
    return Effect.NONE if attributes.get("has_side_effect", FALSE) is FALSE else Effect.UNKNOWN


DIALECT.op(
    "custom_call",
    operands={"inputs": _VALUES},
    results=_RESULTS,
    attributes={
        "call_target_name": SYMBOL_NAME_ATTR,
        "has_side_effect": FLAG,
        "api_version": optional(I32_ATTR, IntegerAttr.get(1, I32)),
        **dict.fromkeys(["backend_config", "operand_layouts", "result_layouts"], optional(ANY)),
        "called_computations": optional(ANY, ArrayAttr.get([])),
        "output_operand_aliases": optional(ANY, ArrayAttr.get([])),
    },
    effects=_custom_call_effects,
    syntax=f"$call_target_name `(` $inputs `)` {FUNCTIONAL}",
)
DIALECT.op(
    "composite",
    operands={"inputs": _VALUES},
    results=_RESULTS,
    attributes={
        "name": STRING_ATTR,
        "composite_attributes": optional(ANY, EMPTY),
        "decomposition": FLAT_SYMBOL_ATTR,
        "version": optional(I32_ATTR, IntegerAttr.get(0, I32)),
    },
    regions={"composite_regions": variadic(ANY_REGION)},
    syntax=f"$name $inputs (` ` `(` $composite_regions^ `)`)? {FUNCTIONAL}",
)


def _parse_pairwise(parser: Parser, state: OpState) -> None:
    state.types["operand"] = state.types["result"] = parser.types()


DIALECT.op(
    "optimization_barrier",
    operands={"operand": _VALUES},
    results={"result": _VALUES},
    traits=[
        traits.PURE,
        PartialSyntax(lambda op: [x.type for x in op.operands] == [x.type for x in op.results]),
    ],
    infer_results=lambda types, attributes: types["operand"],
    syntax="attr-dict ($operand^ `:` custom<Types>()):(`(` `)`)?",
    directives={
        "Types": Directive(_parse_pairwise, lambda p, op: p.write(p.types(op.operands))),
    },
)
DIALECT.op(
    "after_all",
    operands={"inputs": variadic(TOKEN)},
    results={"result": TOKEN},
    traits=[traits.PURE],
    syntax=f"$inputs {SHORT}",
    directives=SAME,
)
declare("create_token", "", SHORT, results={"output": TOKEN}, traits=[traits.PURE])
declare("partition_id replica_id", "", SHORT, traits=[traits.PURE])
declare("cross-replica-sum", "operand", None, attributes={"replica_groups": ELEMENTS})

# What follows talks to other processes or to the host, so it may have any effect.
_GROUPS = {"replica_groups": ANY, "channel_handle": optional(CHANNEL)}
_GLOBAL = {**_GROUPS, "use_global_device_ids": UNIT_ATTR}
_SPLIT = dict.fromkeys(["split_dimension", "concat_dimension", "split_count"], I64_ATTR)
_PAIRS = {"source_target_pairs": ELEMENTS, "channel_handle": optional(CHANNEL)}
_TRANSFER = {
    "channel_handle": CHANNEL,
    "is_host_transfer": FLAG,
    "source_target_pairs": optional(ELEMENTS),
}
_SENT = {"inputs": _VALUES, "token": TOKEN}
_TALKING: list[tuple[str, dict[str, Any], dict[str, Any], str]] = [
    ("all_gather", {"operands": _TENSORS}, {"all_gather_dim": I64_ATTR, **_GLOBAL}, ""),
    ("all_reduce", {"operands": _TENSORS}, _GLOBAL, "computation"),
    ("all_to_all", {"operands": _TENSORS}, {**_SPLIT, **_GROUPS}, ""),
    ("collective_broadcast", tensors("operand"), _GROUPS, ""),
    ("collective_permute", tensors("operand"), _PAIRS, ""),
    (
        "reduce_scatter",
        {"operand": TENSOR},
        {"scatter_dimension": I64_ATTR, **_GLOBAL},
        "computation",
    ),
    (
        "infeed",
        {"token": TOKEN},
        {"infeed_config": optional(STRING_ATTR), "layout": optional(ANY)},
        "",
    ),
    ("outfeed", _SENT, {"outfeed_config": optional(STRING_ATTR)}, ""),
    ("send", _SENT, _TRANSFER, ""),
    ("recv", {"token": TOKEN}, _TRANSFER, ""),
    ("async_done", {"operand": ANY}, {}, ""),
]
_KEEPING_TYPES = ("all_reduce", "collective_broadcast", "collective_permute")


def _like_operands(types: Mapping[str, Sequence[Type]], attributes: object) -> list[Type]:
    return [each for group in types.values() for each in group]


for _name, _operands, _attributes, _regions in _TALKING:
    _holder(
        _name,
        _operands,
        _regions,
        attributes=_attributes,
        traits=[],
        infer_results=_like_operands if _name in _KEEPING_TYPES else None,
        verify_regions=None,
    )
_holder("async_start", {"operands": _VALUES}, "body", traits=[traits.ISOLATED], verify_regions=None)

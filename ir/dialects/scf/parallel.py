"""The parallel loops of `scf`, and their terminators."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from ... import traits
from ...attributes.builtin import ArrayAttr
from ...attributes.dense import DenseArrayAttr
from ...attributes.dialect import DialectAttr
from ...attributes.types import I64, INDEX, TensorType
from ...declare.constraints import (
    ANY,
    INDEX_TYPE,
    ONE_BLOCK,
    Constraint,
    dense_array_attr,
    optional,
    variadic,
)
from ...errors import Invalid
from ..shared import (
    constant_of,
    integers,
    parse_arrow_types,
    parse_index_list,
    print_index_list,
    spell_arrow_types,
    verify_index_list,
)
from . import flow
from .loops import body_of, give_types, parse_assignments, spell_assignments, terminator_of

if TYPE_CHECKING:
    from ...attributes.base import Attribute
    from ...core import Operation
    from ...declare.dialect import Dialect
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

# The token before each list of bounds, and the operands and attribute that hold it.
_PARALLEL_BOUNDS = {"=": "lowerBound", "to": "upperBound", "step": "step"}
_FORALL_BOUNDS = {
    "=": ("dynamicLowerBound", "staticLowerBound"),
    "to": ("dynamicUpperBound", "staticUpperBound"),
    "step": ("dynamicStep", "staticStep"),
}
_STATIC_BOUNDS = [static for _, static in _FORALL_BOUNDS.values()]


def _parse_parallel(parser: Parser, state: OpState) -> None:
    counters = parser.enclosed("(", parser.argument, ")")
    for token, name in _PARALLEL_BOUNDS.items():
        parser.expect(token)
        start = parser.position()
        state.operands[name] = parser.operands("(", ")")
        if len(state.operands[name]) != len(counters):
            parser.fail(f"custom op 'scf.parallel' expected {len(counters)} operands", start)
    if parser.accept("init"):
        state.operands["initVals"] = parser.operands("(", ")")
    state.types["initVals"] = state.types["results"] = parse_arrow_types(parser)
    give_types(counters, [INDEX] * len(counters))
    parser.region(state, "region", counters)
    parser.attr_dict(state)


def _print_parallel(printer: Printer, op: Operation) -> None:
    printer.write(f" ({printer.values(body_of(op).arguments)})")
    for token, name in _PARALLEL_BOUNDS.items():
        printer.write(f" {token} ({printer.values(op.operand_group(name))})")
    if op.results:
        printer.write(f" init ({printer.values(op.operand_group('initVals'))})")
    printer.write(spell_arrow_types(printer, op) + " ")
    printer.region(op.regions[0], entry_arguments=False)
    printer.write(printer.attr_dict(op))


def _verify_parallel(op: Operation) -> None:
    steps, body, results = op.operand_group("step"), body_of(op), op.results
    if not steps:
        raise Invalid("needs at least one tuple element for lowerBound, upperBound and step")
    if any(step is not None and step <= 0 for step in map(constant_of, steps)):
        raise Invalid("constant step operand must be positive")
    if len(body.arguments) != len(steps):
        raise Invalid(
            f"expects the same number of induction variables: {len(body.arguments)} "
            f"as bound and step values: {len(steps)}"
        )
    if any(len(op.operand_range(name)) != len(steps) for name in _PARALLEL_BOUNDS.values()):
        raise Invalid("expects the same number of lower bounds, upper bounds and steps")
    if any(each.type is not INDEX for each in body.arguments):
        raise Invalid("expects arguments for the induction variable to be of index type")
    reduce = terminator_of(op, 0, "scf.reduce", "expects body to terminate with")
    inits = op.operand_group("initVals")
    for what, count in (("reductions", len(reduce.regions)), ("initial values", len(inits))):
        if len(results) != count:
            raise Invalid(
                f"expects number of results: {len(results)} "
                f"to be the same as number of {what}: {count}"
            )
    for index, (value, result) in enumerate(zip(reduce.operands, results, strict=False)):
        if value.type is not result.type:
            raise Invalid(
                f"expects type of {index}-th reduction operand: '{value.type}' "
                f"to be the same as the {index}-th result type: '{result.type}'",
                op=reduce,
            )
    for index, value in enumerate(inits):
        if value.type is not results[index].type:
            raise Invalid(f"types mismatch between {index}-th initial value and result")


def _verify_reduce(op: Operation) -> None:
    if len(op.regions) != len(op.operands):
        raise Invalid(
            f"expects number of reduction regions: {len(op.regions)} "
            f"to be the same as number of reduction operands: {len(op.operands)}"
        )
    for index, value in enumerate(op.operands):
        body = body_of(op, index)
        if [each.type for each in body.arguments] != [value.type] * 2:
            raise Invalid(
                f"expected two block arguments with type '{value.type}' "
                f"in the {index}-th reduction region"
            )
        if cast("Operation", body.last_op).name != "scf.reduce.return":
            raise Invalid("reduction bodies must be terminated with an 'scf.reduce.return' op")


def _verify_reduce_return(op: Operation) -> None:
    for argument in op.parent_block.arguments[:1] if op.parent_block else ():
        if argument.type is not op.operands[0].type:
            raise Invalid(f"must have type '{argument.type}' (the type of the reduction inputs)")


def _parse_forall(parser: Parser, state: OpState) -> None:
    counters = parser.enclosed("(", parser.argument, ")")
    if parser.accept("in"):
        parse_index_list(parser, state, *_FORALL_BOUNDS["to"], "()")
        state.attributes["staticLowerBound"] = DenseArrayAttr.get([0] * len(counters))
        state.attributes["staticStep"] = DenseArrayAttr.get([1] * len(counters))
    else:
        for token, names in _FORALL_BOUNDS.items():
            parser.expect(token)
            parse_index_list(parser, state, *names, "()")
    shared, types = [], []
    if parser.accept("shared_outs"):
        shared, types = parse_assignments(parser, state, "outputs"), parse_arrow_types(parser)
        if len(shared) != len(types):
            raise ValueError("mismatch between out operands and types")
    state.types["outputs"] = state.types["results"] = types
    give_types(counters + shared, [INDEX] * len(counters) + types)
    parser.region(state, "region", counters + shared)
    parser.attr_dict(state)


def _all_equal(op: Operation, token: str, number: int) -> bool:
    return set(integers(op, _FORALL_BOUNDS[token][1])) <= {number}


def _print_forall(printer: Printer, op: Operation) -> None:
    arguments, rank = body_of(op).arguments, len(integers(op, "staticLowerBound"))
    printer.write(f" ({printer.values(arguments[:rank])})")
    is_normalized = _all_equal(op, "=", 0) and _all_equal(op, "step", 1)
    bounds = {"in": _FORALL_BOUNDS["to"]} if is_normalized else _FORALL_BOUNDS
    for token, names in bounds.items():
        printer.write(f" {token} ")
        print_index_list(printer, op, *names, "()")
    if op.results:
        shared = spell_assignments(printer, arguments[rank:], op.operand_group("outputs"))
        printer.write(f" shared_outs{shared} -> ({printer.types(op.results)})")
    printer.write(" ")
    printer.region(op.regions[0], entry_arguments=False, terminator=bool(op.results))
    printer.write(printer.attr_dict(op, _STATIC_BOUNDS))


def _verify_forall(op: Operation) -> None:
    rank, outputs = len(integers(op, "staticLowerBound")), op.operand_group("outputs")
    arguments = body_of(op).arguments
    if len(op.results) != len(outputs):
        raise Invalid(f"produces {len(op.results)} results, but has only {len(outputs)} outputs")
    if len(arguments) != rank + len(outputs):
        raise Invalid(f"region expects {rank} arguments")
    for index in range(rank):
        if arguments[index].type is not INDEX:
            raise Invalid(f"expects {index}-th block argument to be an index")
    for index, value in enumerate(outputs):
        if arguments[rank + index].type is not value.type:
            raise Invalid(
                f"type mismatch between {index}-th output and corresponding block argument"
            )
    mapping = op.get_attribute("mapping")
    if isinstance(mapping, ArrayAttr) and mapping.elements:
        if sum(cast(DialectAttr, each).mnemonic != "mask" for each in mapping.elements) != rank:
            raise Invalid("mapping attribute size must match op rank")
    for what, names in zip(
        ("lower bound", "upper bound", "step"), _FORALL_BOUNDS.values(), strict=True
    ):
        verify_index_list(op, what, rank, *names)
    for value, result in zip(outputs, op.results, strict=True):
        if value.type is not result.type:
            raise Invalid(
                f"expected type of operand #{len(op.operands) - len(outputs) + result.index} "
                f"('{value.type}') to match type of corresponding result ('{result.type}')"
            )


def _verify_in_parallel(op: Operation) -> None:
    combining = traits.Trait("ParallelCombiningOpInterface")
    if any(x.is_registered and not x.has_trait(combining) for x in body_of(op).operations):
        raise Invalid("expected only ParallelCombiningOpInterface ops")


def _is_mapping(each: Attribute) -> bool:
    return isinstance(each, ArrayAttr) and all(isinstance(x, DialectAttr) for x in each.elements)


def declare(scf: Dialect) -> None:
    loop = [traits.RECURSIVE_EFFECTS, traits.ALLOCATION_SCOPE]
    indices = variadic(INDEX_TYPE)
    scf.op(
        "parallel",
        operands={**dict.fromkeys(_PARALLEL_BOUNDS.values(), indices), "initVals": variadic(ANY)},
        results={"results": variadic(ANY)},
        regions={"region": ONE_BLOCK},
        traits=[*loop, flow.PARALLEL],
        terminator="scf.reduce",
        parse=_parse_parallel,
        print=_print_parallel,
        verify=_verify_parallel,
    )
    scf.op(
        "reduce",
        operands={"operands": variadic(ANY)},
        regions={"reductions": variadic(ONE_BLOCK)},
        traits=[traits.TERMINATOR, traits.RECURSIVE_EFFECTS],
        parent=["scf.parallel"],
        syntax="(`(` $operands^ `:` type($operands) `)`)? $reductions attr-dict",
        verify_regions=_verify_reduce,
    )
    scf.op(
        "reduce.return",
        operands={"result": ANY},
        traits=[traits.PURE, traits.TERMINATOR],
        parent=["scf.reduce"],
        syntax="$result attr-dict `:` type($result)",
        verify=_verify_reduce_return,
    )
    tensor = Constraint(
        "ranked tensor of any type values",
        lambda type: isinstance(type, TensorType) and type.has_rank,
    )
    scf.op(
        "forall",
        operands={
            **{dynamic: indices for dynamic, _ in _FORALL_BOUNDS.values()},
            "outputs": variadic(tensor),
        },
        results={"results": variadic(ANY)},
        attributes={
            **dict.fromkeys(_STATIC_BOUNDS, dense_array_attr(I64)),
            "mapping": optional(Constraint("Device Mapping array attribute", _is_mapping)),
        },
        regions={"region": ONE_BLOCK},
        traits=[*loop, flow.FORALL],
        terminator="scf.forall.in_parallel",
        parse=_parse_forall,
        print=_print_forall,
        verify=_verify_forall,
    )
    scf.op(
        "forall.in_parallel",
        regions={"region": ONE_BLOCK},
        traits=[
            traits.PURE,
            traits.TERMINATOR,
            traits.NO_TERMINATOR,
            traits.SINGLE_BLOCK,
            traits.GRAPH_REGIONS,
        ],
        parent=["scf.forall"],
        syntax="$region attr-dict",
        verify=_verify_in_parallel,
    )

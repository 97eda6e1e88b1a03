"""Patterns of `scf.parallel` and `scf.forall`."""

from __future__ import annotations

from typing import Final, cast

from ....engine import Rewriter
from ....ir import DYNAMIC, ArrayAttr, DenseArrayAttr, IntegerAttr, IntegerType, Operation, Value
from ..matching import array_of, body_of, canonical, end_of, is_inside, types_of
from ..mixed import Mixed, mixed, numbers_in, resolved, values_in
from ..numbers import INDEX
from .loops import trip_count

_PARALLEL: Final = "scf.parallel"
_FORALL: Final = "scf.forall"
_BOUNDS: Final = ("LowerBound", "UpperBound", "Step")


def _dimensions(op: Operation) -> list[tuple[Value, Value, Value]]:
    groups = [op.operand_group(name) for name in ("lowerBound", "upperBound", "step")]
    return list(zip(groups[0], groups[1], groups[2], strict=True))


def _loop(
    op: Operation, dimensions: list[tuple[Value, Value, Value]], rewriter: Rewriter
) -> Operation:
    """A loop like `op` over other dimensions, with an empty block."""
    operands = [*zip(*dimensions, strict=True), op.operand_group("initVals")]
    loop = rewriter.create(_PARALLEL, operands, types_of(op.results), regions=1)
    loop.regions[0].add_block(types_of(operands[0]))
    return loop


def _run_once(op: Operation, rewriter: Rewriter) -> None:
    end = end_of(body_of(op))
    rewriter.inline_block(body_of(op), op, op.operand_group("lowerBound"))
    results: list[Value] = []
    for index, initial in enumerate(op.operand_group("initVals")):
        reduction = body_of(end, index)
        last = end_of(reduction)
        rewriter.inline_block(reduction, op, [initial, end.operands[index]])
        results.append(last.operands[0])
        rewriter.erase(last)
    rewriter.erase(end)
    rewriter.replace(op, results)


@canonical("ParallelOpSingleOrZeroIterationDimsFolder", _PARALLEL)
def _drop_trivial_dimensions(op: Operation, rewriter: Rewriter) -> None:
    dimensions = _dimensions(op)
    counts = [trip_count(*each) for each in dimensions]
    staying = [each for each, count in zip(dimensions, counts, strict=True) if count != 1]
    if 0 in counts:
        rewriter.replace(op, op.operand_group("initVals"))
    elif not staying:
        _run_once(op, rewriter)
    elif len(staying) < len(dimensions):
        loop = _loop(op, staying, rewriter)
        counters = iter(body_of(loop).arguments)
        arguments = [dimensions[i][0] if n == 1 else next(counters) for i, n in enumerate(counts)]
        rewriter.inline_block(body_of(op), body_of(loop), arguments)
        rewriter.replace(op, loop)


@canonical("MergeNestedParallelLoops", _PARALLEL)
def _merge_nested(op: Operation, rewriter: Rewriter) -> None:
    body = body_of(op)
    inner = cast(Operation, body.first_op)
    if inner.name != _PARALLEL or inner.next_op is not body.last_op or op.results or inner.results:
        return
    if any(is_inside(each, op) for each in inner.operands):
        return
    merged = body_of(_loop(op, _dimensions(op) + _dimensions(inner), rewriter))
    for argument in body.arguments:
        rewriter.replace_uses(argument, merged.arguments[argument.index])
    rewriter.inline_block(body_of(inner), merged, merged.arguments[len(body.arguments) :])
    end_of(merged).set_location(op.location)
    rewriter.erase(op)


def _bounds(op: Operation) -> list[Mixed]:
    return [mixed(array_of(op, f"static{x}"), op.operand_group(f"dynamic{x}")) for x in _BOUNDS]


def _set_bounds(op: Operation, bounds: list[Mixed], rewriter: Rewriter) -> None:
    groups = [*[values_in(each) for each in bounds], list(op.operand_group("outputs"))]
    sizes = DenseArrayAttr.get([len(each) for each in groups], IntegerType.get(32))
    attributes = {"operandSegmentSizes": sizes}
    for name, entries in zip(_BOUNDS, bounds, strict=True):
        attributes[f"static{name}"] = DenseArrayAttr.get(numbers_in(entries))
    rewriter.update(op, [value for group in groups for value in group], attributes)


@canonical("ForallOpControlOperandsFolder", _FORALL)
def _use_constant_bounds(op: Operation, rewriter: Rewriter) -> None:
    bounds = [resolved(each, DYNAMIC + 1) for each in _bounds(op)]
    if bounds != _bounds(op):
        _set_bounds(op, bounds, rewriter)


def _fix_counter(op: Operation, dimension: int, rewriter: Rewriter) -> None:
    counter, start = body_of(op).arguments[dimension], _bounds(op)[0][dimension]
    if counter.use_count:
        if isinstance(start, int):
            start = rewriter.constant(IntegerAttr.get(start, INDEX))
        rewriter.replace_uses(counter, start)


def _counts(op: Operation) -> list[int | None]:
    lower, upper, step = _bounds(op)
    return [trip_count(*each) for each in zip(lower, upper, step, strict=True)]


@canonical("ForallOpSingleOrZeroIterationDimsFolder", _FORALL)
def _drop_trivial_threads(op: Operation, rewriter: Rewriter) -> None:
    mapping, counts, body = op.get_attribute("mapping"), _counts(op), body_of(op)
    if isinstance(mapping, ArrayAttr) and mapping.elements:
        return
    if 0 in counts:
        rewriter.replace(op, op.operand_group("outputs"))
        return
    single = [dimension for dimension, count in enumerate(counts) if count == 1]
    # Without the loop, outputs would have to be written by operations of the `tensor` dialect.
    if len(single) == len(counts) and op.results:
        return
    for dimension in single:
        _fix_counter(op, dimension, rewriter)
    for dimension in reversed(single):
        body.erase_argument(dimension)
    if len(single) == len(counts):
        rewriter.erase(end_of(body))
        rewriter.inline_block(body, op)
        rewriter.erase(op)
    elif single:
        bounds = [[x for i, x in enumerate(each) if i not in single] for each in _bounds(op)]
        _set_bounds(op, bounds, rewriter)


@canonical("ForallOpReplaceConstantInductionVar", _FORALL)
def _fix_single_counters(op: Operation, rewriter: Rewriter) -> None:
    for dimension, count in enumerate(_counts(op)):
        if count == 1:
            _fix_counter(op, dimension, rewriter)

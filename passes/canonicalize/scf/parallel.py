"""Patterns of `scf.parallel`."""

from __future__ import annotations

from typing import Final, cast

from ....engine import Rewriter
from ....ir import Operation, Value
from ..matching import body_of, canonical, end_of, is_inside, types_of
from .loops import trip_count

_PARALLEL: Final = "scf.parallel"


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
    rewriter.erase(op)

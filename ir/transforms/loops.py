"""Unrolling and tiling. Both read a loop through `LoopLike`, and replace it by new ones."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack

from ..builder import Builder, entered_builders
from ..core import Operation, Value, refuse
from ..ops import body
from .counting import Bound, Counted, counted


def unroll_loop(op: Operation, factor: int | None = None) -> list[Operation]:
    """Replace a loop by one that does `factor` iterations at a time, and one for the rest.

    With no `factor` the number of iterations must be known, and no loop is left. Returns the
    new loops: `affine.for` in place of that, and otherwise `scf.for`.
    """
    loop = counted(op)
    count = loop.counter.trip_count
    if factor is not None and factor < 1:
        raise ValueError(f"a loop cannot be unrolled {factor} times")
    if factor is None and count is None:
        refuse(op, "cannot be unrolled fully: the number of its iterations is not known")
    made: list[Operation] = []
    with Builder.before(op):
        if factor is None or (count is not None and count <= factor):
            values = _repeat(loop, loop.lower, count or 0, loop.initial)
        else:
            loop.check_stride(factor)
            if count is None:
                middle = loop.last_whole(factor)
            else:
                middle = loop.advance(loop.lower, count - count % factor)
            made.append(_unrolled(loop, [loop.lower], middle, factor, loop.initial))
            if factor > 1 and (count is None or count % factor):
                start = [middle] if count else [middle, loop.lower]
                made.append(_unrolled(loop, start, loop.upper, 1, made[0].results))
            values = list(made[-1].results)
    op.replace_all_uses_with(values)
    op.erase()
    return made


def _repeat(loop: Counted, start: Bound, times: int, carried: Sequence[Value]) -> list[Value]:
    variable, values = loop.counter.variable, list(carried)
    for number in range(times):
        counters = {variable: loop.value(loop.advance(start, number))} if variable.use_count else {}
        values = loop.copy_body(entered_builders()[-1], counters, values)
    return values


def _unrolled(
    loop: Counted, lower: Sequence[Bound], upper: Bound, times: int, initial: Sequence[Value]
) -> Operation:
    made = loop.loop(lower, [upper], loop.stride(times), initial)
    with body(made) as (counter, *carried):
        loop.end(_repeat(loop, counter, times, carried))
    return made


def tile_loops(op: Operation, sizes: Sequence[int]) -> list[Operation]:
    """Tile a perfect nest of as many loops as `sizes`, which count iterations. `op` is outermost.

    Returns the new loops, outermost first: those over the tiles, then those within one. Tiling
    several loops changes the order of the iterations, and it is for you to know that it may.
    """
    if not sizes or min(sizes) < 1:
        raise ValueError(f"{list(sizes)} are not sizes of tiles")
    nest = _perfect_nest(op, len(sizes))
    for loop, size in zip(nest, sizes, strict=True):
        loop.check_stride(size)
    made: list[Operation] = []
    with Builder.before(op), ExitStack() as bodies:
        strides = [loop.stride(size) for loop, size in zip(nest, sizes, strict=True)]
        carried: Sequence[Value] = nest[0].initial
        counters: list[Value] = []
        for level, loop in enumerate(nest + nest):
            if level < len(nest):
                made.append(loop.loop([loop.lower], [loop.upper], strides[level], carried))
            else:
                corner, size = counters[level - len(nest)], sizes[level - len(nest)]
                count, ends = loop.counter.trip_count, [loop.advance(corner, size), loop.upper]
                is_whole = count is not None and count % size == 0
                made.append(loop.loop([corner], ends[: 2 - is_whole], loop.step, carried))
            if level:
                nest[0].end(made[-1].results)
            counter, *carried = bodies.enter_context(body(made[-1]))
            counters.append(counter)
        variables = [loop.counter.variable for loop in nest]
        inner = dict(zip(variables, counters[len(nest) :], strict=True))
        nest[0].end(nest[-1].copy_body(entered_builders()[-1], inner, carried))
    op.replace_all_uses_with(made[0].results)
    op.erase()
    return made


def _perfect_nest(op: Operation, depth: int) -> list[Counted]:
    nest = [counted(op)]
    while len(nest) < depth:
        outer = nest[-1]
        if len(outer.work) != 1:
            refuse(outer.op, f"must hold just one loop, for a nest of {depth} to be tiled")
        loop = counted(outer.work[0])
        passes_on = loop.initial == outer.arguments and outer.yielded == list(loop.op.results)
        if not passes_on or any(each.use_count > 1 for each in outer.arguments):
            refuse(outer.op, "cannot be tiled: it does not just pass on the values that it carries")
        blocks, bounds = [each.block for each in nest], (loop.lower, loop.upper, loop.step)
        if any(isinstance(each, Value) and each.block in blocks for each in bounds):
            refuse(loop.op, "cannot be tiled: its bounds depend on a loop around it")
        if type(loop) is not type(outer):
            refuse(loop.op, "cannot be tiled together with a loop of another dialect")
        nest.append(loop)
    return nest

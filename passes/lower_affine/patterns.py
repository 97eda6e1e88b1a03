"""A pattern for each `affine` operation."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import islice
from math import inf, nan
from typing import Final

from ...engine import Declined, Rewriter, pattern
from ...ir import DYNAMIC, AffineMapAttr, Builder, Operation, Type, Value, bit_width, ops
from .._common import terminator_of
from .arithmetic import check_divisors, compute, compute_map, extreme, modulo, number

arith, scf = ops.arith, ops.scf

# For each kind of reduction, by its number: the operation, and the value that changes nothing.
_REDUCTIONS: Final[tuple[tuple[str, float], ...]] = (
    *[("addf", 0), ("addi", 0), ("andi", -1), ("", 0)],
    *[("maximumf", -inf), ("maxnumf", nan), ("maxsi", -inf), ("maxui", 0)],
    *[("minimumf", inf), ("minnumf", nan), ("minsi", inf), ("minui", -1)],
    *[("mulf", 1), ("muli", 1), ("ori", 0), ("xori", 0)],
)
# What each access becomes, and how many operands come before those of its map.
_ACCESSES: Final = {
    "affine.load": ("memref.load", 1),
    "affine.store": ("memref.store", 2),
    "affine.prefetch": ("memref.prefetch", 1),
    "affine.vector_load": ("vector.load", 1),
    "affine.vector_store": ("vector.store", 2),
}


@pattern("affine.apply", "affine.min", "affine.max")
def lower_map(op: Operation, rewriter: Rewriter) -> None:
    rewriter.replace(op, extreme(compute_map(op.named.map, op.operands), op.name == "affine.max"))


@pattern(*_ACCESSES)
def lower_access(op: Operation, rewriter: Rewriter) -> None:
    name, count = _ACCESSES[op.name]
    indices = compute_map(op.named.map, op.operands[count:])
    attributes = {key: value for key, value in op.properties.entries.items() if key != "map"}
    rewriter.replace_with(op, name, [*op.operands[:count], *indices], attributes)


def _take_regions(op: Operation, made: Operation, rewriter: Rewriter) -> None:
    """Move the regions of `op` to what replaces it, and end them as `scf` does."""
    for source, target in zip(op.regions, made.regions, strict=True):
        rewriter.move_blocks(source, target)
        for end in map(terminator_of, target.blocks):
            if made.name != "scf.parallel":
                rewriter.replace_with(end, "scf.yield", end.operands)
    rewriter.replace(op, made)


@pattern("affine.for")
def lower_for(op: Operation, rewriter: Rewriter) -> None:
    named = op.named
    check_divisors(named.upper_bound_map.results)
    lower = extreme(compute_map(named.lower_bound_map, named.lower_bound_operands), True)
    upper = extreme(compute_map(named.upper_bound_map, named.upper_bound_operands), False)
    _take_regions(op, scf.for_(lower, upper, named.step.value, named.inits), rewriter)


@pattern("affine.if")
def lower_if(op: Operation, rewriter: Rewriter) -> None:
    condition = op.named.condition
    check_divisors([expr for expr, _ in condition.constraints])
    zero = number(0)
    holds: Value | None = None
    for expr, is_equality in condition.constraints:
        value = compute(expr, condition.dims, op.operands)
        test = arith.cmpi("eq" if is_equality else "sge", value, zero)
        holds = test if holds is None else arith.andi(holds, test)
    _take_regions(op, scf.if_(holds or True, [each.type for each in op.results]), rewriter)


def _bound_maps(op: Operation, side: str) -> list[AffineMapAttr]:
    """The map of one side of each dimension of a parallel loop."""
    whole, groups = (
        getattr(op.named, f"{side}_bounds_map"),
        getattr(op.named, f"{side}_bounds_groups"),
    )
    check_divisors(whole.results)
    sizes = [each.value for each in groups.elements]
    results, count = iter(whole.results), groups.shaped_type.element_count
    sizes = sizes * count if groups.is_splat else sizes
    return [AffineMapAttr.get(whole.dims, whole.symbols, islice(results, n)) for n in sizes]


def _neutral(name: str, value: float, type: Type) -> Value:
    if name.endswith("si"):
        half = 1 << (bit_width(type) - 1)
        value = -half if value < 0 else half - 1
    return arith.constant(value, type)


@pattern("affine.parallel")
def lower_parallel(op: Operation, rewriter: Rewriter) -> None:
    reductions = [_REDUCTIONS[each.value] for each in op.named.reductions.elements]
    if not all(name for name, _ in reductions):
        raise Declined("'assign' is no reduction")
    inputs = op.named.lower_bounds_map.dims + op.named.lower_bounds_map.symbols
    lower, upper = [], []
    for first, last in zip(_bound_maps(op, "lower"), _bound_maps(op, "upper"), strict=True):
        lower.append(extreme(compute_map(first, op.operands[:inputs]), True))
        upper.append(extreme(compute_map(last, op.operands[inputs:]), False))
    steps = [number(each.value) for each in op.named.steps.elements]
    initial = [
        _neutral(name, value, x.type)
        for (name, value), x in zip(reductions, op.results, strict=True)
    ]
    loop, end = scf.parallel(lower, upper, steps, initial), terminator_of(op.regions[0].blocks[0])
    with Builder.before(end):
        total = scf.reduce(end.operands, reductions=len(reductions))
    for index, (name, _) in enumerate(reductions):
        with ops.body(total, index) as (a, b):
            scf.reduce_return(getattr(arith, name)(a, b))
    rewriter.erase(end)
    _take_regions(op, loop, rewriter)


def _strides(op: Operation, count: int) -> Sequence[Value]:
    """How far a step of each of `count` indices goes, but for the last, whose stride is one."""
    given = iter(op.named.dynamic_basis)
    basis = [next(given) if each == DYNAMIC else each for each in op.named.static_basis.values]
    strides: list[Value] = []
    for size in reversed(basis[len(basis) - count + 1 :]):
        size = number(size) if isinstance(size, int) else size
        strides.insert(0, arith.muli(size, strides[0]) if strides else size)
    return strides


@pattern("affine.delinearize_index")
def lower_delinearize(op: Operation, rewriter: Rewriter) -> None:
    rest, indices = op.operands[0], []
    for stride in _strides(op, len(op.results)):
        indices.append(arith.floordivsi(rest, stride))
        rest = modulo(rest, stride)
    rewriter.replace(op, [*indices, rest])


@pattern("affine.linearize_index")
def lower_linearize(op: Operation, rewriter: Rewriter) -> None:
    indices = op.named.multi_index
    terms = [arith.muli(*x) for x in zip(indices, _strides(op, len(indices)), strict=False)]
    rewriter.replace(
        op, reduce(lambda a, b: arith.addi(a, b), [*terms, *indices[-1:]] or [number(0)])
    )


PATTERNS: Final = (
    lower_map,
    lower_access,
    lower_for,
    lower_if,
    lower_parallel,
    lower_delinearize,
    lower_linearize,
)

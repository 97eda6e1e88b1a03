"""A pattern for each `affine` operation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import islice
from typing import Final, TypeAlias, cast

from ...engine import ConversionRewriter, Declined, Pattern, Rewriter, pattern
from ...ir import (
    DYNAMIC,
    AffineMapAttr,
    Builder,
    FunctionLike,
    MemRefType,
    Operation,
    Value,
    VectorType,
    ops,
)
from .._common import terminator_of
from .arithmetic import check_divisors, compute, compute_map, extreme, modulo, number
from .reductions import combine, neutral

arith, scf = ops.arith, ops.scf

_Lowering: TypeAlias = Callable[[Operation, Rewriter], None]

# What each access becomes, and how many operands come before those of its map.
_ACCESSES: Final = {
    "affine.load": ("memref.load", 1),
    "affine.store": ("memref.store", 2),
    "affine.prefetch": ("memref.prefetch", 1),
    "affine.vector_load": ("vector.load", 1),
    "affine.vector_store": ("vector.store", 2),
}


def _lowering(*roots: str) -> Callable[[_Lowering], Pattern]:
    return lambda lower: pattern(*roots, name=lower.__name__)(partial(_lower_or_refuse, lower))


def _lower_or_refuse(lower: _Lowering, op: Operation, rewriter: Rewriter) -> None:
    """Inside a lowered loop an operation cannot stay: its operands are no longer affine."""
    try:
        lower(op, rewriter)
    except Declined as reason:
        if op.parent_op is None or op.parent_op.interface(FunctionLike) is not None:
            raise
        cast(ConversionRewriter, rewriter).fail(op, f"cannot lower '{op.name}': {reason}")


@_lowering("affine.apply", "affine.min", "affine.max")
def lower_map(op: Operation, rewriter: Rewriter) -> None:
    if not op.named.map.results:
        raise Declined("its map has no results")
    rewriter.replace(op, extreme(compute_map(op.named.map, op.operands), op.name == "affine.max"))


@_lowering(*_ACCESSES)
def lower_access(op: Operation, rewriter: Rewriter) -> None:
    name, count = _ACCESSES[op.name]
    if name.startswith("vector."):
        _check_vector_access(op, cast(MemRefType, op.operands[count - 1].type))
    indices = compute_map(op.named.map, op.operands[count:])
    attributes = {key: value for key, value in op.properties.entries.items() if key != "map"}
    rewriter.replace_with(op, name, [*op.operands[:count], *indices], attributes)


def _check_vector_access(op: Operation, memref: MemRefType) -> None:
    """`vector.load` and `vector.store` ask more of their types than those of `affine` do."""
    vector = cast(VectorType, (op.results or op.operands)[0].type)
    layout = memref.strided_layout
    if vector.element_count > 1 or any(vector.scalable):
        if layout is None or tuple(layout.strides[-1:]) not in ((), (1,)):
            raise Declined(f"the last stride of '{memref}' is not 1")
    if len(vector.shape) > len(memref.shape):
        raise Declined(f"'{vector}' has more dimensions than '{memref}'")


@_lowering("affine.dma_start", "affine.dma_wait")
def lower_transfer(op: Operation, rewriter: Rewriter) -> None:
    names = ("src_map", "dst_map", "tag_map") if op.name == "affine.dma_start" else ("tag_map",)
    maps = [cast(AffineMapAttr, op.attributes[name]) for name in names]
    check_divisors([expr for map in maps for expr in map.results])
    rest, places = op.operands, []
    for map in maps:
        size = 1 + map.dims + map.symbols
        places.append([rest[0], *compute_map(map, rest[1:size])])
        rest = rest[size:]
    *buffers, tag = places
    if buffers:  # the number of elements comes before the tag, and the stride after it
        operands = [*buffers[0], *buffers[1], rest[0], *tag, *rest[1:]]
    else:
        operands = [*tag, *rest]
    rewriter.replace_with(op, op.name.replace("affine", "memref"), operands)


def _take_regions(op: Operation, made: Operation, rewriter: Rewriter) -> None:
    """Move the regions of `op` to what replaces it, and end them as `scf` does."""
    for source, target in zip(op.regions, made.regions, strict=True):
        rewriter.move_blocks(source, target)
        for end in map(terminator_of, target.blocks):
            if made.name != "scf.parallel":
                rewriter.replace_with(end, "scf.yield", end.operands)
    rewriter.replace(op, made)


@_lowering("affine.for")
def lower_for(op: Operation, rewriter: Rewriter) -> None:
    named = op.named
    check_divisors(named.upper_bound_map.results)
    lower = extreme(compute_map(named.lower_bound_map, named.lower_bound_operands), True)
    upper = extreme(compute_map(named.upper_bound_map, named.upper_bound_operands), False)
    _take_regions(op, scf.for_(lower, upper, named.step.value, named.inits), rewriter)


@_lowering("affine.if")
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


@_lowering("affine.parallel")
def lower_parallel(op: Operation, rewriter: Rewriter) -> None:
    body = op.regions[0].blocks[0]
    end, kinds = terminator_of(body), [each.value for each in op.named.reductions.elements]
    if not body.arguments:  # it runs once, and `scf.parallel` must have a dimension
        rewriter.inline_block(body, op)
        rewriter.replace(op, end.operands)
        rewriter.erase(end)
        return
    if any(each.value < 1 for each in op.named.steps.elements):
        raise Declined("a step is not positive")
    inputs = op.named.lower_bounds_map.dims + op.named.lower_bounds_map.symbols
    lower, upper = [], []
    for first, last in zip(_bound_maps(op, "lower"), _bound_maps(op, "upper"), strict=True):
        lower.append(extreme(compute_map(first, op.operands[:inputs]), True))
        upper.append(extreme(compute_map(last, op.operands[inputs:]), False))
    steps = [number(each.value) for each in op.named.steps.elements]
    initial = [neutral(kind, x.type) for kind, x in zip(kinds, op.results, strict=True)]
    loop = scf.parallel(lower, upper, steps, initial)
    with Builder.before(end):
        total = scf.reduce(end.operands, reductions=len(kinds))
    for index, kind in enumerate(kinds):
        with ops.body(total, index) as (a, b):
            scf.reduce_return(combine(kind, a, b))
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


@_lowering("affine.delinearize_index")
def lower_delinearize(op: Operation, rewriter: Rewriter) -> None:
    rest, indices = op.operands[0], []
    for stride in _strides(op, len(op.results)):
        indices.append(arith.floordivsi(rest, stride))
        rest = modulo(rest, stride)
    rewriter.replace(op, [*indices, rest])


@_lowering("affine.linearize_index")
def lower_linearize(op: Operation, rewriter: Rewriter) -> None:
    indices = op.named.multi_index
    terms = [arith.muli(*x) for x in zip(indices, _strides(op, len(indices)), strict=False)]
    rewriter.replace(
        op, reduce(lambda a, b: arith.addi(a, b), [*terms, *indices[-1:]] or [number(0)])
    )


PATTERNS: Final = (
    lower_map,
    lower_access,
    lower_transfer,
    lower_for,
    lower_if,
    lower_parallel,
    lower_delinearize,
    lower_linearize,
)

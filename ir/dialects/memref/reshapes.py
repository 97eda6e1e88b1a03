"""The `memref` operations that view a whole buffer under another type."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING, cast

from ... import traits
from ...attributes.affine import AffineExpr, AffineMapAttr
from ...attributes.builtin import ArrayAttr, IntegerAttr
from ...attributes.strides import times
from ...attributes.types import DYNAMIC, I64, INDEX, MemRefType, StridedLayoutAttr
from ...declare.constraints import I64_ATTR, Constraint, dense_array_attr, is_signless
from ...effects import EffectsOn
from ...errors import Invalid
from ...traits import Effect
from ...verify.declared import shapes_agree
from ..shared import INDEX_LIST, incompatible_cast, integers
from .kinds import ANY_MEMREF, INDICES, STRIDED, layout_of, memref_type, ranked
from .layouts import is_plain, may_equal, reshaped

if TYPE_CHECKING:
    from ...attributes.base import Attribute
    from ...core import Operation
    from ...declare.dialect import Dialect

Groups = list[list[int]]


def _sides(op: Operation) -> tuple[MemRefType, MemRefType]:
    return memref_type(op.operands[0]), memref_type(op.result)


def _can_cast(source: MemRefType, result: MemRefType) -> bool:
    if (source.element_type, source.memory_space) != (result.element_type, result.memory_space):
        return False
    if not source.has_rank or not result.has_rank:
        return source.has_rank or result.has_rank
    if not shapes_agree((source, result)):
        return False
    if source.layout is result.layout:
        return True
    a, b = source.strided_layout, result.strided_layout
    if a is None or b is None or not may_equal(a.offset, b.offset):
        return False
    dims = zip(source.shape, result.shape, a.strides, b.strides, strict=True)
    return all(1 in (m, n) or may_equal(first, second) for m, n, first, second in dims)


def _verify_cast(op: Operation) -> None:
    if not _can_cast(*_sides(op)):
        raise incompatible_cast(op)


def _verify_space_cast(op: Operation) -> None:
    if len({(x.has_rank, x.shape, x.element_type, x.layout) for x in _sides(op)}) > 1:
        raise incompatible_cast(op)


def _verify_reshape(op: Operation) -> None:
    source, result = _sides(op)
    if source.element_type is not result.element_type:
        raise Invalid("element types of source and destination memref types should be the same")
    for what, type in (("source", source), ("result", result)):
        if not is_plain(type):
            raise Invalid(f"{what} memref type should have identity affine map")
    length = memref_type(op.operands[1]).shape[0]
    if result.has_rank and length == DYNAMIC:
        raise Invalid(
            "cannot use shape operand with dynamic length to reshape to "
            "statically-ranked memref type"
        )
    if result.has_rank and length != len(result.shape):
        raise Invalid("length of shape operand differs from the result's memref rank")


def _verify_transpose(op: Operation) -> None:
    source, result = _sides(op)
    permutation = cast(AffineMapAttr, op.get_attribute("permutation"))
    dims = {AffineExpr.dim(each) for each in range(permutation.dims)}
    if len(permutation.results) != len(dims) or set(permutation.results) != dims:
        raise Invalid("expected a permutation map")
    if len(dims) != len(source.shape):
        raise Invalid("expected a permutation map of same rank as the input")
    order, layout = [each.value for each in permutation.results], layout_of(source)
    layout = StridedLayoutAttr.get(layout.offset, [layout.strides[each] for each in order])
    expected = reshaped(source, [source.shape[each] for each in order], layout)
    if reshaped(result, result.shape, layout_of(result)) is not expected:
        raise Invalid(
            f"result type '{result}' is not equivalent to "
            f"the canonical transposed input type '{expected}'"
        )


def _verify_groups(op: Operation, collapsed: Sequence[int], expanded: Sequence[int]) -> Groups:
    """Check which expanded dimensions make up each collapsed one, and return them."""
    groups = [
        [cast(IntegerAttr, each).value for each in cast(ArrayAttr, group).elements]
        for group in cast(ArrayAttr, op.get_attribute("reassociation")).elements
    ]
    if len(groups) != len(collapsed):
        raise Invalid(
            f"invalid number of reassociation groups: found {len(groups)}, "
            f"expected {len(collapsed)}"
        )
    count = 0
    for dim, group in enumerate(groups):
        if not group:
            raise Invalid("reassociation indices must not be empty")
        for index in group:
            if index != count:
                raise Invalid("reassociation indices must be contiguous")
            if index >= len(expanded):
                raise Invalid(f"reassociation index {index} is out of bounds")
            count += 1
        sizes = [expanded[index] for index in group]
        if (collapsed[dim] == DYNAMIC) != (DYNAMIC in sizes):
            raise Invalid(
                f"collapsed dim ({dim}) must be dynamic if and only if "
                "reassociation group is dynamic"
            )
        if collapsed[dim] not in (DYNAMIC, prod(sizes)):
            raise Invalid(
                f"collapsed dim size ({collapsed[dim]}) must equal "
                f"reassociation group size ({prod(sizes)})"
            )
    if not collapsed and any(size != 1 for size in expanded):
        raise Invalid("rank 0 memrefs can only be extended/collapsed with/from ones")
    if collapsed and count != len(expanded):
        raise Invalid(
            f"expanded rank ({len(expanded)}) inconsistent with "
            f"number of reassociation indices ({count})"
        )
    return groups


def _expanded_layout(source: MemRefType, shape: Sequence[int], groups: Groups) -> StridedLayoutAttr:
    layout, strides = layout_of(source), [1] * len(shape)
    for group, stride in zip(groups, layout.strides, strict=True):
        for index in reversed(group):
            strides[index] = stride
            stride = times(stride, shape[index])
    return StridedLayoutAttr.get(layout.offset, strides)


def _collapsed_layout(source: MemRefType, groups: Groups) -> StridedLayoutAttr:
    layout, shape, strides = layout_of(source), source.shape, []
    for group in groups:
        last = max([index for index in group if shape[index] != 1], default=group[0])
        stride = DYNAMIC if shape[last] == DYNAMIC and last != group[0] else layout.strides[last]
        strides.append(stride)
        for index in reversed(group[1:]):
            stride = times(stride, shape[index])
            if shape[index - 1] != 1 and not may_equal(stride, layout.strides[index - 1]):
                raise Invalid("invalid source layout map or collapsing non-contiguous dims")
    return StridedLayoutAttr.get(layout.offset, strides)


def _wrong_direction(source: MemRefType, result: MemRefType, what: str) -> Invalid:
    m, n = len(source.shape), len(result.shape)
    return Invalid(
        f"has source rank {m} and result rank {n}. "
        f"This is not {what} ({m} {'<' if m < n else '>'} {n})."
    )


def _verify_collapse(op: Operation) -> None:
    source, result = _sides(op)
    if len(source.shape) < len(result.shape):
        raise _wrong_direction(source, result, "a collapse")
    groups = _verify_groups(op, result.shape, source.shape)
    layout = None if is_plain(source) else _collapsed_layout(source, groups)
    expected = reshaped(source, result.shape, layout)
    if expected is not result:
        raise Invalid(f"expected collapsed type to be '{expected}' but found '{result}'")


def _verify_expand(op: Operation) -> None:
    source, result = _sides(op)
    if len(source.shape) > len(result.shape):
        raise _wrong_direction(source, result, "an expansion")
    groups = _verify_groups(op, source.shape, result.shape)
    layout = None if is_plain(source) else _expanded_layout(source, result.shape, groups)
    expected = reshaped(source, result.shape, layout)
    if expected is not result:
        raise Invalid(f"expected expanded type to be '{expected}' but found '{result}'")
    sizes, given = integers(op, "static_output_shape"), len(op.operand_range("output_shape"))
    if len(sizes) != len(result.shape):
        raise Invalid(
            "expected number of static shape bounds to be equal to the output rank "
            f"({len(result.shape)}) but found {len(sizes)} inputs instead"
        )
    if sizes.count(DYNAMIC) != given:
        raise Invalid(
            "mismatch in dynamic dims in output_shape and static_output_shape: "
            f"static_output_shape has {sizes.count(DYNAMIC)} dynamic dims "
            f"while output_shape has {given} values"
        )
    for position, size in enumerate(result.shape):
        if size not in (DYNAMIC, sizes[position]):
            raise Invalid(f"invalid output shape provided at pos {position}")


def _is_reassociation(each: Attribute) -> bool:
    return isinstance(each, ArrayAttr) and all(
        isinstance(group, ArrayAttr) and all(map(I64_ATTR.accepts, group.elements))
        for group in each.elements
    )


def declare(memref: Dialect) -> None:
    for name, hint, verify in (
        ("cast", "cast", _verify_cast),
        ("memory_space_cast", "memspacecast", _verify_space_cast),
    ):
        memref.op(
            name,
            operands={"source": ANY_MEMREF},
            results={"dest": ANY_MEMREF},
            traits=[traits.PURE],
            syntax="$source attr-dict `:` type($source) `to` type($dest)",
            result_names=[hint],
            verify_types=verify,
        )
    sizes = ranked(
        "1D memref of signless integer or index values",
        lambda x: len(x.shape) == 1 and (x.element_type is INDEX or is_signless(x.element_type)),
    )
    memref.op(
        "reshape",
        operands={"source": ANY_MEMREF, "shape": sizes},
        results={"result": ANY_MEMREF},
        traits=[traits.PURE],
        effects=EffectsOn(shape=Effect.READ),
        syntax="$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
        result_names=["reshape"],
        verify_types=_verify_reshape,
    )
    permutation = Constraint(
        "AffineMap attribute",
        lambda each: isinstance(each, AffineMapAttr),
        parse=lambda parser: parser.affine_map(),
        spell=lambda printer, each: each.body,
    )
    memref.op(
        "transpose",
        operands={"in": STRIDED},
        results={"result": STRIDED},
        attributes={"permutation": permutation},
        traits=[traits.PURE],
        syntax="$in $permutation attr-dict `:` type($in) `to` type($result)",
        result_names=["transpose"],
        verify_types=_verify_transpose,
    )
    groups = Constraint("Array of 64-bit integer array attributes", _is_reassociation)
    memref.op(
        "collapse_shape",
        operands={"src": STRIDED},
        results={"result": STRIDED},
        attributes={"reassociation": groups},
        traits=[traits.PURE],
        syntax="$src $reassociation attr-dict `:` type($src) `into` type($result)",
        result_names=["collapse_shape"],
        verify_types=_verify_collapse,
    )
    memref.op(
        "expand_shape",
        operands={"src": STRIDED, "output_shape": INDICES},
        results={"result": STRIDED},
        attributes={"reassociation": groups, "static_output_shape": dense_array_attr(I64)},
        traits=[traits.PURE],
        syntax="$src $reassociation `output_shape` "
        "custom<IndexList>($output_shape, $static_output_shape) "
        "attr-dict `:` type($src) `into` type($result)",
        directives=INDEX_LIST,
        result_names=["expand_shape"],
        verify_types=_verify_expand,
    )

"""The `memref` operations that view part of a buffer, or tell about one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from ... import traits
from ...attributes.builtin import IntegerAttr
from ...attributes.types import DYNAMIC, I32, I64, INDEX, IntegerType, MemRefType
from ...declare.constraints import INDEX_TYPE, Constraint, dense_array_attr, integer_attr, variadic
from ...declare.definition import Directive
from ...errors import Invalid
from ...interfaces import ConditionallySpeculatable
from ...traits import Effect
from ...verify.declared import check_inferred
from ..shared import INDEX_LIST, constant_of, integers, verify_index_list
from .kinds import (
    ANY_MEMREF,
    INDICES,
    MEMREF,
    STRIDED,
    is_power_of_two,
    layout_of,
    memref_type,
    ranked,
    verify_dynamic_sizes,
)
from .layouts import is_plain, reshaped

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.dialect import Dialect
    from ...text.op_state import OpState
    from ...text.parser import Parser

_LISTS = ("offsets", "sizes", "strides")


def _verify_lists(op: Operation, ranks: Sequence[int]) -> list[Sequence[int]]:
    """Check the offsets, sizes and strides of a slice, and return them."""
    lists = [integers(op, f"static_{name}") for name in _LISTS]
    for name, values in zip(_LISTS, lists, strict=True):
        given, needed = len(op.operand_range(name)), values.count(DYNAMIC)
        if given != needed:
            raise Invalid(
                f"expected the number of '{name}' to match the number of dynamic entries in "
                f"'static_{name}' ({given} vs {needed})",
                prefix=False,
            )
    for first in (1,) if len(lists[0]) == ranks[0] == 1 else (0, 1):
        if len(lists[first]) != len(lists[first + 1]):
            raise Invalid(
                f"expected mixed {_LISTS[first]} rank to match mixed {_LISTS[first + 1]} rank "
                f"({len(lists[first])} vs {len(lists[first + 1])}) "
                "so the rank of the result type is well-formed.",
                prefix=False,
            )
    for name, rank in zip(_LISTS, ranks, strict=True):
        verify_index_list(op, name[:-1], rank, name, f"static_{name}")
    for name, values in zip(_LISTS[:2], lists, strict=False):
        for value in values:
            if DYNAMIC < value < 0:
                raise Invalid(f"expected {name} to be non-negative, but got {value}", prefix=False)
    return lists


def _verify_same_space(op: Operation, source_name: str, result_name: str) -> None:
    source, result = memref_type(op.operands[0]), memref_type(op.result)
    if source.memory_space is not result.memory_space:
        raise Invalid(
            f"different memory spaces specified for {source_name} type '{source}' "
            f"and {result_name} memref type '{result}'",
            prefix=False,
        )


def _reduces_to(full: Sequence[tuple[int, int]], reduced: Sequence[tuple[int, int]]) -> bool:
    """Whether dropping only dimensions of size 1 leaves these pairs of size and stride."""
    kept = 0
    for each in full:
        if kept < len(reduced) and each == reduced[kept]:
            kept += 1
        elif each[0] != 1:
            return False
    return kept == len(reduced)


def _subview_mismatch(expected: MemRefType, result: MemRefType) -> str:
    if len(result.shape) > len(expected.shape):
        return "rank to be smaller or equal to the source rank"
    version = f"type to be '{expected}' or a rank-reduced version. (mismatch of result"
    if not _reduces_to([(n, 0) for n in expected.shape], [(n, 0) for n in result.shape]):
        return f"{version} sizes)"
    if expected.element_type is not result.element_type:
        return f"element type to be '{expected.element_type}'"
    wanted, found = layout_of(expected), result.strided_layout
    if found is not None and found.offset == wanted.offset:
        full = list(zip(expected.shape, wanted.strides, strict=True))
        if _reduces_to(full, list(zip(result.shape, found.strides, strict=True))):
            return ""
    return f"{version} layout)"


def _verify_subview(op: Operation) -> None:
    source, result = memref_type(op.operands[0]), memref_type(op.result)
    offsets, sizes, steps = _verify_lists(op, [len(source.shape)] * 3)
    _verify_same_space(op, "base memref", "subview")
    layout = source.strided_layout
    if layout is None:
        raise Invalid(f"base type '{source}' is not strided", prefix=False)
    layout = layout.sliced(offsets, steps)
    mismatch = _subview_mismatch(reshaped(source, sizes, layout), result)
    if mismatch:
        raise Invalid(f"expected result {mismatch}, but got '{result}'", prefix=False)
    for dim, (limit, offset, size, step) in enumerate(
        zip(source.shape, offsets, sizes, steps, strict=True)
    ):
        if DYNAMIC in (limit, offset):
            continue
        if offset >= limit:
            raise Invalid(f"offset {dim} is out-of-bounds: {offset} >= {limit}", prefix=False)
        last = offset + (size - 1) * step
        if DYNAMIC not in (size, step) and last >= limit:
            raise Invalid(
                f"slice along dimension {dim} runs out-of-bounds: {last} >= {limit}", prefix=False
            )


def _verify_reinterpret(op: Operation) -> None:
    source, result = memref_type(op.operands[0]), memref_type(op.result)
    rank, layout = len(result.shape), layout_of(result)
    offsets, sizes, strides = _verify_lists(op, [1, rank, rank])
    _verify_same_space(op, "source", "result")
    if source.element_type is not result.element_type:
        raise Invalid(
            f"different element types specified for source type '{source}' "
            f"and result memref type '{result}'",
            prefix=False,
        )
    for what, given, typed in (
        ("size", sizes, result.shape),
        ("offset", offsets, (layout.offset,)),
        ("stride", strides, layout.strides),
    ):
        for dim, (wanted, found) in enumerate(zip(given, typed, strict=True)):
            if found not in (DYNAMIC, wanted):
                raise Invalid(
                    f"expected result type with {what} = "
                    f"{'dynamic' if wanted == DYNAMIC else wanted} instead of {found}"
                    + ("" if what == "offset" else f" in dim = {dim}"),
                    prefix=False,
                )


def _verify_view(op: Operation) -> None:
    result = memref_type(op.result)
    for what, type in (("base", memref_type(op.operands[0])), ("result", result)):
        if not is_plain(type):
            raise Invalid(f"unsupported map for {what} memref type '{type}'", prefix=False)
    _verify_same_space(op, "base memref", "view")
    verify_dynamic_sizes(op, "sizes")


def _dim_exists(op: Operation) -> bool:
    index = constant_of(op.operands[1])
    return index is not None and 0 <= index < len(memref_type(op.operands[0]).shape)


def _metadata_names(op: Operation) -> list[str]:
    rank = len(op.results) // 2 - 1
    rest = [""] * (rank - 1)
    return ["base_buffer", "offset", *(["sizes", *rest, "strides", *rest] if rank else [])]


def _verify_metadata(op: Operation) -> None:
    source, found = memref_type(op.operands[0]), [each.type for each in op.results]
    inferred = [reshaped(source, (), None), *[INDEX] * (1 + 2 * len(source.shape))]
    check_inferred(inferred, found)


def _verify_alignment(op: Operation) -> None:
    if not is_power_of_two(cast(IntegerAttr, op.get_attribute("alignment")).value):
        raise Invalid("alignment must be power of 2")


def _parse_distinct_types(parser: Parser, state: OpState, name: str) -> None:
    state.types[name] = state.types["results"] = parser.types()


def _verify_distinct(op: Operation) -> None:
    if [each.type for each in op.operands] != [each.type for each in op.results]:
        raise Invalid("operand types and result types must match")
    if not op.operands:
        raise Invalid("expected at least one operand")


def declare(memref: Dialect) -> None:
    lists = dict.fromkeys(_LISTS, INDICES)
    static = {f"static_{name}": dense_array_attr(I64) for name in _LISTS}
    offsets, sizes, strides = [f"custom<IndexList>(${name}, $static_{name})" for name in _LISTS]
    types = "attr-dict `:` type($source) `to` type($result)"
    memref.op(
        "subview",
        operands={"source": MEMREF, **lists},
        results={"result": MEMREF},
        attributes=static,
        traits=[traits.PURE],
        syntax=f"$source `` {offsets} {sizes} {strides} {types}",
        directives=INDEX_LIST,
        result_names=["subview"],
        verify_types=_verify_subview,
    )
    memref.op(
        "reinterpret_cast",
        operands={"source": ANY_MEMREF, **lists},
        results={"result": STRIDED},
        attributes=static,
        traits=[traits.PURE],
        syntax=f"$source `to` `offset` `` `:` {offsets} `` `,` `sizes` `` `:` {sizes} "
        f"`` `,` `strides` `` `:` {strides} {types}",
        directives=INDEX_LIST,
        result_names=["reinterpret_cast"],
        verify_types=_verify_reinterpret,
    )
    raw = ranked(
        "1D memref of 8-bit signless integer values",
        lambda type: len(type.shape) == 1 and type.element_type is IntegerType.get(8),
    )
    memref.op(
        "view",
        operands={"source": raw, "byte_shift": INDEX_TYPE, "sizes": INDICES},
        results={"result": MEMREF},
        traits=[traits.PURE],
        syntax=f"$source `[` $byte_shift `]` `` `[` $sizes `]` {types}",
        result_names=["view"],
        verify_types=_verify_view,
    )
    has_dims = Constraint(
        "unranked.memref of any type values or non-0-ranked.memref of any type values",
        lambda type: isinstance(type, MemRefType) and bool(type.shape or not type.has_rank),
    )
    memref.op(
        "dim",
        operands={"source": has_dims, "index": INDEX_TYPE},
        results={"result": INDEX_TYPE},
        traits=[ConditionallySpeculatable(_dim_exists)],
        effects=Effect.NONE,
        syntax="attr-dict $source `,` $index `:` type($source)",
        result_names=["dim"],
    )
    memref.op(
        "rank",
        operands={"memref": ANY_MEMREF},
        results={"result": INDEX_TYPE},
        traits=[traits.PURE],
        syntax="$memref attr-dict `:` type($memref)",
    )
    memref.op(
        "extract_aligned_pointer_as_index",
        operands={"source": ANY_MEMREF},
        results={"aligned_pointer": INDEX_TYPE},
        traits=[traits.PURE],
        syntax="$source `:` type($source) `->` type(results) attr-dict",
        result_names=["intptr"],
    )
    scalar = ranked(f"{STRIDED.summary} of rank 0", lambda x: not x.shape and STRIDED.accepts(x))
    memref.op(
        "extract_strided_metadata",
        segments=False,
        operands={"source": STRIDED},
        results={"base_buffer": scalar, "offset": INDEX_TYPE, "sizes": INDICES, "strides": INDICES},
        traits=[traits.PURE],
        syntax="$source `:` type($source) `->` type(results) attr-dict",
        result_names=_metadata_names,
        verify_types=_verify_metadata,
    )
    positive = integer_attr(
        "32-bit signless integer attribute whose value is positive", I32, lambda value: value > 0
    )
    memref.op(
        "assume_alignment",
        operands={"memref": MEMREF},
        results={"result": MEMREF},
        attributes={"alignment": positive},
        traits=[traits.SAME_TYPE],
        effects=Effect.NONE,  # not `PURE`: once lowered, a false assumption is undefined at once
        syntax="$memref `,` $alignment attr-dict `:` type($memref)",
        result_names=["assume_align"],
        verify_types=_verify_alignment,
    )
    memref.op(
        "distinct_objects",
        operands={"operands": variadic(MEMREF)},
        results={"results": variadic(MEMREF)},
        effects=Effect.NONE,  # likewise
        syntax="$operands attr-dict `:` custom<Types>($operands)",
        directives={
            "Types": Directive(
                _parse_distinct_types,
                lambda printer, op, name: printer.write(printer.types(op.operands)),
            )
        },
        verify_types=_verify_distinct,
    )

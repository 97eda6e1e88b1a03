"""What the data layout of the modules around an operation says of its types.

The cache keys every anchor on `layout_around` its parent. So these functions climb past an anchor
without making its result depend on all the other headers, as `op.parent_op` would.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Final, NamedTuple

from .attributes.base import Attribute
from .attributes.builtin import EMPTY, DictAttr, IntegerAttr, StringAttr
from .attributes.dense import DenseElementsAttr
from .attributes.dialect import DialectAttr, DialectType, is_declared_as
from .attributes.types import INDEX, IntegerType, bit_width, element_type_of
from .traits import IS_SYMBOL_TABLE

if TYPE_CHECKING:
    from .core import Block, Operation, Value


class DataLayout(NamedTuple):
    """Widths in bits, each 0 where it is not stated. The pointer is of the default space."""

    index_width: int
    pointer_width: int


_UNSTATED: Final = DataLayout(0, 0)


def layout_around(op: Operation | None) -> DataLayout:
    """What `op` and the modules that hold it state. The innermost one counts."""
    found = _UNSTATED
    while op is not None:
        signature = op._signature
        if signature.bits & IS_SYMBOL_TABLE and signature.attributes is not EMPTY:
            stated = _stated_in(signature.attributes)
            index = found.index_width or stated.index_width
            found = DataLayout(index, found.pointer_width or stated.pointer_width)
        op = _owner(op._block)
    return found


def _owner(block: Block | None) -> Operation | None:
    region = None if block is None else block._region
    return None if region is None else region._op


@lru_cache(maxsize=64)
def _stated_in(attributes: DictAttr) -> DataLayout:
    """As in MLIR, a `#dlti.dl_spec` counts whatever the name of the attribute that holds it."""
    index = pointer = 0
    entries = attributes.entries
    spelled = entries.get("llvm.data_layout")
    if isinstance(spelled, StringAttr) and spelled.value:
        match = re.search(r"(?:^|-)p0?:([0-9]+)", spelled.value)
        pointer = 64 if match is None else int(match[1])
    for spec in entries.values():
        if isinstance(spec, DialectAttr) and is_declared_as("#dlti.dl_spec", spec):
            for entry in spec.entries:
                key, width = entry.key, _width_in(entry.value)
                if key is INDEX:
                    index = width
                elif isinstance(key, DialectType) and str(key) == "!llvm.ptr":
                    pointer = width
    return DataLayout(index, pointer)


def _width_in(entry: Attribute) -> int:
    """The entry of a pointer lists its size and then its alignments."""
    if isinstance(entry, DenseElementsAttr) and entry.elements:
        entry = entry.elements[0]
    return max(entry.value, 0) if isinstance(entry, IntegerAttr) else 0


def index_width(op: Operation | None) -> int:
    """How many bits an `index` has at `op`: what the data layout says, or else 64."""
    return layout_around(op).index_width or 64


def pointer_width(op: Operation) -> int | None:
    """How many bits a pointer has at `op`, if the data layout says."""
    return layout_around(op).pointer_width or None


def value_width(value: Value) -> int:
    """The width of an integer, index or float value, or of its elements."""
    type = element_type_of(value._type)
    if type is not INDEX:
        return bit_width(type)
    return index_width(value._op or _owner(value.block))


def fit_constant(constant: Attribute | None, value: Value) -> Attribute | None:
    """The constant that defines `value`, without the bits that `value` has no room for.

    An `index` attribute has 64 bits under any layout, and that of an `llvm.mlir.constant` may be
    wider than its result.
    """
    type = value._type
    if not isinstance(constant, IntegerAttr) or 0 <= constant.value <= 1:
        return constant
    if type is not INDEX and (type is constant.type or not isinstance(type, IntegerType)):
        return constant
    half = 1 << value_width(value) >> 1
    if -half <= constant.value < half or not half:
        return constant
    return IntegerAttr.get((constant.value + half) % (2 * half) - half, type)

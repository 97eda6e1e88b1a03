"""Affine operations that are valid only at the top of a function, which a call may not be."""

from __future__ import annotations

from typing import Final

from ...ir import IndexType, Operation, Trait, Value, traits

_AFFINE_SCOPE: Final = Trait("AffineScope")
# These take any index, or pass it on.
_LENIENT: Final = ("affine.yield", "affine.min", "affine.max")


def is_affine_scope(op: Operation) -> bool:
    return op.has_trait(traits.ISOLATED) or op.has_trait(_AFFINE_SCOPE)


def needs_affine_scope(op: Operation) -> bool:
    """Whether it may use a value that is a valid subscript only at the top of a function."""
    if not op.name.startswith("affine.") or op.name in _LENIENT:
        return False
    return not all(_is_affine_anywhere(each) for each in op.operands)


def _is_affine_anywhere(value: Value) -> bool:
    if not isinstance(value.type, IndexType):
        return True
    definer, block = value.defining_op, value.block
    if definer is not None:
        return definer.has_trait(traits.CONSTANT) or definer.name == "affine.apply"
    holder = None if block is None else block.parent_op
    name = "" if holder is None else holder.name
    return name == "affine.parallel" or (name == "affine.for" and value.index == 0)

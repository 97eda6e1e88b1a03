"""The `linalg` operations that have no body."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ... import traits
from ...attributes.types import DYNAMIC
from ...effects import EffectsOn
from ...errors import Invalid
from ...interfaces import ConditionallySpeculatable
from ...traits import Effect
from ..shapes import is_permutation, may_match, number, shaped
from ..shared import integers, verify_index_list
from .structured import results_like, verify_destinations

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.extension import DialectExtension


def _verify_packing(op: Operation) -> None:
    packs = op.name == "linalg.pack"
    plain, packed = [
        shaped(op, x).shape for x in (("source", "dest") if packs else ("dest", "source"))
    ]
    tiles, tiled = integers(op, "static_inner_tiles"), integers(op, "inner_dims_pos")
    order = integers(op, "outer_dims_perm") or range(len(plain))
    verify_index_list(op, "tile", len(tiled), "inner_tiles", "static_inner_tiles")
    if any(DYNAMIC != each <= 0 for each in tiles):
        raise Invalid("invalid zero tile factor", prefix=False)
    if len(set(tiled)) != len(tiled) or not all(0 <= each < len(plain) for each in tiled):
        raise Invalid("invalid inner_dims_pos vector", prefix=False)
    if not is_permutation(order, len(plain)):
        raise Invalid("outer_dims_perm must be a permutation or empty", prefix=False)
    outer = list(plain)
    for dim, tile in zip(tiled, tiles, strict=True):
        outer[dim] = DYNAMIC if DYNAMIC in (tile, plain[dim]) else -(-plain[dim] // tile)
        if packs and outer[dim] != DYNAMIC and plain[dim] % tile:
            if not op.operand_group("padding_value"):
                raise Invalid(
                    "invalid tile factor or output size provided. "
                    "Only full tiles are supported when padding_value is not set"
                )
    if not may_match([*[outer[each] for each in order], *tiles], packed):
        raise Invalid("has a packed type that does not follow from the tiles and the other type")
    if list(tiles) != list(packed[len(plain) :]):
        problem = "mismatch in inner tile sizes specified and shaped of tiled dimension"
        raise Invalid(problem + " in the packed type", prefix=False)


def _is_safe(op: Operation) -> bool:
    """Without padding, a size that is known only at run time may not fill its tiles."""
    if op.name == "linalg.pack" and op.operand_group("padding_value"):
        return True
    return all(shaped(op, name).has_static_shape for name in ("source", "dest"))


def _verify_softmax(op: Operation) -> None:
    shape = shaped(op, "input").shape
    verify_destinations(op)
    if not may_match(shape, shaped(op, "output").shape):
        raise Invalid("incompatible output shape")
    if not 0 <= number(op, "dimension") < len(shape):
        raise Invalid("incorrect dimension specified")


def extend(code: DialectExtension) -> None:
    for name in ("pack", "unpack"):
        safe = [ConditionallySpeculatable(_is_safe)]
        code.op(name, result_names=[name], traits=safe, verify_types=_verify_packing)
    code.op(
        "softmax",
        traits=[traits.BUFFER_EFFECTS],
        effects=EffectsOn(input=Effect.READ, output=Effect.READ | Effect.WRITE),
        infer_results=results_like("output"),
        verify_types=_verify_softmax,
    )

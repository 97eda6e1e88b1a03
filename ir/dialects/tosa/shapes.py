"""The rules about the ranks and sizes of tosa's tensors. What is dynamic or unranked passes."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING, Final, cast

from ...attributes.base import TypedAttr
from ...attributes.dialect import DialectType
from ...attributes.types import DYNAMIC, ShapedType, spell_size
from ...errors import Invalid
from ..shapes import is_permutation, may_match, number
from ..shared import integers

if TYPE_CHECKING:
    from ...core import Operation, Value
    from ...declare.extension import DialectExtension

Shape = tuple[int, ...]

# By operation: a letter for each size of its first operands, and last of its result. Sizes with
# one letter agree, and a dot stands for any.
_LETTERS: Final = {
    "gather": ("NKC", "NW", "NWC"),
    "scatter": ("NKC", "NW", "NWC", "NKC"),
    "fft2d": ("NHW", "NHW", "NHW"),
    "rfft2d": ("NH.", "NH."),
}
# By operation: where the sizes of the kernel start in the shape of the weights.
_KERNELS: Final = {"conv2d": 1, "conv3d": 1, "depthwise_conv2d": 0}
_AXES: Final = ("depth", "height", "width")


def _shape(value: Value) -> Shape | None:
    type = value.type
    return type.shape if isinstance(type, ShapedType) and type.has_rank else None


def _rank(value: Value) -> int:
    """Of a `!tosa.shape`."""
    return int(cast(DialectType, value.type).rank)


def _differ(first: int, second: int) -> bool:
    return first != second and DYNAMIC not in (first, second)


def _spell(shape: Sequence[int]) -> str:
    return "x".join(map(spell_size, shape))


def _expect(op: Operation, shape: Sequence[int]) -> None:
    found = _shape(op.results[0])
    if found is not None and not may_match(found, shape):
        raise Invalid(f"expected output shape '{_spell(shape)}', got '{_spell(found)}'")


def _verify_broadcast(op: Operation) -> None:
    shapes = [_shape(each) for each in op.operands[: 2 if op.name == "tosa.mul" else 3]]
    known = [each for each in shapes if each is not None]
    if len({len(each) for each in known}) > 1:
        raise Invalid("operands don't have matching ranks")
    sizes = [set(column) - {1} for column in zip(*known, strict=True)]
    if any(len(each - {DYNAMIC}) > 1 for each in sizes):
        raise Invalid("operands don't have broadcast-compatible shapes")
    if None not in shapes:
        is_mul = op.name == "tosa.mul"  # MLIR checks only the rank of its result
        _expect(op, [DYNAMIC if is_mul else max(each, default=1) for each in sizes])


def _axis(op: Operation, shape: Shape) -> int:
    axis = number(op, "axis")
    if not 0 <= axis < max(len(shape), 1):
        raise Invalid(f"specified axis is outside the rank of the tensor: {axis}")
    return axis


def _verify_along_axis(op: Operation) -> None:
    shape = _shape(op.operands[0])
    if shape is None:
        return
    axis = _axis(op, shape)
    kept = {"tosa.argmax": (), "tosa.reverse": (DYNAMIC,)}.get(op.name, (1,)) if shape else ()
    _expect(op, (*shape[:axis], *kept, *shape[axis + 1 :]))


def _verify_concat(op: Operation) -> None:
    if not op.operands:
        raise Invalid("expect at least one input")
    shapes = [shape for each in op.operands if (shape := _shape(each)) is not None]
    if not shapes:
        return
    if len({len(each) for each in shapes}) > 1:
        raise Invalid("expect all operands to have the same rank")
    axis, sizes = _axis(op, shapes[0]), []
    for index, column in enumerate(zip(*shapes, strict=True)):
        if index == axis:
            is_known = DYNAMIC not in column and len(shapes) == len(op.operands)
            sizes.append(sum(column) if is_known else DYNAMIC)
        elif len(set(column) - {DYNAMIC}) > 1:
            raise Invalid("expect all operand shapes to have the same sizes on non-axis dimensions")
        else:
            sizes.append(max(column))
    _expect(op, sizes)


def _verify_transpose(op: Operation) -> None:
    order, shape = integers(op, "perms"), _shape(op.operands[0])
    if shape is not None and len(shape) != len(order):
        raise Invalid(
            f"expected perms attribute to have size {len(shape)} (input rank) "
            f"but got size {len(order)}"
        )
    if not is_permutation(order, len(order)):
        raise Invalid("expected valid permutation indices")
    _expect(op, [DYNAMIC if shape is None else shape[each] for each in order])


def _verify_reshape(op: Operation) -> None:
    source, target = _shape(op.operands[0]), _shape(op.result)
    if target is not None and len(target) != _rank(op.operands[1]):
        raise Invalid("new shape does not match result rank")
    if source is not None and target is not None and DYNAMIC not in source + target:
        if prod(source) != prod(target):
            raise Invalid(f"cannot reshape {prod(source)} elements into {prod(target)}")


def _verify_per_dimension(op: Operation) -> None:
    """The rank is kept, and each list has an entry for each dimension; a padding has two."""
    shape = _shape(op.operands[0])
    if shape is None:
        return
    _expect(op, [DYNAMIC] * len(shape))
    count = len(shape) * (2 if op.name == "tosa.pad" else 1)
    for index, value in enumerate(op.operands):
        if isinstance(value.type, DialectType) and _rank(value) != count:
            raise Invalid(f"operand #{index} must have {count} elements, but got {_rank(value)}")


def _verify_letters(op: Operation) -> None:
    *inputs, output = _LETTERS[op.name.removeprefix("tosa.")]
    named = [*zip(inputs, op.operands, strict=False), *[(output, each) for each in op.results]]
    sizes: dict[str, int] = {}
    for letters, value in named:
        for index, (letter, size) in enumerate(zip(letters, _shape(value) or (), strict=False)):
            if letter != "." and size != DYNAMIC and sizes.setdefault(letter, size) != size:
                raise Invalid(
                    f"requires dimension {index} of '{value.type}' to have size {sizes[letter]}, "
                    f"got {size}"
                )


def _verify_window(op: Operation) -> None:
    for name, least in (("kernel", 1), ("stride", 1), ("dilation", 1), ("pad", 0)):
        if min(values := integers(op, name), default=least) < least:
            what, listed = "padding" if name == "pad" else name, ", ".join(map(str, values))
            raise Invalid(f"expect all {what} values to be >= {least}, got {listed}")
    strides, pads, kernel = integers(op, "stride"), integers(op, "pad"), integers(op, "kernel")
    source, target = _shape(op.operands[0]), _shape(op.result)
    if not kernel:
        kernel = (_shape(op.operands[1]) or ())[_KERNELS[op.name.removeprefix("tosa.")] :]
    if source is None or target is None or not kernel:
        return
    dilations = integers(op, "dilation") or [1] * len(strides)
    for axis, name in enumerate(_AXES[-len(strides) :]):
        if DYNAMIC in (source[axis + 1], kernel[axis]):
            continue
        padded = source[axis + 1] + pads[2 * axis] + pads[2 * axis + 1]
        travel = padded - 1 - (kernel[axis] - 1) * dilations[axis]
        if travel % strides[axis]:
            raise Invalid(
                f"expected the padded {name} less the kernel's, {travel}, to be wholly divisible "
                f"by the stride, {strides[axis]}"
            )
        if _differ(size := travel // strides[axis] + 1, target[axis + 1]):
            raise Invalid(
                f"calculated output {name} did not match expected: calculated={size}, "
                f"expected={target[axis + 1]}"
            )


def _verify_constant(op: Operation) -> None:
    type = cast(ShapedType, cast(TypedAttr, op.attributes["values"]).type)
    if len(type.shape) != 1:
        raise Invalid("expect elements in attribute values with rank 1")
    count, rank = type.element_count, _rank(op.result)
    if count != rank and (count, rank) != (1, 0):
        raise Invalid(
            f"expect number of elements in attribute values ({count}) to be equal to the rank "
            f"({rank}) for the result shape type"
        )


def _verify_joined(op: Operation) -> None:
    if (total := sum(map(_rank, op.operands))) != _rank(op.result):
        raise Invalid(
            "requires output shape rank to be equal to the sum of the input shape ranks "
            f"({total}), got {_rank(op.result)}"
        )


def _verify_rank(values: dict[str, int]) -> None:
    if values["rank"] < 0:
        raise ValueError(f"invalid rank (must be >= 0): {values['rank']}")


def extend(code: DialectExtension) -> None:
    code.type("shape", verify=_verify_rank)
    code.op(
        "add arithmetic_right_shift bitwise_and bitwise_or bitwise_xor equal greater greater_equal "
        "intdiv logical_and logical_left_shift logical_or logical_right_shift logical_xor maximum "
        "minimum mul pow select sub",
        verify_types=_verify_broadcast,
    )
    code.op(
        "argmax reduce_all reduce_any reduce_max reduce_min reduce_product reduce_sum reverse",
        verify_types=_verify_along_axis,
    )
    code.op("concat", verify_types=_verify_concat)
    code.op("transpose", verify_types=_verify_transpose)
    code.op("reshape", verify_types=_verify_reshape)
    code.op("pad slice tile", verify_types=_verify_per_dimension)
    code.op(" ".join(_LETTERS), verify_types=_verify_letters)
    code.op(" ".join([*_KERNELS, "avg_pool2d", "max_pool2d"]), verify_types=_verify_window)
    code.op("const_shape", verify_types=_verify_constant)
    code.op("concat_shape", verify_types=_verify_joined)

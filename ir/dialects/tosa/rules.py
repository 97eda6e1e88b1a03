"""The shapes and element types of tosa's results."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import prod
from typing import Final, cast

from ...attributes.base import Attribute, Type, TypedAttr
from ...attributes.dialect import DialectType
from ...attributes.types import DYNAMIC, I1, I32, IntegerType, ShapedType
from ...errors import Invalid
from ...inference import Inputs, Shape, ShapeRule, shape_if_ranked
from ..shapes import broadcast, concatenated, is_permutation

AXES: Final = ("depth", "height", "width")
# By operation: where the sizes of the kernel start in the shape of the weights.
KERNELS: Final = {"conv2d": 1, "conv3d": 1, "depthwise_conv2d": 0}


def length_of(type: Type) -> int:
    """The number of sizes in a `!tosa.shape`."""
    return int(cast(DialectType, type).rank)


def _sizes_in(inputs: Inputs, name: str) -> Shape:
    """What a `!tosa.shape` operand holds. Only a builder knows, and only if it is a constant."""
    count = length_of(inputs.type(name))
    return inputs.integers(name)[:count] or [DYNAMIC] * count


def _times(first: int, second: int) -> int:
    return DYNAMIC if DYNAMIC in (first, second) else first * second


def broadcast_operands(inputs: Inputs) -> Shape:
    types = [inputs.type(name) for name in inputs.groups if name != "shift"]
    shapes = inputs.ranked_shapes(types)
    if len({len(each) for each in shapes}) > 1:
        raise Invalid("operands don't have matching ranks")
    sizes = broadcast(shapes)
    for index in range(len(types)):
        inputs.shape(index)  # an operand without a rank leaves the result's shape open
    return sizes


def along_axis(kept: Shape | None) -> Callable[[Inputs], Shape]:
    """`kept` takes the place of the axis, which stays as it is if that is `None`."""

    def sizes(inputs: Inputs) -> Shape:
        shape, axis = inputs.shape(), inputs.number("axis")
        if not 0 <= axis < max(len(shape), 1):
            raise Invalid(f"specified axis is outside the rank of the tensor: {axis}")
        return shape if kept is None or not shape else [*shape[:axis], *kept, *shape[axis + 1 :]]

    return sizes


def _concatenated(inputs: Inputs) -> Shape:
    if not any(inputs.ranked_shapes(inputs.types)) and inputs.number("axis") == 0:
        return ()  # as in MLIR, a scalar has an axis 0
    return concatenated(inputs, inputs.number("axis"))


def _transposed(inputs: Inputs) -> Shape:
    order, shape = inputs.integers("perms"), shape_if_ranked(inputs.type())
    if shape is not None and len(shape) != len(order):
        raise Invalid(
            f"expected perms attribute to have size {len(shape)} (input rank) "
            f"but got size {len(order)}"
        )
    if not is_permutation(order, len(order)):
        raise Invalid("expected valid permutation indices")
    return [DYNAMIC if shape is None else shape[each] for each in order]


def _reshaped(inputs: Inputs) -> Shape:
    """A size of -1 stands for all that the others leave."""
    sizes, source = _sizes_in(inputs, "shape"), shape_if_ranked(inputs.type())
    others = [each for each in sizes if each != -1]
    rest: int = DYNAMIC
    if len(sizes) - len(others) > 1:
        raise Invalid("at most one target dimension can be -1")
    if source is not None and DYNAMIC not in source and all(each > 0 for each in others):
        rest = prod(source) // prod(others)
    return [rest if each == -1 else each for each in sizes]


def _per_dimension(inputs: Inputs, name: str, each: int = 1) -> Shape:
    sizes, count = _sizes_in(inputs, name), each * len(inputs.shape())
    if len(sizes) != count:
        index = list(inputs.groups).index(name)
        raise Invalid(f"operand #{index} must have {count} elements, but got {len(sizes)}")
    return sizes


def _padded(inputs: Inputs) -> Shape:
    pads = _per_dimension(inputs, "padding", 2)
    parts = zip(inputs.shape(), pads[::2], pads[1::2], strict=True)
    return [DYNAMIC if min(each) < 0 else sum(each) for each in parts]


def _sliced(inputs: Inputs) -> Shape:
    """A size of -1 reaches to the end."""
    starts, sizes = _per_dimension(inputs, "start"), _per_dimension(inputs, "size")
    found = []
    for whole, start, size in zip(inputs.shape(), starts, sizes, strict=True):
        rest = DYNAMIC if DYNAMIC in (whole, start) else whole - start
        if DYNAMIC != start < 0 or DYNAMIC != rest < max(size, 0):
            raise Invalid(f"a slice of size {size} from {start} on is out of bounds")
        found.append(rest if size == -1 else size)
    return found


def _tiled(inputs: Inputs) -> Shape:
    multiples = [DYNAMIC if each == -1 else each for each in _per_dimension(inputs, "multiples")]
    return list(map(_times, inputs.shape(), multiples))


def window_counts(inputs: Inputs, kernel_at: int = 0) -> Shape:
    """The result's spatial sizes. A convolution's kernel starts at `kernel_at` in its weights."""
    for name, least in (("kernel", 1), ("stride", 1), ("dilation", 1), ("pad", 0)):
        if min(values := inputs.integers(name), default=least) < least:
            what, listed = "padding" if name == "pad" else name, ", ".join(map(str, values))
            raise Invalid(f"expect all {what} values to be >= {least}, got {listed}")
    strides, pads = inputs.integers("stride"), inputs.integers("pad")
    source = shape_if_ranked(inputs.type())
    kernel = inputs.integers("kernel") or (shape_if_ranked(inputs.type(1)) or ())[kernel_at:]
    dilations = inputs.integers("dilation") or [1] * len(strides)
    counts = [DYNAMIC] * len(strides)
    for axis, name in enumerate(AXES[-len(strides) :]):
        if source is None or not kernel or DYNAMIC in (source[axis + 1], kernel[axis]):
            continue
        padded = source[axis + 1] + pads[2 * axis] + pads[2 * axis + 1]
        travel = padded - 1 - (kernel[axis] - 1) * dilations[axis]
        if travel % strides[axis]:
            raise Invalid(
                f"expected the padded {name} less the kernel's, {travel}, to be wholly divisible "
                f"by the stride, {strides[axis]}"
            )
        counts[axis] = travel // strides[axis] + 1
    return counts


def _pooled(inputs: Inputs) -> Shape:
    return [inputs.shape()[0], *window_counts(inputs), inputs.shape()[-1]]


def _convolved(inputs: Inputs) -> Shape:
    return [inputs.shape()[0], *window_counts(inputs, 1), inputs.shape("weight")[0]]


def _convolved_by_channel(inputs: Inputs) -> Shape:
    *_, channels, multiplier = inputs.shape("weight")
    channels = max(channels, inputs.shape()[-1])
    return [inputs.shape()[0], *window_counts(inputs, 0), _times(channels, multiplier)]


def _convolved_backwards(inputs: Inputs) -> Shape:
    source, weight, pads = inputs.shape(), inputs.shape("weight"), inputs.integers("out_pad")
    parts = zip(
        source[1:], weight[1:], inputs.integers("stride"), pads[::2], pads[1::2], strict=False
    )
    sizes = [
        DYNAMIC if DYNAMIC in (size, kernel) else (size - 1) * stride + low + high + kernel
        for size, kernel, stride, low, high in parts
    ]
    return [source[0], *sizes, weight[0]]


def _resized(inputs: Inputs) -> Shape:
    batch, *sizes, channels = inputs.shape()
    scales, offsets, borders = [_sizes_in(inputs, x) for x in ("scale", "offset", "border")]
    for axis, size in enumerate(sizes):
        up, down, offset, border = *scales[2 * axis : 2 * axis + 2], offsets[axis], borders[axis]
        is_known = DYNAMIC not in (size, up, offset, border) and down > 0
        sizes[axis] = ((size - 1) * up - offset + border) // down + 1 if is_known else DYNAMIC
    return [batch, *sizes, channels]


def lettered(subscripts: str) -> Callable[[Inputs], Shape]:
    """Takes a letter for each size of the first operands, and last of the result.

    Sizes with one letter agree, and a dot stands for any.
    """
    *operands, result = subscripts.split()

    def shape(inputs: Inputs) -> Shape:
        sizes: dict[str, int] = {}
        for letters, type in zip(operands, inputs.types, strict=False):
            found = zip(letters, shape_if_ranked(type) or (), strict=False)
            for index, (letter, size) in enumerate(found):
                if letter != "." and size != DYNAMIC and sizes.setdefault(letter, size) != size:
                    raise Invalid(
                        f"requires dimension {index} of '{type}' to have size {sizes[letter]}, "
                        f"got {size}"
                    )
        return [sizes.get(letter, DYNAMIC) for letter in result]

    return shape


def _real_fourier(inputs: Inputs) -> Shape:
    *others, width = inputs.shape()
    return [*others, DYNAMIC if width == DYNAMIC else width // 2 + 1]


def _accumulated(inputs: Inputs) -> list[Type]:
    """Sums of products of 8-bit integers have 32 bits, and those of 16-bit ones 48."""
    element = inputs.element()
    if isinstance(element, IntegerType):
        return [IntegerType.get({8: 32, 16: 48}.get(element.width, element.width))]
    return [element]


def _multiplied(inputs: Inputs) -> list[Type]:
    return [I32 if isinstance(inputs.element(), IntegerType) else inputs.element()]


def _looked_up(inputs: Inputs) -> list[Type]:
    return [I32 if inputs.element() is IntegerType.get(16) else inputs.element("table")]


def _like_bias(inputs: Inputs) -> list[Type]:
    return [inputs.element("bias")]


def _twice(inputs: Inputs) -> list[Type]:
    return [inputs.element()] * 2


def constant_type(types: object, attributes: Mapping[str, Attribute]) -> Sequence[Type]:
    return [cast(TypedAttr, attributes["values"]).type]


def constant_shape_type(types: object, attributes: Mapping[str, Attribute]) -> Sequence[Type]:
    count = cast(ShapedType, constant_type(types, attributes)[0]).element_count
    return [DialectType.get("tosa", f"shape<{count}>")]


# MLIR's verifier compares the result's shape with these rules.
VERIFIED: Final = {
    "add arithmetic_right_shift bitwise_and bitwise_or bitwise_xor intdiv logical_and "
    "logical_left_shift logical_or logical_right_shift logical_xor maximum minimum pow "
    "sub": ShapeRule(broadcast_operands),
    "equal greater greater_equal": ShapeRule(broadcast_operands, lambda inputs: [I1]),
    "select": ShapeRule(broadcast_operands, lambda inputs: [inputs.element(1)]),
    "reduce_all reduce_any reduce_max reduce_min reduce_product reduce_sum": ShapeRule(
        along_axis([1])
    ),
    "argmax": ShapeRule(along_axis([]), lambda inputs: [I32]),
    "concat": ShapeRule(_concatenated),
    "transpose": ShapeRule(_transposed),
    "pad": ShapeRule(_padded),
    "slice": ShapeRule(_sliced),
    "tile": ShapeRule(_tiled),
    "gather": ShapeRule(lettered("NKC NW NWC")),
    "scatter": ShapeRule(lettered("NKC NW NWC NKC")),
    "fft2d": ShapeRule(lettered("NHW NHW NHW"), _twice),
}
# Of these it checks less, or checks through the traits of the table.
INFERRED: Final = {
    "abs bitwise_not ceil clamp clz cos erf exp floor identity log logical_not negate reciprocal "
    "rsqrt sigmoid sin tanh": ShapeRule(Inputs.shape, encoding_of=0),
    "cast rescale": ShapeRule(Inputs.shape, None),
    "table": ShapeRule(Inputs.shape, _looked_up),
    "mul": ShapeRule(broadcast_operands, _multiplied),
    "reverse": ShapeRule(along_axis(None)),
    "reshape": ShapeRule(_reshaped),
    "resize": ShapeRule(_resized),
    "matmul": ShapeRule(lettered("NHC NCW NHW"), _accumulated),
    "rfft2d": ShapeRule(_real_fourier, _twice),
    "avg_pool2d max_pool2d": ShapeRule(_pooled),
    "conv2d conv3d": ShapeRule(_convolved, _like_bias),
    "depthwise_conv2d": ShapeRule(_convolved_by_channel, _like_bias),
    "transpose_conv2d": ShapeRule(_convolved_backwards, _like_bias),
}

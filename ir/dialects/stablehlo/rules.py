"""The shapes and element types of StableHLO's results, as its specification gives them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...attributes.base import Type
from ...attributes.types import DYNAMIC, ComplexType, FloatType, IntegerType, element_type_of
from ...errors import Invalid
from ...inference import Inputs, Shape, ShapeRule, may_match
from ..hlo import bracketed, common_element, common_shape
from ..shapes import concatenated, is_permutation


def _check_dimensions(what: str, dims: Sequence[int], rank: int) -> None:
    if len(set(dims) & set(range(rank))) != len(dims):
        raise Invalid(f"the dimensions of {what} must be distinct and within its rank")


def _without(shape: Shape, dims: Sequence[int]) -> list[int]:
    return [size for dim, size in enumerate(shape) if dim not in dims]


def _per_dimension(inputs: Inputs, name: str, rank: int, default: int | None = None) -> Shape:
    values = inputs.integers(name)
    if not values and default is not None:
        return [default] * rank
    if len(values) != rank:
        raise Invalid(f"'{name}' must have {rank} elements, but has {len(values)}")
    return values


def _elements_of(name: str) -> Callable[[Inputs], list[Type]]:
    return lambda inputs: [element_type_of(each) for each in inputs.groups[name]]


def _first_two_elements(inputs: Inputs) -> list[Type]:
    return [common_element(inputs.types[:2])]


def _first_shape(inputs: Inputs) -> Shape:
    return inputs.shape()


def _transposed(inputs: Inputs) -> Shape:
    order, shape = inputs.integers("permutation"), inputs.shape()
    if not is_permutation(order, len(shape)):
        raise Invalid(f"{bracketed(order)} is no permutation of the operand's dimensions")
    return [shape[each] for each in order]


def _reversed(inputs: Inputs) -> Shape:
    _check_dimensions("the operand", inputs.integers("dimensions"), len(inputs.shape()))
    return inputs.shape()


def _sliced(inputs: Inputs) -> Shape:
    lists = [inputs.integers(name) for name in ("start_indices", "limit_indices", "strides")]
    if len({len(each) for each in lists}) > 1 or len(lists[0]) != len(inputs.shape()):
        raise Invalid("needs one start, limit and stride for each dimension")
    sizes = []
    for start, limit, stride, size in zip(*lists, inputs.shape(), strict=True):
        if not 0 <= start <= limit or stride <= 0:
            raise Invalid("needs 0 <= start <= limit and a positive stride in each dimension")
        if DYNAMIC != size < limit:
            raise Invalid(f"the limit {limit} is larger than the dimension's size {size}")
        sizes.append(len(range(start, limit, stride)))
    return sizes


def _slice_sizes(inputs: Inputs) -> Shape:
    shape = inputs.shape()
    sizes = _per_dimension(inputs, "slice_sizes", len(shape))
    for size, bound in zip(sizes, shape, strict=True):
        if size < 0 or DYNAMIC != bound < size:
            raise Invalid(f"the slice size {size} does not fit its dimension of the operand")
    return sizes


def _check_start_indices(inputs: Inputs) -> None:
    if len(inputs.groups["start_indices"]) != len(inputs.shape()):
        raise Invalid("needs one start index for each dimension")


def _dynamically_sliced(inputs: Inputs) -> Shape:
    _check_start_indices(inputs)
    return _slice_sizes(inputs)


def _updated(inputs: Inputs) -> Shape:
    _check_start_indices(inputs)
    return inputs.shape()


def _dilated(size: int, dilation: int) -> int:
    return (size - 1) * dilation + 1 if size else 0


def _padded(inputs: Inputs) -> Shape:
    shape, names = inputs.shape(), ("edge_padding_low", "edge_padding_high", "interior_padding")
    lists = [_per_dimension(inputs, name, len(shape)) for name in names]
    sizes = []
    for size, low, high, interior in zip(shape, *lists, strict=True):
        sizes.append(DYNAMIC if size == DYNAMIC else low + _dilated(size, interior + 1) + high)
        if interior < 0 or DYNAMIC != sizes[-1] < 0:
            raise Invalid("neither the interior padding nor a padded size may be negative")
    return sizes


def _gathered(inputs: Inputs) -> Shape:
    numbers = inputs.fields("dimension_numbers")
    dropped = numbers["collapsed_slice_dims"] + numbers["operand_batching_dims"]
    offsets = _without(_slice_sizes(inputs), dropped)
    sizes = _without(inputs.shape("start_indices"), [numbers["index_vector_dim"]])
    if len(numbers["offset_dims"]) != len(offsets):
        raise Invalid("needs an offset dimension for each dimension of the slice that it keeps")
    _check_dimensions("the result", numbers["offset_dims"], len(sizes) + len(offsets))
    for dim, size in zip(sorted(numbers["offset_dims"]), offsets, strict=True):
        sizes.insert(dim, size)
    return sizes


def _bits_of(type: Type) -> int | None:
    if isinstance(type, ComplexType):
        return 2 * (_bits_of(type.element_type) or 0)
    return type.width if isinstance(type, (IntegerType, FloatType)) else None


def _bitcast(inputs: Inputs) -> Shape:
    """A wider element takes up the last dimension, and a narrower one adds a dimension."""
    shape, source = inputs.shape(), _bits_of(inputs.element())
    target = _bits_of(inputs.result_element or inputs.element())
    if not source or not target or source == target:
        return shape
    if source > target:
        return [*shape, source // target]
    if not may_match(shape[-1:], [target // source]):
        raise Invalid(f"the operand's last dimension must have the size {target // source}")
    return shape[:-1]


def _product(inputs: Inputs) -> Shape:
    numbers = inputs.fields("dot_dimension_numbers")
    paired, free = [], []
    for side in ("lhs", "rhs"):
        dims = numbers[f"{side}_batching_dimensions"] + numbers[f"{side}_contracting_dimensions"]
        shape = inputs.shape(side)
        _check_dimensions(side, dims, len(shape))
        paired.append([shape[each] for each in dims])
        free += _without(shape, dims)
    batch = len(numbers["lhs_batching_dimensions"])
    if batch != len(numbers["rhs_batching_dimensions"]) or not may_match(*paired):
        raise Invalid("batching and contracting dimension sizes must match for lhs/rhs")
    return paired[0][:batch] + free


def _plain_product(inputs: Inputs) -> Shape:
    lhs, rhs = inputs.shape("lhs"), inputs.shape("rhs")
    if not {len(lhs), len(rhs)} <= {1, 2} or not may_match(lhs[-1:], rhs[:1]):
        raise Invalid("needs vectors or matrices whose inner sizes match")
    return [*lhs[:-1], *rhs[1:]]


def _window_counts(inputs: Inputs, base: Shape, window: Shape, dilations: Sequence[str]) -> Shape:
    """In how many places a window fits. `dilations` names those of the base and of the window."""
    rank = len(base)
    lists = [_per_dimension(inputs, name, rank, 1) for name in ("window_strides", *dilations)]
    padding = _per_dimension(inputs, "padding", 2 * rank, 0)
    counts = []
    for dim, (size, width, stride, *factors) in enumerate(zip(base, window, *lists, strict=True)):
        if min(stride, *factors) < 1:
            raise Invalid("strides and dilations must be positive")
        if DYNAMIC in (size, width):
            counts.append(DYNAMIC)
            continue
        padded = padding[2 * dim] + _dilated(size, factors[0]) + padding[2 * dim + 1]
        travel = padded - _dilated(width, factors[1])
        counts.append(0 if padded <= 0 or travel < 0 else travel // stride + 1)
    return counts


def _convolved(inputs: Inputs) -> Shape:
    numbers, lhs, rhs = inputs.fields("dimension_numbers"), inputs.shape("lhs"), inputs.shape("rhs")
    spatial = [numbers[f"{side}_spatial_dimensions"] for side in ("input", "kernel", "output")]
    if {len(each) + 2 for each in spatial} | {len(rhs)} != {len(lhs)}:
        raise Invalid("the operands' ranks must be those of the dimension numbers")
    groups, batch_groups = inputs.number("feature_group_count"), inputs.number("batch_group_count")
    if min(groups, batch_groups) < 1:
        raise Invalid("group counts must be positive")
    features = lhs[numbers["input_feature_dimension"]]
    wanted = rhs[numbers["kernel_input_feature_dimension"]]
    if DYNAMIC not in (features, wanted) and features != wanted * groups:
        raise Invalid(f"the input has {features} features, but the kernel takes {wanted * groups}")
    base, window = [lhs[each] for each in spatial[0]], [rhs[each] for each in spatial[1]]
    counts = _window_counts(inputs, base, window, ("lhs_dilation", "rhs_dilation"))
    sizes = dict(zip(spatial[2], counts, strict=True))
    batch = lhs[numbers["input_batch_dimension"]]
    sizes[numbers["output_batch_dimension"]] = batch if batch == DYNAMIC else batch // batch_groups
    sizes[numbers["output_feature_dimension"]] = rhs[numbers["kernel_output_feature_dimension"]]
    return [sizes[dim] for dim in sorted(sizes)]


def _shape_of_inputs(inputs: Inputs) -> Shape:
    return common_shape(inputs.ranked_shapes(inputs.groups["inputs"]))


def _reduced(inputs: Inputs) -> Shape:
    shape, dims = _shape_of_inputs(inputs), inputs.integers("dimensions")
    _check_dimensions("the input", dims, len(shape))
    return _without(shape, dims)


def _reduced_by_window(inputs: Inputs) -> Shape:
    shape = _shape_of_inputs(inputs)
    window = _per_dimension(inputs, "window_dimensions", len(shape))
    return _window_counts(inputs, shape, window, ("base_dilations", "window_dilations"))


def _fourier_shape(inputs: Inputs) -> Shape:
    kind, lengths = inputs.fields("fft_type")["value"], inputs.integers("fft_length")
    shape = inputs.shape()
    if kind in ("FFT", "IFFT") or not lengths:
        return shape
    last = lengths[-1] // 2 + 1 if kind == "RFFT" and lengths[-1] else lengths[-1]
    return [*shape[:-1], last]


def _fourier_element(inputs: Inputs) -> list[Type]:
    kind, element = inputs.fields("fft_type")["value"], inputs.element()
    if kind == "RFFT" and isinstance(element, FloatType):
        return [ComplexType.get(element)]
    if kind == "IRFFT" and isinstance(element, ComplexType):
        return [element.element_type]
    return [element]


LIKE_FIRST = ShapeRule(_first_shape, encoding_of=0)
RESHAPE = ShapeRule(None)
BITCAST = ShapeRule(_bitcast, None)
BROADCAST = ShapeRule(lambda inputs: [*inputs.integers("broadcast_sizes"), *inputs.shape()])
TRANSPOSE = ShapeRule(_transposed)
REVERSE = ShapeRule(_reversed, encoding_of=0)
SLICE = ShapeRule(_sliced)
DYNAMIC_SLICE = ShapeRule(_dynamically_sliced)
DYNAMIC_UPDATE_SLICE = ShapeRule(_updated, _first_two_elements, encoding_of=0)
PAD = ShapeRule(_padded, _first_two_elements)
CONCATENATE = ShapeRule(
    lambda inputs: concatenated(inputs, inputs.number("dimension")),
    lambda inputs: [common_element(inputs.types)],
)
GATHER = ShapeRule(_gathered)
DIMENSION_SIZE = ShapeRule(lambda inputs: (), lambda inputs: [IntegerType.get(32)])
FFT = ShapeRule(_fourier_shape, _fourier_element)
SOLVE = ShapeRule(lambda inputs: inputs.shape("b"))
# A product or a reduction may accumulate in another type than that of its operands.
DOT_GENERAL = ShapeRule(_product, other_elements=True)
DOT = ShapeRule(_plain_product, other_elements=True)
CONVOLUTION = ShapeRule(_convolved, other_elements=True)
REDUCE = ShapeRule(_reduced, _elements_of("init_values"), other_elements=True)
REDUCE_WINDOW = ShapeRule(_reduced_by_window, _elements_of("init_values"), other_elements=True)
SCATTER = ShapeRule(_shape_of_inputs, _elements_of("inputs"), other_elements=True)
SELECT_AND_SCATTER = ShapeRule(_first_shape, other_elements=True)
SORT = ShapeRule(_shape_of_inputs, _elements_of("inputs"))
MAP = ShapeRule(_shape_of_inputs, other_elements=True)

"""The `stablehlo` dialect, light: traits and effects, in generic form."""

from __future__ import annotations

from collections.abc import Mapping

from .. import traits
from ..attributes.base import Attribute
from ..attributes.builtin import IntegerAttr
from ..attributes.types import I1
from ..declare.dialect import Dialect
from ..traits import Effect

DIALECT = Dialect("stablehlo", open=True)

_FALSE = IntegerAttr.get(0, I1)


def _custom_call_effects(attributes: Mapping[str, Attribute]) -> int:
    return Effect.NONE if attributes["has_side_effect"] is _FALSE else Effect.UNKNOWN


DIALECT.light("constant", traits=[traits.PURE, traits.CONSTANT])
DIALECT.light(
    """
    after_all create_token get_tuple_element iota optimization_barrier partition_id replica_id tuple
    """,
    traits=[traits.PURE],
)
# These are not `PURE`: with dynamic shapes they may fail, so they are not safe to run early.
# Nor is any `COMMUTATIVE`, since StableHLO keeps the order of operands from MLIR's passes.
DIALECT.light(
    """
    abs add and atan2 batch_norm_grad batch_norm_inference batch_norm_training bitcast_convert
    broadcast broadcast_in_dim cbrt ceil cholesky clamp compare complex concatenate convert
    convolution cosine count_leading_zeros cross-replica-sum divide dot dot_general
    dynamic_broadcast_in_dim dynamic_conv dynamic_gather dynamic_iota dynamic_pad dynamic_reshape
    dynamic_slice dynamic_update_slice einsum exponential exponential_minus_one fft floor gather
    get_dimension_size imag is_finite log log_plus_one logistic maximum minimum multiply negate not
    or pad popcnt power real real_dynamic_slice reduce_precision remainder reshape reverse
    rng_bit_generator round_nearest_afz round_nearest_even rsqrt select set_dimension_size
    shift_left shift_right_arithmetic shift_right_logical sign sine slice sqrt subtract tan tanh
    torch_index_select transpose triangular_solve unary_einsum uniform_dequantize uniform_quantize
    xor
    """,
    effects=Effect.NONE,
)
DIALECT.light(
    "case if map reduce reduce_window scatter select_and_scatter sort while",
    traits=[traits.RECURSIVE_EFFECTS, traits.SINGLE_BLOCK],
)
DIALECT.light("return", traits=[traits.PURE, traits.TERMINATOR])
DIALECT.light("custom_call", effects=_custom_call_effects, defaults={"has_side_effect": _FALSE})
DIALECT.light(
    """
    all_gather all_reduce all_to_all async_done async_start collective_broadcast collective_permute
    composite infeed outfeed recv reduce_scatter rng send
    """
)

"""The `chlo` dialect, which JAX emits beside `stablehlo`. It is light too."""

from .. import traits
from ..declare.dialect import Dialect
from ..traits import Effect

DIALECT = Dialect("chlo", open=True)

DIALECT.light("constant", traits=[traits.PURE, traits.CONSTANT])
DIALECT.light(
    """
    broadcast_add broadcast_and broadcast_maximum broadcast_minimum broadcast_multiply broadcast_or
    broadcast_xor mulhi
    """,
    traits=[traits.COMMUTATIVE],
    effects=Effect.NONE,
)
DIALECT.light(
    """
    _asin_acos_kernel acos acosh asin asinh atan atanh bessel_i1e broadcast_atan2 broadcast_compare
    broadcast_complex broadcast_divide broadcast_next_after broadcast_polygamma broadcast_power
    broadcast_remainder broadcast_select broadcast_shift_left broadcast_shift_right_arithmetic
    broadcast_shift_right_logical broadcast_subtract broadcast_zeta conj constant_like cosh digamma
    erf erf_inv erfc is_inf is_neg_inf is_pos_inf lgamma next_after polygamma ragged_dot sinh square
    tan top_k zeta
    """,
    effects=Effect.NONE,
)
DIALECT.light("scan", traits=[traits.RECURSIVE_EFFECTS])

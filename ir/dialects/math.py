"""The `math` dialect."""

from __future__ import annotations

from .. import traits
from ..core import Operation
from ..declare.constraints import BOOL_LIKE, FLOAT_LIKE, INTEGER_LIKE
from ..declare.definition import DerivedType, SameType
from ..declare.dialect import Dialect
from ..interfaces import ConditionallySpeculatable
from ..traits import Effect
from .arith import FAST_MATH, FAST_MATH_SYNTAX, SAME_SHAPE, bool_like
from .shared import lanes_of, verify_same_shape

DIALECT = Dialect("math")

_PURE = [traits.PURE, traits.ELEMENTWISE]
_UNARY = """
    absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor
    log log10 log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc
"""

for _names, _type, _operands, _syntax in [
    (_UNARY, FLOAT_LIKE, "operand", "$operand"),
    ("atan2 copysign powf", FLOAT_LIKE, "lhs rhs", "$lhs `,` $rhs"),
    ("fma", FLOAT_LIKE, "a b c", "$a `,` $b `,` $c"),
    ("clampf", FLOAT_LIKE, "value min max", "$value `to` ` ` `[` $min `,` $max `]`"),
    ("absi ctlz ctpop cttz", INTEGER_LIKE, "operand", "$operand"),
]:
    _attributes, _flags = (FAST_MATH, FAST_MATH_SYNTAX) if _type is FLOAT_LIKE else ({}, "")
    DIALECT.op(
        _names,
        operands=dict.fromkeys(_operands.split(), _type),
        results={"result": _type},
        attributes=_attributes,
        traits=[traits.SAME_TYPE, *_PURE],
        syntax=f"{_syntax} {_flags} attr-dict `:` type($result)",
    )


def _never_divides_by_zero(op: Operation) -> bool:
    """A negative power is a division."""
    bases, powers = map(lanes_of, op.operands)
    return (bases is not None and 0 not in bases) or min(powers or [-1]) >= 0


DIALECT.op(
    "ipowi",
    operands={"lhs": INTEGER_LIKE, "rhs": INTEGER_LIKE},
    results={"result": INTEGER_LIKE},
    traits=[
        traits.SAME_TYPE,
        traits.ELEMENTWISE,
        ConditionallySpeculatable(_never_divides_by_zero),
    ],
    effects=Effect.NONE,
    syntax="$lhs `,` $rhs attr-dict `:` type($result)",
)
DIALECT.op(
    "isfinite isinf isnan isnormal",
    operands={"operand": FLOAT_LIKE},
    results={"result": BOOL_LIKE},
    attributes=FAST_MATH,
    traits=_PURE,
    types=[DerivedType("result", "operand", bool_like, SAME_SHAPE)],
    syntax="$operand attr-dict `:` type($operand)",
)
DIALECT.op(
    "fpowi",
    operands={"lhs": FLOAT_LIKE, "rhs": INTEGER_LIKE},
    results={"result": FLOAT_LIKE},
    attributes=FAST_MATH,
    traits=_PURE,
    types=[SameType("lhs", "result")],
    syntax=f"$lhs `,` $rhs {FAST_MATH_SYNTAX} attr-dict `:` type($lhs) `,` type($rhs)",
    verify_types=verify_same_shape,
)
DIALECT.op(
    "sincos",
    operands={"operand": FLOAT_LIKE},
    results={"sin": FLOAT_LIKE, "cos": FLOAT_LIKE},
    attributes=FAST_MATH,
    traits=_PURE,
    types=[SameType("operand", "sin", "cos")],
    syntax=f"$operand {FAST_MATH_SYNTAX} attr-dict `:` type($operand)",
    result_names=["sin", "cos"],
)

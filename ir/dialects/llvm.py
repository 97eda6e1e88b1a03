"""The `llvm` dialect, light: traits, effects and property defaults, in generic form."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from .. import traits
from ..attributes.base import Attribute
from ..attributes.builtin import IntegerAttr
from ..attributes.dialect import DialectAttr
from ..attributes.types import I32
from ..declare.dialect import Dialect
from ..interfaces import FunctionLike
from ..traits import Effect
from .shared import safe_division

DIALECT = Dialect("llvm", open=True)

_ZERO, _ZERO_I32 = IntegerAttr.get(0), IntegerAttr.get(0, I32)
_UNORDERED = IntegerAttr.get(1)
_FAST_MATH = {"fastmathFlags": DialectAttr.get("llvm", "fastmath<none>")}
_WRAPS = {"overflowFlags": _ZERO_I32}
_CONVENTION = {"CConv": DialectAttr.get("llvm", "cconv<ccc>")}
_NO_TAIL = DialectAttr.get("llvm", "tailcallkind<none>")
_VISIBLE = {"visibility_": _ZERO}
_PURE = [traits.PURE]
_GLOBAL = [traits.ISOLATED, traits.SYMBOL]


def _under(prefix: str, names: str) -> str:
    return " ".join([f"{prefix}.{name}" for name in names.split()])


def _access(plain: int) -> Callable[[Mapping[str, Attribute]], int]:
    """A volatile or ordered access also reads and writes any other memory, so that it stays."""

    def effects(attributes: Mapping[str, Attribute]) -> int:
        is_plain = "volatile_" not in attributes and attributes["ordering"] in (_ZERO, _UNORDERED)
        return plain if is_plain else Effect.READ | Effect.WRITE

    return effects


def _assembly_effects(attributes: Mapping[str, Attribute]) -> int:
    return Effect.READ | Effect.WRITE if "has_side_effects" in attributes else Effect.NONE


DIALECT.light("add mul", traits=[*_PURE, traits.COMMUTATIVE], defaults=_WRAPS)
DIALECT.light("shl sub trunc", traits=_PURE, defaults=_WRAPS)
DIALECT.light("sdiv srem", traits=[safe_division(signed=True)], effects=Effect.NONE)
DIALECT.light("udiv urem", traits=[safe_division(signed=False)], effects=Effect.NONE)
DIALECT.light("fadd fcmp fdiv fmul fneg frem fsub select", traits=_PURE, defaults=_FAST_MATH)
DIALECT.light("getelementptr", traits=_PURE, defaults={"noWrapFlags": _ZERO_I32})
DIALECT.light(
    """
    addrspacecast and ashr bitcast extractelement extractvalue fpext fptosi fptoui fptrunc freeze
    icmp insertelement insertvalue inttoptr lshr mlir.none or ptrtoint sext shufflevector sitofp
    uitofp xor zext
    """,
    traits=_PURE,
)
DIALECT.light(
    "blockaddress dso_local_equivalent " + _under("mlir", "addressof constant poison undef zero"),
    traits=[*_PURE, traits.CONSTANT],
)

DIALECT.light("alloca", effects=Effect.ALLOCATE)
DIALECT.light("load", effects=_access(Effect.READ), defaults={"ordering": _ZERO})
DIALECT.light("store", effects=_access(Effect.WRITE), defaults={"ordering": _ZERO})
DIALECT.light("atomicrmw blocktag cmpxchg fence landingpad va_arg")
DIALECT.light("inline_asm", effects=_assembly_effects, defaults={"tail_call_kind": _NO_TAIL})
DIALECT.light("call", defaults={**_FAST_MATH, **_CONVENTION, "TailCallKind": _NO_TAIL})
DIALECT.light("call_intrinsic", defaults=_FAST_MATH)

DIALECT.light("br cond_br indirectbr switch", traits=[*_PURE, traits.TERMINATOR])
DIALECT.light("return", traits=[*_PURE, traits.TERMINATOR, traits.RETURN_LIKE])
DIALECT.light("resume unreachable", traits=[traits.TERMINATOR])
DIALECT.light("invoke", traits=[traits.TERMINATOR], defaults=_CONVENTION)

DIALECT.light(
    "func",
    traits=[*_GLOBAL, traits.ALLOCATION_SCOPE, FunctionLike()],
    defaults={"linkage": DialectAttr.get("llvm", "linkage<external>"), **_CONVENTION, **_VISIBLE},
)
DIALECT.light(
    "mlir.global",
    traits=[*_GLOBAL, traits.SINGLE_BLOCK],
    defaults={"addr_space": _ZERO_I32, **_VISIBLE},
)
DIALECT.light("mlir.alias", traits=[*_GLOBAL, traits.SINGLE_BLOCK], defaults=_VISIBLE)
DIALECT.light(
    "mlir.ifunc",
    traits=_GLOBAL,
    defaults={"address_space": _ZERO_I32, "unnamed_addr": _ZERO, **_VISIBLE},
)
DIALECT.light(
    "comdat",
    traits=[traits.SYMBOL, traits.SYMBOL_TABLE, traits.NO_TERMINATOR, traits.NO_REGION_ARGUMENTS],
)
DIALECT.light("comdat_selector", traits=[traits.SYMBOL])
DIALECT.light("linker_options mlir.global_ctors mlir.global_dtors module_flags")

_REDUCTIONS = "add and mul or smax smin umax umin xor"
_FLOAT_INTRINSICS = f"""
    acos asin atan atan2 ceil copysign cos cosh exp exp10 exp2 fabs floor fma fmuladd frexp ldexp
    log log10 log2 maximum maxnum minimum minnum nearbyint pow powi rint round roundeven sin sincos
    sinh sqrt tan tanh trunc {_under("vector.reduce", "fadd fmax fmaximum fmin fminimum fmul")}
"""
_PREDICATED = f"""
    add and ashr fadd fdiv fma fmul fmuladd fneg fpext fptosi fptoui fptrunc frem fsub inttoptr
    lshr merge mul or ptrtoint select sext shl sitofp smax smin sub trunc uitofp
    umax umin xor zext {_under("reduce", f"{_REDUCTIONS} fadd fmax fmin fmul")}
"""
_PURE_INTRINSICS = f"""
    abs bitreverse bswap ctlz ctpop cttz expect expect.with.probability fshl fshr
    get.active.lane.mask is.constant is.fpclass llrint llround lrint lround ptrmask scmp smax smin
    ssa.copy stepvector threadlocal.address ucmp umax umin
    sadd.sat sshl.sat ssub.sat uadd.sat ushl.sat usub.sat
    sadd.with.overflow smul.with.overflow ssub.with.overflow
    uadd.with.overflow umul.with.overflow usub.with.overflow
    {_under("experimental.constrained", "fpext fptrunc sitofp uitofp")}
    {_under("vector", "deinterleave2 extract insert interleave2")}
    {_under("vector.reduce", _REDUCTIONS)} {_under("vp", _PREDICATED)}
"""
# MLIR states no effects for these, so they may do anything.
_OTHER_INTRINSICS = f"""
    annotation assume dbg.label debugtrap eh.typeid.for invariant.end invariant.start
    launder.invariant.group lifetime.end lifetime.start prefetch ptr.annotation stackrestore
    stacksave strip.invariant.group trap ubsantrap vacopy vaend var.annotation vastart vp.load
    vp.store vscale
    {_under("coro", "align begin end free id promise resume save size suspend")}
    {_under("experimental", "noalias.scope.decl vp.strided.load vp.strided.store")}
    {_under("masked", "compressstore expandload gather load scatter store")}
    {_under("matrix", "column.major.load column.major.store multiply transpose")}
"""

DIALECT.light(_under("intr", _FLOAT_INTRINSICS), traits=_PURE, defaults=_FAST_MATH)
DIALECT.light(_under("intr", _PURE_INTRINSICS), traits=_PURE)
DIALECT.light(_under("intr.vp", "sdiv srem udiv urem"), effects=Effect.NONE)
DIALECT.light(_under("intr", _OTHER_INTRINSICS))
DIALECT.light(_under("intr", "memcpy memcpy.inline memmove"), effects=Effect.READ | Effect.WRITE)
DIALECT.light(_under("intr", "memset memset.inline"), effects=Effect.WRITE)
DIALECT.light(
    _under("intr", "dbg.declare dbg.value"),
    defaults={"locationExpr": DialectAttr.get("llvm", "di_expression<>")},
)

"""Where MLIR's tables promise more than an operation keeps, and what we declare in their place.

Each entry holds arguments of `DialectExtension.op`, such as `effects` or more `traits`, and under
`without` the traits to take away. `PURE` is the one that lets an operation run early.

The dialects that we declare in full have theirs in place: `remsi`, `remui` and `floordivsi` in
`arith`, `ipowi` in `math`, and `assume_alignment` and `distinct_objects` in `memref`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Final

from ..attributes.affine import AffineExpr, AffineMapAttr, IntegerSetAttr
from ..attributes.types import ShapedType
from ..interfaces import ConditionallySpeculatable
from ..traits import PURE, Effect
from .shared import constant_of, safe_division

if TYPE_CHECKING:
    from ..attributes.base import Attribute
    from ..core import Operation

CORRECTIONS: Final[dict[str, dict[str, Any]]] = {}
_ALWAYS: Final = ConditionallySpeculatable(lambda op: True)


def _correct(names: dict[str, str], **arguments: Any) -> None:
    for dialect, words in names.items():
        for word in words.split():
            CORRECTIONS[f"{dialect}.{word}"] = {"without": [PURE], **arguments}


def _early_only_if(is_safe: Callable[[Operation], bool], names: dict[str, str]) -> None:
    _correct(names, traits=[ConditionallySpeculatable(is_safe)])


def _divides_by_numbers(op: Operation) -> bool:
    pending: list[AffineExpr] = []
    for each in op.attributes.values():
        if isinstance(each, AffineMapAttr):
            pending += each.results
        elif isinstance(each, IntegerSetAttr):
            pending += [expression for expression, _ in each.constraints]
    while pending:
        expression = pending.pop()
        if expression.kind not in ("constant", "dim", "symbol"):
            right = expression.rhs
            if expression.kind in ("mod", "floordiv", "ceildiv"):
                if right.kind != "constant" or right.value <= 0:
                    return False
            pending += [expression.lhs, right]
    return True


def _is_positive_basis(op: Operation) -> bool:
    return all((constant_of(each) or 0) > 0 for each in op.operands[1:])


def _stays_inside(name: str) -> Callable[[Operation], bool]:
    """Whether the indices into the tensor `name` are constants within its shape."""

    def is_safe(op: Operation) -> bool:
        type = op.operand_group(name)[0].type
        if not isinstance(type, ShapedType) or not type.has_static_shape or op.effects:
            return False
        indices = [constant_of(each) for each in op.operand_group("indices")]
        return all(i is not None and 0 <= i < n for i, n in zip(indices, type.shape, strict=False))

    return is_safe


def _is_static_slice(op: Operation) -> bool:
    """The verifier has then checked its bounds."""
    type = op.result.type
    return len(op.operands) == 2 and isinstance(type, ShapedType) and type.has_static_shape


# These divide, and so may trap.
_correct({"llvm": "sdiv srem", "spirv": "SDiv SMod SRem"}, traits=[safe_division(signed=True)])
_correct({"llvm": "udiv urem", "spirv": "UDiv UMod"}, traits=[safe_division(signed=False)])
_correct({"llvm.intr.vp": "sdiv srem udiv urem", "shape": "div", "tosa": "intdiv"})
_early_only_if(_divides_by_numbers, {"affine": "apply if max min parallel"})
_early_only_if(_is_positive_basis, {"affine": "delinearize_index"})

# These reach into memory once lowered, at an index that may lie outside it.
_early_only_if(_stays_inside("tensor"), {"tensor": "extract"})
_early_only_if(_stays_inside("dest"), {"tensor": "insert"})
_early_only_if(_stays_inside("base"), {"vector": "transfer_read transfer_write"})
_early_only_if(_is_static_slice, {"tensor": "insert_slice"})
_correct({"tensor": "gather scatter", "tosa": "gather scatter", "shape": "dim get_extent"})
_correct({"sparse_tensor": "extract_iteration_space extract_value"})

# These fail before `mpi.init`, or may raise a floating-point exception.
_correct({"mpi": "comm_rank comm_size"})
_correct({"llvm.intr.experimental.constrained": "fpext fptrunc sitofp uitofp"})

# What these give depends on which threads run them together. As reads, they stay in their block.
_correct(
    {
        "gpu": "rotate shuffle subgroup_broadcast subgroup_mma_compute",
        "amdgpu": "dpp mfma permlane_swap scaled_mfma scaled_wmma sparse_mfma swizzle_bitmode wmma",
        "nvgpu": "mma.sp.sync mma.sync",
        "xegpu": "dpas",
        "spirv": """GroupBroadcast GroupFAdd GroupFMax GroupFMin GroupIAdd GroupSMax GroupSMin
            GroupUMax GroupUMin GroupNonUniformBroadcast GroupNonUniformRotateKHR
            GroupNonUniformShuffle GroupNonUniformShuffleDown GroupNonUniformShuffleUp
            GroupNonUniformShuffleXor KHR.GroupFMul KHR.GroupIMul""",
    },
    effects=Effect.READ,
)

# These read a file, a buffer, or a register that changes.
_correct(
    {"sparse_tensor": "new", "shard": "all_reduce", "nvvm.read.ptx.sreg": "smid warpid"},
    effects=Effect.READ,
)

# Each call makes a new group, so two are not one.
_correct({"async": "create_group"}, effects=Effect.ALLOCATE)


def _buffer_effects(attributes: Mapping[str, Attribute]) -> int:
    return Effect.NONE if "read_only" in attributes else Effect.ALLOCATE


# Its users may write to the buffer, and then it is a copy of the tensor.
_correct({"bufferization": "to_buffer"}, effects=_buffer_effects, traits=[_ALWAYS])

# Whatever their bodies do, these wait for other threads or write the variables of their clauses.
_correct({"omp": "distribute simd taskloop workshare wsloop"}, effects=Effect.READ | Effect.WRITE)

# These write, or other processes wait for them, so they stay even if their results are unused.
_correct(
    {"ml_program": "global_store_graph", "mpi": "comm_split", "shard": "update_halo"},
    effects=Effect.READ | Effect.WRITE,
)

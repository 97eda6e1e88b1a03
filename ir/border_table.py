"""The audit of regions: what each one changes for the code inside it, and what that code needs.

An operation's *ties* are the facts about its place that its meaning or validity rests on. A
holder's *border* is the set of those facts that differ inside its regions. An operation may cross
into or out of a region where the two sets have nothing in common. `ir/borders.py` does the asking.

Verdicts go by name, so they also hold for a dialect of that name that a user imports.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from . import traits
from .interfaces import FunctionLike, Interface, LoopLike, RegionBranchLike
from .traits import Trait

# The facts.
SCOPE: Final = 1 << 0
"""Which values may be used at all. Every operation is tied to this."""
INPUTS: Final = 1 << 1
"""Whether a computed value may come from outside. Every operation but a constant is tied to it."""
PARENT: Final = 1 << 2
"""Which operation holds it directly."""
THREAD: Final = 1 << 3
"""Which thread runs it."""
DEVICE: Final = 1 << 4
"""Which memory a symbol's address points into."""
FUNCTION: Final = 1 << 5
"""Which function it is written in, and so which frame and which constructs are around it."""

THREAD_IF_NULLARY: Final = 1 << 8
"""Stands for `THREAD` in an operation that has no operands."""

# Two more things that a border can say.
NO_CALLS: Final = 1 << 6
"""A call may not stand for code here, nor code for a call."""
NO_FOLDS: Final = 1 << 7
"""The holder changes or prescribes the operations directly inside, so their folds do not apply."""

# The verdicts, from the most open to the most closed.
TRANSPARENT: Final = PARENT
PARALLEL: Final = TRANSPARENT | THREAD
OFFLOADED: Final = PARALLEL | DEVICE
SELF_CONTAINED: Final = TRANSPARENT | INPUTS
ISOLATED: Final = SCOPE | INPUTS | PARENT | THREAD | DEVICE | FUNCTION
SEALED: Final = ISOLATED | NO_CALLS
WRAPPER: Final = SEALED | NO_FOLDS

BORDERS: Final[dict[str, int]] = {}
TIES: Final[dict[str, int]] = {}


def _enter(table: dict[str, int], bits: int, **dialects: str) -> None:
    for dialect, words in dialects.items():
        for word in words.split():
            table[f"{dialect.removesuffix('_')}.{word}"] = bits


# These only decide whether, how often and with which arguments their regions run.
_enter(
    BORDERS,
    TRANSPARENT,
    acc="atomic.update",
    affine="for if",
    emitc="for if switch",
    linalg="generic map reduce",
    memref="alloca_scope",
    omp="atomic.update canonical_loop critical masked master ordered.region taskgroup",
    pdl_interp="foreach",
    scf="execute_region for if index_switch while",
    shape="assuming reduce",
    smt="check exists forall",
    sparse_tensor="coiterate foreach iterate",
    spirv="mlir.loop mlir.selection",
    stablehlo="case if while",
    tensor="generate pad",
    tosa="cond_if while_loop",
    transform="foreach sequence",
    wasmssa="block if loop",
)
# Its body may have no effects, and a call has some.
_enter(BORDERS, TRANSPARENT | NO_CALLS, memref="generic_atomic_rmw")

# Other threads run these, at once or after lowering.
_enter(
    BORDERS,
    PARALLEL,
    acc="loop",
    affine="parallel",
    async_="execute",
    gpu="warp_execute_on_lane_0",
    omp="""distribute loop loop_nest parallel section sections simd single task taskloop teams
        workdistribute workshare workshare.loop_wrapper wsloop""",
    scf="forall parallel reduce",
)

# A device runs these, or has copies of the host's memory while they run.
_enter(
    BORDERS,
    OFFLOADED,
    acc="data declare host_data kernel_environment kernels parallel serial",
    gpu="launch",
    omp="target_data",
)

# These become functions of their arguments alone. XLA and the sparsifier copy constants in.
_enter(
    BORDERS,
    SELF_CONTAINED,
    sparse_tensor="binary reduce select unary",
    stablehlo="all_reduce map reduce reduce_scatter reduce_window scatter select_and_scatter sort",
)

# These hold ordinary code, which uses no value from outside.
_enter(
    BORDERS,
    ISOLATED,
    acc="firstprivate.recipe global_ctor global_dtor private.recipe reduction.recipe",
    async_="func",
    builtin="module",
    chlo="scan",
    emitc="class file func",
    func="func",
    gpu="all_reduce func module",
    llvm="func",
    ml_program="func subgraph",
    omp="declare_mapper declare_reduction private target",
    pdl_interp="func",
    sdy="manual_computation named_computation",
    shape="func function_library",
    smt="solver",
    spirv="ARM.Graph func module",
    transform="alternatives named_sequence",
    wasmssa="func",
)

# These hold descriptions, initializers or code of a prescribed form. So do the named operations of
# `linalg`, whose bodies follow from their names.
_enter(
    BORDERS,
    SEALED,
    emitc="do expression",
    irdl="attribute dialect operation type",
    llvm="comdat mlir.alias mlir.global",
    pdl="pattern rewrite",
    stablehlo="async_start composite",
    transform="""apply_conversion_patterns apply_patterns func.cast_and_call irdl.collect_matching
        match.structured smt.constrain_params structured.replace tune.alternatives
        with_pdl_patterns""",
    wasmssa="global",
)

# These mask what they hold, or run it atomically or at another time.
_enter(
    BORDERS,
    WRAPPER,
    acc="atomic.capture",
    omp="atomic.capture",
    scf="forall.in_parallel",
    spirv="SpecConstantOperation",
    vector="mask",
)

# The code in these may be suspended, and resume on another thread. So may that of an `untied` task,
# and of a function that LLVM knows as a coroutine.
COROUTINES: Final = ("async.execute", "async.func")

# Besides these, every operation that declares its parents is tied to them.
_enter(
    TIES,
    PARENT,
    linalg="index",
    omp="distribute loop loop_nest simd taskloop workshare.loop_wrapper wsloop",
)
_enter(
    TIES,
    FUNCTION,
    async_="coro.begin coro.end coro.free coro.id coro.save coro.suspend",
    emitc="get_field",
    llvm="""blocktag intr.coro.begin intr.coro.end intr.coro.free intr.coro.id intr.coro.save
        intr.coro.size intr.coro.align intr.coro.suspend intr.vastart""",
    omp="cancel cancellation_point ordered ordered.region scan teams workdistribute",
)
# A global may be local to a thread, and code that we cannot see may ask which thread runs it.
_enter(
    TIES,
    THREAD | DEVICE,
    llvm="call call_intrinsic inline_asm intr.threadlocal.address mlir.addressof",
    nvvm="inline_ptx",
    rocdl="mbcnt.hi mbcnt.lo",
)
_enter(TIES, DEVICE, func="constant", memref="get_global", ml_program="global_load_const")
# What has no operands and is no constant takes its value from its place, as `gpu.thread_id` does.
# These are the exceptions.
_enter(
    TIES,
    0,
    arm_sme="get_tile zero",
    index="sizeof",
    llvm="intr.stepvector mlir.none",
    ptr="type_offset",
    sdy="constant",
    stablehlo="create_token iota",
    vector="constant_mask step vscale",
)

_HAS_PARENT: Final = Trait("HasParent")
_STRUCTURED: Final = Trait("LinalgOp")
_MASKING: Final = Trait("MaskingOpInterface")


def verdict_on(name: str, declared: Sequence[Trait | Interface]) -> int | None:
    """The border of an operation with these traits, or `None` if nobody has audited it."""
    if traits.ISOLATED not in declared:
        if traits.PARALLEL_REGIONS in declared:
            return PARALLEL
        if traits.TRANSPARENT_REGIONS in declared:
            return TRANSPARENT
    if name in BORDERS:
        return BORDERS[name] | (ISOLATED if traits.ISOLATED in declared else 0)
    if _STRUCTURED in declared:
        return SEALED
    return None


def border_of(name: str, declared: Sequence[Trait | Interface]) -> int:
    """The verdict or, without one, as little as the interfaces promise."""
    verdict = verdict_on(name, declared)
    if verdict is not None:
        return verdict
    if _MASKING in declared:
        return WRAPPER
    if traits.ISOLATED in declared:
        return ISOLATED if any(isinstance(each, FunctionLike) for each in declared) else SEALED
    if not any(isinstance(each, LoopLike) for each in declared):
        return SEALED
    # To be a loop is to let invariant code leave. One that says which iteration follows which runs
    # them in turn, but any other may hand them out.
    return TRANSPARENT if any(isinstance(x, RegionBranchLike) for x in declared) else OFFLOADED


def ties_of(
    name: str, declared: Sequence[Trait | Interface], *, has_parent: bool, has_operands: bool
) -> int:
    """The ties of an operation itself, without those of what it holds."""
    is_constant = traits.CONSTANT in declared
    ties = SCOPE if is_constant else SCOPE | INPUTS
    if has_parent or _HAS_PARENT in declared:
        ties |= PARENT
    if traits.THREAD_DEPENDENT in declared:
        ties |= THREAD
    if name in TIES:
        return ties | TIES[name]
    is_given = has_operands or is_constant or traits.TERMINATOR in declared
    return ties if is_given else ties | THREAD_IF_NULLARY

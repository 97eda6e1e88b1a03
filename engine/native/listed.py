"""What we know of upstream's passes. Each in `PER_CHILD` has a test of shards against whole."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .steps import Step, expanded
from .tool import NativeTool

ADDS_SYMBOLS = frozenset(
    """
    convert-cf-to-llvm convert-complex-to-libm convert-func-to-llvm convert-math-to-libm
    convert-openmp-to-llvm convert-to-llvm convert-vector-to-llvm finalize-memref-to-llvm
    """.split()
)
"""Each puts what it needs at the start of the module, going through the functions in order."""

PER_CHILD = ADDS_SYMBOLS | frozenset(
    """
    arith-expand buffer-deallocation-simplification canonicalize convert-arith-to-llvm
    convert-bufferization-to-memref convert-complex-to-llvm convert-complex-to-standard
    convert-elementwise-to-linalg convert-index-to-llvm convert-linalg-to-affine-loops
    convert-linalg-to-loops convert-linalg-to-parallel-loops convert-math-to-llvm
    convert-nvvm-to-llvm convert-scf-to-cf convert-ub-to-llvm convert-vector-to-scf cse
    expand-realloc expand-strided-metadata fold-memref-alias-ops linalg-fuse-elementwise-ops
    linalg-generalize-named-ops loop-invariant-code-motion lower-affine mem2reg
    reconcile-unrealized-casts sroa tosa-validate
    """.split()
)
"""Running one on a module equals running it on each child, apart from the symbols that it adds."""

# Neither these nor those above write a location, or printed IR, into the IR.
_QUIET = PER_CHILD | frozenset(
    """
    tosa-infer-shapes tosa-layerwise-constant-fold tosa-make-broadcastable
    tosa-optional-decompositions tosa-to-arith tosa-to-linalg tosa-to-linalg-named tosa-to-scf
    tosa-to-tensor
    """.split()
)

OPENED = frozenset(
    """
    buffer-deallocation-pipeline gpu-lower-to-nvvm-pipeline
    torch-backend-to-linalg-on-tensors-backend-pipeline
    """.split()
)
"""Pipelines that equal their passes written out. Any other may set up a pass in C++ in a way that
its options do not show, as the following are known to."""

NEVER_OPENED = frozenset(["sparsifier"])

LOADS_STATE = frozenset(["transform-preload-library"])
"""These leave the IR alone, and put something in the tool's context for later passes."""

NUMBERED = re.compile(r"@(assert_msg|vector_print_str)(?:_\d+)?(?![\w$.-])")
"""Symbols that `ADDS_SYMBOLS` tell apart by one counter, which lasts as long as the process."""

# With these options a pass counts its rewrites across functions, or picks patterns by the module.
_WHOLE_OPTIONS = re.compile(r"max-num-rewrites\s*=(?!\s*-1\b)|\bdynamic\b(?!=(?:false|0))")
_PRINTS = re.compile(r"(?:^|-)(?:print|dump|view|snapshot)(?:-|$)")
_USES_OTHER_FILES = re.compile(r"snapshot|dump|to-binary|serialize|link-executables")


def is_per_child(tool: NativeTool, step: Step) -> bool:
    is_listed = step.name in PER_CHILD or step.name in tool.per_child
    return is_listed and not _WHOLE_OPTIONS.search(step.options)


def passes_of(tool: NativeTool, step: Step) -> list[Step]:
    """The passes that a step stands for, as far as that decides where it may run."""
    is_clear = is_per_child(tool, step) or (step.nests and not tool.whole)
    passes = None if is_clear else expanded(tool, step)
    return [step] if passes is None else passes


def can_shard(tool: NativeTool, step: Step) -> bool:
    return step.name not in tool.whole and all(
        (x.nests or is_per_child(tool, x)) and x.name not in tool.whole and not prints(x)
        for x in passes_of(tool, step)
    )


def asks_about_whole_run(tool: NativeTool) -> bool:
    """Whether one of the tool's own flags counts, reports or prints across functions."""
    return any(x.lstrip("-").startswith(("remark", "mlir-", "debug", "stats")) for x in tool.flags)


def prints(step: Step) -> bool:
    """Whether its name says that it is there to print, which it must do only once."""
    return _PRINTS.search(step.name) is not None


def uses_other_files(step: Step) -> bool:
    """Whether its name says that it writes files, or starts programs such as a linker."""
    return _USES_OTHER_FILES.search(step.name) is not None


def ignores_locations(tool: NativeTool, steps: Sequence[Step]) -> bool:
    """Whether it is known that neither locations nor print flags can change what these make."""
    passes = (each for step in steps for each in passes_of(tool, step))
    return all(x.name in _QUIET and not _WHOLE_OPTIONS.search(x.options) for x in passes)

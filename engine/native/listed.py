"""The upstream passes that treat each function of a module alone.

Running one on a module equals running it on each child, apart from the symbols that it adds.
Each entry has a test that compares sharded with whole.
"""

from __future__ import annotations

import re

from .calls import Step, expansion_of
from .tool import NativeTool

PER_CHILD = frozenset(
    """
    arith-expand canonicalize convert-arith-to-llvm convert-cf-to-llvm convert-complex-to-llvm
    convert-elementwise-to-linalg convert-func-to-llvm convert-index-to-llvm
    convert-linalg-to-affine-loops convert-linalg-to-loops convert-linalg-to-parallel-loops
    convert-math-to-libm convert-math-to-llvm convert-nvvm-to-llvm convert-openmp-to-llvm
    convert-scf-to-cf convert-to-llvm convert-ub-to-llvm convert-vector-to-llvm
    convert-vector-to-scf cse expand-strided-metadata finalize-memref-to-llvm
    fold-memref-alias-ops linalg-fuse-elementwise-ops linalg-generalize-named-ops
    loop-invariant-code-motion lower-affine mem2reg reconcile-unrealized-casts sroa
    """.split()
)


def is_per_child(tool: NativeTool, name: str) -> bool:
    return name in PER_CHILD or name in tool.per_child


def can_shard(tool: NativeTool, step: Step) -> bool:
    """Whether a step is nested or listed, or stands for such passes alone."""
    if step.nests or is_per_child(tool, step.name):
        return True
    entries = [re.split(r"([({])", entry + "{")[:2] for entry in expansion_of(tool, step)]
    return bool(entries) and all(after == "(" or is_per_child(tool, x) for x, after in entries)

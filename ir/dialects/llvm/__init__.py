"""The `llvm` dialect: the syntax and rules that its table lacks."""

from . import attributes, branches, calls, inlining, intrinsics, memory, symbols, types, values

__all__ = [
    "attributes",
    "branches",
    "calls",
    "inlining",
    "intrinsics",
    "memory",
    "symbols",
    "types",
    "values",
]

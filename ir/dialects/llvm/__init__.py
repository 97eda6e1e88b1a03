"""The `llvm` dialect: the syntax and rules that its table lacks."""

from . import attributes, branches, calls, intrinsics, memory, symbols, types, values

__all__ = ["attributes", "branches", "calls", "intrinsics", "memory", "symbols", "types", "values"]

"""The patterns of `scf`. They are tried in the order of these imports."""

from . import conditionals, loops, parallel, slots

__all__ = ["conditionals", "loops", "parallel", "slots"]

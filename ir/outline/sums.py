"""The one thing that neither text nor bytecode keeps: how the terms of an affine sum are grouped.

MLIR prints `a + (b + c)` without its parentheses, and reads that as `(a + b) + c`. Lowering then
adds in another order, so a module with such a sum may not be handed over exactly.
"""

from __future__ import annotations

import re


def has_new_sums(before: bytes, after: bytes) -> bool:
    """Whether passes have made a sum of three terms or more, not counting a constant."""
    sums = _sums_in(after)
    return bool(sums) and not sums <= _sums_in(before)


def has_grouped_sums(text: bytes) -> bool:
    """Whether its author has put parentheses around a later part of a sum."""
    lines = set(re.findall(rb"affine[._][^\n]*", text))
    return any(re.search(rb"\+\s*\([^()]*\)\s*[-+,)\]]", line) for line in lines)


def _sums_in(text: bytes) -> set[bytes]:
    lines = set(re.findall(rb"affine[._][^\n]*", text))
    parts = {part for line in lines for part in re.split(rb"[,\[\]]", line)}
    return {re.sub(rb"%\w+", b"%", x) for x in parts if len(re.findall(rb" [+-] \D", x)) > 1}

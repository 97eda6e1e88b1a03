"""The pass of `from_jax.py`."""

from __future__ import annotations

from nestpass.engine import PassState
from nestpass.ir import DenseArrayAttr, Operation


def permutation(transpose: Operation) -> tuple[int, ...]:
    axes = transpose.attributes["permutation"]
    assert isinstance(axes, DenseArrayAttr)
    return axes.values


def drop_double_transposes(op: Operation, state: PassState) -> None:
    """Bypass a transpose that undoes another. `cse` then removes what is left unused."""
    for outer in op.walk():
        inner = outer.operands[0].defining_op if outer.name == "stablehlo.transpose" else None
        if inner is not None and inner.name == outer.name:
            first, second = permutation(inner), permutation(outer)
            if [first[axis] for axis in second] == list(range(len(first))):
                outer.result.replace_all_uses_with(inner.operands[0])
                outer.erase()

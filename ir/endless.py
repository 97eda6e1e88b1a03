"""Loops that evidently do not end once they have begun."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .attributes.builtin import IntegerAttr

if TYPE_CHECKING:
    from .core import Operation


def is_endless(loop: Operation) -> bool:
    """Whether the condition of a `WHILE_LOOP` is the constant true.

    Such a loop is there to stop the program, so it stays though it computes nothing. As in C,
    any other loop without effects is taken to end.
    """
    block = loop._regions[0]._first if loop._regions else None
    test = None if block is None else block._last
    if test is None or not test._operands:
        return False
    condition = test._operands[0]
    constant = None if condition._op is None else condition._op._signature.constant
    return isinstance(constant, IntegerAttr) and constant.value != 0

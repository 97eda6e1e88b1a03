"""Which operations their custom syntax can hold, remembered by shape."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from ..core import Operation, thread_memo
from ..core.recent import operand_types
from ..declare.definition import Hooks, OpDefinition
from ..interfaces import PartialSyntax
from .format_read_back import Sample
from .format_shapes import Shape, body_of, has_repeats, shape_of

Sampler = Callable[[Operation, Hooks], Sample]
"""Writes one operation in its custom syntax."""


class Fit:
    """What is known of one shape of operation whose custom syntax has read back."""

    def __init__(self, sample: Sample, sample_of: Sampler) -> None:
        self._sample_of = sample_of
        self.reads_names = sample.reads_names
        self.misread_before = sample.misread_before()
        self._implies_types = sample.implies_types()
        # The exact types, and the hidden bodies, with which it has read back.
        self._types: set[Shape] = {(operand_types(sample.op), sample.op._signature.types)}
        self._bodies: set[Shape] = set()

    def concerns(self, op: Operation) -> bool:
        """Whether a template, which knows neither names nor neighbours, may be wrong for `op`."""
        return bool(self.misread_before) or has_repeats(op._operands)

    def suits_types(self, op: Operation, hooks: Hooks) -> bool:
        if not self._implies_types:
            return True
        types = (operand_types(op), op._signature.types)
        if types not in self._types and self._sample_of(op, hooks).reads_back(False):
            self._types.add(types)
        return types in self._types

    def implies_body(self, op: Operation, hooks: Hooks) -> bool:
        """Whether the regions that the syntax does not write read back too."""
        body = body_of(op)
        if body not in self._bodies and self._sample_of(op, hooks).reads_back(True):
            self._bodies.add(body)
        return body in self._bodies


def fit_of(op: Operation, hooks: Hooks, sample_of: Sampler) -> Fit | None:
    """`None` if its custom syntax would lose something.

    That is not remembered for its shape, as the cause may be a value that others do not have.
    """
    signature = op._signature
    syntax = op.interface(PartialSyntax)
    if signature.has_namesakes() or (syntax is not None and not syntax.covers(op)):
        return None
    known: dict[Shape, Fit] = thread_memo(signature.kind.context, "shapes that read back")
    shape = shape_of(op, cast(OpDefinition, signature.kind.definition))
    found = known.get(shape)
    if found is not None:
        return found if found.suits_types(op, hooks) else None
    sample = sample_of(op, hooks)
    if sample.reads_back(False):
        found = known[shape] = Fit(sample, sample_of)
    return found

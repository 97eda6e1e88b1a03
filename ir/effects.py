"""Effects that say which value they touch."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from .attributes.types import MemRefType
from .core import Operation, Value, children_of, own_effects, visible_signature
from .traits import BUFFER_EFFECTS, RECURSIVE_EFFECTS, Effect

if TYPE_CHECKING:
    from .attributes.base import Attribute


class EffectsOn:
    """The `effects` of a declaration, by the name of the operand or result that each touches.

    `EffectsOn(source=Effect.READ, target=Effect.WRITE)` declares a copy. A first argument gives
    the effects on anything else: as bits, or as a function from the attributes to them.
    """

    def __init__(
        self, others: int | Callable[[Mapping[str, Attribute]], int] = Effect.NONE, /, **named: int
    ) -> None:
        self.others = others
        self.named = named

    def _on_others(self, attributes: Mapping[str, Attribute]) -> int:
        return self.others if isinstance(self.others, int) else self.others(attributes)

    def __call__(self, attributes: Mapping[str, Attribute]) -> int:
        """All the bits together, which is what `op.effects` gives."""
        bits = self._on_others(attributes)
        for each in self.named.values():
            bits |= each
        return bits

    def __repr__(self) -> str:
        return f"EffectsOn({self.others!r}, **{self.named!r})"


def effects_by_value(op: Operation) -> dict[Value | None, int]:
    """The `Effect` bits of running `op`, nested operations included, for each value touched.

    Under `None` are the effects that name no value, and so may touch any.
    """
    found: dict[Value | None, int] = {}
    pending = [op]
    while pending:
        op = pending.pop()
        for value, bits in _own_effects(op):
            if bits:
                found[value] = found.get(value, Effect.NONE) | bits
        if op.has_trait(RECURSIVE_EFFECTS):
            pending.extend(children_of(op)[::-1])
    return found


def _own_effects(op: Operation) -> list[tuple[Value | None, int]]:
    signature = visible_signature(op)
    definition = signature.kind.definition
    declared = None if definition is None else definition.effects
    if definition is None or not isinstance(declared, EffectsOn) or not own_effects(op):
        return [(None, own_effects(op))]
    found: list[tuple[Value | None, int]] = [(None, declared._on_others(signature.entries))]
    for name, bits in declared.named.items():
        values = _result_group(op, name) if name in definition.results else op.operand_group(name)
        if op.has_trait(BUFFER_EFFECTS):
            values = tuple([each for each in values if isinstance(each.type, MemRefType)])
        found += [(value, bits) for value in values]
    return found


def _result_group(op: Operation, name: str) -> tuple[Value, ...]:
    found = getattr(op.named, name)
    return (found,) if isinstance(found, Value) else found or ()

"""Lines that differ only in an alias of debug information, as each `llvm.intr.dbg.value` does."""

from __future__ import annotations

from typing import Final

from ..core.signature import Signature
from .aliases import Alias
from .plain import PlainAliases

DEBUG_ALIAS: Final = "#di_"


class Slot:
    """The attribute `name` of a known line, which is the plain alias in one of its holes.

    It fits other aliases of that kind once a second full parse has shown that nothing else changes.
    """

    def __init__(self, hole: int, name: str, alias: Alias) -> None:
        self.hole = hole
        self.name = name
        self.alias = alias
        self.is_confirmed = False

    def filled(self, base: Signature, plain: PlainAliases, name: str, at: int) -> Signature | None:
        """`base` with the alias that the line `at` this position names; `None` takes a parse."""
        alias = plain.named(name)
        if alias is self.alias and self.alias.start < at:
            return base
        if alias is None or not self.is_confirmed:
            return None
        if alias.stem != self.alias.stem or alias.start > at:
            return None
        return base.with_attribute(self.name, plain.value(alias))

    def confirm(self, base: Signature, other: Slot, parsed: Signature) -> None:
        """Note what a full parse has made of the same line with the `other` alias."""
        if other.alias is not self.alias and other.alias.stem == self.alias.stem:
            self.is_confirmed = base.with_attribute(self.name, other.alias.value) is parsed


def slot_in(signature: Signature, hole: int, alias: Alias | None, is_generic: bool) -> Slot | None:
    """Where `alias` went, unless code in the syntax or a type may depend on its value."""
    definition = signature.kind.definition
    if alias is None or alias.value is None:
        return None
    if not is_generic and definition is not None:
        if definition.syntax is None or definition.directives or definition.infer_results:
            return None
    names = [name for name, value in signature.entries.items() if value is alias.value]
    if len(names) != 1:
        return None
    if definition is not None and names[0] in definition.typed_attributes:
        return None
    return Slot(hole, names[0], alias)

"""From a declaration to the functions that parse and print its custom syntax."""

from __future__ import annotations

from ..declare.definition import Hooks, OpDefinition


def hooks_of(definition: OpDefinition) -> Hooks | None:
    """`None` if it has only generic form. A format is compiled on first use."""
    if definition.print is None and definition.syntax is not None:
        from .format import compile_format

        definition.parse, definition.print = compile_format(definition, definition.syntax)
    if definition.parse is None or definition.print is None:
        return None
    return definition.parse, definition.print

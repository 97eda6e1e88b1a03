"""From a declaration to the functions that parse and print its custom syntax."""

from __future__ import annotations

from typing import Final

from ..declare.definition import Hooks, OpDefinition

_OWN_CODE: Final = "nestpass.ir."


def hooks_of(definition: OpDefinition) -> Hooks | None:
    """`None` if it has only generic form. A format is compiled on first use."""
    if definition.print is None and definition.syntax is not None:
        from .format import compile_format

        definition.parse, definition.print = compile_format(definition, definition.syntax)
    if definition.parse is None or definition.print is None:
        return None
    return definition.parse, definition.print


def has_stock_syntax(definition: OpDefinition | None) -> bool:
    """Whether no code of a user's reads or writes it. Ours treats all names of symbols alike."""
    if definition is None or hooks_of(definition) is None:
        return True
    code: list[object] = [] if definition.syntax else [definition.parse, definition.print]
    for directive in definition.directives.values():
        code += [directive.parse, directive.print]
    if definition.infer_results is not None:
        code.append(definition.infer_results)
    return all(str(getattr(each, "__module__", "")).startswith(_OWN_CODE) for each in code)

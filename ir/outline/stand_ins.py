"""A function with its true header and the least body that verifies.

A declaration would not do: it cannot be public, and passes and verifiers ask whether a callee has
a body.
"""

from __future__ import annotations

import re
from typing import Final

from .reader import Node

MARK: Final = "nestpass.stand_in"
"""The attribute that tells a stand-in's operations from the user's."""

_RETURN: Final = re.compile(
    r"\s*(?:((?:\w+\.)*return)(?: +%[\w$.#%, -]+: *(.*?))?"
    r'|("[\w.]+\.return")\(.*\) *: *\((.*)\) *-> *\(\))'
    r"(?: *loc\(.*\))?\s*"
)


def is_function(node: Node) -> bool:
    return node.name.endswith((".func", "_func", ".function", "_function"))


def stand_in_for(node: Node) -> str:
    """Its text, on no more lines than the function takes. Empty if there is no way to make one."""
    if not node.body_end or not is_function(node):
        return ""
    text, start, end = node.text, node.body_start + 1, node.body_end - 1
    first = text.find("\n", start, end) + 1
    entry = text[first : text.find("\n", first, end) + 1]
    label = "\n" + entry if first and entry.lstrip().startswith("^") else ""
    if node.name == "llvm.func":
        body = f'"llvm.unreachable"() {{{MARK}}} : () -> ()'
    else:
        body = _returning(text, text.rfind("return", start, end))
    return body and f"{text[:start]}{label} {body} {text[end:]}"


def _returning(text: str, position: int) -> str:
    """A body that ends as the line at `position` does, with values out of nowhere."""
    line = text[text.rfind("\n", 0, position) + 1 : text.find("\n", position)]
    found = _RETURN.fullmatch(line) if position >= 0 and "//" not in line else None
    if found is None:
        return ""
    types = found[2] or found[4] or ""
    values = ", ".join([f"%stand_in#{number}" for number in range(_count(types))])
    results = f"%stand_in:{_count(types) + 1}"
    made = (
        f'"builtin.unrealized_conversion_cast"() {{{MARK}}} : () -> ({types}{types and ", "}none)'
    )
    if found[3]:
        return f"{results} = {made} {found[3]}({values}) : ({types}) -> ()"
    return f"{results} = {made} {found[1]} {values}{types and ' : '}{types}"


def _count(types: str) -> int:
    """How many types a list has."""
    count, depth = int(bool(types.strip())), 0
    for token in re.findall(r'"[^"]*"|->|>=|[<>()\[\]{},]', types):
        depth += (token in "<([{") - (token in ">)]}")
        count += token == "," and not depth
    return count

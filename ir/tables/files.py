"""Table files. docs/tablegen.md describes format 1, which every release must go on reading.

A reader passes over keys, terms and kinds that it does not know, so the format can gain such
things and keep its number. A change that an older reader would misread needs a new number.
"""

from __future__ import annotations

import json
from typing import Any, Final

from ..errors import DialectLoadError

Entry = dict[str, Any]

FORMAT: Final = 1
_MARK: Final = "nestpass-table"
_DEEPEST_TERM: Final = 100

# Shapes: a class; `[shape]` for a list; a tuple for a list with at least its first two items;
# a dictionary, whose key "*" stands for any other.
_TERM: Final = object()
_PART: Final = (str, str, {"count": str, "segments": str, "default": str})
_CODE: Final = {"syntax": [str], "code": [str]}
_PARAMETRIC: Final = {"parameters": [(str, list, dict)], "alias": str, **_CODE}
_OPERATION: Final = {
    **{each: [_PART] for each in ("operands", "results", "attributes", "regions", "successors")},
    **{each: [str] for each in ("traits", "parents", "result_names")},
    "rules": [
        {"summary": str, "same": [str], "from": str, "to": str, "test": _TERM, "type": _TERM}
    ],
    "effects": [[str]],
    "terminator": str,
    "default_dialect": str,
    **_CODE,
}
_DIALECT: Final = {
    "uses": [str],
    "open": [str],
    "constraints": {"*": {"summary": str, "test": _TERM, "implied": str, "syntax": [str]}},
    "enums": {"*": {"cases": [(str, int)], "separator": str}},
    "types": {"*": _PARAMETRIC},
    "attributes": {"*": _PARAMETRIC},
    "operations": {"*": _OPERATION},
}


def read_table(data: bytes, source: str, *, trusted: bool = False) -> dict[str, Entry]:
    """The dialects in the bytes of a table file. Their shape is checked unless it is `trusted`."""
    try:
        table = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise DialectLoadError(f"{source}: not a dialect table: {error}") from None
    if not isinstance(table, dict) or _MARK not in table or "dialects" not in table:
        raise DialectLoadError(f"{source}: not a dialect table: it lacks '{_MARK}' or 'dialects'")
    if table[_MARK] != FORMAT:
        raise DialectLoadError(
            f"{source}: the table has format {table[_MARK]!r}, and this nestpass reads {FORMAT}"
        )
    if not trusted:
        _check(table["dialects"], {"*": _DIALECT}, f"{source}: dialects")
    dialects: dict[str, Entry] = table["dialects"]
    return dialects


def _check_term(term: Any, path: str, depth: int = 0) -> None:
    if isinstance(term, list):
        names = term[: 2 if term[:1] == ["call"] else 1]
        if term in ([], ["call"]) or not all(isinstance(each, str) for each in names):
            raise DialectLoadError(f"{path} holds a term without a name: {term!r:.60}")
        if depth > _DEEPEST_TERM:
            raise DialectLoadError(f"{path} nests more than {_DEEPEST_TERM} deep")
        for each in term:
            _check_term(each, path, depth + 1)


def _check(value: Any, shape: Any, path: str) -> None:
    if shape is _TERM:
        _check_term(value, path)
        return
    kind = shape if isinstance(shape, type) else dict if isinstance(shape, dict) else list
    if not issubclass(type(value), kind):
        raise DialectLoadError(f"{path} must be of type {kind.__name__}, not {value!r:.60}")
    if isinstance(shape, dict):
        for key, each in value.items():
            _check(each, shape.get(key, shape.get("*", object)), f"{path}.{key}")
    elif isinstance(shape, (list, tuple)):
        if isinstance(shape, tuple) and not 2 <= len(value) <= len(shape):
            raise DialectLoadError(f"{path} has {len(value)} items")
        for index, each in enumerate(value):
            _check(each, shape[index if isinstance(shape, tuple) else 0], f"{path}[{index}]")


def table_text(dialects: dict[str, Entry], credit: str = "") -> str:
    """A table file, with one line for each operation, type, attribute, enum and constraint."""
    head = {_MARK: FORMAT, **({"credit": credit} if credit else {})}
    return _lines({**head, "dialects": _sorted(dialects, 3)}, 0) + "\n"


def _sorted(value: Any, depth: int) -> Any:
    if not depth or not isinstance(value, dict):
        return value
    return {
        key: _sorted(value[key], depth - 1) for key in sorted(value) if value[key] or depth != 2
    }


def _lines(value: Any, depth: int) -> str:
    if depth == 4 or not isinstance(value, dict) or not value:
        return json.dumps(value, separators=(",", ":"))
    indent = " " * depth
    rows = [f"{indent} {json.dumps(key)}: {_lines(each, depth + 1)}" for key, each in value.items()]
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}"

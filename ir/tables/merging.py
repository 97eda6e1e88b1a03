"""Several tables as one."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import DialectLoadError
from .files import Entry


def merged(tables: Sequence[dict[str, Entry]]) -> dict[str, Entry]:
    """Later declarations win. A constraint whose key is taken by another gets a new key."""
    dialects: dict[str, Entry] = {}
    for table in tables:
        for name, entry in table.items():
            dialects[name] = _joined(name, dialects[name], entry) if name in dialects else entry
    return dialects


def _joined(name: str, first: Entry, second: Entry) -> Entry:
    for key, enum in second.get("enums", {}).items():
        if first.get("enums", {}).get(key, enum) != enum:
            raise DialectLoadError(f"dialect '{name}' has two different enums named '{key}'")
    constraints, keys = dict(first.get("constraints", {})), {}
    for key, constraint in second.get("constraints", {}).items():
        keys[key] = key
        while constraints.setdefault(keys[key], constraint) != constraint:
            keys[key] += "'"
    operations = {
        op: entry
        | {
            section: [[part[0], keys[part[1]], *part[2:]] for part in entry[section]]
            for section in ("operands", "results", "attributes", "regions", "successors")
            if section in entry
        }
        for op, entry in second.get("operations", {}).items()
    }
    return {
        **{x: sorted({*first.get(x, ()), *second.get(x, ())}) for x in ("uses", "open")},
        **{x: first.get(x, {}) | second.get(x, {}) for x in ("enums", "types", "attributes")},
        "constraints": constraints,
        "operations": first.get("operations", {}) | operations,
    }

"""Whole dialects, from the records of one or more runs of TableGen."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from .constraints import Entry, Pool
from .operations import operation_entry
from .parametric import parametric_entry
from .records import Declared, Records, dialect_of, is_bracketed


def dialect_entries(
    dumps: Iterable[dict[str, Any]], others: Mapping[str, Entry]
) -> dict[str, Entry]:
    """Each dialect that the records define anything of, as a table holds it.

    The records may name the classes of the `others` without including them.
    """
    outside = _classes(others)
    entries: dict[str, Entry] = {}
    pools: dict[str, Pool] = {}
    for dump in dumps:
        records = Records(dump, outside)
        dialects = {each.text("name"): each for each in records.of_class("Dialect")}
        for record in records.of_class("AttrOrTypeDef") + records.of_class("Op"):
            name, is_op = dialect_of(record), record.is_a("Op")
            key = record.text("opName" if is_op else "mnemonic")
            if name == "builtin" or not key:
                continue
            pool = pools.setdefault(name, Pool())
            entry = entries.setdefault(name, {"uses": [], "open": []})
            section = "operations" if is_op else "types" if record.is_a("TypeDef") else "attributes"
            known = entry.setdefault(section, {}).get(key)
            if known is None:
                describe = operation_entry if is_op else parametric_entry
                entry[section][key] = describe(record, records, pool)
            elif _unknown_kinds(known):  # this run may have the enums that an earlier one lacked
                anew = parametric_entry(record, records, pool)
                entry[section][key] = min(known, anew, key=_unknown_kinds)
            if is_op:
                entry["uses"] = sorted({*entry["uses"], *dialects} - {name, "builtin"})
            # With a parser of its own, a dialect may have more than its records tell.
            entry["open"] = [
                f"{what.lower()}s"
                for what in ("Attribute", "Type")
                if not dialects[name][f"useDefault{what}PrinterParser"]
            ]
    for name, entry in entries.items():
        entry |= {"constraints": pools[name].constraints, "enums": pools[name].enums}
    return entries


def _unknown_kinds(entry: Entry) -> int:
    return sum("'code'" in str(each[1]) for each in entry.get("parameters", ()))


def _classes(dialects: Mapping[str, Entry]) -> dict[str, Declared]:
    return {
        each["class"]: Declared(
            f"{sigil}{dialect}.{name}",
            [parameter[0] for parameter in each.get("parameters", ())],
            is_bracketed(" ".join(each.get("syntax", ()))),
        )
        for dialect, entry in dialects.items()
        for sigil, section in (("", "operations"), ("!", "types"), ("#", "attributes"))
        for name, each in entry.get(section, {}).items()
        if "class" in each
    }

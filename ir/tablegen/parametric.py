"""Types and attributes, from their records."""

from __future__ import annotations

import re
from typing import Any, Final

from .constraints import Entry, Pool, enum_case
from .expressions import Scope, Untranslatable, kind_of, translate
from .records import Record, Records, class_path, last_word
from .syntax import tokens

_WRAPPER: Final = re.compile(r"[\w:]*\b(ArrayRef|SmallVector|optional) ?<(.*)>")
_INTEGER: Final = re.compile(r"(::)?(std::)?(u?int[0-9]+_t|size_t|(unsigned )?(int|long)|unsigned)")
_PLAIN: Final = {
    "bool": "bool",
    "StringRef": "string",
    "string": "string",
    "double": "float",
    "float": "float32",
    "APFloat": "float",
    "AffineMap": "affine-map",
}


def parametric_entry(record: Record, records: Records, pool: Pool) -> Entry:
    scope = Scope(records, record["dialect"].text("cppNamespace"))
    entry: Entry = {"class": class_path(record)}
    parameters = [[name, *_parameter(each, scope, pool)] for name, each in record["parameters"]]
    if parameters:
        entry["parameters"] = parameters
    if record["assemblyFormat"] is not None:
        entry["syntax"] = tokens(record["assemblyFormat"])
    elif record["hasCustomAssemblyFormat"] or parameters:
        entry["code"] = ["syntax"]
    if record["genMnemonicAlias"]:
        entry["alias"] = record.text("mnemonic")
    return entry


def _parameter(source: Record | str, scope: Scope, pool: Pool) -> list[Any]:
    if isinstance(source, str):
        return [_kind(source, scope, pool)]
    cpp, default = source.text("cppType"), source.text("defaultValue")
    kind = _kind(cpp, scope, pool)
    if source.is_a("AttributeSelfTypeParameter"):
        return [["self-type"]]
    if source["parser"] and not source.is_a("EnumParameter"):
        kind = ["code", source.name or source.classes[-1]]
        return [kind, {"default": None}] if default else [kind]
    if kind[0] == "enum" and source["printer"]:
        kind = kind[:2]
    if not default:
        return [kind]
    try:
        return [kind, {"default": _default(default, cpp, kind, scope)}]
    except Untranslatable:
        return [["code", source.name or last_word(cpp)]]


def _kind(cpp: str, scope: Scope, pool: Pool) -> list[Any]:
    cpp = " ".join(cpp.split())
    if match := _WRAPPER.fullmatch(cpp):
        inner = _kind(match[2], scope, pool)
        return inner if match[1] == "optional" else ["array", inner]
    if _INTEGER.fullmatch(cpp):
        width = re.search("[0-9]+", cpp)
        bits = int(width[0]) if width else 64 if "long" in cpp or "size" in cpp else 32
        return [
            "integer",
            bits,
            "signed" if not re.search("uint|unsigned|size", cpp) else "unsigned",
        ]
    name = last_word(cpp)
    if name in _PLAIN:
        return [_PLAIN[name]]
    if kind := kind_of(cpp, scope):
        is_type = kind[0] == "!" or name.endswith("Type")
        return ["type" if is_type else "attribute", kind]
    if enum := _enum(cpp, scope):
        return ["enum", pool.enum(enum), *(["quoted"] if enum["printBitEnumQuoted"] else [])]
    for interface, sort in (("TypeInterface", "type"), ("AttrInterface", "attribute")):
        if any(x.text("cppInterfaceName") == name for x in scope.records.of_class(interface)):
            return [sort, sort]
    return ["code", name]


def _enum(cpp: str, scope: Scope) -> Record | None:
    return scope.records.enum(cpp, scope.namespace)


def _default(default: str, cpp: str, kind: list[Any], scope: Scope) -> Any:
    """A parameter's default as plain data. `None` stands for an absent value."""
    is_blank = default in ("{}", "nullptr", "std::nullopt") or re.fullmatch(
        r"[\w:<> ]+\(\)", default
    )
    if is_blank and ("optional" in cpp or kind[0] in ("type", "attribute", "code", "affine-map")):
        return None
    if kind[0] == "enum":
        enum = _enum(cpp.rpartition("<")[2].rstrip("> "), scope)
        case = None if enum is None else enum_case(enum, default)
        if case is None and not is_blank:
            raise Untranslatable
        return None if case is None else case["str"]
    if is_blank:
        return {
            "integer": 0,
            "bool": False,
            "string": "",
            "float": 0.0,
            "float32": 0.0,
            "array": [],
        }[kind[0]]
    value = translate(default, scope)
    if isinstance(value, list) or kind[0] not in ("integer", "bool", "string"):
        raise Untranslatable
    return value

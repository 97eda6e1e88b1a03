"""Constraints, enums and default values, from their records."""

from __future__ import annotations

import json
import re
from typing import Any, Final

from ..attributes.base import quote
from .expressions import (
    SELF,
    Scope,
    Term,
    Untranslatable,
    combine,
    constant_text,
    kind_of,
    translate,
)
from .records import Record, Records, class_path, full_name, last_word

Entry = dict[str, Any]

# The two ways in which MLIR's own records wrap a predicate in a lambda.
_APPLIED: Final = re.compile(r"\[&?\]\([\w:]+ (\w+)\) ?\{ return @; \}\((.*)\)")
_FOR_EACH: Final = re.compile(
    r"[\w:]*all_of\((.*), ?\[&?\]\([\w:]+ (\w+)\) ?\{ return \w+ && \(@\); \}\)"
)
_INTEGER_CLASS: Final = re.compile(r"(?:::)?(?:std::)?u?int([0-9]+)_t")
_FLOAT: Final = re.compile(r"(-?(?:0|[1-9][0-9]*)(?:\.[0-9]*)?(?:[eE][-+]?[0-9]{1,2})?)([fF]?)")
_ARRAY_BUILDER: Final = re.compile(r"get(Dense)?(Bool|I[0-9]+|AffineMap|Str|Type)?ArrayAttr")


def predicate_term(record: Record | None, scope: Scope, name: str) -> Term:
    """What a `Pred` tests. C++ that is not understood goes by the nearest record's `name`."""
    if record is None:
        return True
    name = record.name or name
    try:
        if record.is_a("CPred"):
            return translate(record.text("predExpr"), scope)
        if record.is_a("Concat"):
            return _wrapped(record, scope, name)
        children = [predicate_term(each, scope, name) for each in record["children"]]
        if record.is_a("SubstLeaves"):
            if record.text("pattern") != "$_self":
                raise Untranslatable
            subject = translate(record.text("replacement"), scope)
            is_moot = subject == SELF or isinstance(children[0], bool)
            return children[0] if is_moot else ["with", subject, children[0]]
        if record.is_a("Neg"):
            return ["not", children[0]]
        return combine("all" if record["kind"].name == "PredCombinerAnd" else "any", children)
    except Untranslatable:
        return ["call", name, SELF]


def _wrapped(record: Record, scope: Scope, name: str) -> Term:
    text = " ".join(f"{record['prefix']}@{record['suffix']}".split())
    if match := _APPLIED.fullmatch(text):
        operator, variable, subject = "with", match[1], match[2]
    elif match := _FOR_EACH.fullmatch(text):
        operator, variable, subject = "each", match[2], match[1]
    else:
        raise Untranslatable
    test = predicate_term(record["children"][0], scope._replace(variable=variable), name)
    return test if test is True else [operator, translate(subject, scope), test]


def layers(record: Record) -> list[Record]:
    """An attribute or property, and all that it wraps."""
    found = [record]
    while inner := found[-1]["baseAttr"] or found[-1]["baseProperty"]:
        found.append(inner)
    return found


def is_enum(record: Record) -> bool:
    return record["enumerants"] is not None


def enum_case(enum: Record, cpp: str) -> Record | None:
    """The case that C++ such as `Kind::Add`, or `{}` for zero, names."""
    for case in enum["enumerants"]:
        is_zero = cpp.endswith(("{}", "()")) or cpp == "0"
        if case["value"] == 0 if is_zero else "|" not in cpp and case["symbol"] == last_word(cpp):
            found: Record = case
            return found
    return None


class Pool:
    """The constraints and enums of one dialect, each under a key that its operations refer to."""

    def __init__(self) -> None:
        self.constraints: dict[str, Entry] = {}
        self.enums: dict[str, Entry] = {}

    def enum(self, record: Record) -> str:
        entry: Entry = {"cases": [[each["str"], each["value"]] for each in record["enumerants"]]}
        if record["validBits"] is not None:
            entry["separator"] = record["separator"]
            entry["groups"] = bool(record["printBitEnumPrimaryGroups"])
            entry["quoted"] = bool(record["printBitEnumQuoted"])
        return _keep(self.enums, class_path(record), entry)

    def constraint(self, record: Record, records: Records, namespace: str) -> str:
        scope = Scope(records, namespace)
        summary = " ".join(record.text("summary").split())
        name = record.name or summary or record.classes[-1]
        entry: Entry = {"summary": summary}
        if record.is_a("Property"):
            entry |= self._property(record)
        elif record.is_a("Attr"):
            entry |= self._attribute(record, scope, name)
        else:
            entry["test"] = predicate_term(record["predicate"], scope, name)
            entry["implied"] = buildable(record, scope)
            entry["syntax"] = _stripped(record.text("cppType"), scope)
        return _keep(self.constraints, name, {k: v for k, v in entry.items() if v not in ("", [])})

    def _attribute(self, record: Record, scope: Scope, name: str) -> Entry:
        base = layers(record)[-1]
        type = "" if base["valueType"] is None else buildable(base["valueType"], scope)
        if is_enum(base):
            return {"implied": type, "syntax": ["enum", self.enum(base)]}
        syntax = _stripped(record.text("storageType"), scope)
        kind = kind_of(record.text("storageType"), scope)
        if kind.startswith("array<"):
            syntax = ["dense-array", kind[6:-1]]
        elif base.name == "SymbolNameAttr":
            syntax = ["symbol-name"]
        test = predicate_term(record["predicate"], scope, name)
        return {"test": test, "implied": type, "syntax": syntax}

    def _property(self, record: Record) -> Entry:
        """A property is described by the attribute that holds it in generic form."""
        stack = layers(record)
        base = stack[-1]
        storage = base.text("storageType")
        if any(each.is_a("OptionalProp", "ArrayProp") for each in stack):
            pass
        elif base.is_a("EnumProp"):
            syntax = ["enum-property", self.enum(base["enum"]), base.text("mnemonic")]
            if not base["storeInCustomAttribute"]:
                return {"implied": f"i{base['enum']['bitwidth']}", "syntax": syntax}
        elif base.name == "UnitProp":
            return {"test": ["is", SELF, "unit", "bool-attribute"]}
        elif storage == "bool":
            return {"test": ["is", SELF, "bool-attribute"], "implied": "i1"}
        elif storage == "std::string":
            return {"test": ["is", SELF, "string"], "implied": "none"}
        elif match := _INTEGER_CLASS.fullmatch(storage):
            return {"test": ["is", SELF, "integer-attribute"], "implied": f"i{match[1]}"}
        return {"syntax": ["code", record.name or base.name or base.classes[-1]]}


def _keep(pool: dict[str, Entry], name: str, entry: Entry) -> str:
    key, number = name, 1
    while json.dumps(pool.setdefault(key, entry)) != json.dumps(entry):
        number += 1
        key = f"{name} ({number})"
    return key


def _stripped(cpp: str, scope: Scope) -> list[str]:
    kind = kind_of(cpp, scope) if cpp else ""
    return ["stripped", kind] if kind[:1] in ("!", "#") else []


def buildable(record: Record, scope: Scope) -> str:
    """The text of the one type that a type constraint stands for in custom syntax, if any."""
    call = re.sub(r"/\*.*?\*/", "", record.text("builderCall"))
    if call.endswith("::get()"):  # pasted together from a part that has no builder
        return ""
    try:
        return constant_text(translate(call, scope))
    except Untranslatable:
        return ""


def default_text(record: Record, scope: Scope) -> str:
    """The MLIR text of the default of an attribute or property; empty if only C++ can tell."""
    cpp, base = record.text("defaultValue"), layers(record)[-1]
    if base.is_a("DialectAttr") and not base.is_a("AttrDef"):  # it only names the class
        path = base.text("storageType").strip(":")
        definitions = scope.records.of_class("AttrDef")
        base = next((x for x in definitions if x.text("cppType").strip(":") == path), base)
    enum = base if is_enum(base) else base["enum"]
    if enum is None and base.is_a("AttrDef") and len(base["parameters"]) == 1:
        parameter = base["parameters"][0][1]
        kind = parameter if isinstance(parameter, str) else parameter.text("cppType")
        enum = scope.records.enum(kind, base.text("cppNamespace"))
    if enum is not None:
        case = enum_case(enum, cpp)
        if case is None:
            return ""
        if not base.is_a("AttrDef"):
            width = enum["bitwidth"] or enum["valueType"]["bitwidth"]
            return f"{case['value']} : i{width}"
        return _enum_attribute(base, case["str"])
    if base.is_a("AttrDef"):
        return full_name(base) if not base["parameters"] and base["mnemonic"] else ""
    if last_word(base.text("storageType")) == "FloatAttr" and base["valueType"] is not None:
        match, type = _FLOAT.fullmatch(cpp), buildable(base["valueType"], scope)
        if match and type and (type == "f32" or not match[2]):  # `0.1f` is not the double `0.1`
            return f"{float(match[1]):.17e} : {type}"
    try:
        return _literal(translate(cpp, scope), base, scope)
    except Untranslatable:
        return ""


def _enum_attribute(record: Record, keyword: str) -> str:
    syntax = "".join(record.text("assemblyFormat").split()).replace("`", "")
    name, body = full_name(record), re.sub(r"\$\w+", lambda _: keyword, syntax)
    if body.startswith("<") and body.endswith(">") and body != syntax:
        return name + body
    dialect, _, mnemonic = name.partition(".")
    return f"{dialect}<{mnemonic} {body}>" if body != syntax else ""


def _literal(value: Term, base: Record, scope: Scope) -> str:
    builder, storage = base.text("constBuilderCall"), base.text("storageType")
    type = "" if base["valueType"] is None else buildable(base["valueType"], scope)
    if match := _INTEGER_CLASS.fullmatch(storage):
        type = f"i{match[1]}"
    if isinstance(value, str):
        return quote(value) if last_word(storage) in ("StringAttr", "string") else ""
    if last_word(storage) in ("BoolAttr", "bool"):
        return "true" if value and value != ["list"] else "false"
    if re.fullmatch(r"[su]?i[0-9]+|index", type):
        number = 0 if value == ["list"] else value
        return f"{int(number)} : {type}" if isinstance(number, int) else ""
    if not isinstance(value, list) or value[0] != "list":
        return ""
    if not all(isinstance(each, int) for each in value[1:]):
        return ""
    items = ", ".join(json.dumps(each) for each in value[1:])
    if "getDictionaryAttr" in builder and not items:
        return "{}"
    if match := _ARRAY_BUILDER.search(builder):
        element = (match[2] or "").lower().replace("bool", "i1")
        if match[1]:
            return f"array<{element}: {items}>" if items else f"array<{element}>"
        return f"[{items}]" if not items or element in ("i1", "i64") else ""
    if base.is_a("RankedSignlessIntElementsAttr") and items:
        width = re.search(r"getIntegerType\(([0-9]+)\)", builder)
        return f"dense<[{items}]> : tensor<{len(value) - 1}xi{width[1]}>" if width else ""
    return ""

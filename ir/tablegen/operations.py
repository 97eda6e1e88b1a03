"""Operations, from their records."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Final

from .constraints import Entry, Pool, default_text, layers, predicate_term
from .expressions import SELF, Scope, Term, Untranslatable, translate
from .records import Record, Records, class_path, last_word
from .syntax import tokens

_RENAMED: Final = {
    "IsTerminator": "Terminator",
    "IsIsolatedFromAbove": "IsolatedFromAbove",
    "IsCommutative": "Commutative",
    "IsIdempotent": "Idempotent",
    "IsInvolution": "Involution",
    "SymbolOpInterface": "Symbol",
    "HasRecursiveMemoryEffects": "RecursiveMemoryEffects",
    "AlwaysSpeculatableImplTrait": "AlwaysSpeculatable",
    "RecursivelySpeculatableImplTrait": "RecursivelySpeculatable",
}
# Other dialects name these without including their records.
_WELL_KNOWN: Final = {"ModuleOp": "builtin.module", "func::FuncOp": "func.func"}
_EFFECTS: Final = {"Read": "read", "Write": "write", "Allocate": "allocate", "Free": "free"}
_DEFAULT_DIALECT: Final = re.compile(r'getDefaultDialect\(\)\s*\{\s*return\s*"(\w*)";')
_RESULT_NAME: Final = re.compile(
    r'getAsmResultNames\([^{};]*\{\s*setNameFn\(\s*get\w+\(\),\s*"(\w+)"\s*\);\s*\}'
)
_IS_EQUALITY: Final = re.compile(r"std::equal_to<>\(\)|llvm::equal\(")


def operation_entry(record: Record, records: Records, pool: Pool) -> Entry:
    return _Operation(record, records, pool).entry


def _flatten(traits: list[Record]) -> Iterator[Record]:
    for trait in traits:
        if trait.is_a("TraitList"):
            yield from _flatten(trait["traits"])
        else:
            yield from _flatten(trait["baseInterfaces"] or [])
            yield trait


class _Operation:
    def __init__(self, record: Record, records: Records, pool: Pool) -> None:
        self._record, self._pool = record, pool
        names = [name for name, _ in record["arguments"] + record["results"]]
        self._scope = Scope(records, record.text("cppNamespace"), names)
        self.entry: Entry = {}
        self._effects: set[tuple[str, ...]] | None = None
        self._has_coded_effects = False
        self._code = record.text("extraClassDeclaration") + record.text("extraClassDefinition")
        for field in ("arguments", "results", "regions", "successors"):
            for name, each in record[field]:
                self._part(field, name, each)
        for trait in _flatten(record["traits"]):
            self._trait(trait)
        if self._has_coded_effects:
            self._add("code", "effects")
        elif self._effects is not None:
            self.entry["effects"] = [list(each) for each in sorted(self._effects)]
        if record["assemblyFormat"] is not None:
            self.entry["syntax"] = tokens(record["assemblyFormat"])
        elif record["hasCustomAssemblyFormat"]:
            self._add("code", "syntax")
        if record["hasVerifier"] or record["hasRegionVerifier"]:
            self._add("code", "verifier")
        self._names()
        if "regions" in self.entry or "Terminator" in self.entry.get("traits", []):
            self.entry["class"] = class_path(record)  # others may name it as parent or terminator

    def _add(self, key: str, item: Any) -> None:
        if item not in self.entry.setdefault(key, []):
            self.entry[key].append(item)

    def _part(self, field: str, name: str, record: Record) -> None:
        effects: list[Record] = []
        if record.is_a("OpVariable"):
            effects, record = record["decorators"], record["constraint"]
        options: Entry = {}
        if record.is_a("Attr", "Property"):
            field = "attributes"
            options = self._attribute_options(name, record)
            while not record.name and (record["isOptional"] or record["defaultValue"]):
                if record["baseAttr"] is None or record.is_a("ConfinedAttr"):
                    break
                record = record["baseAttr"]
        elif record.is_a("Variadic", "Optional", "VariadicRegion", "VariadicSuccessor"):
            options["count"] = "optional" if record.is_a("Optional") else "variadic"
            if record.is_a("VariadicOfVariadic"):
                options["segments"] = record.text("segmentAttrName")
            while record["baseType"] is not None and record.is_a("Variadic", "Optional"):
                record = record["baseType"]
        field = "operands" if field == "arguments" else field
        parts = self.entry.setdefault(field, [])
        key = self._pool.constraint(record, self._scope.records, self._scope.namespace)
        name = name or f"{field[:-1]}{len(parts)}"
        parts.append([name, key, *([options] if options else [])])
        self._note_effects(effects, field, name)

    def _attribute_options(self, name: str, record: Record) -> Entry:
        options: Entry = {"property": True} if record.is_a("Property") else {}
        stack = layers(record)
        if stack[-1].name == "UnitProp":  # generic form has `false` where it is not set
            return options | {"default": "false"}
        is_flag = stack[-1].name == "UnitAttr"
        is_optional = record["isOptional"] or any(each.is_a("OptionalProp") for each in stack)
        if is_flag or is_optional or record["defaultValue"]:
            options["count"] = "optional"
        if record["defaultValue"] and not is_flag and not (is_optional and "property" in options):
            if default := default_text(record, self._scope):
                options["default"] = default
                if not is_optional:
                    del options["count"]
            else:
                self._add("code", f"default of {name}")
        return options

    def _note_effects(self, effects: list[Record], field: str = "", name: str = "") -> None:
        for effect in effects:
            if effect.is_a("MemoryEffect"):
                word = _EFFECTS.get(last_word(effect.text("effect")), "unknown")
                # Only the allocation of a result may go when nothing uses it.
                word = "write" if word == "allocate" and field != "results" else word
                target = (name,) if field in ("operands", "results") else ()
                self._effects = (self._effects or set()) | {(word, *target)}

    def _trait(self, trait: Record) -> None:
        cpp = trait.text("trait").removesuffix("::Trait").removesuffix("::Impl")
        name = last_word(cpp)
        if trait.is_a("PredTrait"):
            self._rule(trait)
        elif trait.is_a("MemoryEffects"):
            self._effects = self._effects or set()
            self._note_effects(trait["effects"])
        elif name == "MemoryEffectOpInterface":
            self._has_coded_effects = True
        elif name in ("HasParent", "SingleBlockImplicitTerminator"):
            names = [self._operation(each) for each in cpp.partition("<")[2][:-1].split(",")]
            if not all(names):
                self._add("code", "parent" if name == "HasParent" else "terminator")
            elif name == "HasParent":
                self.entry["parents"] = names
            else:
                self.entry["terminator"] = names[0]
        elif name:
            self._add("traits", _RENAMED.get(name, name))
            if "getAsmResultNames" in (trait["alwaysOverriddenMethods"] or []):
                self._add("code", "result names")

    def _operation(self, cpp: str) -> str:
        declared = self._scope.records.declared(cpp, self._scope.namespace)
        if declared is not None:
            return declared.name
        return _WELL_KNOWN.get(cpp.strip().removeprefix("::").removeprefix("mlir::"), "")

    def _rule(self, trait: Record) -> None:
        summary = " ".join(trait.text("summary").split())
        name = trait.name or summary
        if trait.is_a("AllTypesMatch"):
            self._add("rules", {"summary": summary, "same": trait["values"]})
        elif trait.is_a("TypesMatchWith"):
            try:
                derive: Term = translate(trait.text("transformer"), self._scope)
            except Untranslatable:
                derive = ["call", name, SELF]
            rule = {"summary": summary, "from": trait["lhs"], "to": trait["rhs"], "type": derive}
            if not _IS_EQUALITY.search(trait["predicate"].text("predExpr")):
                rule["checked"] = False
            self._add("rules", rule)
        elif (test := predicate_term(trait["predicate"], self._scope, name)) is not True:
            self._add("rules", {"summary": summary, "test": test})

    def _names(self) -> None:
        """How results are named, and which dialect needs no prefix in the regions."""
        names = [name for name, _ in self._record["results"]]
        has_hooks = "OpAsmOpInterface" in self.entry.get("traits", [])
        if has_hooks and (match := _DEFAULT_DIALECT.search(self._code)):
            self.entry["default_dialect"] = match[1]
        if not has_hooks:
            if len(names) > 1 and any(names):
                self.entry["result_names"] = names
        elif len(names) == 1 and (match := _RESULT_NAME.search(self._code)):
            self.entry["result_names"] = [match[1]]

"""The records that `llvm-tblgen --dump-json` prints, and the C++ names that they go by."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Record:
    """One `def`. Indexing gives a field, with the records in it resolved; `None` if it is unset."""

    def __init__(self, records: Records, fields: dict[str, Any]) -> None:
        self._records = records
        self._fields = fields
        self.name: str = "" if fields["!anonymous"] else fields["!name"]
        self.classes: list[str] = fields["!superclasses"]

    def is_a(self, *classes: str) -> bool:
        return any(each in self.classes for each in classes)

    def __getitem__(self, field: str) -> Any:
        return self._resolve(self._fields.get(field))

    def text(self, field: str) -> str:
        return str(self._fields.get(field) or "").strip()

    def _resolve(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._resolve(each) for each in value]
        if not isinstance(value, dict):
            return value
        if value["kind"] == "dag":
            return [(name or "", self._resolve(each)) for each, name in value["args"]]
        return self._records.named(value["def"]) if value["kind"] == "def" else None


class Declared(NamedTuple):
    """What a C++ class declares: `dialect.op`, `!dialect.type` or `#dialect.attribute`."""

    name: str
    parameters: Sequence[str] = ()
    is_bracketed: bool = False  # whether its syntax is one parameter in `<` and `>`


class Records:
    """All the records of one run of TableGen.

    Records often name classes whose own records they do not include. Those are sought in
    `outside`, by their paths.
    """

    def __init__(self, dump: dict[str, Any], outside: Mapping[str, Declared]) -> None:
        self._dump = dump
        declared = dict(outside)
        for record in self.of_class("AttrOrTypeDef"):
            if dialect_of(record) != "builtin" and record["mnemonic"]:
                names = [name for name, _ in record["parameters"]]
                bracketed = is_bracketed(record.text("assemblyFormat"))
                declared[class_path(record)] = Declared(full_name(record), names, bracketed)
        declared |= {class_path(each): Declared(full_name(each)) for each in self.of_class("Op")}
        self._declared = _by_last_word(declared)
        enums = self.of_class("EnumInfo") or self.of_class("EnumAttrInfo")
        self._enums = _by_last_word({class_path(each): each for each in enums})

    def named(self, name: str) -> Record:
        return Record(self, self._dump[name])

    def of_class(self, name: str) -> list[Record]:
        return [self.named(each) for each in self._dump["!instanceof"].get(name, [])]

    def declared(self, cpp: str, near: str) -> Declared | None:
        """What a C++ name means in the namespace `near`."""
        return _look_up(self._declared, cpp, near)

    def enum(self, cpp: str, near: str) -> Record | None:
        return _look_up(self._enums, cpp, near)


def _by_last_word(by_path: Mapping[str, T]) -> dict[str, dict[str, T]]:
    index: dict[str, dict[str, T]] = {}
    for path, each in by_path.items():
        index.setdefault(last_word(path), {})[path] = each
    return index


def _look_up(index: Mapping[str, Mapping[str, T]], cpp: str, near: str) -> T | None:
    """As C++ does: in `near`, and then in each namespace around it."""
    candidates, scopes = index.get(last_word(cpp), {}), _path(near).split(".")
    for depth in range(len(scopes), -1, -1):
        path = ".".join([*scopes[:depth], _path(cpp)]).strip(".")
        if path in candidates:
            return candidates[path]
    # An enum may be brought into a namespace from one inside it.
    inner = [x for x in candidates if x.startswith(_path(near) + ".") and x.endswith(_path(cpp))]
    return candidates[inner[0]] if len(inner) == 1 else None


def _path(cpp: str) -> str:
    return (cpp.strip().strip(":") + "::").removeprefix("mlir::").replace("::", ".").strip(".")


def class_path(record: Record) -> str:
    """The name of a record's C++ class, as in `LLVM.LLVMPointerType`."""
    prefix, _, rest = record.name.partition("_")
    name = record.text("cppClassName") or record.text("className") or rest or prefix
    namespace = record["cppNamespace"]
    if namespace is None or record.is_a("AttrDef"):  # an enum's attribute has the enum's
        namespace = record["dialect"].text("cppNamespace")
    return _path(f"{namespace}::{name}")


def is_bracketed(syntax: str) -> bool:
    return bool(re.fullmatch(r"\(?`<`\$\w+\^?`>`(\)\?)?", "".join(syntax.split())))


def dialect_of(record: Record) -> str:
    """The name of the dialect of an operation, type or attribute."""
    dialect: Record = record["opDialect"] or record["dialect"]
    return dialect.text("name")


def full_name(record: Record) -> str:
    """`dialect.op`, `!dialect.type` or `#dialect.attribute`."""
    if record.is_a("Op"):
        return f"{dialect_of(record)}.{record.text('opName')}"
    sigil = "!" if record.is_a("TypeDef") else "#"
    return f"{sigil}{dialect_of(record)}.{record.text('mnemonic')}"


def last_word(cpp: str) -> str:
    """A C++ name without its namespaces and template arguments."""
    words = re.findall(r"\w+", cpp.partition("<")[0])
    return str(words[-1]) if words else ""

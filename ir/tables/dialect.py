"""A dialect whose declarations are built from tables, each when it is first named."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any, cast

from ..attributes.base import Attribute
from ..core.context import Context, context_from, op_kind, settings_of
from ..declare.definition import OPTIONAL_SYMBOL, OpDefinition
from ..declare.dialect import Dialect
from ..declare.extension import DialectExtension, changes, extensions_of, given_by, is_users
from ..declare.parametric import Parametric
from ..errors import DialectLoadError, ParseError
from ..traits import NO_INLINE, Trait
from . import code
from .files import Entry, read_table, table_text
from .layers import Layer
from .merging import merged
from .operations import build_operation, unchecked
from .parametric import build_parametric

Table = dict[str, Entry]

TABLES = os.path.join(code.STOCK_FOLDER, "tables")
_SECTIONS = {"op": "operations", "!": "types", "#": "attributes"}


class TableDialect(Dialect):
    """A dialect from TableGen or from a table file, as `load_dialect` returns it."""

    def __init__(self, name: str, tables: Sequence[Table], family: list[Dialect]) -> None:
        """Later `tables` win, and all lie over ours. `family` is what was loaded with it."""
        super().__init__(name)
        self._tables, self._family = tables, family
        entries = [each[name] for each in (stock_table(name), *tables) if name in each]
        self._layers = [Layer(name, each, self._constant) for each in reversed(entries)]
        # Those of a user's tables. Nobody has compared them with the C++ of their dialect.
        self._imported = self._layers[: len([each for each in tables if name in each])]
        self._open = {each for entry in entries for each in entry.get("open", ())}
        self.is_open = "operations" in self._open
        self._constants: dict[str, Attribute] = {}
        self._context: Context | None = None
        self._latest: dict[str, tuple[int, tuple[Any, list[str]]]] = {}
        self._built: dict[tuple[str, int], Any] = {}

    def _constant(self, text: str) -> Attribute:
        if text not in self._constants:
            self._constants[text] = self._own_context().parse_attribute(text)
        return self._constants[text]

    def _own_context(self) -> Context:
        if self._context is None:
            model = Context(allow_unregistered_dialects=True, print_op_on_diagnostic=False)
            admitted, prints_op, _ = settings_of(model)
            self._context = context_from((admitted, prints_op, tuple(self._family)))
        return self._context

    def _locate(self, sort: str, name: str) -> tuple[Layer, Entry | None]:
        for layer in self._layers:
            if name in layer.section(_SECTIONS[sort]):
                return layer, layer.section(_SECTIONS[sort])[name]
        return self._layers[0], None

    def _model(self, name: str) -> OpDefinition:
        found = op_kind(self._own_context(), name).definition
        if found is None:
            raise ValueError(f"no operation is named '{name}'")
        return found

    def _build(self, sort: str, name: str) -> tuple[Any, list[str]]:
        """A declaration or `None`, and what it lacks. It is built anew when code is added."""
        latest = self._latest.get(sort + name)
        if latest is not None and latest[0] == changes():
            return latest[1]
        seen, additions = changes(), code.given(self.name, sort, name)
        key = (
            sort + name,
            sum(len(given_by(x)) for x in extensions_of(self.name)) + len(additions),
        )
        if key not in self._built:
            try:
                self._built.setdefault(key, self._build_anew(sort, name, additions))
            except (LookupError, ParseError, TypeError, ValueError) as error:
                shown = f"{sort.removeprefix('op')}{self.name}.{name}"
                problem = f"{type(error).__name__}: {error}"
                raise DialectLoadError(f"cannot declare '{shown}': {problem}") from error
        self._latest[sort + name] = (seen, self._built[key])
        return cast(tuple[Any, list[str]], self._built[key])

    def _build_anew(self, sort: str, name: str, additions: list[Any]) -> tuple[Any, list[str]]:
        layer, entry = self._locate(sort, name)
        if sort != "op":
            is_open = _SECTIONS[sort] in self._open
            if entry is None and not additions and not is_open and not self._imported:
                return None, []
            made, gaps = build_parametric(layer, sort + name, entry)
            is_bare = not made.parameters and made.syntax is None and made.parse is None
            made.may_take_more = is_bare and is_open and layer in self._imported
            return made, gaps
        if entry is None and not any(each["new"] for each in additions):
            return None, []
        full = f"{self.name}.{name}"
        corrections = cast(Any, code.stock_module("corrections")).CORRECTIONS
        additions = [*additions, corrections[full]] if full in corrections else additions
        if entry is not None:
            additions = [
                {"traits": self._assumed_traits(entry, layer in self._imported)},
                *additions,
            ]
        return build_operation(layer, full, entry or {}, additions, self._model)

    def _assumed_traits(self, entry: Entry, is_imported: bool) -> list[Trait]:
        """What follows from the C++ that no table shows: passes assume the worst of it."""
        names, found = entry.get("traits", ()), []
        is_function = "FunctionOpInterface" in names
        if is_imported and "Symbol" in names and not is_function:
            found.append(OPTIONAL_SYMBOL)
        # The dialect's inliner may refuse anything whose place can matter.
        is_value = "AlwaysSpeculatable" in names and entry.get("effects") == []
        is_placed = not is_value or "regions" in entry
        is_placed = is_placed and "ReturnLike" not in names
        if is_function or "CallOpInterface" in names or (is_imported and is_placed):
            found += [] if code.given(self.name, "inlining", "") else [NO_INLINE]
        return found

    def _definition(self, name: str) -> OpDefinition | None:
        return super()._definition(name) or self._build("op", name.partition(".")[2])[0]

    def _parametric(self, key: str) -> Parametric | None:
        return super()._parametric(key) or self._build(key[0], key[1:])[0]

    def _names(self, sort: str) -> list[str]:
        listed = {name for layer in self._layers for name in layer.section(_SECTIONS[sort])}
        return sorted(listed.union(code.names_given(self.name, sort)))

    def _operation_names(self) -> list[str]:
        known = [name for name in self._names("op") if self._build("op", name)[0] is not None]
        return sorted({*super()._operation_names(), *[f"{self.name}.{name}" for name in known]})

    def missing(self) -> list[str]:
        lines: list[str] = []
        users: dict[str, list[str]] = {}
        for sort in _SECTIONS:
            for name in self._names(sort):
                shown = f"{sort.removeprefix('op')}{self.name}.{name}"
                declaration, gaps = self._build(sort, name)
                lines += [f"{shown} lacks {each}" for each in gaps]
                if declaration is None:
                    lines.append(f"{shown} has an extension, but is not in the table")
                layer, entry = self._locate(sort, name)
                for each in unchecked(layer, entry or {}) if sort == "op" else ():
                    users.setdefault(each, []).append(shown)
        for name, ops in sorted(users.items()):
            more = f" and {len(ops) - 1} more" if ops[1:] else ""
            lines.append(f"{ops[0]}{more} lack{'' if more else 's'} predicate '{name}': unchecked")
        return lines

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a table file of this dialect and of those that were loaded with it."""
        text = table_text(merged(self._tables or [stock_table(self.name)]))
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)

    def _declared(self) -> object:
        extensions = [given_by(each) for each in self._foreign_extensions()]
        return json.dumps(self._tables), extensions, super()._declared()

    def _foreign_extensions(self) -> list[DialectExtension]:
        names = {self.name, *[x for each in self._layers for x in each.entry.get("uses", ())]}
        return [each for name in sorted(names) for each in extensions_of(name) if is_users(each)]

    @property
    def modules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.module for each in self._foreign_extensions()))

    def _makers(self) -> list[str]:
        return sorted(each.module for each in self._foreign_extensions())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.name, json.dumps(self._tables), self._makers())


def dialects_of(tables: Sequence[Table]) -> list[Dialect]:
    family: list[Dialect] = []
    for name in dict.fromkeys(name for table in tables for name in table):
        family.append(TableDialect(name, tables, family))
    return family


@cache
def _family(tables: str) -> list[Dialect]:
    return dialects_of(json.loads(tables))


def _unpickle(name: str, tables: str, modules: list[str]) -> Dialect:
    for module in modules:
        import_module(module)
    found = next((each for each in _family(tables) if each.name == name), None)
    found = found or stock_dialect(name)
    if isinstance(found, TableDialect) and found._makers() != modules:
        raise LookupError(f"the extensions of dialect '{name}' are not all made on import")
    return found


@cache
def stock_table(name: str) -> Table:
    path = os.path.join(TABLES, f"{name}.json")
    if not os.path.exists(path):
        return {}
    with open(path, "rb") as file:
        return read_table(file.read(), path, trusted=True)


def stock_dialect(name: str) -> Dialect:
    """One of ours: as its module declares it, or else from its table."""
    declared: Dialect | None = getattr(code.stock_module(name), "DIALECT", None)
    return declared or TableDialect(name, [], [])

"""Pipelines as plain containers, and their text."""

from __future__ import annotations

import weakref
from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any, Protocol, Self

from ...ir import Context
from ...ir.core import settings_of
from ...ir.limits import HEADROOM
from ..errors import PipelineError, suggest
from . import registry
from .option_text import TextError, skip, strip
from .options import OptionValue, read_options
from .passes import FunctionPass, Pass, PassFunction

ANY = "any"
MAX_DEPTH = 256
_OURS = "nestpass."  # before a name, it asks for our pass although a native tool has one too

# By id, the passes of a script that text has named, each with its registration and options.
_NAMED: dict[int, tuple[weakref.ref[Pass], registry.Registration, dict[str, Any]]] = {}


class ForeignPasses(Protocol):
    """The passes of a native tool. Those of plugins go before them, and stock ones after."""

    def find(self, name: str, options: str, is_flag: bool, is_last_resort: bool) -> Pass | None:
        """With `is_flag`, the tool nests the pass as it does for `--name`."""

    def names(self) -> list[str]: ...


class UnknownPassError(PipelineError):
    """Pipeline text names a pass that is not registered."""


class _UnknownName(TextError):
    """The same, before its place in the text has been worked out."""


class OpPassManager(OptionValue):
    """Passes and nested managers, to run on operations named `anchor`, or on `any` isolated one.

    With `implicit_nesting`, a pass for another operation is nested rather than refused.
    """

    def __init__(self, anchor: str = ANY, *, implicit_nesting: bool = False) -> None:
        if not registry.NAME.fullmatch(anchor):
            raise PipelineError(f"{anchor!r} is not the name of an operation")
        self._anchor = anchor
        self._implicit_nesting = implicit_nesting
        self._entries: list[Pass | OpPassManager] = []
        self._plans: dict[Any, Any] = {}
        self._foreign: ForeignPasses | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a whole pipeline, such as `builtin.module(func.func(cse))`."""
        anchor, entries = split_pipeline(text)
        return cls(anchor).add(entries)

    @classmethod
    def _from_option(cls, text: str, start: int, end: int) -> OpPassManager:
        anchor, start, end = _unwrap(text, start, end)
        manager = OpPassManager(anchor)
        _Reader(text, start, end).fill(manager)
        return manager

    @property
    def anchor(self) -> str:
        return self._anchor

    def nest(self, anchor: str = ANY) -> OpPassManager:
        """Append a manager for the operations directly inside this one's, and return it."""
        nested = self._like(anchor)
        self._entries.append(nested)
        return nested

    def add(self, entry: Pass | PassFunction | OpPassManager | str) -> Self:
        """Append a pass, a function `(op, state)`, a manager to nest, or text like `cse,sccp`."""
        if isinstance(entry, str):
            try:
                _Reader(entry, 0, len(entry)).fill(self)
            except TextError as error:
                raise _located(error, entry) from None
        elif isinstance(entry, OpPassManager):
            if entry._holds(self):
                raise PipelineError("a pass manager cannot be nested in itself")
            self._entries.append(entry)
        elif isinstance(entry, Pass):
            self._add_pass(entry)
        elif isinstance(entry, type) or not callable(entry):
            raise TypeError(f"add an instance of a pass, a function or text, not {entry!r}")
        elif (registered := registry.registration_of(entry)) is not None:
            registered.add(self, {})
        else:
            self._add_pass(FunctionPass(entry))
        return self

    def _like(self, anchor: str) -> OpPassManager:
        made = OpPassManager(anchor, implicit_nesting=self._implicit_nesting)
        made._foreign = self._foreign
        return made

    def _holds(self, other: OpPassManager) -> bool:
        return self is other or any(isinstance(x, OpPassManager) and x._holds(other) for x in self)

    def _add_pass(self, entry: Pass) -> None:
        wanted = entry.anchor
        if not isinstance(wanted, str) or self._anchor in (ANY, wanted):
            self._entries.append(entry)
        elif self._implicit_nesting:
            self.nest(wanted)._entries.append(entry)
        else:
            raise PipelineError(
                f"Can't add pass '{entry.display_name}' restricted to '{wanted}' on a PassManager "
                f"intended to run on '{self._anchor}', did you intend to nest?"
            )

    def clear(self) -> None:
        self._entries.clear()

    def clone(self) -> OpPassManager:
        """A copy whose passes are copies too, not yet initialized."""
        copy = self._like(self._anchor)
        copy._entries = deepcopy(self._entries)
        return copy

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_plans": {}}

    def __iter__(self) -> Iterator[Pass | OpPassManager]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def _shown(self) -> list[Pass | OpPassManager]:
        """The entries that text can hold: it has no spelling for an empty nested manager."""
        return [each for each in self if isinstance(each, Pass) or each._shown()]

    def __str__(self) -> str:
        return f"{self._anchor}({','.join(map(str, self._shown()))})"

    def dump(self) -> str:
        """The pipeline over several lines, as `--dump-pass-pipeline` shows it."""
        return f"Pass Manager with {len(self)} passes:\n{self._pretty('')}\n"

    def _pretty(self, indent: str) -> str:
        inner = indent + "  "
        rows = [
            inner + x._text(True) if isinstance(x, Pass) else x._pretty(inner)
            for x in self._shown()
        ]
        return f"{indent}{self._anchor}(\n" + ",\n".join(rows) + f"\n{indent})"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"


def holding(anchor: str, entries: Iterable[Pass | OpPassManager]) -> OpPassManager:
    """A manager with these very entries, which are known to suit the anchor."""
    made = OpPassManager(anchor)
    made._entries = list(entries)
    return made


def offer_passes(manager: OpPassManager, foreign: ForeignPasses) -> None:
    """Let the text that is added from now on name these passes."""
    manager._foreign = foreign


def pass_names(manager: OpPassManager) -> list[str]:
    """All that its text can name."""
    others = [] if manager._foreign is None else manager._foreign.names()
    return [each.name for each in registry.everything()] + others


def add_flag(manager: OpPassManager, name: str, options: str) -> bool:
    """Add the pass of a flag `--name=options`, if there is one. Its options stay options."""
    is_flag = manager._implicit_nesting and manager._anchor == "builtin.module"
    foreign, is_ours = manager._foreign, registry.find(name.removeprefix(_OURS)) is not None
    if foreign is not None and all(x.name != name for x in registry.user_registrations()):
        if (found := foreign.find(name, options, is_flag, not is_ours)) is not None:
            manager._entries.append(found)
            return True
    if is_ours:
        text = f"{name}{{{options}}}"
        try:
            _add_ours(manager, name, text, len(name) + 1, len(text) - 1, 0)
        except TextError as error:
            raise _located(error, text) from None
    return is_ours


def _add_ours(manager: OpPassManager, name: str, text: str, first: int, last: int, at: int) -> None:
    """Add a registered pass whose options are `text[first:last]`, and whose name is `at` there."""
    found = registry.find(name.removeprefix(_OURS))
    assert found is not None
    values, count = read_options(found.options, name, text, first, last), len(manager)
    try:
        _add_named(manager, found, values)
    except (TypeError, ValueError) as error:
        raise TextError(str(error), at) from error
    for each in passes_in(holding(ANY, manager._entries[count:])) if name != found.name else ():
        if each.name == found.name:
            vars(each)["_prefix"] = _OURS


def stash_of(manager: OpPassManager) -> dict[Any, Any]:
    """Where the engine keeps its plans for a dynamic pipeline. A copy starts with none."""
    return manager._plans


def passes_in(manager: OpPassManager) -> Iterator[Pass]:
    pending: list[Pass | OpPassManager] = [manager]
    while pending:
        entry = pending.pop()
        if isinstance(entry, Pass):
            yield entry
        else:
            pending.extend(list(entry)[::-1])


def register_dialects(manager: OpPassManager, context: Context) -> None:
    for each in passes_in(manager):
        for dialect in each.dependent_dialects:
            context.register_dialect(dialect)


def renew_redefined(manager: OpPassManager) -> None:
    """A pass that text has named follows its name, when a notebook's cell defines that again."""
    for index, entry in enumerate(manager._entries):
        if isinstance(entry, OpPassManager):
            renew_redefined(entry)
        elif id(entry) in _NAMED and _NAMED[id(entry)][0]() is entry:
            _, old, values = _NAMED[id(entry)]
            new = registry.find(old.name)
            if new is not None and new is not old:
                added = manager._like(manager._anchor)
                _add_named(added, new, {key: x for key, x in values.items() if key in new.options})
                manager._entries[index : index + 1] = added._entries[:1] or [entry]


def _add_named(manager: OpPassManager, found: registry.Registration, values: Any) -> None:
    count = len(manager)
    found.add(manager, values)
    added = list(passes_in(holding(ANY, manager._entries[count:])))
    if found.source.__module__ == "__main__" and [x.name for x in added] == [found.name]:
        key = id(added[0])
        _NAMED[key] = (weakref.ref(added[0], lambda _: _NAMED.pop(key, None)), found, values)


def fingerprint(manager: OpPassManager, context: Context) -> tuple[Any, ...]:
    """What must stay equal for a plan, and the initialization of its passes, to hold."""
    passes = tuple((id(each), each) for each in passes_in(manager))  # by identity, and kept alive
    return _outline(manager), passes, settings_of(context)[2]


def _outline(manager: OpPassManager) -> str:
    """Like `str`, which for a native tool's pass may have to ask the tool."""
    rows = [Pass._text(x) if isinstance(x, Pass) else _outline(x) for x in manager]
    return f"{manager.anchor}({','.join(rows)})"


def split_pipeline(text: str) -> tuple[str, str]:
    """The anchor of a whole pipeline, and the text of its entries."""
    try:
        anchor, start, end = _unwrap(text, 0, len(text))
    except TextError as error:
        raise _located(error, text) from None
    return anchor, text[start:end]


def _unwrap(text: str, start: int, end: int) -> tuple[str, int, int]:
    start, end = strip(text, start, end)
    opening = text.find("(", start, end)
    anchor = text[start:opening].strip()
    if opening < 0 or text[end - 1] != ")" or not registry.NAME.fullmatch(anchor):
        raise TextError(
            "expected pass pipeline to be wrapped with the anchor operation type, "
            "e.g. 'builtin.module(...)'",
            start,
        )
    return anchor, opening + 1, end - 1


def _located(error: TextError, text: str) -> PipelineError:
    start = text.rfind("\n", 0, error.offset) + 1
    line, column = text.count("\n", 0, start) + 1, error.offset - start
    cut = max(column - 100, 0)
    shown = text[start:].partition("\n")[0][cut : column + 100].replace("\t", " ")
    caret = " " * (column - cut) + "^"
    where = f"MLIR Textual PassPipeline Parser:{line}:{column + 1}"
    kind = UnknownPassError if isinstance(error, _UnknownName) else PipelineError
    return kind(f"{where}: error: {error}\n{shown}\n{caret}")


class _Reader:
    """Reads `a,b{x=1},op(c)` from a span of text."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._text = text
        self._position = start
        self._end = end

    def fill(self, manager: OpPassManager) -> None:
        """Add the entries to `manager`: all of them, or on an error none."""
        added = manager._like(manager._anchor)
        if self._peek():
            before = self._text[: self._position]  # a pipeline in an option is nested already
            with HEADROOM:
                self._entries(added, before.count("(") - before.count(")"))
        if self._peek() == ")":
            problem = "encountered extra closing ')' creating unbalanced parentheses"
            raise TextError(problem + " while parsing pipeline", self._position)
        manager._entries.extend(added)

    def _peek(self) -> str:
        while self._position < self._end and self._text[self._position].isspace():
            self._position += 1
        return self._text[self._position] if self._position < self._end else ""

    def _entries(self, manager: OpPassManager, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise TextError(f"pipelines may nest at most {MAX_DEPTH} deep", self._position)
        while True:
            self._peek()
            start = self._position
            match = registry.NAME.match(self._text, start, self._end)
            name = match[0] if match else ""
            self._position += len(name)
            if name and self._peek() == "(":
                self._position += 1
                self._entries(manager.nest(name), depth + 1)
                if self._peek() != ")":
                    raise TextError(
                        "encountered unbalanced parentheses while parsing pipeline", start
                    )
                self._position += 1
            else:
                self._pass(manager, name, start)
            if self._peek() in ("", ")"):
                return
            if self._peek() != ",":
                raise TextError("expected ',' after parsing pipeline", self._position)
            self._position += 1

    def _pass(self, manager: OpPassManager, name: str, start: int) -> None:
        if self._foreign_pass(manager, name, False):
            return
        found = registry.find(name.removeprefix(_OURS)) if name else None
        if found is None:
            if name and self._foreign_pass(manager, name, True):
                return
            hint = suggest(name, pass_names(manager))
            raise (_UnknownName if name else TextError)(
                f"'{name}' does not refer to a registered pass or pass pipeline{hint}", start
            )
        first = last = self._position
        if self._peek() == "{":
            first, self._position = self._position + 1, skip(self._text, self._position, self._end)
            last = self._position - 1
        _add_ours(manager, name, self._text, first, last, start)

    def _foreign_pass(self, manager: OpPassManager, name: str, is_last_resort: bool) -> bool:
        """Add the pass of the manager's native tool, if the name is for that."""
        if manager._foreign is None or any(x.name == name for x in registry.user_registrations()):
            return False
        has_options = self._peek() == "{"
        end = skip(self._text, self._position, self._end) if has_options else self._position
        options = self._text[self._position : end][1:-1].strip()
        is_flag = manager._implicit_nesting and manager._anchor == "builtin.module"
        found = manager._foreign.find(name, options, is_flag, is_last_resort)
        if found is not None:
            self._position = end
            manager._entries.append(found)
        return found is not None

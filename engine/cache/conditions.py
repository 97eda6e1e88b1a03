"""What an entry depends on beyond its key. This is recorded while the passes run."""

from __future__ import annotations

from functools import cached_property

from ...ir import Operation, SymbolTable
from ...ir.attributes.base import quote
from ...ir.body.portable import DamagedEntry, Exporter, Uncacheable, to_json
from ...ir.core.context import is_only_input_named
from ...ir.core.guards import Reads
from ...ir.text.source import Source
from ..analyses.manager import AnalysisManager, ancestry_of
from .entries import Entry
from .keys import Aliases, Input, Surroundings

# These are the kinds of `user_code/inputs.py`, which only a user's pass needs imported.
_OUTSIDE = {
    "file": "the file '{}' has",
    "kind": "whether '{}' is there, and as what, has",
    "status": "the size or time of '{}' has",
    "listing": "the listing of '{}' has",
    "variable": "the variable '{}' has",
    "environment": "the environment, which a pass went through, has",
    "directory": "the working directory has",
    "modules": "one of the packages {} has",
}
_IN_WORDS = {
    **_OUTSIDE,
    "line": "the anchor's line has",
    "filename": "the input's name has",
    "headers": "the headers around the anchor, which a pass read, have",
    "header lines": "the lines of the headers around the anchor have",
    "analyses": "the ancestors' cached analyses have",
}


class Conditions:
    """A condition is a kind, a name, and the value that they had when the entry was made."""

    def __init__(
        self,
        parent: Operation,
        source: Source | None,
        aliases: Aliases | None,
        analyses: AnalysisManager | None,
    ) -> None:
        self._parent = parent
        self._source = source
        self._aliases = aliases
        self._analyses = [list(results) for _, results in ancestry_of(analyses)]
        # How the input's name can stand in text: as it is, or escaped as in a location.
        names = set() if source is None else {source.filename, quote(source.filename)[1:-1]}
        self.file_in_text = tuple(names)
        self._file_in_json = [to_json(each)[1:-1] for each in names]
        self._inputs: dict[tuple[str, str], str] = {}

    @cached_property
    def _surroundings(self) -> Surroundings:
        return Surroundings(self._parent, self._source)

    def _value(self, kind: str, name: str, start: Input) -> str:
        if kind in _OUTSIDE:
            if (kind, name) not in self._inputs:
                from ..user_code.inputs import value_of

                self._inputs[kind, name] = value_of(kind, name)
            return self._inputs[kind, name]
        if kind == "line":
            return str(start.base)
        if kind == "filename":
            return "" if self._source is None else self._source.filename
        if kind == "headers":
            return f"{self._surroundings.digest} {self._surroundings.numbers[start.task.op]}"
        if kind == "header lines":
            return self._surroundings.digest_of_places
        if kind == "analyses":
            return str([[each.__qualname__ for each in level] for level in self._analyses])
        raise DamagedEntry(f"{kind!r} is no kind of condition")

    def first_broken(self, conditions: list[list[str]], start: Input) -> str:
        """In words, the first thing that has changed; nothing if all the conditions hold."""
        for kind, name, value in conditions:
            try:
                if self._value(kind, name, start) == value:
                    continue
            except Uncacheable:
                pass
            return _IN_WORDS[kind].format(name)
        return ""

    def of(self, start: Input, entry: Entry, reads: Reads, exporter: Exporter) -> list[list[str]]:
        """The conditions of a new entry, which `exporter` has made."""
        outside = [read for read in reads.inputs if read[0] in _OUTSIDE]
        for kind, name in outside:
            if reads.inputs[kind, name] not in ("", self._value(kind, name, start)):
                raise Uncacheable(f"{_OUTSIDE[kind].format(name)} changed since a pass read it")
        kinds, has_left = [], reads.has_left
        if reads.asks_ancestors:
            cached = {each for level in self._analyses for each in level}
            if cached - {SymbolTable}:
                raise Uncacheable("it may have used an ancestor's analysis")
            kinds.append("analyses")
            has_left = has_left or bool(cached)
        if has_left:
            kinds.append("headers")
        if ("line", "") in reads.inputs or not self._can_move(start, entry, exporter, has_left):
            kinds += ["line", "filename", *["header lines"] * has_left]
        elif ("filename", "") in reads.inputs:
            kinds.append("filename")
        pairs = [*outside, *[(kind, "") for kind in kinds]]
        return [[kind, name, self._value(kind, name, start)] for kind, name in pairs]

    def _can_move(self, start: Input, entry: Entry, exporter: Exporter, has_left: bool) -> bool:
        """Whether every position in the result is surely one of the anchor's own, and no text."""
        source = self._source
        if source is None or self._aliases is None:
            return True
        file = source.filename
        # A pass may have parsed operations of its own under the same name.
        if not is_only_input_named(self._parent.context, source):
            return False
        if self._aliases.name_own_file or start.names_file(file):
            return False
        if entry.says(self._file_in_json):
            return False
        if not exporter.lines:
            return True
        first, last = start.lines()
        if not first <= min(exporter.lines) <= max(exporter.lines) <= last:
            return False
        if not has_left:
            return True
        own = 1 if start.task.body.guard.place > 0 else 0
        around = self._surroundings
        return not around.names_own_file and around.headers_on(first, last) <= own

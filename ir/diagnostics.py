"""Diagnostics, and their text."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import Any, Final

from .attributes.base import require
from .attributes.locations import (
    UNKNOWN,
    CallSiteLocation,
    FileLocation,
    FusedLocation,
    Location,
    NameLocation,
)
from .utf8 import encode

_LINE_WIDTH: Final = 400
_MESSAGE_SIZE: Final = 8000
_CALLERS_SHOWN: Final = 10


class Diagnostic:
    """An `error`, `warning` or `remark` at a location, with its `note`s."""

    def __init__(
        self, severity: str, message: str, location: Location, notes: Iterable[Diagnostic] = ()
    ) -> None:
        require(location, Location, "a diagnostic's location")
        self.severity = severity
        self.message = str(message)
        self.location = location
        self.notes: list[Diagnostic] = list(notes)
        self._input: tuple[str, Callable[[int], str | None]] | None = None

    def __str__(self) -> str:
        return render(self, None).rstrip("\n")

    def __repr__(self) -> str:
        return f"<Diagnostic {str(self).splitlines()[0]}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Diagnostic, (self.severity, self.message, self.location, self.notes)


def quote_from(diagnostic: Diagnostic, file: str, lines: Callable[[int], str | None]) -> None:
    """Say which text `file` stands for here, as a context may parse several under one name."""
    diagnostic._input = (file, lines)


def shorten(text: str) -> str:
    """Cut the text of a huge operation or attribute down to what a message can carry."""
    if len(text) <= _MESSAGE_SIZE:
        return text
    return f"{text[:_MESSAGE_SIZE]}... ({len(text) - _MESSAGE_SIZE} more characters)"


def describe_location(location: Location) -> str:
    """`file:line:column` where the location has one."""
    found = location.file_location()
    if found is None:
        return shorten(str(location))
    return f"{shorten(found.file)}:{found.line}:{found.column}"


def _no_line(file: str, line: int) -> str | None:
    return None


def line_on_disk(file: str, line: int) -> str | None:
    """A line of a file that a location names, such as the source that the IR was made from."""
    if "\0" in file or not os.path.isfile(file):
        return None
    import linecache

    linecache.checkcache(file)
    text = linecache.getline(file, line)
    return text.rstrip("\n") if text else None


def render(diagnostic: Diagnostic, other_line: Callable[[str, int], str | None] | None) -> str:
    """Write a diagnostic as `mlir-opt` does, with source lines and carets where there are any."""

    def source_line(file: str, line: int) -> str | None:
        own = diagnostic._input
        if other_line is None:
            return None
        return other_line(file, line) if own is None or own[0] != file else own[1](line)

    rows = [_row(diagnostic.severity, diagnostic.message, diagnostic.location, source_line)]
    call = _call_site(diagnostic.location)
    while call is not None and len(rows) <= _CALLERS_SHOWN:
        rows.append(_row("note", "called from", call.caller, source_line))
        call = _call_site(call.caller)
    previous = diagnostic.location
    for note in diagnostic.notes:
        lines = _no_line if note.location is previous else source_line
        rows.append(_row(note.severity, note.message, note.location, lines))
        previous = note.location
    return "".join(rows)


def _call_site(location: Location | None) -> CallSiteLocation | None:
    while isinstance(location, NameLocation):
        location = location.child
    if isinstance(location, FusedLocation):
        for each in location.locations:
            if isinstance(each, CallSiteLocation):
                return each
    return location if isinstance(location, CallSiteLocation) else None


def _row(
    severity: str, message: str, location: Location, source_line: Callable[[str, int], str | None]
) -> str:
    at: FileLocation | None = location.file_location()
    message = shorten(message)
    if at is None:
        prefix = "" if location is UNKNOWN else f"{shorten(str(location))}: "
        return f"<unknown>:0: {severity}: {prefix}{message}\n"
    head = f"{describe_location(at)}: {severity}: {message}\n"
    line = source_line(at.file, at.line) if at.line and at.column else None
    if line is None:
        return head
    index = at.column - 1
    if not line.isascii():  # columns count bytes, as in MLIR; the caret must count characters
        data = encode(line)
        index = len(data[:index].decode("utf-8", "ignore")) + max(index - len(data), 0)
    if index > len(line):
        return head
    before = line[max(index - _LINE_WIDTH - 1, 0) : index]
    after = line[index : index + _LINE_WIDTH + 1]
    if len(before) > _LINE_WIDTH:
        before = "..." + before[-_LINE_WIDTH // 2 :]
    if len(after) > _LINE_WIDTH:
        after = after[: _LINE_WIDTH // 2] + "..."
    return f"{head}{(before + after).expandtabs()}\n{' ' * len(before.expandtabs())}^\n"

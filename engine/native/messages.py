"""What a tool writes to standard error, as diagnostics and plain text."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...ir import CallSiteLocation, Diagnostic, FileLocation, Location, UnknownLocation
from .reports import without_unmet_expectations

_HEAD = re.compile(
    r"(?:<unknown>:0|(.+?):(\d+):(\d+)): (error|warning|remark|note): (.*)", re.DOTALL
)
_CARET = re.compile(r"[ \t]*\^~*\n?")
_REPORT = ("// -----// IR Dump", "===------")


class Message(NamedTuple):
    """A diagnostic, or with no `severity` some other text. Notes follow what they are about."""

    severity: str
    text: str
    file: str = ""
    line: int = 0
    column: int = 0


def read_messages(stderr: str) -> list[Message]:
    """Source lines and carets are dropped: we show those of the user's file."""
    found: list[tuple[re.Match[str] | None, list[str]]] = []
    lines = re.findall(r"[^\n]*\n|[^\n]+", without_unmet_expectations(stderr))
    position, is_open = 0, False
    while position < len(lines):
        line, position = lines[position], position + 1
        if is_open and position < len(lines) and _CARET.fullmatch(lines[position]):
            position, is_open = position + 1, False
        elif head := _HEAD.fullmatch(line):
            found.append((head, [head[5]]))
            is_open = True
        else:
            is_open = is_open and not line.startswith(_REPORT)
            if not found or (found[-1][0] is not None and not is_open):
                found.append((None, []))
            found[-1][1].append(line)
    return [_message(head, "".join(rows)) for head, rows in found]


def _message(head: re.Match[str] | None, text: str) -> Message:
    if head is None:
        return Message("", text)
    place = (head[1] or "", int(head[2] or 0), int(head[3] or 0))
    return Message(head[4], text.removesuffix("\n"), *place)


def to_events(messages: list[Message]) -> list[Diagnostic | str]:
    """Diagnostics with their notes and callers, and the text between them."""
    groups: list[list[Message]] = []
    for message in messages:
        if message.severity == "note" and groups and groups[-1][0].severity:
            groups[-1].append(message)
        else:
            groups.append([message])
    return [_diagnostic(*group) if group[0].severity else group[0].text for group in groups]


def _diagnostic(first: Message, *notes: Message) -> Diagnostic:
    frames, rest = [first], list(notes)
    while rest and rest[0].text == "called from":
        frames.append(rest.pop(0))
    location = _location(frames.pop())
    while frames:
        location = CallSiteLocation.get(_location(frames.pop()), location)
    made = [
        Diagnostic("note", x.text, location if x[2:] == first[2:] else _location(x)) for x in rest
    ]
    return Diagnostic(first.severity, first.text, location, made)


def _location(message: Message) -> Location:
    if not message.file:
        return UnknownLocation.get()
    return FileLocation.get(message.file, message.line, message.column)

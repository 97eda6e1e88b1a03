"""One spelling for a type or attribute whose syntax we lack, however an input spaces it.

Its text is its identity, and only its dialect knows the spacing that it prints. So the first
spelling in the input stands for all that differ from it in spaces. Every worker finds the same one.
"""

from __future__ import annotations

from typing import Final

from ..core import thread_memo
from ..core.context import Context
from ..regex import regex
from .scanner import balanced_end
from .source import Source

_TOKEN: Final = regex(r'"(?:[^"\\]|\\.)*"|\w+|\S')
_LONGEST_LINE: Final = 1000  # so far back is searched for the start of a comment
_SNIPPET: Final = 2000  # a text that is searched anew each time, and displaces no other's tables

Spellings = dict[tuple[str, ...], tuple[int, int]]


def first_spelling(
    context: Context, source: Source, name: str, start: int, end: int
) -> tuple[int, int]:
    """Where the input first has `name`, such as `!spirv.struct`, with the `<...>` at `start`."""
    known: dict[tuple[str, str], Spellings] = {}
    if len(source.text) > _SNIPPET:
        known = thread_memo(context, "spellings")
        if known and next(iter(known))[0] != source.identity:
            known.clear()
    spellings = known.get((source.identity, name))
    if spellings is None:
        spellings = known[source.identity, name] = _spellings(source.text, name)
    return spellings.get(tuple(_TOKEN.findall(source.text, start, end)), (start, end))


def _spellings(text: str, name: str) -> Spellings:
    found: Spellings = {}
    seen: set[str] = set()
    opening = name + "<"
    at = text.find(opening)
    while at >= 0:
        start = at + len(name)
        if not _is_in_comment_or_string(text, at):
            end = balanced_end(text, start, len(text))
            if end < 0:
                break
            if text[start:end] not in seen:
                seen.add(text[start:end])
                found.setdefault(tuple(_TOKEN.findall(text, start, end)), (start, end))
        at = text.find(opening, start)
    return found


def _is_in_comment_or_string(text: str, at: int) -> bool:
    earliest = max(at - _LONGEST_LINE, 0)
    line = text.rfind("\n", earliest, at) + 1
    if line == 0 and earliest > 0:
        return False
    return text.find("//", line, at) >= 0 or text.count('"', line, at) % 2 == 1

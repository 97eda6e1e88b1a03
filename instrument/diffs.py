"""The difference between two texts of IR."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Final

_NAME = r"[%^][\w$.-]+"
_ANY_NAME: Final = re.compile(_NAME)
# What a line defines: the names before its first ` = `, and those that stand before `: ` or ` = `.
_RESULTS: Final = re.compile(r"\s*(?:%[^=\"]* = |\^[\w$.-]+)")
_ARGUMENT: Final = re.compile(rf"{_NAME}(?=: | = |(?:, {_NAME})*\) (?:=|in) \()")
_CONTEXT: Final = 3
# Beyond this many pairs of lines, frequent lines are not used to start a match.
_MOST_PAIRS: Final = 1_000_000


def diff_ir(before: str, after: str) -> str:
    """A unified diff, or `""` if nothing changed.

    Erasing one operation renumbers all the values after it. A line that differs only by that
    counts as unchanged, and is shown with its new names.
    """
    if before == after:
        return ""
    rows = list(_rows(before.splitlines(), after.splitlines()))
    changed = [index for index, row in enumerate(rows) if row[0] != " "]
    hunks: list[list[int]] = []
    for index in changed:
        if not hunks or index - _CONTEXT > hunks[-1][1]:
            hunks.append([max(index - _CONTEXT, 0), 0])
        hunks[-1][1] = index + _CONTEXT + 1
    lines: list[str] = []
    old = new = 1
    done = 0
    for start, end in hunks:
        old, new, hunk = old + start - done, new + start - done, rows[start:end]
        old_count, new_count = [sum(row[0] != sign for row in hunk) for sign in "+-"]
        lines += [f"@@ -{old},{old_count} +{new},{new_count} @@", *hunk]
        old, new, done = old + old_count, new + new_count, end
    return "".join(line + "\n" for line in lines)


def _rows(old: list[str], new: list[str]) -> Iterator[str]:
    """Each line, after a space, `-` or `+`."""
    pairs = _aligned(*[[_ANY_NAME.sub("%", line) for line in side] for side in (old, new)])
    # Labels are used before they are defined. Values are not, but regions reuse their names.
    renamed: dict[str, str] = {}
    for i, j in pairs:
        if old[i].lstrip().startswith("^"):
            renamed.setdefault(_defined(old[i])[0], _defined(new[j])[0])
    removed: list[str] = []
    added: list[str] = []
    next_old = next_new = 0
    for i, j in pairs:
        for line in old[next_old:i]:
            renamed.update(dict.fromkeys(_defined(line), ""))
        renamed.update(zip(_defined(old[i]), _defined(new[j]), strict=False))
        updated = _ANY_NAME.sub(lambda name: renamed.get(name[0], name[0]), old[i])
        is_same = new[j] in (old[i], updated)
        removed += old[next_old : i + (not is_same)]
        added += new[next_new : j + (not is_same)]
        next_old, next_new = i + 1, j + 1
        if is_same:
            yield from ["-" + line for line in removed] + ["+" + line for line in added]
            yield " " + new[j]
            removed, added = [], []
    yield from ["-" + line for line in removed + old[next_old:]]
    yield from ["+" + line for line in added + new[next_new:]]


def _defined(line: str) -> list[str]:
    results = _RESULTS.match(line)
    end = 0 if results is None else results.end()
    return _ANY_NAME.findall(line, 0, end) + _ARGUMENT.findall(line, end)


def _aligned(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The positions of lines that match, in order."""
    shorter = min(len(old), len(new))
    head = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    tail = next((i for i in range(shorter - head) if old[~i] != new[~i]), shorter - head)
    first, second = old[head : len(old) - tail], new[head : len(new) - tail]
    matcher = SequenceMatcher(None, first, second, len(first) * len(second) > _MOST_PAIRS)
    middle = [(head + i, head + j, size) for i, j, size in matcher.get_matching_blocks()]
    runs = [(0, 0, head), *middle, (len(old) - tail, len(new) - tail, tail)]
    return [(i + step, j + step) for i, j, size in runs for step in range(size)]

"""`--split-input-file`: the parts of an input."""

from __future__ import annotations

import re
import sys

from .excerpts import Excerpt

# A line that has the marker without this many of its last characters gets a warning, unless what is
# left of the marker would match any comment.
_MISSING = 2
_COMMENT = "// "


def split_input(text: str, filename: str, marker: str) -> list[tuple[str, int]]:
    """Each part with the number of its first line. A near miss of the marker is a warning."""
    stem = marker[:-_MISSING] if len(marker) > len(_COMMENT) + _MISSING else marker
    parts: list[tuple[str, int]] = []
    start, first_line, indent = 0, 1, ""
    counted, number = 0, 1
    # A marker that ends the text begins no part.
    for match in re.finditer(f"({re.escape(marker)}(?!\\Z))|{re.escape(stem)}", text):
        end = match.end()
        counted, number = end, number + text.count("\n", counted, end)
        before = text[text.rfind("\n", 0, end) + 1 : end]
        if match[1]:
            parts.append((indent + text[start : match.start()], first_line))
            # What follows on the marker's line keeps its columns.
            start, first_line, indent = end, number, " " * len(before.encode())
        else:
            after = text[end : text.find("\n", end) + 1 or len(text)].rstrip("\n")
            where = Excerpt(filename, number, before, after)
            sys.stderr.write(where.report("warning", "near miss with file split marker"))
    return [*parts, (indent + text[start:], first_line)]

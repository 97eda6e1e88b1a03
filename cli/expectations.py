"""`--verify-diagnostics`: diagnostics checked against the `expected-*` comments of the input."""

from __future__ import annotations

import re
import sys

from ..ir import Context, Diagnostic
from .excerpts import Excerpt

_COMMENT = re.compile(
    r"expected-(error|note|remark|warning)(-re)? *"
    r"(@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\}\s*$"
)
_REGEX = re.compile(r"\{\{(.*?)\}\}")
_POSIX_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t-\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}


def _from_posix(pattern: str) -> str:
    """LLVM's regular expressions have classes such as `[[:alpha:]]`, which Python's lack."""
    return re.sub(r"\[:(\w+):\]", lambda found: _POSIX_CLASSES.get(found[1], found[0]), pattern)


class _Expectation:
    """One comment. Raises `ValueError` for a bad regular expression."""

    def __init__(self, match: re.Match[str], where: Excerpt) -> None:
        self.severity, self.text, self.where = match[1], match[5], where
        self.line: int | None = where.number
        self.is_met = False
        # In an `-re` comment, what stands in inner double braces is a regular expression.
        parts = _REGEX.split(self.text) if match[2] else [self.text]
        if match[2] and "{{" in parts[-1]:
            raise ValueError("found start of regex with no end '}}'")
        try:
            self.pattern = re.compile(
                "".join(
                    f"({_from_posix(x)})" if i % 2 else re.escape(x) for i, x in enumerate(parts)
                )
            )
        except re.error as error:
            raise ValueError(f"invalid regex: {error}") from None


class Expectations:
    """The `expected-*` comments of a whole input.

    An unexpected diagnostic is reported at once, and a missing one at the end.
    """

    def __init__(self, text: str, filename: str, only_expected: bool) -> None:
        self._filename = filename
        self._only_expected = only_expected
        self._ok = True
        self._expected = self._read(text)
        self._by_line: dict[int | None, list[_Expectation]] = {}
        for each in self._expected:
            self._by_line.setdefault(each.line, []).append(each)

    def _read(self, text: str) -> list[_Expectation]:
        found: list[_Expectation] = []
        last_code, waiting = 1, list[_Expectation]()
        for number, line in enumerate(text.split("\n"), 1):
            match = _COMMENT.search(line)
            if match is None:
                for each in waiting:
                    each.line = number
                last_code, waiting = number, []
                continue
            where = Excerpt(self._filename, number, line[: match.start()], match[0])
            try:
                each = _Expectation(match, where)
            except ValueError as error:
                self._fail(where.report("error", str(error)))
                continue
            found.append(each)
            if match[4] == "below":
                waiting.append(each)
            elif match[4] in ("above", "unknown"):
                each.line = last_code if match[4] == "above" else None
            elif match[4]:
                each.line = number + int(match[4])
        return found

    def _fail(self, report: str) -> None:
        self._ok = False
        sys.stderr.write(report)

    def check(self, context: Context, diagnostic: Diagnostic) -> None:
        """Check one diagnostic. With the context bound, this serves as a diagnostic handler."""
        for each in [diagnostic, *diagnostic.notes]:
            self._match(context, each)

    def _match(self, context: Context, diagnostic: Diagnostic) -> None:
        severity, where = diagnostic.severity, diagnostic.location.file_location()
        is_ours = where is None or where.file == self._filename
        on_line = self._by_line.get(None if where is None else where.line, []) if is_ours else []
        near = [each for each in on_line if each.pattern.search(diagnostic.message)]
        exact = [each for each in near if each.severity == severity]
        if exact:
            next((each for each in exact if not each.is_met), exact[0]).is_met = True
        elif near and not self._only_expected:
            problem = f"'{severity}' diagnostic emitted when expecting a '{near[-1].severity}'"
            self._fail(near[-1].where.report("error", problem))
        elif not self._only_expected:
            problem = f"unexpected {severity}: {diagnostic.message}"
            self._fail(context.format_diagnostic(Diagnostic("error", problem, diagnostic.location)))

    def finish(self) -> bool:
        """Report the comments that nothing has met, and return whether all was as expected."""
        for each in sorted(self._expected, key=lambda each: each.line is None):
            if not each.is_met:
                problem = f'expected {each.severity} "{each.text}" was not produced'
                self._fail(each.where.report("error", problem))
        return self._ok

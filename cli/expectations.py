"""`--verify-diagnostics`: diagnostics checked against the `expected-*` comments of the input."""

from __future__ import annotations

import re

from ..ir import Diagnostic, FileLocation

_COMMENT = re.compile(
    r"expected-(error|note|remark|warning)(-re)? *"
    r"(@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\}\s*$"
)
_REGEX = re.compile(r"\{\{(.*?)\}\}")


class _Expectation:
    def __init__(self, match: re.Match[str], where: FileLocation) -> None:
        self.severity, self.text, self.where = match[1], match[5], where
        self.line: int | None = where.line
        self.is_met = False
        # In an `-re` comment, what stands in inner double braces is a regular expression.
        parts = _REGEX.split(self.text) if match[2] else [self.text]
        self.pattern = "".join(f"({x})" if i % 2 else re.escape(x) for i, x in enumerate(parts))


class Expectations:
    """A diagnostic handler. `finish` gives an error for each diagnostic or comment left over."""

    def __init__(self, text: str, filename: str, first_line: int, only_expected: bool) -> None:
        self._filename = filename
        self._only_expected = only_expected
        self._expected: list[_Expectation] = []
        self._errors: list[Diagnostic] = []
        last_code, waiting = first_line, list[_Expectation]()
        for number, line in enumerate(text.split("\n"), first_line):
            match = _COMMENT.search(line)
            if match is None:
                for each in waiting:
                    each.line = number
                last_code, waiting = number, []
                continue
            each = _Expectation(match, FileLocation.get(filename, number, match.start() + 1))
            if match[2] and "{{" in _REGEX.sub("", each.text):
                problem = "found start of regex with no end '}}'"
                self._errors.append(Diagnostic("error", problem, each.where))
                continue
            try:
                re.compile(each.pattern)
            except re.error as error:
                self._errors.append(Diagnostic("error", f"invalid regex: {error}", each.where))
                continue
            self._expected.append(each)
            if match[4] == "below":
                waiting.append(each)
            elif match[4] in ("above", "unknown"):
                each.line = last_code if match[4] == "above" else None
            elif match[4]:
                each.line = number + int(match[4])

    def __call__(self, diagnostic: Diagnostic) -> None:
        for each in [diagnostic, *diagnostic.notes]:
            self._match(each)

    def _match(self, diagnostic: Diagnostic) -> None:
        where = diagnostic.location.file_location()
        line = None if where is None else where.line if where.file == self._filename else -1
        near = [
            each
            for each in self._expected
            if each.line == line and re.search(each.pattern, diagnostic.message)
        ]
        exact = [each for each in near if each.severity == diagnostic.severity]
        if exact:
            next((each for each in exact if not each.is_met), exact[0]).is_met = True
        elif near and not self._only_expected:
            problem = (
                f"'{diagnostic.severity}' diagnostic emitted when expecting a '{near[0].severity}'"
            )
            self._errors.append(Diagnostic("error", problem, near[0].where))
        elif not self._only_expected:
            problem = f"unexpected {diagnostic.severity}: {diagnostic.message}"
            self._errors.append(Diagnostic("error", problem, diagnostic.location))

    def finish(self) -> list[Diagnostic]:
        return self._errors + [
            Diagnostic("error", f'expected {x.severity} "{x.text}" was not produced', x.where)
            for x in self._expected
            if not x.is_met
        ]

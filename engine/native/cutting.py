"""Finding the top-level parts of a module's text, whatever its dialects.

Only braces, strings, comments and the first word of each line are looked at. A wrong cut gives
the tool a shard that it cannot read, and then the module goes to it whole.
"""

from __future__ import annotations

import re

STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_NAME = rf"(?:[\w$.-]+|{STRING})"
_UP_TO_BRACE = re.compile(rf'(?:[^{{}}"\n/]++|{STRING}|//[^\n]*+|/)*+')
_NO_BRACE = rf'[^{{}}"/]++|{STRING}|//[^\n]*+|/'
_IN_BRACES = re.compile(rf"(?:{_NO_BRACE}|\{{(?:{_NO_BRACE})*+\}})*+")
_BLANK = re.compile(r"(?:\s++|//[^\n]*+)*+")
_STATEMENT = re.compile(
    r"(?P<alias>[#!][\w$.-]+)\s*=|(?P<metadata>\{-#)|(?P<results>%[\w$.:%, -]+=)"
    r'|(?P<op>module\b|[A-Za-z_]\w*\.[\w$.]+)|"(?P<generic>[\w$.]+)"\s*\('
)
_CUSTOM_NAME = re.compile(rf"\s*[\w$.]+(?:\s+(?:\w+(?:\([^()]*\))?|{STRING}))*\s*@({_NAME})")
_GENERIC_NAME = re.compile(rf"\bsym_name\s*=\s*({STRING})")
_SYMBOL_USE = re.compile(rf"@({_NAME})")
_RESOURCES = re.compile(
    r"\{-#\s*dialect_resources\s*:\s*\{\s*builtin\s*:\s*\{(.*)\}\s*\}\s*#-\}\s*", re.DOTALL
)
_RESOURCE = re.compile(rf'\s*({_NAME})\s*:\s*("[^"]*")\s*(?:,|$)')
RESOURCE_USE = re.compile(rf"dense_resource\s*<\s*({_NAME})")


class Unshardable(Exception):
    """The module must go to the tool whole. The message says why."""


class Part:
    """Whole lines of the text: an operation, an alias, or one end of the module."""

    __slots__ = ("body", "line", "name", "op", "text")

    def __init__(self, text: str, line: int, op: str = "", name: str = "") -> None:
        self.text = text
        self.line = line
        self.op = op
        self.name = name
        self.body: tuple[int, int] | None = None  # where its last region is, braces included

    @property
    def is_generic(self) -> bool:
        return self.text[:200].lstrip().startswith('"')

    def __reduce__(self) -> tuple[object, ...]:
        return Part, (self.text, self.line, self.op, self.name), (None, {"body": self.body})


class Layout:
    """A module's text in parts. An implicit module has no `frame`."""

    def __init__(self) -> None:
        self.frame: list[Part] = []
        self.items: list[Part] = []
        self.aliases: dict[str, Part] = {}
        self.resources: dict[str, str] = {}
        self.symbols: dict[str, int] = {}


def symbols_in(text: str) -> list[str]:
    """The names that follow an `@`. Those in strings and comments do no harm."""
    return [name.strip('"') for name in dict.fromkeys(_SYMBOL_USE.findall(text))]


def cut(text: str, first_line: int = 1) -> Layout:
    """Raises `Unshardable` for text that cannot be cut safely."""
    return _Cutter(text, first_line).cut(True) or _Cutter(text, first_line).cut(False) or Layout()


class _Cutter:
    def __init__(self, text: str, first_line: int) -> None:
        self._text = text
        self._layout = Layout()
        self._position = self._counted = 0
        self._line = first_line

    def cut(self, enters_module: bool) -> Layout | None:
        """`None` if the module that it entered turns out to be one of several operations."""
        layout = self._layout
        while (found := self._next()) is not None:
            if found["metadata"]:
                self._metadata()
            elif found["alias"]:
                if found["alias"] in layout.aliases:
                    raise Unshardable(f"{found['alias']} is defined twice")
                layout.aliases[found["alias"]] = self._statement("", found["alias"])
            elif layout.frame:
                return None
            elif enters_module and not layout.items and _op_name(found) == "builtin.module":
                self._module()
            else:
                self._item(found)
        return layout

    def _next(self) -> re.Match[str] | None:
        """Go to the next statement. There is none at the end of the text or of the module."""
        self._position = _end_of(_BLANK, self._text, self._position)
        found = _STATEMENT.match(self._text, self._position)
        is_inside = len(self._layout.frame) == 1
        if found is None and self._text[self._position : self._position + 1] != "}" * is_inside:
            raise Unshardable("it holds text that is no operation or alias")
        return found

    def _module(self) -> None:
        layout = self._layout
        layout.frame.append(self._statement("builtin.module", "", True))
        while (found := self._next()) is not None:
            if found["alias"] or found["metadata"]:
                raise Unshardable("an alias is defined inside the module")
            self._item(found)
        layout.frame.append(self._statement("builtin.module", ""))

    def _item(self, found: re.Match[str]) -> None:
        layout = self._layout
        if found["results"]:
            raise Unshardable("it defines values outside functions")
        part = self._statement(_op_name(found), "")
        if found["op"]:
            name = _CUSTOM_NAME.match(part.text)
        else:
            start, end = part.body or (len(part.text), 0)
            start = min(start, part.text.find("({") % (len(part.text) + 1))
            name = _GENERIC_NAME.search(part.text, 0, start) or _GENERIC_NAME.search(part.text, end)
        if name is not None:
            part.name = name[1].strip('"')
            if layout.symbols.setdefault(part.name, len(layout.items)) != len(layout.items):
                raise Unshardable(f"@{part.name} is defined twice")
        layout.items.append(part)

    def _statement(self, op: str, name: str, stops_at_body: bool = False) -> Part:
        """Read up to the line that begins the next statement, or that closes the module."""
        text, position = self._text, self._position
        start = text.rfind("\n", 0, position) + 1
        if text[start:position].strip():
            raise Unshardable("two operations share a line")
        self._line += text.count("\n", self._counted, start)
        self._counted, body = start, None
        is_generic = text[position] == '"'
        position += text[position] == "}"
        while True:
            position = _end_of(_UP_TO_BRACE, text, position)
            char = text[position : position + 1]
            if char == "{":
                before = text[max(position - 80, start) : position].rstrip()
                is_region = (
                    before.endswith(("(", ",")) if is_generic else not before.endswith("attributes")
                )
                if is_region and stops_at_body:
                    position += 1
                    break
                opening, position = position, _after_braces(text, position)
                body = (opening - start, position - start) if is_region else body
            elif char in ("\n", ""):
                after = _end_of(_BLANK, text, position)
                if text[after : after + 1] in ("}", "") or _STATEMENT.match(text, after):
                    break
                position = after
            else:
                raise Unshardable("its braces or quotes do not match")
        self._position = position
        part = Part(text[start:position], self._line, op, name)
        part.body = body
        return part

    def _metadata(self) -> None:
        found = _RESOURCES.fullmatch(self._text, self._position)
        position, end = found.span(1) if found else (0, -1)
        while entry := _RESOURCE.match(self._text, position, end):
            self._layout.resources[entry[1].strip('"')] = f"{entry[1]}: {entry[2]}"
            position = entry.end()
        if found is None or self._text[position:end].strip():
            raise Unshardable("it has resources other than those of `dense_resource`")
        self._position = len(self._text)


def _after_braces(text: str, position: int) -> int:
    depth = 0
    while True:
        char = text[position : position + 1]
        if char not in ("{", "}"):
            raise Unshardable("its braces or quotes do not match")
        depth += 1 if char == "{" else -1
        if not depth:
            return position + 1
        start, position = position + 1, text.find("}", position + 1)
        if position < 0 or '"' in (run := text[start:position]) or "/" in run:
            position = _end_of(_IN_BRACES, text, start)
        elif "{" in run:  # searching for one character is many times quicker than a pattern
            position = text.find("{", start)


def _op_name(found: re.Match[str]) -> str:
    name = found["op"] or found["generic"] or ""
    return "builtin.module" if name == "module" else name


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def resource_section(entries: list[str]) -> str:
    """The block that ends a file, laid out as MLIR prints it."""
    if not entries:
        return ""
    rows = ",\n".join(["      " + entry for entry in entries])
    return f"\n{{-#\n  dialect_resources: {{\n    builtin: {{\n{rows}\n    }}\n  }}\n#-}}\n"

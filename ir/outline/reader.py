"""Finding the operations, aliases and resources in a module's text, whatever its dialects.

Only braces, strings, comments and the first word of each line are looked at. The reader may
therefore cut unusual text in the wrong place. A tool then refuses the pieces, or prints other
operations than were expected, and its caller goes back to the whole text.
"""

from __future__ import annotations

import re
from typing import Final

from ..text.skim import Skimmer

STRING: Final = r'"(?:[^"\\\n]++|\\.)*+"'
NAME: Final = rf"(?:[A-Za-z0-9_$.-]++|{STRING})"
MODULE: Final = "builtin.module"

_BLANK: Final = re.compile(r"(?:\s++|//[^\n]*+|\^bb0:)*+")
_STATEMENT: Final = re.compile(
    r"(?P<alias>[#!][\w$.-]+)\s*=|(?P<metadata>\{-#)|(?P<results>%[\w$.:%, -]+=)"
    r'|(?P<op>module\b|[A-Za-z_]\w*\.[\w$.]+)|"(?P<generic>[\w$.]+)"\s*\('
)
_BRACE: Final = re.compile(rf"{STRING}|//.*|[{{}}]")
_CUSTOM_SYMBOL: Final = re.compile(
    rf"\s*[\w$.]+(?:\s+(?:\w+(?:\([^()]*\))?|{STRING}))*\s*@({NAME})"
)
_GENERIC_SYMBOL: Final = re.compile(rf"\bsym_name\s*=\s*({STRING})")
_TERMINATOR: Final = re.compile(r"[._](?:end|terminator|yield|return)$")
_RESOURCES: Final = re.compile(r"\{-#\s*dialect_resources\s*:\s*\{\s*builtin\s*:\s*\{")
_RESOURCE: Final = re.compile(rf'\s*,?\s*({NAME})\s*:\s*"')
RESOURCE_USE: Final = re.compile(rf"dense_resource\s*(?:<\s*({NAME})|(?=[</]))")
_RESOURCES_END: Final = re.compile(r"\s*\}\s*\}\s*#-\}\s*")
_NO_RESOURCES: Final = re.compile(r"\{-#\s*#-\}\s*")


class OutlineError(Exception):
    """The text cannot be taken apart or put together safely. The message says why."""


class Node:
    """An operation or an alias definition, as whole lines of text.

    Once `members` has found the operations of its body, `opening` and `closing` are the text
    around them. The closing holds the terminator, which custom syntax may leave out.
    """

    def __init__(self, name: str, text: str, line: int, is_printed: bool) -> None:
        self.name = name
        self.text = text
        self.line = line
        self.is_printed = is_printed
        self.is_generic = False
        self.symbol = ""
        self.parent: Node | None = None
        # Where its last region starts and ends, braces included. Both are 0 if it has none.
        self.body_start = 0
        self.body_end = 0
        self.opening = ""
        self.closing = ""
        self.closing_line = 0
        self.symbols: dict[str, Node] = {}
        self._members: list[Node] | None = None
        self._is_read = False

    @property
    def header(self) -> str:
        """All of its text but its body."""
        if not self.text:
            return self.opening + self.closing
        return self.text[: self.body_start] + self.text[self.body_end :]

    def members(self) -> list[Node] | None:
        """The operations in its body; `None` unless they stand alone, as in a symbol table."""
        if not self._is_read and self.body_end:
            self._is_read = True
            try:
                _Reader(self.text, self.line, self.is_printed).enter(self, 0, self.body_start)
            except OutlineError:
                self.symbols = {}
        return self._members


class Outline:
    """A module's text in parts. The `root` has no `text`; an implicit one has no `opening`."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self.members: list[Node] = []
        self.aliases: dict[str, Node] = {}
        self.resources: dict[str, str] = {}  # by name, each entry as it is written


def read_outline(text: str, first_line: int, is_printed: bool) -> Outline:
    """Text that `is_printed` has a printer's indentation, so that bodies need no scanning."""
    found = _Reader(text, first_line, is_printed).read(True)
    return (
        found or _Reader(text, first_line, is_printed).read(False) or Outline(Node("", "", 0, True))
    )


class _Reader:
    def __init__(self, text: str, first_line: int, is_printed: bool) -> None:
        self._text = text
        self._is_printed = is_printed
        self._is_indented = True
        self._skimmer = Skimmer(text)
        self._position = 0
        self._counted = 0
        self._line = first_line

    def read(self, enters_module: bool) -> Outline | None:
        """`None` if the module that it entered turns out to be one of several operations."""
        root = Node(MODULE, "", 0, self._is_printed)
        outline, members = Outline(root), list[Node]()
        while (found := self._next("")) is not None:
            if found["metadata"]:
                self._resources(outline)
            elif found["alias"]:
                if found["alias"] in outline.aliases:
                    raise OutlineError(f"{found['alias']} is defined twice")
                outline.aliases[found["alias"]] = self._statement(found["alias"], False)
            elif root.opening:
                return None
            elif enters_module and not members and _op_name(found) == MODULE:
                start = self._line_start()
                root.line, root.is_generic = self._line, bool(found["generic"])
                members = self.enter(root, start, start + self._statement(MODULE, True).body_start)
            else:
                members.append(self._operation(found, root))
        root._members = outline.members = members
        return outline

    def enter(self, holder: Node, start: int, brace: int) -> list[Node]:
        """Read the members of the operation at `start`, whose body opens at `brace`."""
        text, members = self._text, list[Node]()
        if text[brace] != "{":
            raise OutlineError("a module shares a line with what it holds")
        self._position = brace + 1
        while (found := self._next("}")) is not None:
            members.append(self._operation(found, holder))
        last = self._statement("", False)
        holder.opening = text[start : brace + 1]
        holder.closing, holder.closing_line = last.text, last.line
        if members and not members[-1].symbol and _TERMINATOR.search(members[-1].name):
            end = members.pop()
            gap = "\n" * (last.line - end.line - end.text.count("\n"))
            holder.closing, holder.closing_line = end.text + gap + last.text, end.line
        holder._members = members
        return members

    def _next(self, ending: str) -> re.Match[str] | None:
        """Go to the next statement. There is none at the `ending`."""
        self._position = _after_blank(self._text, self._position)
        found = _STATEMENT.match(self._text, self._position)
        if found is None and self._text[self._position : self._position + 1] != ending:
            raise OutlineError("it holds text that is no operation or alias")
        return found

    def _operation(self, found: re.Match[str], holder: Node) -> Node:
        if not found["op"] and not found["generic"]:
            raise OutlineError("it defines values or aliases between its functions")
        node = self._statement(_op_name(found), False)
        node.parent, node.is_generic, text = holder, bool(found["generic"]), node.text
        if node.is_generic:
            regions = text.find("({") if node.body_end else len(text)
            symbol = _GENERIC_SYMBOL.search(text, 0, regions)
            symbol = symbol or _GENERIC_SYMBOL.search(text, node.body_end)
        else:
            symbol = _CUSTOM_SYMBOL.match(text)
        if symbol is not None:
            node.symbol = symbol[1].strip('"')
            if holder.symbols.setdefault(node.symbol, node) is not node:
                raise OutlineError(f"@{node.symbol} is defined twice")
        return node

    def _line_start(self) -> int:
        """Where the line of the next statement starts. This also counts the lines up to there."""
        text = self._text
        start = text.rfind("\n", 0, self._position) + 1
        if text[start : self._position].strip():
            raise OutlineError("two operations share a line")
        self._line += text.count("\n", self._counted, start)
        self._counted = start
        return start

    def _statement(self, name: str, stops_at_body: bool) -> Node:
        """Read up to the line that begins the next statement, or that closes their holder."""
        text, start, position = self._text, self._line_start(), self._position
        indent, is_generic = text[start:position], text[position] == '"'
        body_start = body_end = start
        position += text[position] == "}"
        while True:
            end = text.find("\n", position)
            end = len(text) if end < 0 else end
            brace = _unclosed_brace(text, position, end)
            if brace >= 0:
                before = text[max(brace - 80, start) : brace].rstrip()
                is_region = (
                    before.endswith(("(", ",")) if is_generic else not before.endswith("attributes")
                )
                if is_region and stops_at_body:
                    body_start = brace
                    break
                position = self._after_braces(brace, indent)
                if is_region:
                    body_start, body_end = brace, position
                continue
            position = _after_blank(text, end)
            if text[position : position + 1] in ("}", "") or _STATEMENT.match(text, position):
                break
            if self._is_printed and position == end + 1 + len(indent) and text[position].isalpha():
                break  # an operation whose name leaves out its dialect, which `_next` refuses
        self._position = end
        node = Node(name, text[start:end], self._line, self._is_printed)
        node.body_start, node.body_end = body_start - start, body_end - start
        return node

    def _after_braces(self, brace: int, indent: str) -> int:
        text = self._text
        if self._is_indented:  # searching is many times quicker than skimming
            end = text.find(f"\n{indent}}}", brace) + len(indent) + 2
            if end > brace + len(indent) + 1:
                if self._is_printed or text.count("{", brace, end) == text.count("}", brace, end):
                    return end
            self._is_indented = end > brace and end - brace < len(text) // 64
        end = self._skimmer.region_end(brace)
        if end < 0:
            raise OutlineError("its braces or quotes do not match")
        return end

    def _resources(self, outline: Outline) -> None:
        text = self._text
        found = _RESOURCES.match(text, self._position)
        position = self._position if found is None else found.end()
        while (entry := _RESOURCE.match(text, position)) is not None:
            position = text.find('"', entry.end()) + 1 or len(text)
            if outline.resources.get(entry[1].strip('"')):
                raise OutlineError(f"the resource {entry[1]} is defined twice")
            outline.resources[entry[1].strip('"')] = text[entry.start(1) : position]
        if (_NO_RESOURCES if found is None else _RESOURCES_END).fullmatch(text, position) is None:
            raise OutlineError("it has resources other than those of `dense_resource`")
        # Only the tool can tell whether two spellings are one name, or an unused entry is valid.
        if not self._is_printed:
            used = {x.strip('"') for x in RESOURCE_USE.findall(text, 0, self._position)}
            if used != outline.resources.keys():
                raise OutlineError("the resources that it uses are not just those that it defines")
        self._position = len(text)


def _unclosed_brace(text: str, start: int, end: int) -> int:
    """The brace that is still open at the end of this part of a line, or -1."""
    if text.find("//", start, end) < 0:
        if text.endswith("{", start, end):
            return end - 1
        if text.count("{", start, end) == text.count("}", start, end):
            return -1
    opened: list[int] = []
    for token in _BRACE.finditer(text, start, end):
        if text[token.start()] == "{":
            opened.append(token.start())
        elif text[token.start()] == "}":
            if not opened:
                raise OutlineError("an operation shares a line with the end of its holder")
            opened.pop()
    return opened[0] if opened else -1


def _op_name(found: re.Match[str]) -> str:
    name = found["op"] or found["generic"] or ""
    return MODULE if name == "module" else name


def _after_blank(text: str, position: int) -> int:
    found = _BLANK.match(text, position)
    return position if found is None else found.end()

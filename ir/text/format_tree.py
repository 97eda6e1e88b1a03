"""The language of MLIR's `assemblyFormat`, as a tree, and its rules for spaces.

Formats of operations and of types and attributes share this grammar, and give it their meanings.
"""

from __future__ import annotations

import re
from typing import Final, NoReturn

_TOKEN: Final = re.compile(r'`[^`]*`|"(?:[^"\\]|\\.)*"|\$?[\w-]+|\S')
_TAKES_ARGUMENTS: Final = ("custom", "functional-type", "qualified", "ref", "struct", "type")


class Node:
    """One part of a format.

    `kind` is `literal`, `variable`, `string`, `group`, `branch`, or the name of a directive. A
    group holds one or two branches, and an `oilist` has a branch for each clause.
    """

    def __init__(self, kind: str, text: str, children: list[Node]) -> None:
        self.kind = kind
        self.text = text
        self.children = children
        self.is_anchor = False

    def is_blank(self) -> bool:
        return self.kind == "literal" and (self.text == "\\n" or not self.text.strip())


class FormatReader:
    """Reads the format of `owner`, and words what is wrong with it."""

    def __init__(self, owner: str, syntax: str) -> None:
        self._owner = owner
        self._tokens: list[str] = _TOKEN.findall(syntax)[::-1]

    def refuse(self, problem: str) -> NoReturn:
        raise SyntaxError(f"in the syntax of '{self._owner}': {problem}")

    def nodes(self) -> list[Node]:
        found: list[Node] = []
        while self._tokens:
            found.append(self._node())
        return found

    def _take(self) -> str:
        return self._tokens.pop() if self._tokens else self.refuse("it ends too early")

    def _accept(self, token: str) -> bool:
        if not self._tokens or self._tokens[-1] != token:
            return False
        self._tokens.pop()
        return True

    def _expect(self, token: str) -> None:
        found = self._take()
        if found != token:
            self.refuse(f"expected '{token}', not '{found}'")

    def _node(self) -> Node:
        token = self._take()
        if len(token) > 1 and token[0] in '`"':
            node = Node("literal" if token[0] == "`" else "string", token[1:-1], [])
        elif token[0] == "$":
            node = Node("variable", token[1:], [])
        elif token == "(":
            node = self._group()
        elif token == "oilist":
            self._expect("(")
            node = Node(token, token, [self._branch()])
            while self._take() == "|":
                node.children.append(self._branch())
        else:
            node = Node(token, token, [])
            if token == "custom":
                self._expect("<")
                node.text = self._take()
                self._expect(">")
            if token in _TAKES_ARGUMENTS:
                self._expect("(")
                while not self._accept(")"):
                    if node.children:
                        self._expect(",")
                    node.children.append(self._node())
        node.is_anchor = self._accept("^")
        return node

    def _branch(self, may_be_blank: bool = False) -> Node:
        branch = Node("branch", "", [])
        while not self._tokens or self._tokens[-1] not in (")", "|"):
            branch.children.append(self._node())
        if not may_be_blank and all(each.is_blank() for each in branch.children):
            self.refuse("a group or clause is empty")
        return branch

    def _group(self) -> Node:
        group = Node("group", "", [self._branch()])
        self._expect(")")
        if self._accept(":"):
            self._expect("(")
            group.children.append(self._branch(True))
            self._expect(")")
        self._expect("?")
        anchors = [each for branch in group.children for each in branch.children if each.is_anchor]
        if len(anchors) != 1:
            self.refuse("an optional group needs an anchor, marked `^`, and only one")
        if anchors[0].kind in ("literal", "group", "oilist"):
            self.refuse("the anchor of a group must be a `$name` or its type")
        return group


class Spacing:
    """Decides the space before each part of a format, from the parts written before it.

    As in MLIR, it goes by the order in the format, whether or not those parts are printed.
    """

    def __init__(self) -> None:
        self.wants_space = True
        self.after_punctuation = False

    def before_value(self) -> str:
        space = " " if self.wants_space or not self.after_punctuation else ""
        self.wants_space, self.after_punctuation = True, False
        return space

    def literal(self, text: str) -> str:
        """What to print for a literal: its text, perhaps after a space."""
        if not text.strip():
            self.wants_space, self.after_punctuation = False, not text
            return text
        tight = ">)}]," if self.after_punctuation else "<>(){}[],"
        space = " " if self.wants_space and (len(text) > 1 or text not in tight) else ""
        self.wants_space = len(text) > 1 or text not in "<({["
        self.after_punctuation = not (text[0].isalpha() or text[0] == "_")
        return space + text

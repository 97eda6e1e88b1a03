"""A module that shows some operations of another, and all that they need in order to be read.

Each piece stays on the line where the whole module has it, so locations need no mapping.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Final

from .fragments import digest_of
from .names import AliasFinder, distinct_in, references_in, resource_section, resources_in
from .reader import MODULE, Node, Outline, OutlineError
from .stand_ins import is_function, stand_in_for

# How much of an operation an excerpt shows, from least to most.
SHELL: Final = 1  # a symbol table, with only the members that are shown for their own sake
STAND_IN: Final = 2  # a function's header, with another body
FULL: Final = 3

DISTINCT_LIST: Final = "nestpass.distinct"
"""An attribute of an empty module that ends an excerpt. It lists the `distinct` attributes, so
that the printed excerpt tells which numbers they have there."""

_POSITION: Final = re.compile(r'(loc\("[^"]*"):\d+:\d+')


class _View:
    """One operation as an excerpt shows it: one or two pieces of text by line."""

    def __init__(
        self, pieces: list[tuple[int, str]], aliases: list[str], named: list[Node]
    ) -> None:
        self.pieces = pieces
        self.aliases = aliases
        self.named = named
        self.digest = ""


class Excerpts:
    """Makes excerpts of one module, for one thread at a time."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._finder = AliasFinder(outline.aliases)
        self._have_symbols = any("@" in each.text for each in outline.aliases.values())
        self._views: dict[tuple[Node, int], _View] = {}
        self._stand_ins: dict[Node, str] = {}
        self._alias_digests: dict[str, str] = {}

    def _view(self, node: Node, form: int) -> _View:
        view = self._views.get((node, form))
        if view is None:
            pieces = [(node.line, self._stand_ins[node] if form == STAND_IN else node.text)]
            if form == SHELL:  # in generic form, only a label gives an empty region its block
                opening = node.opening + " ^bb0:" * node.is_generic
                pieces = [(node.line, opening), (node.closing_line, node.closing)]
            texts = [text for _, text in pieces]
            aliases = [x for text in texts for x in self._finder.used_in(text)]
            if self._have_symbols:
                texts += [each.text for each in self._aliases_of(aliases)]
            named = _resolve(texts, node, node if form == SHELL else node.parent)
            view = self._views[node, form] = _View(pieces, aliases, named)
        return view

    def named_by(self, node: Node, form: int) -> list[Node]:
        return self._view(node, form).named

    def gather(self, own: dict[Node, int], stands_in: Callable[[Node], bool]) -> dict[Node, int]:
        """The form of each operation that an excerpt needs, given which functions may stand in."""
        forms, pending = dict(own), list(own)
        while pending:
            node = pending.pop()
            holder = node.parent
            while holder is not None and holder not in forms:
                forms[holder] = SHELL
                pending.append(holder)
                holder = holder.parent
            for each in self.named_by(node, forms[node]):
                if each not in forms:
                    forms[each] = self.form_of(each, stands_in(each))
                    pending.append(each)
        return {node: form for node, form in forms.items() if _is_apart(node, forms)}

    def form_of(self, node: Node, stands_in: bool) -> int:
        """How to show an operation that is named."""
        if not is_function(node):
            return SHELL if node.members() and (node.symbols or node.name == MODULE) else FULL
        if stands_in and node not in self._stand_ins:
            self._stand_ins[node] = stand_in_for(node)
        return STAND_IN if stands_in and self._stand_ins[node] else FULL

    def _aliases_of(self, names: Iterable[str]) -> list[Node]:
        """These aliases, and all that they use."""
        known, pending, found = self.outline.aliases, list(names), dict[str, Node]()
        while pending:
            name = pending.pop()
            if name not in found:
                found[name] = known[name]
                pending += self._finder.used_in(known[name].text)
        return list(found.values())

    def unused(self, forms: dict[Node, int]) -> list[Node]:
        """The aliases that none of these operations needs."""
        known = self.outline.aliases
        names = [x for node, form in forms.items() if known for x in self._view(node, form).aliases]
        used = set(self._aliases_of(names))
        return [each for each in known.values() if each not in used]

    def size(self, forms: dict[Node, int]) -> int:
        views = [self._view(node, form) for node, form in forms.items()]
        texts = [text for view in views for _, text in view.pieces]
        return sum(map(len, [*texts, *resources_in(texts, self.outline.resources).values()]))

    def text(self, forms: dict[Node, int], more: list[Node]) -> tuple[str, list[str]]:
        """The excerpt, with `more` aliases than it needs; and the numbers in `DISTINCT_LIST`."""
        root = self.outline.root
        views = [self._view(node, form) for node, form in forms.items()]
        names = [*[x for view in views for x in view.aliases], *[each.name for each in more]]
        pieces = [x for view in views for x in view.pieces if x[0]]
        pieces += [(each.line, each.text) for each in self._aliases_of(names)]
        pieces.sort()
        texts = [text for _, text in pieces]
        distinct: dict[str, bool] = {}
        for text in texts:
            distinct.update(distinct_in(text))
        if not all(distinct.values()):
            raise OutlineError("a `distinct` attribute holds another attribute")
        last = ""
        # A module that is alone at the top level would be taken for the outermost one.
        if distinct or (
            not root.opening and [x.name for x in forms if x.parent is root] == [MODULE]
        ):
            listed = ", ".join([f"distinct[{number}]<>" for number in distinct])
            last = f'"{MODULE}"() ({{^bb0:}}) {{{DISTINCT_LIST} = [{listed}]}} : () -> ()\n'
        out, at = list[str](), 1
        for line, text in pieces:
            out.append("\n" * (line - at))
            out.append(last[:-1] + text if line == root.closing_line else text)
            at = line + text.count("\n")
        resources = resource_section(resources_in(texts, self.outline.resources).values())
        return "".join([*out, "\n", "" if root.opening else last, resources]), list(distinct)

    def digest(self, forms: dict[Node, int], own: Node, has_positions: bool) -> str:
        """Of all that an excerpt shows. For one `Excerpts`, `has_positions` is always the same.

        Without it, lines, columns and the names that a printer numbers across the module do not
        count, so that an edit elsewhere leaves the digest as it is.
        """
        rows: list[tuple[int, str]] = []
        for node, form in forms.items():
            view = self._view(node, form)
            if not view.digest:
                parts = [self._digest(text, line, has_positions) for line, text in view.pieces]
                view.digest = digest_of(" ".join(parts))
            rows.append((node.line, f"{view.digest}{form}{node is own}"))
            if form == SHELL:
                rows.append((node.closing_line, "}"))
        return digest_of(" ".join([text for _, text in sorted(rows)]))

    def _digest(self, text: str, line: int, has_positions: bool) -> str:
        known, digests = self.outline.aliases, self._alias_digests
        if known and not digests:
            digests[""] = ""
            for name, node in known.items():  # each can use only those before it
                digests[name] = self._digest(node.text.partition("=")[2], node.line, has_positions)
        names, is_printed = self._finder.used_in(text), self.outline.root.is_printed
        facts = [f"{digests.get(x, x)}{known[x].line < line}" for x in names]
        facts += resources_in([text], self.outline.resources).values()
        if has_positions and not is_printed:
            return digest_of("\0".join([str(line), text, *facts]))
        is_generic = is_printed and text[:200].lstrip().startswith('"')
        if names or is_generic:
            numbers = {name: f"\0{number}" for number, name in enumerate(names)}
            pairs = self._finder.split(text, "%" * is_generic)
            for _, word in pairs:
                if word.startswith("%"):
                    numbers.setdefault(word, f"\0{len(numbers)}")
            text = "".join([before + numbers.get(word, word) for before, word in pairs])
        if is_printed and not has_positions:
            text = _POSITION.sub(r"\1", text)
        return digest_of("\0".join([text, *facts]))


def _resolve(texts: list[str], user: Node, innermost: Node | None) -> list[Node]:
    """What the texts may name, in any symbol table from the `innermost` outwards."""
    found: dict[Node, None] = {}
    for path in [path for text in texts for path in references_in(text)]:
        scope = innermost
        while scope is not None:
            target = scope.symbols.get(path[0])
            if target is not None and target is not user:
                found[_follow(target, path)] = None
            scope = scope.parent
    return list(found)


def _follow(target: Node, path: list[str]) -> Node:
    """The member that a path names, or the last holder on the way that could be looked into."""
    for name in path[1:]:
        if target.members() is None or name not in target.symbols:
            break
        target = target.symbols[name]
    return target


def _is_apart(node: Node, forms: dict[Node, int]) -> bool:
    """Whether no operation around it is shown in full."""
    holder = node.parent
    while holder is not None and forms[holder] == SHELL:
        holder = holder.parent
    return holder is None

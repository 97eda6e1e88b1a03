"""What the tool has made of each operation of a shard. Any doubt raises `OutlineError`."""

from __future__ import annotations

import json
import re
from bisect import bisect
from typing import Any, NamedTuple

from ...ir.outline.excerpts import DISTINCT_LIST, SHELL
from ...ir.outline.fragments import Fragment, Fragmenter, digest_of
from ...ir.outline.names import references_in
from ...ir.outline.reader import Node, OutlineError, read_outline
from ...ir.outline.stand_ins import MARK, is_function
from ..programs import decode, encode
from .calls import PLACEHOLDER, Answer, renamed
from .listed import NUMBERED
from .messages import Message, read_messages
from .reports import take_reports
from .shards import ANCHOR, Shard, Shards

WRAPPER_PREFIX = "_mlir_ciface_"  # of the function that `llvm.emit_c_interface` adds after its own
PLACE = re.compile(rf'("{re.escape(PLACEHOLDER)}":)(\d+)')


class Addition(NamedTuple):
    """A symbol that a pass has added to the module."""

    name: str
    fragment: Fragment
    is_declaration: bool


class Compiled(NamedTuple):
    """What became of one task."""

    fragments: list[Fragment]  # one, or the two ends of a holder
    header: str  # a digest
    # The digest of each neighbour's header, as this task's shard has left it.
    seen: list[str]
    is_numbered_by_first_use: bool
    needs: dict[str, bool]  # whether each added symbol that it needs is a declaration
    # The added symbols that this task was the first to ask for, in order, if that is known.
    made: list[Addition] | None
    messages: list[Message]

    def to_bytes(self) -> bytes:
        first, *others = self.fragments
        rest = json.dumps([[first._replace(text=""), *others], *self[1:]])
        return encode(f"{rest}\n{first.text}")

    @staticmethod
    def from_bytes(data: bytes) -> Compiled:
        rest, _, text = decode(data).partition("\n")
        (first, *others), header, seen, is_numbered, needs, made, said = json.loads(rest)
        fragments = [_fragment(each) for each in ([text, *first[1:]], *others)]
        made = made and [Addition(name, _fragment(each), kind) for name, each, kind in made]
        return Compiled(
            fragments, header, seen, is_numbered, needs, made, [Message(*x) for x in said]
        )


def neighbours(shards: Shards, node: Node) -> list[Node]:
    """The other tasks whose headers the passes on one may have read."""
    found = [shards.task_of(each) for each in shards.named_by(node)]
    holder = node.parent
    while holder is not None:
        found.append(holder)
        holder = holder.parent
    return found if shards.has_passes(node) else []


class Output:
    """The tool's answer to a shard, matched to the operations that the shard showed."""

    def __init__(self, shards: Shards, shard: Shard, answer: Answer) -> None:
        if answer.ir is None:
            raise OutlineError("the tool fails on a shard")
        stderr, self.times, _ = take_reports(answer.finished.stderr)
        self._messages = read_messages(stderr)
        if answer.finished.stdout or (self._messages and not shards.reports_by_anchor):
            raise OutlineError("a pass prints something")
        # Unless all passes ignore locations, those that run have seen the user's file name.
        ir = answer.ir if shards.is_blind or shard.call.steps else renamed(answer.ir, shards.source)
        outline = read_outline(decode(ir), 1, True)
        if not outline.root.opening:
            raise OutlineError("the tool printed no module")
        if not outline.resources.keys() <= shards.outline.resources.keys():
            raise OutlineError("a pass makes resources")
        numbers = []
        if outline.members and DISTINCT_LIST in outline.members[-1].header:
            numbers = re.findall(r"distinct\[(\d+)\]", outline.members.pop().text)
        self._shards, self._forms = shards, shard.forms
        self._shown: dict[Node | None, list[Node]] = {}
        for node in sorted(shard.forms, key=lambda node: node.line):
            self._shown.setdefault(node.parent, []).append(node)
        self._fragmenter = Fragmenter(outline, dict(zip(numbers, shard.distinct, strict=False)))
        self._headers: dict[Node, str] = {}
        self.fragments: dict[Node, list[Fragment]] = {}
        self.sequence: list[Node | Addition] = []
        """The members of the outermost module, and what passes have added between them."""
        self._take(shards.outline.root, outline.root)
        self._added = {x.name: x for x in self.sequence if isinstance(x, Addition)}
        self.is_numbered_by_first_use = self._fragmenter.is_numbered_by_first_use()

    def _take(self, node: Node, printed: Node, wrapper: str = "") -> None:
        fragment, is_root = self._fragmenter.fragment, node.parent is None
        if self._forms[node] != SHELL:
            self.fragments[node] = [fragment(printed.text + wrapper)]
        elif (members := printed.members()) is None:
            raise OutlineError("a pass changes a symbol table beyond recognition")
        else:
            self.fragments[node] = [fragment(printed.opening)]
            for source, each, wrapper in _match(self._shown.get(node, []), members):
                if source is not None:
                    self._take(source, each, wrapper)
                elif not is_root:
                    raise OutlineError(f"a pass adds @{each.symbol} to an inner symbol table")
                if is_root:
                    is_declaration = is_function(each) and each.text.count("\n") <= each.is_generic
                    added = source or Addition(each.symbol, fragment(each.text), is_declaration)
                    self.sequence.append(added)
            self.fragments[node].append(fragment(printed.closing))
        if node in self._shards.roles:
            header = self._fragmenter.marked(printed.header)[0]
            self._headers[node] = digest_of(
                PLACE.sub("", header) if PLACEHOLDER in header else header
            )

    def compiled(self, own: list[Node]) -> list[Compiled]:
        needs, made = self._attribute_additions()
        results, said = [], self._attribute_messages(own)
        for node in own:
            check_fragments(self.fragments[node], self._shards)
            seen = [self._headers[each] for each in neighbours(self._shards, node)]
            facts = (
                self._headers[node],
                seen,
                self.is_numbered_by_first_use,
                {x: self._added[x].is_declaration for x in needs.get(node, [])},
            )
            additions = None if made is None else made.get(node, [])
            results.append(Compiled(self.fragments[node], *facts, additions, said.get(node, [])))
        return results

    def _attribute_messages(self, own: list[Node]) -> dict[Node, list[Message]]:
        """Each diagnostic goes with the anchor on whose lines it is, and its notes with it."""
        said: dict[Node, list[Message]] = {}
        node = None
        for each in self._messages:
            if each.severity != "note":
                node = own[bisect(own, each.line, key=lambda x: x.line) - 1]
                is_inside = 0 <= each.line - node.line <= node.text.count("\n")
                node = node if is_inside and each.file == self._shards.source.filename else None
            if node is None or self._shards.roles[node] != ANCHOR:
                raise OutlineError("a pass prints something")
            said.setdefault(node, []).append(each)
        return said

    def _attribute_additions(
        self,
    ) -> tuple[dict[Node, list[str]], dict[Node, list[Addition]] | None]:
        """The additions that each member needs; and those that it made, if they are as expected.

        They are if each went to the start of the module when its first user asked for it.
        """
        added = self._added
        if not added:
            return {}, {}
        members = [x for x in self.sequence if isinstance(x, Node)]
        uses = {name: _symbols_in([x.fragment]) - {name} for name, x in added.items()}
        needs: dict[Node, list[str]] = {}
        firsts: dict[str, Node] = {}
        for node in members:
            named = _symbols_in(self.fragments[node])
            needs[node] = [x for x in added if x in named or node.symbol in uses[x]]
            for name in needs[node]:
                firsts.setdefault(name, node)
                needs[node] += sorted(uses[name] & added.keys() - set(needs[node]))
        if orphans := added.keys() - firsts.keys():
            raise OutlineError(f"a pass adds @{min(orphans)}, which belongs to no function")
        made: dict[Node, list[Addition]] = {}
        for name in reversed(added):
            made.setdefault(firsts[name], []).append(added[name])
        lines = [firsts[name].line for name in reversed(added)]
        is_regular = self.sequence[len(added) :] == members and lines == sorted(lines)
        return needs, made if is_regular and not any(uses.values()) else None


def _fragment(fields: list[Any]) -> Fragment:
    """JSON has made lists of the tuples, which compiled code would refuse."""
    text, definitions, *rest = fields
    return Fragment(text, {key: tuple(each) for key, each in definitions.items()}, *rest)


def check_fragments(fragments: list[Fragment], shards: Shards) -> None:
    """Refuse a result in which something shows that only a shard has."""
    for fragment in fragments:
        for text in [fragment.text, *[each[2] for each in fragment.definitions.values()]]:
            if MARK in text:
                raise OutlineError("a pass copies from the body of another function")
            # A pass that copies a file name may cut it in two.
            if count := text.count(PLACEHOLDER.rpartition("/")[0]):
                if not shards.call.output.debug_info or count != text.count(f'"{PLACEHOLDER}":'):
                    raise OutlineError("a pass writes the name of the file into the IR")


def _symbols_in(fragments: list[Fragment]) -> set[str]:
    return {path[0] for each in fragments for path in references_in(each.text)}


def _match(shown: list[Node], printed: list[Node]) -> list[tuple[Node | None, Node, str]]:
    """Each printed operation with the one that it was, if any, and the C wrapper after it."""
    named = {node.symbol: node for node in shown if node.symbol}
    unnamed = iter([node for node in shown if not node.symbol])
    matched: list[tuple[Node | None, Node, str]] = []
    for each in printed:
        source = named.get(each.symbol) if each.symbol else next(unnamed, None)
        if source is None and not each.symbol:
            raise OutlineError("a pass adds an operation that is no symbol")
        if source is None and matched and each.symbol == WRAPPER_PREFIX + matched[-1][1].symbol:
            matched[-1] = (*matched[-1][:2], "\n" + each.text)
        else:
            matched.append((source, each, ""))
        if source is not None and not is_function(each) and len(each.text) > len(each.header):
            if NUMBERED.search(each.text) and not NUMBERED.search(source.text):
                raise OutlineError("a pass numbers symbols across symbol tables")
    if [source for source, _, _ in matched if source is not None] != shown:
        raise OutlineError("a pass removes, renames or moves operations of the module")
    return matched

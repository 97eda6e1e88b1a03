"""Which operations of a module are tasks for some passes, and what a shard shows beside them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from threading import RLock
from typing import NamedTuple

from ...ir.outline.excerpts import FULL, SHELL, Excerpts
from ...ir.outline.reader import Node, OutlineError, read_outline
from ..programs import decode, encode
from .calls import Call, Input
from .listed import ADDS_SYMBOLS, PER_CHILD, ignores_locations, is_per_child, passes_of
from .steps import MODULE, Step
from .tool import NativeTool

ANCHOR, HOLDER, BYSTANDER = "anchor", "holder", "bystander"
"""The roles of tasks: passes run on it, on some of its members, or nowhere in it."""

_SAMPLE = 300  # operations


class Shard(NamedTuple):
    call: Call
    input: Input
    forms: dict[Node, int]
    distinct: list[str]  # the numbers that its `distinct` attributes have in the module


class Shards:
    """One call's work on one module. Raises `OutlineError` if the module cannot be cut."""

    def __init__(self, call: Call, source: Input) -> None:
        if not source.is_text:
            raise OutlineError("it is bytecode")
        self.call = call
        self.source = source
        self.outline = read_outline(decode(source.data), source.first_line, source.is_printed)
        self.passes = [each for step in call.steps for each in passes_of(call.tool, step)]
        self.is_blind = ignores_locations(call.tool, call.steps)
        nests = {tuple([name for name, _ in each.nests]) for each in self.passes}
        self.reports_by_anchor = len(nests) == 1 and all(nests) and not self.is_blind
        """Whether the tool would say all about one anchor, and then all about the next."""
        self.reports_by_anchor &= not source.is_printed
        self.roles: dict[Node, str] = {}
        self._excerpts = Excerpts(self.outline)
        self._lock = RLock()
        self._unused: list[Node] | None = None
        self._assign(self.outline.root, self.passes, 0)
        self.nodes = list(self.roles)
        """The operation of each task, in IR order."""

    def __reduce__(self) -> tuple[object, ...]:
        return Shards, (self.call, self.source)

    def _assign(self, holder: Node, passes: list[Step], depth: int) -> None:
        self.roles[holder] = HOLDER
        by_name: dict[str, list[Step]] = {}
        for node in holder.members() or ():
            if node.name not in by_name:
                by_name[node.name] = [
                    x
                    for x in passes
                    if len(x.nests) <= depth or x.nests[depth][0] in (node.name, "any")
                ]
            own = by_name[node.name]
            if (
                own
                and all(_goes_inside(self.call.tool, x, node, depth) for x in own)
                and node.members()
            ):
                self._assign(node, own, depth + 1)
            else:
                self.roles[node] = ANCHOR if own else BYSTANDER

    def has_passes(self, node: Node) -> bool:
        """Whether its task goes in a shard that passes run on, or in one that is only printed.

        The latter gives a holder's header, to show whether unknown passes have changed it.
        """
        return self.roles[node] == ANCHOR or (self.roles[node] == HOLDER and self.is_blind)

    def task_of(self, node: Node) -> Node:
        while node not in self.roles and node.parent is not None:
            node = node.parent
        return node

    def _form(self, node: Node) -> int:
        return SHELL if self.roles[node] == HOLDER else FULL

    def named_by(self, node: Node) -> list[Node]:
        """The operations outside a task that it names."""
        with self._lock:
            return self._excerpts.named_by(node, self._form(node))

    def _gather(
        self, own: Iterable[Node], has_passes: bool, beside: Iterable[Node] = ()
    ) -> dict[Node, int]:
        def stands_in(node: Node) -> bool:
            """A pass may look into any function but another anchor."""
            return not has_passes or self.roles[self.task_of(node)] == ANCHOR

        forms = {node: self._excerpts.form_of(node, stands_in(node)) for node in beside}
        return self._excerpts.gather(forms | {node: self._form(node) for node in own}, stands_in)

    def _more_aliases(self, own: Collection[Node]) -> list[Node]:
        """Those that nothing uses go with the root, so that the tool still finds errors in them."""
        if self.outline.root not in own or self.source.is_printed:
            return []
        if self._unused is None:
            self._unused = self._excerpts.unused({node: self._form(node) for node in self.nodes})
        return self._unused

    def shard(self, own: Collection[Node], has_passes: bool, beside: Iterable[Node] = ()) -> Shard:
        """Make one shard. The tool's threads stay off for it, as they would compete with our
        workers."""
        with self._lock:
            forms = self._gather(own, has_passes, beside)
            text, distinct = self._excerpts.text(forms, self._more_aliases(own))
        call = self.call.serial._replace(steps=self.call.steps * has_passes)
        data = encode(text[self.source.first_line - 1 :])
        source = self.source._replace(data=data, is_shard=True)
        return Shard(call, source, forms, distinct)

    def largest_share(self, jobs: int) -> float:
        """How much of the module's text the busiest worker would be shown, roughly."""
        anchors = [node for node in self.nodes if self.roles[node] == ANCHOR]
        others = [node for node in self.nodes if self.roles[node] == BYSTANDER]
        largest = sorted(anchors, key=lambda node: len(node.text))[-1:]
        shared = self._shown(anchors, True, jobs) + self._shown(others, False, jobs)
        return max(self._shown(largest, True, 1), shared) / len(self.source.data)

    def _shown(self, nodes: list[Node], has_passes: bool, jobs: int) -> float:
        """The size of one of `jobs` shards of these, judged by a sample from the middle."""
        count = min(-(-len(nodes) // jobs), _SAMPLE)
        sample = nodes[(len(nodes) - count) // 2 :][:count]
        total, own = (sum([len(node.text) for node in each]) for each in (nodes, sample))
        shown = self._excerpts.size(self._gather(sample, has_passes))
        return total / jobs + (shown - own) * len(nodes) / jobs / max(count, 1)

    def digest(self, node: Node) -> str:
        """A digest of all the IR that a shard shows to one task."""
        forms = self._gather([node], self.has_passes(node))
        has_positions = not self.is_blind or (
            self.source.is_printed and self.call.output.debug_info
        )
        more = [each.text for each in self._more_aliases([node])]
        return "\0".join([self._excerpts.digest(forms, node, has_positions), *more])


def _goes_inside(tool: NativeTool, step: Step, node: Node, depth: int) -> bool:
    """Whether the pass, on this operation, is the same as on each of its members."""
    if len(step.nests) > depth + 1:
        return step.nests[depth][0] == node.name
    return (
        node.name == MODULE and step.name in PER_CHILD - ADDS_SYMBOLS and is_per_child(tool, step)
    )


def split(own: Sequence[Node], ways: int) -> list[Sequence[Node]]:
    size = -(-len(own) // ways)
    return [own[start : start + size] for start in range(0, len(own), size or 1)]

"""Keys and entries for what the tool makes of each task, and of a whole module."""

from __future__ import annotations

import marshal
import re
from collections.abc import Callable
from hashlib import sha256
from typing import Any

from ..jobs.memos import Memo
from ..jobs.results import Failed, Outcome, Replaced
from ..jobs.tasks import Task
from ..programs import Finished, encode
from .calls import PLACEHOLDER, Answer, Call, Input
from .faults import lost
from .identity import file_digest, stamp_of
from .reads import Reads, reads_of
from .reports import take_reports
from .results import PLACE, Compiled
from .shards import ANCHOR, Shards
from .tool import facts_of

_FORMAT = "native 5"  # of entries, and of what a shard shows a task
_LARGEST_ENTRY = 500_000_000  # bytes; SQLite takes no more than twice that


def result_of(outcome: Outcome) -> Any:
    assert isinstance(outcome.effect, Replaced)
    return outcome.effect.new


def open_memo(
    kind: Callable[..., ToolMemo], call: Call, subject: Input | Shards, log: Callable[[str], None]
) -> ToolMemo | None:
    """The memo for a call, or `None` if it has side effects or inputs that we cannot see."""
    reads = reads_of(call, subject.source if isinstance(subject, Shards) else subject)
    if reads.doubt:
        log(f"cache: {call.title} bypasses it: {reads.doubt}")
    return None if reads.doubt else kind(call, reads, subject)


class ToolMemo(Memo):
    """A key covers the tool, its arguments, and the variables and files that it `reads`."""

    def __init__(self, call: Call, reads: Reads) -> None:
        self.hits = self.misses = 0
        self._title = call.title
        self._stamps = {path: stamp_of(path) for path in reads.paths}
        self._has_written = False
        files = [f"{path} {file_digest(path)}" for path, stamp in self._stamps.items() if stamp]
        arguments = [word for word in call.arguments(call.shown) if word != "--mlir-timing"]
        facts = [_FORMAT, facts_of(call.tool).identity(), repr(call.hand_over), *arguments, *files]
        facts += [f"{name}={value}" for name, value in reads.variables.items()]
        self._prefix = sha256(encode("\0".join(facts))).digest()

    def _entry(self, outcome: Outcome) -> bytes | None:
        raise NotImplementedError

    def early_entry(self, outcome: Outcome) -> bytes | None:
        return None

    def entries(self, computed: list[Outcome], recalled: list[Outcome]) -> dict[int, bytes]:
        self._has_written = any(stamp_of(path) != x for path, x in self._stamps.items())
        entries = {x.index: self._entry(x) for x in computed if x.ok and not self._has_written}
        return {index: x for index, x in entries.items() if x and len(x) < _LARGEST_ENTRY}

    def confirm(self, task: Task, computed: Outcome, entry: bytes | None, earlier: bytes) -> bool:
        """A new result takes the old one's place. `ShardMemo` also complains."""
        return entry == earlier

    def report(self, hits: int, log: Callable[[str], None]) -> None:
        if self.hits or self.misses:
            log(f"cache: {self._title}: {self.hits} hits, {self.misses} misses")
        if self._has_written:
            log(f"cache: {self._title} is not kept: it writes a file that it is told of")


class CallMemo(ToolMemo):
    def __init__(self, call: Call, reads: Reads, source: Input) -> None:
        super().__init__(call, reads)
        self._source = source
        self.misses = int(bool(call.steps) and not source.is_shard)

    def key(self, task: Task) -> bytes:
        digest = sha256(self._prefix + encode(repr(self._source[1:])))
        digest.update(self._source.data)
        return digest.digest()

    def recall(self, task: Task, entry: bytes) -> Outcome:
        stdout, stderr, ir, bytecode = marshal.loads(entry)
        self.hits, self.misses = self.misses, 0
        bytecode = self._source.data if bytecode is True else bytecode
        return Outcome(task.index, Replaced(Answer(Finished(0, stdout, stderr), ir, bytecode)))

    def _entry(self, outcome: Outcome) -> bytes | None:
        (_, stdout, stderr), ir, bytecode = result_of(outcome)
        said = take_reports(stderr, keeps_counts=True)[0]
        # If the bytecode is the input itself, the entry holds `True` in place of a copy.
        bytecode = bytecode is self._source.data or bytecode
        return None if ir is None else marshal.dumps((stdout, said, ir, bytecode), 2)


class ShardMemo(ToolMemo):
    """An edit moves all the functions below it. Their keys stay if no pass reads locations, and
    the locations in their entries then move along."""

    def __init__(self, call: Call, reads: Reads, shards: Shards) -> None:
        super().__init__(call, reads)
        self._shards = shards
        source = shards.source
        self._prefix += encode(repr([source.is_printed, shards.is_blind or source[1:3]]))

    def key(self, task: Task) -> bytes:
        node = self._shards.nodes[task.index]
        self.misses += self._shards.roles[node] == ANCHOR
        shown = self._shards.roles[node] + self._shards.digest(node)
        return sha256(self._prefix + encode(shown)).digest()

    def recall(self, task: Task, entry: bytes) -> Outcome:
        line, _, data = entry.partition(b"\n")
        node, result = self._shards.nodes[task.index], Compiled.from_bytes(data)
        if moved := node.line - int(line):
            for number, each in enumerate(result.fragments):
                text = PLACE.sub(lambda x: f"{x[1]}{int(x[2]) + moved}", each.text)
                result.fragments[number] = each._replace(text=text)
        if self._shards.roles[node] == ANCHOR:
            self.hits, self.misses = self.hits + 1, self.misses - 1
        return Outcome(task.index, Replaced(result))

    def _entry(self, outcome: Outcome) -> bytes | None:
        node, result = self._shards.nodes[outcome.index], result_of(outcome)
        if self._shards.call.output.debug_info:
            # Only the task's own lines move with it, and only in its own text.
            own = range(node.line, node.line + node.text.count("\n") + 1)
            added = [each.fragment for each in result.made or ()]
            fixed = [x[2] for each in result.fragments + added for x in each.definitions.values()]
            lines = {int(x[2]) for each in result.fragments for x in PLACE.finditer(each.text)}
            if not lines.issubset(own) or any(
                PLACEHOLDER in x for x in fixed + [x.text for x in added]
            ):
                return None
        return b"%d\n%b" % (node.line, result.to_bytes())

    def confirm(self, task: Task, computed: Outcome, entry: bytes | None, earlier: bytes) -> bool:
        old = Compiled.from_bytes(earlier.partition(b"\n")[2])
        if not computed.ok or _essence(old) == _essence(result_of(computed)):
            return True
        problem = f"the cached result of {self._title} differs from a new one"
        fault = lost(self._shards.nodes[task.index], self._shards.source, problem)
        computed.result = Failed(problem, Replaced(fault), True)
        return False


def _essence(result: Compiled) -> str:
    """A result without what depends on its shard: lines, and names of values and added symbols."""
    names: dict[str, str] = {}
    text = PLACE.sub("", "".join([each.text for each in result.fragments]))
    words = "|".join([r"%\w+", *[f"@{re.escape(name)}\\b" for name in result.needs]])
    return re.sub(words, lambda found: names.setdefault(found[0], f"%{len(names)}"), text)

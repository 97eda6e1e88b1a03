"""Keys and entries for what the tool makes of each operation.

An edit moves all the functions below it, so a key leaves out where its function stands whenever
the result does not depend on that, or can be moved with it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from hashlib import sha256

from ...ir.attributes.base import quote
from ..work.results import Outcome
from ..work.tasks import Task
from .process import encode
from .sharded import Made, Shards, outcome_of, result_of
from .tool import facts_of, file_digest

_FORMAT = "native 2"  # of entries, and of what a shard shows an operation


class ShardMemo:
    def __init__(self, shards: Shards, title: str) -> None:
        self.hits = self.misses = 0
        self._shards = shards
        self._title = title
        self._items = shards.sharder.layout.items
        call, source = shards.call, shards.source
        arguments = [word for word in call.arguments() if word != "--mlir-timing"]
        # An option may name a file for the pass to read.
        words = {word for each in arguments for word in re.split(r"[=,{}()\s\"']+", each)}
        files = [file_digest(word) for word in sorted(words) if os.path.isfile(word)]
        self._file = quote(source.filename)
        self._line = re.compile(rf"{re.escape(self._file)}:(\d+)")
        # In the user's text, a location is where an operation stands. In ours it is written out.
        gets_lines = call.output.debug_info and not source.is_carried
        self._is_fixed = gets_lines and self._file in source.text
        self._moves_lines = gets_lines and not self._is_fixed
        self._ignores_lines = source.is_carried and not call.output.debug_info
        frame = shards.sharder.layout.frame[:1]
        place = [self._file, *[str(part.line) for part in frame]] if gets_lines else []
        facts = [_FORMAT, facts_of(call.tool).identity(), *place, *arguments, *files]
        self._prefix = sha256(encode("\0".join(facts))).digest()

    def key(self, task: Task) -> bytes:
        shown = self._shards.sharder.digest(task.index, self._line if self._ignores_lines else None)
        line = self._items[task.index].line if self._is_fixed else 0
        return sha256(b"%b%b%d" % (self._prefix, shown, line)).digest()

    def recall(self, task: Task, entry: bytes) -> Outcome | None:
        line, _, data = entry.partition(b"\n")
        made, moved = Made.from_bytes(data), self._items[task.index].line - int(line)
        if self._moves_lines and moved:
            if any(self._file in each for each in made.piece.aliases.values()):
                return None  # their names come from their text
            text = self._line.sub(lambda x: f"{self._file}:{int(x[1]) + moved}", made.piece.text)
            made = made._replace(piece=made.piece._replace(text=text))
        return outcome_of(task.index, made)

    def early_entry(self, outcome: Outcome) -> bytes | None:
        return None

    def entries(self, computed: list[Outcome], recalled: list[Outcome]) -> dict[int, bytes]:
        results = [(outcome.index, result_of(outcome)) for outcome in computed]
        return {
            index: b"%d\n%b" % (self._items[index].line, made.to_bytes())
            for index, made in results
            if isinstance(made, Made) and self._can_keep(index, made)
        }

    def _can_keep(self, index: int, made: Made) -> bool:
        """Whether it holds no line number that the key does not settle."""
        texts = [made.piece.text, *made.piece.aliases.values()]
        if self._ignores_lines:
            name = self._file[1:-1].rpartition("/")[2]
            return not made.messages and not any(name in text for text in texts)
        if self._moves_lines or self._is_fixed:
            item = self._items[index]
            own = range(item.line, item.line + item.text.count("\n") + 1)
            lines = {line for text in texts for line in self._line.findall(text)}
            return all(int(line) in own or (self._is_fixed and line in item.text) for line in lines)
        return True

    def confirm(self, task: Task, computed: Outcome, entry: bytes | None, earlier: bytes) -> bool:
        recalled = self.recall(task, earlier)
        old, new = recalled and result_of(recalled), result_of(computed)
        if not isinstance(old, Made) or not isinstance(new, Made):
            return True
        if _renumbered(old.piece.text) == _renumbered(new.piece.text):
            return True
        problem = f"the cached result of {self._title} differs from a new one"
        computed.result = outcome_of(task.index, self._shards.lost(task.index, problem)).result
        return False

    def report(self, hits: int, log: Callable[[str], None]) -> None:
        self.hits, self.misses = hits, len(self._items) - hits
        log(f"cache: {self._title}: {self.hits} hits, {self.misses} misses")


def _renumbered(text: str) -> str:
    """In generic form, the names of values depend on the shard."""
    names: dict[str, str] = {}
    return re.sub(r"%\w+", lambda found: names.setdefault(found[0], f"%{len(names)}"), text)

"""Finding the function and the pass behind a crash, and the file that repeats it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ...ir import Diagnostic, FileLocation
from ...ir.diagnostics import shorten
from ...ir.outline.reader import Node, OutlineError
from ..programs import Running, decode, describe_end
from .calls import LOCATED, Answer, Call, Input, renamed
from .segments import BYTECODE
from .shards import HOLDER, Shards, split

_OWN_LOCATION = re.compile(r'loc\("([^"\\]*)":(\d+):(\d+)\)$')
_WAYS = 8


class Fault(NamedTuple):
    """A call that went wrong, narrowed down as far as it goes."""

    problem: str  # a whole sentence
    place: tuple[str, int, int]
    culprit: str = ""  # the pass and the operation
    said: str = ""  # by the tool
    text: str = ""  # with `pipeline`, it repeats the fault
    pipeline: str = ""

    @property
    def location(self) -> FileLocation:
        return FileLocation.get(*self.place)

    def diagnostic(self, notes: list[str]) -> Diagnostic:
        said = [f"the tool said:\n{self.said}"] if self.said else []
        made = [Diagnostic("note", text, self.location) for text in said + notes]
        return Diagnostic("error", self.problem, self.location, made)


def subject(node: Node | None, filename: str) -> tuple[str, tuple[str, int, int]]:
    """What to call an operation, and where the user has it."""
    if node is None or node.parent is None:
        return "the module", (filename, 0, 0)
    what = f"'{node.name}'" + (f" @{node.symbol}" if node.symbol else "")
    if found := _OWN_LOCATION.search(node.text, max(node.text.rfind("loc("), 0)):
        return what, (found[1], int(found[2]), int(found[3]))
    return what, (filename, node.line, len(node.text) - len(node.text.lstrip()) + 1)


def lost(node: Node, source: Input, problem: str) -> Fault:
    """A fault that is not the tool's own, and that no file repeats."""
    what, place = subject(node, source.filename)
    return Fault(f"on {what}: {problem}", place)


def find_fault(call: Call, source: Input, answer: Answer) -> Fault:
    """Narrow down what went wrong on a whole module, to one function if one alone repeats it."""
    running = Running()

    def search(own: Sequence[Node]) -> Fault | None:
        for part in split(own, _WAYS):
            shard = shards.shard(part, True)
            tried = call.serial.run(shard.input, running)
            if tried.ir is None and tried.finished.status == answer.finished.status:
                if len(part) == 1:
                    return blame(call, shard.input, tried, part[0], running)
                if (found := search(part)) is not None:
                    return found
        return None

    with suppress(OutlineError):
        shards = Shards(call, source)
        if found := search([x for x, role in shards.roles.items() if role != HOLDER]):
            return found
    return blame(call, source, answer, None, running)


def blame(call: Call, source: Input, answer: Answer, node: Node | None, running: Running) -> Fault:
    """Run ever more of the passes, until the call ends as it did in `answer`."""
    steps, text = call.steps, source.data
    failing = steps[-1:]
    for count in range(len(steps)):
        tried = call.serial._replace(steps=steps[:count], hand_over=LOCATED).run(source, running)
        if tried.ir is None:
            failing = steps[max(count - 1, 0) : count]
            break
        text = tried.ir if count else text  # what the next pass is given
    what, place = subject(node, source.filename)
    if failing:
        during, culprit = f"in pass '{failing[0].name}' on {what}", f"`{failing[0].name}` on {what}"
    else:
        names = ",".join([step.name for step in steps])
        during = culprit = f"on {what}, even without " + (f"'{names}'" if names else "passes")
    finished = answer.finished
    said = finished.stderr + (finished.stdout[:400] if not finished.status else "")
    if not text.startswith(BYTECODE):
        text = re.sub(rb"\n{3,}", b"\n\n", renamed(text, source)).lstrip(b"\n")
    problem = f"'{call.tool.program}' {describe_end(finished, call.timeout)} {during}"
    pipeline = call._replace(steps=failing or steps).pipeline
    return Fault(problem, place, culprit, shorten(said.strip()), decode(text), pipeline)

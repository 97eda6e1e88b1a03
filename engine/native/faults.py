"""Finding the pass behind a crash, and the file that repeats it."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...ir import Diagnostic, FileLocation
from ...ir.diagnostics import shorten
from .calls import BYTECODE, CARRIED, INPUT, Answer, Call, Text
from .cutting import Part
from .process import Running, describe_end

_OWN_LOCATION = re.compile(r'loc\("([^"\\]*)":(\d+):(\d+)\)$')


class Fault(NamedTuple):
    """A call that went wrong, narrowed down as far as it goes."""

    problem: str  # a whole sentence
    culprit: str  # the pass and the operation
    said: str  # by the tool
    place: tuple[str, int, int]
    text: str  # with `pipeline`, it repeats the fault
    pipeline: str

    @property
    def location(self) -> FileLocation:
        return FileLocation.get(*self.place)

    def diagnostic(self, notes: list[str]) -> Diagnostic:
        said = [f"the tool said:\n{self.said}"] if self.said else []
        made = [Diagnostic("note", text, self.location) for text in said + notes]
        return Diagnostic("error", self.problem, self.location, made)


def subject(item: Part | None, filename: str) -> tuple[str, tuple[str, int, int]]:
    """What to call an operation, and where the user has it."""
    if item is None:
        return "the module", (filename, 0, 0)
    what = f"'{item.op}'" + (f" @{item.name}" if item.name else "")
    if found := _OWN_LOCATION.search(item.text, max(item.text.rfind("loc("), 0)):
        return what, (found[1], int(found[2]), int(found[3]))
    return what, (filename, item.line, len(item.text) - len(item.text.lstrip()) + 1)


def blame(call: Call, source: Text, answer: Answer, item: Part | None, running: Running) -> Fault:
    """Run ever more of the passes, until the call ends as it did in `answer`."""
    steps, texts = call.steps, list[str]()
    quiet = call.serial._replace(is_final=False)
    failing = steps[-1:]
    for count in range(len(steps)):
        tried = quiet._replace(steps=steps[:count], output=CARRIED).on_whole(source, running)
        if tried.ir is None:
            failing = steps[max(count - 1, 0) : count]
            break
        texts.append(tried.ir if count else source.text)
    # The last text that was read and printed well is the one that the failing pass was given.
    text = texts[-1] if texts else source.text
    what, place = subject(item, source.filename)
    if failing:
        during, culprit = f"in pass '{failing[0].name}' on {what}", f"`{failing[0].name}` on {what}"
    else:
        names = ",".join([step.name for step in steps])
        during = culprit = f"on {what}, even without " + (f"'{names}'" if names else "passes")
    end = describe_end(answer.finished, call.timeout)
    said = answer.finished.stderr + (
        answer.finished.stdout[:400] if not answer.finished.status else ""
    )
    return Fault(
        f"'{call.tool.program}' {end} {during}",
        culprit,
        shorten(said.replace(INPUT, source.filename).strip()),
        place,
        text if text.startswith(BYTECODE) else re.sub(r"\n{3,}", "\n\n", text).lstrip("\n"),
        call._replace(steps=failing or steps).pipeline,
    )

"""Running a case, and telling in which way it fails."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from ...ir.utf8 import decode, encode
from ..programs import Check, Ending, Programs, scratch_folder
from .cases import Nest

_ERROR = re.compile(r"(?:^|: )error: (.*)", re.MULTILINE)
_PLACE = re.compile(r"input\.mlir:(\d+):\d+: error: ")
_ABORT = re.compile(r"(Assertion .* failed|LLVM ERROR: .*|UNREACHABLE executed.*)")
# What changes as an input shrinks: places, the names of values, blocks and symbols, and numbers.
_PASSING = re.compile(r"""\S*:\d+:\d+|loc\(.*\)|[%^@](?:"[^"]*"|[\w$.#-]+)|\b0x\w+|\b\d+\b""")


class Outcome(NamedTuple):
    """How a case ends. Two fail in the same way if their `kind`s are equal."""

    kind: tuple[object, ...]
    summary: str
    is_success: bool = False
    line: int = 0
    """The line of the input that the first error points at, if any."""


def _failure(ending: Ending) -> Outcome:
    found = [pattern.search(ending.printed) for pattern in (_ERROR, _ABORT)]
    said = [match[1] for match in found if match is not None]
    if not said and ending.status is not None and ending.status > 0:
        said = ending.printed.strip().splitlines()[-1:]
    kind = (ending.status, *[_PASSING.sub("_", line) for line in said])
    place = _PLACE.search(ending.printed)
    summary = ": ".join([f"nestpass-opt {ending}", *said])
    return Outcome(kind, summary, line=0 if place is None else int(place[1]))


class Runner:
    """Runs each case in a process of its own, which may crash or hang."""

    def __init__(self, programs: Programs, flags: Sequence[str], check: Check | None) -> None:
        self.flags = flags
        self.timeout: float | None = None
        self._programs = programs
        self._check = check

    def run(self, text: str, pipeline: Nest) -> Outcome:
        with scratch_folder() as folder:
            ending, input, output = self._compile(folder, text, [*self.flags, *pipeline.flags])
            if ending.status != 0:
                return _failure(ending)
            if self._check is None:
                return Outcome((), "the pipeline succeeds", is_success=True)
            ending = self._check.run(self._programs, output, input, self.timeout)
            return Outcome(("test", ending.status), f"the test {ending}")

    def reprint(self, text: str, printing: Sequence[str]) -> tuple[Ending, str]:
        """Read and print an input with no passes, for syntax that only a native tool knows."""
        flags = [*[each for each in self.flags if "emit-bytecode" not in each], *printing]
        with scratch_folder() as folder:
            ending, _, output = self._compile(folder, text, flags)
            if ending.status != 0:
                return ending, ""
            with open(output, "rb") as file:
                return ending, decode(file.read())

    def _compile(self, folder: str, text: str, flags: Sequence[str]) -> tuple[Ending, str, str]:
        input, output = os.path.join(folder, "input.mlir"), os.path.join(folder, "output.mlir")
        with open(input, "wb") as file:
            file.write(encode(text))
        # `-P` keeps the current directory off the path, as it is for the `nestpass-opt` script.
        command = [sys.executable, "-P", "-m", "nestpass.cli", input, "-o", output]
        # What a crash leaves in the temporary directory then goes with the folder.
        variables = {"TMPDIR": folder}
        ending = self._programs.run([*command, *flags], self.timeout, variables=variables)
        return ending, input, output

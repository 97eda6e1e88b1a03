"""One call of the tool: its command line, and its answer told apart from what else it says."""

from __future__ import annotations

import os
import re
from itertools import groupby
from typing import NamedTuple

from ...ir import PrintOptions
from ...ir.attributes.base import quote
from .process import Finished, Running, decode, encode
from .tool import NativeTool, facts_of

INPUT = "/dev/./stdin"
"""How the tool is told to read our text. No user's location has this name."""

BYTECODE = decode(b"ML\xefR")
CARRIED = PrintOptions(generic=True, debug_info=True)
"""The form that loses nothing and that anyone can read: for IR on its way to another pass."""

_NO_THREADS = "--mlir-disable-threading"
_PRINTING = {
    "generic": "print-op-generic",
    "debug_info": "print-debuginfo",
    "local_scope": "print-local-scope",
    "skip_regions": "print-skip-regions",
    "unique_ids": "print-unique-ssa-ids",
    "assume_verified": "print-assume-verified",
    "hex_above": "print-elementsattrs-with-hex-if-larger",
    "elide_above": "elide-elementsattrs-if-larger",
    "elide_resources_above": "elide-resource-strings-if-larger",
    "pretty_debug_info": "pretty-debuginfo",
    "value_users": "print-value-users",
    "name_locations": "use-nameloc-as-prefix",
}
# The first characters of the lines of a module that are not indented.
_OUTLINE = re.compile(r'[#!]*(?:m|"\^?)\}[#!]*(?:\{#)?')
_ENDING = r"(?:^|\n)(?:[}#!%\"]|module|\w+\.\w).*\n\n?\Z"


class Step(NamedTuple):
    """One of the tool's passes or pipelines, and the nested managers that it stands in."""

    name: str
    options: str = ""
    nests: tuple[tuple[str, int], ...] = ()  # each one's anchor, and what tells it from the next
    is_flag: bool = False  # named as `--name`, so that the tool nests it as it sees fit

    @property
    def flag(self) -> str:
        return f"--{self.name}={self.options}" if self.options else f"--{self.name}"

    @property
    def text(self) -> str:
        return f"{self.name}{{{self.options}}}" if self.options else self.name


def expansion_of(tool: NativeTool, step: Step) -> list[str]:
    """The text of each entry that a step adds to a module's pipeline."""
    words = [step.flag if step.is_flag else f"--pass-pipeline=builtin.module({step.text})"]
    rows = facts_of(tool).expansion([*tool.flags, *words]).splitlines()[2:-1]
    entries: list[str] = []
    for row in rows:
        if re.match(r"  \w", row) or not entries:
            entries.append("")
        entries[-1] += row.strip()
    return [entry.removesuffix(",") for entry in entries]


def written(tool: NativeTool, step: Step) -> str:
    """A step as pipeline text, which has no implicit nesting."""
    entries = expansion_of(tool, step) if step.is_flag else []
    if len(entries) == 1 and (
        nest := re.match(rf"([\w.$]+)\({re.escape(step.name)}[{{)]", entries[0])
    ):
        return f"{nest[1]}({step.text})"
    is_itself = len(entries) == 1 and entries[0].partition("{")[0] == step.name
    return step.text if is_itself or not entries else ",".join(entries)


def _pipeline(tool: NativeTool, steps: list[Step], depth: int) -> str:
    entries = []
    for nest, group in groupby(steps, lambda step: step.nests[depth : depth + 1]):
        if nest:
            entries.append(f"{nest[0][0]}({_pipeline(tool, list(group), depth + 1)})")
        else:
            entries += [written(tool, step) for step in group]
    return ",".join(entries)


class Text(NamedTuple):
    """IR for the tool, and the file that it stands for."""

    text: str
    filename: str
    first_line: int = 1
    is_carried: bool = False  # printed by the tool or by us, rather than the user's own


class Answer(NamedTuple):
    finished: Finished
    ir: str | None  # `None` unless all went well
    chatter: str = ""  # what passes wrote to standard output

    @property
    def is_fault(self) -> bool:
        """Whether the tool itself went wrong, rather than refusing its input."""
        return self.ir is None and self.finished.status != 1


class Call(NamedTuple):
    """All of a call but its input."""

    tool: NativeTool
    steps: tuple[Step, ...]
    output: PrintOptions
    settings: tuple[str, ...] = ()
    root: str = "builtin.module"
    timeout: float | None = None
    is_final: bool = True  # whether the result is for the user, and so may be bytecode
    shown: PrintOptions = PrintOptions()  # how the user wants to see operations

    @property
    def pipeline(self) -> str:
        return f"{self.root}({_pipeline(self.tool, list(self.steps), 0)})"

    @property
    def emits_bytecode(self) -> bool:
        return self.is_final and any(_is_bytecode_flag(x) for x in self.tool.flags)

    @property
    def serial(self) -> Call:
        """The same, with the tool's threads off."""
        return self._replace(settings=tuple(dict.fromkeys([*self.settings, _NO_THREADS])))

    def arguments(self) -> list[str]:
        if all(step.is_flag for step in self.steps):
            passes = [step.flag for step in self.steps]
        else:
            passes = [f"--pass-pipeline={self.pipeline}"]
        printing = [
            f"--mlir-{flag}" if value is True else f"--mlir-{flag}={value}"
            for field, flag in _PRINTING.items()
            if (value := getattr(self.output, field)) != PrintOptions._field_defaults[field]
        ]
        own = [x for x in self.tool.flags if self.is_final or "bytecode" not in x.partition("=")[0]]
        return [*own, *self.settings, *printing, *passes]

    def on_shard(self, text: str, running: Running) -> Answer:
        """The tool's threads stay off, as they would compete with our workers."""
        return self.serial._run([INPUT], text, running)

    def on_whole(self, source: Text, running: Running) -> Answer:
        """The answer names the user's file, as if the tool had read that."""
        text = "\n" * (source.first_line - 1) + source.text
        if source.filename == "<stdin>" or _holds(source.filename, text):
            name = "-" if source.filename == "<stdin>" else source.filename
            return self._run([name], text, running)
        answer = self._run([INPUT], text, running)
        stderr = answer.finished.stderr.replace(INPUT, source.filename)
        ir = answer.ir and (
            answer.ir if self.emits_bytecode else renamed(answer.ir, source.filename)
        )
        return Answer(answer.finished._replace(stderr=stderr), ir, answer.chatter)

    def _run(self, words: list[str], text: str, running: Running) -> Answer:
        run = facts_of(self.tool).run
        finished = run([*words, *self.arguments()], text, self.timeout, None, running)
        if finished.status != 0:
            return Answer(finished, None, finished.stdout if finished.status == 1 else "")
        if self._is_ir_alone(finished.stdout):
            return Answer(finished, finished.stdout)
        # Either a pass has printed something, or the tool is broken.
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="nestpass-") as folder:
            path = os.path.join(folder, "output")
            finished = run(
                [*words, *self.serial.arguments(), "-o", path], text, self.timeout, None, running
            )
            ir = ""
            if finished.status == 0 and os.path.isfile(path):
                with open(path, "rb") as file:
                    ir = decode(file.read())
        is_ir = (
            ir.startswith(BYTECODE) if self.emits_bytecode else re.search(_ENDING, ir[-100_000:])
        )
        return Answer(finished, ir, finished.stdout) if is_ir else Answer(finished, None)

    def _is_ir_alone(self, text: str) -> bool:
        if self.emits_bytecode:
            return text.startswith(BYTECODE)
        outline = text[:1] + "".join(re.findall(r"\n([^ \n])", text))
        return (
            text.endswith("\n" if self.output.local_scope else "\n\n")
            and _OUTLINE.fullmatch(outline) is not None
        )


def _is_bytecode_flag(flag: str) -> bool:
    return flag.lstrip("-") in ("emit-bytecode", "emit-bytecode=true", "emit-bytecode=1")


def renamed(ir: str, filename: str) -> str:
    return ir.replace(INPUT, quote(filename)[1:-1])


def _holds(path: str, text: str) -> bool:
    """Whether the tool can read the very file. Bytecode and some passes embed its name."""
    if path.startswith(("-", "@", "/dev/", "/proc/")) or "\0" in path or not os.path.isfile(path):
        return False
    data = encode(text)
    if os.path.getsize(path) != len(data) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return file.read() == data

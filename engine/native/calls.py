"""One call of the tool, in which passes see the user's file name, lines and print flags."""

from __future__ import annotations

import os
from typing import NamedTuple

from ...ir import PrintOptions
from ...ir.attributes.base import quote
from ..errors import PipelineError
from .listed import ignores_locations
from .process import Finished, Running, decode, encode, path_of, scratch_file
from .segments import BYTECODE
from .steps import MODULE, Step, entries_text, spelled
from .tool import NativeTool, facts_of

PLACEHOLDER = "/dev/./stdin"
"""The name under which the tool reads text that is not the user's file. No pass may see it."""

LOCATED = PrintOptions(generic=True, debug_info=True)
"""The form that spells out every location, and that can be read without the tool's dialects."""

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
# The tool's own flags that concern its passes or its final output, and so no hand-over.
_NOT_FOR_HAND_OVER = ("remark", "mlir-print", "mlir-elide", "mlir-timing", "mlir-pass-stat")


class Input(NamedTuple):
    """IR for the tool, as text or as the bytes of bytecode, and the file that it stands for."""

    data: str | bytes
    filename: str
    first_line: int = 1
    is_printed: bool = False  # by the tool or by us, so that where an operation stands says nothing
    is_shard: bool = False


class Answer(NamedTuple):
    finished: Finished  # its standard output is what passes have printed
    ir: str | bytes | None  # `None` unless all went well
    bytecode: bytes | None = None  # the same IR, with the order of each value's uses

    @property
    def is_fault(self) -> bool:
        """Whether the tool itself went wrong, rather than refusing its input."""
        return self.ir is None and self.finished.status != 1


class Call(NamedTuple):
    """All of a call but its input. Without a form to `hand_over` in, its result is the user's."""

    tool: NativeTool
    steps: tuple[Step, ...]
    shown: PrintOptions = PrintOptions()  # the user's print flags
    hand_over: PrintOptions | None = None
    settings: tuple[str, ...] = ()
    root: str = MODULE
    timeout: float | None = None

    @property
    def title(self) -> str:
        names = ",".join([step.name for step in self.steps])
        return (f"'{names}'" if names else "reading and printing") + f" in {self.tool.program}"

    @property
    def pipeline(self) -> str:
        steps = [each for step in self.steps for each in spelled(self.tool, step)]
        return f"{self.root}({entries_text(steps)})"

    @property
    def output(self) -> PrintOptions:
        return self.shown if self.hand_over is None else self.hand_over

    @property
    def emits_bytecode(self) -> bool:
        asked = {"emit-bytecode", "emit-bytecode=true", "emit-bytecode=1"}
        return self.hand_over is None and any(x.lstrip("-") in asked for x in self.tool.flags)

    @property
    def serial(self) -> Call:
        """The same, with the tool's threads off."""
        return self._replace(settings=tuple(dict.fromkeys([*self.settings, _NO_THREADS])))

    def arguments(self, printing: PrintOptions) -> list[str]:
        if all(step.is_flag for step in self.steps):
            passes = [step.flag for step in self.steps]
        elif unsafe := [step.flag for step in self.steps if step.is_flag and not step.has_text]:
            raise PipelineError(f"the options of {unsafe[0]} cannot be written in a pipeline")
        else:
            passes = [f"--pass-pipeline={self.pipeline}"]
        flags = [*self.tool.flags, *self.settings]
        if self.hand_over is not None:
            dropped = () if self.steps else _NOT_FOR_HAND_OVER
            flags = [x for x in flags if "bytecode" not in x.partition("=")[0]]
            flags = [x for x in flags if "op-on-diag" in x or not x.lstrip("-").startswith(dropped)]
        flags += [
            f"--mlir-{flag}" if value is True else f"--mlir-{flag}={value}"
            for field, flag in _PRINTING.items()
            if (value := getattr(printing, field)) != PrintOptions._field_defaults[field]
        ]
        return [*flags, *passes]

    def run(self, source: Input, running: Running, may_reprint: bool = True) -> Answer:
        """The passes run once. Calls without passes put locations in before, and print after.

        What a shard gives may still name `PLACEHOLDER` in its locations: see `renamed`.
        """
        is_blind = source.is_shard and ignores_locations(self.tool, self.steps)
        name = PLACEHOLDER if is_blind else _name_for(source)
        reprints = bool(self.steps) and self.output != self.shown and not is_blind
        # MLIR's bytecode can split one `distinct` attribute into several.
        reprints = reprints and may_reprint and not _has_distinct(source.data)
        given, said = source, ""
        if name == PLACEHOLDER and not source.is_printed and isinstance(source.data, str):
            if reprints or self.emits_bytecode or not ignores_locations(self.tool, self.steps):
                first = self._bare(LOCATED).run(source._replace(is_shard=False), running)
                if first.ir is None:
                    return first
                source = source._replace(data=first.ir, first_line=1, is_printed=True)
                said = first.finished.stderr
        flags = self.arguments(self.shown if reprints else self.output)
        answer = self._once([*flags, *["--emit-bytecode"] * reprints], name, source, running)
        finished, ir, bytecode = answer
        if reprints and ir is not None:
            last = self._bare(self.output).run(Input(ir, source.filename, 1, True), running)
            if last.ir is None or _has_distinct(last.ir):
                return self.run(given, running, False)
            bytecode, ir = ir if isinstance(ir, bytes) else None, last.ir
        if isinstance(ir, str) and not source.is_shard:
            ir = renamed(ir, source)
        said += finished.stderr.replace(PLACEHOLDER, source.filename)
        return Answer(finished._replace(stderr=said), ir, bytecode)

    def _bare(self, output: PrintOptions) -> Call:
        return self._replace(steps=(), hand_over=output)

    def _once(self, flags: list[str], name: str, source: Input, running: Running) -> Answer:
        data = source.data if name in ("-", PLACEHOLDER) else b""
        if isinstance(data, str):
            data = "\n" * (source.first_line - 1) + data
        with scratch_file() as output:
            words = [name, *flags, "-o", path_of(output)]
            finished = facts_of(self.tool).run(words, data, self.timeout, None, running)
            ir = output.read() if finished.status == 0 else b""
        return Answer(finished, ir if ir.startswith(BYTECODE) else decode(ir) or None)


def renamed(text: str, source: Input) -> str:
    """The text with the user's file in its locations, in place of `PLACEHOLDER`."""
    if source.first_line > 1 and isinstance(source.data, str):
        # The implicit module of a later part of a split file stands where its marker ends.
        column = len(source.data[:200]) - len(source.data[:200].lstrip(" ")) + 1
        text = text.replace(f'{PLACEHOLDER}":0:0', f'{PLACEHOLDER}":{source.first_line}:{column}')
    return text.replace(PLACEHOLDER, quote(source.filename)[1:-1])


def _has_distinct(ir: str | bytes) -> bool:
    return isinstance(ir, str) and "distinct[" in ir


def _name_for(source: Input) -> str:
    """The user's own name for the input, if the tool can be made to read it by that."""
    path = source.filename
    if source.is_printed or source.first_line > 1:
        return PLACEHOLDER
    if path == "<stdin>":
        return "-"
    if path.startswith(("-", "@", "/dev/", "/proc/")) or "\0" in path or not os.path.isfile(path):
        return PLACEHOLDER
    if os.path.getsize(path) < len(source.data) or not os.access(path, os.R_OK):
        return PLACEHOLDER
    with open(path, "rb") as file:
        for start in range(0, len(source.data), 1 << 20):
            piece = encode(source.data[start : start + (1 << 20)])
            if file.read(len(piece)) != piece:
                return PLACEHOLDER
        return PLACEHOLDER if file.read(1) else path

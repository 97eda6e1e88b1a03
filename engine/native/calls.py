"""One call of the tool, in which passes see the user's file name, lines and print flags."""

from __future__ import annotations

import os
from typing import NamedTuple

from ...ir import PrintOptions
from ...ir.attributes.base import quote
from ..errors import PipelineError
from ..programs import Finished, Running, encode, path_of, scratch_file
from .listed import ignores_locations
from .segments import BYTECODE, is_mostly_weights
from .steps import MODULE, Step, entries_text, unopened
from .tool import NativeTool, facts_of

PLACEHOLDER = "/dev/./stdin"
"""The name under which the tool reads text that is not the user's file. No pass may see it."""

LOCATED = PrintOptions(generic=True, debug_info=True)
"""The form that spells out every location, and that can be read without the tool's dialects."""

AS_BYTECODE = PrintOptions(bytecode_version=0)
"""As a hand-over, this stands for the tool's own version of bytecode."""

FOR_PYTHON = LOCATED._replace(elide_resources_above=0)
"""The same, but the data of resources is left out wherever the answer has it as bytecode."""

DISTINCT = b"distinct["

_CHUNK = 1 << 17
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
    """IR for the tool, as text or bytecode, and the file that it stands for."""

    data: bytes
    filename: str
    first_line: int = 1
    # Whether the tool or we printed this text, so that its line numbers are not the user's.
    is_printed: bool = False
    is_shard: bool = False

    @property
    def is_text(self) -> bool:
        return not self.data.startswith(BYTECODE)


class Answer(NamedTuple):
    finished: Finished  # its standard output is what passes have printed
    ir: bytes | None  # `None` unless all went well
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
        steps = [each for step in self.steps for each in unopened(self.tool, step)]
        return f"{self.root}({entries_text(steps)})"

    @property
    def output(self) -> PrintOptions:
        return LOCATED if self.hand_over == FOR_PYTHON else self.hand_over or self.shown

    @property
    def emits_bytecode(self) -> bool:
        asked = {"emit-bytecode", "emit-bytecode=true", "emit-bytecode=1"}
        is_asked = any(x.lstrip("-") in asked for x in self.tool.flags)
        return self.output.bytecode_version is not None or (is_asked and self.hand_over is None)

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
        if printing.bytecode_version is not None:
            version = f"--emit-bytecode-version={printing.bytecode_version}"
            flags += ["--emit-bytecode", *[version] * (self.hand_over is None)]
        return [*flags, *passes]

    def run(self, source: Input, running: Running, may_reprint: bool = True) -> Answer:
        """The passes run once. Calls without passes put locations in before, and print after.

        What a shard gives may still name `PLACEHOLDER` in its locations: see `renamed`.
        """
        is_blind = source.is_shard and ignores_locations(self.tool, self.steps)
        name = PLACEHOLDER if is_blind else _name_for(source)
        may_have_weights = not source.is_text or is_mostly_weights(source.data)
        reprints = (bool(self.steps) and self.output != self.shown and not is_blind) or (
            self.hand_over == FOR_PYTHON and may_have_weights and not source.is_shard
        )
        # MLIR's bytecode can split one `distinct` attribute into several.
        reprints = reprints and may_reprint and not (source.is_text and DISTINCT in source.data)
        given, said = source, ""
        if name == PLACEHOLDER and not source.is_printed and source.is_text:
            if reprints or self.emits_bytecode or not ignores_locations(self.tool, self.steps):
                first = self._bare(LOCATED).run(source._replace(is_shard=False), running)
                if first.ir is None:
                    return first
                source = source._replace(data=first.ir, first_line=1, is_printed=True)
                said = first.finished.stderr
        printing = self.shown._replace(bytecode_version=0) if reprints else self.output
        if reprints and not self.steps and not source.is_text:
            return self._printed(source, name, running)
        finished, ir, bytecode = self._once(printing, name, source, running)
        if reprints and ir is not None:
            _, ir, bytecode = self._printed(Input(ir, source.filename), PLACEHOLDER, running)
            if ir is None or DISTINCT in ir:
                return self.run(given, running, False)
        elif ir is not None and not ir.startswith(BYTECODE) and not source.is_shard:
            ir = renamed(ir, source)
        said += finished.stderr.replace(PLACEHOLDER, source.filename)
        return Answer(finished._replace(stderr=said), ir, bytecode)

    def _bare(self, output: PrintOptions) -> Call:
        return self._replace(steps=(), hand_over=output)

    def _printed(self, bytecode: Input, name: str, running: Running) -> Answer:
        from ...ir.outline.weights import weights_in

        is_elided = self.hand_over == FOR_PYTHON and weights_in(bytecode.data)
        printing = FOR_PYTHON if is_elided else self.output
        finished, ir, _ = self._bare(printing)._once(printing, name, bytecode, running)
        finished = finished._replace(stderr=finished.stderr.replace(PLACEHOLDER, bytecode.filename))
        return Answer(finished, ir, bytecode.data)

    def _once(self, printing: PrintOptions, name: str, source: Input, running: Running) -> Answer:
        data = b"\n" * (source.first_line - 1) + source.data if name in ("-", PLACEHOLDER) else b""
        if name == PLACEHOLDER and not source.is_text:
            from ...ir.outline.weights import mappable

            data = mappable(data)
        with scratch_file() as output:
            words = [name, *self.arguments(printing), "-o", path_of(output)]
            finished = facts_of(self.tool).run(words, data, self.timeout, None, running)
            return Answer(finished, (output.read() or None) if finished.status == 0 else None)


def renamed(text: bytes, source: Input) -> bytes:
    """The text with the user's file in its locations, in place of `PLACEHOLDER`."""
    name = encode(PLACEHOLDER)
    if source.first_line > 1:
        # The implicit module of a later part of a split file stands where its marker ends.
        column = len(source.data[:200]) - len(source.data[:200].lstrip(b" ")) + 1
        text = text.replace(name + b'":0:0', b'%b":%d:%d' % (name, source.first_line, column))
    return text.replace(name, encode(quote(source.filename)[1:-1]))


def _name_for(source: Input) -> str:
    """The user's own name for the input, if the tool can be made to read it by that."""
    path = source.filename
    if source.is_printed or source.first_line > 1:
        return PLACEHOLDER
    if path == "<stdin>":
        return "-"
    if path.startswith(("-", "@", "/dev/", "/proc/")) or "\0" in path or not os.path.isfile(path):
        return PLACEHOLDER
    if os.path.getsize(path) != len(source.data) or not os.access(path, os.R_OK):
        return PLACEHOLDER
    with open(path, "rb") as file:
        starts = range(0, len(source.data), _CHUNK)
        is_same = all(source.data.startswith(file.read(_CHUNK), start) for start in starts)
    return path if is_same else PLACEHOLDER

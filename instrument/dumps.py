"""Printing the IR before and after passes."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from copy import copy
from typing import Self, TextIO
from zlib import crc32

from ..ir import Operation, PrintOptions, traits
from ..ir.body import whole_copy
from ..ir.core import children_of
from ..ir.utf8 import encode
from .anchors import describe_anchor, lineage
from .destination import Destination
from .diffs import diff_ir
from .hooks import Instrumentation, PassRun, PipelineRun

_EVERYTHING = PrintOptions(generic=True, debug_info=True)
_NOT_PLAIN = re.compile(r"[^\w.$-]")
_LONGEST_NAME = 100  # bytes; file systems allow 255 for an operation's name and its symbol


class IRPrinter(Instrumentation):
    """Dumps anchors around passes, in IR order.

    Args:
        before: `True` for every pass, or the names of some.
        after: the same, for dumps after a pass, whether it failed or not.
        only_on_change: leave out the dump after a pass that succeeded and changed nothing.
        only_on_failure: dump after every pass that fails, and after no other.
        module_scope: dump the outermost operation. Passes then run serially.
        file: where to write; by default standard error.
        tree_dir: write each dump to its own file under this directory instead.
        options: how to print.
        functions: dump only the symbols with these names, and the anchors inside them.
        diff: after a pass, show only what it changed, and nothing if it succeeded without a change.
    """

    def __init__(
        self,
        *,
        before: bool | Collection[str] = False,
        after: bool | Collection[str] = False,
        only_on_change: bool = False,
        only_on_failure: bool = False,
        module_scope: bool = False,
        file: TextIO | None = None,
        tree_dir: str | os.PathLike[str] | None = None,
        options: PrintOptions | None = None,
        functions: Collection[str] | None = None,
        diff: bool = False,
    ) -> None:
        self._functions = None if functions is None else _names(functions)
        self._is_diff = diff
        self._before = _selection(before)
        self._after = False if only_on_failure else _selection(after)
        self._after_failure = only_on_failure or self._after
        self._only_on_change = only_on_change and not diff
        self._module_scope = self._reads_finished_bodies = module_scope
        self._options = options or PrintOptions()
        self._has_tree = tree_dir is not None
        if tree_dir is None:
            self._destination = Destination.stream(file)
        else:
            self._destination = Destination(_Tree(os.fspath(tree_dir)).write, os.fspath(tree_dir))
        self._earlier: dict[PassRun, str] = {}

    def split(self) -> Self | None:
        if self._module_scope:
            return None
        twin = copy(self)
        twin._earlier = {}
        return twin

    def before_pass(self, run: PassRun) -> None:
        if self._is_diff and _selects(self._after_failure, run):
            self._earlier[run] = self._text(run.op)
        elif self._only_on_change and _selects(self._after, run):
            self._earlier[run] = self._fingerprint(run.op)
        if _selects(self._before, run):
            self._dump(run, f"Before {run.display_name}", self._text(run.op))

    def after_pass(self, run: PassRun) -> None:
        earlier = self._earlier.pop(run, None)
        if _selects(self._after, run):
            if earlier is None or self._is_diff or earlier != self._fingerprint(run.op):
                self._dump(run, f"After {run.display_name}", self._outcome(run.op, earlier))

    def after_pass_failed(self, run: PassRun) -> None:
        earlier = self._earlier.pop(run, None)
        if _selects(self._after_failure, run):
            text = self._outcome(run.op, earlier) or ("(no change)\n" * bool(earlier))
            self._dump(run, f"After {run.display_name} Failed", text)

    def after_pipeline(self, run: PipelineRun) -> None:
        self._destination.settle(run)

    def _subjects(self, op: Operation) -> list[Operation]:
        """The parts of an anchor that dumps are about."""
        names = self._functions
        if names is None or any(each.symbol_name in names for each in lineage(op)):
            return [op]
        return _named_in(op, names)

    def _fingerprint(self, op: Operation) -> str:
        return "".join(each.to_text(_EVERYTHING) for each in self._subjects(op))

    def _text(self, op: Operation) -> str:
        shown = self._subjects(op)
        if shown and self._module_scope:
            shown = [whole_copy(lineage(op)[0])]
        nested = self._options._replace(local_scope=True)  # which leaves out the resources' data
        return "".join(x.to_text(nested if x.parent_op else self._options) + "\n" for x in shown)

    def _outcome(self, op: Operation, earlier: str | None) -> str:
        return diff_ir(earlier or "", self._text(op)) if self._is_diff else self._text(op)

    def _dump(self, run: PassRun, moment: str, body: str) -> None:
        if not body:
            return
        title = f"IR Dump {moment} ({run.name})"
        if self._module_scope or self._is_diff:
            title += f" ({describe_anchor(run.op)})"
        text = f"// -----// {title} //----- //\n{body}\n"
        if self._has_tree:
            folders = tuple(_folder(each) for each in lineage(run.op))
            self._destination.send((folders, _plain(run.name), text))
        else:
            self._destination.send(text)


def flags_of(printer: IRPrinter, passes: list[str]) -> list[str] | None:
    """The flags that make `mlir-opt` print the same dumps around these passes, if there are any."""
    if printer._has_tree or printer._is_diff or printer._functions is not None:
        return None
    flags = []
    for moment, chosen in (("before", printer._before), ("after", printer._after)):
        if chosen is True:
            flags.append(f"--mlir-print-ir-{moment}-all")
        elif chosen:
            flags += [f"--mlir-print-ir-{moment}={x}" for x in sorted(chosen.intersection(passes))]
    flags += ["--mlir-print-ir-after-failure"] * (printer._after_failure != printer._after)
    if flags:
        flags += ["--mlir-print-ir-after-change"] * printer._only_on_change
        flags += ["--mlir-print-ir-module-scope"] * printer._module_scope
    return flags


def add_dumps(printer: IRPrinter, text: str) -> None:
    printer._destination.send(text)


def _selection(passes: bool | Collection[str]) -> bool | frozenset[str]:
    if isinstance(passes, bool):
        return passes
    return _names(passes)


def _names(names: Collection[str]) -> frozenset[str]:
    return frozenset([names] if isinstance(names, str) else names)


def _named_in(op: Operation, names: frozenset[str]) -> list[Operation]:
    """The symbols with these names in `op` and the tables within it. No other body is opened."""
    if op.symbol_name in names:
        return [op]
    inside = children_of(op) if op.has_trait(traits.SYMBOL_TABLE) else ()
    return [found for each in inside for found in _named_in(each, names)]


def _selects(selection: bool | frozenset[str], run: PassRun) -> bool:
    is_named = selection if isinstance(selection, bool) else run.name in selection
    return is_named and not run.is_adaptor


def _folder(op: Operation) -> str:
    symbol = "no-symbol-name" if op.symbol_name is None else op.symbol_name
    return f"{_plain(op.name.replace('.', '_'))}_{_plain(symbol)}"


def _plain(name: str) -> str:
    """A name as part of one file's name, whatever it holds."""
    data = _NOT_PLAIN.sub("_", name).encode()
    if len(data) > _LONGEST_NAME:
        data = data[: _LONGEST_NAME - 9] + b"-%08x" % crc32(data)
    return data.decode(errors="ignore")


class _Tree:
    """A folder for each anchor. A file's name holds the dump numbers of it and its ancestors."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._numbers: dict[tuple[str, ...], int] = {}

    def write(self, dump: tuple[tuple[str, ...], str, str]) -> None:
        folders, name, text = dump
        self._numbers[folders] = self._numbers.get(folders, -1) + 1
        numbers = [self._numbers.setdefault(folders[: i + 1], 0) for i in range(len(folders))]
        folder = os.path.join(self._root, *folders)
        os.makedirs(folder, exist_ok=True)
        path = os.path.join(folder, f"{'_'.join(map(str, numbers))}_{name}.mlir")
        with open(path, "wb") as file:
            file.write(encode(text))

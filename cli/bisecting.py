"""`--bisect`: the first action after which a command rejects the output.

Actions are numbered as they begin, nested ones too. A trial runs the first N and skips the rest,
so one binary search finds the pass, the function and the rewrite.
"""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from ..engine import Translation
from ..instrument import Action, PassExecution, diff_ir
from ..ir import FileLocation, Operation, Region
from ..ir.utf8 import decode, encode
from .arguments import Arguments, UsageError
from .compilation import Compilation
from .programs import Check, Programs, scratch_folder

# These would have several runs in one trial, or decide about actions or failure themselves.
_CLASHING = (
    "output-dir",
    "split-input-file",
    "verify-diagnostics",
    "mlir-debug-counter",
    "run-reproducer",
    "no-implicit-module",
)


class _Limit:
    """An action handler that runs the first `limit` actions, and describes the last of them."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.count = 0
        self.last: list[str] = []
        self.root: Operation | None = None
        self._passes: list[str] = []

    def __call__(self, action: Action, transform: Callable[[], None]) -> None:
        if isinstance(action, PassExecution) and self.root is None:
            self.root = action.op
        if self.count == self.limit:
            return
        self.count += 1
        if self.count == self.limit:
            self.last = [*self._passes, _describe(action)]
        # An adaptor is not a pass that the user named.
        is_pass = isinstance(action, PassExecution) and bool(action.name)
        if is_pass:
            self._passes.append(_describe(action))
        try:
            transform()
        finally:
            if is_pass:
                self._passes.pop()


def _describe(action: Action) -> str:
    if isinstance(action, PassExecution):
        return f"pass '{action.name}' on {_place(action.op)}"
    ops = [each.parent_op if isinstance(each, Region) else each for each in action.ir]
    places = [_place(each) for each in ops if isinstance(each, Operation)]
    return " on ".join([action.description.replace("`", ""), *places[:1]])


def _place(op: Operation) -> str:
    text, holder, at = f"'{op.name}'", op.parent_op, op.location
    while holder is not None and holder.symbol_name is None:
        holder = holder.parent_op
    if op.symbol_name is not None:
        text += f" @{op.symbol_name}"
    elif holder is not None:
        text += f" in @{holder.symbol_name}"
    if isinstance(at, FileLocation):
        return f"{text} at {at.file}:{at.line}:{at.column}" if at.line else text
    return f"{text} at {at}" if op.has_location else text


class _Trial(NamedTuple):
    actions: _Limit
    output: str
    has_failed: bool
    """Whether the passes failed, so that there was nothing to judge."""
    is_rejected: bool
    verdict: str


class _Search:
    def __init__(self, arguments: Arguments, compilation: Compilation, file: Translation) -> None:
        self._check = Check("bisect", arguments["bisect"])
        self._compilation = compilation
        self._file = file
        self._text = file.load(takes_bytecode=True)
        self.programs = Programs()

    def run(self, folder: str) -> bool:
        self._input, self._output = [os.path.join(folder, x) for x in ("input.mlir", "output.mlir")]
        with open(self._input, "wb") as copy:
            copy.write(encode(self._text))
        good = self._try(0)
        if good.has_failed:
            sys.stderr.write(good.verdict)
            return False
        if good.is_rejected:
            raise UsageError(f"--bisect: before any pass has run, {good.verdict.rstrip()}")
        bad = self._try(sys.maxsize)
        if not bad.is_rejected and not bad.has_failed:
            raise UsageError("--bisect: the command accepts the output of the whole pipeline")
        # Where the whole pipeline succeeds, a part that fails lacks only the passes after it.
        total, failure_counts = bad.actions.count, bad.has_failed
        low, high = 0, total
        while high - low > 1:
            middle = (low + high) // 2
            trial = self._try(middle)
            if trial.is_rejected or (trial.has_failed and failure_counts):
                high, bad = middle, trial
            else:
                low, good = middle, trial
        if not bad.actions.last:
            bad = self._try(high)
        if not bad.actions.last or not (bad.is_rejected or bad.has_failed):
            raise UsageError("--bisect: the same actions gave two different verdicts")
        steps = "".join(f"  {step}\n" for step in bad.actions.last)
        print(f"The first bad action is number {high} of {total}:\n{steps}")
        print(f"{diff_ir(good.output, bad.output)}\nAfter it, ", end="")
        print(f"the passes fail:\n{bad.verdict}" if bad.has_failed else bad.verdict, end="")
        if self._file.output != "-":
            self._file.write(bad.output)
            self._file.save()
        return True

    def _try(self, limit: int) -> _Trial:
        actions, manager = _Limit(limit), self._compilation.manager
        result, said = Translation(self._file.input, self._output), io.StringIO()
        manager.add_action_handler(actions)
        try:
            with redirect_stdout(said), redirect_stderr(said):
                ok = self._compilation.run(self._text, result)
        finally:
            manager.remove_action_handler(actions)
        root, actions.root = actions.root, None
        if not ok:
            left = "" if root is None else root.to_text(self._compilation.options) + "\n"
            return _Trial(actions, left, True, False, said.getvalue())
        result.save()
        with open(self._output, "rb") as file:
            output = decode(file.read())
        ending = self._check.run(self.programs, self._output, self._input, None)
        shown = "".join(line + "\n" for line in ending.printed.splitlines()[-20:])
        verdict = f"the command {ending}{':' if shown else '.'}\n{shown}"
        return _Trial(actions, output, False, ending.status != 0, verdict)


def run_bisection(arguments: Arguments, compilation: Compilation, file: Translation) -> bool:
    for flag in _CLASHING:
        if arguments[flag]:
            raise UsageError(f"--bisect cannot be used with --{flag}")
    search = _Search(arguments, compilation, file)
    try:
        with scratch_folder() as folder, search.programs:
            return search.run(folder)
    except KeyboardInterrupt:
        sys.exit(130)

"""A whole run, on the operation that the user has handed to a pass manager."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from ...instrument.output import CAPTURE, send
from ...ir import BytecodeWriteError, Operation, ParseError, PrintOptions
from ...ir.body import Body, Piece, as_strings, check_aliases, input_error, output_pieces
from ...ir.core import parent_of
from ...ir.core.context import Quoting
from ...ir.core.guards import freeze, thaw
from ...ir.limits import HEADROOM
from ..analyses.manager import AnalysisManager
from ..errors import PassFailure
from .anchor import Anchor
from .join import SymbolChange, declare_all
from .outflow import Outflow
from .runner import Runner
from .stage import Plan

Writer = Callable[[Runner, Anchor, PrintOptions], Sequence[Piece] | None]
"""Makes the pieces of the output once all stages have run, as `print_root` does."""


def run_root(
    runner: Runner,
    op: Operation,
    plan_for: Callable[[Operation], Plan | None],
    output: PrintOptions | None,
    prints_early: bool,
    writer: Writer,
) -> Sequence[Piece]:
    """Return the pieces of the `output`, or raise. If it `prints_early`, the last stage may print.

    All that the run says is held back until the whole input is known to be valid.
    """
    context = op.context
    with Quoting(op), HEADROOM, ExitStack() as stack:
        body = Body(op)
        source = body.open_unreachable()
        outflow = stack.enter_context(Outflow(context, source is not None))
        anchor = Anchor(body, AnalysisManager(op, None, runner.hooks))
        if source is not None:
            stack.enter_context(CAPTURE)

            def on_checked() -> None:
                check_aliases(context, source)
                outflow.release()

            anchor.has_unchecked, anchor.on_checked = True, on_checked
        try:
            pieces = _run_guarded(runner, anchor, plan_for, output, prints_early, writer)
        except ParseError as error:
            raise input_error(context, source, error) if source else error from None
        if pieces is None:
            outflow.release()  # a worker may have died before all the input was checked
            details = "".join(context.format_diagnostic(each) for each in outflow.errors)
            text = f"{runner.first_failure}\n{details}".strip()
            raise PassFailure(text, outflow.errors) from runner.cause
        if runner.idle_notice and not runner.has_found_anchors:
            send("stderr", f"nestpass: warning: {runner.idle_notice}\n")
        return pieces


def _run_guarded(
    runner: Runner,
    anchor: Anchor,
    plan_for: Callable[[Operation], Plan | None],
    output: PrintOptions | None,
    prints_early: bool,
    writer: Writer,
) -> Sequence[Piece] | None:
    """`None` is a failure."""
    body, parent = anchor.body, parent_of(anchor.op)
    freeze(parent)
    body.attach()
    body.guard.enter()
    try:
        plan = plan_for(anchor.op)
        if plan is None:
            runner.planner.read_children(runner, anchor, None)
            return None
        ok = runner.run_pipeline(plan, anchor, "top", output if prints_early else None)
        if ok and output is not None:
            return writer(runner, anchor, output)
    finally:
        body.detach()
        thaw(parent)
        body.join(None)
    symbol_changes = [SymbolChange(anchor.op, 0, anchor.declared)]
    if parent is not None and not declare_all(parent, symbol_changes, None, []):
        return None
    return [] if ok else None


def print_root(runner: Runner, anchor: Anchor, options: PrintOptions) -> list[str] | None:
    pieces = print_pieces(runner, anchor, options)
    return None if pieces is None else list(as_strings(pieces))


def print_pieces(runner: Runner, anchor: Anchor, options: PrintOptions) -> list[Piece] | None:
    """The root as text or bytecode, with its weights still in their blobs."""
    op = anchor.op
    is_valid = anchor.body.summary is not None or runner.verify(anchor, {}, False)
    if is_valid and not runner.planner.read_children(runner, anchor, options):
        return None
    runner.begin("print", op)
    options = options._replace(assume_verified=is_valid or options.assume_verified)
    try:
        return output_pieces(op, options)
    except BytecodeWriteError as error:
        for diagnostic in error.diagnostics:
            runner.context.emit(diagnostic)
        return None
    finally:
        runner.end("print", op)

"""One run of a pass manager that has a tool: where the module is, and what is said about it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ...instrument.output import send
from ...ir import Builder, Context, Diagnostic, FileLocation, Operation, ParseError, PrintOptions
from ...ir.body import Source, take_over
from ...ir.core import prints_op_on_diagnostic
from ...ir.core.context import remember_source
from ..errors import PassFailure
from ..pipeline.container import OpPassManager, passes_in
from ..pipeline.passes import Pass
from ..run.anchor import Anchor
from ..run.root import print_root
from ..run.runner import Runner
from ..run.stage import Stage
from ..stages.lineup import Lineup
from ..work.jobs import Dispatch
from .calls import BYTECODE, CARRIED, Call, Step, Text
from .driver import drive
from .messages import to_events
from .passes import NativePass
from .tool import NativeTool
from .watchers import Watchers
from .whole import Policy, Report, title_of

if TYPE_CHECKING:
    from .exchange import Loaded

_MODULE = "builtin.module"


class Settings(NamedTuple):
    """Those of the pass manager."""

    tool: NativeTool
    dispatch: Dispatch
    policy: Policy
    timeout: float | None
    verify_each: bool
    fail_fast: bool


class Session:
    """While the module is the tool's text, the root operation is an empty stand-in for it."""

    def __init__(
        self, settings: Settings, context: Context, watchers: Watchers, output: PrintOptions | None
    ) -> None:
        self.output = output
        self.ending = "\n"
        """What the command writes after the output."""
        self._has_loaded = False
        self._settings = settings
        self._context = context
        self._watchers = watchers
        self._is_module = True
        self._filename = ""
        self._allows_unregistered = context.allow_unregistered_dialects
        self._input: Text | None = None  # until the tool has read it
        self._loaded: Loaded | None = None
        self._result: str | None = None

    def begin(self, op: Operation) -> Operation:
        self._is_module, place = op.name == _MODULE, op.location.file_location()
        self._filename = self._filename or ("<string>" if place is None else place.file)
        return op

    def read(
        self,
        pipeline: OpPassManager,
        text: str,
        filename: str,
        first_line: int,
        implicit_module: bool,
    ) -> Operation:
        """The operation to run on. Raises `PassFailure` if the tool cannot read the text."""
        source = Text(text.removeprefix("\ufeff"), filename, first_line)
        self._is_module, self._filename = implicit_module, filename
        first = next(passes_in(pipeline), None)
        needs_objects = self._watchers.is_observed or not isinstance(first, NativePass | None)
        is_text = not source.text.startswith(BYTECODE)
        if is_text:
            remember_source(
                self._context, Source(source.text, filename, first_line, implicit_module)
            )
            self._watchers.note_input(source.text)
        if implicit_module and not needs_objects and (is_text or not self._watchers.reproducers):
            self._input = source
            return self.begin(empty_module(self._context, source.filename))
        errors: list[Diagnostic] = []
        with self._watchers.reading():
            carried = self._call((), source, False, errors)
            if carried is not None:
                return self.begin(self._load(carried))
        details = "".join([self._context.format_diagnostic(each) for each in errors])
        raise PassFailure(
            f"{self._settings.tool.program} cannot read it\n{details}".strip(), errors
        )

    @contextmanager
    def blaming_the_tool(self) -> Iterator[None]:
        """What we fail to parse, once the tool has read the input, is the tool's text."""
        try:
            yield
        except (ParseError, PassFailure) as error:
            is_raised_in_a_pass = "raised ParseError" in str(error) and "<output of " in str(error)
            if not self._has_loaded or not (isinstance(error, ParseError) or is_raised_in_a_pass):
                raise
            from .exchange import unreadable

            details = [] if is_raised_in_a_pass else error.diagnostics
            problem = unreadable(details, self._settings.tool.program)
            self._context.emit(problem)
            raise PassFailure(str(problem), [problem]) from None
        finally:
            self._watchers.note_input(None)

    def _load(self, text: str) -> Operation:
        from .exchange import Loaded

        self._has_loaded = True
        self._loaded = Loaded(self._context, text, self._settings.tool.program, self._is_module)
        return self._loaded.op

    def may_print_early(self, lineup: Lineup) -> bool:
        """Whether an adaptor may use up the bodies, and would open none that it need not."""
        if self.output is None or not self._settings.verify_each or self._watchers.keeps_objects:
            return False
        return self._loaded is None or self._loaded.is_all_for(lineup)

    def _text(self, runner: Runner, anchor: Anchor) -> Text | None:
        """The module as it is now."""
        self.begin(anchor.op)
        source, self._input = self._input, None
        if source is not None:
            return source
        aliases = ""
        if self.output is None or self._watchers.keeps_objects:
            pieces: list[str] | None = [anchor.op.to_text(CARRIED)]
        else:
            if self._loaded is not None and self._settings.verify_each:
                aliases = self._loaded.keep_untouched(anchor.op)
            pieces = print_root(runner, anchor, CARRIED)
        return (
            None if pieces is None else Text("".join([aliases, *pieces]), self._filename, 1, True)
        )

    def transformed(
        self, steps: tuple[Step, ...], runner: Runner, anchor: Anchor
    ) -> Operation | None:
        """What the passes make of the module, detached; `None` if they fail."""
        text = self._run(steps, runner, anchor, False)
        return None if text is None else self._load(text)

    def adopt(self, result: Operation, anchor: Anchor) -> None:
        take_over(anchor.op, result)
        anchor.body.note_edit()

    def conclude(self, steps: tuple[Step, ...], runner: Runner, anchor: Anchor) -> bool:
        """Run the last passes, and have the tool print the output."""
        self._result = self._run(steps, runner, anchor, True)
        return self._result is not None

    def write(self, runner: Runner, anchor: Anchor, options: PrintOptions) -> list[str] | None:
        """The output, without the empty line that ends the tool's."""
        runner.begin("print", anchor.op)
        ok = self._result is not None or self.conclude((), runner, anchor)
        runner.end("print", anchor.op)
        text = self._result or ""
        self.ending = "" if text.startswith(BYTECODE) else "\n"
        return [text.removesuffix(self.ending)] if ok else None

    def _run(
        self, steps: tuple[Step, ...], runner: Runner, anchor: Anchor, is_final: bool
    ) -> str | None:
        source = self._text(runner, anchor)
        text = None if source is None else self._call(steps, source, is_final, [])
        if text is None and not runner.first_failure:
            call = Call(self._settings.tool, steps, CARRIED)
            runner.first_failure = f"{title_of(call)} failed"
        return text

    def _call(
        self, steps: tuple[Step, ...], source: Text, is_final: bool, errors: list[Diagnostic]
    ) -> str | None:
        settings, context, watchers = self._settings, self._context, self._watchers
        flags = watchers.flags(steps)
        policy = settings.policy._replace(narrows_failures=watchers.wants_local_reproducer)
        if not settings.verify_each:
            flags.append("--verify-each=false")
        is_about_all = any(x != "--mlir-timing" for x in flags)
        if is_about_all or any(
            x.lstrip("-").startswith(("remark", "mlir-")) for x in settings.tool.flags
        ):
            policy = policy._replace(why_whole="a flag asks about the whole run")
        flags += ["--allow-unregistered-dialect"] * self._allows_unregistered
        flags += ["--mlir-print-op-on-diagnostic=false"] * (not prints_op_on_diagnostic(context))
        flags += ["--no-implicit-module"] * (not self._is_module)
        shown = self.output or PrintOptions()
        root = _MODULE if self._is_module else "any"
        output = shown if is_final else CARRIED
        call = Call(
            settings.tool, steps, output, tuple(flags), root, settings.timeout, is_final, shown
        )
        report = drive(call, source, context, settings.dispatch, policy)
        for event in self._events(report):
            if isinstance(event, str):
                watchers.write(event)
            else:
                errors += [event] * (event.severity == "error")
                context.emit(event)
        watchers.add(report)
        return report.ir

    def _events(self, report: Report) -> Iterator[Diagnostic | str]:
        if report.chatter:
            send("stdout", report.chatter)
        for event in to_events(report.messages):
            yield event
            is_error = not isinstance(event, str) and event.severity == "error"
            if is_error and self._settings.fail_fast and report.ir is None:
                break
        if report.fault is not None:
            notes = self._watchers.keep(report.fault, report.is_mere_failure)
            if not report.is_mere_failure:
                yield report.fault.diagnostic(notes)


def empty_module(context: Context, filename: str) -> Operation:
    module = Builder(context, FileLocation.get(filename, 0, 0)).create(_MODULE, regions=1)
    module.regions[0].add_block()
    return module


class Holder(Protocol):
    """The planner, as its stages know it."""

    session: Session

    def stage(self, step: Pass | list[OpPassManager], context: Context, depth: int) -> Stage: ...

"""One run of a pass manager that has a tool: where the module is, and what is said about it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

from ...instrument.output import send
from ...ir import Builder, Context, Diagnostic, FileLocation, Operation, ParseError, PrintOptions
from ...ir.blobs import Blob
from ...ir.body import Piece, Source, take_over
from ...ir.core import kind_of, prints_op_on_diagnostic
from ...ir.core.context import remember_source
from ...ir.outline.sums import has_new_sums
from ...ir.text.resources import as_chunks
from ...ir.text.source import start_of
from ..errors import PassFailure
from ..pipeline.container import OpPassManager, passes_in
from ..pipeline.passes import OpInfo, Pass
from ..programs import Running, encode
from ..runner.anchor import Anchor
from ..runner.root import print_pieces
from ..runner.runner import Runner
from ..runner.stage import Stage
from ..stages.nested_plans import NestedPlans
from .calls import AS_BYTECODE, DISTINCT, FOR_PYTHON, LOCATED, Call, Input
from .driver import Driver, Policy
from .listed import LOADS_STATE, asks_about_whole_run
from .messages import to_events
from .passes import NativePass
from .segments import BYTECODE
from .steps import MODULE, Step
from .watchers import Watchers

if TYPE_CHECKING:
    from ...ir.outline.loaded import Loaded


_MANY_WEIGHTS = 4_000_000  # bytes; for fewer, digits cost less than one more call


class Session:
    """While the module is the tool's text, the root operation is an empty stand-in for it."""

    def __init__(
        self,
        settings: Policy,
        pipeline: OpPassManager,
        context: Context,
        watchers: Watchers,
        output: PrintOptions | None,
    ) -> None:
        self.output = output
        self.ending = "\n"
        """What the command writes after the output."""
        self._settings = settings
        self._first = next(passes_in(pipeline), None)
        self._context = context
        self._watchers = watchers
        self._is_module = True
        self._filename = ""
        self._allows_unregistered = context.allow_unregistered_dialects
        # The module as the tool last had it, and how often the root had been edited by then.
        self._original: Input | None = None
        self._edits = 0
        self._loaded: Loaded | None = None
        self._state: tuple[Step, ...] = ()  # the passes that each later call must begin with
        # The input and passes that led to `_original` unseen, and so can be part of the next call.
        self._history: tuple[Input, tuple[Step, ...]] | None = None
        self._is_inexact = False  # whether their result may not read back as the same IR
        self._result: bytes | None = None

    def read(self, data: bytes, filename: str, first_line: int, implicit_module: bool) -> Operation:
        """The operation to run on. Raises `PassFailure` if the tool cannot read the text."""
        source = Input(data[start_of(data) :], filename, first_line)
        is_text = source.is_text
        self._is_module, self._filename, self._original = implicit_module, filename, source
        needs_objects = self._watchers.is_observed or not isinstance(self._first, NativePass | None)
        if is_text:
            remember_source(self._context, Source(data, filename, first_line, implicit_module))
            self._watchers.note_input(source.data)
        if implicit_module and not needs_objects and (is_text or not self._watchers.reproducers):
            return empty_module(self._context, filename)
        errors: list[Diagnostic] = []
        with self._watchers.reading():
            driver = self._drive((), source, False)
            self._tell(driver, errors)
            if driver.ir is not None:
                # If reading the input gave diagnostics, it is not reused, or the tool would give
                # them twice.
                self._original = None if driver.messages else source
                return self._load(driver)
        details = "".join([self._context.format_diagnostic(each) for each in errors])
        problem = f"{self._settings.tool.program} cannot read it\n{details}"
        raise PassFailure(problem.strip(), errors)

    @contextmanager
    def blaming_the_tool(self) -> Iterator[None]:
        """Report a parse error as the tool's fault: once it has read the input, we parse only
        its text."""
        try:
            yield
        except (ParseError, PassFailure) as error:
            problem = None if self._loaded is None else self._loaded.complaint(error)
            if problem is None:
                raise
            self._context.emit(problem)
            raise PassFailure(str(problem), [problem]) from None
        finally:
            self._watchers.note_input(None)

    def _load(self, driver: Driver) -> Operation:
        from ...ir.outline.loaded import Loaded

        self._loaded = Loaded(driver.ir or b"", driver.bytecode, self._settings.tool.program)
        return self._loaded.parse(self._context, self._is_module)

    def may_print_early(self, nested: NestedPlans) -> bool:
        """Whether an adaptor may use up the bodies, and would open none that it need not."""
        if self.output is None or not self._settings.verify_each or self._watchers.keeps_objects:
            return False
        closed = [] if self._loaded is None else self._loaded.untouched()
        return all(nested.number_for(kind_of(op)) >= 0 for op in closed)

    def _current(self, runner: Runner, anchor: Anchor) -> Input | None:
        """The module as it is now. Unless Python passes have changed it, we need not print it."""
        op, original, self._original = anchor.op, self._original, None
        self._is_module, place = op.name == MODULE, op.location.file_location()
        self._filename = self._filename or ("<string>" if place is None else place.file)
        if original is not None and anchor.body.guard.edits == self._edits:
            return original
        if self.output is None or self._watchers.keeps_objects:
            return Input(encode(op.to_text(LOCATED)), self._filename, 1, True)
        aliases = ""
        if self._loaded is not None and self._settings.verify_each:
            aliases = self._loaded.keep_untouched(op)
        pieces = print_pieces(runner, anchor, LOCATED)
        return None if pieces is None else self._packed([aliases, *pieces])

    def _packed(self, pieces: Sequence[Piece]) -> Input:
        """Our text as the tool's input: as bytecode, if it is mostly the data of resources."""
        if sum([x.size for x in pieces if isinstance(x, Blob)]) > _MANY_WEIGHTS:
            from ...ir.outline.weights import split_weights, with_weights

            rest, weights = split_weights(pieces)
            text = Input(b"".join(as_chunks(rest)), self._filename, 1, True)
            if weights and DISTINCT not in text.data:
                call = self._new_call((), AS_BYTECODE, [])
                if (bytecode := call.run(text, Running()).ir) is not None:
                    return text._replace(data=with_weights(bytecode, weights))
        return Input(b"".join(as_chunks(pieces)), self._filename, 1, True)

    def transformed(
        self, steps: tuple[Step, ...], runner: Runner, anchor: Anchor
    ) -> Operation | None:
        """What the passes make of the module, detached; `None` if they fail."""
        driver = self._run(steps, runner, anchor, False)
        return None if driver is None else self._load(driver)

    def adopt(self, result: Operation, anchor: Anchor) -> None:
        take_over(anchor.op, result)
        anchor.body.note_edit()
        self._edits = anchor.body.guard.edits

    def conclude(self, steps: tuple[Step, ...], runner: Runner, anchor: Anchor) -> bool:
        """Run the last passes, and have the tool print the output."""
        driver = self._run(steps, runner, anchor, True)
        self._result = None if driver is None else driver.ir
        return self._result is not None

    def write(self, runner: Runner, anchor: Anchor) -> list[Piece] | None:
        """The output, without the empty line that ends the tool's."""
        if self._result is None and not self.conclude((), runner, anchor):
            return None
        data = self._result or b""
        self.ending = "\n" * (data.endswith(b"\n") and not data.startswith(BYTECODE))
        return [iter([memoryview(data)[: len(data) - len(self.ending)]])]

    def _run(
        self, steps: tuple[Step, ...], runner: Runner, anchor: Anchor, is_final: bool
    ) -> Driver | None:
        original, source = self._original, self._current(runner, anchor)
        runner.printer = None  # it has defined its aliases for this text, and would not again
        if source is not None:
            unbroken = None
            if steps and source is original and self._history is not None:
                unbroken = self._history[0], self._history[1] + steps
            steps = self._state + steps if steps else ()
            if unbroken is not None and self._is_inexact:
                (source, steps), unbroken = unbroken, None
            self._state = tuple([step for step in steps if step.name in LOADS_STATE])
            driver = self._drive(steps, source, is_final)
            if driver.ir is None and unbroken is not None:
                # It may have missed what an earlier pass has left in the tool, such as a dialect.
                again = self._drive(unbroken[1], unbroken[0], is_final)
                driver = driver if again.ir is None else again
            self._tell(driver, [])
            if driver.ir is not None:
                self._original = Input(driver.bytecode or driver.ir, source.filename, 1, True)
                self._edits, self._history = -1, None
                is_seen = driver.messages or driver.printed or self._watchers.counts_passes
                if not (is_final or is_seen):
                    self._history = unbroken or (source, steps)
                    self._is_inexact = has_new_sums(source.data, driver.ir)
                return driver
        if not runner.first_failure:
            runner.first_failure = f"{Call(self._settings.tool, steps).title} failed"
        return None

    def _new_call(
        self, steps: tuple[Step, ...], hand_over: PrintOptions | None, flags: list[str]
    ) -> Call:
        tool, timeout = self._settings.tool, self._settings.timeout
        flags += ["--allow-unregistered-dialect"] * self._allows_unregistered
        if not prints_op_on_diagnostic(self._context):
            flags.append("--mlir-print-op-on-diagnostic=false")
        flags += ["--no-implicit-module"] * (not self._is_module)
        shown, root = self.output or PrintOptions(), MODULE if self._is_module else "any"
        return Call(tool, steps, shown, hand_over, tuple(flags), root, timeout)

    def _drive(self, steps: tuple[Step, ...], source: Input, is_final: bool) -> Driver:
        settings, context, watchers = self._settings, self._context, self._watchers
        flags = watchers.flags(steps) + ["--verify-each=false"] * (not settings.verify_each)
        policy = settings._replace(narrows_failures=watchers.wants_local_reproducer)
        if any(x != "--mlir-timing" for x in flags) or asks_about_whole_run(settings.tool):
            policy = policy._replace(why_whole="a flag asks about the whole run")
        driver = Driver(context, policy)
        driver.run(self._new_call(steps, None if is_final else FOR_PYTHON, flags), source)
        return driver

    def _tell(self, driver: Driver, errors: list[Diagnostic]) -> None:
        for event in self._events(driver):
            if isinstance(event, str):
                self._watchers.write(event)
            else:
                errors += [event] * (event.severity == "error")
                self._context.emit(event)
        self._watchers.add(driver)

    def _events(self, driver: Driver) -> Iterator[Diagnostic | str]:
        if driver.printed:
            send("stdout", driver.printed)
        for event in to_events(driver.messages):
            yield event
            is_error = not isinstance(event, str) and event.severity == "error"
            if is_error and self._settings.fail_fast and driver.ir is None:
                break
        if driver.fault is not None:
            notes = self._watchers.keep(driver.fault, driver.is_mere_failure)
            if not driver.is_mere_failure:
                yield driver.fault.diagnostic(notes)


def empty_module(context: Context, filename: str) -> Operation:
    module = Builder(context, FileLocation.get(filename, 0, 0)).create(MODULE, regions=1)
    module.regions[0].add_block()
    return module


class Holder(Protocol):
    """The planner, as its stages know it."""

    session: Session

    def stage(self, step: Pass | list[OpPassManager], context: Context, depth: int) -> Stage: ...


class Wrapper:
    """The base of a stage that runs another in its own way, and looks like that one to hooks."""

    def __init__(self, inner: Stage, planner: Holder) -> None:
        self._inner = inner
        self._planner = planner
        self.name, self.display_name = inner.name, inner.display_name
        self.instance, self.anchors = inner.instance, inner.anchors
        self.takes_unread_input = inner.takes_unread_input

    def accepts(self, info: OpInfo) -> bool:
        return self._inner.accepts(info)

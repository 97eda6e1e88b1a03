"""The top-level pass manager: a pipeline, and the settings and workers that run it."""

from __future__ import annotations

import os
import weakref
from _thread import allocate_lock
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TextIO

from ..instrument import Action, Instrumentation
from ..instrument.actions import Handler
from ..instrument.hooks import reads_finished_bodies
from ..ir import Context, Diagnostic, IRError, Operation, ParseError, PrintOptions, UnknownLocation
from ..ir.attributes.base import require
from ..ir.body import Piece
from ..ir.core import check_live, guard_of, refuse, runs_of
from ..ir.text.writing import fitted_to_input
from .batch.files import Translation, write_output
from .dispatch.placement import Placement
from .errors import PassFailure, PipelineError
from .pipeline.container import (
    ANY,
    OpPassManager,
    fingerprint,
    holding,
    register_dialects,
    split_pipeline,
)
from .run.outflow import replay
from .run.root import run_root
from .run.runner import Runner
from .run.stage import Plan, Prepared
from .stages.planning import StagePlanner
from .work.jobs import Dispatch
from .work.tasks import Seat
from .workers.crew import Crew

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from .native.tool import NativeTool

Driver = Callable[["PassManager", str, Translation], bool]


class PassManager(OpPassManager):
    """A pipeline that can run. It keeps its workers between runs, until it is closed or dropped.

    Args:
        jobs: the number of workers; by default, one for each core.
        executor: `serial`, `thread`, `process`, `dask`, or `auto` to choose for each adaptor.
            Or a `concurrent.futures.Executor` of your own, which is never shut down here.
        scheduler: for `dask`, an address or a `distributed.Client`; by default a local cluster.
        verify_each: verify the anchor after each pass.
        fail_fast: on a failure, cancel the anchors that come later in IR order.
        task_timeout: seconds after which a nested pipeline on one anchor is killed.
        shuffle: a seed that randomizes the order, batching and timing of tasks.
        check: run passes twice, serially, to find those that depend on the order of anchors or
            claim to preserve what they change.
        cache_dir: a directory in which to keep what nested pipelines make of each anchor.
        cache_size: the most megabytes that the cache may take.
        verbose: log through loguru where each adaptor runs, and why.
        progress: called as tasks finish, with the share of the adaptor or batch that is done.
        native: a `*-opt` program, or a `NativeTool`, whose passes the pipeline can name and which
            reads and prints the IR. By default `NESTPASS_NATIVE` names it; `""` is for none.
    """

    def __init__(
        self,
        anchor: str = "builtin.module",
        *,
        jobs: int | None = None,
        executor: str | Executor = "auto",
        scheduler: Any = None,
        verify_each: bool = True,
        fail_fast: bool = False,
        task_timeout: float | None = None,
        shuffle: int | None = None,
        check: bool = False,
        cache_dir: str | os.PathLike[str] | None = None,
        cache_size: float = 1000,
        verbose: bool = False,
        progress: Callable[[float], object] | None = None,
        implicit_nesting: bool = False,
        native: str | os.PathLike[str] | NativeTool | None = None,
    ) -> None:
        super().__init__(anchor, implicit_nesting=implicit_nesting)
        self._crew = Crew(executor, jobs, task_timeout, scheduler)
        if not cache_size > 0:
            raise ValueError(f"the cache size is a positive number, not {cache_size}")
        self._cache_dir = None if cache_dir is None else os.path.abspath(cache_dir)
        self._cache_size = cache_size
        self._verify_each = verify_each
        self._fail_fast = fail_fast
        self._checks = check
        self._has_timeout = task_timeout is not None
        placement = Placement(self._crew, shuffle, verbose, progress)
        self._dispatch = self._chain(placement)
        self._planner = StagePlanner()
        if native := os.environ.get("NESTPASS_NATIVE") if native is None else native:
            from .native.stages import native_planner

            is_cached = cache_dir is not None
            rules = (self._dispatch, is_cached, check, task_timeout, verify_each, fail_fast)
            self._planner = native_planner(self, native, self._crew, placement.log, rules)
        self._seat = Seat()
        self._hooks: list[Instrumentation] = []
        self._handlers: list[tuple[type[Action], Handler]] = []
        self._prepared: Prepared | None = None
        self._fingerprint: tuple[Any, ...] = ()
        # Whether the next run says again what `initialize` said, as that of a new file does.
        self._repeats_initialization = False
        self._running = allocate_lock()
        weakref.finalize(self, self._crew.close)

    def _chain(self, placement: Placement) -> Dispatch:
        dispatch: Dispatch = placement
        if self._checks:
            from .dispatch.checked import Checked

            dispatch = Checked(dispatch)
        if self._cache_dir is not None:
            from .cache.store import Store
            from .dispatch.cached import Cached

            store = Store(self._cache_dir, self._cache_size * 1e6)
            dispatch = Cached(dispatch, store, self._checks, placement.log)
        return dispatch

    @classmethod
    def parse(cls, text: str, **settings: Any) -> Self:
        """Read a whole pipeline. The settings are those of the constructor."""
        anchor, entries = split_pipeline(text)
        return cls(anchor, **settings).add(entries)

    @property
    def jobs(self) -> int:
        """The number of workers: as given, or else one for each core that this process may use."""
        return self._crew.jobs

    def dump(self) -> str:
        return self._planner.dump(self) or super().dump()

    def add_instrumentation(self, instrumentation: Instrumentation) -> None:
        if not isinstance(instrumentation, Instrumentation):
            raise TypeError(f"expected an instance of Instrumentation, not {instrumentation!r}")
        self._hooks.append(instrumentation)

    def remove_instrumentation(self, instrumentation: Instrumentation) -> None:
        self._hooks.remove(instrumentation)

    def add_action_handler(self, handler: Handler, kind: type[Action] = Action) -> None:
        """Offer actions of a kind to `handler(action, transform)`, before older handlers.

        It runs the action by calling `transform()`, skips it by not doing so, or declines by
        returning `NotImplemented`. With a handler, passes run in this process, in IR order.
        """
        self._handlers.append((kind, handler))

    def remove_action_handler(self, handler: Handler) -> None:
        self._handlers = [each for each in self._handlers if each[1] is not handler]

    def run(self, op: Operation) -> None:
        """Run the pipeline on `op`, in place.

        Raises `PassFailure` if a pass fails, and `ParseError` if a lazily parsed body is bad.
        """
        self._run(op, None)

    def compile(self, op: Operation, file: TextIO, options: PrintOptions | None = None) -> None:
        """Run the pipeline and write the result. Workers print too, which uses up `op`'s bodies.

        Nothing is written on a failure. This is the fast way from text to text.
        """
        _check_output(file)
        write_output(file, self._run(op, options or PrintOptions()))

    def compile_text(
        self,
        text: str,
        file: TextIO,
        options: PrintOptions | None = None,
        *,
        context: Context | None = None,
        filename: str = "<string>",
        first_line: int = 1,
        implicit_module: bool = True,
    ) -> None:
        """Read `text` as `Context.parse` does, `compile` it, and write what the command would.

        With a native tool, that reads the text, and its errors in doing so raise `PassFailure`.
        """
        _check_output(file)
        require(text, str, "the text to compile")
        context, options = context or Context(), options or PrintOptions()
        planner = self._planner
        with planner.running(self, context, self._hooks, bool(self._handlers), options):
            op = planner.read(context, text, filename, first_line, implicit_module)
            write_output(file, [*self._run_on(op, options), planner.ending()])

    def compile_files(
        self,
        inputs: Iterable[str | os.PathLike[str]],
        output_dir: str | os.PathLike[str],
        options: PrintOptions | None = None,
        *,
        context: Context | None = None,
        driver: Driver | None = None,
    ) -> list[Translation]:
        """Compile files, and the `.mlir` files under directories, to the same relative paths.

        A failure does not stop the other files: look at each result's `ok`. Raises `FileError`,
        before any work, if outputs would clash.

        Args:
            context: each file gets a context like it, and its handlers get the diagnostics.
            driver: takes the place of parsing and `compile`. A copy of it in each worker is
                called with a clone of this manager, a file's text, and the file to write to.
        """
        from .batch.finding import find_files
        from .batch.job import FileJob

        if isinstance(inputs, (str, os.PathLike)):
            inputs = [inputs]
        files = find_files([os.fspath(each) for each in inputs], os.fspath(output_dir))
        driver = driver or partial(_compile_text, options)
        tool = self._planner.current_tool()
        settings = {"verify_each": self._verify_each, "fail_fast": self._fail_fast, "native": tool}
        cache = {"cache_dir": self._cache_dir, "cache_size": self._cache_size}
        cloner = partial(
            _clone_for_files, holding(self.anchor, self), {**settings, **cache}, driver
        )
        compile = partial(self._compile_file, driver)
        FileJob(context or Context(), compile, cloner, self._why_files_stay, bool(tool)).run(
            files, self._dispatch
        )
        return files

    def _compile_file(self, driver: Driver, text: str, file: Translation) -> bool:
        self._repeats_initialization = True
        try:
            return driver(self, text, file)
        finally:
            self._repeats_initialization = False

    def _why_files_stay(self, shares_files: bool) -> str:
        """Why workers cannot take whole files, if they cannot."""
        if self._hooks or self._handlers:
            return "the manager's instrumentation and action handlers must see each whole run"
        if self._checks:
            return "checking starts processes of its own"
        if self._cache_dir is not None and not shares_files:
            return "the cache is on this machine"
        return "a task timeout applies to each body" if self._has_timeout else ""

    def _run(self, op: Operation, output: PrintOptions | None) -> Sequence[Piece]:
        require(op, Operation, "what passes run on")
        with self._planner.running(self, op.context, self._hooks, bool(self._handlers), output):
            return self._run_on(op, output)

    def _run_on(self, op: Operation, output: PrintOptions | None) -> Sequence[Piece]:
        with self._exclusive(op):
            if output is not None and self._cache_dir:  # keys need it
                output = fitted_to_input(op, output)
            if output is not None and op.parent_op is not None:  # a part follows no habits
                layout = output.bit_layout or "packed"
                output = output._replace(generic_hlo=bool(output.generic_hlo), bit_layout=layout)
            if self._fingerprint != self._state(op.context):
                self._prepared = None
            runner = Runner(
                op.context, self._planner, self._seat, self._verify_each, self._fail_fast
            )
            runner.dispatch, runner.checks = self._dispatch, self._checks
            runner.handlers = self._handlers.copy()
            runner.digests = None if self._cache_dir is None else {}
            runner.set_hooks(self._hooks.copy())
            # Unverified IR may turn out invalid, and then all of it must print in generic form.
            is_read = bool(self._handlers) or any(map(reads_finished_bodies, self._hooks))
            prints_early = self._verify_each and not is_read and self._planner.prints_bodies
            try:
                return run_root(runner, op, self._plan, output, prints_early, self._planner.write)
            finally:  # passes may count in their options
                self._fingerprint = self._state(op.context) if self._prepared else ()

    def _state(self, context: Context) -> tuple[Any, ...]:
        """What must stay equal for the plan to hold."""
        return fingerprint(self, context), self._planner.variant

    @contextmanager
    def _exclusive(self, op: Operation) -> Iterator[None]:
        check_live(op)
        if guard_of(op) is not None:
            refuse(op, "has passes running on it; inside a pass, use `state.run_pipeline`")
        if not self._running.acquire(blocking=False):
            raise IRError("this pass manager is running already; use one for each thread")
        try:
            register_dialects(self, op.context)
            runs_of(op.context).append(self)
            try:
                yield
            finally:
                runs_of(op.context).remove(self)
        finally:
            self._running.release()

    def _plan(self, op: Operation) -> Plan | None:
        """Plan and initialize the pipeline, unless that still holds. `None` is a failure."""
        context, prepared = op.context, self._prepared
        repeats, self._repeats_initialization = self._repeats_initialization, False
        if self.anchor not in (ANY, op.name):
            problem = f"can't run '{self.anchor}' pass manager on '{op.name}' op"
            context.emit(Diagnostic("error", problem, op.location))
            return None
        if prepared is None:
            self._seat.identity.clear()
            repeats, may_fan_out = True, self._checks or not self._crew.is_serial
            try:  # the plan must not hold this manager, or dropping that would not end the workers
                prepared = self._planner.prepare_top(holding(self.anchor, self), op, may_fan_out)
            except PipelineError as error:
                context.emit(Diagnostic("error", str(error), UnknownLocation.get()))
                return None
        if repeats:
            replay(prepared.events, context)
        self._prepared = prepared if prepared.failed is None else None
        return prepared.plan if self._prepared else None

    def close(self) -> None:
        """End the workers. A later run starts new ones."""
        self._crew.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """As part of a pass or another pipeline, this is only its entries."""
        return holding, (self.anchor, list(self))


def _check_output(file: TextIO) -> None:
    if not hasattr(file, "writelines"):
        raise TypeError(f"the output must be an open text file, not {type(file).__name__}")


def _compile_text(
    options: PrintOptions | None, manager: PassManager, text: str, file: Translation
) -> bool:
    """The default driver."""
    try:
        manager.compile_text(text, file, options, context=file.context, filename=file.input)
    except ParseError as error:
        for diagnostic in error.diagnostics:
            file.context.emit(diagnostic)
        return False
    except PassFailure:
        return False
    return True


def _clone_for_files(
    pipeline: OpPassManager, settings: dict[str, Any], driver: Driver, seat: Seat
) -> Callable[[str, Translation], bool]:
    """In a worker, given copies of the rest: what compiles one file there."""
    manager = PassManager(pipeline.anchor, jobs=1, **settings)
    manager._seat = Seat(seat.announce)
    for entry in pipeline:
        manager.add(entry)
    return partial(manager._compile_file, driver)

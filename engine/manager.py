"""The top-level pass manager: a pipeline, and the settings and workers that run it."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import deepcopy
from functools import partial
from threading import Lock
from typing import IO, TYPE_CHECKING, Any, Self

from ..instrument import Action, Instrumentation
from ..instrument.actions import Handler
from ..instrument.hooks import reads_finished_bodies
from ..instrument.output import divert
from ..ir import Context, Diagnostic, IRError, Operation, ParseError, PrintOptions, UnknownLocation
from ..ir.attributes.base import require
from ..ir.body import Piece
from ..ir.core import check_live, guard_of, refuse, runs_of
from ..ir.text.writing import fitted_to_input
from .batch.files import Translation, check_output, write_output
from .dispatch.placement import Placement
from .errors import PassFailure, PipelineError
from .executors.executor_pool import ExecutorPool
from .jobs.job import Dispatch
from .jobs.tasks import WorkerState
from .origins import is_ours, owners
from .pipeline.container import (
    ANY,
    OpPassManager,
    fingerprint,
    holding,
    passes_in,
    register_dialects,
    renew_redefined,
    split_pipeline,
)
from .pipeline.passes import uninitialize
from .runner.outflow import replay
from .runner.reports import PassReport
from .runner.root import run_root
from .runner.runner import Runner
from .runner.stage import Plan, Prepared
from .stages.planning import StagePlanner
from .user_code.description import UserCode, is_stock
from .user_code.subjects import Subject

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from .batch.job import Cloner
    from .native.tool import NativeTool

Driver = Callable[["PassManager", str | bytes, Translation], bool]
_Products = tuple[Sequence[Piece], list[PassReport]]  # the pieces of the output, and the reports


class PassManager(OpPassManager):
    """A pipeline that can run. It keeps its workers between runs, until it is closed or dropped.

    Args:
        jobs: the number of workers; by default, one for each core.
        executor: `serial`, `thread`, `process`, `dask`, or `auto` to choose for each adaptor.
            Or a `concurrent.futures.Executor` of your own, which is never shut down here.
        scheduler: for `dask`, an address or a `distributed.Client`; by default a local cluster.
        verify_each: verify the anchor after each pass.
        fail_fast: on a failure, cancel the anchors that come later in IR order.
        task_timeout: seconds after which a nested pipeline on one anchor, or a pass on the module,
            is stopped.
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
        self._executors = ExecutorPool(executor, jobs, task_timeout, scheduler)
        if not cache_size > 0:
            raise ValueError(f"the cache size is a positive number, not {cache_size}")
        self._cache_dir = None if cache_dir is None else os.path.abspath(cache_dir)
        self._cache_size = cache_size
        self._verify_each = verify_each
        self._fail_fast = fail_fast
        self._checks = check
        self._timeout = task_timeout
        placement = Placement(self._executors, shuffle, verbose, progress)
        self._dispatch, self._log = self._chain(placement), placement.log
        self._planner = StagePlanner()
        if native := os.environ.get("NESTPASS_NATIVE") if native is None else native:
            from .native.stages import native_planner

            is_cached = cache_dir is not None
            rules = (self._dispatch, is_cached, check, task_timeout, verify_each, fail_fast)
            self._planner = native_planner(self, native, self._executors, placement.log, rules)
        self._worker_state = WorkerState()
        self._hooks: list[Instrumentation] = []
        self._handlers: list[tuple[type[Action], Handler]] = []
        self._prepared: Prepared | None = None
        self._fingerprint: tuple[Any, ...] = ()
        # Whether the next run repeats the output of `initialize`, as the run of a new file does.
        self._repeats_initialization = False
        self._file_reports: list[PassReport] | None = None
        self._running = Lock()
        weakref.finalize(self, self._executors.close)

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
        return self._executors.jobs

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

    def run(self, op: Operation) -> list[PassReport]:
        """Run the pipeline on `op`, in place, and return what its passes report, in IR order.

        Raises `PassFailure` if a pass fails, and `ParseError` if a lazily parsed body is bad.
        """
        return self._run(op, None)[1]

    def compile(
        self, op: Operation, file: IO[Any], options: PrintOptions | None = None
    ) -> list[PassReport]:
        """Run the pipeline and write the result. Workers print too, which uses up `op`'s bodies.

        Nothing is written on a failure. This is the fast way from text to text. It returns the
        reports, as `run` does. For bytecode, set `options.bytecode_version`, and give a file that
        is open for bytes.
        """
        check_output(file, options)
        options = options or PrintOptions()
        pieces, reports = self._run(op, options)
        write_output(file, pieces, options)
        return reports

    def compile_text(
        self,
        text: str | bytes,
        file: IO[Any],
        options: PrintOptions | None = None,
        *,
        context: Context | None = None,
        filename: str = "<string>",
        first_line: int = 1,
        implicit_module: bool = True,
    ) -> list[PassReport]:
        """Read `text` as `Context.parse` does, `compile` it, and write what the command would.

        With a native tool, that reads the text, and its errors in doing so raise `PassFailure`.
        """
        check_output(file, options)
        if not isinstance(text, bytes):
            require(text, str, "the text to compile")
        context, options = context or Context(), options or PrintOptions()
        planner = self._planner
        with planner.running(self, context, self._hooks, bool(self._handlers), options):
            op = planner.read(context, text, filename, first_line, implicit_module)
            pieces, reports = self._run_on(op, options)
            ending = planner.ending() if options.bytecode_version is None else ""
            write_output(file, [*pieces, ending], options)
        return reports

    def compile_files(
        self,
        inputs: Iterable[str | os.PathLike[str]],
        output_dir: str | os.PathLike[str],
        options: PrintOptions | None = None,
        *,
        context: Context | None = None,
        driver: Driver | None = None,
    ) -> list[Translation]:
        """Compile files, and the `.mlir` and `.mlirbc` files under directories, to the same paths.

        A failure does not stop the other files: look at each result's `ok`. Raises `FileError`,
        before any work, if outputs would clash.

        Args:
            context: each file gets a context like it, and its handlers get the diagnostics.
            driver: takes the place of parsing and `compile`. A copy of it in each worker is
                called with a clone of this manager, a file's text (`bytes`, if it is bytecode),
                and the file to write to.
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
        renew_redefined(self)
        pipeline = holding(self.anchor, self)
        context, compile = context or Context(), partial(self._compile_file, driver)
        is_ours_alone = is_stock(pipeline) and all(is_ours(x.__module__) for x in owners(driver))
        code = UserCode(Subject((pipeline, driver)), is_ours_alone, context)
        cloner = partial(self._cloner, {**settings, **cache})
        FileJob(code, compile, cloner, self._why_files_stay).run(files, self._dispatch)
        return files

    def _cloner(self, settings: dict[str, Any]) -> Cloner:
        return partial(_clone_for_files, settings, self._prepared is not None)

    def _compile_file(self, driver: Driver, text: str | bytes, file: Translation) -> bool:
        self._repeats_initialization, self._file_reports = True, file.reports
        try:
            return driver(self, text, file)
        finally:
            self._repeats_initialization, self._file_reports = False, None

    def _why_files_stay(self, shares_files: bool) -> str:
        """Why workers cannot take whole files, if they cannot."""
        if self._hooks or self._handlers:
            return "the manager's instrumentation and action handlers must see each whole run"
        if self._checks:
            return "checking starts processes of its own"
        if self._cache_dir is not None and not shares_files:
            return "the cache is on this machine"
        return "a task timeout applies to each body" if self._timeout is not None else ""

    def _run(self, op: Operation, output: PrintOptions | None) -> _Products:
        require(op, Operation, "what passes run on")
        with self._planner.running(self, op.context, self._hooks, bool(self._handlers), output):
            return self._run_on(op, output)

    def _run_on(self, op: Operation, output: PrintOptions | None) -> _Products:
        with self._exclusive(op):
            # The input's style of printing is part of each cache key, so it is settled now.
            if output is not None and self._cache_dir:
                output = fitted_to_input(op, output)
            # An operation inside a module is printed in the default style, not in the input's.
            if output is not None and op.parent_op is not None:
                layout = output.bit_layout or "packed"
                output = output._replace(generic_hlo=bool(output.generic_hlo), bit_layout=layout)
            if self._fingerprint != self._state(op.context):
                self._prepared = None
            runner = Runner(
                op.context, self._planner, self._worker_state, self._verify_each, self._fail_fast
            )
            runner.dispatch, runner.checks = self._dispatch, self._checks
            runner.handlers, runner.log = self._handlers.copy(), self._log
            runner.is_cached = self._cache_dir is not None
            if self._timeout is not None:
                from .runner.timer import PassTimer

                runner.timer = PassTimer(self._timeout)
            runner.set_hooks(self._hooks.copy())
            # Unverified IR may turn out invalid, and then all of it must print in generic form.
            is_read = bool(self._handlers) or any(map(reads_finished_bodies, self._hooks))
            prints_early = self._verify_each and not is_read and self._planner.prints_bodies
            plan, write = self._plan, self._planner.write
            try:
                pieces = run_root(runner, op, plan, output, prints_early, write)
            finally:  # passes may count in their options
                self._fingerprint = self._state(op.context) if self._prepared else ()
        reports = [each.finished() for each in runner.reports]
        if self._file_reports is not None:
            self._file_reports += reports
        return pieces, reports

    def _initialize_for(self, context: Context) -> None:
        """Get ready for the files of a batch, saying nothing yet."""
        module, sink = context.parse(""), divert(lambda event: None)
        try:
            with self._planner.running(self, context, [], False, None), self._exclusive(module):
                self._plan(module)
                self._fingerprint = self._state(context) if self._prepared else ()
        finally:
            divert(sink)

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
            renew_redefined(self)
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
            self._worker_state.identity.clear()
            repeats, pipeline = True, holding(self.anchor, self)
            try:  # the plan must not hold this manager, or dropping that would not end the workers
                with self._recording_initialization():
                    prepared = self._planner.prepare_top(pipeline, op)
            except PipelineError as error:
                context.emit(Diagnostic("error", str(error), UnknownLocation.get()))
                return None
        if repeats:
            replay(prepared.events, context)
        self._prepared = prepared if prepared.failed is None else None
        return prepared.plan if self._prepared else None

    def _recording_initialization(self) -> AbstractContextManager[None]:
        if self._cache_dir is None or is_stock(self):
            return nullcontext()
        from .user_code.inputs import recording_setup

        return recording_setup()

    def close(self) -> None:
        """End the workers. A later run starts new ones."""
        self._executors.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """As part of a pass or another pipeline, this is only its entries."""
        return holding, (self.anchor, list(self))


def _compile_text(
    options: PrintOptions | None, manager: PassManager, text: str | bytes, file: Translation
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
    settings: dict[str, Any],
    is_initialized: bool,
    worker_state: WorkerState,
    context: Context,
    subject: tuple[OpPassManager, Driver],
) -> Callable[[str | bytes, Translation], bool]:
    """In a worker, given its copy of the pipeline and the driver: what compiles one file there."""
    pipeline, driver = subject
    manager = PassManager(pipeline.anchor, jobs=1, **settings)
    manager._worker_state = WorkerState(worker_state.announce)
    for entry in pipeline:
        manager.add(entry)
    for each in passes_in(pipeline):
        uninitialize(each)
    # Initialize these passes too, or they could not be compared with the coordinator's.
    if is_initialized:
        manager._initialize_for(context)
    # A forked worker inherits the driver object itself. Our own driver refers to the coordinator's
    # manager, so the worker needs a copy of it.
    is_inherited = is_ours(type(driver).__module__)
    return partial(manager._compile_file, deepcopy(driver) if is_inherited else driver)

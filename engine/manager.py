"""The top-level pass manager: a pipeline, and the settings and workers that run it."""

from __future__ import annotations

import os
import weakref
from _thread import allocate_lock
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, Self, TextIO

from ..instrument import Action, Instrumentation
from ..instrument.actions import Handler
from ..instrument.output import CAPTURE, divert
from ..ir import Context, Diagnostic, IRError, Operation, ParseError, PrintOptions, UnknownLocation
from ..ir.attributes.base import require
from ..ir.body import Body, Source, check_aliases, input_error, write
from ..ir.core import (
    check_live,
    guard_of,
    parent_of,
    refuse,
    runs_of,
)
from ..ir.core.context import Quoting
from ..ir.core.guards import freeze, thaw
from ..ir.limits import HEADROOM
from .adaptor import declare_all, replay, run_adaptor
from .analyses.manager import AnalysisManager
from .anchor import Anchor
from .errors import PassFailure, PipelineError
from .executors.pool import EXECUTORS, Pool
from .files import Translation
from .outflow import Outflow
from .pipeline import ANY, OpPassManager
from .plan import Plan, fingerprint, initialize, keep_blueprints, passes_in
from .runner import Runner

if TYPE_CHECKING:
    from .cache.store import Store


class PassManager(OpPassManager):
    """A pipeline that can run. It keeps its workers between runs, until it is closed or dropped.

    Args:
        jobs: the number of workers; by default, one for each core.
        executor: `serial`, `thread`, `process`, `dask`, or `auto` to choose for each adaptor.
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
    """

    def __init__(
        self,
        anchor: str = "builtin.module",
        *,
        jobs: int | None = None,
        executor: str = "auto",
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
    ) -> None:
        super().__init__(anchor, implicit_nesting=implicit_nesting)
        if executor not in EXECUTORS:
            raise ValueError(f"the executor is one of {', '.join(EXECUTORS)}, not {executor!r}")
        if jobs is not None and jobs < 1:
            raise ValueError(f"the number of jobs is at least 1, not {jobs}")
        if task_timeout is not None and not task_timeout > 0:
            raise ValueError(f"the task timeout is a positive number, not {task_timeout}")
        if task_timeout is not None and executor in ("serial", "thread"):
            raise ValueError(f"a task timeout needs processes: a {executor} task cannot be stopped")
        if not cache_size > 0:
            raise ValueError(f"the cache size is a positive number, not {cache_size}")
        self._store: Store | None = None
        if cache_dir is not None:
            from .cache import store

            cache_dir = os.path.abspath(cache_dir)
            self._store = store.Store(cache_dir, cache_size * 1e6)
        self._verify_each = verify_each
        self._fail_fast = fail_fast
        self._checks = check
        self._pool = Pool(executor, jobs, task_timeout, shuffle, verbose, scheduler, progress)
        # For the clones that compile whole files in workers.
        self._file_settings: dict[str, Any] = {
            "verify_each": verify_each,
            "fail_fast": fail_fast,
            "cache_dir": cache_dir,
            "cache_size": cache_size,
        }
        # What `initialize` said, and whether the next run says it again, as a new file's does.
        self._initial_events: list[Any] = []
        self._repeats_initialization = False
        self._hooks: list[Instrumentation] = []
        self._handlers: list[tuple[type[Action], Handler]] = []
        self._plan: Plan | None = None
        self._fingerprint: tuple[Any, ...] = ()
        self._identity: dict[Any, Any] = {}
        self._running = allocate_lock()
        weakref.finalize(self, self._pool.close)

    @classmethod
    def parse(cls, text: str, **settings: Any) -> Self:
        """Read a whole pipeline. The settings are those of the constructor."""
        return cls._parse(text, **settings)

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
        if not hasattr(file, "writelines"):
            raise TypeError(f"the output must be an open text file, not {type(file).__name__}")
        file.writelines(self._run(op, options or PrintOptions()))

    def compile_files(
        self,
        inputs: Iterable[str | os.PathLike[str]],
        output_dir: str | os.PathLike[str],
        options: PrintOptions | None = None,
        *,
        context: Context | None = None,
        driver: Callable[[PassManager, str, Translation], bool] | None = None,
    ) -> list[Translation]:
        """Compile files, and the `.mlir` files under directories, to the same relative paths.

        A failure does not stop the other files: look at each result's `ok`. Raises `FileError`,
        before any work, if outputs would clash.

        Args:
            context: each file gets a context like it, and its handlers get the diagnostics.
            driver: takes the place of parsing and `compile`. A copy of it in each worker is
                called with a clone of this manager, a file's text, and the file to write to.
        """
        from .batch import Batch, compile_text, find_files

        if isinstance(inputs, (str, os.PathLike)):
            inputs = [inputs]
        files = find_files([os.fspath(each) for each in inputs], os.fspath(output_dir))
        Batch(self, driver or partial(compile_text, options), context or Context()).run(files)
        return files

    def _run(self, op: Operation, output: PrintOptions | None) -> list[str]:
        with self._exclusive(op), Quoting(op), HEADROOM, ExitStack() as stack:
            body = Body(op)
            source = body.open_unreachable()
            outflow = stack.enter_context(Outflow(op, source is not None))
            if source is not None:
                stack.enter_context(CAPTURE)
            runner = Runner(op.context, self._verify_each, self._fail_fast)
            runner.pool, runner.identity = self._pool, self._identity
            runner.handlers, runner.checks = self._handlers.copy(), self._checks
            runner.announce = self._pool.announce
            runner.set_hooks(self._hooks.copy())
            if self._store is not None:
                from .cache.lookup import Cache

                runner.cache = Cache(self._store, self._pool)
            anchor = Anchor(body, AnalysisManager(op, None, runner.hooks))
            try:
                pieces = self._run_anchored(runner, anchor, source, outflow, output)
            except ParseError as error:
                raise input_error(op.context, source, error) if source else error from None
            if pieces is None:
                outflow.release()  # a worker may have died before all the input was checked
                _fail(op, outflow.errors, runner.first_failure)
            return pieces

    @contextmanager
    def _exclusive(self, op: Operation) -> Iterator[None]:
        require(op, Operation, "what passes run on")
        check_live(op)
        if guard_of(op) is not None:
            refuse(op, "has passes running on it; inside a pass, use `state.run_pipeline`")
        if not self._running.acquire(blocking=False):
            raise IRError("this pass manager is running already; use one for each thread")
        try:
            for each in passes_in(self):
                for dialect in each.dependent_dialects:
                    op.context.register_dialect(dialect)
            runs_of(op.context).append(self)
            try:
                yield
            finally:
                runs_of(op.context).remove(self)
        finally:
            self._running.release()

    def _run_anchored(
        self,
        runner: Runner,
        anchor: Anchor,
        source: Source | None,
        outflow: Outflow,
        output: PrintOptions | None,
    ) -> list[str] | None:
        """Return the output's pieces, or `None` on a failure."""
        op, parent = anchor.op, parent_of(anchor.op)

        def on_checked() -> None:
            if source is not None:
                check_aliases(op.context, source)
            outflow.release()

        runner.on_checked, anchor.has_unchecked = on_checked, source is not None
        freeze(parent)
        anchor.body.attach()
        anchor.body.guard.enter()
        try:
            plan = self._prepare(op)
            if plan is None:
                run_adaptor(runner, None, anchor, None)
                return None
            # Unverified IR may turn out invalid, and then all of it must print in generic form.
            is_read = bool(runner.handlers) or any(x._reads_finished_bodies for x in runner.hooks)
            early = None if is_read or not runner.verify_each else output
            ok = runner.run_pipeline(plan, anchor, "top", early)
            self._fingerprint = fingerprint(self, op.context)  # passes may count in their options
            if ok and output is not None:
                return _print(runner, anchor, output)
        finally:
            anchor.body.detach()
            thaw(parent)
        declared = [(op, each) for each in anchor.declared]
        if parent is not None and not declare_all(parent, declared, None):
            return None
        return [] if ok else None

    def _prepare(self, op: Operation) -> Plan | None:
        """Finalize and initialize the pipeline, unless that still holds. `None` is a failure."""
        context = op.context
        if self.anchor not in (ANY, op.name):
            problem = f"can't run '{self.anchor}' pass manager on '{op.name}' op"
            context.emit(Diagnostic("error", problem, op.location))
            return None
        repeats, self._repeats_initialization = self._repeats_initialization, False
        if self._plan is None or self._fingerprint != fingerprint(self, context):
            self._plan = None
            self._identity.clear()
            try:
                plan = Plan(self, context)
                for step in plan.steps if self._pool.kind != "serial" or self._checks else ():
                    keep_blueprints(step)
                self._initialize(op)
            except PipelineError as error:
                context.emit(Diagnostic("error", str(error), UnknownLocation.get()))
                return None
            except PassFailure:
                return None
            plan.manager = OpPassManager(self.anchor)  # no cycle, so that a drop ends the workers
            plan.manager._entries = self._entries
            self._plan = plan
        elif repeats:
            replay(self._initial_events, op)
        return self._plan

    def _initialize(self, op: Operation) -> None:
        self._initial_events = []
        sink = divert(self._initial_events.append)
        try:
            with CAPTURE:
                initialize(self, op)
        finally:
            divert(sink)
            replay(self._initial_events, op)

    def close(self) -> None:
        """End the workers. A later run starts new ones."""
        self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """As part of a pass or another pipeline, this is only its entries."""
        return OpPassManager, (self.anchor,), {"_entries": self._entries}


def _print(runner: Runner, anchor: Anchor, options: PrintOptions) -> list[str] | None:
    op = anchor.op
    is_valid = anchor.body.summary is not None or runner.verify(anchor, {}, False)
    if is_valid and not run_adaptor(runner, None, anchor, options):
        return None
    runner.begin("print", op)
    pieces = write(op, options._replace(assume_verified=is_valid or options.assume_verified))
    runner.end("print", op)
    return pieces


def _fail(op: Operation, errors: list[Diagnostic], summary: str) -> NoReturn:
    details = "".join(op.context.format_diagnostic(each) for each in errors)
    raise PassFailure(f"{summary}\n{details}".strip(), errors)

"""How a worker in another process answers the messages of a session."""

from __future__ import annotations

import pickle
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ...ir import Context
from ...ir.blobs import WeightsNotSent
from ...ir.body.lending import Loans, receive_source
from ..errors import CannotCross, NeedsCoordinator, StateChanged
from ..jobs.link import Link
from ..jobs.results import Outcome
from ..jobs.spans import Spans
from ..jobs.tasks import Ordered, Performer, WorkerState
from ..user_code.copies import Copy, Expectation
from ..user_code.description import Registrations
from ..user_code.effects import Fence

if TYPE_CHECKING:
    from ..user_code.shared_memos import Digests, Fills, SharedMemos


class Setup(NamedTuple):
    """The first message of a session. `by_name` and `by_value` have the subject and the hooks."""

    expectation: Expectation
    registrations: Registrations
    settings: Any
    is_inherited: bool
    by_name: bytes
    by_value: bytes
    surroundings: bytes
    payload: bytes
    fail_fast: bool
    cuts: frozenset[int] | None
    memos: Digests


class Wrote(NamedTuple):
    """The answer to a batch that has changed a variable. It has `outcomes` only if they stand."""

    variable: str
    outcomes: list[Outcome]


class Filled(NamedTuple):
    """The answer to a batch that has added to a `functools.cache`."""

    fills: Fills
    outcomes: list[Outcome]


class Worker:
    """Runs batches of tasks. It tells `report` which it holds, and in which pass.

    One that `is_guest` is in a process that is not ours, and leaves that as it was. With a
    `fence`, it gives back the tasks that would have an effect outside the process.
    """

    _performer: Performer
    _setup: Setup

    def __init__(
        self,
        link: Link,
        report: Callable[[int, str], None],
        is_guest: bool,
        fence: Fence | None = None,
    ) -> None:
        self._fence = fence
        self._report = report
        self._link = link
        self._is_guest = is_guest
        self._worker_state = WorkerState(self._announce)
        self._script: dict[str, Any] = {}
        self._memos: SharedMemos | None = None
        self._held = -1
        self.is_ready = False

    def answer(self, sources: dict[str, bytes], setup: bytes, batch: bytes, delay: float) -> bytes:
        """Return a list of outcomes, `Filled`, `Wrote`, or text that says what could not cross.

        The last `setup` holds if this one is empty.
        """
        link = self._link
        with ExitStack() as stack:
            try:
                self.is_ready = False
                known = link.sources
                link.sources = {} if setup else known
                link.loans = Loans(is_lender=False) if setup else link.loans
                for key, data in sources.items():
                    link.sources[key] = receive_source(data, known.get(key))
                    link.loans.add_source(link.sources[key])
                if setup:
                    self._setup = pickle.loads(setup)
                self._enter(stack, bool(setup))
                if setup:
                    self._set_up(stack)
                self.is_ready = True
                orders = link.loads(batch)
            except WeightsNotSent as need:
                return pickle.dumps(need)
            except (Exception, NeedsCoordinator) as error:
                return self._fenced() or refusal(error)
            time.sleep(delay)
            answer = self._fenced() or self._run(orders)
            return self._fenced() or answer

    def _fenced(self) -> bytes:
        """The answer, if the fence has stopped something."""
        why = "" if self._fence is None else self._fence.refusal
        return pickle.dumps(why) if why else b""

    def _enter(self, stack: ExitStack, is_new: bool) -> None:
        """Take on the coordinator's process state, and the names in its script."""
        settings = None if self._setup.registrations.are_own else self._setup.settings
        if settings is not None and self._is_guest:
            stack.enter_context(settings.applied())
        elif settings is not None and is_new:
            settings.apply()
        self._lend_script(stack)
        stack.enter_context(self._without_log_records(runs_tasks=False))

    def _without_log_records(self, runs_tasks: bool) -> AbstractContextManager[None]:
        if self._setup.settings is None or self._setup.registrations.are_own:
            return nullcontext()
        from ..user_code.log_records import withholding_records

        return withholding_records(gives_back=runs_tasks)

    def _lend_script(self, stack: ExitStack) -> None:
        if self._script:
            from ..user_code.by_value import lent_to_main

            stack.enter_context(lent_to_main(self._script))

    def _set_up(self, stack: ExitStack) -> None:
        setup, link = self._setup, self._link
        if self._fence is not None and setup.expectation.digests:
            self._fence.put_up(setup.expectation.scratch_code)
        if not setup.registrations.are_own:
            setup.registrations.expect()
            if not setup.is_inherited:
                setup.expectation.import_modules()
        link.packed_surroundings, link.adopt = setup.surroundings, partial(self._adopt, stack)
        self._worker_state.copy = self._memos = None
        self._performer = pickle.loads(setup.payload).open(self._worker_state, link)

    def _adopt(self, stack: ExitStack, context: Context, build: Callable[[Any], object]) -> Copy:
        setup, loads = self._setup, self._link.loads
        is_near = setup.registrations.are_own

        def make() -> Copy:
            if setup.by_value and not (is_near and setup.by_name):
                if is_near:
                    raise CannotCross("it cannot be pickled by name")
                from ..user_code.by_value import unpack

                (value, hooks), definitions = unpack(setup.by_value, loads)
                self._script.update(definitions)
                self._lend_script(stack)
            else:
                value, hooks = _load_by_name(loads, setup.by_name)
            if setup.is_inherited:
                value = setup.expectation.inherited()
            if setup.settings is not None and not is_near:
                setup.settings.apply()  # again, as a filter may name a category that is new here
            return setup.expectation.copy(value, hooks, context, build, is_near)

        copy = self._worker_state.adopt(setup.expectation.key, make)
        if setup.memos and copy.code is not None and not is_near:
            from ..user_code.shared_memos import SharedMemos

            self._memos = SharedMemos(copy.code, self._link.ops)
            self._memos.expect(setup.memos)
        return copy

    def _run(self, orders: list[Ordered]) -> bytes:
        try:
            with self._without_log_records(runs_tasks=True):
                answer = self._perform(orders)
        except WeightsNotSent as need:
            return pickle.dumps(need)
        except MemoryError:
            return pickle.dumps("a worker ran out of memory")
        except NeedsCoordinator as need:
            return pickle.dumps(str(need))
        self._hold(-1)
        for stream in (sys.__stdout__, sys.__stderr__):  # what passes wrote past the capture
            with suppress(AttributeError, OSError, ValueError):
                stream.flush()  # type: ignore[union-attr]
        try:
            return self._link.dumps(answer)
        except Exception as error:
            return pickle.dumps(f"a worker cannot send back its results: {error!r}")

    def _perform(self, orders: list[Ordered]) -> list[Outcome] | Filled | Wrote:
        copy, setup = self._worker_state.copy, self._setup
        watch, can_undo = (None, False) if copy is None else (copy.watch, not copy.is_near)
        spans = Spans(watch, setup.cuts, can_undo)
        with watch or nullcontext():
            outcomes = list(spans.perform(self._performer, orders, setup.fail_fast, self._begin))
        variable, fills = spans.variable, None
        try:
            fills = None if variable or self._memos is None else self._memos.fills()
        except StateChanged as change:
            variable = str(change)
        if variable and can_undo:
            self.is_ready = False
            return Wrote(variable, [])
        if variable:
            return Wrote(variable, outcomes)
        return outcomes if fills is None else Filled(fills, outcomes)

    def _begin(self, order: Ordered) -> bool:
        self._hold(order.index)
        return True

    def _hold(self, index: int) -> None:
        self._held = index
        self._announce("")

    def _announce(self, name: str) -> None:
        self._report(self._held, name)


def _load_by_name(loads: Callable[[bytes], Any], data: bytes) -> Any:
    try:
        return loads(data)
    except AttributeError as error:  # a name that this process lacks, as it has not run the script
        raise CannotCross(f"{error}; move it from the script to a module") from None


def refusal(error: BaseException) -> bytes:
    """The answer of a worker that cannot get ready."""
    why = str(error) if isinstance(error, (CannotCross, NeedsCoordinator)) else repr(error)
    return pickle.dumps(f"a worker cannot load the pipeline: {why}")

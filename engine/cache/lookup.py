"""An adaptor's tasks through the cache: look them up, run the rest, and keep their results."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from ...instrument import Instrumentation
from ...instrument.output import CAPTURE
from ...instrument.statistics import Statistics
from ...instrument.timing import Timing
from ...ir import Diagnostic, Operation, traits
from ...ir.body import inner_anchors
from ...ir.body.portable import Exporter, Shared, Uncacheable
from ...ir.core import describe, parent_of, settings_of, source_of, stands_alone
from ..plan import Plan, Step
from ..runner import Runner
from ..task import Job, Outcome, Task
from .code import Code, code_of
from .conditions import Conditions
from .entries import Entry, make_entry
from .keys import Aliases, Input, digest
from .recording import Recorder
from .store import FORMAT, Store

if TYPE_CHECKING:
    from ..executors.pool import Pool

# A subclass of these may have hooks of its own, which must see passes run.
_REPLAYABLE = (Statistics, Timing, Recorder)
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


class Cache:
    """The cache during one run of a pass manager."""

    def __init__(self, store: Store, pool: Pool) -> None:
        self.store = store
        self.pool = pool
        self._codes: dict[Plan, Code | str] = {}

    def code(self, plan: Plan, runner: Runner) -> Code:
        if plan not in self._codes:
            try:
                self._codes[plan] = code_of(plan.manager, runner.context)
            except Uncacheable as error:
                self._codes[plan] = str(error)
        found = self._codes[plan]
        if isinstance(found, str):
            raise Uncacheable(found)
        return found

    def run(
        self, runner: Runner, step: Step, parent: Operation, job: Job, tasks: list[Task]
    ) -> list[Outcome]:
        """Stands in for `Pool.run`."""
        allowed: tuple[type, ...] = _REPLAYABLE
        if runner.checks:
            from ..checking import Tracer

            allowed += (Tracer,)  # a check runs every pass anyway
        watchers = [type(x).__name__ for x in runner.hooks if type(x) not in allowed]
        if runner.handlers or watchers:
            who = "an action handler" if runner.handlers else f"instrumentation {watchers[0]}"
            self.pool.log(f"cache: '{step}' bypasses it: {who} must see passes run")
        elif job.kind == "nested":
            return _Adaptor(self, runner, step, parent, job).run(tasks)
        return self.pool.run(runner, step, parent, job, tasks)


class _Adaptor:
    """One adaptor's dealings with the cache."""

    def __init__(
        self, cache: Cache, runner: Runner, step: Step, parent: Operation, job: Job
    ) -> None:
        self._cache = cache
        self._runner = runner
        self._step = step
        self._parent = parent
        self._job = job
        self._ancestors = [parent]
        while (above := parent_of(self._ancestors[-1])) is not None:
            self._ancestors.append(above)
        self._source = source = source_of(self._ancestors[-1])
        self._shared = Shared(source)
        self._aliases = None if source is None else Aliases(source)
        self._conditions = Conditions(parent, source, self._aliases, job.analyses)
        self._refusals: Counter[str] = Counter()

    @cached_property
    def _prefix(self) -> bytes:
        """The settings that can change a result."""
        runner, output = self._runner, self._job.output
        flags = (*settings_of(runner.context)[:2], runner.verify_each)
        names = [each.name for each in self._ancestors]
        return digest((FORMAT, flags, names, output and tuple(output)))

    def run(self, tasks: list[Task]) -> list[Outcome]:
        runner, store = self._runner, self._cache.store
        inputs = {task.index: start for task in tasks if (start := self._input(task)) is not None}
        anchors = len(inputs) + self._refusals.total()
        stored = store.read([start.key for start in inputs.values()])
        hits: dict[int, tuple[Entry, Outcome]] = {}
        for index, start in inputs.items():
            hit = self._hit(start, stored[start.key]) if start.key in stored else None
            if hit is not None:
                hits[index] = hit
        served = {} if runner.checks else hits
        outcomes, recorders = self._compute([x for x in tasks if x.index not in served], inputs)
        parsed = {
            name for x in [*outcomes, *[y[1] for y in hits.values()]] for name in x.findings.aliases
        }
        aliases_parse = self._aliases is not None and self._aliases.are_checked(parsed)
        entries: dict[bytes, bytes] = {}
        for outcome in outcomes:
            if (start := inputs.get(outcome.index)) is None or outcome.bad_input is not None:
                continue
            entry = self._entry(start, outcome, recorders.get(outcome.index))
            if outcome.index in hits:
                if entry is not None and entry.agrees(hits[outcome.index][0]):
                    continue
                _report_difference(start.task, outcome)
            if entry is not None:
                entry.aliases_parse = aliases_parse
                entries[start.key] = entry.to_bytes()
            start.task.body.close_again()  # as after a hit, so that the next key is the same
        store.write(entries, [inputs[index].key for index in hits])
        self._report(len(hits), anchors - len(hits))
        outcomes += [outcome for _, outcome in served.values()]
        return sorted(outcomes, key=lambda outcome: outcome.index)

    def _input(self, task: Task) -> Input | None:
        op, plan = task.op, task.plan
        if plan is None or not op.has_trait(traits.ISOLATED):
            return None
        if op.has_trait(traits.SYMBOL_TABLE) and plan.has_adaptors:
            task.is_opened_here = True  # so that the anchors inside it are looked up
            return None
        try:
            if not stands_alone(op):
                raise Uncacheable("it has operands, results or successors")
            if op.has_trait(traits.SYMBOL_TABLE) or inner_anchors(op):
                raise Uncacheable("it holds other anchors")
            if self._source is not None and self._source.first_line < 1:
                raise Uncacheable("its input starts before line 1")
            code = self._cache.code(plan, self._runner)
            return Input(task, self._prefix + code.digest, self._shared, self._aliases)
        except Uncacheable as error:
            self._refusals[str(error)] += 1
            return None

    def _hit(self, start: Input, data: bytes) -> tuple[Entry, Outcome] | None:
        try:
            entry = Entry.from_bytes(data)
            if not self._conditions.hold(entry.conditions, start):
                return None
            outcome = entry.outcome(start, self._shared)
            outcome.twins = [_twin(hook, entry) for hook in self._runner.hooks]
        except _DAMAGE:
            self._cache.store.warn("has damaged entries")
            return None
        if entry.aliases_parse and self._aliases is not None and not self._runner.checks:
            outcome.findings.aliases = self._aliases.newly_reached(start.aliases)
        return entry, outcome

    def _compute(
        self, tasks: list[Task], inputs: dict[int, Input]
    ) -> tuple[list[Outcome], dict[int, Recorder]]:
        """Run tasks with their events logged, so that the join can put hits between them."""
        runner, job, pool = self._runner, self._job, self._cache.pool
        if not inputs:
            return pool.run(runner, self._step, self._parent, job, tasks), {}
        hooks = runner.hooks
        runner.set_hooks([*hooks, Recorder(self._conditions.file_in_text)])
        job.twins, job.must_log = [each.split() or each for each in runner.hooks], True
        try:
            with CAPTURE:
                outcomes = pool.run(runner, self._step, self._parent, job, tasks)
        finally:
            runner.set_hooks(hooks)
        last = {outcome.index: outcome.twins.pop() for outcome in outcomes if outcome.twins}
        return outcomes, {index: x for index, x in last.items() if isinstance(x, Recorder)}

    def _entry(self, start: Input, outcome: Outcome, recorder: Recorder | None) -> Entry | None:
        if not outcome.ok or recorder is None or start.task.plan is None:
            return None
        try:
            if recorder.reads.refusal:
                raise Uncacheable(recorder.reads.refusal)
            exporter = Exporter(self._shared, start.base)
            entry = make_entry(start, outcome, recorder, exporter, self._runner.verifier)
            code = self._cache.code(start.task.plan, self._runner)
            entry.conditions = self._conditions.of(start, entry, recorder.reads, exporter, code)
        except Uncacheable as error:
            self._refusals[str(error)] += 1
            return None
        return entry

    def _report(self, hits: int, misses: int) -> None:
        if not hits and not misses:
            return
        log = self._cache.pool.log
        log(f"cache: '{self._step}': {hits} hits, {misses} misses")
        for why, count in self._refusals.items():
            log(f"cache: {count} not kept: {why}")
        for hook in self._runner.hooks:
            if isinstance(hook, Timing):
                hook._count_cache(hits, misses)


def _twin(hook: Instrumentation, entry: Entry) -> Instrumentation:
    twin = hook.split() or hook
    if type(twin) is Statistics:
        twin._open = [entry.statistics()]
    return twin


def _report_difference(task: Task, outcome: Outcome) -> None:
    problem = (
        f"the cached result of '{task.plan}' on {describe(task.op)} differs from a new one: "
        "does a pass read something that it does not declare?"
    )
    outcome.ok, outcome.failure = False, outcome.failure or problem
    outcome.events.append(Diagnostic("error", problem, task.op.location))

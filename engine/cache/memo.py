"""How the tasks of an adaptor are keyed, kept and recalled."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from ...instrument import Instrumentation
from ...instrument.statistics import Statistics, with_tally
from ...instrument.timing import count_cache
from ...ir import Operation, traits
from ...ir.body import inner_anchors
from ...ir.body.portable import Exporter, Shared, Uncacheable
from ...ir.core import describe, parent_of, settings_of, source_of, stands_alone
from ...ir.data_layout import layout_around
from ..analyses.manager import AnalysisManager
from ..jobs.results import Failed, Outcome
from ..runner.runner import Runner
from ..runner.stage import Plan
from ..runner.task import BodyTask, Report, Terms
from ..user_code.description import UserCode
from .code import accept_memos, digest_of_code, left_in_memos, watched_memos
from .conditions import Conditions
from .entries import Entry, make_entry
from .keys import Aliases, Input, digest
from .store import FORMAT

_NEIGHBOUR = (
    "the passes reach too much data to check it for writes after each anchor, and a neighbour that "
    "was checked with it has"
)


class BodyMemo:
    """One adaptor's dealings with the cache."""

    def __init__(
        self,
        runner: Runner,
        title: str,
        plans: list[Plan],
        code: UserCode,
        parent: Operation,
        analyses: AnalysisManager,
        terms: Terms,
    ) -> None:
        self._runner = runner
        self._title = title
        self._plans = plans
        self._code = code
        self._terms = terms
        self._ancestors = [parent]
        while (above := parent_of(self._ancestors[-1])) is not None:
            self._ancestors.append(above)
        self._source = source = source_of(self._ancestors[-1])
        self._shared = Shared(source)
        self._aliases = None if source is None else Aliases(source)
        self._conditions = Conditions(parent, source, self._aliases, analyses)
        # For each plan, the start of its keys, or the reason why it cannot be cached.
        self._prefixes: dict[int, bytes | str] = {}
        self._inputs: dict[int, Input] = {}
        self._early: dict[Outcome, Entry | None] = {}  # what is left to keep of each that arrived
        self._name = os.urandom(8).hex()  # sets this run's spans apart from those of others
        self._spans: dict[int, tuple[str, int, int]] = {}  # of hits: name, first index and length
        self._anchors = 0
        self._refusals: Counter[str] = Counter()
        self._outdated: Counter[str] = Counter()

    @cached_property
    def _settings(self) -> object:
        """The settings of the run that can change a result."""
        runner, terms = self._runner, self._terms
        flags = (*settings_of(runner.context)[:2], runner.verify_each, terms.is_per_child)
        names = [each.name for each in self._ancestors]
        # Folds and lowerings read the data layout without that being recorded, so it is in every
        # key.
        layout = tuple(layout_around(self._ancestors[0]))
        output = terms.output and tuple(terms.output)
        return FORMAT, flags, names, layout, output, terms.last_segment

    def _prefix(self, number: int) -> bytes:
        if number not in self._prefixes:
            plan = self._plans[number]
            nests = [(segment, str(nest)) for segment, (nest, _) in plan.nests.items()]
            try:
                code = digest_of_code(plan.manager, self._code, len(self._plans) == 1)
                self._prefixes[number] = digest((self._settings, code, nests, plan.first))
            except Uncacheable as error:
                self._prefixes[number] = str(error)
        found = self._prefixes[number]
        if isinstance(found, str):
            raise Uncacheable(found)
        return found

    def key(self, task: BodyTask) -> bytes | None:
        op = task.op
        if task.plan < 0 or not op.has_trait(traits.ISOLATED):
            return None
        if op.has_trait(traits.SYMBOL_TABLE) and self._plans[task.plan].reaches_children:
            task.is_opened_here = True  # so that the anchors inside it are looked up
            return None
        self._anchors += 1
        try:
            if not stands_alone(op):
                raise Uncacheable("it has operands, results or successors")
            if op.has_trait(traits.SYMBOL_TABLE) or inner_anchors(op):
                raise Uncacheable("it holds other anchors")
            if self._source is not None and self._source.first_line < 1:
                raise Uncacheable("its input starts before line 1")
            start = Input(task, self._prefix(task.plan), self._shared, self._aliases)
        except Uncacheable as error:
            self._refusals[str(error)] += 1
            return None
        self._inputs[task.index] = start
        self._terms.file_in_text = self._conditions.file_in_text
        return start.key

    def recall(self, task: BodyTask, entry: bytes) -> Outcome | None:
        start, known = self._inputs[task.index], Entry.from_bytes(entry)
        if change := self._conditions.first_broken(known.conditions, start):
            self._outdated[change] += 1
            return None
        outcome = known.outcome(start, self._shared)
        outcome.twins = [_twin(hook, known) for hook in self._runner.hooks]
        if known.aliases_parse and self._aliases is not None and not self._runner.checks:
            outcome.report.findings.aliases = self._aliases.newly_reached(start.aliases)
        if known.span:
            name, place, length = known.span
            self._spans[task.index] = (name, task.index - place, length)
        return outcome

    def in_whole_spans(self, hits: dict[int, Outcome]) -> dict[int, Outcome]:
        found = Counter(self._spans.values())
        for index, span in self._spans.items():
            if found[span] < span[2]:
                del hits[index]
                self._outdated[_NEIGHBOUR] += 1
        return hits

    def cuts(self) -> frozenset[int]:
        """Part the tasks that have spoiled a span from the rest of it, as they may do so again."""
        if self._code.is_stock:
            return frozenset()
        kinds: dict[int, object] = {x: self._spans.get(x, ()) for x in self._inputs}
        near = [*kinds, *[index + 1 for index in kinds]]
        return frozenset([x for x in near if kinds.get(x) != kinds.get(x - 1)])

    @cached_property
    def _aliases_parse(self) -> bool:
        """Whether that is known from the start. Ask only once all keys are made."""
        return self._aliases is not None and self._aliases.are_checked(set())

    @cached_property
    def _left_in_memos(self) -> str:
        """Ask only once all tasks have run, unless there are no memos."""
        return left_in_memos(self._code)

    def early_entry(self, outcome: Outcome) -> bytes | None:
        start = self._inputs.get(outcome.index)
        if start is None or outcome.bad_input is not None or watched_memos(self._code):
            return None
        entry = self._early[outcome] = self._entry(start, outcome)
        if entry is None or not self._aliases_parse:
            return None
        entry.aliases_parse, self._early[outcome] = True, None
        return entry.to_bytes()

    def entries(self, computed: list[Outcome], recalled: list[Outcome]) -> dict[int, bytes]:
        parsed = {name for each in [*computed, *recalled] for name in each.report.findings.aliases}
        aliases_parse = self._aliases is not None and self._aliases.are_checked(parsed)
        entries: dict[int, bytes] = {}
        for outcome in computed:
            start = self._inputs.get(outcome.index)
            if start is not None and outcome.bad_input is None:
                is_early = outcome in self._early
                entry = self._early[outcome] if is_early else self._entry(start, outcome)
                if entry is not None:
                    entry.aliases_parse = aliases_parse
                    entries[outcome.index] = entry.to_bytes()
                # Leave the body as a hit would leave it, so that the next key is the same either
                # way.
                start.task.body.close_again()
        return entries

    def _entry(self, start: Input, outcome: Outcome) -> Entry | None:
        report: Report = outcome.report
        if not outcome.ok or report.record is None:
            return None
        reads = report.record.reads
        try:
            if outcome.wrote:
                raise Uncacheable(f"a pass changes {outcome.wrote}")
            if not self._code.is_stock:
                self._code.recorder.complete(reads)
            if refusal := reads.refusal or self._left_in_memos:
                raise Uncacheable(refusal)
            exporter = Exporter(self._shared, start.base)
            entry = make_entry(start, outcome, report.record, exporter, self._runner.verifier)
            entry.conditions = self._conditions.of(start, entry, reads, exporter)
        except Uncacheable as error:
            self._refusals[str(error)] += 1
            return None
        if (span := outcome.span) is not None:
            entry.span = [f"{self._name}-{span.start}", outcome.index - span.start, len(span)]
        return entry

    def confirm(
        self, task: BodyTask, computed: Outcome, entry: bytes | None, earlier: bytes
    ) -> bool:
        if entry is not None and Entry.from_bytes(entry).agrees(Entry.from_bytes(earlier)):
            return True
        problem = (
            f"the cached result of '{self._plans[task.plan]}' on {describe(task.op)} differs from "
            "a new one: does C code read something that its pass does not declare?"
        )
        result = computed.result
        computed.report_error(problem, task.op.location, False)
        if isinstance(result, Failed):
            # If the task itself has failed, report that failure in place of the mismatch.
            computed.result = result
        return False

    def report(self, hits: int, log: Callable[[str], None]) -> None:
        if not self._anchors:
            return
        accept_memos(self._code)
        misses = self._anchors - hits
        log(f"cache: {self._title}: {hits} hits, {misses} misses")
        if unknown := len(self._inputs) - hits - self._outdated.total():
            log(f"cache: {unknown} missed: no entry is for this text, pipeline, flags and code")
            if not self._code.is_stock and (order := self._code.snapshot().order):
                log(f"cache: a pass depends on {order}, which may differ in each process")
        for what, count in self._outdated.items():
            log(f"cache: {count} missed: an entry is there, but {what} changed")
        for why, count in self._refusals.items():
            log(f"cache: {count} not kept: {why}")
        count_cache(self._runner.hooks, hits, misses)


def _twin(hook: Instrumentation, entry: Entry) -> Instrumentation:
    return with_tally(entry.statistics()) if type(hook) is Statistics else hook.split() or hook

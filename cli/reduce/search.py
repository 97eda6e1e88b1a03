"""The search for a smaller case that fails in the same way.

Each step is tried on all its sites at once, then on halves, quarters and so on. Several tries run
at a time, but the first in order that works is taken, so the number of jobs changes nothing.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from hashlib import sha256
from itertools import islice

from ...ir import PrintOptions
from . import bodies, stand_ins, symbols
from .cases import Case, Edit, Step

STEPS = [
    Edit("functions", symbols.erasable, symbols.erase_symbols),
    Step("passes"),  # early, as later tries then take less time
    Edit("blocks", bodies.unreachable, bodies.erase_unreachable),
    Edit("branches", bodies.forks, partial(bodies.take_one_way, 0)),
    Edit("branches", bodies.forks, partial(bodies.take_one_way, -1)),
    Edit("branches", bodies.later_ways, bodies.take_ways),
    Edit("blocks", bodies.joinable, bodies.join_blocks),
    *[
        Edit("operations", bodies.operations, partial(bodies.erase_operations, kind))
        for kind in (stand_ins.Arguments, stand_ins.Operands, stand_ins.Constants)
    ],
    Edit("regions", bodies.inner_bodies, bodies.unwrap),
    Edit("results", symbols.results, symbols.drop_results),
    Edit("arguments", symbols.unused_arguments, symbols.drop_arguments),
    Edit("attributes", bodies.attributes, bodies.remove_attributes),
]


class Search:
    """`fails` says whether a case fails in the way wanted. `on_smaller` gets each new best."""

    def __init__(
        self,
        case: Case,
        fails: Callable[[Case], bool],
        on_smaller: Callable[[Case, str], None],
        options: PrintOptions,
        jobs: int,
    ) -> None:
        self.best = case
        self._fails = fails
        self._on_smaller = on_smaller
        self._options = options
        self._jobs = jobs
        self._pool = ThreadPoolExecutor(jobs)
        self._verdicts: dict[bytes, bool] = {}

    @property
    def tries(self) -> int:
        return len(self._verdicts)

    def run(self, line: int = 0) -> None:
        """With the `line` of an error, the function there is tried alone before any search."""
        others = partial(symbols.all_but_the_one_at, line)
        guess = Edit("functions", others, lambda module, x: symbols.erase_symbols(module, x[0]))
        if line:
            self._advance(guess, _runs(guess.count(self.best), 1, 0))
        before = None
        while before is not self.best:
            before = self.best
            for step in STEPS:
                self._exhaust(step)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _exhaust(self, step: Step) -> None:
        count = step.count(self.best)
        runs = _runs(count, count, 0)
        while (chosen := self._advance(step, runs)) is not None:
            runs = _runs(step.count(self.best), len(chosen), chosen.start)

    def _advance(self, step: Step, runs: Iterator[range]) -> range | None:
        """Take the first run of sites that leaves a failing case, and return it."""
        case = self.best
        pending: deque[tuple[Future[Case | None], range]] = deque()
        while True:
            for chosen in islice(runs, self._jobs - len(pending)):
                pending.append((self._pool.submit(self._try, step, case, chosen), chosen))
            if not pending:
                return None
            future, chosen = pending.popleft()
            smaller = future.result()
            if smaller is not None:
                self.best = smaller
                self._on_smaller(smaller, step.name)
                return chosen

    def _try(self, step: Step, case: Case, chosen: range) -> Case | None:
        smaller = step.apply(case, chosen, self._options) if case is self.best else None
        if smaller is None or smaller.size >= case.size or case is not self.best:
            return None
        key = sha256(f"{smaller.pipeline}\n{smaller.text}".encode()).digest()
        if key not in self._verdicts:
            self._verdicts[key] = self._fails(smaller)
        return smaller if self._verdicts[key] else None


def _runs(count: int, length: int, start: int) -> Iterator[range]:
    """Runs of `length` sites from `start` on, then all the runs of half that length, and so on."""
    while length:
        for first in range(start, count, length):
            yield range(first, min(first + length, count))
        length, start = (min(length, count) + 1) // 2 if length > 1 else 0, 0

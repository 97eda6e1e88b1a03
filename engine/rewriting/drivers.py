"""The drivers: greedy, which follows MLIR's order of rewrites step by step, and one walk."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeAlias, cast

from ...ir.core import Operation, Region, Value, check_change, refuse
from ...ir.core.guards import is_as_parsed
from ...ir.core.signature import Signature
from ...ir.limits import HEADROOM
from ...ir.traits import IS_CONSTANT, IS_ISOLATED
from .block_merging import drop_redundant_arguments, merge_blocks
from .constants import ConstantPool
from .dead_code import Effects, branching_regions, erase_dead_code, erase_unreachable_blocks
from .folding import is_out_of_order, move_constants_last, operand_constants, run_folds, stand_ins
from .patterns import Folded, Pattern, Update, admits, marks, may_admit
from .registry import PatternSet, Rules
from .rewriter import WIDE, Rewriter
from .rings import ops_in_rings, touches
from .traversal import list_ops, order_uses

if TYPE_CHECKING:
    from mypy_extensions import i64

    from ..runner.state import PassState
    from .actions import Observer

RegionSimplify: TypeAlias = Literal["disabled", "normal", "aggressive"]


class RewriteOutcome:
    """What a driver did."""

    def __init__(self) -> None:
        self.changed = False
        self.converged = True
        self.may_go_on = False
        """Whether the last sweep only dropped block arguments, after which MLIR starts no other."""
        self.applied = 0
        """How many times a pattern applied."""
        self.folded = 0
        self.erased = 0
        """How many operations were found unused, or repeated a constant."""


def apply_patterns_greedily(
    op: Operation,
    patterns: PatternSet | Iterable[Pattern],
    state: PassState | None = None,
    *,
    top_down: bool = True,
    max_iterations: int = 10,
    max_rewrites: int = -1,
    region_simplify: RegionSimplify = "normal",
) -> RewriteOutcome:
    """Fold, rewrite and erase dead code inside an isolated operation until nothing changes.

    An iteration visits every operation, and again those that its rewrites touch; `max_rewrites`
    limits the patterns applied in one. A limit of -1 is none. With `state`, steps are actions.
    """
    if not op._signature.bits & IS_ISOLATED:
        refuse(op, "is not isolated from above, which greedy rewriting needs")
    if region_simplify not in ("disabled", "normal", "aggressive"):
        raise ValueError(f"{region_simplify!r} is not 'disabled', 'normal' or 'aggressive'")
    driver = _Driver(op, patterns, state)
    with HEADROOM, driver.rewriter:
        for region in op.regions:
            _Greedy(driver, region, top_down, max_rewrites, region_simplify).run(max_iterations)
    return driver.outcome


def apply_patterns_once(
    op: Operation, patterns: PatternSet | Iterable[Pattern], state: PassState | None = None
) -> RewriteOutcome:
    """Try the patterns once on each operation inside `op`, children first.

    New operations are not visited, and nothing is folded or erased unasked.
    """
    driver = _Driver(op, patterns, state)
    with HEADROOM, driver.rewriter:
        for region in op.regions:
            for inner in list_ops(region, False, []):
                if not inner._state:
                    driver.match(inner, driver.patterns._rules(inner._signature.kind))
    driver.outcome.changed = driver.outcome.applied > 0
    return driver.outcome


class _Driver:
    """Applies folds and patterns to one operation at a time."""

    def __init__(
        self, root: Operation, patterns: PatternSet | Iterable[Pattern], state: PassState | None
    ) -> None:
        self.has_ordered_uses = is_as_parsed(root)
        check_change(root, "rewrite")
        self.patterns = patterns if isinstance(patterns, PatternSet) else PatternSet(patterns)
        self.patterns._refresh()
        self.observer: Observer | None = None
        if state is not None and state.is_observed:
            from .actions import Observer as Observing

            self.observer = Observing(state)
        self.rewriter = Rewriter(root)
        self.outcome = RewriteOutcome()

    def match(self, op: Operation, rules: Rules) -> bool:
        if not rules.patterns:
            return False
        observer, operands = self.observer, op._operands
        first: i64 = 0
        second: i64 = 0
        if len(operands) > 0:
            first = marks(operands[0])
        if len(operands) > 1:
            second = marks(operands[1])
        for pattern in rules.patterns:
            if observer is None:
                applied = may_admit(pattern, first, second) and self._try(pattern, op)
            else:
                applied = observer.pattern(op, pattern.name, partial(self._try, pattern, op))
            if applied:
                self.outcome.applied += 1
                return True
        return False

    def _try(self, pattern: Pattern, op: Operation) -> bool:
        """Every attempt is an action, as in MLIR, so that a debug counter counts alike."""
        return admits(pattern, op) and self._apply(pattern, op)

    def _apply(self, pattern: Pattern, op: Operation) -> bool:
        rewriter = self.rewriter
        edits = rewriter._edits
        rewriter._matched = op
        pattern.function(op, rewriter)
        return rewriter._edits != edits or op._state != 0

    def fold(self, op: Operation, rules: Rules) -> bool:
        folded: Folded = None
        if rules.folds:
            folded = run_folds(rules.folds, op, operand_constants(op._operands))
        if folded is None and not is_out_of_order(op):
            return False
        observer = self.observer
        if observer is None:
            applied = self._commit(op, folded)
        else:
            applied = observer.fold(op, partial(self._commit, op, folded))
        if applied:
            self.outcome.folded += 1
        return applied

    def _commit(self, op: Operation, folded: Folded) -> bool:
        rewriter = self.rewriter
        if folded is None or isinstance(folded, Update):
            if folded is not None:
                rewriter.update(op, folded.operands, folded.attributes)
            if is_out_of_order(op):
                move_constants_last(op)
                rewriter._add(op)
            return True
        results = op._results
        plans: list[Value | Signature] = []
        for index, entry in enumerate(stand_ins(op, folded)):
            if isinstance(entry, Value):
                plans.append(entry)
                continue
            dialect = op._signature.kind.dialect
            signature = rewriter._materializers.signature(dialect, entry, results[index]._type)
            if signature is None:
                return False
            plans.append(signature)
        for index, plan in enumerate(plans):
            if not isinstance(plan, Value):
                plans[index] = rewriter._insert_constant(plan, op)._results[0]
        for index, plan in enumerate(plans):
            if isinstance(plan, Value):
                rewriter._redirect(results[index], plan)
        rewriter._erase(op)
        return True


def _has_wide_user(value: Value) -> bool:
    return value._use_count > 0 and len(value._users[-1]._operands) >= WIDE


class _Greedy:
    """The iterations over one region."""

    def __init__(
        self, driver: _Driver, region: Region, top_down: bool, max_rewrites: int, simplify: str
    ) -> None:
        self._driver = driver
        self._region = region
        self._top_down = top_down
        self._max_rewrites = max_rewrites
        self._simplify = simplify
        self._effects = Effects()
        self._has_trimmed = False
        self._is_settled = False  # whether simplifying the regions last found nothing to do
        self._surveyed_at = 0  # in edits
        self._ops: list[Operation] = []
        self._branching: list[Region] = []
        self._rings: set[Operation] = set()

    def run(self, max_iterations: int) -> None:
        observer, outcome = self._driver.observer, self._driver.outcome
        if not self._driver.has_ordered_uses:
            order_uses(self._region)
        self._survey()
        number, changed = 0, False
        while number < max_iterations or max_iterations == -1:
            number += 1
            self._has_trimmed = False
            self._seed()
            if observer is None:
                changed = self._iterate()
            else:
                changed = observer.iteration(self._region, number, self._iterate)
            if not changed:
                outcome.may_go_on = outcome.may_go_on or self._has_trimmed
                return
            outcome.changed = True
        if changed:
            outcome.converged = False

    def _survey(self) -> None:
        self._surveyed_at = self._driver.rewriter._edits
        holders: list[Operation] = []
        self._ops = list_ops(self._region, self._top_down, [], holders)
        self._branching = branching_regions(self._region, holders)
        self._rings = ops_in_rings(self._region, holders)

    def _seed(self) -> None:
        """Queue every operation. Constants are merged and hoisted on the way."""
        rewriter, outcome = self._driver.rewriter, self._driver.outcome
        rewriter._clear()
        pool = ConstantPool(rewriter._root.context)
        repeated: dict[Value, Value] = {}
        for op in self._ops:
            if op._signature.bits & IS_CONSTANT:
                block, previous = op._block, op._previous
                kept = pool._adopt(op)
                if kept is not op:
                    outcome.erased += 1
                    if _has_wide_user(op._results[0]):
                        repeated[op._results[0]] = kept._results[0]
                        continue
                    rewriter._redirect(op._results[0], kept._results[0])
                    rewriter._erase(op)
                if op._block is not block or op._previous is not previous:
                    outcome.changed, self._is_settled = True, False
                if kept is not op:
                    continue
            if self._top_down:
                rewriter._push(op)
            else:
                rewriter._add(op)
        if repeated:
            rewriter.replace_many(repeated)
            for value in repeated:
                rewriter._erase(cast(Operation, value._op))
            outcome.changed = True
        if self._top_down:
            rewriter._worklist.reverse()

    def _iterate(self) -> bool:
        changed = erase_unreachable_blocks(self._branching)
        if self._drain():
            changed = True
        if self._is_settled and not changed and self._surveyed_at == self._driver.rewriter._edits:
            return False
        self._survey()
        self._is_settled = self._simplify == "disabled" or not self._simplify_regions()
        if not self._is_settled:
            self._survey()
            changed = True
        self._is_settled = self._is_settled and not self._has_trimmed
        return changed

    def _drain(self) -> bool:
        driver, effects = self._driver, self._effects
        rewriter, patterns = driver.rewriter, driver.patterns
        worklist = rewriter._worklist
        changed, allowed = False, self._max_rewrites
        if allowed < -1:
            return False
        effects.forget()
        has_rings = len(self._rings) > 0
        while worklist and allowed != 0:
            op = worklist.pop()
            op._mark = 0
            if op._state:
                continue
            if effects.is_dead(op, rewriter._edits):
                rewriter._erase(op)
                driver.outcome.erased += 1
                changed = True
                continue
            if has_rings and touches(op, self._rings):
                continue
            signature = op._signature
            rules = patterns._rules(signature.kind)
            if not signature.bits & IS_CONSTANT and driver.fold(op, rules):
                changed = True
            elif driver.match(op, rules):
                changed = True
                allowed -= 1
        return changed

    def _simplify_regions(self) -> bool:
        changed = erase_unreachable_blocks(self._branching)
        if changed:
            self._survey()
        self._effects.forget()
        erased, trimmed = erase_dead_code(self._ops, self._branching, self._effects)
        outcome = self._driver.outcome
        outcome.erased += erased
        if erased:
            changed = True
        elif trimmed:
            outcome.changed = self._has_trimmed = True
        if self._simplify == "aggressive":
            for region in self._branching:
                while merge_blocks(region):
                    changed = True
            for region in self._branching:
                if drop_redundant_arguments(region):
                    changed = True
        return changed

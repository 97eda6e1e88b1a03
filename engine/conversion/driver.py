"""The driver: one walk, parents first, that rewrites each operation until it is legal."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, Final, NoReturn

from ...ir.attributes.locations import Location
from ...ir.core import Operation, check_change, describe, parent_of
from ...ir.core.context import Context
from ...ir.errors import IRError
from ...ir.limits import HEADROOM
from ...ir.traits import IS_COMMUTATIVE, IS_TERMINATOR
from ..errors import ReportedFailure
from ..rewriting.patterns import Pattern, admits
from ..rewriting.registry import Fold, folds_of
from .casts import CAST
from .folding import Folder, Plan
from .operands import Operands
from .patterns import ConversionPattern
from .renaming import Shortcuts
from .rewriter import ConversionRewriter
from .target import ILLEGAL, LEGAL, ConversionTarget
from .types import Declined, TypeConverter

if TYPE_CHECKING:
    from ..rewriting.actions import Observer
    from ..runner.state import PassState

# Operations that patterns make behind the rewriter's back take another walk each.
_MAX_WALKS: Final = 100


class _Entry:
    """A pattern, with what has been learned about it."""

    def __init__(self, pattern: ConversionPattern | Pattern, types: TypeConverter) -> None:
        self.pattern = pattern
        self.name = pattern.name
        renaming = pattern._renaming if isinstance(pattern, ConversionPattern) else None
        self.shortcuts = None if renaming is None else Shortcuts(renaming, types)


class _Rules:
    """All that is tried on operations of one name, in order."""

    def __init__(self, folds: tuple[Fold, ...], entries: list[_Entry]) -> None:
        self.folds = folds
        self.entries = entries


class _Step:
    """A pattern that was applied on the way to an operation, after the `earlier` ones."""

    def __init__(self, entry: _Entry, source: str, earlier: _Step | None) -> None:
        self.entry = entry
        self.source = source
        self.earlier = earlier


class _Stuck:
    """Why an operation was left as it is."""

    def __init__(self, origin: _Step | None, reasons: list[str]) -> None:
        self.origin = origin
        self.reasons = reasons


class Conversion:
    """A target, patterns and a type converter. Build it once, in a pass's `initialize`.

    Ordinary patterns may be among the `patterns`. With `fold`, an operation that is not legal
    is folded, if it can be, before any pattern is tried.
    """

    def __init__(
        self,
        target: ConversionTarget,
        patterns: Iterable[ConversionPattern | Pattern],
        types: TypeConverter | None = None,
        *,
        fold: bool = True,
    ) -> None:
        given: list[object] = list(patterns)
        self._patterns: list[ConversionPattern | Pattern] = []
        for each in given:
            if not isinstance(each, (ConversionPattern, Pattern)):
                raise TypeError(f"{each!r} is no pattern: make one with `@conversion_pattern(...)`")
            self._patterns.append(each)
        self._target = target
        self._types = types or TypeConverter()
        self._folds = fold
        self._context: Context | None = None
        self._index: dict[str, _Rules] = {}

    def apply_partial(
        self, op: Operation, state: PassState | None = None, *, skip: Iterable[Operation] = ()
    ) -> bool:
        """Convert `op` and all inside it, as far as the patterns go. Return whether any changed.

        If an illegal operation remains, it gets an error, and `PassFailure` is raised. With
        `state`, patterns may replace the anchor and declare symbols beside it, and are actions.
        The operations in `skip` stay as they are, with all that they hold.
        """
        return _Run(self, op, state, False, set(skip)).run()

    def apply_full(self, op: Operation, state: PassState | None = None) -> bool:
        """As `apply_partial`, but all must end up legal, except a module that is `op` itself."""
        return _Run(self, op, state, True, set()).run()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Conversion, fold=self._folds), (self._target, self._patterns, self._types)

    def _enter(self, context: Context) -> None:
        if context is not self._context:
            self._context, self._index = context, {}

    def _rules(self, name: str) -> _Rules:
        rules = self._index.get(name)
        if rules is None:
            found = [each for each in self._patterns if name in each.roots]
            found += [each for each in self._patterns if not each.roots]
            found.sort(key=lambda each: -each.benefit)
            entries = [_Entry(each, self._types) for each in found]
            rules = self._index[name] = _Rules(folds_of(name) if self._folds else (), entries)
        return rules

    def _can_legalize(self, name: str) -> bool:
        legality = self._target._legality(name)
        may_be_legal = legality.status == LEGAL or legality.when is not None
        return may_be_legal or bool(self._rules(name).entries)


class _Run:
    """One conversion of one root."""

    def __init__(
        self,
        conversion: Conversion,
        root: Operation,
        state: PassState | None,
        is_full: bool,
        skipped: set[Operation],
    ) -> None:
        conversion._enter(root.context)
        self._conversion = conversion
        self._target = conversion._target
        self._is_full = is_full
        self._skipped = skipped
        self._rewriter = ConversionRewriter(root, conversion._types, state)
        self._folder = Folder(root.context, conversion._can_legalize)
        self._observer: Observer | None = None
        if state is not None and state.is_observed:
            from ..rewriting.actions import Observer as Observing

            self._observer = Observing(state)
        self._stuck: dict[Operation, _Stuck] = {}
        self._may_have_missed = False
        self._applied = 0

    def run(self) -> bool:
        rewriter = self._rewriter
        with HEADROOM, rewriter:
            for _ in range(_MAX_WALKS):
                ops: list[Operation] = []
                self._collect(rewriter._root, ops)
                if ops:
                    check_change(rewriter._root, "convert")
                self._may_have_missed = False
                for op in self._fold_all(ops) if self._conversion._folds else ops:
                    self._legalize(op, None)
                if not self._may_have_missed:
                    break
            else:
                raise IRError(
                    f"patterns keep making illegal operations in {describe(rewriter._root)}"
                )
            rewriter._cast_what_branches_pass()
            casts = rewriter._bridges.finish()
        for op, stuck in self._stuck.items():
            if not op._state and self._must_go(op):
                self._fail(op, stuck)
        for op in casts:
            if not self._target.is_legal(op):
                self._fail(op, _Stuck(None, ["the type converter has no materialization for it"]))
        return self._applied + self._folder.count > 0

    def _collect(self, op: Operation, ops: list[Operation]) -> None:
        """List `op` and those inside it, unless they are sure to be legal or were tried."""
        if self._skipped and op in self._skipped:
            return
        legality = self._target._legality(op._signature.name)
        if legality.status != LEGAL and op not in self._stuck:
            if op._signature.name != CAST or not self._rewriter._bridges.holds(op):
                ops.append(op)
        if op._regions and not (legality.is_recursive and legality.of(op) == LEGAL):
            for region in op.regions:
                block = region._first
                while block is not None:
                    inner = block._first
                    while inner is not None:
                        self._collect(inner, ops)
                        inner = inner._next
                    block = block._next

    def _status(self, op: Operation) -> int:
        return self._target._legality(op._signature.name).of(op)

    def _plan(self, op: Operation) -> Plan | None:
        folds = self._conversion._rules(op._signature.kind.key).folds
        if not folds and not op._signature.bits & IS_COMMUTATIVE:
            return None
        if op is self._rewriter._root or self._status(op) == LEGAL:
            return None
        plan = self._folder.plan(op, folds)
        return plan if op._results else None

    def _commit(self, op: Operation, plan: Plan, ops: list[Operation]) -> bool:
        """Make a fold, and add its constants to `ops`."""
        constants = self._folder.commit(op, plan)
        ops += constants or []
        return constants is not None

    def _fold(self, op: Operation, plan: Plan | None, ops: list[Operation]) -> bool:
        observer = self._observer
        if plan is None or op._state:
            return False
        if observer is None:
            return self._commit(op, plan, ops)
        return observer.fold(op, partial(self._commit, op, plan, ops))

    def _fold_all(self, ops: list[Operation]) -> list[Operation]:
        plans = [self._plan(op) for op in ops]
        left: list[Operation] = []
        for index, op in enumerate(ops):
            if not self._fold(op, plans[index], left):
                left.append(op)
        return left

    def _legalize(self, op: Operation, origin: _Step | None) -> None:
        if op._state or self._status(op) == LEGAL:
            return
        name, rewriter = op._signature.name, self._rewriter
        reasons: list[str] | None = None
        for entry in self._conversion._rules(op._signature.kind.key).entries:
            if origin is not None and _has_led_here(entry, origin):
                reason = "was applied on the way here already"
            else:
                was_root = op is rewriter._root
                reason = self._attempt(entry, op)
                if not reason:
                    self._applied += 1
                    is_gone = op._state != 0 or (was_root and op is not rewriter._root)
                    if rewriter._touched or (not is_gone and self._status(op) != LEGAL):
                        self._follow(None if is_gone else op, _Step(entry, name, origin))
                    return
            reasons = reasons or []
            reasons.append(f"pattern '{entry.name}' {reason}")
        self._stuck[op] = _Stuck(origin, reasons or [f"there is no pattern for '{name}'"])

    def _follow(self, survivor: Operation | None, step: _Step) -> None:
        """Legalize what a pattern made or changed."""
        rewriter = self._rewriter
        touched, rewriter._touched = rewriter._touched, []
        for op in touched:
            if op is survivor or op._state:
                continue
            if op._block is None and op is not rewriter._root:
                problem = "beside the anchor: it must replace that, or go to `rewriter.declare`"
                raise IRError(f"pattern '{step.entry.name}' made {describe(op)} {problem}")
            if self._status(op) != LEGAL and not self._is_exempt(op):
                constants: list[Operation] = []
                plan = self._plan(op) if self._conversion._folds else None
                for each in constants if self._fold(op, plan, constants) else [op]:
                    self._legalize(each, step)
        if survivor is not None:
            self._legalize(survivor, step)

    def _attempt(self, entry: _Entry, op: Operation) -> str:
        """Try a pattern. Return why it did not apply, or nothing."""
        observer = self._observer
        if observer is None:
            return self._apply(entry, op)
        reasons = ["was skipped"]
        observer.pattern(op, entry.name, partial(self._apply_noting, entry, op, reasons))
        return reasons[-1]

    def _apply_noting(self, entry: _Entry, op: Operation, reasons: list[str]) -> bool:
        reasons.append(self._apply(entry, op))
        return not reasons[-1]

    def _apply(self, entry: _Entry, op: Operation) -> str:
        rewriter, pattern = self._rewriter, entry.pattern
        edits = rewriter._edits
        try:
            if self._take_shortcut(entry, op):
                return ""
            rewriter._matched = op
            rewriter._site = op if op is rewriter._root else parent_of(op) or op
            if isinstance(pattern, ConversionPattern):
                pattern.function(op, self._operands(op, pattern._one_to_many), rewriter)
            elif admits(pattern, op):
                pattern.function(op, rewriter)
        except Declined as refusal:
            if rewriter._edits != edits:
                problem = f"declined after it had changed the IR, which is never undone: {refusal}"
                raise IRError(f"pattern '{entry.name}' {problem}") from refusal
            return f"declined: {refusal}"
        if rewriter._edits == edits and not op._state:
            return "did not apply"
        self._may_have_missed = True
        return ""

    def _take_shortcut(self, entry: _Entry, op: Operation) -> bool:
        shortcuts = entry.shortcuts
        if shortcuts is None or op._regions or op is self._rewriter._root:
            return False
        if op._results and op._signature.bits & IS_TERMINATOR:
            return False
        shortcut = shortcuts.find(op)
        if shortcut.refusal is not None:
            raise Declined(shortcut.refusal)
        signature = shortcut.signature
        if signature is not None:
            shortcut.apply(op, signature, self._rewriter)
        return signature is not None

    def _operands(self, op: Operation, one_to_many: bool) -> Operands:
        types, bridges = self._rewriter.types, self._rewriter._bridges
        entries: list[object] = []
        for value in op._operands:
            if one_to_many:
                entries.append(bridges.convert(value, types.expand(value._type), op, True))
            else:
                entries.append(bridges.convert(value, (types.convert(value._type),), op, True)[0])
        return Operands(op, entries)

    def _is_exempt(self, op: Operation) -> bool:
        """Whether `op` is inside one that is legal with all that it holds."""
        holder = op
        while holder is not self._rewriter._root and (above := parent_of(holder)) is not None:
            holder = above
            legality = self._target._legality(holder._signature.name)
            if legality.is_recursive and legality.of(holder) == LEGAL:
                return True
        return False

    def _must_go(self, op: Operation) -> bool:
        status = self._status(op)
        if status == LEGAL or (status != ILLEGAL and not self._is_full) or self._is_exempt(op):
            return False
        return status == ILLEGAL or op is not self._rewriter._root or op.name != "builtin.module"

    def _fail(self, op: Operation, stuck: _Stuck) -> NoReturn:
        problem = f"failed to legalize operation '{op.name}'"
        if self._status(op) == ILLEGAL:
            problem += " that was explicitly marked illegal"
        notes: list[tuple[Location, str]] = []
        step = stuck.origin
        while step is not None:
            notes.append((op.location, f"made from '{step.source}' by pattern '{step.entry.name}'"))
            step = step.earlier
        op.emit_error(problem, notes + [(op.location, each) for each in stuck.reasons])
        raise ReportedFailure(problem)


def _has_led_here(entry: _Entry, origin: _Step) -> bool:
    """Whether trying a pattern would go round in a circle."""
    step: _Step | None = origin
    while step is not None:
        if step.entry is entry:
            return True
        step = step.earlier
    return False

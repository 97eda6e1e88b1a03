"""Noticing when a `functools.cache` carries state from one anchor to another.

Filling a memo is no write, as long as it does not matter which anchor does so.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ...instrument.output import CAPTURE, divert
from ...ir import Block, Operation, Region, Value
from ...ir.core import parent_of
from ...ir.core.guards import is_frozen
from ..errors import NeedsCoordinator
from .effects import unrepeatable, without_effects
from .glances import Glance
from .log_records import withholding_records
from .memos import Call, call_for, entries_of, function_of, title_of
from .snapshot import Snapshot, state_of
from .values import PLAIN, is_fixed

# Unless they are given a seed, which we cannot tell, these make other numbers in each worker.
_GENERATORS = frozenset(["Random", "RandomState", "default_rng"])
_SPEAKING = frozenset(
    "emit emit_error emit_remark emit_warning pprint print stderr stdout warn".split()
)
# With these, code changes a setting that any function may depend on, and can then put it back.
_SETTERS = frozenset(
    """
    chdir getcontext localcontext printoptions set_printoptions setcontext setlocale
    """.split()
)


_IN_BODIES = (Value, Block, Region)
_MEMO_METHODS = frozenset(["cache_clear", "cache_info"])


@contextmanager
def without_traces() -> Iterator[None]:
    """For a call that only we make. It says nothing, and an effect raises `NeedsCoordinator`."""
    sink = divert(lambda event: None)
    try:
        with CAPTURE, without_effects(), withholding_records(gives_back=False):
            yield
    finally:
        divert(sink)


def _impurity(snapshot: Snapshot, has_spoken: bool) -> str:
    """In words, why it may matter which anchor is the first to call some code."""
    borrowed, words = snapshot.borrowed, snapshot.words
    if unrepeatable(borrowed, words) or words & _GENERATORS:
        return "reads the clock or draws random numbers"
    return "prints or warns" if has_spoken and words & _SPEAKING else ""


class _Answer(NamedTuple):
    """One that could be edited, and so is watched."""

    memo: Any
    value: object
    state: Snapshot
    glance: Glance


class Answers:
    """Tells of an edit to what a memo has returned, and of the use of one that is no pure function.

    A memo gives no sign when it is called, so all that we see is what it holds after a task.
    """

    def __init__(self, packages: Collection[str]) -> None:
        self._packages = packages
        self._seen: dict[Any, dict[int, object]] = {}  # of each memo, the answers by their ids
        self._watched: list[_Answer] = []
        self._counts: dict[Any, Any] = {}
        self._snapshot: Snapshot | None = None
        self._reaches: dict[Any, Snapshot] = {}
        self._edited: set[Any] = set()  # the memos whose answers the code may change
        self._ordered: set[Any] = set()  # those that return a set whose order it may read
        self.second_calls = 0
        self.size = 0
        """The work of one look at those that were there last, as a number of bytes to hash."""

    def change(self, snapshot: Snapshot, proves_new: bool, has_spoken: bool = False) -> str:
        """In words, an answer that has been edited since the last call, if any.

        If it `proves_new` ones, it also looks into the memos that have been used. A new answer may
        have been edited before we saw it, so its function is called once more, to compare.
        """
        old, self._counts = self._counts, {each: each.cache_info() for each in snapshot.memos}
        edited = self._check_watched()
        if snapshot is not self._snapshot:
            self._snapshot, self._reaches = snapshot, {}
            self._watched = [self._answer(each.memo, each.value) for each in self._watched]
        new = [each for memo in snapshot.memos for each in self._new_in(memo, snapshot)]
        self._watched += [answer for answer, _ in new]
        self._watched = [x for x in self._watched if id(x.value) in self._seen[x.memo]]
        self.size = sum([each.glance.size for each in self._watched])
        edited += [each for each in self._watched if each.state.opaque]
        if proves_new and snapshot.words & _MEMO_METHODS and snapshot.uses.words & _MEMO_METHODS:
            return "a memo, which it also clears or counts"
        for memo, count in self._counts.items() if proves_new else ():
            if count == old.get(memo) or not count.misses + count.hits:
                continue
            is_filled = memo not in old or count.misses != old[memo].misses
            is_doubted = is_filled and _impurity(snapshot, has_spoken)
            why = _impurity(self._reach(memo, snapshot), has_spoken) if is_doubted else ""
            if why := why or self._instability(memo, snapshot):
                return f"the memo of `{title_of(memo)}`, a function that {why}"
        edited += [x for x, call in new if proves_new and not self._is_proved(x, call)]
        return f"what `{title_of(edited[0].memo)}` has returned" if edited else ""

    def _check_watched(self) -> list[_Answer]:
        """Those that have changed."""
        edited = []
        for index, old in enumerate(self._watched):
            if not old.glance.is_same():
                self._watched[index] = new = self._answer(old.memo, old.value)
                edited += [new] * (new.state.digest != old.state.digest)
        return edited

    def _answer(self, memo: Any, value: object) -> _Answer:
        state = state_of(value, self._packages, self._snapshot)
        return _Answer(memo, value, state, Glance(state))

    def _new_in(self, memo: Any, snapshot: Snapshot) -> list[tuple[_Answer, Call]]:
        """Those that could be edited, each with its call."""
        known, values, editable = self._seen.get(memo, {}), [], []
        seen = self._seen[memo] = {}
        for key, value in entries_of(memo):
            if is_fixed(value) or id(value) in seen:
                continue
            seen[id(value)] = value
            if id(value) in known or self._is_about_one_anchor(call := call_for(memo, key)):
                continue
            values.append(value)
            answer = self._answer(memo, value)
            state = answer.state
            if state.views or state.getters or state.volatile or state.opaque or state.holds_known:
                editable.append((answer, call))
                if any(map(_is_anchor, [*call.arguments, *call.keywords.values()])):
                    self._edited.add(memo)  # a second call would find the anchor changed
        if values and snapshot.uses.reads_order_in(memo, values):
            self._ordered.add(memo)
        if editable and snapshot.uses.changes(memo, [each.value for each, _ in editable]):
            self._edited.add(memo)
        return editable

    def _is_about_one_anchor(self, call: Call) -> bool:
        """Then no other can ask for the answer."""
        given = [each for each in [*call.arguments, *call.keywords.values()] if not is_fixed(each)]
        if not given or _holds_handle(given):
            return bool(given)
        # An argument may hold the anchor, or something of its run, at any depth.
        question = state_of(given, self._packages, self._snapshot)
        return bool(question.opaque) or (question.holds_ir and Operation not in map(type, given))

    def _reach(self, memo: Any, snapshot: Snapshot) -> Snapshot:
        """All that its function may read. An attribute of an argument counts by its name."""
        words: set[str] = set()
        while memo not in self._reaches:
            reach = Snapshot([memo, *snapshot.uses.values_of(words)], self._packages, False)
            if words >= reach.words:
                self._reaches[memo] = reach
            words |= reach.words
        return self._reaches[memo]

    def _instability(self, memo: Any, snapshot: Snapshot) -> str:
        """In words, why its answers may depend on who asked first, with no write to show for it.

        An anchor may set a variable, call the function, and put the old value back.
        """
        if memo in self._ordered:
            return "returns a set whose order a pass reads"
        if any(_holds_handle(key) for key, _ in entries_of(memo) if type(key) is tuple):
            return "keeps answers about the inside of a body, which a worker cannot hand back"
        uses = snapshot.uses
        patches = {"patch"} if "unittest" in snapshot.packages else set()
        if setters := uses.words & (_SETTERS | patches):
            return f"may depend on what `{min(setters)}` changes"
        if not (uses.changed_objects or uses.assigned or self._edited):
            return ""
        reach = self._reach(memo, snapshot)
        if not self._edited.isdisjoint(reach.memos):
            return "has an answer that a pass may change"
        names = reach.words | {x[1] for x in reach.reached if isinstance(x, tuple)}
        changed = [f"`{name}`" for name in names if uses.may_assign(name)]
        for key in uses.changed_objects & reach.objects.keys():
            _, label = snapshot.objects.get(key) or reach.objects[key]
            changed.append(label.partition(" #")[0])
        return f"uses {min(changed)}, which a pass may change" if changed else ""

    def _is_proved(self, new: _Answer, call: Call) -> bool:
        """Whether a second call gives the same."""
        self.second_calls += 1
        try:
            with without_traces():
                again = function_of(new.memo)(*call.arguments, **call.keywords)
                return state_of(again, self._packages, self._snapshot).digest == new.state.digest
        except (Exception, NeedsCoordinator):
            return False


def _holds_handle(values: Iterable[object]) -> bool:
    """Whether one of them, or of a tuple among them, belongs to a body."""
    return any(
        _holds_handle(x) if type(x) is tuple else isinstance(x, _IN_BODIES) or _is_inner(x)
        for x in values
        if type(x) not in PLAIN
    )


def _is_inner(value: object) -> bool:
    """Whether it is an operation other than the anchors and their ancestors."""
    return isinstance(value, Operation) and not (is_frozen(value) or _is_anchor(value))


def _is_anchor(value: object) -> bool:
    if not isinstance(value, Operation) or is_frozen(value):
        return False
    parent = parent_of(value)
    return parent is not None and is_frozen(parent)

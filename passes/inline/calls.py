"""Choosing the calls to inline in one group of functions, and inlining them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, NamedTuple

from ...ir import (
    Block,
    CallLike,
    Operation,
    SymbolRefAttr,
    SymbolTable,
    Value,
    count_symbol_uses,
    traits,
)
from .._common import is_defined_function
from .placement import is_affine_scope, needs_affine_scope
from .policy import accepts_body, is_inlinable
from .splicing import copy_body, is_straight, splice_branching, splice_straight
from .stack import MOST_BYTES, Repeats, stack_bytes
from .uses import Change, Counts, functions_among, reaches_far

NO_THRESHOLD: Final = 2**32 - 1
# How many operations one function may gain from callees that may be recursive. Unrolling a cycle
# along every path would take exponential time.
_MOST_UNROLLED: Final = 2000


class Survey(NamedTuple):
    """What holds of the functions from the start of the pass to its end."""

    threshold: int
    callees: dict[Operation, set[Operation]]
    cyclic: set[Operation]  # those that may be recursive
    unused: set[Operation]


class Group:
    """Functions that call one another, with what each round has changed in them."""

    def __init__(self, functions: list[Operation]) -> None:
        self.functions = functions
        self.rounds: list[list[Change]] = []
        self.waits = False  # for its one caller, before any call in it is inlined
        self.rounds_left = 0
        self.is_finished = False
        self.far: set[Operation] = set()  # those that have come to refer into other tables
        # For each function: the operations that it has gained by unrolling, and the bytes of stack.
        self.unrolled: dict[Operation, int] = {}
        self.stacks: dict[Operation, int] = {}

    def take_over(self, done: Group) -> None:
        """Go on from what a worker has done in its copy."""
        self.rounds += done.rounds
        self.rounds_left, self.is_finished = done.rounds_left, done.is_finished
        self.unrolled, self.stacks = done.unrolled, done.stacks

    @property
    def inlined(self) -> int:
        return sum([each.callee is not None for changes in self.rounds for each in changes])


class _Site:
    """A direct call. `origin` is the call whose inlining brought it here, if one did."""

    def __init__(
        self, op: Operation, caller: Operation, callee: Operation, origin: _Site | None
    ) -> None:
        self.op = op
        self.caller = caller
        self.callee = callee
        self.origin = origin
        self.repeats = False  # whether it may run again before the caller frees its stack

    def is_repeat(self) -> bool:
        origin = self.origin
        while origin is not None and origin.callee is not self.callee:
            origin = origin.origin
        return origin is not None


class _Body:
    """What decides whether a function is inlined, and what that brings along."""

    def __init__(self, function: Operation, uses: Counts) -> None:
        ops = list(function.walk())[1:]
        self.size = len(ops)
        self.uses = uses
        self.is_movable = is_inlinable(function)
        self.needs_scope = any(needs_affine_scope(op) for op in ops)
        self.stack = stack_bytes(function)
        repeats = Repeats()
        self.has_repeated_call = bool(uses) and any(repeats(op) for op in ops if op.symbol_refs)


class Findings:
    """What is worked out on demand, in the process that needs it."""

    def __init__(self) -> None:
        self.bodies: dict[Operation, _Body] = {}
        self._tables: dict[Operation | None, SymbolTable] = {}

    def table_around(self, function: Operation) -> SymbolTable:
        holder = function.parent_op
        if holder not in self._tables:
            self._tables[holder] = SymbolTable.nearest(holder or function)
        return self._tables[holder]

    def __reduce__(self) -> tuple[type[Findings], tuple[()]]:
        return Findings, ()


class Inliner:
    """Inlines calls in one group. Several may share what they have found of finished functions."""

    def __init__(self, survey: Survey, group: Group, found: Findings) -> None:
        self._threshold, self._callees, self._cyclic, self._unused = survey
        self._group = group
        self._found = found
        self._sizes: dict[Operation, int] = {}  # of callers, while a threshold needs them
        self._copied: set[Operation] = set()

    def _is_recursive(self, function: Operation) -> bool:
        return function in self._cyclic or function in self._callees[function]

    def run_round(self, mentioned: list[dict[SymbolRefAttr, int]]) -> None:
        """Inline calls in the group, which was just simplified. Without any, it is finished.

        For each function, `mentioned` has what `count_symbol_uses` gives.
        """
        group = self._group
        changes: list[Change] = []
        group.rounds.append(changes)
        sites: list[_Site] = []
        for function, symbols in zip(group.functions, mentioned, strict=True):
            self._found.bodies.pop(function, None)
            self._sizes.pop(function, None)
            uses = functions_among(symbols, self._found.table_around(function))
            changes.append(Change(function, None, uses))
            if uses and function not in self._unused and not group.waits:
                sites += self._sites(function.regions[0].blocks, function, None)
            if reaches_far(symbols):
                group.far.add(function)
        repeats = Repeats()
        for site in sites:
            site.repeats = repeats(site.op)
        position = 0
        while position < len(sites):
            site = sites[position]
            position += 1
            if self._may_inline(site) and self._is_worthwhile(site):
                changes.append(Change(site.caller, site.callee, self._body(site.callee).uses))
                sites += self._inline(site)
        group.rounds_left -= 1
        group.is_finished = len(changes) == len(group.functions) or not group.rounds_left

    def _sites(
        self, blocks: Sequence[Block], caller: Operation, origin: _Site | None
    ) -> list[_Site]:
        sites: list[_Site] = []
        pending = list(blocks)
        while pending:
            for op in pending.pop().operations:
                call = op.interface(CallLike) if op.symbol_refs else None
                if call is not None:
                    symbol = call.callee(op)
                    if isinstance(symbol, SymbolRefAttr) and len(symbol.path) == 1:
                        callee = self._found.table_around(caller).lookup(symbol)
                        if callee is not None and is_defined_function(callee):
                            sites.append(_Site(op, caller, callee, origin))
                elif op.regions and op.is_registered and not op.has_trait(traits.ISOLATED):
                    for region in op.regions:
                        pending.extend(region.blocks)
        return sites

    def _body(self, function: Operation) -> _Body:
        bodies = self._found.bodies
        if function not in bodies:
            symbols = count_symbol_uses(function)
            for own in function.symbol_refs:
                symbols[own] -= 1
            inside = {symbol: count for symbol, count in symbols.items() if count}
            uses = functions_among(inside, self._found.table_around(function))
            bodies[function] = _Body(function, uses)
        return bodies[function]

    def _may_inline(self, site: _Site) -> bool:
        op, callee = site.op, site.callee
        if not accepts_body(op, site.caller, callee):
            return False
        onward = self._callees[callee]
        if callee is site.caller or callee in onward or site.caller in onward:
            return False
        if callee in self._copied and site.is_repeat():
            return False
        body = callee.regions[0]
        if [x.type for x in _arguments(op)] != [x.type for x in body.blocks[0].arguments]:
            return False
        parent = op.parent_op
        if parent is None or (parent.has_trait(traits.SINGLE_BLOCK) and not is_straight(body)):
            return False
        if self._body(callee).needs_scope and not is_affine_scope(parent):
            return False
        return self._body(callee).is_movable and self._has_room(site)

    def _has_room(self, site: _Site) -> bool:
        """A callee frees its stack after each call, and its copy would not."""
        needed, caller = self._body(site.callee).stack, site.caller
        if needed is None:
            return True
        if site.repeats or self._is_recursive(caller):
            return False
        return self._group.stacks.get(caller, 0) + needed <= MOST_BYTES

    def _unrolls(self, site: _Site) -> bool:
        return site.callee in self._cyclic and bool(self._body(site.callee).uses)

    def _is_worthwhile(self, site: _Site) -> bool:
        if self._unrolls(site):
            gained = self._group.unrolled.get(site.caller, 0)
            if gained + self._body(site.callee).size > _MOST_UNROLLED:
                return False
        if self._threshold == NO_THRESHOLD:
            return True
        if site.caller not in self._sizes:
            self._sizes[site.caller] = self._body(site.caller).size
        percent = self._body(site.callee).size * 100 // self._sizes[site.caller]
        return self._threshold > 0 and percent <= self._threshold

    def _inline(self, site: _Site) -> list[_Site]:
        """Inline one call, and return the calls that came with the body."""
        body, known = site.callee.regions[0], self._body(site.callee)
        copies = copy_body(body, site.op, _arguments(site.op))
        sites = self._sites(copies, site.caller, site) if known.uses else []
        for each in sites:
            each.repeats = site.repeats or known.has_repeated_call
        if is_straight(body):
            splice_straight(copies[0], site.op)
        else:
            splice_branching(copies, site.op)
        if site.caller in self._sizes:
            self._sizes[site.caller] += known.size - (2 if is_straight(body) else 1)
        unrolled, stacks = self._group.unrolled, self._group.stacks
        if self._unrolls(site):
            unrolled[site.caller] = unrolled.get(site.caller, 0) + known.size
        stacks[site.caller] = stacks.get(site.caller, 0) + (known.stack or 0)
        self._found.bodies.pop(site.caller, None)
        self._copied.add(site.callee)
        return sites


def _arguments(op: Operation) -> Sequence[Value]:
    call = op.interface(CallLike)
    assert call is not None
    return call.arguments(op)

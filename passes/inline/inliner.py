"""Choosing the calls to inline, and the order to do it in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Final

from ...engine import CallGraph
from ...ir import (
    Block,
    CallLike,
    FunctionLike,
    Operation,
    SymbolRefAttr,
    SymbolTable,
    Value,
    is_internal_symbol,
    symbol_uses,
    traits,
)
from .._common import children, is_defined_function
from .placement import is_affine_scope, is_tied, needs_affine_scope
from .splicing import copy_body, is_straight, splice_branching, splice_straight
from .stack import MOST_BYTES, Repeats, stack_bytes
from .uses import Change, Counts, Ledger

NO_THRESHOLD: Final = 2**32 - 1
# How many operations one function may gain from callees that may be recursive. Unrolling a cycle
# along every path would take exponential time.
_MOST_UNROLLED: Final = 2000
# Callees first, each function of a chain would get a copy of all below it. So from this level of
# the call graph up, one with a single use is inlined as it is, and its calls after it.
_MOST_LEVELS: Final = 32


class Group:
    """Functions that call one another, with what each round has changed in them."""

    def __init__(self, functions: list[Operation]) -> None:
        self.functions = functions
        self.rounds: list[list[Change]] = []
        self.waits = False  # for its one caller, before any call in it is inlined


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
        self.is_movable = all(op.is_registered for op in ops) and _allows_inlining(function)
        self.is_movable = self.is_movable and not any(map(is_tied, children(function)))
        self.needs_scope = any(needs_affine_scope(op) for op in ops)
        self.stack = stack_bytes(function)
        repeats = Repeats()
        self.has_repeated_call = bool(uses) and any(repeats(op) for op in ops if op.symbol_refs)


class Inliner:
    """One run over one symbol table."""

    def __init__(self, root: Operation, graph: CallGraph, threshold: int) -> None:
        self._threshold = threshold
        self._groups = [Group(list(x)) for x in graph.bottom_up() if not x[0].is_declaration]
        self._callees = {function: set(graph.callees(function)) for function in graph.functions}
        self._tables: dict[Operation, SymbolTable] = {}  # of each function with a body
        self._bodies: dict[Operation, _Body] = {}
        self._sizes: dict[Operation, int] = {}  # of callers, while a threshold needs them
        self._cyclic: set[Operation] = set()  # the functions that may be recursive
        self._unrolled: dict[Operation, int] = {}
        self._stacks: dict[Operation, int] = {}  # the bytes that each caller has gained
        self._copied: set[Operation] = set()
        self.inlined = 0
        others = self._index(root)
        self._ledger = Ledger({x for x in self._tables if is_internal_symbol(x, root)})
        for op, table in others + list(self._tables.items()):
            self._ledger.set_uses(op, _count_uses(op, table))

    def _index(self, root: Operation) -> list[tuple[Operation, SymbolTable]]:
        """Find each function's table, and return the other operations with theirs."""
        others: list[tuple[Operation, SymbolTable]] = []
        pending = [root]
        while pending:
            table = SymbolTable(pending.pop())
            for op in children(table.op):
                if is_defined_function(op):
                    self._tables[op] = table
                    continue
                others.append((op, table))
                if op.has_trait(traits.SYMBOL_TABLE):
                    pending.append(op)
        return others

    def waves(self) -> list[list[Group]]:
        """The groups, in lists that can be worked on at once with the result of working in turn.

        Where an address is taken, simplifying may reveal a call that the graph lacks. Such a
        group, like any that calls it, therefore has a wave to itself.
        """
        waves: list[list[Group]] = []
        after: dict[Operation, int] = {}
        unpredictable: set[Operation] = set()
        floor = 0
        for group in self._groups:
            callees = {x for function in group.functions for x in self._callees[function]}
            used = {x for function in group.functions for x in self._ledger.uses_of(function)}
            if used <= callees and unpredictable.isdisjoint(callees):
                level = max([floor] + [after.get(callee, 0) for callee in callees])
            else:
                unpredictable.update(group.functions)
                level, floor = len(waves), len(waves) + 1
            if len(group.functions) > 1 or group.functions[0] in unpredictable:
                self._cyclic.update(group.functions)
            group.waits = level >= _MOST_LEVELS and self._may_wait(group.functions[0])
            if level == len(waves):
                waves.append([])
            waves[_MOST_LEVELS if group.waits else level].append(group)
            for function in group.functions:
                after[function] = max(level, _MOST_LEVELS + 1) if group.waits else level + 1
        return waves

    def _may_wait(self, function: Operation) -> bool:
        if self._threshold != NO_THRESHOLD or self._is_recursive(function):
            return False
        return self._ledger.is_used_once(function)

    def _is_recursive(self, function: Operation) -> bool:
        return function in self._cyclic or function in self._callees[function]

    def left_waiting(self) -> Iterator[list[Group]]:
        """Last waves, for each group whose caller did not take it in after all. Callers first."""
        for group in reversed(self._groups):
            if group.waits and group.functions[0] not in self._copied:
                group.waits = False
                yield [group]

    def inline_calls(self, group: Group) -> bool:
        """Do one round in a group that has just been simplified. Return whether it inlined any."""
        changes: list[Change] = []
        group.rounds.append(changes)
        sites: list[_Site] = []
        for function in group.functions:
            self._bodies.pop(function, None)
            self._sizes.pop(function, None)
            uses = _count_uses(function, self._tables[function])
            changes.append(Change(function, None, uses))
            if uses and not self._ledger.is_unused(function) and not group.waits:
                sites += self._sites(function.regions[0].blocks, function, None)
        repeats = Repeats()
        for site in sites:
            site.repeats = repeats(site.op)
        before, position = self.inlined, 0
        while position < len(sites):
            site = sites[position]
            position += 1
            if self._may_inline(site) and self._is_worthwhile(site):
                changes.append(Change(site.caller, site.callee, self._body(site.callee).uses))
                sites += self._inline(site)
        return self.inlined > before

    def erase_dead(self) -> int:
        """Erase the functions that have lost their last use, and return how many there were."""
        for group in self._groups:
            for changes in group.rounds:
                self._ledger.replay(changes)
        dead = self._ledger.dead
        # A pipeline may have added uses that no order of the logs accounts for.
        survivors = [function for function in self._tables if function not in dead]
        while dead and survivors:
            survivor = survivors.pop()
            for function in _count_uses(survivor, self._tables[survivor]):
                if function in dead:
                    del dead[function]
                    survivors.append(function)
        for function in dead:
            function.erase()
        return len(dead)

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
                        callee = self._tables[caller].lookup(symbol)
                        if callee is not None and callee in self._tables:
                            sites.append(_Site(op, caller, callee, origin))
                elif op.regions and op.is_registered and not op.has_trait(traits.ISOLATED):
                    for region in op.regions:
                        pending.extend(region.blocks)
        return sites

    def _body(self, function: Operation) -> _Body:
        if function not in self._bodies:
            table = self._tables[function]
            self._bodies[function] = _Body(function, _count_in(children(function), table))
        return self._bodies[function]

    def _may_inline(self, site: _Site) -> bool:
        op, callee = site.op, site.callee
        if op.has_trait(traits.TERMINATOR) or _is_pinned(op) or _is_pinned(callee):
            return False
        call = op.interface(CallLike)
        if call is not None and call.may_inline is not None and not call.may_inline(op, callee):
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
        return self._stacks.get(caller, 0) + needed <= MOST_BYTES

    def _unrolls(self, site: _Site) -> bool:
        return site.callee in self._cyclic and bool(self._body(site.callee).uses)

    def _is_worthwhile(self, site: _Site) -> bool:
        if self._unrolls(site):
            if self._unrolled.get(site.caller, 0) + self._body(site.callee).size > _MOST_UNROLLED:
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
        if self._unrolls(site):
            self._unrolled[site.caller] = self._unrolled.get(site.caller, 0) + known.size
        self._stacks[site.caller] = self._stacks.get(site.caller, 0) + (known.stack or 0)
        self._bodies.pop(site.caller, None)
        self._copied.add(site.callee)
        self.inlined += 1
        return sites


def _allows_inlining(op: Operation) -> bool:
    function = op.interface(FunctionLike)
    tests = [] if function is None else [function.is_plain, function.may_inline]
    return all(test is None or test(op) for test in tests)


def _is_pinned(op: Operation) -> bool:
    return op.get_attribute("no_inline") is not None


def _arguments(op: Operation) -> Sequence[Value]:
    call = op.interface(CallLike)
    assert call is not None
    return call.arguments(op)


def _defined_function(symbol: SymbolRefAttr, table: SymbolTable) -> Operation | None:
    found = table.lookup(symbol)
    return found if found is not None and is_defined_function(found) else None


def _count_uses(op: Operation, table: SymbolTable) -> Counts:
    """How often `op` and all inside it use each function. A body that uses none stays flat."""
    uses = symbol_uses(op)
    if uses is not None and all(_defined_function(use, table) is None for use in uses):
        return {}
    return _count_in([op], table)


def _count_in(pending: list[Operation], table: SymbolTable) -> Counts:
    counts: Counts = {}
    while pending:
        op = pending.pop()
        for symbol in op.symbol_refs:
            function = _defined_function(symbol, table)
            if function is not None:
                counts[function] = counts.get(function, 0) + 1
        if not op.has_trait(traits.SYMBOL_TABLE) and op.regions:
            pending.extend(children(op))
    return counts

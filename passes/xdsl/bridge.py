"""Runs xDSL's passes on a module that holds one function and the headers of what it refers to."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import cast

from xdsl import ir as xir
from xdsl.context import Context as XContext
from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import GreedyRewritePatternApplier, PatternRewriteWalker, RewritePattern
from xdsl.universe import XDSL_UNIVERSE, Universe
from xdsl.utils.arg_spec import parse_pipeline

from ...engine import PassState
from ...ir import FunctionLike, Operation, SymbolTable, traits
from .attributes import Refusal, Spellings
from .inbound import Inbound, name_of
from .outbound import Entries, Outbound

Step = ModulePass | RewritePattern
_Header = tuple[str, Entries, Entries, list[int]]


def check_steps(steps: Sequence[object]) -> None:
    for step in steps:
        if not isinstance(step, (ModulePass, RewritePattern)):
            raise TypeError(f"expected an instance of an xDSL pass or pattern, not {step!r}")


class Bridge:
    """One worker's xDSL context and passes."""

    def __init__(
        self, names: Sequence[str], steps: Sequence[Step], dialects: Sequence[xir.Dialect]
    ) -> None:
        universe = Universe.get_multiverse()
        context = XContext(allow_unregistered=True)
        for dialect in dialects:
            context.load_dialect(dialect)
        for name, load in universe.all_dialects.items():
            if all(dialect.name != name for dialect in dialects):
                context.register_dialect(name, load)
        self._spellings = Spellings(context)
        self._stages: list[tuple[str, Callable[[ModuleOp], object]]] = []
        named = _named_passes(universe, names)
        every = [*named, *steps]
        # Such as the patterns of `apply-pdl`.
        values = [x for step in every for x in vars(step).values() if isinstance(x, str)]
        self._files = list(filter(os.path.isfile, values))
        # The cache knows xDSL's code and that of the arguments, not what entry points bring in.
        self._has_foreign_pass = any(each.name not in XDSL_UNIVERSE.all_passes for each in named)
        self._known_dialects = {*XDSL_UNIVERSE.all_dialects, *(each.name for each in dialects)}
        for is_pass, group in groupby(every, lambda step: isinstance(step, ModulePass)):
            if is_pass:
                for each in cast(list[ModulePass], list(group)):
                    self._stages.append((f"pass '{each.name}'", partial(each.apply, context)))
            else:
                patterns = cast(list[RewritePattern], list(group))
                title = ", ".join(type(each).__name__ for each in patterns)
                walker = PatternRewriteWalker(GreedyRewritePatternApplier(patterns))
                self._stages.append((f"pattern {title}", walker.rewrite_module))

    def run(self, op: Operation, state: PassState) -> None:
        try:
            self._run(op, state)
        except Refusal as refusal:
            message, *culprit = refusal.args
            (culprit[0] if culprit else op).emit_error(message)
            state.fail()

    def _run(self, op: Operation, state: PassState) -> None:
        for path in self._files:
            state.depends_on_file(path)
        outbound = Outbound(self._spellings)
        function = outbound.function(op)
        shape = outbound.origins[function][1]
        module = _Surroundings(op, function, outbound)
        for title, apply in self._stages:
            apply(module.op)
            function = module.check(f"xDSL {title}")
        inbound = Inbound(outbound, op)
        symbols = [inbound.symbol(each) for each in module.added()]
        inbound.replace_anchor(function, shape)
        for symbol in symbols:
            state.declare(symbol)
        loaded = {each.name for each in self._spellings.context.loaded_dialects}
        if self._has_foreign_pass or not loaded <= self._known_dialects:
            state.do_not_cache()


def _named_passes(universe: Universe, names: Sequence[str]) -> list[ModulePass]:
    passes = []
    for spec in parse_pipeline(",".join(names)):
        if spec.name not in universe.all_passes:
            from difflib import get_close_matches

            near = get_close_matches(spec.name, universe.all_passes, 1)
            hint = f"; did you mean '{near[0]}'?" if near else ""
            raise ValueError(f"xDSL has no pass '{spec.name}'{hint}")
        passes.append(universe.all_passes[spec.name]().from_spec(spec))
    return passes


class _Surroundings:
    """The module that xDSL sees, and the check that only its function changes."""

    def __init__(self, anchor: Operation, function: xir.Operation, outbound: Outbound) -> None:
        self._symbol, self._kind = _symbol_of(function), anchor.name
        parent, headers = anchor.parent_op, []
        names = [name for name in outbound.symbols if name != self._symbol]
        if names and parent is not None:
            table = SymbolTable.nearest(parent)
            headers = [_declaration(x, outbound) for x in map(table.lookup, names) if x is not None]
        entries = {}
        if parent is not None and parent.has_trait(traits.SYMBOL_TABLE):
            entries = parent.discardable_attributes.entries
        attributes = {name: outbound.attributes.to_xdsl(entries[name]) for name in entries}
        self.op = ModuleOp([*headers, function], attributes)
        self._own = _header(self.op)
        self._headers = {_symbol_of(each): _header(each) for each in headers}

    def check(self, culprit: str) -> xir.Operation:
        """Return the function, which the pass may have replaced."""

        def refuse(deed: str) -> Refusal:
            return Refusal(f"{culprit} {deed}; it may only edit its function and add symbols")

        if _header(self.op) != self._own:
            raise refuse("changed the module's attributes")
        found: dict[str | None, xir.Operation] = {}
        for op in self.op.ops:
            symbol = _symbol_of(op)
            if symbol is None or op.operands:
                raise refuse(f"put '{name_of(op)}' outside the function")
            if found.setdefault(symbol, op) is not op:
                raise refuse(f"added a second symbol @{symbol}")
        for symbol in [self._symbol, *self._headers]:
            if symbol not in found:
                raise refuse(f"erased or renamed @{symbol}")
            if symbol in self._headers and _header(found[symbol]) != self._headers[symbol]:
                raise refuse(f"changed @{symbol}")
        function = found[self._symbol]
        if name_of(function) != self._kind:
            raise refuse(f"turned @{self._symbol} into '{name_of(function)}'")
        return function

    def added(self) -> list[xir.Operation]:
        known = {self._symbol, *self._headers}
        return [op for op in self.op.ops if _symbol_of(op) not in known]


def _declaration(symbol: Operation, outbound: Outbound) -> xir.Operation:
    made = outbound.header(symbol)
    if symbol.interface(FunctionLike) is not None and "sym_visibility" not in made.properties:
        made.properties["sym_visibility"] = StringAttr("private")  # as declarations must be
    return made


def _symbol_of(op: xir.Operation) -> str | None:
    name = op.get_attr_or_prop("sym_name")
    return name.data if isinstance(name, StringAttr) else None


def _header(op: xir.Operation) -> _Header:
    blocks = [len(region.blocks) for region in op.regions]
    return name_of(op), dict(op.properties), dict(op.attributes), blocks

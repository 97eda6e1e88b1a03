"""The `symbol-privatize` pass."""

from __future__ import annotations

from ..engine import CallGraph, Liveness, Pass, PassState, option, register_pass
from ..ir import Dominance, Operation, PostDominance, SymbolTable
from ._common import children, is_symbol, visibility


@register_pass
class SymbolPrivatize(Pass):
    """Make the symbols directly inside the anchor private."""

    name = "symbol-privatize"

    exclude: list[str] = option([], help="Names of symbols to leave as they are")

    def run(self, op: Operation, state: PassState) -> None:
        excluded = set(self.exclude)
        exposed = [
            each
            for each in children(op)
            if is_symbol(each) and each.symbol_name not in excluded
            if visibility(each) != "private"
        ]
        for symbol in exposed:
            symbol.set_attribute("sym_visibility", "private")
        state.count("num-privatized", len(exposed))
        if exposed:
            # None of these depends on visibility.
            state.preserve(CallGraph, Dominance, Liveness, PostDominance, SymbolTable)
        else:
            state.preserve_all()

"""The `inline` pass."""

from __future__ import annotations

from itertools import chain

from ...engine import (
    CallGraph,
    OpPassManager,
    Pass,
    PassState,
    PipelineError,
    option,
    register_pass,
)
from ...ir import Context, Operation, traits
from .calls import NO_THRESHOLD
from .order import Order
from .rounds import Recipe, Rounds

__all__ = ["Inline"]


def _is_stock(entry: Pass | OpPassManager) -> bool:
    """`xdsl` wraps the passes of others."""
    package = __name__.rpartition(".")[0] + "."
    return type(entry).__module__.startswith(package) and getattr(entry, "name", "") != "xdsl"


@register_pass
class Inline(Pass):
    """Inline calls, callees first, simplifying each function on the way."""

    name = "inline"
    display_name = "Inliner"

    default_pipeline: str = option(
        "canonicalize", help="The passes that simplify a function; empty for none"
    )
    inlining_threshold: int = option(
        NO_THRESHOLD, help="The largest callee to inline, in percent of its caller's size"
    )
    max_iterations: int = option(4, help="Most rounds of simplifying and inlining in a function")
    op_pipelines: list[OpPassManager] = option(
        [], help="Pipelines such as func.func(cse), to use in place of the default one"
    )

    def initialize(self, context: Context) -> None:
        self._pipelines = {each.anchor: each for each in reversed(self.op_pipelines) if len(each)}

    def run(self, op: Operation, state: PassState) -> None:
        if not op.has_trait(traits.SYMBOL_TABLE):
            state.fail(
                f"'{op.name}' op  was scheduled to run under the inliner, "
                "but does not define a symbol table"
            )
        try:
            default = OpPassManager().add(self.default_pipeline)
        except PipelineError as error:
            state.fail(f"bad default-pipeline of 'inline': {error}")
        order = Order(op, state.analysis(CallGraph), self.inlining_threshold)
        is_stock = all(_is_stock(x) for each in [default, *self.op_pipelines] for x in each)
        most = max(self.max_iterations, 1)
        recipe = Recipe(self.default_pipeline, self._pipelines, most, is_stock)
        simplifies = any(recipe.pipeline_for(each) is not None for each in order.functions)
        rounds = Rounds(order, recipe, state)
        for wave in chain(order.waves(), order.left_waiting()):
            rounds.run(wave)
        erased = order.erase_dead()
        state.count("num-inlined", order.inlined)
        state.count("num-erased", erased)
        if not (simplifies or order.inlined or erased):
            state.preserve_all()

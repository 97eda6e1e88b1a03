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
from ...ir import Block, Context, Operation, traits
from .inliner import NO_THRESHOLD, Inliner

__all__ = ["Inline"]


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
            OpPassManager().add(self.default_pipeline)
        except PipelineError as error:
            state.fail(f"bad default-pipeline of 'inline': {error}")
        inliner = Inliner(op, state.analysis(CallGraph), self.inlining_threshold)
        simplified = False
        for wave in chain(inliner.waves(), inliner.left_waiting()):
            for _ in range(max(self.max_iterations, 1)):
                simplified |= self._simplify([x for group in wave for x in group.functions], state)
                wave = [group for group in wave if inliner.inline_calls(group)]
        erased = inliner.erase_dead()
        state.count("num-inlined", inliner.inlined)
        state.count("num-erased", erased)
        if not (simplified or inliner.inlined or erased):
            state.preserve_all()

    def _simplify(self, functions: list[Operation], state: PassState) -> bool:
        """Run each function's pipeline, siblings together. Return whether any has one."""
        batches: dict[tuple[Block | None, str], list[Operation]] = {}
        for function in functions:
            if function.has_trait(traits.ISOLATED):
                if self.default_pipeline or function.name in self._pipelines:
                    batches.setdefault((function.parent_block, function.name), []).append(function)
        for (_, name), batch in batches.items():
            state.run_pipeline(self._pipelines.get(name, self.default_pipeline), batch)
        return bool(batches)

"""`canonicalize`. Each dialect's folds and patterns are in a module that loads on demand."""

from __future__ import annotations

from typing import Literal

from ...engine import (
    Pass,
    PassState,
    PatternSet,
    RewriteOutcome,
    apply_patterns_greedily,
    option,
    register_pass,
)
from ...ir import Context, Operation


def _labels(names: list[str]) -> list[str]:
    """MLIR spells a pattern's name with its C++ namespace, and perhaps template arguments."""
    return [name.partition("<")[0].rpartition("::")[2] for name in names]


def _has_no_shared_limit(instance: Canonicalize) -> bool:
    return instance.max_num_rewrites == -1 and not instance.test_convergence


@register_pass(per_child=_has_no_shared_limit)
class Canonicalize(Pass):
    """Canonicalize operations: fold constants, simplify, and remove dead code."""

    name = "canonicalize"
    display_name = "Canonicalizer"

    disable_patterns: list[str] = option([], help="Names of patterns to leave out")
    enable_patterns: list[str] = option([], help="Names of the only patterns to apply")
    max_iterations: int = option(10, help="Most sweeps over a region; -1 for no limit")
    max_num_rewrites: int = option(-1, help="Most patterns applied in a sweep; -1 for no limit")
    region_simplify: Literal["disabled", "normal", "aggressive"] = option(
        "normal", help="Remove dead blocks and arguments; if aggressive, also merge equal blocks"
    )
    test_convergence: bool = option(False, help="Fail if the last sweep still changed something")
    top_down: bool = option(True, help="Visit operations from first to last")

    def initialize(self, context: Context) -> None:
        self._patterns = PatternSet(
            canonical=True,
            disabled=_labels(self.disable_patterns),
            enabled=_labels(self.enable_patterns),
        )

    def _apply(self, op: Operation, state: PassState | None) -> RewriteOutcome:
        return apply_patterns_greedily(
            op,
            self._patterns,
            state,
            top_down=self.top_down,
            max_iterations=self.max_iterations,
            max_rewrites=self.max_num_rewrites,
            region_simplify=self.region_simplify,
        )

    def run(self, op: Operation, state: PassState) -> None:
        outcome = self._apply(op, state)
        # On a module, whether a function gets one more sweep depends on all the others.
        if state.is_per_child and outcome.may_go_on and self._apply(op.clone(), None).changed:
            state.fail()
        state.count("num-erased", outcome.erased)
        state.count("num-folded", outcome.folded)
        state.count("num-rewritten", outcome.applied)
        if self.test_convergence and not outcome.converged:
            state.fail(f"canonicalization did not converge in {self.max_iterations} iterations")
        if not outcome.changed:
            state.preserve_all()

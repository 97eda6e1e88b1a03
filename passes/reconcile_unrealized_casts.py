"""The `reconcile-unrealized-casts` pass."""

from ..engine import Pass, PassState, reconcile_casts, register_pass
from ..ir import Operation

__all__ = ["ReconcileUnrealizedCasts"]


@register_pass(per_child=True)
class ReconcileUnrealizedCasts(Pass):
    """Remove the casts between conversions that are unused or undo one another."""

    name = "reconcile-unrealized-casts"
    display_name = "ReconcileUnrealizedCastsPass"

    def run(self, op: Operation, state: PassState) -> None:
        if not reconcile_casts(op):
            state.preserve_all()

"""The `convert-scf-to-cf` pass."""

from ...engine import Pass, PassState, option, register_pass
from ...ir import Operation
from .lowering import lower, survey

__all__ = ["SCFToControlFlow"]


@register_pass(per_child=True)
class SCFToControlFlow(Pass):
    """Lower structured control flow to blocks and branches."""

    name = "convert-scf-to-cf"
    display_name = "SCFToControlFlowPass"

    allow_pattern_rollback: bool = option(True, help="Accepted as in MLIR; it changes nothing")

    def run(self, op: Operation, state: PassState) -> None:
        ops, allocations = survey(op)
        for each in reversed(ops):
            if each.name == "scf.forall" and each.results:
                problem = (
                    "failed to legalize operation 'scf.forall' that was explicitly marked illegal"
                )
                each.emit_error(problem)
                state.fail()
        lower(ops, allocations)
        state.count("num-lowered", len(ops))
        if not ops:
            state.preserve_all()

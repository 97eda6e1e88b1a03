"""A pass on the dialect of `Wave.td`, and the syntax and inlining that TableGen leaves to C++.

nestpass-opt examples/wave.mlir --load-dialect=examples/Wave.td \\
    --load-pass-plugin=examples/wave_pass.py --cancel-mirrors --cse
"""

from __future__ import annotations

from nestpass.engine import Pass, PassState, register_pass
from nestpass.ir import DialectExtension, Operation

WAVE = DialectExtension("wave")
WAVE.op("func", like="func.func")
WAVE.allow_inlining()


@register_pass
class CancelMirrors(Pass):
    """Bypass two mirrors along one axis."""

    name = "cancel-mirrors"
    anchor = "wave.func"

    def run(self, op: Operation, state: PassState) -> None:
        for second in op.walk():
            first = second.operands[0].defining_op if second.name == "wave.mirror" else None
            if first is not None and first.signature is second.signature:
                second.result.replace_all_uses_with(first.operands[0])
                second.erase()
                state.count("cancelled")

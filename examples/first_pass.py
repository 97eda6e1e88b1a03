"""A first pass: it replaces `x & x` and `x | x` with `x`.

As a plugin:  nestpass-opt examples/input.mlir --load-pass-plugin=examples/first_pass.py \\
                  --cse --fold-idempotent
As a script:  python examples/first_pass.py
"""

from __future__ import annotations

from nestpass.engine import Pass, PassManager, PassState, register_pass
from nestpass.ir import Context, Operation

SOURCE = """
func.func @mask(%x: i32, %y: i32) -> i32 {
  %same = arith.andi %x, %x : i32
  %both = arith.andi %same, %y : i32
  return %both : i32
}
func.func @flag(%x: i1) -> i1 {
  %same = arith.ori %x, %x : i1
  return %same : i1
}
"""


@register_pass
class FoldIdempotent(Pass):
    """Replace `x & x` and `x | x` with `x`."""

    name = "fold-idempotent"
    anchor = "func.func"  # it sees one function at a time, so functions can run in parallel
    remarks: bool = False  # an option: fold-idempotent{remarks=true}

    def run(self, op: Operation, state: PassState) -> None:
        for inner in op.walk():
            if inner.name in ("arith.andi", "arith.ori") and inner.operands[0] is inner.operands[1]:
                if self.remarks:
                    inner.emit_remark("both operands are the same")
                inner.result.replace_all_uses_with(inner.operands[0])
                inner.erase()
                state.count("folded")


def main() -> None:
    module = Context().parse(SOURCE)
    with PassManager() as manager:
        manager.nest("func.func").add(FoldIdempotent())
        manager.run(module)
    print(module)


if __name__ == "__main__":
    main()

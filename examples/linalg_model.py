"""From a linalg model to LLVM: `mlir-opt`'s passes, with a Python pass among them.

    python examples/linalg_model.py | mlir-runner-22 --entry-point-result=f32

It is also a plugin: `nestpass-opt --load-pass-plugin=examples/linalg_model.py --native=...`.
"""

from __future__ import annotations

import sys
from pathlib import Path

from nestpass.engine import PassManager, PassState, constant_value, register_pass
from nestpass.ir import Builder, FloatAttr, FloatType, Operation

PIPELINE = """builtin.module(
  one-shot-bufferize{bufferize-function-boundaries},
  func.func(convert-linalg-to-loops, divide-to-multiply, canonicalize),
  convert-scf-to-cf, expand-strided-metadata, convert-to-llvm, reconcile-unrealized-casts
)"""


@register_pass(anchor="func.func")
def divide_to_multiply(op: Operation, state: PassState) -> None:
    """Replace `x / 4.0` with `x * 0.25`. That is exact for a small power of two."""
    for inner in op.walk():
        divisor = constant_value(inner.operands[1]) if inner.name == "arith.divf" else None
        if isinstance(divisor, FloatAttr) and divisor.value in (2, 4, 8, 16, 32, 64):
            assert isinstance(divisor.type, FloatType)
            builder, types = Builder.before(inner), [divisor.type]
            inverse = FloatAttr.get(1 / divisor.value, divisor.type)
            factor = builder.create("arith.constant", [], types, {"value": inverse})
            product = builder.create("arith.mulf", [inner.operands[0], factor.result], types)
            inner.result.replace_all_uses_with(product.result)
            inner.erase()


def main(tool: str = "mlir-opt-22") -> None:
    model = Path(__file__).with_suffix(".mlir")
    with PassManager.parse(PIPELINE, native=tool) as manager:
        manager.compile_text(model.read_text("utf-8"), sys.stdout, filename=str(model))


if __name__ == "__main__":
    main(*sys.argv[1:2])

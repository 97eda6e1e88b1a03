"""Lowering a module with our passes alone, in either order of the two that touch memrefs."""

import pytest
from support import collect_diagnostics, parse, run_pipeline

from nestpass.engine import PassFailure

ARITH, MEMREF = "convert-arith-to-llvm", "finalize-memref-to-llvm"
FUNC, CF = "convert-func-to-llvm", "convert-cf-to-llvm"
START, END = "lower-affine,convert-scf-to-cf", "reconcile-unrealized-casts"
TO_LLVM = f"{START},{ARITH},{MEMREF},{FUNC},{CF},{END}"
ORDERS = {
    "memref first": TO_LLVM,
    "func first": f"{START},{FUNC},{CF},{ARITH},{MEMREF},{END}",
    "branches last": f"lower-affine,{MEMREF},{FUNC},convert-scf-to-cf,{ARITH},{CF},{END}",
}
in_any_order = pytest.mark.parametrize("pipeline", ORDERS.values(), ids=ORDERS)


def lowered(text, pipeline=TO_LLVM, executor="serial"):
    module = run_pipeline(pipeline, parse(text, lazy=True), executor)
    module.verify()
    return str(module)


def refusal(text, pipeline=TO_LLVM):
    """The one error with which a pipeline fails."""
    module = parse(text)
    seen = collect_diagnostics(module)
    with pytest.raises(PassFailure):
        run_pipeline(pipeline, module, "serial")
    (error,) = seen
    return error.message

"""Hand modules to and from another library: `exchange_with.py jax|torch_mlir`.

A script, since these libraries start threads.
"""

import importlib
import sys

import numpy as np
import pytest

from nestpass.ir import Builder, Context, SymbolTable, export_like
from nestpass.ir.ops import stablehlo

TEXT = """
func.func @f() -> tensor<2xi32> {
  %0 = arith.constant dense_resource<weights> : tensor<2xi32> loc("model.py":3:4)
  return %0 : tensor<2xi32>
}
func.func private @g()
{-# dialect_resources: {builtin: {weights: "0x040000000100000002000000"}} #-}
"""


def weights_in(module):
    constant = next(op for op in module.walk() if op.name == "arith.constant")
    assert str(constant.location) == 'loc("model.py":3:4)'
    return constant.named.value.to_numpy().tolist()


def modules_and_operations(ir, context):
    original = ir.Module.parse(TEXT, context=context)
    before, function = str(original), original.body.operations[0]
    for given, kind in (
        (original, ir.Module),
        (original.operation, ir.OpView),
        (function, ir.OpView),
        (function.operation, ir.OpView),
    ):
        module = Context().parse(given)
        assert weights_in(module) == [1, 2]
        SymbolTable(module).lookup("f").set_attribute("seen", True)
        back = export_like(module, given)
        assert isinstance(back, kind) and back.context is context
        assert back.operation.name == given.operation.name
        assert "seen = true" in str(back) and weights_in(Context().parse(back)) == [1, 2]
    assert str(original) == before
    with pytest.raises(ValueError, match="a module that holds 2"):
        export_like(Context().parse(original), function)


def negate_the_result(module):
    end = SymbolTable(module).lookup("main").regions[0].entry.last_op
    with Builder.before(end):
        end.set_operands([stablehlo.negate(end.operands[0])])


def artifacts(jax):
    mask, x = np.arange(200) % 3 == 0, np.ones((2, 200), "float32")
    any_batch = jax.ShapeDtypeStruct(jax.export.symbolic_shape("b, 200"), x.dtype)
    for argument in (x, any_batch):
        original = jax.export.export(jax.jit(lambda x: jax.numpy.where(mask, x, 2)))(argument)
        module = Context().parse(original)
        assert "= stablehlo.select" in str(module)
        negate_the_result(module)
        changed = export_like(module, original)
        for each in (changed, jax.export.deserialize(changed.serialize())):
            assert np.array_equal(each.call(x), -original.call(x))
        assert original.has_vjp() and not changed.has_vjp()
    with pytest.raises(ValueError, match=r"JAX will call @main as .* now \(\) -> \(\)"):
        export_like(Context().parse("func.func @main() { return }"), original)


if sys.argv[1] == "jax":
    import jax
    from jax.extend.mlir import ir
    from jax.interpreters.mlir import make_ir_context

    artifacts(jax)
    context = make_ir_context()
else:
    ir = importlib.import_module(f"{sys.argv[1]}.ir")
    context = ir.Context()
modules_and_operations(ir, context)

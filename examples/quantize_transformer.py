"""Outline the GELUs of a JAX transformer, store its weights in 8 bits, and run the result."""

from collections import Counter
from typing import Any

import jax
import numpy as np

from nestpass.engine import PassManager, PassState
from nestpass.ir import Builder, Context, Operation, export_like, outline_ops
from nestpass.ir import matchers as m
from nestpass.ir.ops import stablehlo

# JAX's GELU is x * 0.5 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))).
ADD, MULTIPLY = "stablehlo.add", "stablehlo.multiply"
CUBE = m.op(MULTIPLY, m.op(MULTIPLY, "x", "x"), "x")
INNER = m.op(MULTIPLY, (2 / np.pi) ** 0.5, m.op(ADD, "x", m.op(MULTIPLY, 0.044715, CUBE)))
GELU = m.op(MULTIPLY, "x", m.op(MULTIPLY, 0.5, m.op(ADD, 1.0, m.op("stablehlo.tanh", INNER))))
PRODUCT = m.op("stablehlo.dot_general", None, m.constant(bind="weights"))


def outline_gelus(function: Operation, state: PassState) -> None:
    for op in list(function.walk()):
        if found := GELU.match(op):
            sizes = "x".join(map(str, found["x"].type.shape))
            state.declare(outline_ops(found.ops, f"gelu_{sizes}"))
            state.report("GELUs outlined")


def quantize_weights(function: Operation, state: PassState) -> None:
    for op in function.walk():
        if found := PRODUCT.match(op):
            weights = found["weights"].to_numpy()
            scales = abs(weights).max(axis=0) / 127  # one for each column
            with Builder.before(op):
                stored = stablehlo.constant(np.round(weights / scales).astype(np.int8))
                floats = stablehlo.convert(stored, found["weights"].type)
                spread = stablehlo.broadcast_in_dim(stablehlo.constant(scales), [1], weights.shape)
                op.named.rhs = stablehlo.multiply(floats, spread)
            state.report("matrices quantized")


def transformer(layers: list[list[Any]], x: Any) -> Any:
    for query, key, value, output, up, down in layers:
        y = jax.nn.standardize(x)
        x += jax.nn.softmax((y @ query) @ (y @ key).T / x.shape[1] ** 0.5) @ (y @ value) @ output
        x += jax.nn.gelu(jax.nn.standardize(x) @ up) @ down
    return x


def main() -> None:
    random = np.random.default_rng(0)
    shapes = [(32, 32)] * 4 + [(32, 128), (128, 32)]
    layers = [[random.normal(0, 0.1, x).astype(np.float32) for x in shapes] for _ in range(2)]
    tokens = random.normal(size=(16, 32)).astype(np.float32)
    original = jax.export.export(jax.jit(lambda x: transformer(layers, x)))(tokens)

    module = Context().parse(original)
    with PassManager() as manager:
        manager.nest("func.func").add(outline_gelus).add(quantize_weights).add("canonicalize")
        reports = manager.run(module)
    print(dict(Counter(each.value for each in reports)))

    quantized = export_like(module, original)
    expected, result = original.call(tokens), quantized.call(tokens)
    np.testing.assert_allclose(result, expected, atol=0.1)
    print(f"largest difference from JAX: {abs(result - expected).max():.1e}")
    print("bytes:", *[len(each.mlir_module_serialized) for each in (original, quantized)])


if __name__ == "__main__":
    main()

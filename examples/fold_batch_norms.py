"""Fold the batch norms of a PyTorch network into its convolutions, and run the result."""

import ctypes
from typing import Any

import numpy as np
import torch
from torch import nn
from torch_mlir import execution_engine, fx, passmanager, runtime

from nestpass.engine import PassManager, PassState, Rewriter, apply_patterns_once, pattern
from nestpass.ir import Context, DenseResourceAttr, DialectType, Operation, Value, export_like
from nestpass.ir import matchers as m

BIAS = m.constant(bind="bias") | m.op("torch.constant.none")
CONV = m.op("torch.aten.conv2d", "x", m.constant(bind="w"), BIAS, ..., bind="conv", single_use=True)
ARRAYS = "w", "gamma", "beta", "mean", "variance"
VECTORS = [m.constant(bind=name) for name in ARRAYS[1:]]
NORM = m.op("torch.aten.batch_norm", CONV, *VECTORS, False, None, m.constant(bind="eps"), None)
TO_LLVM = """builtin.module(torchdynamo-export-to-torch-backend-pipeline,
  torch-backend-to-linalg-on-tensors-backend-pipeline,
  one-shot-bufferize{bufferize-function-boundaries}, buffer-results-to-out-params{
  modify-public-functions}, func.func(refback-munge-memref-copy, convert-linalg-to-loops,
  llvm-request-c-wrappers), expand-strided-metadata, lower-affine, convert-scf-to-cf,
  convert-to-llvm, reconcile-unrealized-casts)"""


def literal(rewriter: Rewriter, array: Any) -> Value:
    type = DialectType.get("torch", f"vtensor<[{','.join(map(str, array.shape))}],f32>")
    value = DenseResourceAttr.from_numpy(array.astype(np.float32))
    return rewriter.create("torch.vtensor.literal", [], [type], {"value": value}).result


@pattern("torch.aten.batch_norm")
def fold(op: Operation, rewriter: Rewriter) -> None:
    if found := NORM.match(op):
        w, gamma, beta, mean, variance = (found[name].to_numpy() for name in ARRAYS)
        bias = found["bias"].to_numpy() if "bias" in found.captures else 0
        scale = gamma / np.sqrt(variance + found["eps"].value)
        weights = literal(rewriter, w * scale[:, None, None, None])
        bias = literal(rewriter, (bias - mean) * scale + beta)
        settings = found["conv"].operands[3:]
        rewriter.replace_with(op, "torch.aten.conv2d", [found["x"], weights, bias, *settings])
        rewriter.erase(found["conv"])


def fold_batch_norms(function: Operation, state: PassState) -> None:
    apply_patterns_once(function, [fold], state)


def run(module: Any, *arrays: Any) -> None:
    """Compile with torch-mlir, and call `main`. It writes its result into the last array."""
    passmanager.PassManager.parse(TO_LLVM, module.context).run(module.operation)
    pointers = [ctypes.pointer(runtime.get_ranked_memref_descriptor(each)) for each in arrays]
    execution_engine.ExecutionEngine(module).invoke("main", *map(ctypes.pointer, pointers))


def main() -> None:
    torch.manual_seed(0)
    first = nn.Conv2d(3, 8, 3, padding=1, bias=False), nn.BatchNorm2d(8), nn.ReLU()
    network = nn.Sequential(*first, nn.Conv2d(8, 4, 3, stride=2), nn.BatchNorm2d(4)).eval()
    for tensor in network.state_dict().values():
        tensor.copy_(torch.rand(tensor.shape) + (0.5 if tensor.dim() == 1 else -0.5))
    image = torch.randn(1, 3, 16, 16)
    original = fx.export_and_import(network, image, decomposition_table={})
    module = Context().parse(original)
    with PassManager() as manager:
        manager.nest("func.func").add(fold_batch_norms)
        manager.run(module)
    print("batch norms left:", sum(op.name == "torch.aten.batch_norm" for op in module.walk()))

    expected = network(image).detach().numpy()
    result = np.empty_like(expected)
    run(export_like(module, original), image.numpy(), result)
    np.testing.assert_allclose(result, expected, rtol=1e-4, atol=1e-4)


if __name__ == "__main__":
    main()

"""Named pipelines: opened for shards and the cache, and with the user's passes put inside."""

import os
import re

import pytest
from native_runs import agree, compiled
from support import mlir_opt, nestpass_opt, run

from nestpass.engine import NativeTool
from nestpass.engine.native.listed import OPENED

ALLOCATING = "".join(
    f"func.func @f{n}(%i: index, %x: f32) -> f32 {{\n  %m = memref.alloc() : memref<{n + 2}xf32>\n"
    "  memref.store %x, %m[%i] : memref<SIZExf32>\n  %y = memref.load %m[%i] : memref<SIZExf32>\n"
    "  return %y : f32\n}\n".replace("SIZE", str(n + 2))
    for n in range(3)
)
LAUNCHING = "".join(
    f"func.func @f{n}(%m: memref<4xf32>, %c: index, %x: f32) {{\n"
    "  gpu.launch blocks(%a, %b, %d) in (%e = %c, %f = %c, %g = %c)\n"
    "      threads(%t, %u, %v) in (%h = %c, %i = %c, %j = %c) {\n"
    "    memref.store %x, %m[%t] : memref<4xf32>\n    gpu.terminator\n  }\n  return\n}\n"
    for n in range(2)
)
TORCH = "".join(
    f"func.func @f{n}(%a: !torch.vtensor<[4],f32>) -> !torch.vtensor<[4],f32> {{\n"
    f"  %r = torch.aten.{name} %a : !torch.vtensor<[4],f32> -> !torch.vtensor<[4],f32>\n"
    "  return %r : !torch.vtensor<[4],f32>\n}\n"
    for n, name in enumerate(["tanh", "relu"])
)
SPARSE = """\
#rows = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @pack(%a: tensor<8x8xf32>) -> tensor<8x8xf32, #rows> {
  %r = sparse_tensor.convert %a : tensor<8x8xf32> to tensor<8x8xf32, #rows>
  return %r : tensor<8x8xf32, #rows>
}
"""
SAMPLES = {
    "buffer-deallocation-pipeline": ("", ALLOCATING),
    "gpu-lower-to-nvvm-pipeline": ("{cubin-format=isa}", LAUNCHING),
    "torch-backend-to-linalg-on-tensors-backend-pipeline": ("", TORCH),
}


@pytest.mark.parametrize("name", sorted(OPENED))
def test_a_listed_pipeline_gives_the_same_when_opened(real, name, sharded):
    tool = os.environ.get("IREE_OPT") if name.startswith("torch") else real
    if not tool:
        pytest.skip("set IREE_OPT")
    options, text = SAMPLES[name]
    wanted = run([tool, f"--pass-pipeline=builtin.module({name}{options})"], text).stdout
    ours = compiled(tool, name + options, text).output
    assert re.sub(r"TimeInMs = \d+", "", ours) == re.sub(r"TimeInMs = \d+", "", wanted) != ""
    assert sharded and name not in sharded


def test_a_pipeline_that_sets_a_pass_up_in_cxx_stays_closed(real):
    agree(real, "sparsifier", SPARSE)
    text, flags = SPARSE + ALLOCATING, ["--buffer-deallocation-pipeline", "--sparsifier"]
    ours = nestpass_opt(f"--native={real}", "--executor=thread", *flags, text=ALLOCATING)
    assert ours.stdout == mlir_opt(*flags, text=ALLOCATING).stdout
    refused = nestpass_opt(f"--native={real}", "--sparsifier", "--insert-after=canonicalize:cse")
    assert refused.returncode == 1 and "'sparsifier' cannot be opened" in refused.stderr
    ran = compiled(NativeTool(real, opened=["sparsifier"]), "sparsifier", text, check=True)
    assert ran.output is None and "gives another result" in ran.said


def test_a_pipeline_is_opened_on_request(real):
    flag = "--test-lower-to-arm-sme"
    for more in ([], ["--native-open=test-lower-to-arm-sme"]):
        flags = [f"--native={real}", "--executor=thread", "-j2", "-v", flag, *more]
        ours = nestpass_opt(*flags, text=ALLOCATING)
        assert ours.stdout == mlir_opt(flag, text=ALLOCATING).stdout
        assert ("operations in shards" in ours.stderr) == bool(more)


@pytest.mark.parametrize(("side", "count"), [("before", 0), ("after", 3)])
def test_a_python_pass_goes_inside_a_named_pipeline(real, tmp_path, side, count):
    plugin = tmp_path / "counting.py"
    plugin.write_text(
        "from nestpass.engine import register_pass\n@register_pass\ndef deallocs(op, state):\n"
        "    print(sum(x.name == 'bufferization.dealloc' for x in op.walk()))\n"
    )
    flag, output = "--buffer-deallocation-pipeline", tmp_path / "out.mlir"
    ours = nestpass_opt(
        *[f"--native={real}", f"--load-pass-plugin={plugin}", flag, "-o", output],
        f"--insert-{side}=ownership-based-buffer-deallocation:deallocs",
        text=ALLOCATING,
    )
    assert ours.stdout == f"{count}\n", ours.stderr
    assert output.read_text() == run([real, flag], ALLOCATING).stdout


def test_a_pass_that_the_pipeline_lacks_is_named(real):
    ours = nestpass_opt(f"--native={real}", "--cse", "--insert-after=sccp:cse")
    assert ours.returncode == 1 and "the pipeline has no pass 'sccp'" in ours.stderr

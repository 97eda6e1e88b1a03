"""jaxlib and we read each other's bytecode. It starts threads, so it has a process of its own."""

import pickle
import sys
from importlib.util import find_spec

import pytest
from bytecode_support import output_of
from support import ROOT, parse

pytestmark = pytest.mark.skipif(find_spec("jax") is None, reason="JAX is not installed")

# Each module comes back as its text and its bytecode.
JAXLIB = """
import io, pickle, sys
from jax._src.interpreters import mlir
from jaxlib.mlir import ir

answers = []
with mlir.make_ir_context():
    for given in pickle.load(sys.stdin.buffer):
        module, file = ir.Module.parse(given), io.BytesIO()
        module.operation.write_bytecode(file)
        answers.append((str(module), file.getvalue()))
pickle.dump(answers, sys.stdout.buffer)
"""
ATTRIBUTES = """
#chlo<comparison_direction LT>
#chlo<comparison_type UNSIGNED>
#chlo<precision HIGH>
#stablehlo<comparison_direction GE>
#stablehlo<comparison_type TOTALORDER>
#stablehlo<fft_type IRFFT>
#stablehlo<precision HIGHEST>
#stablehlo<rng_algorithm PHILOX>
#stablehlo<rng_distribution NORMAL>
#stablehlo<transpose ADJOINT>
#stablehlo.channel_handle<handle = 1, type = 2>
#stablehlo.conv<[b, 0, 1, f]x[o, 1, 0, i]->[f, b, 0, 1]>
#stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [1], rhs_contracting_dimensions = [2]>
#stablehlo.gather<offset_dims = [1], operand_batching_dims = [2], start_index_map = [3], index_vector_dim = 4>
#stablehlo.scatter<inserted_window_dims = [1], scatter_indices_batching_dims = [2], index_vector_dim = 3>
#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 1, operand_tuple_indices = [2]>
#stablehlo.dot_algorithm<lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 3, allow_imprecise_accumulation = false>
#stablehlo.bounds<?, 3>
#stablehlo.result_accuracy<atol = 1.0e-5, rtol = 0.1, ulps = 3, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>
#stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<HIGHEST>>
#stablehlo.mesh<axes=[<name = "a", size = 2>], device_ids=dense<[1, 0]> : tensor<2xi64>>
#stablehlo.replica_group_mesh_axes<mesh = @m, axes = [#stablehlo.axis_ref<name = "a", sub_axis_info = (1)2>]>
!stablehlo.token
!stablehlo.future<tensor<f32>>
#sdy<manual_axes{"a", "b"}>
#sdy.mesh<["a"=2, "b"=1], device_ids=[1, 0]>
#sdy.sharding<mesh<["a"=4, "b"=2, "c"=2]>, [{"a":(1)2, ?}p1, {?}, {}], replicated={"b"}, unreduced={"c"}>
#sdy.sharding_per_value<[<@m, [{"a"}]>, <@m, []>]>
#sdy<list_of_axis_ref_lists[{"a"}, {}]>
#sdy<all_to_all_param_list[{"a"}: 0->1]>
#sdy.op_sharding_rule<([i, jk], [])->([i]) {i=2, j=3, k=4} reduction={j} need_replication={i}, custom>
dense<[true, false]> : tensor<2xi1>
""".strip().splitlines()  # noqa: E501


def through_jaxlib(modules):
    return pickle.loads(output_of([sys.executable, "-c", JAXLIB], pickle.dumps(modules)))


def test_we_and_jaxlib_read_each_other():
    texts = [
        (ROOT / "tests" / "dialects" / "hlo.mlir").read_text(encoding="utf-8"),
        f'module attributes {{t.all = [{", ".join(ATTRIBUTES)}]}} {{ sdy.mesh @m = <["a"=4]> }}',
    ]
    written = [parse(text).to_bytecode(version) for text in texts for version in (6, 4)]
    answers = through_jaxlib([*texts, *written])
    for index, (text, theirs) in enumerate(answers[:2]):
        assert str(parse(theirs)) == str(parse(text))
        assert [each[0] for each in answers[2 + 2 * index : 4 + 2 * index]] == [text, text]

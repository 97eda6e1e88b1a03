"""The builders of `stablehlo`, `chlo`, `tosa`, `linalg` and `tensor`: types, lists and bodies."""

import inspect
import pydoc
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from support import llvm_tool, mlir_opt, parse, run

from nestpass.ir import (
    Builder,
    Context,
    FloatType,
    FunctionType,
    IntegerType,
    IRError,
    Operation,
    PrintOptions,
    TensorType,
    Value,
)
from nestpass.ir.ops import arith, body, builtin, chlo, func, linalg, tensor, tosa
from nestpass.ir.ops import stablehlo as hlo

F32, I8, I32 = FloatType.get("f32"), IntegerType.get(8), IntegerType.get(32)
NHWC = "[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]"
ROWS = {"offset_dims": [2], "collapsed_slice_dims": [0], "start_index_map": [0]}
INTO_ROWS = {
    "update_window_dims": [1],
    "inserted_window_dims": [0],
    "scatter_dims_to_operand_dims": [0],
    "index_vector_dim": 1,
}

# The types of the arguments, what to build from them, and the types of its results.
STABLEHLO = [
    ("2x?xf32 ?x3xf32", hlo.add, "2x3xf32"),
    ("2x3xf32", lambda a: hlo.multiply(0.5, a), "2x3xf32"),
    ("3xf32", lambda a: hlo.multiply(a, np.arange(3.0)), "3xf32"),
    ("2xcomplex<f32>", hlo.abs, "2xf32"),
    ("2xf32 2xf32", hlo.complex, "2xcomplex<f32>"),
    ("2xi32", lambda a: hlo.compare(a, 0, "LT"), "2xi1"),
    ("2xi32", lambda a: hlo.compare("LT", a, a), "2xi1"),
    ("i1 2xf32", lambda p, a: hlo.select(p, a, 0), "2xf32"),
    ("2xf32", lambda a: hlo.clamp(0, a, 6), "2xf32"),
    ("2x?xf32", lambda a: hlo.convert(a, I8), "2x?xi8"),
    ("2xf32", lambda a: hlo.bitcast_convert(a, I8), "2x4xi8"),
    ("2x4xi8", lambda a: hlo.bitcast_convert(a, F32), "2xf32"),
    ("", lambda: hlo.constant(np.ones((2, 3), np.int8)), "2x3xi8"),
    ("2x?x4xf32", lambda a: hlo.transpose(a, [2, 0, 1]), "4x2x?xf32"),
    ("2x3xf32", lambda a: hlo.transpose(a, permutation=np.array([1, 0])), "3x2xf32"),
    ("2x3xf32", lambda a: hlo.reshape(a, [6]), "6xf32"),
    ("3xf32", lambda a: hlo.broadcast_in_dim(a, [1], [2, 3]), "2x3xf32"),
    ("3xf32", lambda a: hlo.broadcast(a, [2]), "2x3xf32"),
    ("2x3xf32 5x?xf32", lambda a, b: hlo.concatenate([a, b], 0), "7x3xf32"),
    ("2x3xf32 ?x3xf32", lambda a, b: hlo.concatenate(0, [a, b]), "?x3xf32"),
    ("9xf32", lambda a: hlo.slice(a, [1], [8], [3]), "3xf32"),
    ("4x5xf32 i64", lambda a, i: hlo.dynamic_slice(a, [i, 0], [1, 5]), "1x5xf32"),
    ("4xf32 2xf32", lambda a, b: hlo.dynamic_update_slice(a, b, [1]), "4xf32"),
    ("3x?xf32", lambda a: hlo.pad(a, 0, [1, 0], [-1, 0], [2, 0]), "7x?xf32"),
    ("2x3xf32 3x4xf32", lambda a, b: hlo.dot_general(a, b, ([1], [0])), "2x4xf32"),
    (
        "5x2x3xi8 3x5x4xi8",
        lambda a, b: hlo.dot_general(
            a, b, (([2], [0]), ([0], [1])), I32, precision_config=["HIGH", "HIGH"]
        ),
        "5x2x4xi32",
    ),
    ("2x3xf32 3xf32", hlo.dot, "2xf32"),
    (
        "?x9x8x4xf32 3x3x2x6xf32",
        lambda a, w: hlo.convolution(
            a, w, NHWC, 2, 1, window_strides=[2, 1], padding=[[1, 1], [0, 2]], rhs_dilation=[1, 2]
        ),
        "?x5x6x6xf32",
    ),
    (
        "9x4xf32 2x3x1xi32",
        lambda a, i: hlo.gather(a, i, {**ROWS, "index_vector_dim": 2}, [1, 4]),
        "2x3x4xf32",
    ),
    (
        "9x4xf32 2x1xi32 2x4xf32",
        lambda a, i, b: hlo.scatter([a], i, [b], INTO_ROWS, body=hlo.add),
        "9x4xf32",
    ),
    ("2x3xf32", lambda a: hlo.reduce([a], [0], [1], body=hlo.add), "2xf32"),
    (
        "8x8xf32",
        lambda a: hlo.reduce_window([a], [0], [3, 2], window_strides=[2, 2], body=hlo.maximum),
        "3x4xf32",
    ),
    (
        "4xf32 4xi32",
        lambda a, b: hlo.sort([a, b], body=lambda x, y, *_: hlo.compare(x, y, "LT")),
        "4xf32 4xi32",
    ),
    ("2x8xf32", lambda a: hlo.fft(a, "RFFT", [8]), "2x5xcomplex<f32>"),
    ("2x5xcomplex<f32>", lambda a: hlo.fft(a, "IRFFT", [8]), "2x8xf32"),
    (
        "2x3xf32 3xf32",
        lambda a, s: hlo.batch_norm_training(a, s, s, 1e-5, 1),
        "2x3xf32 3xf32 3xf32",
    ),
    ("2xf32 3xi8", lambda a, b: hlo.get_tuple_element(hlo.tuple([a, b]), 1), "3xi8"),
    ("2xf32", chlo.erf, "2xf32"),
    ("2x1xf32 3xf32", chlo.broadcast_add, "2x3xf32"),
    ("2x9xf32", lambda a: chlo.top_k(a, 4), "2x4xf32 2x4xi32"),
]
WINDOW = {"pad": [1, 1, 0, 0], "stride": [2, 1]}
TOSA = [
    ("2x1xf32 1x3xf32", tosa.add, "2x3xf32"),
    ("2x?xf32", lambda a: tosa.mul(a, 0.5), "2x?xf32"),
    ("2x3xf32", lambda a: tosa.sub(a, np.ones((1, 3))), "2x3xf32"),
    ("2x3xf32", lambda a: tosa.select(tosa.greater(a, 0), a, 0), "2x3xf32"),
    ("2xf32", lambda a: tosa.clamp(a, 0, 6), "2xf32"),
    ("2xf32", tosa.negate, "2xf32"),
    ("2xf32", lambda a: tosa.cast(a, I8), "2xi8"),
    ("", lambda: tosa.const(np.ones((2, 3), np.float32)), "2x3xf32"),
    ("", lambda: tosa.const(1, TensorType.get([2], F32)), "2xf32"),
    ("2x3xf32", lambda a: tosa.transpose(a, [1, 0]), "3x2xf32"),
    ("2x6xf32", lambda a: tosa.reshape(a, [3, -1]), "3x4xf32"),
    ("2x6xf32", lambda a: tosa.reshape(a, tosa.const_shape([4, 3])), "4x3xf32"),
    ("2x6xf32", lambda a: tosa.reshape(a, tosa.const_shape([6, 2])), "6x2xf32"),
    ("4x6xf32", lambda a: tosa.slice(a, [1, 2], [2, -1]), "2x4xf32"),
    ("2x?xf32", lambda a: tosa.pad(a, [1, 2, 0, 1]), "5x?xf32"),
    ("2x3xf32", lambda a: tosa.tile(a, [2, 1]), "4x3xf32"),
    ("2x3xf32 2x4xf32", lambda a, b: tosa.concat([a, b], 1), "2x7xf32"),
    ("2x3xf32", lambda a: tosa.reduce_sum(a, 1), "2x1xf32"),
    ("2x3xf32", lambda a: tosa.argmax(a, 0), "3xi32"),
    ("1x2x3xi8 1x3x4xi8", tosa.matmul, "1x2x4xi32"),
    ("1x9x3xf32 1x4xi32", tosa.gather, "1x4x3xf32"),
    ("1x7x8x3xf32", lambda a: tosa.max_pool2d(a, [3, 2], **WINDOW), "1x4x7x3xf32"),
    ("1x7x8x3xf32", lambda a: tosa.avg_pool2d(a, [3, 2], acc_type=F32, **WINDOW), "1x4x7x3xf32"),
    (
        "?x7x8x3xf32 5x3x3x3xf32 5xf32",
        lambda *given: tosa.conv2d(*given, dilation=[1, 2], acc_type=F32, **WINDOW),
        "?x4x4x5xf32",
    ),
    (
        "1x7x8x3xf32 3x3x3x2xf32 6xf32",
        lambda *given: tosa.depthwise_conv2d(*given, dilation=[1, 1], acc_type=F32, **WINDOW),
        "1x4x6x6xf32",
    ),
    (
        "1x4x4x3xf32 5x3x3x3xf32 5xf32",
        lambda *given: tosa.transpose_conv2d(*given, [0, 1, 0, 0], [2, 1], F32),
        "1x10x6x5xf32",
    ),
    (
        "1x4x4x3xf32",
        lambda a: tosa.resize(a, [2, 1, 3, 1], [0, 0], [1, 0], "BILINEAR"),
        "1x8x10x3xf32",
    ),
    ("1x4x8xf32", tosa.rfft2d, "1x4x5xf32 1x4x5xf32"),
]


def zeros(shape):
    return linalg.fill([0], [tensor.empty(shape, F32)])


def doubled(a):
    maps, iterators = [lambda i, j: (i, j)] * 2, ["parallel", "parallel"]
    return linalg.generic([a], [a], maps, iterators, body=lambda x, _: arith.mulf(x, 2))


LINALG = [
    ("2x3xf32 3x4xf32", lambda a, b: linalg.matmul([a, b], [zeros([2, 4])]), "2x4xf32"),
    ("2x3xi8 3x4xi8", lambda a, b: linalg.matmul([a, b], [zeros([2, 4])]), "2x4xf32"),
    ("2x3xf32", lambda a: linalg.transpose(a, tensor.empty([3, 2], F32), [1, 0]), "3x2xf32"),
    ("3xf32", lambda a: linalg.broadcast(a, tensor.empty([2, 3], F32), [0]), "2x3xf32"),
    (
        "1x3x9x9xf32 4x3x3x3xf32",
        lambda a, w: linalg.conv_2d_nchw_fchw([a, w], [zeros([1, 4, 4, 4])], strides=[2, 2]),
        "1x4x4x4xf32",
    ),
    ("2xf32", lambda a: linalg.elementwise([a], [a], "exp"), "2xf32"),
    ("2x3xf32", lambda a: linalg.reduce([a], [zeros([2])], [1], body=arith.addf), "2xf32"),
    ("2x3xf32", lambda a: linalg.softmax(a, a, 1), "2x3xf32"),
    ("2x3xf32", doubled, "2x3xf32"),
    ("?xf32", lambda a: tensor.empty([2, tensor.dim(a, 0)], I8), "2x?xi8"),
    ("4x6xf32", lambda a: tensor.extract_slice(a, [0, 1], [2, 3], [1, 2]), "2x3xf32"),
    ("4x6xf32", lambda a: tensor.extract_slice([0, 1], [2, 3], [1, 2], a), "2x3xf32"),
    (
        "4x?xf32",
        lambda a: tensor.extract_slice(
            source=a, offsets=[1, 0], sizes=[2, tensor.dim(a, 1)], strides=[1, 1]
        ),
        "2x?xf32",
    ),
    ("2xf32 4xf32", lambda a, b: tensor.insert_slice(a, b, [1], [2], [1]), "4xf32"),
    ("2x?xf32", lambda a: tensor.pad(a, [1, 0], [2, 1], body=lambda i, j: 0), "5x?xf32"),
    ("2x3x4xf32", lambda a: tensor.collapse_shape(a, [[0, 1], [2]]), "6x4xf32"),
    ("6xf32", lambda a: tensor.expand_shape(a, [[0, 1]], [2, 3]), "2x3xf32"),
    ("2xf32 3xf32", lambda a, b: tensor.concat([a, b], 0), "5xf32"),
    ("2xf32", lambda a: tensor.from_elements([tensor.extract(a, [0])] * 3), "3xf32"),
    ("2xf32", lambda a: tensor.splat(tensor.extract(a, [0]), type=[2, 2]), "2x2xf32"),
]


def tensors(context, names):
    return [context.parse_type(f"tensor<{each}>") for each in names.split()]


def module_of(cases):
    """A function for each case, which returns what that builds and is declared as it expects."""
    context = Context()
    with Builder(context):
        module = builtin.module()
    for number, (inputs, build, outputs) in enumerate(cases):
        with body(module):
            type = FunctionType.get(tensors(context, inputs), tensors(context, outputs))
            with body(func.func(f"f{number}", type)) as arguments:
                made = build(*arguments)
                func.return_(made.results if isinstance(made, Operation) else made)
    return module


@pytest.mark.parametrize("case", STABLEHLO + TOSA + LINALG)
def test_result_types_are_inferred(case):
    module = module_of([case])
    module.verify()
    generic = PrintOptions(generic=True)
    assert parse(str(module)).to_text(generic) == module.to_text(generic)


@pytest.mark.skipif(find_spec("jax") is None, reason="JAX is not installed")
def test_jaxlib_accepts_those_types():
    reference = "from inferred_types import *; print(as_jaxlib_prints(sys.stdin.read()))"
    text = str(module_of(STABLEHLO))
    done = run([sys.executable, "-c", reference], text, cwd=Path(__file__).parent)
    assert done.returncode == 0, done.stderr


def test_mlir_opt_makes_the_same_bodies(tmp_path):
    (tmp_path / "built.mlir").write_text(str(module_of(LINALG[:10])))
    script = Path(__file__).with_name("inferred_types.py")
    done = run([sys.executable, script, tmp_path, "--mlir-opt", llvm_tool("mlir-opt")])
    assert done.returncode == 0, done.stdout + done.stderr
    assert mlir_opt(text=str(module_of(LINALG))).returncode == 0


def test_mlir_opt_infers_the_same_shapes_for_tosa():
    def last_operations(module):
        functions = module.regions[0].blocks[0].operations
        return [[x for x in each.walk() if x.name.startswith("tosa.")][-1] for each in functions]

    module = module_of(TOSA)
    built = last_operations(module)
    ours = [str(op.results[0].type) for op in built]
    for op in built:
        for result in op.results if op.operands else ():
            (user,), type = result.users, result.type
            result.set_type(TensorType.get(None, type.element_type))
            with Builder.before(user):
                cast = tensor.cast(result, type)
            user.set_operands([cast if each is result else each for each in user.operands])
    done = mlir_opt("--tosa-infer-shapes", text=str(module))
    assert done.returncode == 0, done.stderr
    assert [str(op.results[0].type) for op in last_operations(parse(done.stdout))] == ours


@pytest.mark.parametrize(
    ("inputs", "build", "message"),
    [
        ("2xf32 3xf32", hlo.add, "requires compatible types"),
        ("2xf32 2xi32", hlo.add, "requires compatible types"),
        ("?xf32", lambda a: hlo.add(a, 1), "has no fixed shape"),
        ("2xf32", hlo.convert, "needs 'type', or the element type"),
        ("2xf32", hlo.reshape, "needs 'type', or the shape"),
        ("2xf32", lambda a: hlo.reshape(a, [3]), "number of output elements"),
        ("2xf32", lambda a: hlo.add(a, a, [3]), "expected output shape '2', got '3'"),
        ("2xf32", lambda a: hlo.transpose(a, [1]), "no permutation"),
        ("2xf32", lambda a: hlo.slice(a, [0], [3], [1]), "limit 3 is larger"),
        ("2xf32", lambda a: hlo.concatenate(0, []), "at least one input"),
        ("2xf32", lambda a: hlo.dot_general(a, a, [0, 0]), "for 'dot_dimension_numbers'"),
        ("2xf32", lambda a: hlo.gather(a, a, {"offsets": [0]}, [1]), "no parameter 'offsets'"),
        ("2xf32", lambda a: hlo.add(a, [[1], [1, 2]]), "differ in length"),
        ("2xf32 3xf32", tosa.add, "broadcast-compatible"),
        ("2xf32", lambda a: tosa.reshape(a, [3]), "cannot reshape 2 elements into 3"),
        ("2xf32", lambda a: tosa.slice(a, [1], [2]), "out of bounds"),
        ("2xf32", lambda a: tosa.matmul(a, a), "operand 'a' must be"),
        ("2x3xf32", lambda a: linalg.matmul([a, a], [a]), "dimension #0 to be 3"),
        ("2xi32", lambda a: linalg.exp([a], [a]), "cannot compute 'exp' of 'i32'"),
        ("2xf32", lambda a: linalg.generic([], [a], [lambda i: (i,)], ["serial"]), "one of"),
    ],
)
def test_misuse_is_refused_and_leaves_nothing(inputs, build, message):
    context = Context()
    with Builder(context):
        function = func.func("f", FunctionType.get(tensors(context, inputs), []))
    with body(function) as arguments, pytest.raises(IRError, match=message):
        build(*arguments)
    assert list(function.walk()) == [function]


def test_one_result_is_returned_as_a_value():
    module = parse("func.func @f(%a: tensor<2xf32>) -> tensor<2xf32> { return %a : tensor<2xf32> }")
    (function,) = module.regions[0].blocks[0].operations
    with body(function) as (a,):
        assert isinstance(func.call(function, [a]), Value)
        assert isinstance(linalg.add([a, a], [a]), Value)
        assert isinstance(hlo.reduce([a], [0], [0], body=hlo.add), Operation)


def test_help_describes_the_operation():
    text = pydoc.render_doc(hlo.transpose)
    assert "Build a `stablehlo.transpose`, and return its result." in text
    assert "stablehlo.transpose(operand, permutation, type=None" in text
    assert list(inspect.signature(arith.addi).parameters)[:2] == ["lhs", "rhs"]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda x, u, out: hlo.minimum(x, 255), "255 is not an element of i8"),
        (lambda x, u, out: hlo.constant(200, type=x.type), "200 is not an element of i8"),
        (lambda x, u, out: tosa.maximum(x, [[1, 128]]), "128 is not an element of i8"),
        (lambda x, u, out: linalg.matmul([u, u], [out]), "must be signless"),
    ],
)
def test_integers_of_the_wrong_sign_are_refused(build, message):
    types = "%x: tensor<2x2xi8>, %u: tensor<2x2xui8>, %out: tensor<2x2xi32>"
    module = parse(f"func.func @f({types}) {{ return }}")
    block = next(iter(module.regions[0].entry.operations)).regions[0].entry
    with Builder.at_start(block), pytest.raises(IRError, match=message):
        build(*block.arguments)
    assert block.first_op.name == "func.return"

"""Weights to and from NumPy, and which numbers a type takes."""

import math
import tracemalloc

import pytest
from support import parse
from weighted import constants, digits

from nestpass.engine import PassManager
from nestpass.ir import Context, DenseElementsAttr, DenseResourceAttr

numpy = pytest.importorskip("numpy")
both = pytest.mark.parametrize("kind", [DenseElementsAttr, DenseResourceAttr])


def tensor(element, count=1):
    return Context().parse_type(f"tensor<{count}x{element}>")


@both
@pytest.mark.parametrize("dtype", ["f4", ">f8", "i1", "u2", "c8", "?"])
@pytest.mark.parametrize("shape", [(), (0,), (2, 3), (70, 70)])
def test_an_array_comes_back(kind, dtype, shape):
    array = (numpy.arange(math.prod(shape)) % 7).astype(dtype).reshape(shape).T
    back = kind.from_numpy(array).to_numpy()
    assert back.shape == array.shape and (back == array).all() and not back.flags.writeable


def test_a_resource_holds_every_element_of_a_copy():
    array = numpy.ones(3, "i2")
    made = DenseResourceAttr.from_numpy(array, name="ones")
    array[0] = 5
    assert (made.name, made.alignment, made.data) == ("ones", 2, b"\1\0" * 3)
    assert DenseResourceAttr.from_numpy(numpy.broadcast_to(array[1], 3), name="ones") is made


@both
@pytest.mark.parametrize(
    "name, element",
    [
        ("bfloat16", "bf16"),
        ("float8_e4m3fn", "f8E4M3FN"),
        ("float8_e5m2fnuz", "f8E5M2FNUZ"),
        ("float4_e2m1fn", "f4E2M1FN"),
        ("int4", "i4"),
    ],
)
def test_ml_dtypes_need_no_type(kind, name, element):
    made = kind.from_numpy(numpy.array([1, -2, 4], getattr(pytest.importorskip("ml_dtypes"), name)))
    assert made.type is tensor(element, 3) and made.to_numpy().tolist() == [1, -2, 4]


@pytest.mark.parametrize(
    "rest, problem",
    [
        ("", "has no data"),
        ('{-# dialect_resources: {builtin: {w: "0x0400000001"}} #-}', "takes 4 bytes, not 1"),
    ],
)
def test_a_resource_that_cannot_be_an_array(rest, problem):
    module = parse(f"module attributes {{t.w = dense_resource<w> : tensor<1xi32>}} {{}}\n{rest}")
    with pytest.raises(ValueError, match=problem):
        module.attributes["t.w"].to_numpy()


@pytest.mark.parametrize(
    "element, number",
    [
        ("complex<f32>", numpy.complex64(1 + 2j)),
        ("complex<f64>", numpy.clongdouble(1 + 2j)),
        ("f16", numpy.float32(0.5)),
        ("f32", math.inf),
        ("i1", numpy.True_),
        ("ui64", numpy.uint64(2**64 - 1)),
        ("si8", -128),
        ("f4E2M1FN", -6.0),
    ],
)
def test_a_number_keeps_its_value(element, number):
    assert DenseElementsAttr.get([number], tensor(element)).to_numpy()[0] == number


@pytest.mark.parametrize(
    "element, number",
    [
        ("si8", 128),
        ("ui8", -1),
        ("i8", 256),
        ("i8", numpy.float32(1.5)),
        ("f32", numpy.complex64(1 + 2j)),
        ("f16", 1e6),
        ("f64", 10**400),
        ("f8E4M3FN", 1000.0),
        ("f8E4M3FN", math.inf),
        ("f4E2M1FN", 100.0),
        ("f4E2M1FN", math.nan),
        ("f8E8M0FNU", -2.0),
    ],
)
def test_a_number_that_does_not_fit_is_refused(element, number):
    with pytest.raises(ValueError, match="is not an element of"):
        DenseElementsAttr.get([number], tensor(element))


def test_folding_takes_memory_in_proportion_to_the_bytes():
    count = 50_000
    type = f"tensor<{count}xi32>"
    module = Context().parse(f"""func.func @f() -> {type} {{
      %a = arith.constant dense<"0x{digits(1, count)}"> : {type}
      %b = arith.constant dense<-3> : {type}
      %c = arith.muli %a, %b : {type}
      return %c : {type}
    }}""")
    given = constants(module)[0].to_numpy()
    with PassManager.parse("builtin.module(canonicalize)", executor="serial") as manager:
        manager.run(Context().parse("func.func private @g()"))  # this imports the folds
        tracemalloc.start()
        manager.run(module)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert (constants(module)[0].to_numpy() == given * -3).all()
    assert peak < 100 * count

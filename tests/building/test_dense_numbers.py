"""Dense constants from Python numbers, and to and from NumPy arrays."""

import pickle

import pytest

from nestpass.ir import (
    ComplexType,
    DenseElementsAttr,
    FloatType,
    IntegerType,
    TensorType,
    VectorType,
)

F32, I8 = FloatType.get("f32"), IntegerType.get(8)


@pytest.fixture
def numpy():
    return pytest.importorskip("numpy")


@pytest.mark.parametrize(
    ("numbers", "element", "text"),
    [
        ([1, 255], I8, "dense<[1, -1]>"),
        ([1, 2.5], F32, "dense<[1.000000e+00, 2.500000e+00]>"),
        ([True, False], IntegerType.get(1), "dense<[true, false]>"),
        ([7], I8, "dense<7>"),
        ([1 + 2j], ComplexType.get(F32), "dense<(1.000000e+00,2.000000e+00)>"),
    ],
)
def test_python_numbers(numbers, element, text):
    assert str(DenseElementsAttr.get(numbers, TensorType.get([2], element))).startswith(text)


@pytest.mark.parametrize(
    ("numbers", "message"),
    [
        ([1.5], "1.5 is not an element of tensor<2xi8>"),
        ([256], "256 is not an element"),
        ([-129], "-129 is not an element"),
        (["1"], "1 is not an element"),
        ([1, 2, 3], "takes 2 numbers, or 1 for all its elements, not 3"),
    ],
)
def test_numbers_that_do_not_fit(numbers, message):
    with pytest.raises(ValueError, match=message):
        DenseElementsAttr.get(numbers, TensorType.get([2], I8))


@pytest.mark.parametrize(
    "dtype", "bool int8 uint16 int32 int64 float16 >f4 float64 complex64".split()
)
@pytest.mark.parametrize("shape", [(2, 3), (), (0, 2)])
def test_arrays_make_the_round_trip(numpy, dtype, shape):
    array = numpy.arange(numpy.prod(shape, dtype=int)).reshape(shape).astype(dtype).T
    back = DenseElementsAttr.from_numpy(array).to_numpy()
    assert (back.shape, back.dtype.name) == (array.shape, array.dtype.name)
    assert back.tolist() == array.tolist()


def test_an_array_shares_the_bytes_and_cannot_change_them(numpy):
    source = numpy.arange(6, dtype="int32").reshape(2, 3)
    attribute = DenseElementsAttr.from_numpy(source)
    source[0, 0] = 9
    assert str(attribute) == "dense<[[0, 1, 2], [3, 4, 5]]> : tensor<2x3xi32>"
    array = attribute.to_numpy()
    assert numpy.shares_memory(array, numpy.frombuffer(attribute.data, "uint8"))
    assert not array.flags.writeable
    assert DenseElementsAttr.from_numpy(array.reshape(3, 2)).data is attribute.data
    assert DenseElementsAttr.from_numpy(array[::-1]).to_numpy().tolist() == [[3, 4, 5], [0, 1, 2]]


def test_a_splat_is_never_spread_out(numpy):
    splat = DenseElementsAttr.get([3], TensorType.get([10**6, 10**6], I8))
    assert splat.to_numpy()[999_999, 5] == 3
    assert DenseElementsAttr.from_numpy(splat.to_numpy()) is splat


@pytest.mark.parametrize(
    ("element", "dtype"), [(IntegerType.get(4), "int8"), (FloatType.get("bf16"), "float32")]
)
def test_types_that_numpy_lacks_are_widened(numpy, element, dtype):
    attribute = DenseElementsAttr.from_numpy(numpy.array([-3, 2]), VectorType.get([2], element))
    assert (attribute.to_numpy().tolist(), attribute.to_numpy().dtype.name) == ([-3, 2], dtype)


def test_arrays_that_do_not_fit(numpy):
    with pytest.raises(ValueError, match=r"shape \(3,\) does not fit tensor<2xi8>"):
        DenseElementsAttr.from_numpy(numpy.zeros(3), TensorType.get([2], I8))
    with pytest.raises(ValueError, match="'str32' stands for no element type"):
        DenseElementsAttr.from_numpy(numpy.array(["a"]))
    with pytest.raises(ValueError, match="no type that holds every i128"):
        DenseElementsAttr.get([1], TensorType.get([2], IntegerType.get(128))).to_numpy()


def test_an_unpickled_array_is_copied(numpy):
    array = pickle.loads(pickle.dumps(numpy.ones(1000, "f4"), 4))
    array[0] = 3
    made = DenseElementsAttr.from_numpy(array)
    array *= 2
    assert made.to_numpy()[:2].tolist() == [3, 1]


def test_a_signed_array_does_not_wrap_in_a_signless_type(numpy):
    type = TensorType.get([2], I8)
    with pytest.raises(ValueError, match="128 is not an element of i8"):
        DenseElementsAttr.from_numpy(numpy.array([127, 128]), type)
    made = DenseElementsAttr.from_numpy(numpy.array([127, -128]), type)
    assert made.to_numpy().tolist() == [127, -128]

"""Lowered arithmetic and loops give the exact result at the ends of their types."""

import math
import struct

import pytest
from lowered_runs import ARITH, TO_LLVM, in_any_order, lowered

PRINTING = """
func.func private @printI64(i64)
func.func private @printNewline()
func.func private @show(%x: i64) {
  call @printI64(%x) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}"""


def results(execute, body, type, arguments, pipeline=TO_LLVM):
    """The `%r` that `body` computes from each `%x`."""
    calls = [
        f"%x{i} = arith.constant {x} : {type}\n%r{i} = call @f(%x{i}) : ({type}) -> i64\n"
        f"call @show(%r{i}) : (i64) -> ()"
        for i, x in enumerate(arguments)
    ]
    function = f"func.func @f(%x: {type}) -> i64 {{ {body}\nreturn %r : i64 }}"
    main = f"func.func @main() {{ {' '.join(calls)} return }}"
    return [int(x) for x in execute(lowered(PRINTING + function + main, pipeline), "void").split()]


@pytest.mark.parametrize("divisor", [1, 5, 2**63 - 1])
def test_affine_divisions(divisor, execute):
    numbers = [-(2**63), 1 - 2**63, -6, -5, -1, 0, 1, 5, 6, 2**63 - 1]
    exact = {"ceildiv": lambda x: -(-x // divisor), "floordiv": lambda x: x // divisor}
    for name, compute in {**exact, "mod": lambda x: x % divisor}.items():
        body = f"""%i = affine.apply affine_map<(d) -> (d {name} {divisor})>(%x)
        %r = arith.index_cast %i : index to i64"""
        assert results(execute, body, "index", numbers) == [compute(x) for x in numbers]


def single(bits):
    return struct.unpack("f", struct.pack("I", bits))[0]


@pytest.mark.parametrize(
    "mode", ["downward", "upward", "toward_zero", "to_nearest_even", "to_nearest_away"]
)
def test_truncf_rounds_as_it_is_asked(mode, execute):
    cases = {}
    for low in (0, 1, 0x3F800000, 0x3F800001, 0x3FFFFFFF, 0x7F7FFFFF):
        start, end = single(low), min(single(low + 1), 2.0**128)
        for part, sign in [(p, s) for p in (0, 0.25, 0.5, 0.75) for s in (1, -1)]:
            goes_out = {
                "downward": sign < 0,
                "upward": sign > 0,
                "toward_zero": False,
                "to_nearest_even": part > 0.5 or (part == 0.5 and low % 2 == 1),
                "to_nearest_away": part >= 0.5,
            }[mode]
            number = struct.pack(">d", math.copysign(start + part * (end - start), sign))
            cases[f"0x{number.hex()}"] = low + (part > 0 and goes_out) + (sign < 0) * 2**31
    cases["0x7FF0000000000000"] = 0x7F800000
    body = f"""%t = arith.truncf %x {mode} : f64 to f32
    %b = arith.bitcast %t : f32 to i32
    %r = arith.extui %b : i32 to i64"""
    assert results(execute, body, "f64", cases) == list(cases.values())


def test_a_rounding_mode_is_lowered_for_vectors_and_left_for_other_formats():
    text = "func.func @f(%x: {}) {{ %0 = arith.truncf %x upward : {} to {}\nreturn }}"
    rows = "vector<2x4xf32>"
    assert "arith." not in lowered(text.format(rows, rows, "vector<2x4xbf16>"), ARITH)
    assert "upward" in lowered(text.format("f128", "f128", "f80"), ARITH)


def counting(header, type):
    return f"""%0 = arith.constant 0 : i64  %1 = arith.constant 1 : i64
    %r = scf.for {header} iter_args(%n = %0) -> i64 : {type} {{
      %m = arith.addi %n, %1 : i64
      scf.yield %m : i64
    }}"""


def test_a_narrow_counter_does_not_wrap(execute):
    constants = "%low = arith.constant -100 : i8  %step = arith.constant 100 : i8\n"
    body = constants + counting("%i = %low to %x step %step", "i8")
    assert results(execute, body, "i8", [-100, 0, 1, 100, 101, 127]) == [0, 1, 2, 2, 3, 3]
    body = constants + counting("unsigned %i = %step to %x step %step", "i8")
    assert results(execute, body, "i8", [100, 200, 201, 255]) == [0, 1, 2, 2]


def test_a_wide_counter_does_not_wrap_at_a_known_bound(execute):
    constants = f"%high = arith.constant {2**63 - 1} : index  %step = arith.constant 4 : index\n"
    body = constants + counting("%i = %x to %high step %step", "index")
    assert results(execute, body, "index", [2**63 - 7]) == [2]


@in_any_order
def test_a_loop_frees_the_stack_of_each_iteration(pipeline, execute):
    body = """%zero = arith.constant 0 : i64
    %r = affine.for %i = 0 to %x iter_args(%s = %zero) -> i64 {
      %m = memref.alloca(%x) : memref<?xi64>
      %one = arith.constant 1 : i64
      affine.store %one, %m[%i] : memref<?xi64>
      %v = affine.load %m[%i] : memref<?xi64>
      %t = arith.addi %s, %v : i64
      affine.yield %t : i64
    }"""
    assert results(execute, body, "index", [10000], pipeline) == [10000]


def test_a_loop_that_hands_a_buffer_on_keeps_it():
    text = """func.func @f(%n: index, %m: memref<i8>) {
      %r = scf.for %i = %n to %n step %n iter_args(%a = %m) -> memref<i8> {
        %new = memref.alloca() : memref<i8>
        scf.yield %new : memref<i8>
      }
      return
    }"""
    assert "stackrestore" not in lowered(text, "convert-scf-to-cf")


@pytest.mark.parametrize(
    ("kind", "type", "expected"),
    [("maxs", "si8", -3), ("mins", "si8", -100), ("maxu", "ui8", -3), ("addi", "ui8", -103)],
)
def test_a_reduction_of_a_type_with_a_sign(kind, type, expected, execute):
    body = f"""%p = affine.parallel (%i) = (0) to (2) reduce ("{kind}") -> {type} {{
      %n = affine.apply affine_map<(d) -> (d * 97 - 100)>(%i)
      %b = arith.index_cast %n : index to i8
      %c = builtin.unrealized_conversion_cast %b : i8 to {type}
      affine.yield %c : {type}
    }}
    %q = builtin.unrealized_conversion_cast %p : {type} to i8
    %r = arith.extsi %q : i8 to i64"""
    assert results(execute, body, "i8", [0]) == [expected]


@pytest.mark.parametrize(
    "header", ['() = () to () reduce ("addi")', '(%i) = (0) to (1) reduce ("assign")']
)
def test_a_parallel_loop_that_runs_once(header, execute):
    body = f"%r = affine.parallel {header} -> i64 {{ affine.yield %x : i64 }}"
    assert results(execute, body, "i64", [7]) == [7]


@pytest.mark.parametrize("type", ["ui8", "si8"])
def test_a_switch_on_a_type_with_a_sign(type, execute):
    case = 200 if type == "ui8" else -56
    body = f"""%a = arith.constant 1 : i64  %b = arith.constant 2 : i64
    %flag = builtin.unrealized_conversion_cast %x : i8 to {type}
    cf.switch %flag : {type}, [default: ^end(%a : i64), {case}: ^end(%b : i64)]
    ^end(%r: i64):"""
    assert results(execute, body, "i8", [-56, 56]) == [2, 1]

"""Folds and lowerings take the width of `index` from the data layout of the module."""

import itertools
import re

import pytest
from lowered_runs import ARITH, CF, END, FUNC, MEMREF, in_any_order, lowered
from support import parse, run_pipeline

from nestpass.ir import IRError, index_width, pointer_width, tile_loops


def module(body, width=32, more=""):
    return f"module attributes {{dlti.dl_spec = #dlti.dl_spec<index = {width}{more}>}} {{{body}}}"


def test_the_innermost_layout_counts():
    inner = 'module attributes {llvm.data_layout = "e-p:16:16"} { func.func private @f() }'
    text = module(module(inner, 8), more=", !llvm.ptr = dense<32> : vector<4xi64>")
    widths = [(index_width(op), pointer_width(op)) for op in parse(text).walk()]
    assert widths == [(32, 32), (8, 32), (8, 16), (8, 16)]
    assert (index_width(parse("")), pointer_width(parse(""))) == (64, None)


NUMBERS = [0, 1, -1, 3, 31, 33, 2**31 - 1, -(2**31), 2**32 - 1, 2**32, 2**32 + 2, 2**63 - 1]
OPERATIONS = """addi muli divsi divui ceildivsi ceildivui floordivsi remsi remui shli shrsi shrui
    maxsi minui""".split()


def folded(type, pipeline):
    """What is left of each operation on each pair of numbers, with `i32` for `index`."""
    functions = []
    for number, name in enumerate([*OPERATIONS, "cmpi slt,", "cmpi eq,"]):
        lines = [
            f"%c{i} = arith.constant {x if type == 'index' else x % 2**32} : {type}"
            for i, x in enumerate(NUMBERS)
        ]
        for a, b in itertools.product(range(len(NUMBERS)), repeat=2):
            lines.append(f"%r{a}_{b} = arith.{name} %c{a}, %c{b} : {type}")
            lines.append(f'"t.use"(%r{a}_{b}) : ({"i1" if "cmpi" in name else type}) -> ()')
        functions.append(f"func.func @f{number}() {{ {' '.join(lines)} return }}")
    done = run_pipeline(pipeline, parse(module("\n".join(functions))), "serial")
    values = [op.operands[0].defining_op for op in done.walk() if op.name == "t.use"]
    return [x.named.value.value % 2**32 if x.name == "arith.constant" else None for x in values]


@pytest.mark.parametrize("pipeline", ["canonicalize", "func.func(sccp)"])
def test_an_index_of_32_bits_folds_as_i32_does(pipeline):
    pairs = list(zip(folded("index", pipeline), folded("i32", pipeline), strict=True))
    assert all(ours == narrow for ours, narrow in pairs if narrow is not None)
    assert sum(narrow is None and ours is not None for ours, narrow in pairs) == 0


def function(body, type="i64"):
    return f"func.func @f(%x: index, %w: i64) -> {type} {{ {body}\n return %r : {type} }}"


SWITCH = """%c = arith.constant 4294967297 : index
    %r = scf.index_switch %c -> i64
    case 1 { %a = arith.constant 10 : i64  scf.yield %a : i64 }
    default { %b = arith.constant 20 : i64  scf.yield %b : i64 }"""
CAST = "%c = arith.constant -1 : index  %r = arith.index_castui %c : index to i64"


@pytest.mark.parametrize("pipeline", ["canonicalize", "sccp"])
@pytest.mark.parametrize(("body", "narrow", "wide"), [(SWITCH, 10, 20), (CAST, 2**32 - 1, -1)])
def test_a_constant_has_only_the_bits_of_the_layout(body, narrow, wide, pipeline):
    for width, expected in [(32, narrow), (64, wide)]:
        done = run_pipeline(pipeline, parse(module(function(body), width)), "serial")
        (end,) = [op for op in done.walk() if op.name == "func.return"]
        assert end.operands[0].defining_op.named.value.value == expected


def test_a_cast_to_a_narrow_index_and_back_stays():
    body = "%i = arith.index_cast %w : i64 to index  %r = arith.index_cast %i : index to i64"
    assert "index_cast" in lowered(module(function(body)), "canonicalize")
    assert "index_cast" not in lowered(module(function(body), 64), "canonicalize")


def test_nothing_is_folded_to_an_index_that_no_attribute_holds():
    body = "%c = arith.constant 4611686018427387904 : index  %r = arith.muli %c, %c : index"
    assert "arith.muli" in lowered(module(function(body, "index"), 128), "canonicalize")


def test_a_divisor_that_is_zero_at_32_bits_stays_in_its_loop():
    body = """%c = arith.constant 4294967296 : index
    %r = scf.for %i = %x to %x step %x iter_args(%a = %x) -> index {
      %q = arith.divui %x, %c : index
      scf.yield %q : index
    }"""
    text = lowered(module(function(body, "index")), "loop-invariant-code-motion")
    assert text.index("scf.for") < text.index("arith.divui")


@pytest.mark.parametrize("executor", ["serial", "process"])
def test_a_cached_result_is_not_reused_under_another_layout(executor, tmp_path):
    for width, expected in [(64, -1), (32, 2**32 - 1), (64, -1)]:
        given = parse(module(function(CAST), width), lazy=True)
        done = run_pipeline("func.func(canonicalize)", given, executor, cache_dir=tmp_path)
        assert f"arith.constant {expected} : i64" in str(done)


BRANCHING = """func.func @f(%m: memref<?xf32>, %i: index) -> f32 {
  %j = arith.addi %i, %i : index
  cf.br ^next(%j : index)
^next(%k: index):
  %v = memref.load %m[%k] : memref<?xf32>
  return %v : f32
}"""


@in_any_order
def test_each_module_is_lowered_at_its_own_width(pipeline):
    text = lowered(BRANCHING + module(BRANCHING + module(BRANCHING, 16)), pipeline)
    parts = [each.partition("llvm.return")[0] for each in text.split("llvm.func")[1:]]
    assert [set(re.findall(r"\bi\d+", each)) for each in parts] == [{"i64"}, {"i32"}, {"i16"}]


def test_a_width_given_as_an_option_is_not_folded_at_another(execute):
    text = """func.func @main() -> i64 {
      %a = arith.constant -1 : index
      %b = arith.constant 2 : index
      %q = arith.divui %a, %b : index
      %r = arith.index_cast %q : index to i64
      return %r : i64
    }"""
    pipeline = ",".join(each + "{index-bitwidth=32}" for each in (ARITH, MEMREF, FUNC, CF))
    assert int(execute(lowered(text, f"{pipeline},{END}"))) == 2**31 - 1


@in_any_order
def test_a_narrow_index_cuts_no_address_short(pipeline, execute):
    body = """
    memref.global "private" constant @t : memref<2x2xindex> = dense<[[1, 2], [3, 4]]>
    func.func @forget(%m: memref<2x2xindex>) -> memref<*xindex> {
      %u = memref.cast %m : memref<2x2xindex> to memref<*xindex>
      return %u : memref<*xindex>
    }
    func.func @main() -> i64 {
      %t = memref.get_global @t : memref<2x2xindex>
      %s = memref.transpose %t (i, j) -> (j, i)
        : memref<2x2xindex> to memref<2x2xindex, strided<[1, 2]>>
      %m = memref.alloc() {alignment = 64} : memref<2x2xindex>
      memref.copy %s, %m : memref<2x2xindex, strided<[1, 2]>> to memref<2x2xindex>
      %u = call @forget(%m) : (memref<2x2xindex>) -> memref<*xindex>
      %n = memref.cast %u : memref<*xindex> to memref<2x2xindex>
      %x = affine.load %n[0, 1] : memref<2x2xindex>
      %r = arith.index_cast %x : index to i64
      return %r : i64
    }"""
    text = lowered(module(body, more=", !llvm.ptr = dense<64> : vector<4xi64>"), pipeline)
    assert "@malloc(i64)" in text
    # The runner does not read the attributes of `dlti`.
    assert execute("module {\n" + text.partition("\n")[2]) == "3\n"


@pytest.mark.parametrize(("width", "size"), [(64, 2**63 - 1), (32, 2**31 - 1)])
def test_a_tile_that_would_wrap_the_counter_is_refused(width, size):
    body = """%1 = arith.constant 1 : index  %10 = arith.constant 10 : index
    %r = scf.for %i = %1 to %10 step %1 iter_args(%a = %w) -> i64 { scf.yield %a : i64 }"""
    for bound in ("%10", "%x"):
        given = parse(module(function(body.replace("to %10", f"to {bound}")), width))
        with pytest.raises(IRError, match="might overflow"):
            tile_loops(next(op for op in given.walk() if op.name == "scf.for"), [size])

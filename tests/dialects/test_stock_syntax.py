"""The files in `valid/` are written exactly as they print, and use every declared operation."""

import re
from pathlib import Path

import pytest
from support import mlir_opt, parse

from nestpass.engine import PassManager
from nestpass.ir import Context, Dialect, PrintOptions
from nestpass.ir.core.context import STOCK_DIALECTS
from nestpass.ir.declare.dialect import operation_names

FILES = sorted((Path(__file__).parent / "valid").glob("*.mlir"))
# mlir-opt leaves this attribute on some named `linalg` operations, to save itself work.
MEMO = re.compile(r" \{linalg.memoized_indexing_maps = \[.*?\]\}")
GENERIC = PrintOptions(generic=True)
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)

# Accepted spellings, and how they print.
RESPELLED = {
    "%0 = arith.addf %x, %x fastmath<none> : f32": "arith.addf %arg0, %arg0 : f32",
    "%0 = arith.negf %x fastmath<afn, nnan> : f32": "fastmath<nnan,afn>",
    "%0 = arith.negf %x {fastmath = #arith.fastmath<fast>} : f32": "%arg0 fastmath<fast> : f32",
    '%0 = arith.cmpi "slt", %n, %n : index': "arith.cmpi slt, %arg1",
    "%0 = ub.poison <#ub.poison> : f32": "ub.poison : f32",
    '%0 = "memref.alloc"() : () -> memref<f32>': "%alloc = memref.alloc() : memref<f32>",
    "%0 = memref.load %m[] {nontemporal = false} : memref<f32>": "%arg2[] : memref<f32>",
    "%0 = memref.transpose %m () -> () : memref<f32> to memref<f32>": "%transpose =",
    "scf.for %i = %n to %n step %n : index { scf.yield }": "step %arg1 {\n    }",
    "scf.for %i = %n to %n step %n iter_args() -> () {}": "step %arg1 {\n    }",
    "scf.forall (%i) = (0) to (4) step (1) {}": "scf.forall (%arg3) in (4) {",
    "%0 = affine.min affine_map<(i)[s] -> (i, s)>(%n, %n)": "(%arg1)[%arg1]",
    "%k = ub.poison : i32 %0 = llvm.alloca %k x i8 {alignment = 0 : i32} "
    ": (i32) -> !llvm.ptr": "x i8 : (i32)",
    "%k = ub.poison : vector<2xi1> %v = ub.poison : vector<2x3xf32> vector.compressstore "
    "%m[], %k, %v : memref<f32>, vector<2xi1>, vector<2x3xf32>": "vector.compressstore",
    "scf.parallel (%i) = (%n) to (%n) step (%n) {}": "scf.reduce \n",
    '%k = ub.poison : i8 "cf.switch"(%k)[^a, ^a, ^a] <{case_operand_segments = array<i32: 0, 0>, '
    "case_values = dense<3> : vector<2xi8>, operandSegmentSizes = array<i32: 1, 0, 0>}> "
    ": (i8) -> () ^a:": "3: ^bb1,\n      3: ^bb1",
}


def printed(text, *options):
    return parse(text).to_text(*options).strip()


def reference(text, *flags):
    done = mlir_opt(*flags, text=text)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def in_function(line, name="f"):
    return f"func.func @{name}(%x: f32, %n: index, %m: memref<f32>) {{ {line} return }}\n"


@each_file
def test_sample_survives_both_forms(path):
    text = path.read_text().strip()
    assert printed(text) == text
    assert printed(printed(text, GENERIC)) == text


@each_file
def test_both_forms_are_mlir_opts(path):
    text = path.read_text()
    generic = reference(text, "--mlir-print-op-generic")
    assert printed(text, GENERIC) == printed(MEMO.sub("", generic), GENERIC)
    assert printed(text, GENERIC) == generic or MEMO.search(generic)
    assert printed(generic) == reference(text)


@each_file
def test_effects_leave_what_mlir_opt_leaves(path):
    module = parse(path.read_text())
    with PassManager.parse("builtin.module(cse)", executor="serial") as manager:
        manager.run(module)
    assert module.to_text().strip() == reference(path.read_text(), "--cse")


@each_file
def test_every_operation_has_a_sample(path):
    used = {op.name for op in parse(path.read_text()).walk()}
    assert set(operation_names(Context().dialect(path.stem))) <= used


def test_every_full_dialect_has_samples():
    context = Context()
    dialects = [context.dialect(name) for name in STOCK_DIALECTS]
    full = {each.name for each in dialects if type(each) is Dialect and not each.is_open}
    assert full <= {path.stem for path in FILES}


@pytest.mark.parametrize("line", RESPELLED)
def test_other_spelling(line):
    assert RESPELLED[line] in printed(in_function(line))


def test_other_spellings_print_as_in_mlir_opt():
    text = "".join(in_function(line, f"f{index}") for index, line in enumerate(RESPELLED))
    assert printed(text) == reference(text)

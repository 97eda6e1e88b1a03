"""The stock lowerings give the text of mlir-opt, and programs that compute the right thing.

`KERNEL_SEEDS=20 pytest tests/lowering/test_stock_lowerings.py -k checksum` tries more kernels.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from support import ROOT, collect_diagnostics, count_steps, mlir_opt, parse, run, run_pipeline

from nestpass.engine import PassFailure, PassManager

CASES = sorted(Path(__file__).parent.glob("cases/*.mlir"))
TO_LLVM = (
    "convert-scf-to-cf,convert-arith-to-llvm,finalize-memref-to-llvm,"
    "convert-func-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts"
)


def reference(pipeline, text):
    flags = ["--allow-unregistered-dialect", f"--pass-pipeline=builtin.module({pipeline})"]
    result = mlir_opt(*flags, text=text)
    assert result.stderr == ""
    return result.stdout.strip()


def lowered(text, pipeline=TO_LLVM):
    return str(run_pipeline(pipeline, parse(text), "serial")).strip()


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_the_text_is_that_of_mlir_opt(case):
    text = case.read_text("utf-8")
    pipeline = text.partition("\n")[0].removeprefix("// passes: ")
    assert lowered(text, pipeline) == reference(pipeline, text)


@cache
def kernels(seed):
    flags = ["--functions=8", "--ops=60", "--main", f"--seed={seed}"]
    text = run([sys.executable, ROOT / "bench" / "kernels.py", *flags]).stdout
    return text, reference(TO_LLVM, text), reference("convert-scf-to-cf,convert-to-llvm", text)


@pytest.mark.parametrize("executor", ["serial", "thread", "process", "dask", "own"])
def test_kernels_keep_their_checksum(executor, execute):
    if executor == "dask":
        pytest.importorskip("distributed")
    with ExitStack() as stack:
        if executor == "own":
            executor = stack.enter_context(ThreadPoolExecutor(2))
        manager = PassManager.parse(f"builtin.module({TO_LLVM})", executor=executor, jobs=2)
        stack.enter_context(manager)
        for seed in range(int(os.environ.get("KERNEL_SEEDS", 2))):
            text, alike, otherwise = kernels(seed)
            module = parse(text, lazy=True)
            manager.run(module)
            assert int(execute(str(module), "i32")) == int(execute(otherwise, "i32"))
            assert str(module).strip() == alike


PROGRAM = """
func.func private @printI64(i64)
func.func private @printNewline()
func.func private @show(%x: i64) {
  call @printI64(%x) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}
memref.global "private" constant @table : memref<2x3xi64> = dense<[[1, 2, 3], [4, 5, 6]]>
func.func private @forget(%m: memref<?x?xi64>) -> (memref<*xi64>, index) {
  %u = memref.cast %m : memref<?x?xi64> to memref<*xi64>
  %r = memref.rank %u : memref<*xi64>
  return %u, %r : memref<*xi64>, index
}
func.func @last(%m: memref<3xi64, strided<[?], offset: ?>>) -> i64
    attributes {llvm.emit_c_interface} {
  %two = arith.constant 2 : index
  %x = memref.load %m[%two] : memref<3xi64, strided<[?], offset: ?>>
  return %x : i64
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %back = arith.constant -2 : index
  %many = arith.constant 100000 : index
  %table = memref.get_global @table : memref<2x3xi64>
  %turned = memref.transpose %table (i, j) -> (j, i)
    : memref<2x3xi64> to memref<3x2xi64, strided<[1, 3]>>
  %copy = memref.alloc() {alignment = 64} : memref<3x2xi64>
  memref.copy %turned, %copy : memref<3x2xi64, strided<[1, 3]>> to memref<3x2xi64>
  %any = memref.cast %copy : memref<3x2xi64> to memref<?x?xi64>
  %u, %rank = call @forget(%any) : (memref<?x?xi64>) -> (memref<*xi64>, index)
  %is_two = arith.cmpi eq, %rank, %c2 : index
  cf.assert %is_two, "the rank is not two"
  %again = memref.cast %u : memref<*xi64> to memref<3x2xi64>
  %a = memref.load %again[%c2, %c1] : memref<3x2xi64>
  call @show(%a) : (i64) -> ()
  %rows = memref.dim %u, %c0 : memref<*xi64>
  %b = arith.index_cast %rows : index to i64
  call @show(%b) : (i64) -> ()
  %five = arith.constant 5 : index
  %reversed = memref.reinterpret_cast %u to offset: [%five], sizes: [3], strides: [%back]
    : memref<*xi64> to memref<3xi64, strided<[?], offset: ?>>
  %c = call @last(%reversed) : (memref<3xi64, strided<[?], offset: ?>>) -> i64
  call @show(%c) : (i64) -> ()
  %sum = scf.for %i = %c0 to %many step %c1 iter_args(%s = %c0) -> index {
    %t = memref.alloca_scope -> index {
      %big = memref.alloca(%many) : memref<?xindex>
      memref.store %i, %big[%i] : memref<?xindex>
      %v = memref.load %big[%i] : memref<?xindex>
      memref.alloca_scope.return %v : index
    }
    %n = arith.addi %s, %t : index
    scf.yield %n : index
  }
  %d = arith.index_cast %sum : index to i64
  call @show(%d) : (i64) -> ()
  memref.dealloc %u : memref<*xi64>
  return
}"""


def test_a_program_of_views_copies_and_calls(execute):
    assert execute(lowered(PROGRAM), "void").split() == ["6", "3", "4", "4999950000"]


def test_sizes_read_in_a_long_loop_take_no_stack(execute):
    text = """func.func @main() -> i64 {
      %0 = arith.constant 0 : index  %1 = arith.constant 1 : index  %2 = arith.constant 2 : index
      %many = arith.constant 3000000 : index
      %new = memref.alloca(%1, %2) : memref<?x?xf32>
      %m = memref.assume_alignment %new, 4 : memref<?x?xf32>
      %sum = scf.for %i = %0 to %many step %1 iter_args(%s = %0) -> index {
        %which = arith.remui %i, %2 : index
        %a = memref.dim %m, %which : memref<?x?xf32>
        %b = memref.dim %m, %1 : memref<?x?xf32>
        %p = arith.muli %a, %b : index
        %t = arith.addi %s, %p : index
        scf.yield %t : index
      }
      %r = arith.index_cast %sum : index to i64
      return %r : i64
    }"""
    assert execute(lowered(text)) == "9000000\n"


def test_a_stride_that_may_be_negative_is_not_promised_to_be_positive():
    last = lowered(PROGRAM).partition("llvm.func @last")[2].partition("llvm.return")[0]
    assert "inbounds" in last and "nuw" not in last


def test_a_failed_assertion_ends_the_program(execute):
    text = lowered(PROGRAM.replace("cmpi eq", "cmpi ne"))
    assert execute(text, "void").startswith("failed")


@pytest.mark.parametrize("executor", ["thread", "process"])
def test_declarations_come_in_one_order(executor):
    assert str(run_pipeline(TO_LLVM, parse(PROGRAM, lazy=True), executor)).strip() == lowered(
        PROGRAM
    )


def test_c_wrappers_are_those_of_mlir_opt_in_another_place():
    marked = "attributes {llvm.emit_c_interface}"
    text = f"""
    func.func @f(%m: memref<f32>, %x: i32 {{llvm.noundef}}) -> memref<f32> {marked} {{
      return %m : memref<f32>
    }}
    func.func private @g(memref<?xf32>, i32) -> (i32, i32) {marked}
    func.func private @h(memref<*xf32>) -> i32 {marked}"""
    ours, theirs = (
        sorted(
            each.strip() for each in x("convert-func-to-llvm").removesuffix("}").split("llvm.func")
        )
        for x in (lambda p: lowered(text, p), lambda p: reference(p, text))
    )
    assert ours == theirs


@pytest.mark.parametrize(
    "shape",
    [
        lambda n: "func.func @f(%c: i1) {\n" + 'cf.assert %c, "no"\n' * n + "return }",
        lambda n: (
            "func.func private @f0()\n"
            + "".join(
                f"func.func @f{i + 1}() {{ call @f{i}() : () -> ()\nreturn }}\n" for i in range(n)
            )
        ),
    ],
    ids=["assertions", "calls"],
)
def test_the_work_grows_as_the_input(shape):
    def steps(count):
        with PassManager.parse(f"builtin.module(builtin.module({TO_LLVM}))", jobs=1) as manager:
            outer = parse(f"module {{ {shape(count)} }}\nmodule {{}}")
            return count_steps(lambda: manager.run(outer))

    steps(1)
    assert steps(160) < 5 * steps(40)


def test_an_option_that_is_not_covered_is_refused_by_name():
    module = parse("")
    seen = collect_diagnostics(module)
    with pytest.raises(PassFailure):
        run_pipeline("finalize-memref-to-llvm{use-aligned-alloc}", module, "serial")
    assert "does not support the option 'use-aligned-alloc'" in seen[0].message

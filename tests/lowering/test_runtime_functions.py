"""A module may declare or define the library functions that lowerings call."""

import pytest
from lowered_runs import ARITH, CF, END, FUNC, MEMREF, TO_LLVM, in_any_order, lowered, refusal

MAIN = """
func.func @make() -> memref<*xi64> {
  %m = memref.alloc() : memref<i64>
  %x = arith.constant 5 : i64
  memref.store %x, %m[] : memref<i64>
  %u = memref.cast %m : memref<i64> to memref<*xi64>
  return %u : memref<*xi64>
}
func.func @main() -> i64 {
  %u = call @make() : () -> memref<*xi64>
  %m = memref.cast %u : memref<*xi64> to memref<i64>
  %x = memref.load %m[] : memref<i64>
  %five = arith.constant 5 : i64
  %is_right = arith.cmpi eq, %x, %five : i64
  cf.assert %is_right, "wrong"
  memref.dealloc %m : memref<i64>
  return %x : i64
}"""
IN_FUNC = """
func.func private @malloc(index) -> !llvm.ptr
func.func private @free(!llvm.ptr)
func.func private @puts(!llvm.ptr) -> i32
func.func private @abort()"""
IN_LLVM = """
llvm.func @malloc(i64 {llvm.noundef}) -> (!llvm.ptr {llvm.noalias})
llvm.func @free(!llvm.ptr)
llvm.func @puts(!llvm.ptr) -> i32"""
own = pytest.mark.parametrize("declarations", [IN_FUNC, IN_LLVM], ids=["func", "llvm"])


@own
@in_any_order
def test_its_own_declarations_are_called(declarations, pipeline, execute):
    assert execute(lowered(declarations + MAIN, pipeline)) == "5\n"
    assert execute(lowered(MAIN + declarations, pipeline)) == "5\n"


@own
@pytest.mark.parametrize("executor", ["serial", "process"])
@pytest.mark.parametrize(
    "pipeline",
    [f"any({ARITH},{MEMREF},{FUNC},{CF},{END})", f"func.func({ARITH},{CF},{MEMREF}),{FUNC},{END}"],
    ids=["all nested", "some nested"],
)
def test_a_nested_pipeline_finds_them_too(declarations, pipeline, executor, execute):
    assert execute(lowered(declarations + MAIN, pipeline, executor)) == "5\n"


@pytest.mark.parametrize("pipeline", [TO_LLVM, f"func.func({MEMREF},{CF})"])
@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("free", "func.func private @free(memref<i8>)"),
        ("malloc", "llvm.func @malloc(i64) -> i64"),
        ("puts", "memref.global @puts : memref<i8>"),
    ],
)
def test_another_use_of_the_name_is_refused(name, symbol, pipeline):
    assert f"needs the name '{name}' for a function of type" in refusal(symbol + MAIN, pipeline)


def test_a_c_wrapper_does_not_give_way_to_a_declaration():
    text = "llvm.func @_mlir_ciface_f()\nfunc.func @f() attributes {llvm.emit_c_interface} {return}"
    assert "needs the name '_mlir_ciface_f'" in refusal(text)

"""Unranked memrefs and bare pointers mean the same once they are lowered."""

import pytest
from lowered_runs import FUNC, MEMREF, in_any_order, lowered, refusal

UNRANKED = """
func.func private @forget(%m: memref<?xi8>) -> memref<*xi8> {
  %u = memref.cast %m : memref<?xi8> to memref<*xi8>
  return %u : memref<*xi8>
}
func.func private @scribble() {
  %m = memref.alloca() : memref<200xindex>
  affine.for %i = 0 to 200 { affine.store %i, %m[%i] : memref<200xindex> }
  return
}
func.func private @keep(%m: memref<?xi8>, %cell: memref<memref<*xi8>>) {
  %u = memref.cast %m : memref<?xi8> to memref<*xi8>
  memref.store %u, %cell[] : memref<memref<*xi8>>
  return
}
func.func @main() -> i64 {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %many = arith.constant 1000000 : index
  %heap = memref.alloc(%many) : memref<?xi8>
  BODY
  %result = arith.index_cast %r : index to i64
  return %result : i64
}"""


def view(name, size, how):
    """An unranked memref of `size` elements."""
    made = f"""%{name}_ = memref.reinterpret_cast %heap to offset: [0], sizes: [{size}],
        strides: [1] : memref<?xi8> to memref<?xi8>\n"""
    if how == "call":
        return made + f"%{name} = func.call @forget(%{name}_) : (memref<?xi8>) -> memref<*xi8>"
    return made + f"%{name} = memref.cast %{name}_ : memref<?xi8> to memref<*xi8>"


either_way = pytest.mark.parametrize("how", ["cast", "call"])


@in_any_order
@either_way
def test_a_long_loop_takes_no_stack_and_keeps_the_views_that_it_carries(how, pipeline, execute):
    body = f"""{view("first", "%1", how)}
    %r, %x, %y = scf.for %i = %0 to %many step %1 iter_args(%s = %0, %a = %first, %b = %first)
        -> (index, memref<*xi8>, memref<*xi8>) {{
      {view("new", "%i", how)}
      %old = memref.dim %b, %0 : memref<*xi8>
      %t = arith.addi %s, %old : index
      scf.yield %t, %new, %a : index, memref<*xi8>, memref<*xi8>
    }}"""
    assert int(execute(lowered(UNRANKED.replace("BODY", body), pipeline))) == 2 + sum(range(999998))


@in_any_order
@either_way
def test_a_view_from_an_early_iteration_lasts(how, pipeline, execute):
    body = f"""{view("first", "%1", how)}
    %nine = arith.constant 9 : index
    %u = scf.for %i = %0 to %many step %1 iter_args(%a = %first) -> memref<*xi8> {{
      {view("new", "%i", how)}
      %is_it = arith.cmpi eq, %i, %nine : index
      %kept = arith.select %is_it, %new, %a : memref<*xi8>
      scf.yield %kept : memref<*xi8>
    }}
    %r = memref.dim %u, %0 : memref<*xi8>"""
    assert execute(lowered(UNRANKED.replace("BODY", body), pipeline)) == "9\n"


@in_any_order
@either_way
def test_a_view_outlives_its_scope(how, pipeline, execute):
    body = f"""%u = memref.alloca_scope -> memref<*xi8> {{
      %junk = memref.alloca(%1) : memref<?xi8>
      {view("inner", "%many", how)}
      memref.alloca_scope.return %inner : memref<*xi8>
    }}
    call @scribble() : () -> ()
    %r = memref.dim %u, %0 : memref<*xi8>"""
    assert execute(lowered(UNRANKED.replace("BODY", body), pipeline)) == "1000000\n"


@in_any_order
def test_a_stored_view_outlives_its_function(pipeline, execute):
    body = """%cell = memref.alloca() : memref<memref<*xi8>>
    call @keep(%heap, %cell) : (memref<?xi8>, memref<memref<*xi8>>) -> ()
    call @scribble() : () -> ()
    %u = memref.load %cell[] : memref<memref<*xi8>>
    %r = memref.dim %u, %0 : memref<*xi8>"""
    assert execute(lowered(UNRANKED.replace("BODY", body), pipeline)) == "1000000\n"


@in_any_order
def test_a_parallel_loop_may_make_views(pipeline, execute):
    body = f"""%r = scf.parallel (%i) = (%0) to (%many) step (%1) init (%0) -> index {{
      {view("new", "%1", "cast")}
      %size = memref.dim %new, %0 : memref<*xi8>
      scf.reduce(%size : index) {{
      ^bb0(%a: index, %b: index):
        %c = arith.addi %a, %b : index
        scf.reduce.return %c : index
      }}
    }}"""
    assert execute(lowered(UNRANKED.replace("BODY", body), pipeline)) == "1000000\n"


def test_a_returned_descriptor_may_be_larger_than_a_slot(execute):
    type = f"memref<{'1x' * 40}3xi8>"
    text = f"""
    func.func @make() -> memref<*xi8> {{
      %m = memref.alloc() : {type}
      %u = memref.cast %m : {type} to memref<*xi8>
      return %u : memref<*xi8>
    }}
    func.func @main() -> i64 {{
      cf.br ^next
    ^next:
      %last = arith.constant 40 : index
      %u = call @make() : () -> memref<*xi8>
      %d = memref.dim %u, %last : memref<*xi8>
      %r = arith.index_cast %d : index to i64
      return %r : i64
    }}"""
    assert execute(lowered(text)) == "3\n"


def test_the_slot_of_a_thread_is_its_own():
    text = """func.func @f(%m: memref<2xi8>) {
      omp.parallel {
        %u = memref.cast %m : memref<2xi8> to memref<*xi8>
        omp.terminator
      }
      return
    }"""
    assert "llvm.alloca" in lowered(text, MEMREF).partition("omp.parallel")[2]


BARE = FUNC + "{use-bare-ptr-memref-call-conv}"


@in_any_order
@pytest.mark.parametrize(
    ("source", "ending"),
    [
        ("memref.get_global @table", ""),
        ("memref.alloc() {alignment = 4096}", "memref.dealloc %m : memref<2xi64>"),
    ],
    ids=["global", "aligned"],
)
def test_a_bare_pointer_points_to_the_elements_and_can_be_freed(source, ending, pipeline, execute):
    text = f"""
    memref.global "private" @table : memref<2xi64> = dense<0>
    func.func @make() -> memref<2xi64> {{
      %m = {source} : memref<2xi64>
      %x = arith.constant 42 : i64
      affine.store %x, %m[1] : memref<2xi64>
      return %m : memref<2xi64>
    }}
    func.func @main() -> i64 {{
      %m = call @make() : () -> memref<2xi64>
      %x = affine.load %m[1] : memref<2xi64>
      %address = memref.extract_aligned_pointer_as_index %m : memref<2xi64> -> index
      %mask = arith.constant {4095 if ending else 0} : index
      %low = arith.andi %address, %mask : index
      %wide = arith.index_cast %low : index to i64
      %r = arith.addi %x, %wide : i64
      {ending}
      return %r : i64
    }}"""
    assert execute(lowered(text, pipeline.replace(FUNC, BARE))) == "42\n"


def test_an_indirect_call_cannot_know_of_a_bare_pointer():
    text = """
    func.func private @g(memref<2xi8>) attributes {llvm.bareptr}
    func.func @f(%m: memref<2xi8>) -> ((memref<2xi8>) -> ()) {
      %g = constant @g : (memref<2xi8>) -> ()
      return %g : (memref<2xi8>) -> ()
    }"""
    assert "the address of @g, which has 'llvm.bareptr'" in refusal(text)
    assert "llvm.mlir.addressof @g" in lowered(text, BARE)


def test_a_global_without_a_value_is_defined_elsewhere():
    assert "global external @g" in lowered('memref.global "private" @g : memref<2xi8>', MEMREF)


@pytest.mark.parametrize("order", [f"{BARE},{MEMREF}", f"{MEMREF},{BARE}"])
def test_an_aligned_buffer_that_is_stored_can_be_freed_through_a_bare_pointer(order):
    text = """func.func @fill(%t: memref<memref<8xi32>>) {
      %m = memref.alloc() {alignment = 4096} : memref<8xi32>
      memref.store %m, %t[] : memref<memref<8xi32>>
      return
    }"""
    output = lowered(text, order)
    assert "call @aligned_alloc" in output and "call @malloc" not in output


def test_a_product_of_no_bits_is_lowered():
    text = """func.func @f(%v: i0) -> i0 {
      %r = affine.parallel (%i) = (0) to (4) reduce ("muli") -> i0 { affine.yield %v : i0 }
      return %r : i0
    }"""
    assert "arith.constant 0 : i0" in lowered(text, "lower-affine")

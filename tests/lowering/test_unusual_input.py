"""Valid input that a pass cannot handle stays, or is refused by name. The result is valid."""

import pytest
from lowered_runs import ARITH, CF, FUNC, MEMREF, TO_LLVM, lowered, refusal

RINGS = {
    "cast": "%a = builtin.unrealized_conversion_cast %a : i32 to i32",
    "casts": """%a = builtin.unrealized_conversion_cast %b : f32 to i32
        %b = builtin.unrealized_conversion_cast %a : i32 to f32""",
    "sum": "%c = arith.constant 1 : i32  %a = arith.addi %a, %c : i32",
    "product": "%c = arith.constant 1 : i32  %a, %b = arith.mului_extended %a, %c : i32",
    "views": """%m = memref.cast %n : memref<2xi32> to memref<?xi32>
        %n = memref.cast %m : memref<?xi32> to memref<2xi32>
        %i = arith.constant 0 : index
        %a = memref.load %m[%i] : memref<?xi32>""",
    "negation": """%t = arith.constant true  %c = arith.xori %c, %t : i1
        %x = "t.x"() : () -> i32  %y = "t.y"() : () -> i32
        %a = scf.if %c -> i32 { scf.yield %x : i32 } else { scf.yield %y : i32 }""",
}


@pytest.mark.parametrize("pipeline", ["canonicalize", "sccp", "cse", TO_LLVM])
@pytest.mark.parametrize("ring", RINGS.values(), ids=RINGS)
def test_a_value_that_depends_on_itself(ring, pipeline):
    assert "t.use" in lowered(f'{ring}\n"t.use"(%a) : (i32) -> ()', pipeline)
    unreachable = f"func.func @f() -> i32 {{ ub.unreachable\n^b: {ring}\nreturn %a : i32 }}"
    assert "@f" in lowered(unreachable, pipeline)


def function(body):
    arguments = "%c: i1, %i: index, %m: memref<8xf32>, %t: tensor<2xf32>, %tag: memref<1xi32>"
    return f"func.func @f({arguments}) {{ {body}\nreturn }}"


def test_branches_stay_out_of_a_region_of_one_block():
    text = function("""scf.if %c { affine.for %j = 0 to 2 {
        scf.if %c { memref.alloca_scope { scf.if %c { cf.assert %c, "no" } } }
        scf.execute_region { scf.yield }
    } }""")
    assert lowered(text, f"convert-scf-to-cf,{CF}").count("scf.if") == 2
    assert "scf." not in lowered(text)


def test_a_branch_that_stays_gets_casts_for_a_converted_block():
    text = function("""cf.cond_br %c, ^a(%i : index), ^b(%t : tensor<2xf32>)
    ^b(%u: tensor<2xf32>): cf.br ^a(%i : index)
    ^a(%j: index):""")
    done = lowered(text, CF)
    assert "cf.cond_br" in done and "llvm.br" in done


def test_a_block_that_an_unknown_operation_branches_to_keeps_its_types():
    text = function("""\"t.br"(%i)[^a, ^b] : (index) -> ()
    ^b: cf.br ^a(%i : index)
    ^a(%j: index):""")
    assert "i64" not in lowered(text, CF)


@pytest.mark.parametrize(
    ("header", "type"),
    [
        ("(i32 {llvm.byval = i32})", "i32"),
        ("(i32) attributes {func.varargs = true, llvm.emit_c_interface}", "i32"),
        ("(tensor<2xf32>)", "tensor<2xf32>"),
    ],
)
def test_what_names_a_function_that_stays_does_too(header, type):
    text = f"""func.func private @g{header}
    func.func @f() {{
      %x = "t.x"() : () -> {type}
      call @g(%x) : ({type}) -> ()
      %g = constant @g : ({type}) -> ()
      return
    }}"""
    done = lowered(text, FUNC)
    assert "func.call @g" in done and "func.constant @g" in done


def test_transfers_are_lowered_with_their_loop():
    text = function("""affine.for %j = 0 to 2 {
        affine.dma_start %m[%j], %m[%j + 4], %tag[0], %i, %i, %i
            : memref<8xf32>, memref<8xf32>, memref<1xi32>
        affine.dma_wait %tag[%j floordiv 2], %i : memref<1xi32>
    }""")
    done = lowered(text, "lower-affine")
    assert "memref.dma_start" in done and "memref.dma_wait" in done


@pytest.mark.parametrize(
    ("operation", "reason"),
    [
        ("affine.apply affine_map<(d) -> (d mod -2)>(J)", "not positive"),
        ("affine.vector_load %m[J] : memref<8xf32>, vector<2x2xf32>", "more dimensions"),
    ],
)
def test_an_affine_operation_stays_only_where_it_can(operation, reason):
    assert "affine." in lowered(function("%x = " + operation.replace("J", "%i")), "lower-affine")
    inside = f"affine.for %j = 0 to 2 {{ %x = {operation.replace('J', '%j')} }}"
    assert reason in refusal(function(inside), "lower-affine")


@pytest.mark.parametrize(
    ("kind", "type", "start"),
    [
        ("maximumf", "f8E4M3FN", "-4.48"),
        ("minnumf", "f4E2M1FN", "6.0"),
        ("minimumf", "f32", "0x7F8"),
    ],
)
def test_a_reduction_starts_with_a_value_that_its_type_has(kind, type, start):
    body = f"""%r = affine.parallel (%j) = (0) to (2) reduce ("{kind}") -> {type} {{
      %x = "t.x"() : () -> {type}
      affine.yield %x : {type}
    }}"""
    assert f"arith.constant {start}" in lowered(function(body), "lower-affine")


@pytest.mark.parametrize(
    ("pipeline", "body"),
    [
        (ARITH, "%x = arith.constant dense<1> : memref<2xi8>"),
        (ARITH, "%x = arith.constant 0 : i0"),
        (
            MEMREF,
            '%b = "t.b"() : () -> memref<i1>  %x = memref.atomic_rmw ori %c, %b[]'
            " : (i1, memref<i1>) -> i1",
        ),
    ],
)
def test_what_llvm_lacks_stays(pipeline, body):
    assert "llvm." not in lowered(function(body), pipeline)


def test_a_constant_of_another_dialect_is_read_at_the_type_of_its_result():
    text = """func.func @f() -> i1 {
      %a = llvm.mlir.constant(4294967295 : index) : i32
      %b = llvm.mlir.constant(1 : index) : i32
      cf.switch %b : i32, [default: ^no, 1: ^yes]
    ^yes:
      %r = arith.cmpi slt, %a, %b : i32
      return %r : i1
    ^no:
      ub.unreachable
    }"""
    assert "arith.constant true" in lowered(text, "canonicalize")


@pytest.mark.parametrize(
    ("type", "first", "second"),
    [("ui8", "[1, 2]", "[3, 4]"), ("complex<f32>", "[(1.0, 2.0), (3.0, 4.0)]", "(5.0, 6.0)")],
)
def test_a_select_of_elements_that_arith_has_no_constants_for_stays(type, first, second):
    type = f"tensor<2x{type}>"
    text = f"""func.func @f() -> {type} {{
      %c = arith.constant dense<[true, false]> : tensor<2xi1>
      %a = stablehlo.constant dense<{first}> : {type}
      %b = stablehlo.constant dense<{second}> : {type}
      %r = arith.select %c, %a, %b : tensor<2xi1>, {type}
      return %r : {type}
    }}"""
    assert "arith.select" in lowered(text, "canonicalize")

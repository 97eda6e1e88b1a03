"""Outlining, unrolling and tiling keep what a program computes."""

import pytest
from support import mlir_opt, parse

from nestpass.ir import IRError, SymbolTable, outline_region, tile_loops, unroll_loop

TO_LLVM = [
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
MIX = """
    %k = arith.constant 31 : i64
    %x = arith.{widen} %i : {type} to i64
    %p = arith.muli %a, %k : i64
    %s = arith.addi %p, %x : i64"""
BOUNDS = [(0, 12), (-3, 11), (5, 5), (7, -9), (0, 1)]


def scf_loop(header, type="index", widen="index_cast"):
    mix = MIX.format(type=type, widen=widen)
    return (
        f"%r = scf.for {header} iter_args(%a = %z) -> i64 : {type} {{ {mix}\nscf.yield %s : i64 }}"
    )


def affine_loop(header):
    mix = MIX.format(type="index", widen="index_cast").replace("%i ", "%j ")
    shift = "%j = affine.apply affine_map<(d) -> (d + 1)>(%i)"
    body = f"{shift}{mix}\naffine.yield %s : i64"
    return f"%r = affine.for {header} iter_args(%a = %z) -> i64 {{ {body} }}"


NEST = """
  %r = scf.for %u = %lo to %hi step %two iter_args(%b = %z) -> i64 {
    %q = scf.for %v = %zero to %ten step %step iter_args(%a = %b) -> i64 {
      %m = arith.muli %u, %v : index
      %n = arith.xori %m, %v : index
      %x = arith.index_cast %n : index to i64
      %s = arith.addi %a, %x : i64
      scf.yield %s : i64
    }
    scf.yield %q : i64
  }"""
BRANCHES = """
  %r = scf.execute_region -> i64 {
    %less = arith.cmpi slt, %lo, %hi : index
    cf.cond_br %less, ^a, ^b
  ^a:
    %x = arith.index_cast %hi : index to i64
    scf.yield %x : i64
  ^b:
    scf.yield %z : i64
  }"""
LOOPS = [
    scf_loop("%i = %lo to %hi step %step"),
    scf_loop("%i = %zero to %ten step %two"),
    scf_loop("unsigned %i = %small to %large step %big", "i8", "extui"),
    affine_loop("%i = %lo to %hi step 2"),
    affine_loop("%i = 1 to 12 step 3"),
]


def function(number, code):
    return f"""func.func @f{number}(%lo: index, %hi: index, %step: index, %z: i64) -> i64 {{
      %zero = arith.constant 0 : index  %two = arith.constant 2 : index
      %ten = arith.constant 10 : index  %big = arith.constant 20 : i8
      %small = arith.constant 3 : i8  %large = arith.constant 170 : i8
      {code}
      return %r : i64
    }}\n"""


def program(codes):
    """A function for each piece of code, and a `@main` that prints each one's results."""
    calls = [
        f"""%l{n}_{i} = arith.constant {lo} : index  %h{n}_{i} = arith.constant {hi} : index
        %r{n}_{i} = call @f{n}(%l{n}_{i}, %h{n}_{i}, %s, %z) : (index, index, index, i64) -> i64
        call @printI64(%r{n}_{i}) : (i64) -> ()  call @printNewline() : () -> ()"""
        for n in range(len(codes))
        for i, (lo, hi) in enumerate(BOUNDS)
    ]
    main = "%s = arith.constant 3 : index  %z = arith.constant 7 : i64\n" + "\n".join(calls)
    runtime = "func.func private @printI64(i64)\nfunc.func private @printNewline()\n"
    functions = "".join(function(n, code) for n, code in enumerate(codes))
    return parse(f"{functions}{runtime}func.func @main() {{ {main}\nreturn }}")


def subject(module, number=0):
    return SymbolTable(module).lookup(f"f{number}").regions[0].entry.last_op.previous_op


def outline(op):
    name = op.parent_op.symbol_name + "_part"
    SymbolTable.nearest(op).insert(outline_region(op.regions[0], name))


def test_each_keeps_the_results(execute):
    cases = [(code, lambda op, n=n: unroll_loop(op, n)) for code in LOOPS for n in (1, 3, 4, 30)]
    cases += [(LOOPS[n], unroll_loop) for n in (1, 2, 4)]
    cases += [(code, lambda op: tile_loops(op, [4])) for code in LOOPS]
    cases += [(NEST, lambda op, n=n: tile_loops(op, n)) for n in ([2], [2, 3], [5, 1])]
    cases += [(code, outline) for code in (LOOPS[0], NEST, BRANCHES)]
    module = program([code for code, _ in cases])
    before = str(module)
    for number, (_, change) in enumerate(cases):
        change(subject(module, number))
    module.verify()
    results = [execute(mlir_opt(*TO_LLVM, text=x).stdout, "void") for x in (before, str(module))]
    assert len(results[0].split()) == len(cases) * len(BOUNDS)
    assert results[0] == results[1]


def test_the_loops_that_are_left():
    assert unroll_loop(subject(program([LOOPS[1]]))) == []
    (whole,) = unroll_loop(subject(program([LOOPS[4]])), 2)
    assert (whole.name, whole.named.step.value) == ("affine.for", 6)
    main, rest = unroll_loop(subject(program([LOOPS[0]])), 4)
    assert [str(each).count("arith.muli %arg") >= 1 for each in (main, rest)] == [True, True]
    assert [sum(op.name == "arith.index_cast" for op in x.walk()) for x in (main, rest)] == [4, 1]
    tiled = tile_loops(subject(program([NEST])), [2, 3])
    assert [each.parent_op for each in tiled[1:]] == tiled[:-1] and len(tiled) == 4


def test_an_outlined_function_takes_outer_values_and_copies_constants():
    loop = subject(program([NEST]))
    made = outline_region(loop.regions[0], "part")
    assert str(made.named.function_type) == "(index, i64, index) -> i64"
    assert [op.name for op in loop.regions[0].entry.operations] == ["func.call", "scf.yield"]


@pytest.mark.parametrize(
    ("code", "change", "message"),
    [
        (LOOPS[0], unroll_loop, "number of its iterations is not known"),
        (BRANCHES, unroll_loop, "is not a loop with one counter"),
        (LOOPS[2], lambda op: tile_loops(op, [5]), "counts in i8, which 5 steps at once might"),
        (LOOPS[0], lambda op: tile_loops(op, [2, 2]), "must hold just one loop"),
        (NEST.replace("to %ten", "to %u"), lambda op: tile_loops(op, [2, 2]), "its bounds depend"),
        (NEST.replace("%a, %x", "%b, %x"), lambda op: tile_loops(op, [2, 2]), "just pass on"),
    ],
)
def test_what_cannot_be_done_is_refused_and_changes_nothing(code, change, message):
    module = program([code])
    before = str(module)
    with pytest.raises(IRError, match=message):
        change(subject(module))
    assert str(module) == before

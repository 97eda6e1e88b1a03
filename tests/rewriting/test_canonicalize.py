"""`canonicalize`: text in, text out, and against mlir-opt."""

import re
from pathlib import Path

import pytest
from foldable_programs import function_text
from support import mlir_opt, parse

from nestpass.engine import PassFailure, PassManager
from nestpass.ir import PrintOptions

CASES = (Path(__file__).parent / "canonical_cases.mlir").read_text()


def canonicalize(text, options=""):
    module = parse(text)
    pipeline = f"builtin.module(canonicalize{{{options}}})"
    PassManager.parse(pipeline, executor="serial").run(module)
    return module


def expected(text, options="", *flags):
    done = mlir_opt("--allow-unregistered-dialect", f"--canonicalize={options}", *flags, text=text)
    assert done.returncode == 0, done.stderr
    return done.stdout.rstrip()


def names(module):
    return [op.name for op in module.walk()][2:]


def function(arguments, body, type):
    return f"func.func @f({arguments}) -> {type} {{\n{body}\nreturn %r : {type}\n}}"


def test_written_cases_match_mlir_with_locations():
    flags = ["--mlir-print-debuginfo", "--mlir-print-local-scope"]
    ours = canonicalize(CASES).to_text(PrintOptions(debug_info=True, local_scope=True))
    assert ours.rstrip() == expected(CASES, "", *flags).replace("<stdin>", "input.mlir")


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("integers", ""),
        ("floats", ""),
        ("vectors", ""),
        ("structured", ""),
        ("graph", ""),
        ("graph", "region-simplify=aggressive"),
        ("graph", "region-simplify=disabled"),
        ("structured", "top-down=false"),
        ("integers", "max-iterations=1 max-num-rewrites=2"),
    ],
)
def test_random_programs_match_mlir(kind, options):
    texts = [function_text(kind, seed) for seed in range(60)]
    text = "\n".join(texts)
    ours, theirs = str(canonicalize(text, options)).rstrip(), expected(text, options)
    if kind == "floats":  # MLIR prints an `f128` in decimal, even where it cannot read that back
        ours, theirs = (str(parse(each)) for each in (ours, theirs))
    assert ours == theirs


def test_library_functions_match_mlir():
    lines = []
    for name in "acosh atanh cosh erfc exp2 expm1 log log1p sinh sqrt tan atan2 powf".split():
        for type in ("f16", "f32", "f64"):
            for number in ("0.0", "-1.0", "-2.5", "0.1", "1000.0"):
                if (name, number) == ("atan2", "0.0"):
                    continue  # MLIR makes it NaN
                n = len(lines)
                operands = f"%c{n}, %c{n}" if name in ("atan2", "powf") else f"%c{n}"
                lines.append(f"""%c{n} = arith.constant {number} : {type}
                %r{n} = math.{name} {operands} : {type}
                "acme.use"(%r{n}) : ({type}) -> ()""")
    text = "\n".join(lines)
    assert str(canonicalize(text)).rstrip() == expected(text)


@pytest.mark.parametrize(
    ("name", "a", "b", "type", "result"),
    [
        ("addi", "127", "3", "i8", "-126"),
        ("muli", str(1 << 62), "6", "index", str(-(1 << 63))),
        ("maxsi", "1", "0", "i1", "false"),
        ("maxui", "-2", "5", "i100", "-2"),
        ("divsi", "-7", "2", "i8", "-3"),
        ("floordivsi", "-7", "2", "i8", "-4"),
        ("ceildivui", "-1", "2", "i8", "-128"),
        ("remsi", "-7", "2", "i8", "-1"),
        ("shrui", "-128", "7", "i8", "1"),
        ("divsi", "-128", "-1", "i8", None),
        ("remui", "5", "0", "i8", None),
        ("shli", "1", "8", "i8", None),
        ("shli", "dense<1>", "dense<[8, 1]>", "vector<2xi8>", None),
        ("floordivsi", "dense<1>", "dense<[0, 2]>", "vector<2xi8>", None),
        ("subi", "dense<5>", "dense<[1, 7]>", "vector<2xi8>", "dense<[4, -2]>"),
        ("addf", "2048.0", "1.0", "f16", "2.048000e+03"),
        ("addf", "2048.0", "3.0", "f16", "2.052000e+03"),
        ("addf", "-0.0", "0.0", "f32", "0.000000e+00"),
        ("remf", "-4.0", "2.0", "f32", "-0.000000e+00"),
        ("minimumf", "0.0", "-0.0", "f64", "-0.000000e+00"),
        ("divf", "0.0", "0.0", "f32", "0x7FC00000"),
        ("divf", "-1.0", "0.0", "f32", "0xFF800000"),
        ("mulf", "0x7F800001", "2.0", "f32", "0x7FC00001"),
        ("maxnumf", "0x7FC00000", "2.0", "f32", "2.000000e+00"),
    ],
)
def test_constants_fold_exactly_or_not_at_all(name, a, b, type, result):
    body = f"""%a = arith.constant {a} : {type}
    %b = arith.constant {b} : {type}
    %r = arith.{name} %a, %b : {type}"""
    definer = list(canonicalize(function("", body, type)).walk())[-1].operands[0].defining_op
    if result is None:
        assert definer.name == f"arith.{name}"
    else:
        assert str(definer.attributes["value"]).partition(" : ")[0] == result


@pytest.mark.parametrize(
    ("source", "first", "between", "second", "target"),
    [
        ("index", "arith.index_cast", "i8", "arith.index_cast", "index"),
        ("i100", "arith.index_castui", "index", "arith.index_castui", "i100"),
        ("i64", "arith.sitofp", "f64", "arith.truncf", "f32"),
        ("memref<4xi8>", "memref.cast", "memref<?xi8>", "memref.cast", "memref<5xi8>"),
    ],
)
def test_a_cast_that_can_lose_something_stays(source, first, between, second, target):
    body = f"%y = {first} %x : {source} to {between}\n%r = {second} %y : {between} to {target}"
    module = canonicalize(function(f"%x: {source}", body, target))
    assert names(module) == [first, second, "func.return"]


def test_a_signed_index_product_is_not_extended():
    body = "%one = arith.constant 1 : index\n%low, %r = arith.mulsi_extended %x, %one : index"
    assert "arith.mulsi_extended" in names(canonicalize(function("%x: index", body, "index")))


def test_a_loop_over_most_of_its_type_stays():
    body = """%low = arith.constant -100 : i8
    %r = arith.constant 100 : i8
    scf.for %i = %low to %r step %r : i8 { "acme.use"(%i) : (i8) -> () }"""
    assert "scf.for" in names(canonicalize(function("", body, "i8")))


def test_an_unknown_branch_keeps_its_successors_arguments():
    body = '"acme.branch"(%r)[^next] : (i32) -> ()\n^next(%unused: i32):'
    text = function("%r: i32", body, "i32")
    assert str(canonicalize(text)) == str(parse(text))


def test_a_loop_that_becomes_unreachable_goes():
    body = """%no = arith.constant false
    %three = arith.constant 3 : i32
    cf.cond_br %no, ^loop(%r : i32), ^exit
    ^loop(%x: i32):
      %y = arith.muli %x, %three : i32
      cf.br ^again(%y : i32)
    ^again(%z: i32):
      "acme.use"(%z) : (i32) -> ()
      cf.br ^loop(%z : i32)
    ^exit:"""
    assert names(canonicalize(function("%r: i32", body, "i32"))) == ["func.return"]


def test_a_chain_of_blocks_merges_from_its_end():
    blocks = [
        f"^b{i}(%x{i}: i32):\n%y{i} = arith.subi %x{i}, %a : i32\ncf.br ^b{i + 1}(%y{i} : i32)"
        for i in reversed(range(150))
    ]
    body = "\n".join(["cf.cond_br %c, ^b0(%b : i32), ^b150(%a : i32)", *blocks, "^b150(%r: i32):"])
    text = function("%a: i32, %b: i32, %c: i1", body, "i32")
    assert str(canonicalize(text)).rstrip() == expected(text)


def test_a_much_used_condition_is_still_propagated():
    step = 'scf.if %r { "acme.use"(%r) : (i1) -> () }\n"acme.gap"() : () -> ()\n'
    uses = [op for op in canonicalize(function("%r: i1", step * 250, "i1")).walk() if op.operands]
    assert all(op.operands[0].defining_op is not None for op in uses if op.name == "acme.use")


def sums(count):
    lines = [f"%x{i + 1} = arith.addi %x{i}, %one : i32" for i in range(count)]
    body = ["%one = arith.constant 1 : i32", *lines, f"%r = arith.muli %x{count}, %x0 : i32"]
    return function("%x0: i32", "\n".join(body), "i32")


def test_fused_locations_stop_growing():
    constant = list(canonicalize(sums(100)).walk())[2]
    assert constant.attributes["value"].value == 100
    assert len(constant.location.locations) == 32


@pytest.mark.parametrize(
    ("options", "additions"),
    [
        ("", 1),
        ("disable-patterns=AddIAddConstant", 3),
        ('disable-patterns="(anonymous namespace)::AddIAddConstant"', 3),
        ("enable-patterns=MulIMulIConstant", 3),
        ("enable-patterns=AddIAddConstant", 1),
        ("max-iterations=0", 3),
    ],
)
def test_options_choose_what_applies(options, additions):
    assert names(canonicalize(sums(3), options)).count("arith.addi") == additions


def test_convergence_can_be_required():
    with pytest.raises(PassFailure, match="did not converge in 1 iterations"):
        canonicalize(sums(3), "max-iterations=1 test-convergence")


def test_the_result_does_not_depend_on_how_uses_were_ordered_before():
    text = "\n".join([function_text("integers", seed) for seed in range(40)])
    text = re.sub(r"arith.constant -?\d+ : i(8|32|64)", r"arith.constant 3 : i\1", text)
    shuffled = parse(text)
    for op in reversed(list(shuffled.walk())):
        op.set_operands(op.operands)
    PassManager.parse("builtin.module(func.func(canonicalize))", executor="serial").run(shuffled)
    assert str(shuffled) == str(canonicalize(text))

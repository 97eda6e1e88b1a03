"""Programs whose meaning `mlir-opt` 22 changes, and we keep. `tests/proofs` covers arithmetic."""

import re

import pytest
from support import mlir_opt, parse, run_pipeline

from nestpass.ir import PrintOptions

LICM = "loop-invariant-code-motion"
CONVERT = "convert-scf-to-cf"


def after(pipeline, text):
    return run_pipeline(pipeline, parse(text), "serial")


def function(arguments, body):
    return f"func.func @f({arguments}) {{\n{body}\nreturn\n}}\n"


def use(value, type):
    return f'\n"acme.use"({value}) : ({type}) -> ()\n'


def named(module, name):
    return [op for op in module.walk() if op.name == name]


def loop(body):
    return f"scf.for %i = %n to %m step %n {{\n{body}\n}}\n"


BOUNDS = "%n: index, %m: index, %c: i1"


def is_hoisted(name, arguments, before, body):
    module = after(LICM, function(f"{BOUNDS}, {arguments}", before + "\n" + loop(body)))
    return named(module, name)[-1].parent_op.name == "func.func"


# Running early


@pytest.mark.parametrize("type", ["i8", "index", "i128", "vector<2xi32>"])
@pytest.mark.parametrize("name", "divsi divui ceildivsi ceildivui floordivsi remsi remui".split())
def test_a_division_leaves_a_loop_only_if_it_cannot_trap(name, type):
    def hoisted(divisor):
        literal = f"dense<[5, {divisor}]>" if type.startswith("vector") else divisor
        before = "" if divisor is None else f"%k = arith.constant {literal} : {type}"
        body = f"%r = arith.{name} %a, {'%k' if before else '%a'} : {type}"
        return is_hoisted(f"arith.{name}", f"%a: {type}", before, body)

    assert [hoisted(x) for x in (None, 0, -1, 3)] == [False, False, name.endswith("ui"), True]


@pytest.mark.parametrize("name", ["llvm.sdiv", "llvm.udiv", "llvm.srem", "llvm.urem"])
@pytest.mark.parametrize(("divisor", "is_safe"), [("0 : i8", 0), ("256 : i64", 0), ("2 : i8", 1)])
def test_so_does_one_of_llvm(name, divisor, is_safe):
    before = f'%k = "llvm.mlir.constant"() <{{value = {divisor}}}> : () -> i8'
    assert is_hoisted(name, "%a: i8", before, f'%r = "{name}"(%a, %k) : (i8, i8) -> i8') == is_safe


@pytest.mark.parametrize(("operands", "is_safe"), [("%a, %a", 0), ("%a, %k", 1), ("%k, %a", 1)])
def test_a_negative_power_of_zero_is_not_taken_early(operands, is_safe):
    body = f"%r = math.ipowi {operands} : i8"
    assert is_hoisted("math.ipowi", "%a: i8", "%k = arith.constant 2 : i8", body) == is_safe


def test_an_assumption_stays_in_its_loop():
    body = "%r = memref.assume_alignment %a, 64 : memref<4xi8>"
    assert not is_hoisted("memref.assume_alignment", "%a: memref<4xi8>", "", body)


# Poison


@pytest.mark.parametrize(
    ("value", "is_safe"),
    [("shli %a, %a", 0), ("addi %a, %a overflow<nsw>", 0), ("addi %a, %a", 1)],
)
def test_a_branch_on_what_may_be_poison_stays_in_its_loop(value, is_safe):
    before = f"%v = arith.{value} : i8\n%t = arith.cmpi eq, %v, %a : i8"
    body = "%r = scf.if %t -> i8 { scf.yield %a : i8 } else { scf.yield %v : i8 }"
    assert is_hoisted("scf.if", "%a: i8", before, body) == is_safe


@pytest.mark.parametrize(
    ("value", "joined_by"),
    [
        ("shrui %a, %a", "arith.select"),
        ("muli %a, %a overflow<nuw>", "arith.select"),
        ("muli %a, %b", "arith.select"),  # a caller may pass poison
        ("muli %a, %a", "arith.andi"),  # if this is poison, so is the outer condition
    ],
)
def test_an_outer_condition_still_guards_the_inner_one(value, joined_by):
    body = f"""%k = arith.constant 7 : i8
    %v = arith.{value} : i8
    %outer = arith.cmpi ult, %a, %k : i8
    %inner = arith.cmpi eq, %v, %k : i8
    scf.if %outer {{ scf.if %inner {{ {use("%a", "i8")} }} }}"""
    (branch,) = named(after("canonicalize", function("%a: i8, %b: i8", body)), "scf.if")
    assert branch.operands[0].defining_op.name == joined_by


# Flags


@pytest.mark.parametrize(
    ("first", "second", "flags"),
    [
        ("addi %a, 90 overflow<nsw>", "addi %x, 70 overflow<nsw>", ""),
        ("addi %a, 90 overflow<nsw>", "addi %x, 30 overflow<nsw>", "nsw"),
        ("addi %a, 2 overflow<nsw, nuw>", "subi %x, 9 overflow<nsw, nuw>", "nsw"),
        ("muli %a, 64 overflow<nsw>", "muli %x, 2 overflow<nsw>", ""),
    ],
)
def test_merged_constants_keep_the_flags_that_still_hold(first, second, flags):
    body = f"%x = arith.{first} : i8\n%y = arith.{second} : i8" + use("%y", "i8")
    constants = [f"%k{n} = arith.constant {n} : i8\n" for n in re.findall(r", (\d+)", body)]
    text = function("%a: i8", "".join(constants) + re.sub(r", (\d+)", r", %k\1", body))
    assert re.findall("overflow<(.*)>", str(after("canonicalize", text))) == flags.split()


@pytest.mark.parametrize(
    "body",
    [
        "%x = arith.trunci %a : i64 to i16\n%y = arith.trunci %x overflow<nsw, nuw> : i16 to i8",
        "%k = arith.constant 56 : i64\n%x = arith.shrsi %a, %k : i64\n"
        "%y = arith.trunci %x overflow<nsw> : i64 to i8",
    ],
)
def test_a_truncation_of_something_else_loses_its_flags(body):
    text = str(after("canonicalize", function("%a: i64", body + use("%y", "i8"))))
    assert "i64 to i8" in text and "overflow" not in text


# Folds


def test_the_angle_of_two_zeros_follows_their_signs():
    body = """%y = arith.constant dense<[0.0, -0.0, 0.0]> : vector<3xf32>
    %x = arith.constant dense<[0.0, 0.0, -0.0]> : vector<3xf32>
    %r = math.atan2 %y, %x : vector<3xf32>"""
    text = str(after("canonicalize", function("", body + use("%r", "vector<3xf32>"))))
    assert "dense<[0.000000e+00, -0.000000e+00, 3.14159274]>" in text


@pytest.mark.parametrize(("offset", "casts"), [("?", 1), ("0", 0)])
def test_a_cast_back_to_the_start_of_a_buffer_stays(offset, casts):
    type = f"memref<2x3xf32, strided<[3, 1], offset: {offset}>>"
    body = "%r = memref.reinterpret_cast %a to offset: [0], sizes: [2, 3], strides: [3, 1]"
    text = function(f"%a: {type}", f"{body} : {type} to {type}" + use("%r", type))
    assert len(named(after("canonicalize", text), "memref.reinterpret_cast")) == casts


def test_a_stored_buffer_keeps_its_cast():
    body = """%x = memref.cast %a : memref<4xi8> to memref<?xi8>
    memref.store %x, %b[] : memref<memref<?xi8>>"""
    text = function("%a: memref<4xi8>, %b: memref<memref<?xi8>>", body)
    assert named(after("canonicalize", text), "memref.cast")


def test_a_dead_reallocation_still_frees_its_source():
    body = "%x = memref.realloc %a : memref<4xi8> to memref<8xi8>\nmemref.dealloc %x : memref<8xi8>"
    (freeing,) = named(after("canonicalize", function("%a: memref<4xi8>", body)), "memref.dealloc")
    assert freeing.operands[0].defining_op is None


def test_the_first_of_two_equal_cases_keeps_winning():
    body = f"cf.switch %a : i8, [default: ^a, 1: ^a, 1: ^b]\n^b:{use('%a', 'i8')}return\n^a:"
    assert not named(after("canonicalize", function("%a: i8", body)), "acme.use")


# The stack


def buffer(type="memref<4xi8>", size=""):
    touch = "memref.prefetch %b[%n], read, locality<0>, data"
    return f"%b = memref.alloca({size}) : {type}\n{touch} : {type}"


def scope(body):
    return f"memref.alloca_scope {{\n{body}\n}}\n"


CALL = "func.call @g(%n) : (index) -> ()\n"


@pytest.mark.parametrize(
    ("callee", "caller", "calls"),
    [
        (buffer(), CALL, 0),
        (buffer(), f"scf.if %c {{ {CALL} }}", 0),
        (buffer(), f"cf.br ^a\n^a:\ncf.cond_br %c, ^a, ^b\n^b:\n{CALL}", 0),
        (buffer(), loop(scope(CALL)), 0),
        (scope(buffer()), loop(CALL), 0),
        (buffer(), loop(CALL), 1),
        (buffer(), loop(f"scf.if %c {{ {CALL} }}"), 1),
        (buffer(), f"scf.forall (%i) in (%n) {{ {CALL} }}", 1),
        (buffer(), f"cf.br ^a\n^a:\n{CALL}cf.cond_br %c, ^a, ^b\n^b:", 1),
        (buffer(), CALL + "func.call @f(%n, %m, %c) : (index, index, i1) -> ()", 2),
        (buffer("memref<?xi8>", "%n"), CALL, 1),
        (buffer("memref<30000xi8>"), CALL * 5, 3),
    ],
)
def test_inlining_never_lets_the_stack_pile_up(callee, caller, calls):
    text = function(BOUNDS, caller) + f"func.func @g(%n: index) {{\n{callee}\nreturn\n}}"
    assert len(named(after("inline{default-pipeline=}", text), "func.call")) == calls


LLVM_BUFFER = """%one = arith.constant 1 : i32
%p = "llvm.alloca"(%one) <{elem_type = i8}> : (i32) -> !llvm.ptr
"llvm.store"(%one, %p) : (i32, !llvm.ptr) -> ()"""


@pytest.mark.parametrize(
    ("body", "scopes"),
    [
        (loop(scope(buffer())), 1),
        (loop(scope(LLVM_BUFFER)), 1),
        (loop(scope(loop(buffer()).replace("%i", "%j"))), 1),
        (f"scf.parallel (%i) = (%n) to (%m) step (%n) {{ {scope(buffer())} }}", 1),
        (scope(buffer()), 0),
        (loop(scope(use("%i", "index"))), 0),
    ],
)
def test_a_scope_goes_only_if_something_else_frees_its_stack(body, scopes):
    module = after("canonicalize", function(BOUNDS, body))
    assert len(named(module, "memref.alloca_scope")) == scopes


def test_branches_inside_scopes_are_lowered():
    branch = f"scf.if %c {{ {use('%n', 'index')} }}"
    module = after(CONVERT, function(BOUNDS, loop(scope(buffer() + "\n" + scope(branch)))))
    order = [op.name.rpartition(".")[2] for op in module.walk()]
    assert not {"if", "for", "alloca_scope"} & set(order)
    steps = ["stacksave", "alloca", "use", "stackrestore"]
    assert [each for each in order if each in steps] == steps


# Bits


def test_a_switch_on_an_index_compares_all_of_it():
    body = "scf.index_switch %n\ncase 3 { scf.yield }\ndefault { scf.yield }"
    (switch,) = named(after(CONVERT, function(BOUNDS, body)), "cf.switch")
    assert str(switch.operands[0].type) == "i64"


def switch(width, cases):
    return function(
        f"%a: i{width}",
        f""""cf.switch"(%a)[^a, ^a, ^a] <{{
          case_operand_segments = array<i32: 0, 0>, operandSegmentSizes = array<i32: 1, 0, 0>,
          case_values = dense<{cases}> : vector<2xi{width}>}}> : (i{width}) -> ()
        ^a:""",
    )


def constants(type, *literals):
    lines = [f"%v{n} = arith.constant {each} : {type}" for n, each in enumerate(literals)]
    return function("", "\n".join(lines))


WIDE = [
    switch(1, [0, 1]),
    switch(32, [-7, 7]),
    switch(64, [-(2**63), -1]),
    switch(65, [2**63, 1]),
    switch(128, [-9, 2**63 - 1]),
    switch(200, [-(2**150), 2**64]),
    constants("f80", "0x4000C000000000000003", "0x00000000000000000001", "0.1", "-2.0"),
    constants("f128", "0xC0008000000000000000000000000009", "0x7FFE0000000000000000000000000000"),
    constants("tensor<2xf128>", "dense<[0x3FFF0000000000000000000000000001, 1.5]>"),
]


def generic(text):
    return parse(text).to_text(PrintOptions(generic=True))


@pytest.mark.parametrize("text", WIDE)
def test_printing_loses_no_bits(text):
    assert generic(str(parse(text))) == generic(text)


def test_mlir_reads_the_same_bits_in_what_we_print():
    def as_read(texts):
        flags = ["--split-input-file", "--mlir-print-op-generic"]
        done = mlir_opt(*flags, text="// -----\n".join(texts))
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert as_read([str(parse(each)) for each in WIDE]) == as_read(WIDE)


@pytest.mark.parametrize(
    ("literal", "bits"),
    [
        ("0.1", 0x3FFB999999999999A000000000000000),
        ("0.100000000000000000000000000000000005", 0x3FFB999999999999999999999999999A),
        ("-1.18973149535723176508575932662800702e4932", 0xFFFEFFFFFFFFFFFFFFFFFFFFFFFFFFFF),
        ("6.5e-4966", 1),
        ("1.0e999999999", 0x7FFF << 112),
        ("1.0e-99999999999999999999999", 0),
        ("1." + "0" * 20_000 + "1", 0x3FFF << 112),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_decimal_that_no_f64_can_spell_is_read_in_full(literal, bits):
    (constant,) = named(parse(constants("f128", literal)), "arith.constant")
    assert constant.attributes["value"].bits == bits

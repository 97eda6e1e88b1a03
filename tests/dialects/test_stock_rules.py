"""Each case in `invalid/` breaks one rule, and has the error that it expects above that line."""

import re
from pathlib import Path

import pytest
from support import mlir_opt, parse

from nestpass.ir import BranchLike, ParseError, VerificationError, can_run_early

FILES = sorted((Path(__file__).parent / "invalid").glob("*.mlir"))
CASES = [
    pytest.param(case, id=f"{path.stem}-{number}")
    for path in FILES
    for number, case in enumerate(path.read_text().split("// -----\n"))
]


@pytest.mark.parametrize("case", CASES)
def test_error_and_its_line(case):
    expected = re.search(r"expected-error @below \{\{(.*)\}\}", case)
    with pytest.raises(ParseError) as caught:
        parse(case)
    (error,) = caught.value.diagnostics
    assert expected[1] in error.message
    assert error.location.line == case.count("\n", 0, expected.start()) + 2


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_mlir_opt_gives_the_same_errors(path):
    done = mlir_opt("--split-input-file", "--verify-diagnostics=only-expected", path)
    assert done.returncode == 0, done.stderr


def find(module, name):
    return next(op for op in module.walk() if op.name == name)


@pytest.mark.parametrize(
    "operation, problem",
    [
        (
            '"scf.parallel"(%n, %n) <{operandSegmentSizes = array<i32: 1, 0, 1, 0>}> '
            "({ ^a(%i: index): scf.reduce }) : (index, index) -> ()",
            "same number of lower bounds",
        ),
        (
            '%0 = "scf.parallel"(%n, %n, %n, %c) <{operandSegmentSizes = array<i32: 1, 1, 1, 1>}> '
            "({ ^a(%i: index): scf.reduce(%i : index) { ^b(%p: index, %q: index): "
            "scf.reduce.return %p : index } }) : (index, index, index, i1) -> index",
            "0-th initial value and result",
        ),
        (
            '"cf.switch"(%c)[^a, ^a] <{case_operand_segments = array<i32>, '
            "operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> () ^a:",
            "has 0 elements for 1 cases",
        ),
    ],
)
def test_generic_form_that_custom_syntax_cannot_say_is_refused(operation, problem):
    with pytest.raises(ParseError, match=problem):
        parse(f"func.func @f(%n: index, %c: i1) {{ {operation} return }}")


def test_terminator_of_a_broken_function_is_reported():
    module = parse("func.func @f() { return }")
    find(module, "func.func").remove_attribute("function_type")
    with pytest.raises(VerificationError, match="no function type"):
        find(module, "func.return").verify()


@pytest.mark.parametrize(
    "constant, operation, is_safe",
    [
        ("2 : i8", "%0 = arith.divsi %k, %k : i8", True),
        ("0 : i8", "%0 = arith.divui %k, %k : i8", False),
        ("-1 : i8", "%0 = arith.divui %k, %k : i8", True),
        ("-1 : i8", "%0 = arith.ceildivsi %k, %k : i8", False),
        ("true", "%0 = arith.divsi %k, %k : i1", False),
        ("dense<[1, 0]> : vector<2xi8>", "%0 = arith.divui %k, %k : vector<2xi8>", False),
        ("dense<[1, 2]> : vector<2xi8>", "%0 = arith.divui %k, %k : vector<2xi8>", True),
        ("2 : i8", '%0 = "llvm.sdiv"(%k, %k) : (i8, i8) -> i8', True),
        ("1 : index", "%0 = arith.divui %k, %n : index", False),
        ("0 : index", "%0 = memref.dim %m, %k : memref<?xf32>", True),
        ("1 : index", "%0 = memref.dim %m, %k : memref<?xf32>", False),
        ("1 : index", "scf.for %i = %n to %n step %k {}", True),
        ("1 : index", "scf.for %i = %n to %n step %k { %0 = arith.divui %n, %i : index }", False),
        ("2 : index", "scf.for %i = %n to %n step %k {}", False),
    ],
)
def test_speculation_depends_on_a_constant(constant, operation, is_safe):
    body = f"%k = arith.constant {constant} {operation} return"
    op = find(parse(f"func.func @f(%n: index, %m: memref<?xf32>) {{ {body} }}"), "arith.constant")
    op = op.next_op
    assert can_run_early(op) is is_safe


def test_switch_says_which_operands_go_to_each_successor():
    text = (Path(__file__).parent / "valid" / "cf.mlir").read_text()
    op = find(parse(text), "cf.switch")
    forwarded = [list(op.interface(BranchLike).forwarded(op, number)) for number in range(4)]
    assert forwarded == [[1], [], [2, 3], [4]]

"""Every rule of `arith`, `ub` and integer `math` is proved, and a wrong one would not be."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

pytest.importorskip("z3")

import z3
from expressions import read, some, variants
from prove import Prover, rule_labels, solve
from semantics import Meaning, either
from support import children, parse
from templates import BINARY, INTEGERS, TEMPLATES, Template

from nestpass.engine import constant_value, pattern
from nestpass.engine.rewriting import registry
from nestpass.ir import ConditionallySpeculatable, IntegerAttr, traits

RULES = "nestpass.passes.canonicalize.arith"


def sources():
    """The files of the rules, but for the compiled ones, which cannot be traced."""
    package = import_module(RULES)
    files = [getattr(package, name).__file__ for name in package.__all__]
    return {each for each in files if each.endswith(".py")}


@pytest.fixture(scope="module")
def prover():
    prover = Prover(traced=sources())
    for template in TEMPLATES:
        prover.check_template(template)
    return prover


@pytest.mark.timeout(600)
def test_every_rewrite_refines_its_input(prover):
    assert not prover.faults, prover.faults[0]
    assert not prover.undecided, prover.undecided[0]


@pytest.mark.timeout(600)
def test_every_rule_takes_part_in_a_proof(prover):
    assert rule_labels() - set(prover.proved) == set(), "add a template that makes these apply"


def gives_something(node):
    if isinstance(node, ast.Return):
        return node.value is not None and ast.unparse(node.value) != "None"
    return isinstance(node, ast.Expr) and ast.unparse(node).startswith("rewriter.")


@pytest.mark.timeout(600)
def test_so_does_every_case_inside_a_rule(prover):
    missed = [
        f"{Path(file).name}:{node.lineno}"
        for file in sources()
        for node in ast.walk(ast.parse(Path(file).read_text()))
        if gives_something(node)
        and not any((file, n) in prover.lines for n in range(node.lineno, node.end_lineno + 1))
    ]
    assert missed == [], "add a template that reaches these lines"


def test_a_new_rule_is_noticed(monkeypatch):
    rule = pattern("arith.scaling_extf", name="New")(lambda op, rewriter: None)
    monkeypatch.setitem(registry._CANONICAL, "arith.scaling_extf", (rule,))
    assert "arith.scaling_extf: New" in rule_labels()


def inner_of(op):
    return op.operands[0].defining_op


def keeps_flags_of_sums(op, rewriter):
    inner = inner_of(op)
    constants = [constant_value(each.operands[1]) for each in (op, inner)]
    if all(isinstance(x, IntegerAttr) for x in constants) and op.signature is inner.signature:
        total = IntegerAttr.get(sum(x.value for x in constants), op.result.type)
        rewriter.update(op, [inner.operands[0], rewriter.constant(total)])


def keeps_flags_of_shift(op, rewriter):
    logical = rewriter.create("arith.shrui", inner_of(op).operands, [op.operands[0].type])
    rewriter.update(op, logical.results)


def select_is_and(op, rewriter):
    rewriter.replace_with(op, "arith.andi", op.operands[:2])


def drops_both(op, rewriter):
    original = inner_of(op).operands[0]
    if original.type is op.result.type:
        rewriter.replace(op, original)


def divides_needlessly(op, rewriter):
    x, y = op.operands
    rest = rewriter.create("arith.remui", [x, y], [x.type]).result
    rewriter.replace_with(op, "arith.minui", [rest, y])


def gives_left(op, rewriter):
    rewriter.replace(op, op.operands[0])


@pytest.mark.parametrize(
    ("rule", "root", "operand", "template", "type"),
    [
        (keeps_flags_of_sums, "addi", "arith.addi", "(addi (addi x c) c)", "i8"),
        (keeps_flags_of_sums, "addi", "arith.addi", "(addi (addi x c) c)", "index"),
        (keeps_flags_of_shift, "trunci", "arith.shrsi", "(trunci (shrsi x top))", "i8"),
        (select_is_and, "select", None, "(select x y 0)", "i1"),
        (drops_both, "index_cast", "arith.index_cast", "(index_cast (index_cast x))", "index"),
        (drops_both, "extf", "arith.truncf", "(extf (truncf x))", "f32"),
        (divides_needlessly, "andi", None, "(andi x y)", "i1"),
        (gives_left, "addf", None, "(addf x 0.0)", "f16"),
    ],
)
def test_a_broken_rule_is_caught(rule, root, operand, template, type):
    prover = Prover([pattern(f"arith.{root}", operands=[operand], benefit=9)(rule)])
    prover.check_template(Template(template, 64, (type,)))
    assert prover.faults


def test_what_may_run_early_is_never_undefined():
    nodes = variants(read(f"({BINARY}|ipowi _ _)"))
    texts = [text for node in nodes for type in INTEGERS for text in some(node, type, 5, 0)]
    module = parse("\n".join(f"func.func @f{n}{text}" for n, text in enumerate(texts)))
    solver, conditional = z3.Context(), 0
    for function in children(module):
        op, meaning = children(function)[-2], Meaning(function, "v")
        condition = op.interface(ConditionallySpeculatable)
        is_early = op.has_trait(traits.PURE) if condition is None else condition.is_speculatable(op)
        if is_early and meaning.undefined:
            conditional += 1
            query = [*meaning.arguments, *meaning.script, f"(assert {either(*meaning.undefined)})"]
            assert solve(solver, "\n".join(query)) == "unsat", str(function)
    assert conditional > 10

"""Patterns, folds and drivers, as a pass author uses them."""

import pytest
from support import ROOT, nestpass_opt, parse

from nestpass.engine import (
    ConstantPool,
    PassManager,
    PatternSet,
    Update,
    apply_patterns_greedily,
    apply_patterns_once,
    constant_value,
    fold,
    pattern,
    register_canonicalization,
    register_fold,
    register_materializer,
)
from nestpass.ir import IntegerAttr, IntegerType, IRError, IsolationError, StringAttr, traits

I32 = IntegerType.get(32)
SUMS = """func.func @f(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.addi %one, %one : i32
  %a = arith.addi %x, %one : i32
  %b = arith.addi %a, %two : i32
  %c = arith.addi %b, %two : i32
  return %c : i32
}"""


def function(body):
    module = parse(f"func.func @f(%x: i32) {{\n{body}\nreturn\n}}")
    return module.regions[0].entry.first_op


def names(op):
    return [each.name for each in op.walk()][1:-1]


def renaming(old, new, **options):
    return pattern(old, **options)(lambda op, rewriter: rewriter.replace_with(op, new, op.operands))


def test_greedy_rewriting_follows_new_operations_and_one_walk_does_not():
    patterns = [renaming("t.a", "t.b"), renaming("t.b", "t.c")]
    greedy, once = function('"t.a"() : () -> ()'), function('"t.a"() : () -> ()')
    outcome = apply_patterns_greedily(greedy, patterns)
    assert (names(greedy), outcome.applied, outcome.converged) == (["t.c"], 2, True)
    assert apply_patterns_once(once, patterns).changed
    assert names(once) == ["t.b"]
    assert not apply_patterns_greedily(greedy, patterns).changed


def test_one_walk_visits_children_first_and_keeps_dead_code():
    seen = []
    op = function('"t.outer"() ({ %0 = arith.addi %x, %x : i32 }) : () -> ()')
    outcome = apply_patterns_once(op, [pattern()(lambda op, rewriter: seen.append(op.name))])
    assert seen == ["arith.addi", "t.outer", "func.return"]
    assert not outcome.changed


def test_benefit_decides_and_then_order():
    patterns = [renaming("t.a", "t.low"), *[renaming("t.a", f"t.{x}", benefit=2) for x in "yz"]]
    op = function('"t.a"() : () -> ()')
    apply_patterns_greedily(op, patterns)
    assert names(op) == ["t.y"]


@pytest.mark.parametrize(
    ("operands", "applies"),
    [
        ([None, "arith.constant"], True),
        ([None, traits.CONSTANT], True),
        ([None, traits.COMMUTATIVE], False),
        ([None, "arith.addi"], False),
        ([traits.CONSTANT], False),
        ([None, None, traits.CONSTANT], False),
    ],
)
def test_operands_filter_what_a_pattern_sees(operands, applies):
    op = function('%c = arith.constant 1 : i32\n"t.a"(%x, %c) : (i32, i32) -> ()')
    assert apply_patterns_once(op, [renaming("t.a", "t.b", operands=operands)]).changed == applies


def test_limits_end_patterns_that_undo_each_other():
    patterns = [renaming("t.a", "t.b"), renaming("t.b", "t.a")]
    op = function('"t.a"() : () -> ()')
    outcome = apply_patterns_greedily(op, patterns, max_iterations=3, max_rewrites=5)
    assert (outcome.applied, outcome.converged, names(op)) == (15, False, ["t.b"])


def test_merely_hoisting_a_constant_counts_as_a_change():
    op = function('"t.a"() : () -> ()\n%c = arith.constant 1 : i32\n"t.b"(%c) : (i32) -> ()')
    assert apply_patterns_greedily(op, []).changed
    assert names(op) == ["arith.constant", "t.a", "t.b"]


def test_misuse_is_named():
    op = function('%0 = "t.a"() ({}) : () -> i32\n"t.b"(%0) : (i32) -> ()')
    with pytest.raises(IRError, match=r"'t\.a' at .* cannot be erased: 't\.b'"):
        apply_patterns_greedily(op, [pattern("t.a")(lambda op, rewriter: rewriter.erase(op))])
    with pytest.raises(IRError, match="1 results, which 0 values cannot replace"):
        apply_patterns_once(op, [pattern("t.a")(lambda op, rewriter: rewriter.replace(op, []))])
    text = StringAttr.get("text")
    with pytest.raises(IRError, match="'arith' dialect cannot make a constant"):
        apply_patterns_once(op, [pattern("t.a")(lambda op, rewriter: rewriter.constant(text))])
    with pytest.raises(IRError, match="not isolated from above"):
        apply_patterns_greedily(op.regions[0].entry.first_op, [])
    with pytest.raises(ValueError, match="'eager' is not"):
        apply_patterns_greedily(op, [], region_simplify="eager")
    with pytest.raises(ValueError, match="a pattern's root is a name"):
        pattern(lambda op, rewriter: None)


def test_a_pattern_cannot_reach_outside_the_anchor():
    @pattern("func.return")
    def mark_module(op, rewriter):
        rewriter.update(op.parent_op.parent_op, attributes={"t.marked": 1})

    refusals = []

    def run(op, state):
        with pytest.raises(IsolationError) as refusal:
            apply_patterns_greedily(op, [mark_module], state)
        refusals.append(str(refusal.value))

    manager = PassManager(executor="serial")
    manager.nest("func.func").add(run)
    manager.run(parse(SUMS))
    assert "outside the anchor" in refusals[0]


def test_fold_assumes_constants_and_changes_nothing():
    module = parse(SUMS)
    before = str(module)
    one, two, a = list(module.walk())[2:5]
    five, zero = IntegerAttr.get(5, I32), IntegerAttr.get(0, I32)
    assert constant_value(one.result) is IntegerAttr.get(1, I32)
    assert constant_value(a.result) is None
    assert fold(two) == (IntegerAttr.get(2, I32),)
    assert fold(a) is None
    assert fold(a, [five, five]) == (IntegerAttr.get(10, I32),)
    assert fold(a, [None, zero]) == (a.operands[0],)
    assert str(module) == before
    with pytest.raises(IRError, match="2 operands, but 1 constants"):
        fold(a, [five])


def test_a_pool_makes_each_constant_once_at_the_top():
    op = function("scf.execute_region { scf.yield }")
    entry = op.regions[0].entry
    inner, pool, five = (
        entry.first_op.regions[0].entry,
        ConstantPool(op.context),
        IntegerAttr.get(5, I32),
    )
    value = pool.get(inner, "arith", five, I32)
    assert value is entry.first_op.result is pool.get(entry, "math", five, I32)
    assert pool.get(entry, "scf", five, I32) is None
    value.defining_op.erase()
    assert pool.get(entry, "arith", five, I32) is entry.first_op.result


@pytest.fixture
def folding(own_rules):
    @register_fold("folding.twice")
    def fold_twice(op, constants):
        return None if constants[0] is None else IntegerAttr.get(2 * constants[0].value, I32)

    @register_fold("folding.first")
    def keep_first(op, constants):
        return (
            Update(op.operands[:1], {"cut": IntegerAttr.get(1)}) if len(op.operands) > 1 else None
        )

    @register_materializer("folding")
    def make_constant(builder, value, type):
        return builder.create("arith.constant", [], [type], {"value": value})

    register_canonicalization(renaming("folding.old", "folding.twice"))
    register_fold("folding.wrong")(lambda op, constants: op.operands[0])
    register_fold("folding.raw")(lambda op, constants: 42)


def test_a_plugin_adds_folds_and_canonicalizations(folding):
    op = function("""%c = arith.constant 21 : i32
    %0 = "folding.old"(%c) : (i32) -> i32
    "folding.first"(%0, %x) : (i32, i32) -> ()""")
    apply_patterns_greedily(op, PatternSet(canonical=True))
    constant, first, _ = op.regions[0].entry.operations
    assert constant.attributes["value"].value == 42
    assert first.operands == constant.results
    assert "cut" in first.attributes


def test_a_fold_of_the_wrong_type_is_refused(folding):
    op = function('%0 = "folding.wrong"(%x) : (i32) -> i8')
    with pytest.raises(IRError, match="gave a value of type i32 for a result of type i8"):
        apply_patterns_greedily(op, [])
    with pytest.raises(TypeError, match=r"got int|not a Value or Attribute"):
        apply_patterns_greedily(function('%0 = "folding.raw"() : () -> i32'), [])


@pytest.mark.parametrize(
    ("counter", "additions"),
    [("apply-pattern-count=5", 3), ("apply-pattern-count=6", 2), ("apply-fold-count=0", 4)],
)
def test_a_debug_counter_stops_at_one_rewrite(counter, additions):
    done = nestpass_opt("--canonicalize", f"--mlir-debug-counter={counter}", text=SUMS)
    assert done.stdout.count("arith.addi") == additions, done.stderr


def test_the_example_reduces_strength():
    text = """func.func @f(%x: i32) -> (i32, i32, i32) {
      %two = arith.constant 2 : i32
      %six = arith.constant 6 : i32
      %eight = arith.addi %two, %six : i32
      %0 = arith.muli %eight, %x : i32
      %1 = arith.muli %x, %two : i32
      %2 = arith.muli %x, %six : i32
      return %0, %1, %2 : i32, i32, i32
    }"""
    plugin = f"--load-pass-plugin={ROOT / 'examples' / 'pattern.py'}"
    done = nestpass_opt(plugin, "--reduce-strength", text=text)
    assert [line.strip() for line in done.stdout.splitlines() if "%arg0," in line] == [
        "%0 = arith.shli %arg0, %c3_i32 : i32",
        "%1 = arith.addi %arg0, %arg0 : i32",
        "%2 = arith.muli %arg0, %c6_i32 : i32",
    ], done.stderr

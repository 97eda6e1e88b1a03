"""The four solvers, on stock operations and on a dialect that they have never seen."""

import runpy

import pytest
from support import ROOT, children, parse, run_pipeline

from nestpass.engine import (
    DenseBackwardAnalysis,
    DenseForwardAnalysis,
    Liveness,
    SparseBackwardAnalysis,
    SparseForwardAnalysis,
)
from nestpass.ir import (
    Dialect,
    Effect,
    LoopCounter,
    RegionBranchLike,
    RegionEdge,
    counted_loop,
    effects_by_value,
    register_dialect,
    replace_all_uses,
    traits,
)

EXAMPLE = runpy.run_path(str(ROOT / "examples" / "integer_ranges.py"))
IntegerRanges = EXAMPLE["IntegerRanges"]


def body(op):
    return op.regions[0].entry


FLOW = Dialect("flow")
FLOW.light("yield", traits=[traits.TERMINATOR, traits.RETURN_LIKE, traits.PURE])
FLOW.light("silent")
FLOW.light(
    "ten_times",
    traits=counted_loop(
        lambda op: [LoopCounter(body(op).arguments[0], 0, 10, 1)], lambda op: op.operands
    ),
)
FLOW.light(
    "with_first",
    traits=[
        RegionBranchLike(
            lambda op, known: [RegionEdge(op.regions[0], op.operands, body(op).arguments[:1])]
        )
    ],
)
register_dialect(FLOW)

CONSTANTS = "".join(f"%c{n} = arith.constant {n} : i32\n" for n in (0, 1, 5, 100))


def function(text, arguments="%x: i32, %c: i1"):
    return children(parse(f"func.func @f({arguments}) {{\n{CONSTANTS}{text}\nreturn\n}}"))[0]


def probes(op):
    return [each for each in op.walk() if each.name == "t.probe"]


def probe(*names):
    return f'"t.probe"({", ".join(names)}) : ({", ".join(["i32"] * len(names))}) -> ()\n'


def ranges(op):
    analysis = IntegerRanges(op)
    facts = [analysis.fact(value) for each in probes(op) for value in each.operands]
    return [fact and fact[:2] for fact in facts]


TOP = (1 << 31) - 1
ANY = (-TOP - 1, TOP)


def test_ranges_follow_loops_and_leave_out_branches_never_taken():
    op = function(f"""
        %sum = scf.for %i = %c0 to %c100 step %c1 iter_args(%a = %c0) -> i32 : i32 {{
          %small = arith.cmpi slt, %i, %c100 : i32
          %r = scf.if %small -> i32 {{
            %m = arith.muli %i, %c5 : i32
            scf.yield %m : i32
          }} else {{
            %never = arith.addi %i, %i : i32
            {probe("%never")}
            scf.yield %x : i32
          }}
          %next = arith.addi %a, %c1 : i32
          %capped = arith.minsi %next, %c100 : i32
          {probe("%i", "%r", "%capped")}
          scf.yield %next : i32
        }}
        {probe("%sum")}""")
    assert ranges(op) == [None, (0, 99), (0, 495), (-TOP - 1, 100), ANY]


def test_ranges_follow_affine_loops_and_conditions():
    op = function(
        """%r = affine.for %i = 2 to 10 iter_args(%a = %c1) -> i32 {
             %k = affine.if affine_set<(d) : (d - 4 >= 0)>(%i) -> i32 {
               affine.yield %c5 : i32
             } else {
               affine.yield %a : i32
             }
             "t.probe"(%i) : (index) -> ()
             affine.yield %k : i32
           }
           affine.parallel (%j) = (0) to (4) { "t.probe"(%j, %r) : (index, i32) -> () }"""
    )
    assert ranges(op) == [(2, 9), (0, 3), (1, 5)]


def test_many_ways_into_a_block_are_not_taken_for_a_loop():
    cases = ", ".join(f"{n}: ^b{n}" for n in range(40))
    blocks = "".join(
        f"^b{n}:\n%k{n} = arith.constant {n} : i32\ncf.br ^end(%k{n} : i32)\n" for n in range(40)
    )
    op = function(
        f"cf.switch %x : i32, [default: ^b0, {cases}]\n{blocks}^end(%r: i32):{probe('%r')}"
    )
    assert ranges(op) == [(0, 39)]


def test_facts_follow_calls_to_private_functions():
    module = parse(f"""
        func.func @main() {{
          {CONSTANTS}
          %a = call @twice(%c1) : (i32) -> i32
          %b = call @twice(%c5) : (i32) -> i32
          %p = call @open(%c5) : (i32) -> i32
          {probe("%a", "%b", "%p")}
          return
        }}
        func.func private @twice(%x: i32) -> i32 {{
          %r = arith.addi %x, %x : i32
          return %r : i32
        }}
        func.func @open(%x: i32) -> i32 {{ return %x : i32 }}""")
    assert ranges(module) == [(2, 10), (2, 10), ANY]


def test_a_users_operations_say_how_values_flow():
    inside = '({{ ^bb0(%p: i32, %q: i32): {} "flow.yield"(%{}) : (i32) -> () }}) : (i32) -> i32\n'
    op = function(
        f'%a = "flow.ten_times"(%c100) {inside.format(probe("%p", "%q"), "p")}'
        f'%b = "flow.with_first"(%c5) {inside.format(probe("%p", "%q"), "p")}'
        f'%d = "flow.silent"(%c5) {inside.format(probe("%p", "%q"), "c5")}'
        + probe("%a", "%b", "%d")
    )
    assert ranges(op) == [(0, 9), (0, 100), (5, 5), ANY, ANY, ANY, (0, 100), (5, 5), ANY]


def test_values_from_outside_the_operation_are_unknown():
    op = function(f"scf.if %c {{ %s = arith.minsi %x, %c5 : i32\n{probe('%s')} }}")
    assert ranges(children(op)[-2]) == [ANY]


def test_the_example_pass_decides_comparisons(executor):
    text = f"""func.func @f(%x: i32) -> (i1, i1) {{
        {CONSTANTS} %m = arith.minsi %x, %c5 : i32
        %yes = arith.cmpi slt, %m, %c100 : i32
        %maybe = arith.cmpi slt, %m, %c1 : i32
        return %yes, %maybe : i1, i1 }}"""
    printed = str(run_pipeline("func.func(decide-comparisons)", parse(text), executor))
    assert printed.count("arith.cmpi") == 1
    assert "return %true" in printed


def test_mistakes_in_an_analysis_are_named():
    class Short(IntegerRanges):
        def transfer(self, op, operands):
            return []

    class Endless(SparseForwardAnalysis):
        unknown = lambda self, value: 0  # noqa: E731
        join = staticmethod(max)

        def transfer(self, op, operands):
            return [sum(operands) + 1]

    with pytest.raises(TypeError, match=r"Short\.transfer .* 1 results of 'arith\.constant'"):
        Short(function(""))
    loop = (
        "cf.br ^a(%x : i32)\n^a(%v: i32):\n%w = arith.addi %v, %c1 : i32\ncf.br ^a(%w : i32)\n^b:"
    )
    with pytest.raises(RuntimeError, match="Endless does not settle"):
        Endless(function(loop))


class Needed(SparseBackwardAnalysis):
    def unused(self, value):
        return False

    def unknown(self, value):
        return True

    def join(self, first, second):
        return first or second

    def transfer(self, op, results):
        return [any(results)] * len(op.operands) if op.results and not op.effects else None


def test_need_flows_backward_through_loops_and_branches():
    op = function(
        f"""%r:3 = scf.for %i = %c0 to %n step %c1
                iter_args(%a = %w, %b = %x, %d = %y) -> (i32, i32, i32) : i32 {{
              %idle = arith.addi %d, %z : i32
              scf.yield %b, %b, %idle : i32, i32, i32
            }}
            cf.cond_br %c, ^next(%r#0, %c : i32, i1), ^next(%v, %e : i32, i1)
          ^next(%kept: i32, %dropped: i1):
            {probe("%kept")}""",
        "%n: i32, %v: i32, %w: i32, %x: i32, %c: i1, %y: i32, %z: i32, %e: i1",
    )
    needed = Needed(op)
    assert [needed.fact(each) for each in body(op).arguments] == [True] * 5 + [False] * 3


class Written(DenseForwardAnalysis):
    """The positions of the arguments that are written on every path."""

    def boundary(self, function):
        return frozenset()

    def join(self, first, second):
        return first & second

    def transfer(self, op, fact):
        effects = {} if op.regions else effects_by_value(op)
        return fact | {x.index for x, bits in effects.items() if x and bits & Effect.WRITE}


def test_a_dense_fact_holds_on_every_path():
    store = "memref.store %c0, %m{}[] : memref<i32>\n".format
    op = function(
        f"""scf.if %c {{ {store(0)} {store(1)} }} else {{ {store(0)} }} {probe()}
            scf.for %i = %c0 to %c5 step %c1 : i32 {{ {store(1)} {probe()} }} {probe()}
            "flow.silent"() ({{ {store(2)} "flow.yield"() : () -> () }}) : () -> () {probe()}
            scf.while : () -> () {{ {store(2)} scf.condition(%c) }} do {{ scf.yield }} {probe()}
            return
          ^dead: {probe()}""",
        "%m0: memref<i32>, %m1: memref<i32>, %m2: memref<i32>, %c: i1",
    )
    for root in (op, op.parent_op):
        written = Written(root)
        assert [written.before(each) for each in probes(op)] == [
            {0},
            {0, 1},
            {0},
            {0},
            {0, 2},
            None,
        ]


class Live(DenseBackwardAnalysis):
    def boundary(self, function):
        return frozenset()

    def join(self, first, second):
        return first | second

    def transfer(self, op, fact):
        return fact.difference(op.results).union(op.operands)

    def transfer_block(self, block, fact):
        return fact.difference(block.arguments)


@pytest.mark.parametrize("last", ["cf.cond_br %c, ^head(%n : i32), ^end", "cf.br ^head(%n : i32)"])
def test_a_dense_backward_analysis_agrees_with_liveness(last):
    op = function(f"""
        %once = arith.addi %x, %c5 : i32
        cf.br ^head(%once : i32)
      ^head(%v: i32):
        %n = scf.for %i = %c0 to %c1 step %c1 iter_args(%a = %v) -> i32 : i32 {{
          %s = arith.addi %a, %c100 : i32
          scf.yield %s : i32
        }}
        {last}
      ^end: {probe("%x")}""")
    live, stock = Live(op), Liveness(op)
    for block in op.regions[0].blocks:
        assert live.after(block.last_op) == set(stock.live_out(block))
    add = next(each for each in op.walk() if each.parent_op.name == "scf.for")
    assert add.operands[1] in live.after(add)
    assert add.operands[0] not in live.after(add)


def test_a_region_may_repeat_unless_its_operation_says_otherwise():
    inside = f'({{ ^bb0(%p: i32): {probe("%x")} "flow.yield"() : () -> () }}) : (i32) -> ()'
    for name, is_dead in [("flow.silent", False), ("flow.with_first", True)]:
        op = function(f'"{name}"(%c0) {inside}')
        (user,) = probes(op)
        assert Liveness(op).is_dead_after(user.operands[0], user) is is_dead


def test_many_values_are_replaced_at_one_moment():
    op = function(probe("%c0", "%c1", "%c0") + probe("%c1", "%c5"))
    first, second = probes(op)
    zero, one, five = [each.result for each in children(op)[:3]]
    replace_all_uses({zero: one, one: zero, five: five})
    assert (first.operands, second.operands) == ((one, zero, one), (zero, five))
    assert (zero.users, zero.use_count, one.users, one.use_count) == (
        [first, second],
        2,
        [first],
        2,
    )

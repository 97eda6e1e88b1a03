import random

import pytest
from support import ROOT, nestpass_opt, parse

from nestpass.engine import CallGraph, Liveness, PassManager

FLOW = """
func.func @f(%c: i1, %x: index, %y: index) {
  %a = "t.a"(%x) : (index) -> index
  cf.br ^loop
^loop:
  scf.for %i = %a to %a step %a {
    %inner = "t.inner"(%y, %i) : (index, index) -> index
    "t.last"(%inner) : (index) -> ()
  }
  cf.cond_br %c, ^loop, ^end
^end:
  scf.if %c { "t.then"(%y) : (index) -> () }
  return
}"""


def calling(edges):
    return "".join(
        f"func.func @f{caller}() {{\n"
        + "".join(f"call @f{callee}() : () -> ()\n" for callee in callees)
        + "return }\n"
        for caller, callees in enumerate(edges)
    )


def test_liveness_of_blocks():
    function = parse(FLOW).regions[0].blocks[0].first_op
    liveness = Liveness(function)
    entry, loop, end = function.regions[0].blocks
    (c, x, y), a = entry.arguments, entry.first_op.result
    assert liveness.live_in(entry) == liveness.live_out(end) == ()
    assert set(liveness.live_out(entry)) == set(liveness.live_out(loop)) == {c, y, a}
    assert set(liveness.live_in(end)) == {c, y}
    assert liveness.live_in(loop.first_op.regions[0].entry) == (y,)
    assert liveness.is_dead_after(x, entry.first_op)


def test_liveness_after_nested_operations():
    function = parse(FLOW.replace("^loop, ^end", "^end, ^end").replace('then"(%y', 'then"(%x'))
    ops = {op.name: op for op in function.walk()}
    liveness = Liveness(ops["func.func"])
    c, x, y = ops["func.func"].regions[0].entry.arguments
    inner = ops["t.inner"]
    assert not liveness.is_dead_after(y, ops["t.last"])  # the next iteration uses it
    assert liveness.is_dead_after(y, ops["scf.for"])
    assert not liveness.is_dead_after(c, inner)
    assert liveness.is_dead_after(inner.operands[1], inner)
    assert not liveness.is_dead_after(inner.result, inner)
    assert liveness.is_dead_after(x, ops["t.then"])


@pytest.mark.parametrize("seed", range(30))
def test_groups_are_the_cycles_with_callees_first(seed):
    generator = random.Random(seed)
    edges = [generator.choices(range(9), k=generator.randint(0, 2)) for _ in range(9)]
    reach = [{caller, *callees} for caller, callees in enumerate(edges)]
    for _ in edges:
        reach = [set().union(*(reach[x] for x in each)) for each in reach]
    graph = CallGraph(parse(calling(edges)))
    functions, groups = graph.functions, graph.bottom_up()
    place = {op: number for number, group in enumerate(groups) for op in group}
    assert sum(map(len, groups)) == len(place) == 9
    for a, caller in enumerate(functions):
        assert graph.callees(caller) == tuple(functions[b] for b in dict.fromkeys(edges[a]))
        for b, callee in enumerate(functions):
            assert (caller in graph.callers(callee)) == (b in edges[a])
            assert (place[caller] == place[callee]) == (b in reach[a] and a in reach[b])
            assert b not in reach[a] or place[callee] <= place[caller]


def compute(op, state):
    state.analysis(CallGraph)
    state.analysis(Liveness)
    state.preserve_all()


def report(op, state):
    callers = state.cached_parent_analysis(CallGraph).callers(op)
    live = state.cached_parent_analysis(Liveness).live_in(op.regions[0].entry)
    state.log(f"{[caller.symbol_name for caller in callers]} {live}")


def test_workers_read_the_analyses_of_the_module(executor, capsys):
    with PassManager(executor=executor, jobs=2) as manager:
        manager.add(compute).nest("func.func").add(report)
        manager.run(parse(calling([[1], [], [1, 0]]), lazy=True))
    assert capsys.readouterr().err == "['f2'] ()\n['f0', 'f2'] ()\n[] ()\n"


def test_the_example_keeps_its_analysis_until_another_pass_changes_the_function():
    text = """
    func.func @f(%n: index) {
      scf.for %i = %n to %n step %n { scf.for %j = %n to %n step %n { "t.op"() : () -> () } }
      return
    }"""
    passes = "mark-depth,report-depth,strip-debuginfo,report-depth"
    result = nestpass_opt(
        f"--load-pass-plugin={ROOT / 'examples' / 'analysis.py'}",
        "--allow-unregistered-dialect",
        f"--pass-pipeline=builtin.module(func.func({passes}))",
        text=text,
    )
    assert result.stderr == "@f: depth 2 (cached)\n@f: depth 2 (computed)\n"
    assert "} {example.depth = 2 : i64}" in result.stdout

import threading

import pytest
from support import ROOT, forget_registrations, parse

from nestpass.engine import (
    CallGraph,
    OpPassManager,
    Pass,
    PassFailure,
    PassManager,
    describe_passes,
)
from nestpass.instrument import Statistics
from nestpass.ir import Builder, Dominance, IntegerType, SymbolRefAttr, count_symbol_uses
from nestpass.passes.inline import Inline

LOCAL = ["sccp", "loop-invariant-code-motion", "convert-scf-to-cf"]

LOOP = """
func.func @f(%n: index, %m: index, %x: i32) {
  scf.for %i = %n to %m step %n {
    %one = arith.constant 1 : i32
    %two = arith.addi %one, %one : i32
    %unsafe = arith.divsi %x, %x : i32
    %unknown = "acme.op"(%two, %unsafe) : (i32, i32) -> i32
  }
  return
}"""

CALLS = """
func.func private @leaf(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}
func.func private @unused(%x: i32) -> i32 {
  %0 = call @unused(%x) : (i32) -> i32
  return %0 : i32
}
func.func @first() -> i32 {
  %0 = arith.constant 3 : i32
  %1 = call @leaf(%0) : (i32) -> i32
  return %1 : i32
}
func.func @second() -> i32 {
  %0 = arith.constant 3 : i32
  %1 = call @leaf(%0) : (i32) -> i32
  return %1 : i32
}
func.func @alone() { return }
"""


def run(text, *entries, executor="serial", lazy=False):
    module = parse(text, lazy=lazy)
    with PassManager(executor=executor, jobs=2) as manager:
        for each in entries:
            manager.add(each)
        manager.run(module)
    return module


def symbols(module):
    return {op.symbol_name: op for op in module.regions[0].blocks[0].operations}


def names(op):
    return [inner.name for inner in op.walk()][1:]


def test_each_module_that_reserves_a_name_is_that_pass():
    names = {path.stem.replace("_", "-") for path in (ROOT / "passes").glob("[a-z]*")}
    assert "cse" in names and {f"--{name}" for name in names} <= set(describe_passes().split())


def test_only_safe_operations_leave_a_loop():
    function = symbols(run(LOOP, "loop-invariant-code-motion"))["f"]
    assert names(function)[:5] == [
        "arith.constant",
        "arith.addi",
        "scf.for",
        "arith.divsi",
        "acme.op",
    ]


@pytest.mark.parametrize("name", [*LOCAL, "inline", "symbol-dce", "strip-debuginfo"])
def test_unknown_operations_stay(name):
    assert names(run(LOOP, name)).count("acme.op") == 1


@pytest.mark.parametrize(
    "name, text, kept",
    [
        *[
            (name, "func.func private @f()", True)
            for name in [*LOCAL, "inline", "symbol-privatize"]
        ],
        ("sccp", LOOP, True),
        ("loop-invariant-code-motion", LOOP, True),
        ("strip-debuginfo", LOOP, True),
        ("convert-scf-to-cf", LOOP, False),
        ("inline", CALLS, False),
    ],
)
def test_dominance_is_preserved_unless_blocks_may_change(name, text, kept):
    seen = []
    run(
        text,
        lambda op, state: (state.analysis(Dominance), state.preserve_all()),
        name,
        lambda op, state: seen.append(state.cached_analysis(Dominance) is not None),
    )
    assert seen == [kept]


@pytest.mark.parametrize(
    "name, text, counts",
    [
        ("sccp", LOOP, {"num-replaced": 2, "num-erased": 2}),
        ("loop-invariant-code-motion", LOOP, {"num-hoisted": 2}),
        ("convert-scf-to-cf", LOOP, {"num-lowered": 1}),
        ("strip-debuginfo", LOOP, {"num-stripped": 13}),
        ("symbol-dce", CALLS, {"num-dce'd": 1}),
        ("symbol-privatize", CALLS, {"num-privatized": 3}),
        ("inline{default-pipeline=}", CALLS, {"num-inlined": 2, "num-erased": 1}),
    ],
)
def test_statistics(name, text, counts):
    manager, statistics = PassManager.parse(f"builtin.module({name})"), Statistics()
    manager.add_instrumentation(statistics)
    manager.run(parse(text))
    assert list(statistics.totals().values()) == [counts]


def test_sccp_follows_calls_of_private_functions():
    assert "arith.constant 9 : i32" in str(symbols(run(CALLS, "sccp"))["first"])


@pytest.mark.parametrize(
    "escape", ['"acme.table"() {entry = @leaf} : () -> ()', '"acme.scope"() ({}) : () -> ()']
)
def test_sccp_assumes_nothing_of_callers_that_it_cannot_see(escape):
    assert "arith.muli" in names(run(CALLS + escape, "sccp"))


def test_sccp_revisits_a_fold_that_gave_a_value_other_than_an_operand():
    text = """
    func.func @f(%x: i32, %c: i1) -> i32 {
      %one = arith.constant 1 : i32
      cf.br ^loop(%one : i32)
    ^loop(%a: i32):
      %sum = arith.addi %a, %x : i32
      %again = arith.subi %sum, %x : i32
      cf.cond_br %c, ^loop(%x : i32), ^end
    ^end:
      return %again : i32
    }"""
    assert "arith.subi" in names(run(text, "sccp"))


def test_a_switch_keeps_cases_that_need_more_than_32_bits():
    text = """
    func.func @f(%n: index) {
      scf.index_switch %n case 4294967297 { scf.yield } case 1 { scf.yield } default { scf.yield }
      return
    }"""
    assert "4294967297: ^bb1" in str(run(text, "convert-scf-to-cf"))


@pytest.mark.parametrize(
    "text, pipeline, message",
    [
        (LOOP, "func.func(symbol-dce)", "under SymbolDCE, but does not define a symbol table"),
        (LOOP, "func.func(inline)", "under the inliner, but does not define a symbol table"),
        (LOOP, "inline{default-pipeline=csee}", "did you mean 'cse'?"),
        ('"acme.scope"() ({}) : () -> ()', "symbol-dce", "potentially unknown symbol table"),
        (
            """func.func @f(%t: tensor<2xi8>) {
              %0 = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi8> {
                scf.forall.in_parallel {}
              }
              return
            }""",
            "convert-scf-to-cf",
            "failed to legalize operation 'scf.forall'",
        ),
    ],
)
def test_errors(text, pipeline, message, capsys):
    with pytest.raises(PassFailure):
        run(text, pipeline)
    printed = capsys.readouterr().err
    assert message in printed and "Traceback" not in printed


def test_symbol_passes_leave_bodies_flat():
    passes = "func.func(cse),symbol-privatize{exclude=first},symbol-dce"
    left = symbols(run(CALLS, passes, executor="process", lazy=True))
    assert list(left) == ["leaf", "first"]
    assert all(op._stored is not None for op in left.values())


def test_no_body_is_rebuilt_for_the_call_graph():
    module = run(CALLS, "func.func(cse)", executor="process", lazy=True)
    functions = symbols(module)
    assert CallGraph(module).callees(functions["first"]) == (functions["leaf"],)
    assert all(op._stored for op in functions.values())


def test_inlining_simplifies_and_erases_on_every_executor(executor):
    module = run(CALLS, "inline", executor=executor, lazy=True)
    left = symbols(module)
    assert list(left) == ["unused", "first", "second", "alone"]
    assert names(left["first"]) == names(left["second"]) == ["arith.constant", "func.return"]
    assert names(left["unused"]) == ["func.call", "func.return"]


def test_a_function_stays_if_a_pipeline_adds_a_use_of_it():
    def add_use(op, state):
        if op.symbol_name == "alone":
            op.set_attribute("acme.handler", SymbolRefAttr.get("leaf"))

    pipeline = OpPassManager("func.func").add(add_use)
    assert "leaf" in symbols(run(CALLS, Inline(op_pipelines=[pipeline])))


def test_a_dense_cycle_is_unrolled_only_so_far():
    text = "".join(
        f"func.func @f{n}() {{"
        + "".join(f"call @f{(n + step) % 7}() : () -> ()\n" for step in (1, 1, 2, 2, 3, 3))
        + "return }"
        for n in range(7)
    )
    assert 100 < len(names(run(text, "inline{default-pipeline=}"))) < 7 * 2100


def test_a_call_chain_may_be_longer_than_the_stack():
    text = "func.func private @f0() { %0 = arith.constant true\n return }" + "".join(
        f"func.func private @f{n + 1}() {{ call @f{n}() : () -> ()\n return }}" for n in range(1200)
    )
    module = run(text.replace("private @f1200", "@f1200"), "sccp,inline{default-pipeline=}")
    assert names(module) == ["func.func", "arith.constant", "func.return"]


def test_control_flow_may_be_longer_than_the_stack():
    steps = "".join(
        f"%v{n + 1} = scf.if %c -> i1 {{ scf.yield %v{n} : i1 }} else {{ scf.yield %v0 : i1 }}\n"
        for n in range(400)
    )
    text = f"func.func @f(%c: i1) -> i1 {{ %v0 = arith.constant true\n{steps} return %v400 : i1 }}"
    assert "return %true : i1" in str(run(text, "convert-scf-to-cf,sccp"))


@pytest.mark.parametrize(
    "options, expected",
    [
        (
            "",
            "Operations encountered:\n-----------------------\n"
            "  builtin.module , 1\n          plain  , 2\n",
        ),
        ("{json}", '{\n  "builtin.module" : 1,\n  "plain" : 2\n}\n'),
    ],
)
def test_operation_counts(options, expected, capsys):
    run('"plain"() : () -> ()\n' * 2, f"print-op-stats{options}")
    assert capsys.readouterr().err == expected


def test_inline_and_sccp_leave_the_bodies_in_the_workers(monkeypatch):
    forget_registrations(monkeypatch)
    module = run(CALLS, "inline", "sccp", executor="process", lazy=True)
    closed = [name for name, op in symbols(module).items() if op._stored]
    assert closed == ["first", "second", "alone"]
    assert str(module) == str(run(CALLS, "inline", "sccp"))


def add_call(op, state):
    if op.symbol_name == "alone" and op.get_attribute("acme.done") is None:
        op.set_attribute("acme.done", True)
        last = op.regions[0].entry.last_op
        callee, types = SymbolRefAttr.get("second"), [IntegerType.get(32)]
        Builder.before(last).create("func.call", [], types, {"callee": callee})


def test_a_call_that_a_pipeline_adds_is_inlined_alike_on_every_executor(executor):
    def inlined(**settings):
        pipeline = OpPassManager("func.func").add(add_call)
        return run(CALLS, Inline(op_pipelines=[pipeline]), **settings)

    module = inlined(executor=executor, lazy=True)
    assert "func.call" not in names(symbols(module)["alone"])
    assert str(module) == str(inlined())


def test_uses_are_counted_alike_from_a_summary_and_from_the_body():
    text = """func.func private @g()
    func.func @f() attributes {acme.self = @f} {
      call @g() : () -> ()
      "acme.op"() ({ func.call @g() {acme.too = [@f, @f]} : () -> () }, {}) : () -> ()
      return
    }"""
    closed = symbols(run(text, "func.func(cse)", executor="process", lazy=True))["f"]
    wanted = {SymbolRefAttr.get("f"): 2, SymbolRefAttr.get("g"): 2}
    assert count_symbol_uses(closed) == count_symbol_uses(symbols(parse(text))["f"]) == wanted
    assert closed._stored


class Counting(Pass):
    """Depends on the order of its anchors, and may hold what cannot be copied."""

    def __init__(self, held=None):
        super().__init__()
        self.held, self.seen = held, 0

    def run(self, op, state):
        self.seen += 1
        op.set_attribute("acme.number", self.seen)


def test_a_pass_of_the_inliner_that_cannot_be_copied_runs_in_order(executor):
    def inlined(executor):
        pipeline = OpPassManager("func.func").add(Counting(threading.Lock()))
        return str(run(CALLS, Inline(op_pipelines=[pipeline]), executor=executor, lazy=True))

    assert inlined(executor) == inlined("serial")


def test_a_pass_of_the_inliner_is_checked():
    with PassManager(check=True) as manager, pytest.raises(PassFailure, match="another order"):
        manager.add(Inline(op_pipelines=[OpPassManager("func.func").add(Counting())]))
        manager.run(parse(CALLS, lazy=True))

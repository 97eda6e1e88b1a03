"""`state.map`: a module's pass works on its functions where their bodies are."""

import os
from functools import partial

import pytest
from support import children, collect_diagnostics, forget_registrations, functions, parse

from nestpass.engine import PassFailure, PassManager
from nestpass.instrument import Statistics
from nestpass.ir import Builder, Dominance


def run(step, executor, text=None, lazy=True, hook=None):
    module = parse(text or functions(5), lazy=lazy)
    with PassManager(executor=executor, jobs=2) as manager:
        if hook is not None:
            manager.add_instrumentation(hook)
        manager.add(step)
        manager.run(module)
    return module


def size(op, state):
    state.count("functions")
    return op, sum(1 for _ in op.walk())


def test_answers_come_in_the_order_asked_and_may_name_siblings(executor):
    answers, statistics = [], Statistics()

    def measure(op, state):
        answers.extend(state.map(size, children(op)[::-1]))

    module = run(measure, executor, hook=statistics)
    assert answers == [(op, len(list(op.walk()))) for op in children(module)[::-1]]
    assert list(statistics.totals().values()) == [{"functions": 5}]


def simplify(op, state):
    state.run_pipeline("cse")
    return os.getpid()


def test_bodies_change_in_the_workers_and_stay_closed(monkeypatch):
    forget_registrations(monkeypatch)  # `run_pipeline` could name any of them
    pids = []
    module = run(lambda op, state: pids.extend(state.map(simplify, children(op))), "process")
    assert os.getpid() not in pids and all(op._stored for op in children(module))
    assert str(module) == str(run("func.func(cse)", "serial"))


def test_open_bodies_stay_here_if_handles_must_hold():
    def keep(op, state):
        handles = [children(each)[-1] for each in children(op)]
        assert set(state.map(simplify, children(op), keeps_handles=True)) == {os.getpid()}
        assert [each.name for each in handles] == ["func.return"] * 5

    assert str(run(keep, "process", lazy=False)) == str(run("func.func(cse)", "serial"))


def size_of(other, op, state):
    return len(children(other))


def rename(other, op, state):
    other.set_attribute("sym_name", "g")


@pytest.mark.parametrize("lazy", [True, False])
def test_a_readable_sibling_can_be_read(executor, lazy):
    answers = []

    def read(op, state):
        first, *rest = children(op)
        answers.extend(state.map(partial(size_of, first), rest, readable=[first]))

    run(read, executor, lazy=lazy)
    assert answers == [4] * 4


@pytest.mark.parametrize(
    ("function", "is_readable", "message"),
    [(size_of, False, "cannot read the body of 'func.func' @f0"), (rename, True, "cannot change")],
)
def test_isolation_holds_otherwise(executor, function, is_readable, message):
    def trespass(op, state):
        first, *rest = children(op)
        state.map(partial(function, first), rest, readable=[first] * is_readable)

    with pytest.raises(PassFailure, match=message):
        run(trespass, executor)


def complain(op, state):
    op.emit_remark(op.symbol_name)
    if op.symbol_name == "f1":
        state.fail("not this one")


def test_a_failure_lets_siblings_finish_and_stops_the_pass(executor):
    module, went_on = parse(functions(3), lazy=True), []
    seen = collect_diagnostics(module)
    with PassManager(executor=executor, jobs=2) as manager, pytest.raises(PassFailure):
        manager.add(lambda op, state: went_on.append(state.map(complain, children(op))))
        manager.run(module)
    assert [each.message for each in seen] == ["f0", "f1", "not this one", "f2"] and not went_on


def split_entry(op, state):
    state.run_pipeline("cse")  # which preserves dominance
    entry = op.regions[0].entry
    tail = entry.split_before(entry.last_op)
    Builder.at_end(entry).create("cf.br", successors=[tail])
    state.run_pipeline("cse")
    return state.analysis(Dominance).tree(op.regions[0]).is_reachable(tail)


def test_no_analysis_outlives_an_edit_between_two_pipelines(executor):
    answers, text = [], "func.func @f() {\n  cf.br ^next\n^next:\n  return\n}"
    run(lambda op, state: answers.extend(state.map(split_entry, children(op))), executor, text)
    assert answers == [True]


def test_what_cannot_be_sent_runs_here(executor):
    answers = []
    run(lambda op, state: answers.extend(state.map(lambda x, _: x.name, children(op))), executor)
    assert answers == ["func.func"] * 5


@pytest.mark.parametrize(
    ("choose", "message"),
    [
        (lambda op: [op], "is not inside the anchor"),
        (lambda op: children(op)[:1] * 2, "different operations of one block"),
        (lambda op: children(children(op)[0]), "is not isolated from above"),
    ],
)
def test_other_operations_are_refused(choose, message):
    with pytest.raises(PassFailure, match=message):
        run(lambda op, state: state.map(size, choose(op)), "serial")

import threading

import pytest
from support import children, collect_diagnostics, functions, parse, run_pipeline, spawning

from nestpass.engine import Pass, PassFailure, PassManager

FIRST = []


class CountsOnSelf(Pass):
    def initialize(self, context):
        self.seen = 0

    def run(self, op, state):
        self.seen += 1
        op.attributes["probe.seen"] = self.seen


class RemembersInGlobal(Pass):
    def run(self, op, state):
        FIRST.append(op.symbol_name)
        print(FIRST[0])


class Names:
    def __init__(self, op):
        self.names = [each.name for each in op.walk()]


class Lies(Pass):
    claim: str = ""

    def run(self, op, state):
        state.analysis(Names)
        if self.claim == "Names":
            children(op)[0].parent_block.insert(children(op)[0].clone(), children(op)[0])
        else:
            op.attributes["probe.mark"] = 1
        state.preserve_all() if self.claim == "everything" else state.preserve(Names)


def check(executor, culprit, wrappers=0):
    FIRST.clear()
    module = parse("module {" * (wrappers + 1) + functions(3) + "}" * (wrappers + 1), lazy=True)
    seen = collect_diagnostics(module)
    with PassManager(executor=executor, jobs=2, check=True) as manager:
        nested = manager
        for _ in range(wrappers):
            nested = nested.nest("builtin.module")
        nested.nest("func.func").add("cse").add(culprit)
        try:
            manager.run(module)
        except PassFailure:
            assert seen
    return [each.message for each in seen]


@pytest.mark.parametrize("wrappers", [0, 1])
@pytest.mark.parametrize("culprit", [CountsOnSelf, RemembersInGlobal])
def test_state_from_an_earlier_anchor_is_caught(executor, culprit, wrappers):
    (message,) = check(executor, culprit(), wrappers)
    assert message.startswith(f"pass '{culprit.name}' gives another result on 'func.func' @f0")


@pytest.mark.parametrize("claim", ["everything", "Names"])
def test_a_false_claim_is_caught(executor, claim):
    messages = check(executor, Lies(claim=claim))
    expected = f"pass 'lies' claims to preserve {claim}, but changed it on 'func.func' @f0"
    assert len(messages) == 3 and messages[0].startswith(expected)


def test_a_true_claim_passes(executor):
    assert check(executor, Lies()) == []


def test_the_stock_passes_pass_the_check(executor):
    pipeline = "func.func(canonicalize,cse,sccp,loop-invariant-code-motion),inline,symbol-dce"
    checked = run_pipeline(pipeline, parse(functions(3), lazy=True), executor, check=True)
    assert str(checked) == str(run_pipeline(pipeline, parse(functions(3)), "serial"))


def test_a_pass_that_cannot_be_run_twice_gets_a_warning():
    lock = threading.Lock()  # a worker that is spawned cannot be sent this
    with spawning():
        (message,) = check("serial", lambda op, state: lock.locked())
    assert "is not checked for a dependence on the schedule" in message

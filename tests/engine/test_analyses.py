import threading

import pytest
from support import children, functions, parse

from nestpass.engine import Pass, PassFailure, PassManager
from nestpass.ir import Dominance, SymbolTable


class Size:
    def __init__(self, op):
        print(type(self).__name__)
        self.size = len(children(op))


class Doubled:
    def __init__(self, op, analyses):
        print("Doubled")
        self.size = 2 * analyses.analysis(Size).size


class Stubborn(Size):
    def is_invalidated(self, preserved):
        return False


class Functions:
    def __init__(self, op):
        self.ops = list(children(op))


class Locked(Size):
    def __init__(self, op):
        self.size, self.lock = 7, threading.Lock()


class Use(Pass):
    def __init__(self, *wanted, keep=()):
        self.wanted, self.keep = wanted, keep

    def run(self, op, state):
        for each in self.wanted:
            state.analysis(each)
        state.preserve_all() if self.keep == "all" else state.preserve(*self.keep)


def run(executor, top=(), nested=(), count=1):
    with PassManager(executor=executor, jobs=2) as manager:
        for each in top:
            manager.add(each)
        functions_ = manager.nest("func.func")
        for each in nested:
            functions_.add(each)
        manager.run(parse(functions(count), lazy=True))


@pytest.mark.parametrize(
    "passes, computed",
    [
        ([Use()], ""),
        ([Use(Size, Size)], "Size"),
        ([Use(Size), Use(Size)], "Size Size"),
        ([Use(Size, keep=[Size]), Use(Size)], "Size"),
        ([Use(Doubled, keep="all"), Use(Doubled, Size)], "Doubled Size"),
        ([Use(Doubled, keep=[Size]), Use(Doubled)], "Doubled Size Doubled"),
        ([Use(Doubled, keep=[Doubled]), Use(Doubled)], "Doubled Size Doubled Size"),
        ([Use(Size, Doubled, keep=[Doubled]), Use(Doubled)], "Size Doubled Doubled Size"),
        ([Use(Doubled, keep=[Doubled, Size]), Use(Doubled)], "Doubled Size"),
        ([Use(Stubborn), Use(Stubborn)], "Stubborn"),
    ],
)
def test_each_anchor_computes_lazily_and_drops_what_is_not_preserved(
    executor, passes, computed, capsys
):
    run(executor, nested=passes, count=2)
    assert capsys.readouterr().out.split() == computed.split() * 2


def read_parent(op, state):
    size, found = state.cached_parent_analysis(Size), state.cached_parent_analysis(Functions)
    table = state.cached_analysis(SymbolTable, op.parent_op)
    print(size and size.size, found and found.ops.index(op), table and table.lookup("f1").name)


def test_workers_read_cached_parent_analyses(executor, capsys):
    run(executor, [Use(Size, Functions, SymbolTable, Dominance, keep="all")], [read_parent], 2)
    assert capsys.readouterr().out == "Size\n2 0 func.func\n2 1 func.func\n"
    run(executor, [Use(Size, Functions, SymbolTable)], [read_parent], 2)
    assert capsys.readouterr().out == "Size\n" + "None None None\n" * 2


def read_locked(op, state):
    print(state.cached_parent_analysis(Locked).size)


def test_a_parent_analysis_that_cannot_cross_is_still_readable(executor, capsys):
    run(executor, [Use(Locked, keep="all")], [read_locked], 3)
    assert capsys.readouterr().out == "7\n7\n7\n"


def compute_parent(op, state):
    state.analysis(Size, op.parent_op)


def test_a_parent_analysis_cannot_be_computed(executor):
    with pytest.raises(PassFailure, match=r"cannot compute an analysis of 'builtin\.module'"):
        run(executor, nested=[compute_parent])


def use_child(op, state):
    child = children(op)[0]
    print(state.cached_analysis(Size, child) is not None)
    state.analysis(Size, child)
    state.preserve(Size)


def test_child_analyses_are_cached_until_invalidated(executor, capsys):
    run(executor, [use_child, use_child, Use(), use_child])
    assert capsys.readouterr().out.split() == ["False", "Size", "True", "False", "Size"]


class Break(Pass):
    lie: bool = False

    def run(self, op, state):
        op.regions[0].blocks[0].last_op.erase()
        if self.lie:
            state.preserve_all()


def test_verification_is_skipped_when_everything_is_preserved(executor, capsys):
    with pytest.raises(PassFailure, match="block with no terminator"):
        run(executor, nested=[Break(), Use(Size)])
    assert capsys.readouterr().out == ""
    with pytest.raises(PassFailure, match="block with no terminator"):
        run(executor, nested=[Break(lie=True), Use(Size)])
    assert capsys.readouterr().out == "Size\n"

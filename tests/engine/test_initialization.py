from collections import Counter

import pytest
from probes import Ledger
from support import children, collect_diagnostics, functions, parse

from nestpass.engine import Pass, PassFailure, PassManager
from nestpass.ir import Builder, Context, Dialect, traits


class Book:
    """Reads what `Ledger` passes wrote."""

    def __init__(self, path):
        self.path = path
        path.touch()

    def ledger(self, label, **options):
        return Ledger(path=str(self.path), label=label, **options)

    def take(self):
        """The labels initialized since the last call, each at most once for a copy."""
        rows = [line.split() for line in self.path.read_text().splitlines()]
        self.path.write_text("")
        calls = Counter((label, copy) for event, label, copy in rows if event == "initialize")
        assert set(calls.values()) <= {1}
        return {label for label, _ in calls}


@pytest.fixture
def book(tmp_path):
    return Book(tmp_path / "calls")


@pytest.fixture
def manager(executor):
    with PassManager(executor=executor, jobs=2) as made:
        yield made


def test_an_unchanged_pipeline_initializes_once(manager, book, capsys):
    manager.add(book.ledger("top")).nest("func.func").add(book.ledger("nested"))
    manager.run(parse(functions(4)))
    assert book.take() == {"top", "nested"}
    manager.run(parse(functions(4)))
    assert book.take() == set()
    assert capsys.readouterr().out == "initializing top\ninitializing nested\n"


def test_any_change_initializes_again(manager, book):
    module, first = parse(functions(4)), book.ledger("first")
    nested = manager.nest("func.func").add(first)

    def initialized_after(change):
        manager.run(module)
        book.take()
        change()
        manager.run(module)
        return book.take()

    assert "top" in initialized_after(lambda: manager.add(book.ledger("top")))
    assert "inner" in initialized_after(lambda: nested.add(book.ledger("inner")))
    assert "renamed" in initialized_after(lambda: setattr(first, "label", "renamed"))
    everything = {"renamed", "inner", "top"}
    assert initialized_after(lambda: module.context.register_dialect(LATE)) == everything
    assert initialized_after(lambda: (manager.clear(), manager.add(book.ledger("top")))) == {"top"}


def test_a_failure_is_reported_once_before_any_pass(manager, book):
    module = parse(functions(4), lazy=True)
    seen = collect_diagnostics(module)
    manager.add(book.ledger("top")).nest("func.func").add(book.ledger("nested", refuse=True))
    with pytest.raises(PassFailure):
        manager.run(module)
    assert [each.message for each in seen] == [
        "the initialization of pass 'ledger' raised ValueError on 'builtin.module': cannot start"
    ]
    assert "run" not in book.path.read_text()


LATE = Dialect("late")
LATE.op("nop", traits=[traits.PURE], syntax="attr-dict")


class AddNop(Pass):
    dependent_dialects = [LATE]

    def initialize(self, context):
        self.nop = Builder(context).create("late.nop")

    def run(self, op, state):
        Builder.at_start(op.regions[0].blocks[0]).insert(self.nop.clone())


def test_dependent_dialects_load_before_fan_out(manager):
    manager.nest("func.func").add(AddNop())
    for _ in range(2):  # the second context gets what `initialize` built in the first
        module = Context().parse(functions(3), lazy=True)
        manager.run(module)
        assert [str(children(each)[0]) for each in children(module)] == ["late.nop"] * 3


def register_late(op, state):
    op.context.register_dialect(LATE)


def test_the_context_refuses_changes_during_a_run(manager):
    module = parse(functions(2))
    manager.nest("func.func").add(register_late)
    with pytest.raises(PassFailure, match="cannot register dialect 'late' while passes run"):
        manager.run(module)
    module.context.register_dialect(LATE)
    assert "late" in module.context.dialects

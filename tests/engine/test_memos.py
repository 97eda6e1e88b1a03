"""A `functools.cache` gives the serial result, also where its function is impure."""

import functools
import logging
import logging.handlers
import os
import random
import subprocess
import sys
import time
import uuid
from contextlib import nullcontext

import numpy
import pytest
from support import forget_registrations, functions, parse, spawning

from nestpass.engine import PassManager
from nestpass.ir import SymbolTable

NAMES = [f"f{n}" for n in range(8)]
STARTS = pytest.mark.parametrize("start", [nullcontext, spawning])
CACHES = pytest.mark.parametrize("cache_dir", [None, "cache"])
LOG = logging.getLogger("acme.memos")


@pytest.fixture(autouse=True)
def alone(monkeypatch, tmp_path):
    forget_registrations(monkeypatch, __name__)
    monkeypatch.chdir(tmp_path)


def run(each, text=functions(len(NAMES)), **settings):  # noqa: B008
    """Shuffling makes `auto` use workers, however little work there is."""
    with PassManager(jobs=2, shuffle=1, **settings) as manager:
        manager.nest("func.func").add(each)
        return [each.value for each in manager.run(parse(text, lazy=True))]


@STARTS
@pytest.mark.parametrize(
    "draw",
    [
        lambda: uuid.uuid4().hex,
        lambda: os.urandom(8),
        lambda: time.perf_counter_ns(),
        lambda: random.Random().random(),
        lambda: int(numpy.random.default_rng().integers(1 << 60)),
    ],
)
def test_all_anchors_get_one_answer_from_a_memo_that_draws_it(start, draw):
    token = functools.cache(lambda: draw())
    with start():
        tokens = run(lambda op, state: state.report(op.symbol_name > "f2" and token()))
    assert tokens == [False] * 3 + [token()] * 5


@CACHES
@pytest.mark.parametrize("answer", ["ready", ["ready"]])
def test_the_effects_of_a_memo_happen_once(answer, cache_dir, tmp_path, monkeypatch):
    monkeypatch.setattr(LOG, "handlers", [records := logging.handlers.BufferingHandler(9)])

    @functools.cache
    def prepare():
        LOG.error("preparing")
        with open("notes", "a") as file:
            file.write("once")
        return answer[:]

    found = run(lambda op, state: state.report(prepare()), cache_dir=cache_dir)
    assert found == [answer] * len(NAMES)
    assert (tmp_path / "notes").read_text() == "once" and len(records.buffer) == 1


def test_a_pass_that_reads_the_clock_may_have_other_memos():
    upper = functools.cache(lambda name: name.upper())
    seen = run(lambda op, state: state.report((time.time(), upper(op.symbol_name), os.getpid())))
    assert seen[-1][1] == "F7" and seen[-1][2] != os.getpid()


@CACHES
def test_a_memo_that_warns_does_so_once(cache_dir, capsys):
    warn_once = functools.cache(lambda text: print(text))

    def warn(op, state):
        if op.symbol_name > "f1":
            warn_once("no cost model")

    for text in (functions(8), functions(8).replace("@f2", "@e2")):
        warn_once.cache_clear()
        run(warn, text, cache_dir=cache_dir)
        assert capsys.readouterr().out == "no cost model\n"


@CACHES
@pytest.mark.parametrize("answer", [None, []])
def test_a_memo_that_leaves_work_for_its_first_caller(answer, cache_dir):
    pending = []

    @functools.cache
    def require(name):
        pending.append(name)
        return answer

    def declare(op, state):
        require(op.symbol_name > "f2")
        state.report(pending.copy())
        pending.clear()

    assert run(declare, cache_dir=cache_dir) == [[False], [], [], [True], [], [], [], []]
    assert not pending


def test_a_second_call_that_writes_through_an_alias_is_undone():
    pending = []

    @functools.cache
    def require(name, queue=pending):
        queue.append(name)

    def declare(op, state):
        require(op.symbol_name > "f2")
        state.report(len(pending))
        pending.clear()

    assert run(declare) == [1, 0, 0, 1, 0, 0, 0, 0]


@CACHES
def test_memos_about_one_anchor_stay_parallel(cache_dir):
    report_once = functools.cache(lambda state, value: [state.report(value)])
    size = functools.cache(lambda ops: [len(ops)])

    def measure(op, state):
        for _ in range(2):
            report_once(state, (size(tuple(op.walk()))[0], os.getpid()))

    found = run(measure, cache_dir=cache_dir)
    assert len(found) == len(NAMES) and found[-1][1] != os.getpid()


def test_an_answer_about_the_module_is_shared_by_its_functions():
    taken = functools.cache(lambda module: [])

    def number(op, state):
        state.report(len(taken(op.parent_op)))
        taken(op.parent_op).append(op.symbol_name)

    assert run(number) == list(range(len(NAMES)))


@STARTS
@pytest.mark.parametrize(
    "index",
    [
        lambda module: {x.symbol_name: x for x in module.regions[0].entry.operations}.get,
        lambda module: SymbolTable(module).lookup,
    ],
)
def test_an_index_of_the_module_stays_parallel(index, start):
    finder = functools.cache(index)
    with start():
        found = run(lambda op, state: state.report((finder(op.parent_op)("f3").name, os.getpid())))
    assert found[-1][0] == "func.func" and found[-1][1] != os.getpid()


def test_what_a_program_has_told_a_memo_is_never_stale(tmp_path):
    command = [sys.executable, "-c", "print(open('version').read())"]
    version = functools.cache(lambda: subprocess.check_output(command).strip())
    for text in (b"1", b"2"):
        (tmp_path / "version").write_bytes(text)
        version.cache_clear()
        assert set(run(lambda op, state: state.report(version()), cache_dir="cache")) == {text}

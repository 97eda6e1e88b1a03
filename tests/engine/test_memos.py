"""A `functools.cache` gives the serial result, also where its function is impure."""

import collections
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
from nestpass.engine.user_code import snapshot
from nestpass.ir import SymbolTable

NAMES = [f"f{n}" for n in range(8)]
STARTS = pytest.mark.parametrize("start", [nullcontext, spawning])
CACHES = pytest.mark.parametrize("cache_dir", [None, "cache"])
HERE = os.getpid()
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


@CACHES
def test_a_memo_that_writes_through_an_alias(cache_dir):
    pending = []

    @functools.cache
    def require(name, queue=pending):
        queue.append(name)
        return []

    def declare(op, state):
        require(op.symbol_name > "f2")
        state.report(len(pending))
        pending.clear()

    assert run(declare, cache_dir=cache_dir) == [1, 0, 0, 1, 0, 0, 0, 0]


def in_table():
    table = {"width": 32}
    return functools.cache(lambda: table["width"]), lambda width: table.update(width=width)


def in_argument():
    target = Target()
    width_of = functools.cache(lambda target: target.width)
    return lambda: width_of(target), lambda width: setattr(target, "width", width)


def in_environment():
    def write(width):
        os.environ["PROBE_WIDTH"] = str(width)

    return functools.cache(lambda: int(os.getenv("PROBE_WIDTH"))), write


def in_answer():
    settings = functools.cache(lambda: {"width": 32})
    return functools.cache(lambda: settings()["width"]), lambda x: settings().update(width=x)


class Target:
    def __init__(self):
        self.width = 32


@CACHES
@pytest.mark.parametrize("make", [in_table, in_argument, in_environment, in_answer])
def test_a_memo_that_reads_a_value_which_one_anchor_sets_for_a_while(make, cache_dir, monkeypatch):
    monkeypatch.setenv("PROBE_WIDTH", "32")
    for first, expected in (("f1", 32), ("f2", 64), ("f3", 32)):
        read, write = make()

        def widen(op, state, read=read, write=write):
            write(64 if op.symbol_name == "f2" else 32)
            state.report(op.symbol_name > "f0" and read())
            write(32)

        names = ["f0", *NAMES[NAMES.index(first) :]]
        text = "".join(f"func.func @{name}() {{ return }}\n" for name in names)
        assert run(widen, text, cache_dir=cache_dir) == [False] + [expected] * (len(names) - 1)


def test_a_memo_stays_parallel_beside_a_value_that_it_does_not_read():
    path, costs = [], {"f7": [3]}
    cost = functools.cache(lambda name: sum(costs.get(name, ())))

    def visit(op, state):
        path.append(op.symbol_name)
        state.report((cost(path.pop()), os.getpid() != HERE))

    assert run(visit)[-1] == (3, True)


@STARTS
@pytest.mark.parametrize("limit", [None, 500])
@pytest.mark.parametrize(
    "wrap", [int, lambda x: [x], lambda x: lambda: x], ids=["plain", "list", "function"]
)
def test_what_workers_add_to_a_memo_outlasts_a_change(wrap, limit, start):
    scale, target = [1], Target()
    cost = functools.lru_cache(limit)(lambda target, name, size: wrap(scale[0] * size))

    def weigh(op, state):
        found = [cost(target, op.symbol_name, size=size) for size in range(5)][-1]
        state.report((found() if callable(found) else numpy.sum(found), os.getpid() != HERE))

    with start():
        assert run(weigh)[-1] == (4, True) and cost.cache_info().currsize == 5 * len(NAMES)
        scale[0] = 2
        assert {found for found, _ in run(weigh)} == {4}
        cost.cache_clear()
        assert run(weigh)[-1] == (8, True)


def test_a_worker_fills_a_limited_memo_without_a_call_here():
    process = functools.lru_cache(99)(lambda name: (name, os.getpid()))
    with spawning():
        found = run(lambda op, state: state.report(process(op.symbol_name)))
    assert found == [process(name) for name in NAMES] and found[-1][1] != HERE


def test_the_first_of_two_equal_keys_decides():
    text = functools.cache(lambda name, value: f"{name} = {value}")

    def show(op, state):
        name = op.symbol_name
        state.report(name > "f0" and text("x", 1 if name == "f1" else 1.0))

    assert run(show) == [False] + ["x = 1"] * 7


@CACHES
def test_to_clear_a_memo_is_a_write(cache_dir):
    level = [1]
    read = functools.cache(lambda: level[0])
    level[0] = read() + 1

    def look(op, state):
        if op.symbol_name == "f3":
            read.cache_clear()
        state.report(read())

    assert run(look, cache_dir=cache_dir) == [1] * 3 + [2] * 5 and read() == 2


class Tile(collections.namedtuple("Tile", "rows columns")):
    def __new__(cls, size):
        return super().__new__(cls, size, size)


class Node:
    def __init__(self, *operands):
        self.operands = operands

    def __eq__(self, other):
        return self is other

    def __hash__(self):
        return 0


@pytest.mark.parametrize(
    "make", [Tile, lambda size: functools.reduce(lambda x, _: Node(x, x), range(40), size)]
)
def test_a_key_that_cannot_be_copied_is_asked_for_here(make):
    ask = functools.cache(lambda key: os.getpid())
    assert set(run(lambda op, state: state.report(ask(make(int(op.symbol_name[1:])))))) == {HERE}


def test_an_object_of_the_users_is_copied_from_a_worker():
    make = functools.cache(lambda name: Target())
    run(lambda op, state: state.report(make(op.symbol_name).width))
    assert make.cache_info().currsize == len(NAMES) and make.cache_info().misses <= 1


class Rule:
    def __init__(self, name):
        self.matches = name.__eq__

    def __eq__(self, other):
        return self is other

    def __getstate__(self):
        return {}


def test_an_answer_that_a_pickle_would_damage_is_made_here():
    rule = functools.cache(lambda name: Rule(name))
    run(lambda op, state: rule(op.symbol_name) and None)
    assert rule.cache_info().currsize == len(NAMES) and rule("f7").matches("f7")


@pytest.mark.parametrize(
    "make",
    [
        lambda: functools.cache(uuid.uuid4),
        lambda: functools.cache(functools.partial(os.urandom, 8)),
        lambda: functools.wraps(Target)(functools.cache(lambda: uuid.uuid4())),
    ],
)
def test_a_memo_of_any_callable_is_watched(make):
    token = make()
    tokens = run(lambda op, state: state.report(op.symbol_name > "f0" and token()))
    assert tokens[1:] == [token()] * 7


def test_answers_that_share_an_object_still_do_so_here():
    rows = functools.cache(lambda: {name: [] for name in NAMES})
    row = functools.cache(lambda name: rows()[name])
    assert run(lambda op, state: state.report(op.symbol_name > "f0" and row(op.symbol_name)))
    assert row.cache_info().currsize == 7 and all(row(x) is rows()[x] for x in NAMES[1:])


def test_a_table_that_all_answers_hold_is_described_once(monkeypatch):
    table = [[number] for number in range(500)]
    layout = functools.cache(lambda name: {"name": name, "table": table})
    for name in NAMES * 2:
        layout(name + str(layout.cache_info().misses))
    taken, contents_of = collections.Counter(), snapshot.contents_of
    monkeypatch.setattr(
        snapshot, "contents_of", lambda x, y: taken.update([id(x)]) or contents_of(x, y)
    )
    found = run(lambda op, state: state.report((layout(op.symbol_name)["name"], os.getpid())))
    assert [name for name, _ in found] == NAMES and found[-1][1] != HERE
    assert all(layout(name)["table"] is table for name in NAMES)
    assert 0 < taken[id(table[0])] < len(NAMES)


def test_an_edit_to_a_table_through_an_answer_is_a_write():
    table = [0]
    layout = functools.cache(lambda name: [table])

    def count(op, state):
        if op.symbol_name > "f2":
            layout(op.symbol_name)[0][0] += 1
        state.report(table[0])

    assert run(count) == [0, 0, 0, 1, 2, 3, 4, 5]


def test_warm_workers_forget_a_large_memo_that_was_filled_anew(tmp_path):
    read = functools.cache(lambda number: (tmp_path / "level").read_text())

    def look(op, state):
        state.report((min(map(read, range(40))), os.getpid() != HERE))

    with PassManager(jobs=1, executor="process") as manager:
        manager.nest("func.func").add(look)
        for level in "12":
            (tmp_path / "level").write_text(level)
            read.cache_clear()
            assert set(map(read, range(40))) == {level}
            for _ in range(2):
                found = manager.run(parse(functions(len(NAMES)), lazy=True))
                assert found[-1].value == (level, True)


def test_what_a_worker_has_read_for_a_memo_counts_here_too(tmp_path):
    level = functools.cache(lambda: (tmp_path / "level").read_text())

    def look(op, state):
        state.report(level())

    for text in "12":
        (tmp_path / "level").write_text(text)
        level.cache_clear()
        run(look, functions(8).replace("@f", f"@g{text}"), executor="process", cache_dir="cache")
        assert set(run(look, executor="serial", cache_dir="cache")) == {text}


@CACHES
@pytest.mark.parametrize(("limit", "wrap"), [(None, int), (99, int), (None, lambda x: [x])])
def test_a_memo_of_an_anchor_keeps_its_answer_for_a_later_pipeline(limit, wrap, cache_dir):
    size = functools.lru_cache(limit)(lambda op: wrap(len(op.attributes)))

    def mark(op, state):
        state.report(size(op))
        op.attributes["probe.mark"] = 1

    def compile(**settings):
        with PassManager(jobs=2, **settings) as manager:
            for _ in range(2):
                manager.nest("func.func").add(mark)
                manager.add(lambda op, state: None)
            return [each.value for each in manager.run(parse(functions(len(NAMES)), lazy=True))]

    found = compile(shuffle=1, cache_dir=cache_dir)
    assert found == compile(executor="serial") == [found[0]] * len(found)


@pytest.mark.parametrize("settings", [{"shuffle": 1}, {"executor": "serial"}])
@pytest.mark.parametrize("key", [lambda op: op, lambda op: ("name", op)])
def test_a_hit_does_not_lose_what_a_memo_remembers_of_an_anchor(key, settings):
    first_name = functools.cache(lambda x: (x[1] if isinstance(x, tuple) else x).symbol_name)

    def rename(op, state):
        for each in op.regions[0].entry.operations:
            each.set_attribute("sym_name", each.symbol_name + "x")

    for _ in range(2):
        first_name.cache_clear()
        with PassManager(jobs=2, cache_dir="cache", **settings) as manager:
            manager.nest("func.func").add(lambda op, state: state.report(first_name(key(op))))
            manager.add(rename)
            manager.nest("func.func").add(lambda op, state: state.report(first_name(key(op))))
            found = manager.run(parse(functions(len(NAMES)), lazy=True))
        assert [each.value for each in found] == NAMES * 2


class Summary:
    def __init__(self, op):
        self.ops = list(op.walk())


@CACHES
def test_a_memo_of_an_inner_operation_keeps_its_answer_for_a_later_run(cache_dir):
    size = functools.cache(lambda op: len(op.attributes))

    def mark(op, state):
        last = list(op.regions[0].entry.operations)[-1]
        state.report(size(last))
        last.attributes["probe.mark"] = 1

    module = parse(functions(len(NAMES)), lazy=True)
    with PassManager(jobs=2, shuffle=1, cache_dir=cache_dir) as manager:
        manager.nest("func.func").add(mark)
        assert [each.value for _ in range(2) for each in manager.run(module)] == [0] * 16


@CACHES
def test_memos_about_one_anchor_stay_parallel(cache_dir):
    report_once = functools.cache(lambda state, value: [state.report(value)])
    size = functools.cache(lambda summary: [len(summary.ops)])

    def measure(op, state):
        for _ in range(2):
            report_once(state, (size(Summary(op))[0], os.getpid()))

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

"""A write that a later anchor undoes, which no check between the two may have seen."""

import dataclasses
import functools
import os
import random
from contextlib import nullcontext
from itertools import pairwise

import numpy
import pytest
from support import forget_registrations, parse, spawning

from nestpass.engine import PassManager
from nestpass.engine.user_code.watch import Watch

NAMES = ["a", "b", "set", "c", "d", "clear", "e", "f", "g", "h", "i", "j"]


@dataclasses.dataclass(slots=True)
class Slotted:
    value: int


def in_items(table, key):
    return lambda: int(table[key]), lambda value: table.__setitem__(key, value)


def in_slots():
    rows = [Slotted(0) for _ in range(3000)]
    return lambda: rows[9].value, lambda value: setattr(rows[9], "value", value)


def in_memo():
    load = functools.cache(lambda: [0] * 50_000)
    load()
    return lambda: load()[9], lambda value: load().__setitem__(9, value)


def in_default():
    def read(value=0):
        return value

    def write(value):
        read.__defaults__ = (value,)

    return read, write


# Each makes some state, and gives functions that read and write one number in it.
KINDS = {
    "small": lambda: in_items([0], 0),
    "list": lambda: in_items([0] * 100_000, 9),
    "dict": lambda: in_items(dict.fromkeys(range(50_000), 0), 9),
    "array": lambda: in_items(numpy.zeros(10**6), 9),
    "slots": in_slots,
    "memo": in_memo,
    "default": in_default,
}


@pytest.fixture(autouse=True)
def alone(monkeypatch, tmp_path):
    forget_registrations(monkeypatch, __name__)
    monkeypatch.chdir(tmp_path)


def marker(kind):
    read, write = KINDS[kind]()

    def mark(op, state):
        state.report(read())
        if op.symbol_name.startswith(("set", "clear")):
            write(int(op.symbol_name.startswith("set")))

    return mark, read, write


def serial_result(names):
    """What each function reads, and what is left."""
    values = [0]
    for name in names:
        values.append(1 if name.startswith("set") else 0 if "clear" in name else values[-1])
    return values


def module_of(names):
    """Sizes differ, so that the order of sizes is not IR order."""
    line = "  arith.constant 0 : i32\n"
    return "".join(f"func.func @{x} () {{\n{line * (ord(x[0]) % 5)}  return\n}}\n" for x in names)


def run(each, names, between="", **settings):
    text = module_of(names).replace("func.func @d ", f"{between}\nfunc.func @d ")
    with PassManager(jobs=2, **settings) as manager:
        manager.nest("func.func").add(each)
        return [report.value for report in manager.run(parse(text, lazy=True))]


@pytest.mark.parametrize("kind", KINDS)
def test_workers_give_the_serial_result(kind):
    mark, read, _ = marker(kind)
    for shuffle in (None, 1, 2, 3):
        found = run(mark, NAMES, executor="process", shuffle=shuffle)
        assert [*found, read()] == serial_result(NAMES)


@pytest.mark.parametrize("kind", ["list", "array"])
def test_spawned_workers_give_the_serial_result(kind):
    mark, read, _ = marker(kind)
    with spawning():
        assert [*run(mark, NAMES, executor="process"), read()] == serial_result(NAMES)


@pytest.mark.parametrize("executor", ["serial", "process"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_cache_gives_the_serial_result(kind, executor):
    mark, read, write = marker(kind)
    for left_out in ("", "", "clear", "set", "c", ""):
        write(0)
        names = [each for each in NAMES if each != left_out]
        found = run(mark, names, executor=executor, cache_dir="cache")
        assert [*found, read()] == serial_result(names)


@pytest.mark.parametrize("seed", range(6))
def test_the_cache_is_right_wherever_spans_end(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(Watch, "cost", property(lambda self: 0 if rng.random() < 0.2 else 0.1))
    mark, read, write = marker("small")
    names = [*NAMES, "set2", "k", "clear2", "l"]
    for _ in range(15):
        write(0)
        executor = rng.choice(["serial", "serial", "process"])
        found = run(mark, names, executor=executor, cache_dir="cache")
        assert [*found, read()] == serial_result(names)
        names.insert(rng.randrange(len(names)), names.pop(rng.randrange(len(names))))


@pytest.mark.parametrize("between", ["", "module @inner { func.func @x() { return } }"])
def test_a_span_is_served_whole_or_not_at_all(between, log, monkeypatch):
    monkeypatch.setattr(Watch, "cost", 0.1)
    settings = {"executor": "serial", "cache_dir": "cache", "verbose": True}
    for names in (NAMES, NAMES, [*NAMES[:-1], "z"]):
        assert run(lambda op, state: state.report(1), names, between, **settings) == [1] * 12
    hits = [line.split(": ")[-1].strip() for line in log if "hits" in line]
    last = "4 hits, 8 misses" if between else "0 hits, 12 misses"
    assert hits == ["0 hits, 12 misses", "12 hits, 0 misses", last]
    assert "a neighbour that was checked with it has changed" in "".join(log)


def test_an_anchor_that_spoils_its_span_is_soon_set_apart(log, monkeypatch):
    def refuse_one(op, state):
        if op.symbol_name == "e":
            state.do_not_cache()

    monkeypatch.setattr(Watch, "cost", 0.1)
    for _ in range(3):
        run(refuse_one, NAMES, executor="serial", cache_dir="cache", verbose=True)
    assert [line for line in log if "hits" in line][-1].endswith("11 hits, 1 misses\n")


@pytest.mark.parametrize("undoer", ["c", "d"])
@pytest.mark.parametrize("table", [[], numpy.zeros(10**6)], ids=["small", "large"])
def test_a_memo_that_is_filled_under_a_passing_value(table, undoer):
    options = {"width": 32}
    int_type = functools.cache(lambda: f"i{options['width']}")

    def widen(op, state):
        name = op.symbol_name
        options["width"] = 64 if name == "c" else options["width"]
        state.report(name not in NAMES[:3] and len(table) >= 0 and int_type())
        options["width"] = 32 if name == undoer else options["width"]

    assert run(widen, NAMES, executor="process") == [False] * 3 + ["i64"] * 9
    assert int_type() == "i64"


@pytest.mark.parametrize("start", [nullcontext, spawning])
def test_a_large_table_is_not_checked_after_each_task(start):
    table = numpy.ones(10**7, "uint8")
    names = [f"f{number}" for number in range(300)]

    def look_up(op, state):
        state.report((os.getpid(), int(table[7])))

    with start():
        found = run(look_up, names, executor="process")
    assert {value for _, value in found} == {1} and found[-1][0] != os.getpid()
    # Each worker has had long runs of neighbours, and so few checks.
    assert sum(a != b for a, b in pairwise(found)) < 5


def test_threads_that_were_asked_for_keep_no_entry_that_a_write_has_touched():
    mark, read, write = marker("small")
    run(mark, NAMES, executor="thread", cache_dir="cache")
    write(0)
    names = [each for each in NAMES if each != "clear"]
    assert [*run(mark, names, cache_dir="cache"), read()] == serial_result(names)

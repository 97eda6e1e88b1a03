"""Whatever a pass reads or keeps, workers give the result of the serial run."""

import collections
import contextlib
import contextvars
import dataclasses
import functools
import itertools
import logging.handlers
import os
import random
import sys
import threading
import tracemalloc
import types
import warnings
from pathlib import Path

import numpy
import probes
import pytest
from support import children, forget_registrations, functions, parse, spawning

from nestpass.engine import (
    Pass,
    PassFailure,
    PassManager,
    apply_patterns_greedily,
    pattern,
    register_pass,
)

COUNT = 6
HELD = None


@dataclasses.dataclass(slots=True)
class Slotted:
    value: int


class Settings:
    value = 0


def counter(start):
    def step(amount):
        nonlocal start
        start += amount
        return start

    return step


def add_to(holder, key):
    if hasattr(holder, "__setitem__"):
        holder[key] += 1
    else:
        setattr(holder, key, getattr(holder, key) + 1)


# How to make each kind of state, to read it, and to change it.
KINDS = {
    "list": (lambda: [[0]], lambda x: x[0][0], lambda x: add_to(x[0], 0)),
    "set": (set, len, lambda x: x.add(len(x))),
    "deque": (collections.deque, len, lambda x: x.append(1)),
    "counter": (collections.Counter, lambda x: x["a"], lambda x: x.update("a")),
    "object": (lambda: types.SimpleNamespace(a=0), lambda x: x.a, lambda x: add_to(x, "a")),
    "slots": (lambda: Slotted(0), lambda x: x.value, lambda x: add_to(x, "value")),
    "class": (lambda: Settings, lambda x: x.value, lambda x: add_to(x, "value")),
    "closure": (lambda: counter(0), lambda x: x(0), lambda x: x(1)),
    "array": (lambda: numpy.zeros(99, int), lambda x: int(x[50]), lambda x: add_to(x, 50)),
    "bytes": (lambda: bytearray(9), lambda x: x[4], lambda x: add_to(x, 4)),
    "local": (threading.local, lambda x: len(vars(x)), lambda x: setattr(x, str(vars(x)), 1)),
    "variable": (
        lambda: contextvars.ContextVar("x"),
        lambda x: x.get(0),
        lambda x: x.set(x.get(0) + 1),
    ),
    "iterator": (itertools.count, repr, next),
    "generator": (lambda: random.Random(1), lambda x: x.getstate()[1][-1], random.Random.random),
}


@pytest.fixture(autouse=True)
def alone(monkeypatch):
    forget_registrations(monkeypatch, "probes", __name__)
    monkeypatch.setitem(globals(), "HELD", None)
    monkeypatch.setattr(Settings, "value", 0)


def manager_of(*passes, executor="process", **settings):
    manager = PassManager(executor=executor, jobs=2, **settings)
    nested = manager.nest("func.func")
    for each in passes:
        nested.add(each)
    return manager


def reported(manager):
    return [each.value for each in manager.run(parse(functions(COUNT), lazy=True))]


def is_away():
    return os.getpid() != HOME


HOME = os.getpid()


class Touch(Pass):
    kind: str = ""
    changes: list[str] = []

    def run(self, op, state):
        _, read, change = KINDS[self.kind]
        state.report((read(HELD), is_away()))
        if op.symbol_name in self.changes:
            change(HELD)


def hold(kind):
    global HELD
    Settings.value, HELD = 0, KINDS[kind][0]()


@pytest.mark.parametrize("kind", KINDS)
def test_workers_see_a_change_between_runs(kind):
    hold(kind)
    _, read, change = KINDS[kind]
    with manager_of(Touch(kind=kind)) as manager:
        for _ in range(2):
            assert reported(manager) == [(read(HELD), True)] * COUNT
            change(HELD)


def test_spawned_workers_see_the_present():
    with spawning(), manager_of(touch := Touch()) as manager:
        for touch.kind in ("list", "class", "closure", "array"):
            hold(touch.kind)
            _, read, change = KINDS[touch.kind]
            change(HELD)
            assert reported(manager) == [(read(HELD), True)] * COUNT


@pytest.mark.parametrize("changes", [["f4"], [f"f{n}" for n in range(COUNT)]], ids=["late", "all"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_write_gives_the_serial_result_and_state(kind, changes):
    results = []
    for executor in ("serial", "process"):
        hold(kind)
        with manager_of(Touch(kind=kind, changes=changes), executor=executor) as manager:
            results.append(([value for value, _ in reported(manager)], KINDS[kind][1](HELD)))
    assert results[0] == results[1]
    assert results[0][0][0] != results[0][0][-1]


def test_workers_stay_warm_while_nothing_changes():
    hold("list")
    with manager_of(lambda op, state: state.report((os.getpid(), HELD[0][0]))) as manager:
        assert len({each for _ in range(4) for each in reported(manager)}) <= 2


def test_workers_have_the_variables_directory_and_filters(monkeypatch, tmp_path):
    def look(op, state):
        state.report((os.environ["PROBE_LEVEL"], Path.cwd().name, is_away()))
        warnings.warn("careful", UserWarning, stacklevel=1)

    with manager_of(look) as manager, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in ("one", "two"):
            (tmp_path / name).mkdir()
            monkeypatch.chdir(tmp_path / name)
            monkeypatch.setenv("PROBE_LEVEL", name)
            assert set(reported(manager)) == {(name, name, True)}
        warnings.simplefilter("error")
        with pytest.raises(PassFailure):
            reported(manager)


def test_a_pass_that_sets_a_variable_runs_here(monkeypatch):
    def extend(op, state):
        os.environ["PROBE_LEVEL"] += op.symbol_name * (op.symbol_name > "f3")

    monkeypatch.setenv("PROBE_LEVEL", "")
    with manager_of(extend) as manager:
        reported(manager)
    assert os.environ["PROBE_LEVEL"] == "f4f5"


class Names(Pass):
    def initialize(self, context):
        self.names = []

    def run(self, op, state):
        self.names.append(op.symbol_name)


@pytest.mark.parametrize("executor", ["process", "thread"])
def test_the_log_names_the_variable_and_the_ways_out(executor, log):
    with manager_of(names := Names(), executor=executor, verbose=True) as manager:
        reported(manager)
    assert names.names == [f"f{n}" for n in range(COUNT)]
    for words in ("`self.names` of pass 'names'", "state.report", "functools.cache", "scratch"):
        assert words in "".join(log)


def test_a_late_write_on_threads_that_were_asked_for_is_not_silent(capsys):
    hold("list")
    with manager_of(Touch(kind="list", changes=["f4"]), executor="thread") as manager:
        reported(manager)
    assert "warning: a pass changes `test_user_state.HELD`" in capsys.readouterr().err


def test_a_pattern_and_a_function_of_map_may_write_too():
    seen = []

    @pattern("arith.muli")
    def note(op, rewriter):
        if op.parent_op.symbol_name not in seen:
            seen.append(op.parent_op.symbol_name)

    def by_map(module, state):
        state.map(lambda op, state: seen.append(op.symbol_name), children(module))

    with manager_of(lambda op, state: apply_patterns_greedily(op, [note])) as manager:
        manager.add(by_map)
        reported(manager)
    assert seen == [f"f{n}" for n in range(COUNT)] * 2


@functools.cache
def memoized(name):
    return name.upper()


@register_pass(scratch=True)
class Scribble(Pass):
    leaks: bool = False

    def initialize(self, context):
        self.names = []

    def run(self, op, state):
        self.names[: 0 if self.leaks else None] = [op.symbol_name]
        op.attributes["probe.names"] = len(self.names)
        state.report(is_away())


def test_memos_scratch_and_large_arrays_stay_parallel():
    table = numpy.ones(100 << 20, "uint8")

    def look_up(op, state):
        state.report(is_away() and memoized(op.symbol_name) and table[7] == 1)

    with manager_of(look_up, Scribble()) as manager:
        assert reported(manager) == [True] * COUNT * 2


@pytest.mark.parametrize("make", [bytearray, lambda size: numpy.ones(size, "uint8")])
def test_an_array_is_watched_without_being_copied(make, tmp_path):
    table = make(20 << 20)
    with manager_of(
        lambda op, state: state.report(len(table)), executor="serial", cache_dir=tmp_path
    ) as manager:
        tracemalloc.start()
        try:
            assert reported(manager) == [20 << 20] * COUNT
            assert tracemalloc.get_traced_memory()[1] < 15 << 20
        finally:
            tracemalloc.stop()


@pytest.mark.parametrize("leaks", [False, True])
def test_check_tests_a_claim_of_scratch(leaks):
    with manager_of(Scribble(leaks=leaks), check=True) as manager:
        with pytest.raises(PassFailure, match="order") if leaks else contextlib.nullcontext():
            assert len(reported(manager)) == COUNT


def test_a_second_pipeline_sees_the_headers_that_the_first_has_changed(executor, capsys):
    def count_stamps(op, state):
        print(sum("probe.copy" in each.attributes for each in children(op.parent_op)))

    with manager_of(probes.Stamp(), executor=executor) as manager:
        manager.nest("func.func").add(count_stamps)
        reported(manager)
    assert capsys.readouterr().out.split() == [str(COUNT)] * COUNT


def test_the_timeout_stops_a_pass_on_the_module():
    module = parse("module @m {}")
    with PassManager(task_timeout=0.2) as manager:
        manager.add(probes.Misbehave(how="hang", on=["m"]))
        with pytest.raises(PassFailure, match="misbehave"):
            manager.run(module)


@pytest.mark.parametrize("executor", ["serial", "process"])
def test_a_failure_has_the_exception_as_its_cause(executor):
    with manager_of(probes.Misbehave(how="raise", on=["f3"]), executor=executor) as manager:
        with pytest.raises(PassFailure) as failure:
            reported(manager)
    cause = failure.value.__cause__
    assert isinstance(cause, KeyError)
    assert (cause.__traceback__ is not None) == (executor == "serial")


LIBRARY = """
import contextvars
LEVEL, DIGITS = 0, contextvars.ContextVar("digits", default=0)
def level(): return LEVEL + DIGITS.get()
def fresh():
    global LEVEL
    LEVEL += 1
    return LEVEL
class Named:
    made = 0
    def __new__(cls):
        self = object.__new__(cls)
        Named.made = self.number = Named.made + 1
        return self
"""


@pytest.fixture
def library(monkeypatch):
    module = types.ModuleType("acme_library")
    module.__file__ = os.path.join("site-packages", "acme_library.py")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(LIBRARY, vars(module))
    return module


def test_a_counter_in_a_library_gives_the_serial_result(library):
    for count in (lambda: library.fresh(), lambda: library.Named().number):
        with manager_of(lambda op, state, count=count: state.report(count())) as manager:
            assert reported(manager) == list(range(1, COUNT + 1))


def test_workers_see_the_settings_of_a_library(library):
    with manager_of(lambda op, state: state.report(library.level())) as manager:
        for level, change in enumerate([int, library.fresh, lambda: library.DIGITS.set(1)]):
            change()
            assert reported(manager) == [level] * COUNT


@pytest.mark.parametrize(
    ("name", "read"),
    [("LEVEL", lambda: "{.LEVEL}".format(HELD)), ("__level__", lambda: HELD.__level__)],  # noqa: UP032
)
def test_workers_see_any_variable_of_a_module(name, read, monkeypatch):
    monkeypatch.setitem(globals(), "HELD", types.ModuleType("acme_settings"))
    monkeypatch.setitem(sys.modules, "acme_settings", HELD)
    with manager_of(lambda op, state: state.report(read())) as manager:
        for level in "12":
            setattr(HELD, name, level)
            assert reported(manager) == [level] * COUNT


def test_a_logger_has_its_present_level_and_loses_no_record(monkeypatch):
    log, kept = logging.getLogger("acme.passes"), logging.handlers.BufferingHandler(99)
    monkeypatch.setattr(log, "propagate", False)
    monkeypatch.setattr(log, "level", log.level)
    with manager_of(lambda op, state: state.report(log.isEnabledFor(logging.INFO))) as manager:
        for level in (logging.ERROR, logging.INFO):
            log.setLevel(level)
            assert reported(manager) == [level == logging.INFO] * COUNT
    monkeypatch.setattr(log, "handlers", [kept])
    with manager_of(lambda op, state: log.info(op.symbol_name)) as manager:
        reported(manager)
    assert len(kept.buffer) == COUNT


def test_workers_forget_a_memo_that_was_filled_anew(tmp_path):
    path = tmp_path / "level"
    load = functools.cache(lambda: path.read_text())
    with manager_of(lambda op, state: state.report((load(), is_away()))) as manager:
        for level in "12":
            path.write_text(level)
            load.cache_clear()
            assert load() == level
            assert reported(manager) == [(level, True)] * COUNT


def test_a_memo_that_only_workers_have_filled_can_be_cleared(tmp_path):
    read = functools.cache(lambda: (tmp_path / "level").read_text())
    with manager_of(lambda op, state: state.report(read())) as manager:
        for level in "12":
            (tmp_path / "level").write_text(level)
            read.cache_clear()
            assert reported(manager) == [level] * COUNT


def test_a_name_that_was_added_to_the_builtins_counts(monkeypatch):
    with manager_of(lambda op, state: state.report(PROBE_LEVEL)) as manager:  # noqa: F821
        for level in (1, 2):
            monkeypatch.setattr("builtins.PROBE_LEVEL", level, raising=False)
            assert reported(manager) == [level] * COUNT

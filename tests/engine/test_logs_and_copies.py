"""What a worker or the cache could lose or copy: logs, streams, shared objects and operations."""

import abc
import dataclasses
import enum
import functools
import importlib.util
import logging
import logging.handlers
import os
import random
import subprocess
import sys
import typing
from contextlib import nullcontext

import numpy
import pytest
from loguru import logger
from support import forget_registrations, functions, parse, spawning

from nestpass.engine import Pass, PassFailure, PassManager
from nestpass.ir import DenseResourceAttr, IntegerType, TensorType

NAMES = [f"f{n}" for n in range(8)]
STARTS = pytest.mark.parametrize("start", [nullcontext, spawning])
LOG = logging.getLogger("acme.passes")


@pytest.fixture(autouse=True)
def alone(monkeypatch, tmp_path):
    forget_registrations(monkeypatch, __name__)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def records():
    kept, level = logging.handlers.BufferingHandler(99), logging.root.level
    logging.root.addHandler(kept)
    yield lambda: [each.getMessage() for each in kept.buffer]
    logging.root.removeHandler(kept)
    logging.root.setLevel(level)


def run(each, nested=True, **settings):
    """Shuffling makes `auto` use workers, however little work there is."""
    with PassManager(jobs=2, shuffle=1, **settings) as manager:
        (manager.nest("func.func") if nested else manager).add(each)
        return [each.value for each in manager.run(parse(functions(len(NAMES)), lazy=True))]


def log_to_root(op, state):
    logging.info("saw %s", op.symbol_name)


def log_by_name(op, state):
    LOG.info("saw %s", op.symbol_name)


@STARTS
@pytest.mark.parametrize("executor", ["auto", "process"])
@pytest.mark.parametrize("log", [log_to_root, log_by_name])
def test_each_record_reaches_the_handlers_once_and_in_order(records, log, executor, start):
    logging.root.setLevel(logging.INFO)
    with start():
        run(log, executor=executor)
    assert records() == [f"saw {name}" for name in NAMES]


def test_the_cache_loses_no_record(records):
    for level in (logging.ERROR, logging.INFO, logging.INFO):
        logging.root.setLevel(level)
        run(log_by_name, cache_dir="cache")
    assert records() == [f"saw {name}" for name in NAMES] * 2


@STARTS
def test_records_below_the_level_keep_a_pass_parallel(records, start):
    def quiet(op, state):
        LOG.debug("unseen")
        state.report((os.getpid(), LOG.getEffectiveLevel()))

    logging.root.setLevel(logging.INFO)
    with start():
        process, level = run(quiet)[-1]
    assert process != os.getpid() and level == logging.INFO


class LogsOnce(Pass):
    def initialize(self, context):
        LOG.error("ready")

    def run(self, op, state):
        state.report(os.getpid())


def test_a_record_of_initialize_is_not_repeated_by_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(LOG, "handlers", [handler := logging.FileHandler("log")])
    assert run(LogsOnce())[-1] != os.getpid()
    handler.close()
    assert (tmp_path / "log").read_text() == "ready\n"


@pytest.mark.parametrize("cache_dir", [None, "cache"])
def test_loguru_loses_no_line(cache_dir):
    lines = []
    sink = logger.add(lines.append, format="{message}")
    for _ in range(2):
        run(lambda op, state: logger.info(op.symbol_name), cache_dir=cache_dir)
    logger.remove(sink)
    assert "".join(lines).split() == NAMES * 2


SCRIPT = """
import os, sys
from nestpass.engine import Pass, PassManager
from nestpass.ir import Context

def show(op, state, file={saved}):
    {write}

for _ in range(2):
    with PassManager(jobs=2, shuffle=1, cache_dir="cache") as manager:
        manager.nest("func.func").add(show)
        manager.run(Context().parse(sys.argv[1], lazy=True))
"""


@pytest.mark.parametrize(
    ("saved", "write"),
    [
        ("sys.stdout", "print(op.symbol_name, file=file, flush=True)"),
        ("None", "print(op.symbol_name, file=sys.__stdout__, flush=True)"),
        ("None", "os.writev(1, [op.symbol_name.encode(), b' '])"),
        ("None", "sys.stdout.buffer.write(op.symbol_name.encode() + b' ')"),
    ],
)
def test_output_past_the_capture_comes_whole_and_in_order(saved, write):
    command = [sys.executable, "-c", SCRIPT.format(saved=saved, write=write), functions(len(NAMES))]
    assert subprocess.check_output(command, text=True).split() == NAMES * 2


def test_a_member_of_an_enumeration_may_keep_state():
    class Kind(enum.Enum):
        SMALL = 1

    def number(op, state):
        Kind.SMALL.seen = getattr(Kind.SMALL, "seen", 0) + 1
        state.report(Kind.SMALL.seen)

    assert run(number) == list(range(1, len(NAMES) + 1))


WIDTH = int


@pytest.mark.parametrize("is_text", [False, True])
def test_annotations_that_a_pass_reads_count_for_the_cache(is_text, monkeypatch):
    for kind in (int, float):
        monkeypatch.setitem(globals(), "WIDTH", kind)

        @dataclasses.dataclass
        class Config:
            width: "WIDTH" if is_text else kind

        def read(op, state, config=Config):
            state.report(typing.get_type_hints(config)["width"].__name__)

        assert run(read, cache_dir="cache") == [kind.__name__] * len(NAMES)


class Token:
    pass


SHARED = {"small": Token(), "list": []}


@functools.cache
def interned(name):
    return Token()


@pytest.mark.parametrize(
    "get", [lambda: SHARED["small"], lambda: SHARED["list"], lambda: interned("a")]
)
def test_map_returns_a_shared_object_itself(get):
    def classify(op, state):
        return [get()]

    def on_module(op, state):
        answers = state.map(classify, list(op.regions[0].entry.operations))
        state.report(all(each[0] is get() for each in answers))

    assert run(on_module, nested=False) == [True]


class Refusal(Exception):
    def __init__(self, name, reason):
        super().__init__(f"{name} is {reason}")
        self.name = name


@STARTS
def test_a_cause_keeps_its_type_whatever_its_constructor_takes(start):
    def refuse(op, state):
        if op.symbol_name == "f5":
            raise Refusal("f5", "odd")

    with start(), pytest.raises(PassFailure) as failure:
        run(refuse, executor="process")
    cause = failure.value.__cause__
    assert (type(cause), str(cause), cause.name) == (Refusal, "f5 is odd", "f5")
    assert __file__ in failure.value.diagnostics[0].notes[0].message


def test_a_generator_of_the_pass_s_own_keeps_it_parallel():
    def draw(op, state):
        numbers = random.Random(1).random(), numpy.random.default_rng(1).normal()
        state.report((os.getpid(), numbers))

    wanted = random.Random(1).random(), numpy.random.default_rng(1).normal()
    process, numbers = run(draw)[-1]
    assert process != os.getpid() and numbers == wanted


def test_the_shared_generator_gives_the_serial_numbers():
    def draw(op, state):
        source = random if op else None
        state.report((source.random(), random.Random(1).seed()))

    random.seed(1)
    wanted = [(random.random(), None) for _ in NAMES]
    random.seed(1)
    assert run(draw) == wanted


CHOSEN = set()


def choose(op, state):
    CHOSEN.clear()
    CHOSEN.update(list(op.regions[0].entry.operations)[int(os.environ["FIRST"]) :])


def is_chosen(op, state):
    state.report(op in CHOSEN)


@STARTS
def test_warm_workers_have_the_operations_that_a_variable_holds_now(start, monkeypatch):
    with start(), PassManager(jobs=2, shuffle=1) as manager:
        manager.add(choose).nest("func.func").add(is_chosen)
        for first in (4, 4, 2):
            monkeypatch.setenv("FIRST", str(first))
            reports = manager.run(parse(functions(len(NAMES)), lazy=True))
            assert [each.value for each in reports] == [n >= first for n in range(len(NAMES))]
    CHOSEN.clear()


def test_to_keep_another_operation_is_a_write():
    last = [None]

    def name_previous(op, state):
        state.report(last[0] and last[0].symbol_name)
        last[0] = op

    assert run(name_previous) == [None, *NAMES[:-1]]


@STARTS
def test_workers_give_the_answer_that_a_memo_has_kept(start, monkeypatch):
    target = functools.cache(lambda: os.environ["TARGET"])
    with start(), PassManager(jobs=2, shuffle=1) as manager:
        manager.nest("func.func").add(lambda op, state: state.report(target()))
        for name in ("cpu", "gpu"):
            monkeypatch.setenv("TARGET", name)
            assert target() == "cpu"
            reports = manager.run(parse(functions(len(NAMES)), lazy=True))
            assert {each.value for each in reports} == {"cpu"}


def test_random_bytes_are_never_cached():
    first, second = [
        run(lambda op, state: state.report(os.urandom(8)), cache_dir="cache") for _ in range(2)
    ]
    assert set(first).isdisjoint(second)


@STARTS
def test_a_local_class_with_slots_stays_parallel(start):
    @dataclasses.dataclass(slots=True)
    class Options:
        width: int

    options = Options(32)
    with start():
        process, width = run(lambda op, state: state.report((os.getpid(), options.width)))[-1]
    assert process != os.getpid() and width == 32


def test_the_unit_of_a_time_counts():
    for unit in ("s", "ms"):
        limit = numpy.timedelta64(5, unit)
        found = run(lambda op, state, limit=limit: state.report(str(limit)), cache_dir="cache")
        assert set(found) == {str(limit)}


@STARTS
def test_a_local_class_stays_parallel(start):
    class Local(Pass):
        def run(self, op, state):
            state.report((os.getpid(), type(self).__qualname__))

    with start():
        process, name = run(Local())[-1]
    assert process != os.getpid() and name == Local.__qualname__


def test_the_cache_notices_that_an_optional_module_comes_and_goes(tmp_path, monkeypatch):
    def has_module(op, state):
        state.report(importlib.util.find_spec("acme_optional") is not None)

    (tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "site")
    for is_there in (True, False, True):
        path = tmp_path / "site" / "acme_optional.py"
        path.touch() if is_there else path.unlink()
        importlib.invalidate_caches()
        assert set(run(has_module, cache_dir="cache")) == {is_there}


def test_the_size_of_a_folder_entry_is_never_stale(tmp_path):
    def total(op, state):
        state.report(sum([each.stat().st_size for each in os.scandir("data")]))

    (tmp_path / "data").mkdir()
    for text in ("1", "12345"):
        (tmp_path / "data" / "file").write_text(text)
        assert set(run(total, cache_dir="cache")) == {len(text)}


@STARTS
@pytest.mark.parametrize("is_memo", [False, True])
def test_a_pass_that_holds_a_weight_stays_parallel(start, is_memo):
    type = TensorType.get([4000], IntegerType.get(8))
    make = functools.cache(lambda: DenseResourceAttr.from_bytes(b"\7" * 4000, type))
    held = None if is_memo else make.__wrapped__()
    with start():
        process, byte = run(
            lambda op, state: state.report((os.getpid(), (held or make()).data[0]))
        )[-1]
    assert process != os.getpid() and byte == 7


@pytest.mark.parametrize("cache_dir", [None, "cache"])
def test_a_class_that_is_registered_between_runs_counts(cache_dir):
    numeric = abc.ABCMeta("Numeric", (), {"__module__": __name__})
    with PassManager(jobs=2, shuffle=1, cache_dir=cache_dir) as manager:
        manager.nest("func.func").add(lambda op, state: state.report(issubclass(Token, numeric)))
        for is_registered in (False, True):
            reports = manager.run(parse(functions(len(NAMES)), lazy=True))
            assert {each.value for each in reports} == {is_registered}
            numeric.register(Token)


class Forwarding:
    def __init__(self):
        self.values = {"level": 3}

    def __getattr__(self, name):
        return self.values[name] if name in self.values else object.__getattribute__(self, name)


@pytest.mark.parametrize("executor", ["auto", "thread"])
def test_a_field_that_forwards_its_attributes(executor):
    class Configured(Pass):
        def run(self, op, state):
            state.report((self.config.level, os.getpid()))

    configured = Configured()
    configured.config = Forwarding()
    with spawning():
        level, process = run(configured, executor=executor)[-1]
    assert level == 3 and (process != os.getpid()) == (executor == "auto")

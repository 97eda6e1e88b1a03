"""The default executor gives the serial result also where state is outside the pass's variables."""

import ctypes
import decimal
import functools
import importlib
import os
import sqlite3
import subprocess
import sys
import tempfile
import zlib
from contextlib import closing, nullcontext, suppress
from pathlib import Path

import numpy
import pytest
from loguru import logger
from support import forget_registrations, functions, parse, spawning

from nestpass.engine import Pass, PassManager, register_pass

NAMES = [f"f{n}" for n in range(8)]
HOME = os.getpid()


@pytest.fixture(autouse=True)
def alone(monkeypatch, tmp_path):
    forget_registrations(monkeypatch, __name__)
    monkeypatch.chdir(tmp_path)


def manager_of(each, **settings):
    """Shuffling makes `auto` use workers, however little work there is."""
    manager = PassManager(jobs=2, shuffle=1, **settings)
    manager.nest("func.func").add(each)
    return manager


def reported(manager):
    return [each.value for each in manager.run(parse(functions(len(NAMES)), lazy=True))]


def run(each, **settings):
    with manager_of(each, **settings) as manager:
        return reported(manager)


def is_away():
    return os.getpid() != HOME


def append(name):
    with open("notes", "a") as file:
        print(name, file=file)


def append_quietly(name):
    with suppress(BaseException):
        append(name)


def rewrite(name):
    with tempfile.NamedTemporaryFile("w", dir=".", delete=False) as file:
        file.write(Path("notes").read_text() + name + "\n")
    os.replace(file.name, "notes")


def append_by_program(name):
    subprocess.run(["sh", "-c", 'echo "$0" >> notes', name], check=True)


@pytest.mark.parametrize("first", ["f0", "f5"])
@pytest.mark.parametrize("write", [append, append_quietly, rewrite, append_by_program])
def test_effects_happen_once_and_in_order(write, first):
    Path("notes").touch()
    run(lambda op, state: op.symbol_name >= first and write(op.symbol_name))
    assert Path("notes").read_text().split() == NAMES[NAMES.index(first) :]
    assert os.listdir() == ["notes"]


def test_rows_go_into_a_database_in_order():
    def insert(op, state):
        with closing(sqlite3.connect("rows")) as database, database:
            database.execute("create table if not exists names (name)")
            database.execute("insert into names values (?)", [op.symbol_name])

    run(insert)
    with closing(sqlite3.connect("rows")) as database:
        assert [name for (name,) in database.execute("select * from names")] == NAMES


class Notes(Pass):
    def initialize(self, context):
        Path("notes").write_text("")

    def run(self, op, state):
        if op.symbol_name == "f0":
            append(op.symbol_name)


@pytest.mark.parametrize("start", [nullcontext, spawning])
def test_a_worker_does_not_empty_a_file_in_initialize(start):
    with start():
        run(Notes())
    assert Path("notes").read_text() == "f0\n"


def write_own_file(op, state):
    Path(op.symbol_name).touch()
    state.report(is_away())


@register_pass(scratch=True)
class WriteOwnFile(Pass):
    def run(self, op, state):
        write_own_file(op, state)


def test_the_ways_out_make_effects_parallel():
    lines = []
    sink = logger.add(lines.append)
    assert not any(run(write_own_file, verbose=True))
    logger.remove(sink)
    assert "a pass writes a file" in "".join(lines) and "scratch=True" in "".join(lines)
    assert all(run(write_own_file, executor="process"))
    assert all(run(WriteOwnFile())[1:])


MEMOS = {
    "unlimited": functools.cache,
    "limited": functools.lru_cache(4),
    "typed": functools.lru_cache(4, typed=True),
}


@pytest.mark.parametrize("editors", [NAMES, ["f6"]], ids=["all", "late"])
@pytest.mark.parametrize("kind", MEMOS)
@pytest.mark.parametrize("cache_dir", [None, "cache"])
def test_an_edit_to_the_answer_of_a_memo_is_a_write(kind, editors, cache_dir):
    registry = MEMOS[kind](lambda size, key: {key: [] * size})

    def note(op, state):
        if op.symbol_name in editors:
            registry(1, key="names")["names"].append(op.symbol_name)

    for _ in range(2):
        registry.cache_clear()
        run(note, cache_dir=cache_dir)
        assert registry(1, key="names") == {"names": editors}


@pytest.mark.parametrize("kind", MEMOS)
def test_a_memo_whose_answers_are_only_read_stays_parallel(kind, capsys):
    table = MEMOS[kind](lambda name, times=1: {"letters": list(name) * times})

    def read(op, state):
        state.report(is_away() and table(op.symbol_name) != table(op.symbol_name, times=2))

    assert all(run(read)[1:])


@pytest.mark.parametrize("start", [nullcontext, spawning])
def test_workers_see_what_the_program_has_changed_in_an_answer(start):
    settings = functools.cache(lambda: {"level": 0})
    with start(), manager_of(lambda op, state: state.report(settings()["level"])) as manager:
        for level in (1, 2):
            settings()["level"] = level
            assert reported(manager) == [level] * len(NAMES)


LIBRARY = {
    "__init__": "from .front import count, level, pure",
    "front": """
from . import back
def level(): return back.Reader().value
def count():
    from .back import step
    return step()
def pure(name): return back.shout(name)
""",
    "back": """
class Settings:
    def __init__(self): self.level = 0
SETTINGS = Settings()
class Reader:
    @property
    def value(self): return SETTINGS.level
def counter():
    made = []
    def step():
        made.append(object())
        return len(made)
    return step
step = counter()
def shout(name): return name.upper()
""",
}


@pytest.fixture
def library(tmp_path, monkeypatch):
    folder = tmp_path / "site-packages" / "deep_library"
    folder.mkdir(parents=True)
    for name, text in LIBRARY.items():
        (folder / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(folder.parent)
    yield importlib.import_module("deep_library")
    for name in [each for each in sys.modules if each.startswith("deep_library")]:
        del sys.modules[name]


@pytest.mark.parametrize("start", [nullcontext, spawning])
def test_a_setting_deep_in_a_library_counts(library, start):
    with (
        start(),
        manager_of(lambda op, state: state.report(library.level()), cache_dir="c") as manager,
    ):
        for library.back.SETTINGS.level in (1, 2):
            assert reported(manager) == [library.back.SETTINGS.level] * len(NAMES)


def test_a_counter_deep_in_a_library_counts(library):
    assert run(lambda op, state: state.report(library.count())) == list(range(1, len(NAMES) + 1))


def test_a_library_that_holds_very_much_runs_here(library, log):
    library.back.SETTINGS.everything = [[number] for number in range(25_000)]
    library.back.SETTINGS.level = 3
    found = run(lambda op, state: state.report((library.level(), is_away())), verbose=True)
    assert found == [(3, False)] * len(NAMES)
    assert "`deep_library.back.SETTINGS` leads to too many objects" in "".join(log)


def test_libraries_without_state_stay_parallel(library):
    def compute(op, state):
        state.report(is_away() and library.pure("a") and numpy.sqrt(zlib.crc32(b"a")) > 0)

    assert all(run(compute)[1:])


@pytest.mark.parametrize("cache_dir", [None, "cache"])
def test_state_in_c_code_gives_the_serial_result(cache_dir):
    def draw(op, state):
        state.report(ctypes.CDLL(None).rand())

    libc = ctypes.CDLL(None)
    for seed in (1, 2):
        libc.srand(seed)
        wanted = [libc.rand() for _ in NAMES]
        libc.srand(seed)
        assert run(draw, cache_dir=cache_dir) == wanted


def test_a_compiled_library_runs_here():
    packer = pytest.importorskip("msgpack").Packer
    assert not any(run(lambda op, state: state.report(packer and is_away())))


def test_warm_workers_follow_the_settings_of_python():
    def look(op, state):
        state.report((len(str(decimal.Decimal(1) / 3)) - 2, sys.get_int_max_str_digits()))

    digits = sys.get_int_max_str_digits()
    with manager_of(look) as manager:
        try:
            for level in (700, 800):
                sys.set_int_max_str_digits(level)
                with decimal.localcontext(prec=level):
                    assert reported(manager) == [(level, level)] * len(NAMES)
        finally:
            sys.set_int_max_str_digits(digits)

"""The cache keys on what a pass was seen to read, and keeps nothing that it cannot describe."""

import functools
import glob
import linecache
import os
import subprocess
import time
from fractions import Fraction
from importlib.machinery import SourceFileLoader
from pathlib import Path

import pytest
from cached_runs import Cached, observe
from support import functions, parse

from nestpass.engine import Pass, PassManager

TEXT = functions(3)
MISSES, HITS = (0, 3), (3, 0)
TABLE = {"deep": [1]}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("PROBE_LEVEL", "old")
    monkeypatch.setitem(TABLE, "deep", [1])
    Path("facts").write_text("old")
    linecache.clearcache()


def printing(read):
    return [lambda op, state: print(read())]


def edit():
    Path("facts").write_text("newer")


def create():
    Path("more").touch()


def assign():
    os.environ["PROBE_LEVEL"] = "new"


@pytest.mark.parametrize(
    ("read", "change"),
    [
        (lambda: Path("facts").read_text(), edit),
        (lambda: SourceFileLoader("facts", "facts").get_data("facts"), edit),
        (lambda: linecache.getline("facts", 1), lambda: (edit(), linecache.clearcache())),
        (lambda: os.path.getsize("facts"), edit),
        (lambda: os.path.exists("more"), create),
        (lambda: Path("more").is_file(), create),
        (lambda: sorted(os.listdir()), create),
        (lambda: glob.glob("m*"), create),
        (lambda: os.getenv("PROBE_LEVEL"), assign),
        (lambda: os.path.expandvars("$PROBE_LEVEL"), assign),
        (lambda: TABLE["deep"][0], lambda: TABLE["deep"].insert(0, 2)),
    ],
)
def test_an_entry_holds_until_what_was_read_changes(cached, read, change, monkeypatch):
    assert cached(TEXT, printing(read)) == MISSES
    Path("../unrelated").touch()
    monkeypatch.setenv("PROBE_UNRELATED", "1")
    assert cached(TEXT, printing(read)) == HITS
    change()
    assert [cached(TEXT, printing(read)) for _ in range(2)] == [MISSES, HITS]


class ReadsAtFirst(Pass):
    def initialize(self, context):
        self.facts = Path("facts").read_text()

    def run(self, op, state):
        print(self.facts)


def test_what_initialize_has_read_counts(cached):
    assert [cached(TEXT, [ReadsAtFirst()]) for _ in range(2)] == [MISSES, HITS]
    edit()
    assert cached(TEXT, [ReadsAtFirst()]) == MISSES


@functools.cache
def facts():
    return Path("facts").read_text()


def test_what_a_memo_has_read_counts_for_every_anchor(cached):
    facts.cache_clear()
    cached(TEXT, printing(facts))
    edit()
    facts.cache_clear()  # as in a new process
    assert cached(TEXT, printing(facts)) == MISSES


@pytest.mark.parametrize(
    "act",
    [
        lambda: Path("note").write_text(""),
        lambda: subprocess.run(["true"]).returncode,
        lambda: time.time() > 0,
        lambda: TABLE["deep"].append(1),
    ],
    ids=["file", "program", "clock", "variable"],
)
def test_a_pass_with_other_effects_is_not_cached(cached, act):
    for _ in range(2):
        TABLE["deep"] = [1]
        assert observe(TEXT, printing(act), **cached.settings)[1] == MISSES


def test_a_warm_worker_fills_the_cache_with_the_present(tmp_path):
    passes = printing(lambda: TABLE["deep"][0])
    with PassManager(executor="process", jobs=2, cache_dir=tmp_path) as manager:
        manager.nest("func.func").add(passes[0])
        for TABLE["deep"][0] in (1, 2):
            manager.run(parse(TEXT, lazy=True))
    assert Cached(tmp_path)(TEXT, passes, compiles=False) == HITS


@pytest.mark.parametrize(
    ("value", "runs"),
    [({"a": [1, 2.5, None, (b"x", True)], 3: {4}}, 3), (Fraction(1, 3), 6)],
    ids=["plain", "object"],
)
def test_only_plain_reports_come_from_the_cache(tmp_path, executor, value, runs, capfd):
    def report(op, state):
        os.__getattribute__("write")(1, b"run ")  # a way out that nothing observes
        state.report(value)

    for _ in range(2):
        with PassManager(executor=executor, jobs=2, cache_dir=tmp_path) as manager:
            manager.nest("func.func").add(report)
            reports = manager.run(parse(TEXT, lazy=True))
        found = [(each.pass_name, each.anchor.symbol_name, each.value) for each in reports]
        assert found == [("report", f"f{number}", value) for number in range(3)]
    assert capfd.readouterr().out.count("run") == runs

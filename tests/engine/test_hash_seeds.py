"""Each process hashes strings in its own way. Workers and the cache do not mix two of those."""

import functools
import os
import subprocess
import sys

import pytest
from support import forget_registrations, functions, parse, spawning

from nestpass.engine import PassManager

KINDS = {f"kind{number}" for number in range(40)}

PROGRAM = """
from nestpass.engine import PassManager
from nestpass.ir import Context

KINDS = {{f"kind{{number}}" for number in range(40)}}
def read(): return {}
def look(op, state): state.report(read())

with PassManager(cache_dir="cache", verbose=True) as manager:
    manager.nest("func.func").add(look)
    assert manager.run(Context().parse("func.func @f() {{ return }}"))[0].value == read()
"""


@pytest.fixture(autouse=True)
def another_seed(monkeypatch):
    forget_registrations(monkeypatch, __name__)
    monkeypatch.setenv("PYTHONHASHSEED", "4021")


def run(read):
    with PassManager(jobs=2, shuffle=1) as manager:
        manager.nest("func.func").add(lambda op, state: state.report((read(), os.getpid())))
        return [each.value for each in manager.run(parse(functions(8), lazy=True))]


@functools.cache
def made_kinds():
    return {f"kind{number}" for number in range(40)}


@pytest.mark.parametrize(
    "read", [lambda: ",".join(KINDS), lambda: ",".join(made_kinds()), lambda: hash("kind")]
)
def test_spawned_workers_do_not_bring_an_order_of_their_own(read):
    with spawning():
        assert {value for value, _ in run(read)} == {read()}


def test_workers_are_used_if_the_order_is_the_same_or_is_not_read():
    assert run(lambda: ",".join(KINDS))[-1][1] != os.getpid()
    with spawning():
        assert run(lambda: "kind1" in KINDS and sorted(KINDS))[-1][1] != os.getpid()


@pytest.mark.parametrize(("read", "hits"), [("','.join(KINDS)", 0), ("'kind1' in KINDS", 1)])
def test_the_cache_serves_another_process_unless_the_order_is_read(read, hits, tmp_path):
    for seed in "12":
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM.format(read)],
            cwd=tmp_path,
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
    assert f": {hits} hits" in done.stderr
    assert ("the order of a set in `KINDS`" in done.stderr) == (not hits)

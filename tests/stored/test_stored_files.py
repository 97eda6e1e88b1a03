"""Files that released versions wrote from `input.mlir`, with `func.func(cse)`, still open."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import nestpass_opt

HERE = Path(__file__).parent
CSE = ["-p", "builtin.module(func.func(cse))"]


@pytest.fixture(scope="module")
def expected():
    return nestpass_opt(HERE / "input.mlir", *CSE).stdout


def test_an_output_reads_as_the_same_module(expected):
    assert nestpass_opt(HERE / "output-d7170c5.mlir").stdout == expected


def test_reproducers_replay(expected):
    whole = nestpass_opt(HERE / "reproducer-d7170c5.mlir", "--run-reproducer")
    assert whole.stdout.split("{-#")[0].strip() == expected.strip()
    local = nestpass_opt(HERE / "local-reproducer-d7170c5.mlir", "--run-reproducer")
    assert (local.returncode, local.stdout.count("arith.addi")) == (0, 1)


def test_a_cache_opens_keeps_its_entries_and_takes_new_ones(expected, tmp_path):
    folder = shutil.copytree(HERE / "cache-1", tmp_path / "cache")
    runs = [nestpass_opt(HERE / "input.mlir", *CSE, "-v", "--cache-dir", folder) for _ in "ab"]
    assert [each.stdout for each in runs] == [expected] * 2
    assert "1 hits" in runs[1].stderr and "warning" not in runs[0].stderr
    with closing(sqlite3.connect(folder / "nestpass-cache.sqlite3")) as database:
        assert database.execute("SELECT count(*) FROM entries").fetchone() == (2,)

"""The database: damage, other formats, the size cap, and processes that share it or die."""

import json
import multiprocessing
import os
import signal
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from cached_runs import LOCATIONS, Cached, observe
from support import functions, nestpass_opt

from nestpass.engine import PassManager
from nestpass.engine.cache import store

TEXT, CSE = functions(3), "func.func(cse)"


def execute(folder, statement, *values):
    with closing(sqlite3.connect(folder / store.FILE_NAME)) as database, database:
        return database.execute(statement, values).fetchall()


def warning_of(folder, **settings):
    """The one warning of a run that misses everything, and is right all the same."""
    seen, counts = observe(TEXT, CSE, cache_dir=folder, **settings)
    assert counts == (0, 3)
    assert seen._replace(stderr="") == observe(TEXT, CSE, **settings)[0]
    assert seen.stderr.count("nestpass: warning: the cache") == 1
    return seen.stderr


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 99,
        lambda data: data[:5000],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: data.replace(b"arith.muli", b"arith.subi"),
        lambda data: data.replace(b"CREATE TABLE entries (key", b"CREATE TABLE entries (kez"),
        lambda data: data.replace(b"CREATE TABLE entries", b"CREATE \xffABLE entries"),
    ],
)
def test_damage_is_a_warning_and_a_miss_and_then_heals(tmp_path, damage):
    Cached(tmp_path)(TEXT, CSE)
    path = tmp_path / store.FILE_NAME
    path.write_bytes(damage(path.read_bytes()))
    assert "damaged" in warning_of(tmp_path)
    assert Cached(tmp_path)(TEXT, CSE) == (3, 0)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda data, trap: b"cos\nmkdir\n(V%s\ntR." % os.fsencode(trap),
        lambda data, trap: data.replace(b"IntegerType", b"PassManager"),
        lambda data, trap: json.dumps([[], False, [1], {}]).encode(),
        lambda data, trap: b"[" * 100_000,
    ],
)
def test_an_entry_is_only_ever_data(tmp_path, rewrite):
    Cached(tmp_path)(TEXT, CSE, options=LOCATIONS)
    trap = tmp_path / "trap"
    rows = execute(tmp_path, "SELECT key, data FROM entries")
    store.Store(tmp_path, 1e6).write({key: rewrite(data, trap) for key, data in rows}, [])
    assert "has damaged entries" in warning_of(tmp_path, options=LOCATIONS)
    assert not trap.exists()


def test_an_unwritable_cache_is_a_warning(tmp_path, executor):
    (tmp_path / "file").touch()
    assert "cannot be used" in warning_of(tmp_path / "file" / "cache", executor=executor)


def test_a_locked_cache_is_a_warning(tmp_path, monkeypatch):
    Cached(tmp_path)(TEXT, CSE)
    monkeypatch.setattr(store, "_LOCK_SECONDS", 0.01)
    with closing(sqlite3.connect(tmp_path / store.FILE_NAME)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "locked" in warning_of(tmp_path)
    assert Cached(tmp_path)(TEXT, CSE) == (3, 0)


def test_a_later_format_is_left_alone(tmp_path):
    Cached(tmp_path)(TEXT, CSE)
    assert execute(tmp_path, "PRAGMA user_version") == [(1,)]
    execute(tmp_path, "PRAGMA user_version = 99")
    before = (tmp_path / store.FILE_NAME).read_bytes()
    assert "its format is version 99" in warning_of(tmp_path)
    assert (tmp_path / store.FILE_NAME).read_bytes() == before


def test_a_cache_of_format_1_opens(tmp_path):
    """As the manual gives the tables, with an entry that other code has made."""
    execute(
        tmp_path, "CREATE TABLE entries (key BLOB NOT NULL UNIQUE, checksum INTEGER, data BLOB)"
    )
    execute(
        tmp_path,
        "CREATE TABLE uses (key BLOB PRIMARY KEY, time INTEGER, size INTEGER) WITHOUT ROWID",
    )
    execute(tmp_path, "INSERT INTO entries VALUES (x'01', 0, x'02')")
    execute(tmp_path, "PRAGMA user_version = 1")
    assert [Cached(tmp_path)(TEXT, CSE) for _ in range(2)] == [(0, 3), (3, 0)]


def test_the_entries_used_longest_ago_are_evicted(tmp_path):
    def big(number):
        return f'func.func @f{number}() attributes {{a = "{"x" * 20_000}"}} {{ return }}'

    def run(number):
        return observe(big(number), CSE, cache_dir=tmp_path, cache_size=0.12)[1]

    for number in range(1, 12):
        assert run(number) == (0, 1)
        assert run(0) == ((1, 0) if number > 1 else (0, 1))
        assert (tmp_path / store.FILE_NAME).stat().st_size <= 120_000
    assert (run(11), run(1)) == ((1, 0), (0, 1))


def test_a_cap_below_any_entry_keeps_nothing(tmp_path):
    assert [Cached(tmp_path)(TEXT, CSE, cache_size=1e-6) for _ in range(2)] == [(0, 3)] * 2


@pytest.mark.parametrize("size", [0, -1, float("nan")])
def test_the_cap_is_positive(size):
    with pytest.raises(ValueError, match="the cache size is a positive number"):
        PassManager(cache_size=size)


def in_processes(target, *argument_lists):
    context = multiprocessing.get_context("spawn")
    processes = [context.Process(target=target, args=each) for each in argument_lists]
    for each in processes:
        each.start()
    for each in processes:
        each.join()
    return [each.exitcode for each in processes]


def compile_overlapping(folder, start):
    store._LOCK_SECONDS = 600.0  # a process that holds the lock may be kept waiting for a core
    for step in range(8):
        Cached(folder)(functions(4, start + step), CSE)


def test_processes_share_a_new_cache(tmp_path):
    folder = tmp_path / "new"
    assert in_processes(compile_overlapping, *[(folder, start) for start in range(3)]) == [0] * 3
    assert execute(folder, "PRAGMA integrity_check") == [("ok",)]
    assert execute(folder, "SELECT count(*) FROM entries JOIN uses USING (key)") == [(13,)]


def die_before_committing(folder):
    store.Store._evict = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    keys = [key for (key,) in execute(folder, "SELECT key FROM entries")]
    store.Store(folder, 1e9).write(dict.fromkeys(keys, b"x" * 3_000_000), [])


def test_a_killed_writer_leaves_the_cache_as_it_was(tmp_path):
    Cached(tmp_path)(TEXT, CSE)
    assert in_processes(die_before_committing, (tmp_path,)) == [-signal.SIGKILL]
    assert (tmp_path / store.FILE_NAME).stat().st_size > 3_000_000  # it had begun to write
    assert Cached(tmp_path)(TEXT, CSE) == (3, 0)


def test_the_command_reports_hits_and_misses(tmp_path):
    flags = ["-p", f"builtin.module({CSE})", "--cache-dir", tmp_path, "--cache-size=5"]
    first = nestpass_opt(*flags, "--mlir-timing", text=TEXT)
    assert "  Cache: 0 hits, 3 misses\n" in first.stderr
    second = nestpass_opt(*flags, "-v", text=TEXT + functions(1, 3))
    assert "nestpass-opt: cache: 'func.func(cse)': 3 hits, 1 misses\n" in second.stderr
    assert second.stdout.startswith(first.stdout.removesuffix("}\n\n"))


def test_the_files_of_a_batch_use_the_cache(tmp_path, executor):
    for number in range(3):
        (tmp_path / f"{number}.mlir").write_text(functions(1, number))
    settings = {"cache_dir": tmp_path / "cache", "executor": executor, "jobs": 2}
    with PassManager.parse(f"builtin.module({CSE})", **settings) as manager:
        files = manager.compile_files(sorted(tmp_path.glob("*.mlir")), tmp_path / "out")
    assert all(each.ok for each in files)
    assert Cached(tmp_path / "cache")(TEXT, CSE, unregistered=False) == (3, 0)


@pytest.mark.skipif(not hasattr(os, "uname"), reason="only Linux lists its mounts")
@pytest.mark.parametrize("kind, files", [("nfs4", 2), ("fuse.sshfs", 2), ("ext4", 1)])
def test_machines_that_share_a_folder_never_share_a_database(kind, files, tmp_path, monkeypatch):
    folder, mounts = tmp_path / "far away", tmp_path / "mounts"
    point = str(folder.resolve()).replace(" ", "\\040")
    mounts.write_text(f"disk / ext4 rw 0 0\nserver:/x {point} {kind} rw 0 0\n")
    monkeypatch.setattr("nestpass.engine.cache.sharing._MOUNTS", str(mounts))
    for host in ("one", "../two"):
        monkeypatch.setattr(os, "uname", lambda host=host: SimpleNamespace(nodename=host))
        store.Store(str(folder / "cache"), 1e6).write({b"key": b"entry"}, [])
        assert store.Store(str(folder / "cache"), 1e6).read([b"key"]) == {b"key": b"entry"}
    assert len(os.listdir(folder / "cache")) == files


def test_a_fault_of_our_own_is_not_taken_for_damage(tmp_path, monkeypatch):
    Cached(tmp_path)(TEXT, CSE)
    monkeypatch.setattr("nestpass.engine.cache.memo.with_tally", None)
    with pytest.raises(TypeError):
        observe(TEXT, CSE, cache_dir=tmp_path)


@pytest.mark.parametrize("check", [False, True])
def test_more_anchors_than_one_read_takes(tmp_path, check):
    count = store.KEYS_PER_READ + 3
    text = "".join(f"func.func @f{n}() {{ return }}\n" for n in range(count))
    first, _ = observe(text, CSE, cache_dir=tmp_path)
    assert observe(text, CSE, cache_dir=tmp_path, check=check) == (first, (count, 0))

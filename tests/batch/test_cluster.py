"""The Dask executor, against a real scheduler and workers on the loopback interface."""

import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec

import pytest
from support import PLUGINS, functions, nestpass_opt

pytestmark = pytest.mark.skipif(
    find_spec("distributed") is None or os.name != "posix", reason="needs the cluster extra"
)


def start(stack, folder, *words):
    """Run a `dask` command, which sees none of the tests' modules, until the stack closes."""
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    process = subprocess.Popen(
        [sys.executable, "-m", "dask", *words, *local, "--scheduler-file=scheduler.json"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": "", "DASK_TEMPORARY_DIRECTORY": str(folder)},
        stderr=stack.enter_context(open(folder / f"{words[0]}.log", "w")),
        start_new_session=True,
    )
    stack.callback(process.wait)
    stack.callback(os.killpg, process.pid, signal.SIGKILL)


@pytest.fixture(scope="module", autouse=True)
def patience():
    """Every process here waits this long for a connection, and for workers to start again."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "100s")
        yield


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """A scheduler with two workers of two threads each, which their nannies restart."""
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:
        start(stack, folder, "scheduler", "--port=0")
        start(stack, folder, "worker", "--nworkers=2", "--nthreads=2", "--memory-limit=0")
        found, deadline = None, time.monotonic() + 100
        while found is None:
            assert time.monotonic() < deadline, (folder / "scheduler.log").read_text()
            time.sleep(0.05)
            with suppress(OSError, ValueError):
                found = json.loads((folder / "scheduler.json").read_text())["address"]
        yield found


def call(name, *arguments):
    return getattr(import_module("cluster_client"), name)(*arguments)


@pytest.fixture(scope="module")
def client():
    """Calls `cluster_client` in another process: Dask's threads would stop this one forking."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield lambda *arguments: pool.submit(call, *arguments).result()


def test_each_thread_of_a_worker_has_its_own_clones(address, client, tmp_path):
    status, pids, stamps = client("stamps", address, tmp_path)
    assert status == "running"  # a client that was given is not closed
    threads, copies = map(set, zip(*stamps, strict=True))
    assert {int(each.partition(".")[0]) for each in threads} == pids
    assert len(threads) == len(copies) == len(stamps) == 2 * len(pids)


def test_random_runs_equal_the_serial_run(address, client):
    differing, log = client("random_runs", address, range(20))
    assert differing == []
    assert sum("dask workers" in row for row in log) >= 20
    assert [row for row in log if "in this process" in row] == []


PLUGIN = """
from nestpass.engine import pattern, register_canonicalization, register_pass
from nestpass.ir import Dialect, register_dialect

DIALECT = register_dialect(Dialect("mine"))
DIALECT.op("{op}")

@register_canonicalization
@pattern("mine.old", "mine.new")
def mark(op, rewriter):
    if "mine.{op}" not in op.attributes:
        op.attributes["mine.{op}"] = True
        rewriter.notify(op)

@register_pass
def greet(op, state):
    import importlib, sys, threading
    from helpers.words import WORD
    assert importlib.import_module("helpers.by_name").WORD == WORD
    is_away = threading.current_thread().name.startswith("Dask")
    print(WORD, is_away and "nestpass.cli" not in sys.modules)
"""


def test_plugins_reach_the_workers_and_replace_older_ones(address, tmp_path):
    (tmp_path / "helpers").mkdir()
    for word in ("old", "new"):
        (tmp_path / "plugin.py").write_text(PLUGIN.format(op=word))
        for name in ("words.py", "by_name.py"):
            (tmp_path / "helpers" / name).write_text(f"WORD = {word!r}")
        result = nestpass_opt(
            f"--scheduler={address}",
            f"--load-pass-plugin={tmp_path / 'plugin.py'}",
            "-p=builtin.module(func.func(greet,canonicalize))",
            text=f'func.func @f() {{ "mine.{word}"() : () -> ()\n return }}',
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        )
        assert (result.stderr, result.stdout.partition("\n")[0]) == ("", f"{word} True")
        assert f'"mine.{word}"() {{mine.{word} = true}}' in result.stdout


def test_a_batch_needs_no_shared_files(address, tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(6):
        (tmp_path / "in" / f"{number}.mlir").write_text(functions(2, number * 2))
    words = ["in", "gone.mlir", f"--load-pass-plugin={PLUGINS / 'probes.py'}"]
    words += ["-p=builtin.module(func.func(say,misbehave{on=f5},cse))", "--mlir-pass-statistics"]
    results = []
    for folder, where in (("here", "-j1"), ("there", f"--scheduler={address}")):
        result = nestpass_opt(*words, where, "--output-dir", folder, cwd=tmp_path)
        files = {path.name: path.read_text() for path in (tmp_path / folder).iterdir()}
        results.append((result.returncode, result.stdout, result.stderr, files))
    assert results[0] == results[1] and len(files) == 5


def test_what_cannot_cross_runs_in_the_client(address, client):
    workers, here = client("run_a_local_class", address)
    assert workers == {here}


def test_another_version_is_an_error(address, client):
    assert client("error_of", address, "9.9") == (
        f"a Dask worker has nestpass {version('nestpass')}, but this is nestpass 9.9: "
        "install the same on all"
    )


def test_a_scheduler_that_does_not_answer_is_an_error(client):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        error = client("error_of", address, None, "200ms")
    assert error.startswith(f"cannot reach the Dask scheduler at '{address}'")


def test_a_lost_workers_bodies_are_redone(address, client, tmp_path):
    result, serial, killed_a_worker = client("run_with_a_kill", address, tmp_path)
    assert killed_a_worker and result == serial


def test_a_body_that_keeps_killing_workers_is_named(address, client):
    rows = client("run_with_a_killer", address).splitlines()
    assert [row for row in rows if row.startswith("at ")][::2] == [f"at f{n}" for n in range(17)]
    assert {row.partition("error: ")[2] for row in rows if "error: " in row} == {
        "pass 'misbehave' kept ending its Dask workers on 'func.func' @f17"
    }


def test_the_local_cluster_stays_on_loopback_and_ends_with_its_manager(client):
    assert client("local_cluster") == (True, {"127.0.0.1"}, False)


def test_a_slow_download_is_waited_for(address, client):
    assert client("with_slow_downloads", address)


def test_workers_on_another_python_are_refused_before_anything_is_sent(address, client):
    ours = "{}.{}".format(*sys.version_info)
    assert f"has Python 3.7, but this is Python {ours}" in client(
        "error_with_another_python", address
    )


def test_a_pass_may_start_processes(address, client):
    assert "child 0" in client("with_a_child_process", address)

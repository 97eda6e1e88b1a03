import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time

import probes  # noqa: F401
import pytest
from support import (
    NESTPASS_OPT,
    PLUGINS,
    children,
    collect_diagnostics,
    functions,
    parse,
    run_pipeline,
)

from nestpass.engine import PassFailure, PassManager
from nestpass.ir import Context, Dialect

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.mark.parametrize(
    "how, fate",
    [
        ("exit", "exited with status 3"),
        ("SIGABRT", "died of SIGABRT"),
        ("SIGKILL", "died of SIGKILL"),
    ],
)
def test_a_dead_worker_blames_its_own_body_and_the_manager_lives_on(how, fate, capsys):
    pipeline = f"builtin.module(func.func(say,misbehave{{how={how} on=f37,f90}},cse))"
    module = parse(functions(100), lazy=True)
    seen = collect_diagnostics(module)
    with PassManager.parse(pipeline, executor="process", jobs=2) as manager:
        with pytest.raises(PassFailure) as caught:
            manager.run(module)
        (error,) = caught.value.diagnostics
        assert (
            error.message == f"pass 'misbehave' ended its worker, which {fate}, on 'func.func' @f37"
        )
        assert seen[-1] is error
        assert capsys.readouterr().out.split()[1::2] == [f"f{number}" for number in range(37)]
        assert "@f99" in str(module)
        healthy = parse(functions(4), lazy=True)
        manager.run(healthy)
    assert [len(children(each)) for each in children(healthy)] == [3] * 4


@pytest.mark.parametrize("executor", ["auto", "process"])
def test_a_stuck_pass_times_out(executor):
    with pytest.raises(
        PassFailure, match=r"'misbehave' timed out after 1 seconds on 'func.func' @f1"
    ):
        run_pipeline(
            "func.func(misbehave{how=hang on=f1})", parse(functions(3)), executor, task_timeout=1
        )
    assert multiprocessing.active_children() == []


def test_a_worker_that_is_watched_as_it_changes_pass_does_not_time_out(monkeypatch):
    monkeypatch.setattr("nestpass.engine.executors.processes._TIMEOUT_POLL", 0)
    module = parse(functions(200))
    passes = ",".join(["cse"] * 100)
    run_pipeline(f"func.func({passes})", module, "process", task_timeout=100)
    assert [len(children(each)) for each in children(module)] == [3] * 200


def end_worker(op):
    if multiprocessing.parent_process() is not None:
        os._exit(3)


def dawdle(op):
    time.sleep(1)


RISKY = Dialect("risky")
RISKY.op("fatal", verify=end_worker)
RISKY.op("slow", verify=dawdle)


def risky(name):
    context = Context()
    context.register_dialect(RISKY)
    body = f'func.func @g() {{\n"risky.{name}"() : () -> ()\nreturn\n}}\n'
    return context.parse(functions(2) + body, lazy=True)


@pytest.mark.parametrize("pipeline", ["", "symbol-dce", "func.func(cse)", "llvm.func(cse)"])
def test_a_worker_that_dies_while_reading_fails_the_run_and_is_reported(pipeline):
    module = risky("fatal")
    seen = collect_diagnostics(module)
    with pytest.raises(PassFailure, match=r"the engine ended its worker.*@g"):
        run_pipeline(pipeline, module, "process")
    assert "@g" in seen[0].message


def test_reading_does_not_count_towards_a_timeout():
    module = run_pipeline("symbol-dce", risky("slow"), "process", task_timeout=0.2)
    assert len(children(module)) == 3


def test_a_timeout_needs_processes():
    with pytest.raises(ValueError, match="needs processes"):
        PassManager(executor="thread", task_timeout=1)


def test_a_dropped_manager_leaves_nothing():
    manager = PassManager.parse("builtin.module(func.func(cse))", executor="process", jobs=2)
    manager.run(parse(functions(4)))
    assert len(multiprocessing.active_children()) == 2
    del manager
    assert multiprocessing.active_children() == []


@linux_only
def test_resources_and_settings_stay_flat_over_1000_runs(executor):
    def census():
        held = threading.active_count(), len(os.listdir("/proc/self/fd"))
        settings = gc.get_threshold(), gc.isenabled(), sys.getrecursionlimit(), sys.stdout
        return held, len(multiprocessing.active_children()), settings

    text = "func.func @a() { return } func.func @b() { return }"
    run_pipeline("func.func(cse)", parse(text), executor)
    before = census()
    with PassManager.parse("builtin.module(func.func(cse))", executor=executor, jobs=2) as manager:
        manager.run(parse(text))
        warm = census()
        for _ in range(1000):
            manager.run(parse(text, lazy=True))
        assert census() == warm
    assert census() == before


def session_members(session):
    members = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/stat") as file:
                fields = file.read().rpartition(")")[2].split()
        except OSError:
            continue
        if int(fields[3]) == session and fields[0] != "Z":
            members.append(pid)
    return members


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@linux_only
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_everything_quietly(executor, ending, tmp_path):
    source, calls, output = tmp_path / "in.mlir", tmp_path / "calls", tmp_path / "out.mlir"
    source.write_text(functions(2))
    output.write_text("earlier")
    pipeline = f"builtin.module(func.func(ledger{{path={calls}}},misbehave{{how=hang on=f0,f1}}))"
    command = [*NESTPASS_OPT, source, "-p", pipeline, "-o", output, f"--executor={executor}", "-j2"]
    with subprocess.Popen(
        [*command, f"--load-pass-plugin={PLUGINS / 'probes.py'}"],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: calls.exists() and "run" in calls.read_text())
        process.send_signal(ending)
        wait_until(lambda: not session_members(process.pid))
        assert (process.wait(), process.stderr.read()) == (-ending, b"")
    assert output.read_text() == "earlier"


def test_a_traceback_leaves_out_what_the_caller_is_handling(executor):
    module = parse(functions(2))
    try:
        raise OSError("the caller's own")
    except OSError:
        with pytest.raises(PassFailure) as failure:
            run_pipeline("func.func(misbehave{how=raise on=f1})", module, executor)
    assert "no such thing" in str(failure.value) and "caller" not in str(failure.value)

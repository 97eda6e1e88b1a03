"""Workers among the other processes and the limits of a machine."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys

import pytest
from support import NESTPASS_OPT, children, functions, parse, run, run_pipeline
from test_faults import session_members, wait_until

from nestpass.engine import PassFailure, PassManager, register_pass
from nestpass.engine.executors import cores, processes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks, and reads /proc")


@register_pass
def die_with_a_child(op, state):
    import ctypes

    library = ctypes.PyDLL(None)  # Python's own fork would run its handlers
    if (library.fork if op.symbol_name == "f0" else os.fork)() == 0:
        library.sleep(600)
    os._exit(3)


@pytest.mark.parametrize("start", [0, 1])
def test_a_death_is_noticed_while_the_workers_child_lives_on(start):
    with pytest.raises(PassFailure, match="exited with status 3"):
        run_pipeline("func.func(die-with-a-child)", parse(functions(1, start)), "process")


BUSY = """
import ctypes, pathlib, subprocess
from nestpass.engine import register_pass

@register_pass
def busy(op, state):
    subprocess.Popen(["sleep", "600"])
    pathlib.Path(__file__).with_name(op.symbol_name).touch()
    ctypes.PyDLL(None).sleep(600)  # with the GIL
"""


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_programs_and_busy_workers_end_with_the_command(ending, tmp_path):
    (tmp_path / "busy.py").write_text(BUSY)
    (tmp_path / "in.mlir").write_text(functions(2))
    flags = ["--load-pass-plugin=busy.py", "--executor=process", "-j2"]
    with subprocess.Popen(
        [*NESTPASS_OPT, "in.mlir", "-p", "builtin.module(func.func(busy))", *flags],
        cwd=tmp_path,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_until(lambda: (tmp_path / "f0").exists() and (tmp_path / "f1").exists())
            # Ctrl-C reaches the whole group, and `kill -9` the command alone.
            (os.killpg if ending == signal.SIGINT else os.kill)(process.pid, ending)
            wait_until(lambda: not session_members(process.pid))
        finally:
            for pid in session_members(process.pid):
                os.kill(int(pid), signal.SIGKILL)


FORKING = """
import os, sys
from nestpass.engine import PassManager
from nestpass.ir import Context

manager = PassManager.parse("builtin.module(func.func(cse))", executor="process", jobs=2)
def work():
    manager.run(Context().parse("func.func @a() { return } func.func @b() { return }"))
    print("done", flush=True)

work()
workers = set(__import__("multiprocessing").active_children())
if os.fork() == 0:
    work()
    sys.exit()
os.wait()
work()
print(all(each.is_alive() for each in workers))
"""


def test_a_manager_works_on_both_sides_of_a_fork():
    result = run([sys.executable, "-c", FORKING])
    assert (result.stdout, result.stderr) == ("done\ndone\ndone\nTrue\n", "")


@pytest.mark.parametrize("descriptors", [8, 16])
def test_a_run_goes_on_with_the_workers_that_can_start(descriptors):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors, descriptors))

    command = [*NESTPASS_OPT, "-p", "builtin.module(func.func(cse))"]
    result = run([*command, "--executor=process", "-j16"], functions(40), preexec_fn=limit)
    assert (result.stdout, result.stderr) == (run(command, functions(40)).stdout, "")


def test_no_more_workers_start_than_can_be_waited_on(monkeypatch):
    monkeypatch.setattr(processes, "_MOST_WORKERS", 3)
    with PassManager.parse("builtin.module(func.func(cse))", executor="process", jobs=9) as manager:
        manager.run(parse(functions(40)))
        assert len(multiprocessing.active_children()) == 3


@pytest.mark.parametrize(
    "member, files, expected",
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/a/b", {"a/cpu.max": "300000 100000", "a/b/cpu.max": "max 100000"}, 3),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("3:cpu:/x", {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_the_default_job_count_keeps_to_a_cpu_quota(member, files, expected, tmp_path, monkeypatch):
    for name, text in (files | {"membership": member}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(cores, "_GROUPS", str(tmp_path))
    monkeypatch.setattr(cores, "_MEMBERSHIP", str(tmp_path / "membership"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(64)))
    assert PassManager().jobs == expected


@register_pass
def count_objects(op, state):
    litter = [[] for _ in range(1000)]
    litter.append(litter)
    op.attributes["probe.objects"] = len(gc.get_objects())


def test_a_warm_worker_collects_its_garbage():
    counts = []
    pipeline = "builtin.module(func.func(canonicalize,count-objects))"
    with PassManager.parse(pipeline, executor="process", jobs=1) as manager:
        for _ in range(150):
            module = parse(functions(1), lazy=True)
            manager.run(module)
            counts.append(children(module)[0].attributes["probe.objects"].value)
    assert max(counts) - counts[0] < 50_000


TERMINAL = """
import fcntl, subprocess, sys, termios
from nestpass.engine import PassManager, register_pass
from nestpass.ir import Context

@register_pass
def set_terminal(op, state):
    subprocess.run(["stty", "sane"], stdin=sys.__stderr__, check=True)

fcntl.ioctl(2, termios.TIOCSCTTY, 0)
pipeline = "builtin.module(func.func(set-terminal))"
manager = PassManager.parse(pipeline, executor="process", task_timeout=10)
manager.run(Context().parse("func.func @f() { return }"))
"""


def test_a_program_that_uses_the_terminal_does_not_stop_its_worker():
    ours, theirs = os.openpty()
    with open(ours), open(theirs):
        command = [sys.executable, "-c", TERMINAL]
        assert subprocess.run(command, stderr=theirs, start_new_session=True).returncode == 0

"""What the cluster tests do as a client. Each function returns what its test looks at."""

import asyncio
import contextlib
import io
import itertools
import multiprocessing
import os
import signal
import sys
import threading
import time
from pathlib import Path

import dask
import probes
import psutil
from distributed import Client
from support import ROOT, children, functions, parse

from nestpass.engine import ClusterError, Pass, PassFailure, PassManager, register_pass
from nestpass.engine.executors import cluster
from nestpass.instrument import IRPrinter, Statistics

sys.path.append(str(ROOT / "tests" / "stress"))

import stress

PATIENCE = 100  # seconds; only a fault uses them up


@contextlib.contextmanager
def connected(address):
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=PATIENCE)
        yield client


def observe(pipeline, text, **settings):
    """All that a run prints, dumps and counts, and its result."""
    out, statistics = io.StringIO(), Statistics()
    with (
        PassManager.parse(f"builtin.module({pipeline})", **settings) as manager,
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(out),
    ):
        manager.add_instrumentation(IRPrinter(after="cse"))
        manager.add_instrumentation(statistics)
        try:
            manager.compile(parse(text, lazy=True), out)
        except PassFailure as failure:
            print(failure)
    return out.getvalue() + statistics.report()


def random_runs(address, seeds):
    """The seeds whose run differs from the serial one, and why any adaptor stayed here."""
    from loguru import logger

    log = []
    logger.remove()
    logger.add(log.append, format="{message}")
    with connected(address) as client:
        differing = [
            case.seed
            for case in map(stress.Case, seeds)
            if case.serial()
            != case.observe("dask", case.lazy, scheduler=client, shuffle=case.shuffle, verbose=True)
        ]
    return differing, [str(each) for each in log]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)


@register_pass
class Meet(Pass):
    """Wait until all four threads of the cluster have come."""

    folder: str = ""

    def run(self, op, state):
        Path(self.folder, probes.whoami()).touch()
        wait_until(lambda: len(os.listdir(self.folder)) == 4)


def stamps(address, folder):
    module = parse(functions(48), lazy=True)
    with connected(address) as client:
        # Dask is free to keep short tasks on one worker, so deal the batches out in turn.
        submit, workers = client.submit, itertools.cycle(client.nthreads())
        client.submit = lambda function, *given, **options: submit(
            function, *given, workers=next(workers) if given else None, **options
        )
        pipeline = f"builtin.module(func.func(meet{{folder={folder}}},stamp))"
        with PassManager.parse(pipeline, scheduler=client) as manager:
            manager.run(module)
        status, pids = client.status, set(client.run(os.getpid).values())
    names = ("probe.worker", "probe.copy")
    return status, pids, {tuple(op.attributes[x].value for x in names) for op in children(module)}


@register_pass
class Linger(Pass):
    """The first time that it meets @f30, say which process it is in, and wait to be killed."""

    path: str = ""

    def run(self, op, state):
        if op.symbol_name == "f30" and not os.path.exists(self.path):
            Path(self.path).write_text(f"{os.getpid()}\n")
            time.sleep(PATIENCE)


def run_with_a_kill(address, folder):
    """The result when a worker is killed in mid-run, and the serial one."""
    note = Path(folder, "pid")

    def kill():
        wait_until(lambda: note.exists() and note.read_text().endswith("\n"))
        os.kill(int(note.read_text()), signal.SIGKILL)

    pipeline, text = f"func.func(say,cse,linger{{path={note}}})", functions(60)
    with connected(address) as client:
        before = set(client.run(os.getpid).values())
        threading.Thread(target=kill, daemon=True).start()
        result = observe(pipeline, text, scheduler=address)
    return result, observe(pipeline, text, executor="serial"), int(note.read_text()) in before


def run_with_a_killer(address):
    with connected(address) as client:
        pipeline = "func.func(say,misbehave{how=SIGKILL on=f17})"
        return observe(pipeline, functions(40), scheduler=client)


def run_a_local_class(address):
    source = (each for each in "a generator")

    class Local(Pass):
        def run(self, op, state):
            assert source
            op.attributes["probe.worker"] = probes.whoami()

    module = parse(functions(3))
    with PassManager(scheduler=address) as manager:
        manager.nest("func.func").add(Local())
        manager.run(module)
    return {op.attributes["probe.worker"].value for op in children(module)}, probes.whoami()


def error_of(address, version=None, patience=PATIENCE):
    real = cluster.version
    cluster.version = lambda name: version or real(name)
    try:
        with dask.config.set({"distributed.comm.timeouts.connect": patience}):
            observe("func.func(cse)", functions(2), scheduler=address)
    except ClusterError as error:
        return str(error)
    finally:
        cluster.version = real


def local_cluster():
    """The result, the addresses that were listened on, and the workers left after `close`."""
    out, me = io.StringIO(), psutil.Process()
    with PassManager.parse("builtin.module(func.func(stamp))", executor="dask", jobs=1) as manager:
        manager.compile(parse(functions(2), lazy=True), out)
        family = [me, *me.children(recursive=True)]
        sockets = [each for process in family for each in process.net_connections()]
    pid = int(out.getvalue().split('probe.worker = "')[1].partition(".")[0])
    hosts = {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}
    wait_until(lambda: not psutil.pid_exists(pid))
    return pid in [each.pid for each in family[1:]], hosts, psutil.pid_exists(pid)


def with_slow_downloads(address):
    """The result when every download outlasts the coordinator's polling."""
    with connected(address) as client:
        gather = client._gather

        async def slowly(*arguments, **options):
            await asyncio.sleep(cluster._POLL * 1.5)
            return await gather(*arguments, **options)

        client._gather = slowly
        result = observe("func.func(cse)", functions(2), scheduler=client)
    return result == observe("func.func(cse)", functions(2), executor="serial")


def error_with_another_python(address):
    with connected(address) as client:
        versions = client.get_versions()
        for each in versions["workers"].values():
            each["host"]["python"] = "3.7.1.final.0"
        client.get_versions = lambda: versions
        client.submit = None  # nothing may be sent
        return error_of(client)


@register_pass
def use_multiprocessing(op, state):
    child = multiprocessing.get_context("spawn").Process(target=abs, args=(1,))
    child.start()
    child.join()
    print("child", child.exitcode)


def with_a_child_process(address):
    return observe("func.func(use-multiprocessing)", functions(1), scheduler=address)

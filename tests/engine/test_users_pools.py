"""A `concurrent.futures.Executor` of the user's as the executor."""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import probes
import pytest
from support import children, functions, parse, run, run_pipeline

from nestpass.engine import PassFailure, PassManager


def process_pool():
    return ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))


@pytest.fixture(params=[ThreadPoolExecutor, process_pool])
def pool(request):
    with request.param() as made:
        yield made


def test_it_gives_the_serial_result_and_stays_open(pool, capsys, tmp_path):
    pipeline = "func.func(say,cse,call-runtime),symbol-dce,func.func(recast{on=f3})"
    expected = str(run_pipeline(pipeline, parse(functions(40)), "serial")), capsys.readouterr()
    for lazy in (True, False):
        module = run_pipeline(pipeline, parse(functions(40), lazy=lazy), pool)
        assert (str(module), capsys.readouterr()) == expected
    module = run_pipeline("func.func(stamp)", parse(functions(8)), pool)
    workers = [op.attributes["probe.worker"].value for op in children(module)]
    assert probes.whoami() not in workers[1:]
    for number in range(3):
        (tmp_path / f"{number}.mlir").write_text(functions(number + 1))
    with PassManager.parse("builtin.module(func.func(cse))", executor=pool) as manager:
        files = manager.compile_files([tmp_path], tmp_path / "out")
    assert [len(children(parse(open(each.output).read()))) for each in files] == [1, 2, 3]
    assert pool.submit(abs, -1).result() == 1


def test_a_broken_pool_fails_the_run():
    with process_pool() as pool, pytest.raises(PassFailure, match=r"lost its pool.*BrokenProcess"):
        run_pipeline("func.func(misbehave{how=exit on=f2})", parse(functions(4)), pool)


def test_a_pool_that_is_shut_down_fails_the_run():
    pool = ThreadPoolExecutor()
    pool.shutdown()
    with pytest.raises(PassFailure, match="after shutdown"):
        run_pipeline("func.func(cse)", parse(functions(2)), pool)


def test_it_cannot_time_tasks_out():
    with ThreadPoolExecutor() as pool, pytest.raises(ValueError, match="cannot be stopped"):
        PassManager(executor=pool, task_timeout=1)
    with pytest.raises(ValueError, match=r"or a concurrent.futures.Executor"):
        PassManager(executor=ThreadPoolExecutor)


SCRIPT = """
import os, multiprocessing
from concurrent.futures import ProcessPoolExecutor
from nestpass.engine import PassManager
from nestpass.ir import Context

def where(op, state):
    print(os.getpid() != int(os.environ["COORDINATOR"]))

if __name__ == "__main__":
    os.environ["COORDINATOR"] = str(os.getpid())
    with {pool} as pool:
        manager = PassManager(executor=pool)
        manager.nest("func.func").add(where)
        manager.run(Context().parse("func.func private @a() func.func private @b()"))
        pool.submit(print, "its own", flush=True).result()
"""


@pytest.mark.parametrize("how", ["fork", "spawn", "loky"])
def test_a_scripts_own_pass_runs_in_its_pool(how, tmp_path):
    made = f"ProcessPoolExecutor(2, multiprocessing.get_context('{how}'))"
    if how == "loky":
        pytest.importorskip("loky")
        made = "__import__('loky').get_reusable_executor(2)"
    elif how == "fork" and not hasattr(os, "fork"):
        pytest.skip("there is no fork")
    (tmp_path / "script.py").write_text(SCRIPT.format(pool=made))
    result = run([sys.executable, "-u", tmp_path / "script.py"])
    assert result.stdout == "True\nTrue\nits own\n", result.stderr

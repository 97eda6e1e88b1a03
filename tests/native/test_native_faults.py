"""A fake tool shows who is called with what, and what happens when the tool goes wrong."""

import io
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from native_runs import calls_of, compiled, tidy_module
from support import NESTPASS_OPT, nestpass_opt, run

from nestpass.engine import NativeTool, PassManager, PipelineError
from nestpass.instrument import Reproducer, Statistics

ONE_BAD = tidy_module(200, [137])


@pytest.mark.parametrize(
    ("name", "end", "said", "executor"),
    [
        ("crash", "crashed with SIGSEGV", "the pass fell over", "process"),
        ("crash", "crashed with SIGSEGV", "the pass fell over", "auto"),
        ("garble", "printed something that is not IR", "lorem ipsum", "thread"),
        ("hang", "timed out after 1.5 s", "", "process"),
    ],
)
def test_a_fault_names_the_function_and_the_pass(fake, name, end, said, executor):
    timeout = 1.5 if name == "hang" else None
    pipeline = f"func.func(idle,{name},count)"
    ran = compiled(fake, pipeline, ONE_BAD, executor=executor, task_timeout=timeout)
    assert ran.output is None and said in ran.said
    assert ran.said.startswith(
        f"<stdin>:413:3: error: '{fake}' {end} in pass '{name}' on 'func.func' @f137\n"
        "  func.func @f137() {\n"
    )
    reproducer = Path(re.search(r"reproducer generated at `(.*)`", ran.said)[1]).read_text()
    assert re.findall(r"@\w+", reproducer) == ["@f137"]
    assert f'pipeline: "builtin.module(func.func({name}))"' in reproducer


def test_the_reproducer_of_a_crash_goes_where_it_is_asked_for_and_replays(fake, tmp_path):
    path = tmp_path / "crash.mlir"
    ran = compiled(fake, "func.func(crash)", ONE_BAD, hooks=[Reproducer(path)])
    assert ran.said.count("reproducer generated") == 1 and str(path) in ran.said
    again = nestpass_opt(f"--native={fake}", "--run-reproducer", path)
    assert again.returncode == 1 and "in pass 'crash' on 'func.func' @f137" in again.stderr


def test_a_shard_that_is_too_large_for_memory_is_split(fake):
    text = tidy_module(40)
    assert compiled(fake, "func.func(starve)", text) == (text + "\n", "")


def test_adjacent_passes_make_one_call_and_each_function_is_in_one(fake):
    compiled(fake, "func.func(idle,count),func.func(idle)", tidy_module(20))
    calls = calls_of(fake)
    assert 1 < len(calls) <= 4
    assert sorted(name for call in calls for name in call) == sorted(f"f{n}" for n in range(20))


def test_a_small_input_goes_whole_under_auto_as_does_a_pass_that_is_not_listed(fake):
    compiled(fake, "func.func(idle)", tidy_module(20), executor="auto")
    compiled(fake, "idle", tidy_module(20))
    assert [len(call) for call in calls_of(fake)] == [20, 20]
    compiled(NativeTool(fake, per_child=["idle"]), "idle", tidy_module(20))
    assert max(len(call) for call in calls_of(fake)) < 20


def test_check_finds_a_pass_that_is_wrongly_listed(fake):
    tool, text = NativeTool(fake, per_child=["idle", "peek"]), tidy_module(4, [2])
    assert compiled(tool, "idle", text, check=True) == (text + "\n", "")
    ran = compiled(tool, "peek", text, check=True)
    assert ran.output is None and "another result on 'func.func' @f2 in a shard" in ran.said


def test_diagnostics_come_in_order_with_the_users_lines_also_from_the_cache(
    fake, executor, tmp_path
):
    for above, runs in ((0, True), (0, False), (2, True)):
        text = "\n" * above + tidy_module(9, [1, 4, 8])
        ran = compiled(fake, "func.func(remark)", text, executor=executor, cache_dir=tmp_path)
        assert ran.said == "".join(
            f"<stdin>:{line + above}:5: remark: this is bad\n    return {{bad}}\n    ^\n"
            for line in (6, 15, 27)
        )
        assert bool(calls_of(fake)) == runs


def test_fail_fast_keeps_the_first_error(fake):
    text = tidy_module(9, [1, 4])
    assert compiled(fake, "func.func(refuse)", text).said.count("error") == 2
    assert compiled(fake, "func.func(refuse)", text, fail_fast=True).said.count("error") == 1


def test_what_a_pass_prints_is_about_the_whole_module_and_stays_out_of_the_output(fake, capsys):
    text = tidy_module(6)
    assert compiled(fake, "func.func(chat)", text).output == text + "\n"
    assert capsys.readouterr().out == "6 functions\n"


def test_statistics_are_the_tools(fake):
    statistics = Statistics()
    assert compiled(fake, "func.func(count)", tidy_module(6), hooks=[statistics]).said == ""
    assert statistics.totals() == {"Counter": {"bodies": 6}}


def test_the_cache_runs_what_was_edited_and_all_for_another_tool_or_options(fake, tmp_path):
    def seen(pipeline, text):
        assert compiled(fake, pipeline, text, cache_dir=tmp_path).output == text + "\n"
        return sorted(name for call in calls_of(fake) for name in call)

    assert len(seen("func.func(idle)", tidy_module(8))) == 8
    assert seen("func.func(idle)", tidy_module(8, [3])) == ["f3"]
    assert len(seen("func.func(idle{x=1})", tidy_module(8))) == 8
    fake.write_text(fake.read_text() + "# rebuilt\n")
    assert len(seen("func.func(idle)", tidy_module(8))) == 8


def test_what_a_tool_has_is_remembered_until_it_changes(fake):
    fake.write_text(
        fake.read_text().replace("rows = ", "open(__file__ + '.asked', 'a').write('x'); rows = ", 1)
    )
    assert NativeTool(fake).has_pass("idle") and not NativeTool(fake).has_pass("busy")
    assert Path(f"{fake}.asked").read_text() == "x"
    fake.write_text(fake.read_text().replace('"idle"', '"busy"'))
    assert NativeTool(fake).has_pass("busy")


def test_a_tool_that_is_missing_or_is_something_else(tmp_path):
    with pytest.raises(
        PipelineError, match="cannot run the native tool 'no-such-opt': it is not on"
    ):
        PassManager(native="no-such-opt")
    with pytest.raises(PipelineError, match="is not a tool like mlir-opt"):
        PassManager(native="true")


def test_a_tool_that_prints_what_we_cannot_read(fake):
    text = "module {\n  func.func @f() {\n    return of the future\n  }\n}\n"
    result = nestpass_opt(f"--native={fake}", "--nestpass.cse", text=text)
    assert result.returncode == 1 and f"cannot read what '{fake}' prints" in result.stderr


def test_options_reach_no_shell(fake, tmp_path):
    pipeline = f"func.func(idle{{x=$(touch${{IFS}}{tmp_path}/made);}})"
    assert compiled(fake, pipeline, tidy_module(2)).output
    assert not (tmp_path / "made").exists()


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="needs Linux")
@pytest.mark.parametrize(
    ("executor", "ending"),
    [("thread", signal.SIGINT), ("process", signal.SIGKILL), ("auto", signal.SIGTERM)],
)
def test_no_tool_outlives_the_run(fake, tmp_path, executor, ending):
    (tmp_path / "in.mlir").write_text(tidy_module(4, range(4)))
    flags = [
        f"--native={fake}",
        f"--executor={executor}",
        "-j2",
        "-p=builtin.module(func.func(hang))",
    ]
    log = fake.with_name("calls")
    with subprocess.Popen(
        [*NESTPASS_OPT, *flags, tmp_path / "in.mlir"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        while command.poll() is None and not (log.exists() and log.read_text()):
            time.sleep(0.02)
        command.send_signal(ending)
    assert command.returncode == -ending
    for row in log.read_text().splitlines():
        wait_for_the_end_of(row.split()[0])


def wait_for_the_end_of(pid):
    for _ in range(500):
        if run(["ps", "-o", "stat=", "-p", pid]).stdout.strip()[:1] in ("", "Z"):
            return
        time.sleep(0.02)
    pytest.fail(f"process {pid} still runs")


def test_a_small_file_takes_one_call(fake, tmp_path):
    path = tmp_path / "in.mlir"
    path.write_text(tidy_module(2, [1]))
    result = nestpass_opt(f"--native={fake}", "-j2", "--remark", path)
    assert f"{path}:6:5: remark" in result.stderr and len(calls_of(fake)) == 1
    nestpass_opt(f"--native={fake}", "-j2", "-p=builtin.module(func.func(idle,count))", path)
    assert len(calls_of(fake)) == 1
    tool, file = NativeTool(fake), io.StringIO()
    tool.anticipate(str(path), ["--peek"])
    with PassManager(native=tool, implicit_nesting=True, jobs=2) as manager:
        manager.add("idle").compile_text(path.read_text(), file, filename=str(path))
    assert file.getvalue() == path.read_text() + "\n"


def test_auto_shards_a_large_module_unless_its_functions_are_tiny_or_one_is_most_of_it(fake):
    def calls(text):
        assert compiled(fake, "cse", text, executor="auto").output == text + "\n"
        return len(calls_of(fake))

    long = "return {a = " + "1" * 200_000 + "}"
    assert calls(tidy_module(20).replace("return", long)) > 1
    assert calls(tidy_module(20).replace("return", long * 20, 1)) == 1
    assert calls(tidy_module(15_000)) == 1
    assert calls(tidy_module(20).replace("return", "return {a = [" + "@f1, " * 40_000 + "]}")) == 1

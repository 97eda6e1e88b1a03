import os
import re
import subprocess
import sys

import pytest
from support import NESTPASS_OPT, PLUGINS, functions, nestpass_opt, run

PROBES = f"--load-pass-plugin={PLUGINS / 'probes.py'}"
EXPECTING = "// expected-remark @below {{at f1}}\n"
TEXTS = {
    "a.mlir": f"{EXPECTING}{functions(1, 1)}// -----\n// expected-error @below {{{{op}}}}\nbad\n",
    "b.mlir": functions(2),
    "c.mlir": "ML\udcefR",
    "d.mlir": EXPECTING + functions(1, 1),
}
FLAGS = [
    PROBES,
    "--pass-pipeline=builtin.module(func.func(say,cse))",
    "--split-input-file",
    "--verify-diagnostics",
    "--mlir-print-ir-after=cse",
    "--mlir-pass-statistics",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for name, text in TEXTS.items():
        (folder / name).write_text(text, errors="surrogateescape")
    return folder


@pytest.fixture(scope="module")
def single_runs(folder):
    return [nestpass_opt(name, "-o", f"{name}.alone", *FLAGS, cwd=folder) for name in TEXTS]


@pytest.mark.parametrize("where", ["--executor=serial", "--executor=thread", "--executor=process"])
def test_a_batch_says_what_single_runs_say(where, folder, single_runs, tmp_path):
    result = nestpass_opt(*TEXTS, "--output-dir", tmp_path, where, "-j2", *FLAGS, cwd=folder)
    summary = "nestpass-opt: 2 of 4 files compiled; 2 failed: b.mlir, c.mlir\n"
    assert result.returncode == 1
    assert result.stdout == "".join(each.stdout for each in single_runs)
    assert result.stderr == "".join(each.stderr for each in single_runs) + summary
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        path.stem: path.read_text() for path in folder.glob("*.alone")
    }


def test_files_that_share_a_log_run_in_order(folder, tmp_path):
    flags = ["--cse", f"--log-actions-to={tmp_path / 'log'}", "--executor=process", "-v"]
    result = nestpass_opt("b.mlir", "d.mlir", "--output-dir", tmp_path, *flags, cwd=folder)
    assert result.returncode == 0
    assert "one at a time" in result.stderr and "--log-actions-to needs" in result.stderr
    assert result.stderr.endswith("nestpass-opt: 2 of 2 files compiled\n")
    assert (tmp_path / "log").read_text().count("completed `pass-execution`") == 2


@pytest.mark.parametrize(
    "words, problem",
    [
        ("a.mlir b.mlir", "for several, give --output-dir"),
        ("a.mlir --output-dir=out -o x", "cannot be used with --output-dir"),
        ("--output-dir=out", "needs input files"),
        ("a.mlir --output-dir=.", "would replace input 'a.mlir'"),
        ("a.mlir --output-dir=b.mlir", "it is not a directory"),
        ("a.mlir --scheduler=unused --executor=thread", "is for the dask executor"),
    ],
)
def test_misuse_is_one_line(words, problem, folder):
    result = nestpass_opt(*words.split(), cwd=folder)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert problem in result.stderr


def test_a_missing_extra_is_named():
    script = "import sys; sys.modules['distributed'] = None; from nestpass.cli import main; main()"
    result = run([sys.executable, "-c", script, "--executor=dask"])
    assert result.returncode == 1
    assert result.stderr.endswith("needs the extra: pip install 'nestpass[cluster]'\n")


WATCHER = """
import sys, threading, time
from nestpass.engine import register_pass

@register_pass
def slow(op, state):
    time.sleep(0.3)

@register_pass
def census(op, state):
    print("census", "tqdm" in sys.modules, threading.active_count())
"""


def on_a_terminal(command, folder):
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    shown = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, cwd=folder):
        os.close(theirs)
        try:
            while data := os.read(ours, 4096):
                shown += data
        except OSError:
            pass  # how Linux says that the other end has closed
    os.close(ours)
    return shown.decode()


@pytest.mark.parametrize("inputs", ["large.mlir -o large.out", "in --output-dir=out"])
def test_long_work_shows_a_bar_on_a_terminal(inputs, tmp_path):
    (tmp_path / "watcher.py").write_text(WATCHER)
    (tmp_path / "large.mlir").write_text(functions(5))
    (tmp_path / "in").mkdir()
    for number in range(5):
        (tmp_path / "in" / f"{number}.mlir").write_text(functions(1))
    flags = ["--load-pass-plugin=watcher.py", "-p=builtin.module(func.func(slow),census)", "-j1"]
    shown = on_a_terminal([*NESTPASS_OPT, *inputs.split(), *flags], tmp_path)
    assert re.search(r"nestpass-opt: +\d+%\|", shown)
    screen = [row.rpartition("\r")[2] for row in shown.split("\r\n")]
    assert "census True 1" in screen and not any("%|" in row for row in screen)


def test_a_pipe_never_gets_a_bar(tmp_path):
    (tmp_path / "watcher.py").write_text(WATCHER)
    flags = ["--load-pass-plugin=watcher.py", "-p=builtin.module(func.func(slow),census)", "-j1"]
    result = nestpass_opt(*flags, "-o=out", text=functions(5), cwd=tmp_path)
    assert (result.stdout, result.stderr) == ("census False 1\n", "")

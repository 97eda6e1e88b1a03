"""The command among closed streams, Ctrl-C, and the settings of the libraries that it uses."""

import os
import signal
import sys

import pytest
from support import NESTPASS_OPT, PLUGINS, functions, nestpass_opt, run

pytestmark = pytest.mark.skipif(os.name != "posix", reason="closes streams through `sh`")
SAY = [f"--load-pass-plugin={PLUGINS / 'probes.py'}", "-p=builtin.module(func.func(say))"]


def closing(streams, command, folder):
    (folder / "in.mlir").write_text(functions(2))
    return run(["sh", "-c", f'"$@" {streams}', "sh", *command], cwd=folder)


@pytest.mark.parametrize(
    "streams, executor", [(">&-", "serial"), ("2>&-", "thread"), ("<&- >&- 2>&-", "process")]
)
def test_a_closed_stream_that_is_not_needed_does_no_harm(streams, executor, tmp_path):
    command = [*NESTPASS_OPT, "in.mlir", "-o=out", "-j2", f"--executor={executor}", *SAY]
    result = closing(streams, command, tmp_path)
    assert result.returncode == 0 and "Traceback" not in result.stderr
    written = (tmp_path / "out").read_text()
    assert written.startswith("module {") and "at f0" not in written


@pytest.mark.parametrize(
    "streams, input, message",
    [(">&-", "in.mlir", "cannot write standard output"), ("<&-", "-", "standard input")],
)
def test_a_closed_stream_that_is_needed_is_an_error(streams, input, message, tmp_path):
    result = closing(streams, [*NESTPASS_OPT, input], tmp_path)
    assert result.returncode == 1
    assert message in result.stderr and result.stderr.count("\n") == 1


def test_passes_may_print_in_a_host_without_standard_output(tmp_path):
    script = """if True:
        import sys
        from nestpass.engine import PassManager
        from nestpass.ir import Context
        manager = PassManager("builtin.module", executor="thread", jobs=2)
        manager.nest("func.func").add(lambda op, state: print("hello", flush=True))
        manager.run(Context().parse(open("in.mlir").read()))
        assert sys.stdout is None"""
    result = closing(">&-", [sys.executable, "-c", script], tmp_path)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("package", ["nestpass.cli", "nestpass.cli.reduce"])
def test_ctrl_c_during_the_imports_is_quiet(package):
    script = f"""if True:
        import os, signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupt(event, arguments):
            if event == "import" and arguments[0].startswith(("nestpass.ir", "nestpass.engine")):
                os.kill(os.getpid(), signal.SIGINT)
        sys.addaudithook(interrupt)
        from {package} import main
        main(["--help"])"""
    result = run([sys.executable, "-c", script])
    assert (result.returncode, result.stderr) == (-signal.SIGINT, "")


def test_the_bar_can_be_disabled_from_the_environment():
    script = """if True:
        from nestpass.cli import progress
        progress._DELAY = 0
        with progress.Progress() as show:
            show(0.25), show(0.5)"""
    result = run([sys.executable, "-c", script], env=os.environ | {"TQDM_DISABLE": "1"})
    assert (result.returncode, result.stderr) == (0, "")


def test_verbose_keeps_a_plugins_sinks(tmp_path):
    (tmp_path / "logs.py").write_text(
        "from loguru import logger\nfrom nestpass.engine import register_pass\n"
        "logger.add('mine.log', format='{message}')\n"
        "@register_pass\ndef note(op, state):\n    logger.info('noted')\n"
    )
    result = nestpass_opt("-v", "--load-pass-plugin=logs.py", "--note", cwd=tmp_path)
    assert "noted\n" in (tmp_path / "mine.log").read_text()
    assert result.stderr.count("noted") == 1


def test_a_large_input_is_read_ahead_and_workers_are_still_forked(tmp_path):
    path = tmp_path / "in.mlir"
    path.write_text(f"// {'x' * 100}\n" * 170_000 + functions(4))
    script = (
        "import os, sys; from nestpass.cli import main\n"
        "os.register_at_fork(before=lambda: print('fork', file=sys.stderr)); main()"
    )
    words = [path, "--cse", "--executor=process", "-j2", "-o", path]
    result = run([sys.executable, "-c", script, *words])
    assert result.returncode == 0 and ("fork" in result.stderr) == (sys.platform == "linux")
    assert path.read_text() == nestpass_opt("--cse", text=functions(4)).stdout

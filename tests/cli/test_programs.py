"""The user's test programs, and the IR that they are given, do not outlive a killed command."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import functions


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="it looks for the program in /proc")
@pytest.mark.parametrize(("module", "flag"), [("cli.reduce", "--test"), ("cli", "--bisect")])
def test_sigkill_leaves_no_program_and_no_ir(tmp_path, module, flag):
    scratch, started = tmp_path / "scratch", tmp_path / "started"
    scratch.mkdir()
    (tmp_path / "in.mlir").write_text(functions(2))
    words = [sys.executable, "-m", f"nestpass.{module}", "in.mlir", "--cse", "-j1"]
    words.append(f"{flag}=sleep 100 & echo $! >started; wait")
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(words, cwd=tmp_path, env=environment) as command:
        wait_until(lambda: started.exists() and started.read_text())
        assert any(scratch.rglob("*.mlir"))
        command.kill()
    wait_until(lambda: not is_running(int(started.read_text())) and not any(scratch.iterdir()))

"""An output is whole, or the old one; and nothing is left beside it."""

import os
import signal
import stat
import sys

import pytest
from support import nestpass_opt, run
from weighted import model

from nestpass.engine import Translation

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")

INTERRUPTED = """
import os, signal, sys
from nestpass.engine import Translation

def pieces():
    yield bytes(1 << 20)
    print([oct(os.stat(each).st_mode & 0o777) for each in os.listdir()], flush=True)
    signal.raise_signal(int(sys.argv[1]))

if sys.argv[2] == "named":
    del os.O_TMPFILE
signal.signal(signal.SIGINT, signal.SIG_DFL)
file = Translation("-", "out.mlir")
file.writelines([pieces()])
file.save()
"""


@pytest.mark.parametrize("kind", ["named", "unnamed"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_writing(tmp_path, number, kind):
    output = tmp_path / "out.mlir"
    output.write_text("old")
    output.chmod(0o600)
    result = run([sys.executable, "-c", INTERRUPTED, int(number), kind], cwd=tmp_path)
    assert result.returncode == -number
    assert result.stdout.count("0o600") == result.stdout.count("0o") > 0
    assert os.listdir(tmp_path) == ["out.mlir"] and output.read_text() == "old"


def test_an_output_keeps_its_mode(tmp_path):
    output = tmp_path / "out.mlir"
    output.touch()
    output.chmod(0o640)
    file = Translation("-", str(output))
    file.write("new")
    file.save()
    assert (output.read_text(), stat.S_IMODE(output.stat().st_mode)) == ("new", 0o640)


def test_the_output_may_be_the_input(tmp_path):
    path = tmp_path / "model.mlir"
    path.write_text(model())
    assert nestpass_opt(path, "--cse", "-o", path).returncode == 0
    assert path.read_text() == model() + "\n"


def test_running_out_of_memory_is_one_line(tmp_path):
    import resource

    path = tmp_path / "huge.mlir"
    with path.open("wb") as file:
        file.truncate(8 << 30)
    limit = (4 << 30, 4 << 30)
    result = nestpass_opt(path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit))
    assert (result.returncode, result.stderr) == (1, "nestpass-opt: error: out of memory\n")

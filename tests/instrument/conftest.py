from typing import NamedTuple

import pytest
from support import PLUGINS

from nestpass.cli import command, flags
from nestpass.cli.arguments import Arguments
from nestpass.engine import load_plugin


class Result(NamedTuple):
    ok: bool
    out: str
    err: str


@pytest.fixture(autouse=True, scope="package")
def plugins():
    for name in ("mlir_test_passes.py", "probes.py"):
        load_plugin(PLUGINS / name)


@pytest.fixture
def opt(tmp_path, monkeypatch, capfd):
    """Run the command in this process, on `in.mlir` in an empty folder. Bad flags raise."""
    monkeypatch.chdir(tmp_path)

    def run(text, pipeline, *words, executor="serial", jobs=2):
        (tmp_path / "in.mlir").write_text(text, encoding="utf-8")
        words = ["in.mlir", f"--executor={executor}", f"-j{jobs}", *words]
        if pipeline is not None:
            words.append(f"--pass-pipeline=builtin.module({pipeline})")
        capfd.readouterr()
        return Result(command._run(Arguments(flags.ALL, words)), *capfd.readouterr())

    return run

import sys
from pathlib import Path

import pytest
from support import forget_registrations, llvm_tool

from nestpass.engine.native.driver import Driver


@pytest.fixture(autouse=True)
def private_memory(tmp_path_factory, monkeypatch):
    """What is learned about tools stays out of the user's home."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "memory"))
    monkeypatch.delenv("NESTPASS_NATIVE", raising=False)


@pytest.fixture(autouse=True)
def without_other_tests_plugins(monkeypatch):
    """Their names would go before the tools' own."""
    forget_registrations(monkeypatch, "test_native", "native_runs", "probes")


@pytest.fixture
def whole_calls(monkeypatch):
    """Fills with the reasons for giving up on shards, after which a run proves nothing of joins."""
    seen, run_whole = [], Driver._run_whole
    monkeypatch.setattr(Driver, "_run_whole", lambda *x: seen.append(x[-1]) or run_whole(*x))
    return seen


@pytest.fixture
def sharded(monkeypatch):
    """Fills with the names of the passes whose shards have been joined."""
    seen, run_shards = [], Driver._run_shards

    def note(driver, call, *others):
        run_shards(driver, call, *others)
        seen.extend(step.name for step in call.steps)

    monkeypatch.setattr(Driver, "_run_shards", note)
    return seen


@pytest.fixture
def real():
    return llvm_tool("mlir-opt")


@pytest.fixture
def fake(tmp_path, monkeypatch):
    """The path of a fake tool. Its calls are listed in `calls` beside it."""
    path = tmp_path / "fake-opt"
    path.write_text(
        f"#!{sys.executable} -SI\n" + Path(__file__).with_name("fake_opt.py").read_text()
    )
    path.chmod(0o755)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return path

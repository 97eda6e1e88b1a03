from pathlib import Path

import pytest
from support import llvm_tool, run


@pytest.fixture
def execute():
    """Run the `@main` of a module in the `llvm` dialect, and return what it prints."""
    runner = llvm_tool("mlir-runner")
    library = Path(runner).resolve().parent.parent / "lib" / "libmlir_c_runner_utils.so"

    def output(text, result="i64"):
        done = run([runner, f"--entry-point-result={result}", f"--shared-libs={library}"], text)
        return done.stdout if done.returncode == 0 else f"failed: {done.stdout}{done.stderr}"

    return output

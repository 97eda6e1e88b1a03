"""Runs the `RUN:` lines of the `.mlir` files in this folder, as LLVM's `lit` would.

It needs only pytest, `filecheck` and bash, so it can be copied beside any such files.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent
FILES = sorted(FOLDER.rglob("*.mlir"))
TOOLS = {
    "nestpass-opt": [sys.executable, "-m", "nestpass.cli"],
    "FileCheck": [sys.executable, "-m", "filecheck"],
}
# As with LLVM's `not`, a crash or a missing command is not the failure that a test expects.
NOT = 'not() { "$@"; local status=$?; [ $status -gt 0 ] && [ $status -lt 126 ]; }'


def commands(path, scratch):
    """Each `RUN:` line, with its continuations joined and `%s` and the like filled in."""
    paths = {"s": path, "S": path.parent, "p": path.parent, "t": scratch / path.stem}
    values = {name: shlex.quote(str(each)) for name, each in paths.items()} | {"%": "%"}
    lines = re.findall(r"\bRUN:(.*)", path.read_text(encoding="utf-8"))
    script = "\n".join(line.strip() for line in lines).replace("\\\n", " ")
    return re.sub("%([sSpt%])", lambda match: values[match[1]], script).splitlines()


def run_file(path, scratch, tools=TOOLS):
    functions = [f'{name}() {{ {shlex.join(words)} "$@"; }}' for name, words in tools.items()]
    found = commands(path, scratch)
    if not found:
        pytest.fail(f"{path} has no RUN: line", pytrace=False)
    for command in found:
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", "\n".join([*functions, NOT, command])],
            cwd=scratch,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        if result.returncode:
            output = result.stdout + result.stderr
            pytest.fail(f"{command}\nexit status {result.returncode}\n{output}", pytrace=False)


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(FOLDER)))
def test_file(path, tmp_path):
    run_file(path, tmp_path)

"""What the tests of bytecode share."""

import subprocess
from pathlib import Path

from support import NESTPASS_OPT, llvm_tool

from nestpass.ir import PrintOptions

EXACT = PrintOptions(generic=True, debug_info=True)
SHOWN = ["--mlir-print-op-generic", "--mlir-print-debuginfo"]
SAMPLE = Path(__file__).with_name("sample.mlir").read_text(encoding="utf-8")


def run_bytes(command, given):
    data = given.encode() if isinstance(given, str) else given
    return subprocess.run([str(word) for word in command], input=data, capture_output=True)


def output_of(command, given):
    done = run_bytes(command, given)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def mlir_opt(given, *flags):
    tool = [llvm_tool("mlir-opt"), "--mlir-disable-threading", "--allow-unregistered-dialect"]
    return output_of([*tool, *flags], given)


def ours(given, *flags):
    return output_of([*NESTPASS_OPT, "--allow-unregistered-dialect", *flags], given)

"""What the tests share: parsing, our command, and the reference tools."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from nestpass.ir import Context

ROOT = Path(__file__).parent.parent
PLUGINS = ROOT / "tests" / "plugins"
NESTPASS_OPT = [sys.executable, "-m", "nestpass.cli"]


def parse(text, **options):
    return Context(allow_unregistered_dialects=True).parse(text, "input.mlir", **options)


def run(command, text="", **options):
    words = [str(word) for word in command]
    return subprocess.run(words, input=text, capture_output=True, encoding="utf-8", **options)


def nestpass_opt(*arguments, text="", **options):
    return run([*NESTPASS_OPT, *arguments], text, **options)


def llvm_tool(name):
    """The path of one of LLVM 22's tools. The test is skipped where it is missing."""
    folder = os.environ.get("LLVM_BIN")
    found = shutil.which(name, path=folder) if folder else shutil.which(f"{name}-22")
    return found or pytest.skip(f"{name} 22 is not installed (mlir-22-tools, or set LLVM_BIN)")


def mlir_opt(*arguments, text=""):
    return run([llvm_tool("mlir-opt"), "--mlir-disable-threading", *arguments], text)

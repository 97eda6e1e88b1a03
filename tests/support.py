"""What the tests share: parsing, our command, and the reference tools."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from nestpass.ir import Context, Operation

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


def functions(count, start=0):
    """Functions @f0, @f1, ... of different sizes, each with repeats for `cse` to find."""
    rows = []
    for number in range(start, start + count):
        repeats = [f"  %r{i} = arith.addi %a, %a : i32\n" for i in range(2 + number * 7 % 5)]
        rows.append(
            f"func.func @f{number}(%a: i32) -> i32 {{\n{''.join(repeats)}"
            "  %m = arith.muli %r0, %r1 : i32\n  return %m : i32\n}\n"
        )
    return "".join(rows)


def children(op):
    return op.regions[0].blocks[0].operations


def collect_diagnostics(op):
    """A list that fills with the diagnostics of the operation's context."""
    seen = []
    op.context.add_diagnostic_handler(seen.append)
    return seen


def run_pipeline(pipeline, op, executor, jobs=2, **settings):
    """Run `builtin.module(pipeline)` on `op`, and return `op`."""
    from nestpass.engine import PassManager

    text = f"builtin.module({pipeline})"
    with PassManager.parse(text, executor=executor, jobs=jobs, **settings) as manager:
        manager.run(op)
    return op


@contextmanager
def spawning():
    """While another thread lives, workers are spawned instead of forked."""
    done = threading.Event()
    thread = threading.Thread(target=done.wait)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def count_steps(work):
    """How many lines of Python `work()` runs. Compiled code shows none, so there this skips."""
    if not sys.modules[Operation.__module__].__file__.endswith(".py"):
        pytest.skip("steps can be counted only in an interpreted build")
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(previous)
    return count


def forget_registrations(monkeypatch, *kept):
    """For one test, hide other tests' dialects and rules, and all passes but these modules'."""
    from nestpass.engine.pipeline import registry
    from nestpass.engine.stages import spread
    from nestpass.engine.user_code import description
    from nestpass.ir.core import context

    for name, each in list(registry._REGISTERED.items()):
        if not each.source.__module__.startswith(("nestpass.", *kept)):
            monkeypatch.delitem(registry._REGISTERED, name)
    for name in list(context._FOR_NEW_CONTEXTS):
        monkeypatch.delitem(context._FOR_NEW_CONTEXTS, name)
    monkeypatch.setattr(registry, "_PLUGINS", {})
    for module in (description, spread):
        monkeypatch.setattr(module, "rule_registry", lambda: None)

"""`load_plugin` on a file that has been edited."""

import sys

import pytest
from support import run

PLUGIN = """
from nestpass.engine import register_fold, register_pass

@register_pass
def speak(op, state):
    print("{word}")

{more}
"""

FOLD = "register_fold('arith.muli')(lambda op, constants: op.operands[0])"

SCRIPT = """
import pathlib
from nestpass.engine import PassManager, load_plugin
from nestpass.ir import Context

TEXT = "func.func @f(%a: i8, %b: i8) -> i8 {{ %0 = arith.muli %a, %b : i8 return %0 : i8 }}"
plugin, manager = pathlib.Path("mine.py"), PassManager(executor="{executor}")
for source in {sources!r}:
    plugin.write_text(source)
    load_plugin(plugin)
    manager.clear()
    manager.add("func.func(speak,canonicalize)")
    module = Context().parse(TEXT)
    manager.run(module)
    print("muli" in str(module))
"""


def test_the_new_code_takes_the_place_of_the_old(executor, tmp_path):
    versions = [("one", FOLD), ("two", FOLD), ("two", FOLD), ("six", "")]
    sources = [PLUGIN.format(word=word, more=more) for word, more in versions]
    script = SCRIPT.format(executor=executor, sources=sources)
    result = run([sys.executable, "-c", script], cwd=tmp_path)
    expected = ["one", "False", "two", "False", "two", "False", "six", "True"]
    assert result.stdout.split() == expected, result.stderr


PRELUDE = """
import multiprocessing, pathlib
from concurrent.futures import ProcessPoolExecutor
from nestpass.engine import PassManager, PipelineError, load_plugin, register_pass
from nestpass.ir import Context

def load(word, more=""):
    pathlib.Path("mine.py").write_text(PLUGIN.format(word=word, more=more))
    load_plugin("mine.py")

def run(manager):
    manager.run(Context().parse("func.func @f() { return }"))

def speaker(**settings):
    return PassManager.parse("builtin.module(func.func(speak))", **settings)
"""

EDIT_UNDONE = """
load("one")
try:
    load("two", "missing")
except PipelineError:
    load("one")
run(speaker())
"""

FORKED_POOL = """
with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
    load("one")
    run(speaker(executor=pool))
    load("two")
    run(speaker(executor=pool))
    pathlib.Path("mine.py").write_text(PLUGIN.format(word="never loaded", more=""))
    run(speaker(executor=pool))
"""

NAMED_BY_A_PASS = """
manager = PassManager(executor="serial").add(lambda op, state: state.run_pipeline("speak"))
for word in ("one", "two"):
    load(word)
    run(manager)
"""


@pytest.mark.parametrize(
    "script, expected",
    [(EDIT_UNDONE, "one"), (FORKED_POOL, "one two two"), (NAMED_BY_A_PASS, "one two")],
    ids=["edit-undone", "forked-pool", "named-by-a-pass"],
)
def test_what_runs_is_what_was_loaded_last(script, expected, tmp_path):
    if script is FORKED_POOL and sys.platform != "linux":
        pytest.skip("forks")
    result = run([sys.executable, "-c", f"PLUGIN = {PLUGIN!r}{PRELUDE}{script}"], cwd=tmp_path)
    assert result.stdout.split() == expected.split(), result.stderr

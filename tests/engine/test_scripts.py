"""What a script or notebook defines and registers holds in workers, forked or spawned."""

import sys

import pytest
from support import run

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks"),
    pytest.mark.parametrize("has_threads", [False, True], ids=["forked", "spawned"]),
]

START = """
import os, sys, threading, time
from nestpass.engine import *
from nestpass.instrument import Instrumentation
from nestpass.ir import *
from nestpass.ir import traits
print("script starts")
if sys.argv[1] == "True":
    threading.Thread(target=time.sleep, args=(600,), daemon=True).start()
HOME = os.getpid()
manager = PassManager(executor="process", jobs=1, verbose=True)

def where(op, state):
    print("here" if os.getpid() == HOME else "away")

def apply(*passes):
    module = Context().parse(
        "func.func @f(%a: i32) -> i32 { %0 = arith.muli %a, %a : i32  return %0 : i32 }"
    )
    manager.clear()
    nested = manager.nest("func.func")
    for each in (*passes, where):
        nested.add(each)
    manager.run(module)
    print(module.regions[0].blocks[0].first_op.regions[0].blocks[0].first_op.name)
"""
FOLD = """
from nestpass.engine import register_fold
register_fold("arith.muli")(lambda op, constants: op.operands[0])
"""
PASS = """
from nestpass.engine import register_pass
@register_pass
def greet(op, state):
    print("hello")
"""
BY_NAME = "def by_name(op, state): state.run_pipeline('greet', op)\napply(by_name)\n"


@pytest.fixture
def script(tmp_path, has_threads):
    def run_script(text, library=""):
        (tmp_path / "library.py").write_text(library)
        (tmp_path / "script.py").write_text(START + text)
        result = run([sys.executable, tmp_path / "script.py", has_threads])
        assert result.returncode == 0, result.stderr
        first, *rest = result.stdout.splitlines()
        assert first == "script starts"
        return " ".join(rest), result.stderr

    return run_script


def test_a_pass_runs_in_a_worker_as_last_defined(script):
    text = """
for word in ("old", "new"):
    exec(f"class Say(Pass):\\n  n: int = 1\\n  def run(self, op, state): print('{word}', self.n)")
    apply(Say(n=2))
"""
    assert script(text)[0] == "old 2 away arith.muli new 2 away arith.muli"


def test_patterns_analyses_and_instruments_go_with_it(script):
    text = """
from nestpass.ir.traits import COMMUTATIVE
class Size:
    def __init__(self, op):
        self.count = sum(each.has_trait(COMMUTATIVE) for each in op.walk())
@pattern("arith.muli")
def drop(op, rewriter):
    rewriter.replace(op, op.operands[0])
def rewrite(op, state):
    print(state.analysis(Size).count)
    apply_patterns_greedily(op, [drop])
class Count(Instrumentation):
    calls = 0
    def before_pass(self, run):
        self.calls += 1
    def split(self):
        return Count()
    def merge(self, twin):
        self.calls += twin.calls
manager.add_instrumentation(count := Count())
apply(rewrite)
print(count.calls)
"""
    assert script(text)[0] == "1 away func.return 3"


def test_a_pass_that_cannot_be_sent_runs_here_and_says_why(script, has_threads):
    text = "LOCK = threading.Lock()\ndef hold(op, state): LOCK.locked()\napply(hold)"
    output, log = script(text)
    assert output == f"{'here' if has_threads else 'away'} arith.muli"
    assert ("move it from the script to a module" in log) == has_threads


def test_a_fold_of_an_imported_module_holds_in_warm_workers(script):
    text = "apply('canonicalize')\nimport library\napply('canonicalize')"
    assert script(text, FOLD)[0] == "away arith.muli away func.return"


def test_a_fold_of_the_script_holds(script, has_threads):
    output, log = script(FOLD + "apply('cse')\napply('canonicalize')")
    where = "here" if has_threads else "away"
    assert output == f"{where} arith.muli {where} func.return"
    assert ("runs in this process" in log) == has_threads


def test_a_dynamic_pipeline_finds_a_pass_by_name(script, has_threads):
    assert script("import library\n" + BY_NAME, PASS)[0] == "hello away arith.muli"
    assert script(PASS + BY_NAME)[0] == f"hello {'here' if has_threads else 'away'} arith.muli"


def test_no_stock_rule_is_taken_for_the_users(script):
    text = """
from nestpass.engine.rewriting import registry
for dialect in registry._STOCK:
    registry.folds_of(dialect + ".any")
print(len(registry._FOLDS) > 50, registry.user_rules())
"""
    assert script(text)[0] == "True {}"

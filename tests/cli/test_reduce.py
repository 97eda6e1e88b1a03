"""`nestpass-reduce`: the search in this process, and the command on small inputs."""

import os
import shlex
import sys

import pytest
from support import PLUGINS, functions, nestpass_opt, parse, run

from nestpass.cli.reduce.cases import Nest, case_of, opened
from nestpass.cli.reduce.search import Search
from nestpass.ir import PrintOptions

PROBES = f"--load-pass-plugin={PLUGINS / 'probes.py'}"
PIPELINE = Nest("builtin.module", (Nest("func.func", ("a", "b")), "c", Nest("any", ("d",))))
TANGLE = """
memref.global "private" constant @table : memref<i32> = dense<3>
func.func private @helper(%x: i32) -> i32 { return %x : i32 }
module @inner { func.func @f() { return } }
func.func @main() { %c = arith.constant 1 : i32
  %r = call @culprit(%c) : (i32) -> i32
  return }
func.func @culprit(%x: i32) -> i32 attributes {t.note} {
  %g = memref.get_global @table : memref<i32>
  %v = memref.load %g[] : memref<i32>
  %c = arith.cmpi slt, %v, %x : i32
  cf.cond_br %c, ^pick, ^end(%x : i32)
^pick:
  cf.switch %v : i32, [default: ^end(%v : i32), 1: ^loop, 2: ^end(%x : i32)]
^loop:
  %sum = scf.for %i = %x to %v step %x iter_args(%a = %v) -> i32 : i32 {
    %r = scf.if %c -> i32 {
      scf.yield %a : i32
    } else {
      %h = func.call @helper(%a) : (i32) -> i32
      %between = arith.addi %h, %i : i32
      %d = arith.divsi %between, %v : i32
      scf.yield %d : i32
    }
    scf.yield %r : i32
  }
  cf.br ^end(%sum : i32)
^end(%result: i32):
  return %result : i32
}
"""


def reduced(text, fails, jobs=2, line=0):
    options = PrintOptions()
    with opened(text) as module:
        search = Search(case_of(module, PIPELINE, options), fails, lambda *_: None, options, jobs)
    search.run(line)
    search.close()
    return search


def names(text):
    return [op.name.partition(".")[2] for op in parse(text).walk()]


def divides_a_call(case):
    def depends(value):
        op = value.defining_op
        return op is not None and (op.name == "func.call" or any(map(depends, op.operands)))

    divisions = [op for op in parse(case.text).walk() if op.name == "arith.divsi"]
    return "b" in str(case.pipeline)[15:] and any(depends(op.operands[0]) for op in divisions)


def test_only_what_the_failure_needs_is_left():
    best = reduced(functions(20) + TANGLE, divides_a_call).best
    assert names(best.text) == ["module", "func", "func", "call", "divsi", "return"]
    assert str(best.pipeline) == "builtin.module(func.func(b))"
    assert "t.note" not in best.text
    assert best == reduced(functions(20) + TANGLE, divides_a_call, jobs=1).best


def test_one_function_of_many_is_found_in_few_tries():
    search = reduced(functions(256), lambda case: "@f201(" in case.text, jobs=1)
    assert names(search.best.text) == ["module", "func", "return"]
    assert search.tries < 30


def test_the_function_that_an_error_points_at_is_tried_first():
    text, tried = str(parse(functions(64))), []
    line = text[: text.index("return", text.index("@f41("))].count("\n") + 1
    reduced(text, lambda case: tried.append(case.text) or "@f41(" in case.text, 1, line)
    assert tried[0].count("func.func") == 1 and "@f41(" in tried[0]


def test_unknown_operations_shrink_too():
    text = """
    "t.function"() <{sym_name = "f"}> ({
    ^bb0(%x: i32):
      %a = "t.one"(%x) : (i32) -> i64
      "t.holder"() ({ %b = "t.bad"(%a) : (i64) -> f32
                      "t.end"(%b) : (f32) -> () }) : () -> ()
      "t.fork"()[^l, ^r] : () -> ()
    ^l: "t.return"() : () -> ()
    ^r: "t.return"() : () -> ()
    }) : () -> ()"""
    best = reduced(text, lambda case: "t.bad" in case.text).best
    assert len(names(best.text)) == 5 and "t.holder" not in best.text


@pytest.fixture
def reduce(tmp_path, tmp_path_factory):
    # Each try is a new Python, which should not compile every module again.
    cache = {"PYTHONPYCACHEPREFIX": str(tmp_path_factory.getbasetemp() / "bytecode")}
    env = os.environ | cache | {"PYTHONDONTWRITEBYTECODE": ""}

    def command(text, *words):
        (tmp_path / "in.mlir").write_text(text)
        words = [sys.executable, "-m", "nestpass.cli.reduce", "in.mlir", "-j2", *words]
        return run(words, cwd=tmp_path, env=env)

    return command


@pytest.mark.parametrize("how", ["raise", "SIGKILL"])
def test_the_command_keeps_the_same_failure(reduce, how, tmp_path):
    # Without the first failure, the second would take its place.
    pipeline = f"builtin.module(func.func(misbehave{{how={how} on=f2}}),test-pass-failure)"
    plugins = [PROBES, f"--load-pass-plugin={PLUGINS / 'mlir_test_passes.py'}"]
    result = reduce(functions(4), "-p", pipeline, *plugins, "-o", "out.mlir")
    assert result.returncode == 0, result.stderr
    text = (tmp_path / "out.mlir").read_text()
    assert names(text) == ["module", "func", "return"] and "@f2" in text
    replay = shlex.split(result.stderr.splitlines()[-1])
    assert "test-pass-failure" not in replay[-1]
    assert nestpass_opt(*replay[1:], cwd=tmp_path).returncode == (1 if how == "raise" else -9)


@pytest.mark.parametrize("test", ["grep -q arith.muli", "! grep -q arith.muli"])
def test_a_test_judges_the_output_with_either_status(reduce, test):
    result = reduce(functions(1), "--test", test)
    assert names(result.stdout) == ["module", "func", "muli", "return"]


@pytest.mark.parametrize(
    "text, words, message",
    [
        (functions(1), [], "give the passes that fail"),
        (functions(1), ["--cse"], "does not fail on this input"),
        (functions(1), ["--test=true"], "on an empty module too"),
        (functions(1), ["--cse", "-o=in.mlir"], "it is the input"),
        (functions(1), ["--cze"], "did you mean 'cse'"),
        ("func.func @f() { %0 }", ["--cse"], "in.mlir:1:"),
    ],
)
def test_a_reduction_that_cannot_work_says_why(reduce, text, words, message):
    result = reduce(text, *words)
    assert result.returncode == 1 and message in result.stderr and not result.stdout

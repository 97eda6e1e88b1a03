"""`--bisect`, on a rewrite that is wrong on purpose."""

import os

import pytest
from support import functions

from nestpass.cli.arguments import UsageError
from nestpass.engine import Pass, apply_patterns_greedily, pattern, register_pass

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the commands need `sh`")


@pattern("arith.andi")
def and_of_equals(op, rewriter):
    if op.operands[0] is op.operands[1]:
        rewriter.replace(op, op.operands[0])


@pattern("arith.ori")
def or_is_xor(op, rewriter):
    rewriter.replace_with(op, "arith.xori", op.operands)


@register_pass
class HastyRewrites(Pass):
    def run(self, op, state):
        apply_patterns_greedily(op, [and_of_equals, or_is_xor], state)


def function(name, last):
    return f"""func.func @{name}(%a: i32, %b: i32) -> i32 {{
  %0 = arith.andi %a, %a : i32
  %1 = arith.{last} %0, %b : i32
  return %1 : i32
}}
"""


MODULE = function("a", "addi") + function("b", "ori") + function("c", "ori") + functions(3)
PIPELINE = "func.func(cse,hasty-rewrites,canonicalize)"


def test_the_wrong_rewrite_is_named_with_its_diff(opt, executor, tmp_path):
    result = opt(MODULE, PIPELINE, "--bisect=! grep xori", "-o=bad.mlir", executor=executor)
    lines = result.out.splitlines()
    assert result.ok and lines[1] == "  pass 'hasty-rewrites' on 'func.func' @b at in.mlir:6:1"
    assert "or_is_xor" in lines[2] and lines[2].endswith("'arith.ori' in @b at in.mlir:8:8")
    assert [line.split()[3] for line in lines if line[:1] in ("+", "-")] == [
        "arith.ori",
        "arith.xori",
    ]
    assert "the command exited with 1" in result.out
    assert (tmp_path / "bad.mlir").read_text().count("xori") == 1


def test_a_plain_command_gets_the_path_and_a_pass_is_an_action_too(opt, tmp_path):
    (tmp_path / "my check").write_text('#!/bin/sh\ntest -s "$NESTPASS_INPUT" && grep -q @dead "$1"')
    (tmp_path / "my check").chmod(0o755)
    text = "func.func private @dead() { return }"
    result = opt(text, "func.func(cse),symbol-dce,cse", "--bisect='./my check'")
    assert "  pass 'symbol-dce' on 'builtin.module'" in result.out
    assert "\n-  func.func private @dead() {" in result.out


def test_a_failing_pipeline_is_bisected_too(opt):
    result = opt(MODULE, "func.func(cse,misbehave{how=invalid on=c})", "--bisect=true")
    assert "pass 'misbehave' on 'func.func' @c" in result.out
    assert "After it, the passes fail:" in result.out


@pytest.mark.parametrize(
    "words, message",
    [
        (["--bisect=true"], "accepts the output of the whole pipeline"),
        (["--bisect=false"], "before any pass has run, the command exited with 1"),
        (["--bisect=./absent"], "cannot run './absent'"),
        (["--bisect=cat | ./absent"], "absent.* (not found|No such file)"),
        (["--bisect="], "needs a command"),
        (["--bisect=grep 'a"], "no closing quotation"),
        (["--bisect=true", "--split-input-file"], "cannot be used with --split-input-file"),
    ],
)
def test_a_search_that_cannot_work_says_why(opt, words, message):
    with pytest.raises(UsageError, match=message):
        opt(MODULE, "cse", *words)


def test_bad_input_gets_its_own_errors(opt):
    result = opt("func.func @f() { %0 }", "cse", "--bisect=true")
    assert not result.ok and "in.mlir:1:" in result.err

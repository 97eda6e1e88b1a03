"""All the instruments at once: one output, none for bad input, and one line for bad flags."""

import os
import re

import pytest
from support import functions, nestpass_opt

from nestpass.cli.arguments import UsageError

MODULE = functions(5) + f"module @m5 {{\n{functions(3, 6)}}}\n"
PIPELINE = "func.func(say,cse),builtin.module(func.func(cse,say))"


@pytest.mark.parametrize("counter", [[], ["--mlir-debug-counter=pass-execution-count=9"]])
def test_fifty_parallel_runs_give_one_output(opt, counter):
    words = ["--mlir-print-ir-after-all", "--mlir-pass-statistics", "--mlir-print-debug-counter"]
    words += ["--log-actions-to=-", *counter]

    def output(*more, **where):
        ok, out, err = opt(MODULE, PIPELINE, *words, *more, **where)
        return ok, re.sub(r"\[thread [\w-]+\]", "", out), err

    expected = output()
    assert all(x in expected[2] for x in ("IR Dump After CSE", "remark: at f2", "num-cse'd"))
    for seed in range(50):
        executor = "process" if seed % 5 == 0 else "thread"
        assert output(f"--shuffle={seed}", executor=executor, jobs=2 + seed % 3) == expected


EVERYTHING = """
    --mlir-print-ir-before-all --mlir-print-ir-after-all --mlir-timing --mlir-pass-statistics
    --log-actions-to=- --profile-actions-to=- --mlir-generate-reproducer=generated
    --mlir-pass-pipeline-crash-reproducer=crash --mlir-print-debug-counter
""".split()


@pytest.mark.parametrize(
    "more",
    [
        ["--mlir-print-ir-tree-dir=tree", "--mlir-pass-pipeline-local-reproducer"],
        ["--mlir-print-ir-module-scope", "--mlir-debug-counter=pass-execution-count=3"],
    ],
)
@pytest.mark.parametrize(
    "fault", ["module { func.func @bad() { arith.oops } }", "#unused = array<i8: 999>\n"]
)
def test_bad_input_gives_its_errors_alone(opt, executor, more, fault):
    pipeline = "func.func(say,misbehave{on=f1})"
    expected = opt(MODULE + fault, pipeline, "--mlir-disable-threading")
    assert expected.err.count("error:") == 1
    assert opt(MODULE + fault, pipeline, *EVERYTHING, *more, executor=executor) == expected
    assert os.listdir() == ["in.mlir"]


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("--mlir-print-ir-after=cze", "'cze' is not the name of a pass; did you mean 'cse'"),
        ("--mlir-print-ir-before=func.func(cse)", "is not the name of a pass"),
        ("--forbid-after=cse", "takes PASS:DIALECT or PASS:OP, not 'cse'"),
        ("--mlir-timing-display=table", "takes one of tree, list"),
        ("--mlir-debug-counter=tag", "TAG-skip=N or TAG-count=N, not 'tag'"),
        ("--mlir-debug-counter=tag-skip=x", "not 'tag-skip=x'"),
        ("--mlir-debug-counter=tag-stop=1", "not 'tag-stop=1'"),
        ("--log-actions-to=- --log-mlir-actions-filter=a:b", r"FILE\[:LINE\[:COLUMN]], not 'a:b'"),
        ("--log-actions-to=no/log", "cannot write 'no/log': No such file"),
        ("--log-actions-to=./in.mlir", "cannot write './in.mlir': it is an input"),
        ("--profile-actions-to=.", "cannot write '.': Is a directory"),
    ],
)
def test_bad_flags(opt, words, problem):
    with pytest.raises(UsageError, match=problem):
        opt(MODULE, "cse", *words.split())


@pytest.mark.parametrize(
    "words",
    [
        "--mlir-print-ir-after-all --mlir-print-ir-tree-dir=in.mlir/tree",
        "--mlir-generate-reproducer=in.mlir/r",
        "--mlir-pass-pipeline-crash-reproducer=in.mlir/r --forbid-after=cse:func.func",
    ],
)
def test_an_unwritable_file_is_one_error(opt, executor, words):
    result = opt(MODULE, "func.func(cse)", *words.split(), executor=executor)
    assert (result.ok, result.out, result.err.count("cannot write")) == (False, "", 1)
    assert re.search(r"error: cannot write 'in.mlir/.*': Not a directory\n$", result.err)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("flag", ["--log-actions-to", "--profile-actions-to"])
def test_a_full_disk_is_one_line_and_status_one(flag):
    result = nestpass_opt("--cse", f"{flag}=/dev/full", text=MODULE)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "error: cannot write '/dev/full': No space left on device" in result.stderr

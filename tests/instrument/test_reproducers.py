"""Writing reproducers on every executor, and replaying them."""

import re
from pathlib import Path

import pytest
from support import PLUGINS, functions, mlir_opt, nestpass_opt, parse

from nestpass.cli.arguments import UsageError
from nestpass.engine import PassFailure, PassManager
from nestpass.engine.executors import processes
from nestpass.instrument import Reproducer, take_reproducer_settings

CRASH = "--mlir-pass-pipeline-crash-reproducer=r.mlir"
LOCAL = "--mlir-pass-pipeline-local-reproducer"
GENERATE = "--mlir-generate-reproducer=r.mlir"

MODULE = """
memref.global "private" constant @table : memref<2xi32> = dense_resource<blob>
memref.global "private" @unused : memref<2xi32>
func.func @callee(%x: i32) -> i32 {
  %0 = call @far(%x) : (i32) -> i32
  return %0 : i32
}
func.func @far(%x: i32) -> i32 { return %x : i32 }
func.func @first(%x: i32) -> i32 attributes {test.uses = @library::@inner} {
  %dead = arith.addi %x, %x : i32
  %t = memref.get_global @table : memref<2xi32>
  memref.copy %t, %t : memref<2xi32> to memref<2xi32>
  %0 = call @callee(%x) : (i32) -> i32
  %1 = call @first(%0) : (i32) -> i32
  return %1 : i32
}
func.func @second() { return }
module @library attributes {test.flag} {
  func.func @other() { return }
  func.func @helper() { return }
  func.func @inner() {
    call @helper() : () -> ()
    return
  }
}
{-# dialect_resources: { builtin: { blob: "0x040000000100000002000000" } } #-}
"""


def written(opt, text, pipeline, *words):
    """The one file and the one set of errors that all executors give."""
    found = set()
    for executor in ("serial", "thread", "process"):
        Path("r.mlir").unlink(missing_ok=True)
        result = opt(text, pipeline, *words, executor=executor)
        assert not result.ok
        found.add((Path("r.mlir").read_text(), result.err))
    (only,) = found
    return only


def replay(*words):
    plugins = [f"--load-pass-plugin={PLUGINS / x}.py" for x in ("probes", "mlir_test_passes")]
    return nestpass_opt("r.mlir", "--run-reproducer", *plugins, *words)


def first_error(text):
    return re.search("error: (.*)", text)[1]


def pipeline_of(text):
    return take_reproducer_settings(parse(text)).pipeline


@pytest.mark.parametrize("words", [[CRASH], [CRASH, LOCAL], [GENERATE]], ids=lambda x: x[-1][7:25])
@pytest.mark.parametrize("how", ["fail", "raise", "invalid"])
def test_a_reproducer_replays_to_the_same_failure(opt, words, how):
    pipeline = f"func.func(cse,misbehave{{how={how} on=second,first}})"
    text, errors = written(opt, MODULE, pipeline, *words)
    assert ("arith.addi" in text) == ("@second" in text) == (LOCAL not in words)
    assert ("reproducer generated at `r.mlir`" in errors) == (CRASH in words)
    again = replay()
    assert again.returncode == 1
    assert first_error(again.stderr) == first_error(errors)


def test_a_local_reproducer_holds_the_anchor_and_what_it_needs(opt):
    pipeline = "func.func(tag-function,cse,misbehave{how=invalid on=second,first})"
    text, errors = written(opt, MODULE, pipeline, CRASH, LOCAL)
    assert "while executing `Misbehave` on 'func.func' operation: @first: reproducer" in errors
    assert [
        line.strip() for line in text.splitlines() if re.match(r" +(func|mod|memref.g)", line)
    ] == [
        "func.func @first(%arg0: i32) -> i32 "
        'attributes {probe.tag = "first", test.uses = @library::@inner} {',
        'memref.global "private" constant @table : memref<2xi32> = dense_resource<blob>',
        "func.func private @callee(i32) -> i32",
        "module @library attributes {test.flag} {",
        "func.func private @inner()",
    ]
    assert 'blob: "0x040000000100000002000000"' in text
    assert (
        pipeline_of(text) == "builtin.module(func.func(misbehave{how=invalid on={second,first}}))"
    )
    assert mlir_opt(text=text).returncode == 0


DYNAMIC = "test-dynamic-pipeline{%s dynamic-pipeline=%s}"
ALL = "callee far first second library other helper inner"


@pytest.mark.parametrize(
    ("pipeline", "kept", "symbols"),
    [
        (
            "builtin.module(cse,func.func(cse,misbehave{on=inner}))",
            "builtin.module(func.func(misbehave{how=fail on={inner}}))",
            "library inner helper",
        ),
        (
            "builtin.module(func.func(cse),test-pass-failure)",
            "builtin.module(test-pass-failure{gen-diagnostics=false})",
            "library other helper inner",
        ),
        ("func.func(cse),test-pass-crash", "test-pass-crash", ALL),
        (
            f"func.func({DYNAMIC % ('op-name=far', 'test-pass-crash')})",
            "func.func(test-pass-crash)",
            "far",
        ),
        (
            f"builtin.module({DYNAMIC % ('', 'func.func(test-pass-crash)')})",
            "builtin.module(func.func(test-pass-crash))",
            "library other",
        ),
        ("inline{default-pipeline=test-pass-crash}", "func.func(test-pass-crash)", None),
        # No pass fails on its own anchor: the module does not verify after the adaptor.
        ("cse,func.func(test-pass-invalid-parent)", "func.func(test-pass-invalid-parent)", ALL),
    ],
)
def test_local_reproducers_of_nested_and_dynamic_pipelines(opt, pipeline, kept, symbols):
    text, _ = written(opt, MODULE, pipeline, CRASH, LOCAL)
    assert pipeline_of(text) == f"builtin.module({kept})"
    found = re.findall(r"(?:func|func private|module) @(\w+)", text)
    assert found == symbols.split() if symbols else len(found) < len(ALL.split())
    assert not opt(text, None, "--run-reproducer").ok


def test_an_llvm_function_is_declared_so_that_mlir_accepts_it(opt):
    text = """llvm.func internal @callee() { llvm.return }
    llvm.func @caller() {
      llvm.call @callee() : () -> ()
      llvm.return
    }"""
    generic = mlir_opt("--mlir-print-op-generic", text=text).stdout
    text, _ = written(opt, generic, "llvm.func(misbehave{on=caller})", CRASH, LOCAL)
    assert re.search(r"llvm.func @callee\(\)[^\n]*[^{]\n", mlir_opt(text=text).stdout)


def test_a_failure_from_an_instrumentation_is_reproduced(opt):
    words = (CRASH, LOCAL, "--forbid-after=cse:memref")
    text, _ = written(opt, MODULE, "func.func(cse,canonicalize)", *words)
    assert pipeline_of(text) == "builtin.module(func.func(cse))"
    assert "arith.addi" in text


@pytest.mark.parametrize(
    ("how", "words"), [("SIGKILL", []), ("exit", [LOCAL]), ("hang", ["--task-timeout=1"])]
)
def test_a_worker_that_dies_leaves_a_reproducer(opt, how, words, monkeypatch):
    def seconds_on_task(worker):
        """Time passes only in the pass that hangs."""
        return 2 if worker.holding() == (2, "misbehave") else 0

    monkeypatch.setattr(processes._Process, "seconds_on_task", seconds_on_task)
    pipeline = f"func.func(cse,misbehave{{how={how} on=f2}})"
    result = opt(functions(4), pipeline, CRASH, *words, executor="process")
    assert "reproducer generated at `r.mlir`" in result.err
    again = opt(Path("r.mlir").read_text(), None, "--run-reproducer", *words, executor="process")
    assert first_error(again.err) == first_error(result.err)


def test_success_writes_no_crash_reproducer(opt, executor):
    assert opt(MODULE, "func.func(cse)", CRASH, LOCAL, executor=executor).ok
    assert not Path("r.mlir").exists()


OPTIONS = 'test-options-pass{list=1,2 string="a b" string-list=x,y enum=one}'


def test_mlir_opt_replays_ours(opt):
    stock = f"inline,sccp,symbol-dce,func.func(canonicalize,cse,{OPTIONS})"
    direct = opt(MODULE, stock, GENERATE, "--mlir-elide-resource-strings-if-larger=1000")
    assert mlir_opt("r.mlir", "--run-reproducer").stdout == direct.out
    for words in ([CRASH], [CRASH, LOCAL]):
        opt(MODULE, f"{stock},func.func(test-pass-failure{{gen-diagnostics}})", *words)
        theirs = mlir_opt("r.mlir", "--run-reproducer")
        assert (theirs.returncode, first_error(theirs.stderr)) == (1, "illegal operation")


def test_we_replay_and_match_those_of_mlir_opt(opt):
    pipeline = "func.func(cse,test-pass-failure{gen-diagnostics})"
    mlir_opt("-p", f"builtin.module({pipeline})", CRASH, text=MODULE)
    theirs, again = Path("r.mlir").read_text(), replay()
    assert (again.returncode, first_error(again.stderr)) == (1, "illegal operation")
    opt(MODULE, pipeline, CRASH, "--mlir-disable-threading")
    assert Path("r.mlir").read_text() == theirs
    mlir_opt("--canonicalize", "--inline", GENERATE, text=MODULE)
    assert replay().stdout == mlir_opt("r.mlir", "--run-reproducer").stdout != ""


def stored(entries):
    return functions(1) + f"{{-# external_resources: {{ mlir_reproducer: {{ {entries} }} }} #-}}"


def test_flags_and_stored_settings(opt):
    text = stored('pipeline: "builtin.module(func.func(tag-function))"')
    assert "mlir_reproducer" in opt(text, None).out
    both = opt(text, None, "--run-reproducer", "--cse").out
    assert ("probe.tag" in both, both.count("addi"), "mlir_reproducer" in both) == (True, 1, False)
    assert "probe.tag" not in opt(text, "cse", "--run-reproducer").out
    assert opt(functions(1), None, "--run-reproducer").ok
    opt(text, "cse", GENERATE, "--verify-each=false")
    settings = take_reproducer_settings(parse(Path("r.mlir").read_text()))
    assert settings == ("builtin.module(cse)", False, False)
    invalid = 'pipeline: "builtin.module(func.func(misbehave{how=invalid on=f0}))", verify_each: '
    assert opt(stored(invalid + "false"), None, "--run-reproducer").ok
    assert not opt(stored(invalid + "true"), None, "--run-reproducer").ok


@pytest.mark.parametrize(
    ("entries", "problem"),
    [
        ("speed: true", "unknown 'mlir_reproducer' resource key 'speed'"),
        ("pipeline: true", "expected string value for key 'pipeline'"),
        ('verify_each: "yes"', "expected 'true' or 'false' value for key 'verify_each'"),
    ],
)
def test_bad_stored_settings(opt, entries, problem):
    with pytest.raises(UsageError, match=problem):
        opt(stored(entries), None, "--run-reproducer")


def test_a_reproducer_serves_many_runs_of_the_library(executor, tmp_path):
    path = tmp_path / "r.mlir"
    pipeline = "any(func.func(misbehave{on=f1,f7}))"
    with PassManager.parse(pipeline, executor=executor, jobs=2) as manager:
        manager.add_instrumentation(Reproducer(path, local=True))
        for start, name in ((0, "f1"), (5, "f7")):
            with pytest.raises(PassFailure, match="reproducer generated"):
                manager.run(parse(functions(4, start)))
            assert re.findall(r"@(\w+)", path.read_text()) == [name]

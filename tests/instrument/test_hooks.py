"""The hooks: their order, failing a pass, and where they run."""

import os
import threading
from collections import Counter

import pytest
from support import NESTPASS_OPT, ROOT, collect_diagnostics, functions, parse, run

from nestpass.engine import PassFailure, PassManager
from nestpass.instrument import Instrumentation, InvariantChecker


def watch(text, pipeline, executor, *hooks):
    module = parse(text, lazy=True)
    errors = collect_diagnostics(module)
    with PassManager.parse(f"builtin.module({pipeline})", executor=executor, jobs=2) as manager:
        for hook in hooks:
            manager.add_instrumentation(hook)
        try:
            manager.run(module)
        except PassFailure:
            return False, module, errors
    return True, module, errors


class Diary(Instrumentation):
    def __init__(self, name="", entries=None):
        self.name = name
        self.entries = [] if entries is None else entries
        self.threads = set()

    def note(self, what):
        self.entries.append(self.name + what)
        self.threads.add((os.getpid(), threading.get_ident()))

    def before_pipeline(self, run):
        self.note(f"({run.kind}")

    def after_pipeline(self, run):
        self.note(f"{run.kind})")

    def before_pass(self, run):
        self.note("(adaptor" if run.is_adaptor else f"({run.name} {run.op.symbol_name}")

    def after_pass(self, run):
        self.note("adaptor)" if run.is_adaptor else f"{run.name})")

    def after_pass_failed(self, run):
        self.note("adaptor!" if run.is_adaptor else f"{run.name}!")

    def before_analysis(self, analysis, op):
        self.note(f"({analysis.__name__}")

    def after_analysis(self, analysis, op):
        self.note(f"{analysis.__name__})")


class SplitDiary(Diary):
    def split(self):
        return type(self)()

    def merge(self, twin):
        self.entries += twin.entries
        self.threads |= twin.threads


@pytest.mark.parametrize("kind", [Diary, SplitDiary])
def test_an_instrumentation_sees_every_call_in_order(executor, kind):
    diary = kind()
    assert watch(functions(9), "func.func(cse)", executor, diary)[0]
    nested = [
        entry
        for i in range(9)
        for entry in ("(nested", f"(cse f{i}", "(Dominance", "Dominance)", "cse)", "nested)")
    ]
    assert diary.entries == ["(top", "(adaptor", *nested, "adaptor)", "top)"]
    assert (len(diary.threads) > 1) == (kind is SplitDiary and executor != "serial")


def test_instrumentations_nest_like_a_stack(executor):
    entries = []
    watch(functions(1), "cse", executor, Diary("a", entries), Diary("b", entries))
    opening = [name + x for x in ("(top", "(cse None", "(Dominance") for name in "ab"]
    assert entries == opening + [name + x for x in ("Dominance)", "cse)", "top)") for name in "ba"]


class Peek(SplitDiary):
    def before_phase(self, phase, op):
        if phase == "parse":
            self.note(str(len(list(op.walk()))))


def test_a_hook_may_read_a_body_that_is_about_to_be_parsed(executor):
    peek = Peek()
    ok, _, remarks = watch(functions(2), "func.func(say)", executor, peek)
    assert ok and [each.message for each in remarks] == ["at f0", "at f1"]
    assert [entry for entry in peek.entries if entry.isdigit()] == ["5", "7"]


class Gate(SplitDiary):
    def __init__(self, fails_in):
        super().__init__()
        self.fails_in = fails_in

    def split(self):
        return Gate(self.fails_in)

    def before_pass(self, run):
        super().before_pass(run)
        if "before" in self.fails_in and not run.is_adaptor:
            run.fail()

    def after_pass(self, run):
        super().after_pass(run)
        if "after" in self.fails_in and not run.is_adaptor:
            run.fail()


@pytest.mark.parametrize("pipeline", ["tag-function", "func.func(tag-function)"])
@pytest.mark.parametrize(
    ("fails_in", "expected"),
    [
        ("", (True, 1, 1, 0, True)),
        ("before", (False, 1, 0, 1, False)),
        ("before after", (False, 1, 0, 1, False)),
        ("after", (True, 1, 1, 0, False)),
    ],
)
def test_an_instrumentation_fails_a_pass(executor, pipeline, fails_in, expected):
    gate = Gate(fails_in)
    ok, module, _ = watch(functions(1), pipeline, executor, gate)
    calls = Counter(entry.split()[0] for entry in gate.entries)
    counts = [calls[x] for x in ("(tag-function", "tag-function)", "tag-function!")]
    assert ("probe.tag" in str(module), *counts, ok) == expected


BRANCHES = """func.func @plain() { return }
func.func @branches(%c: i1) {
  scf.if %c { "acme.effect"() : () -> () }
  return
}"""


@pytest.mark.parametrize(
    ("after", "forbid", "holds"),
    [
        ("cse", "scf", False),
        ("cse", ["cf", "scf.if"], False),
        ("cse", ["scf.for", "sc"], True),
        ("convert-scf-to-cf", "scf", True),
    ],
)
def test_the_invariant_checker(executor, after, forbid, holds):
    checker = InvariantChecker(after, forbid)
    ok, _, errors = watch(BRANCHES, "func.func(cse,convert-scf-to-cf)", executor, checker)
    expected = [(3, "'scf.if' op must not remain after pass 'cse'")]
    assert ok == holds
    assert [(x.location.line, x.message) for x in errors] == ([] if holds else expected)


def test_the_invariant_flag(opt):
    words = ("--allow-unregistered-dialect", "--forbid-after=cse:memref,cse:scf")
    result = opt(BRANCHES, "func.func(cse)", *words)
    assert not result.ok
    assert result.err.startswith("in.mlir:3:3: error: 'scf.if' op must not remain")


DEBUGGED = """
import cProfile, pstats
from nestpass.engine import register_pass

def busy():
    return 6 * 7

@register_pass
def debugged(op, state):
    with cProfile.Profile() as profile:
        answer = busy()
    print("profiled", [key[2] for key in pstats.Stats(profile).stats if key[2] == "busy"])
    breakpoint()
    print("resumed")
"""


def test_debugger_and_profiler_work_inside_a_pass(tmp_path):
    (tmp_path / "debugged.py").write_text(DEBUGGED)
    (tmp_path / "in.mlir").write_text(functions(2))
    words = ["in.mlir", "--load-pass-plugin=debugged.py", "--mlir-disable-threading"]
    words += ["--executor=process", "-p", "builtin.module(func.func(debugged))"]
    result = run([*NESTPASS_OPT, *words], "p answer, op.symbol_name\nc\n" * 2, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("profiled ['busy']") == 2
    assert "(Pdb) (42, 'f0')\n(Pdb) resumed" in result.stdout
    assert "(Pdb) (42, 'f1')\n(Pdb) resumed" in result.stdout


def test_the_example():
    result = run([NESTPASS_OPT[0], ROOT / "examples" / "instrumentation.py"])
    assert result.returncode == 0, result.stderr
    assert "cse removed 8 operations" in result.stdout
    assert "(S) 8 num-cse'd" in result.stdout
    assert "skipped `pass-execution` running `CSE` on Operation `func.func`" in result.stdout


def test_start_up_imports_no_stock_instrumentation():
    script = (
        "import sys, nestpass.cli.command; print(*[x for x in sys.modules if '.instrument.' in x])"
    )
    loaded = run([NESTPASS_OPT[0], "-c", script]).stdout.split()
    assert {name.rpartition(".")[2] for name in loaded} == {
        "actions",
        "hooks",
        "output",
        "warning_relay",
    }

"""Timing and statistics."""

import io
import json
import re
import threading

import pytest
from support import forget_registrations, functions, parse

from nestpass.engine import Pass, PassManager
from nestpass.instrument import Statistics, Timing

NESTED = functions(4) + f"module @library {{\n{functions(3, 4)}}}"
RULE = f"==={'-' * 73}===\n"


def test_statistics_are_summed_in_the_shape_of_the_pipeline(opt, executor):
    pipeline = "func.func(test-stats-pass),builtin.module(func.func(test-stats-pass))"
    text = "func.func @a() { return }\n" + "module { func.func @b() { return } }\n" * 6
    report = opt(text, pipeline, "--mlir-pass-statistics", executor=executor)
    assert report.err == (
        f"{RULE}                         ... Pass statistics report ...\n{RULE}"
        "Pipeline Collection : ['builtin.module', 'func.func']\n"
        "  'func.func' Pipeline\n"
        "    TestStatisticPass\n"
        "      (S) 2 num-ops\n"
        "      (S) 2 num-ops2\n"
        "  'builtin.module' Pipeline\n"
        "    'func.func' Pipeline\n"
        "      TestStatisticPass\n"
        "        (S) 12 num-ops\n"
        "        (S) 12 num-ops2\n\n"
    )


def test_the_list_merges_passes_and_survives_a_failure(opt, executor):
    pipeline = "func.func(say,test-dynamic-pipeline{dynamic-pipeline=say},misbehave{on=f1},say)"
    words = ("--mlir-pass-statistics", "--mlir-pass-statistics-display=list")
    result = opt(functions(4), pipeline, *words, executor=executor)
    assert not result.ok
    assert result.err.endswith(f"{RULE}  Say\n    (S) 11 said\n\n")


def test_statistics_add_up_over_runs(executor):
    statistics = Statistics()
    with PassManager.parse("builtin.module(func.func(cse))", executor=executor, jobs=2) as manager:
        manager.add_instrumentation(statistics)
        for _ in range(3):
            manager.run(parse(functions(1) + functions(1, 5)))
    assert statistics.totals() == {"CSE": {"num-cse'd": 6, "num-dce'd": 0}}


class Anchors(Statistics):
    def __init__(self):
        super().__init__()
        self.names = []

    def before_pipeline(self, run):
        super().before_pipeline(run)
        self.names.append(run.op.symbol_name)

    def merge(self, twin):
        super().merge(twin)
        self.names += twin.names


def test_a_subclass_of_statistics_keeps_what_its_twins_saw(executor):
    with PassManager.parse("builtin.module(func.func(say))", executor=executor, jobs=2) as manager:
        manager.add_instrumentation(anchors := Anchors())
        manager.run(parse(functions(2)))
    assert (anchors.names, anchors.totals()) == ([None, "f0", "f1"], {"Say": {"said": 2}})


def names(report):
    """The indented names of each table."""
    tables = [re.findall(r"%\)  (\S.*|\s+[^\s\d].*)$", x, re.M) for x in report.split("\n\n")]
    return [table for table in tables if table]


def test_the_timing_tree(opt, executor, monkeypatch):
    forget_registrations(monkeypatch, "probes", "mlir_test_passes")  # the pipeline could name any
    pipeline = "func.func(cse,test-dynamic-pipeline{dynamic-pipeline=tag-function})"
    report = opt(functions(6), pipeline, "--mlir-timing", executor=executor).err
    assert "... Execution time report ..." in report
    assert "  ----User Time----  ----Wall Time----  ----Name----\n" in report
    tree, workers, slowest = names(report)
    assert tree == [
        "Parser",
        "'func.func' Pipeline",
        "  (parse)",
        "  CSE",
        "    (A) Dominance",
        "    (verify)",
        "  TestDynamicPipelinePass",
        "    'func.func' Pipeline",
        "      tag_function",
        "        (verify)",
        "  (verify)",
        "  (print)",
        "Output",
        "  (print)",
        "Rest",
        "Total",
    ]
    assert workers[0] == "main"
    assert {name[:-2] for name in workers[1:]} == {executor} - {"serial"}
    assert len(slowest) == 5


def test_the_timing_list(opt, executor):
    pipeline = "func.func(cse),builtin.module(func.func(cse)),cse"
    words = ("--mlir-timing", "--mlir-timing-display=list", "--mlir-output-format=json")
    rows = json.loads(opt(NESTED, pipeline, *words, executor=executor).err)
    found = [row["name"] for row in rows]
    assert (found[0], *found[-2:]) == ("root", "Rest", "Total")
    assert found.count("CSE") == found.count("'func.func' Pipeline") == 1
    walls = [row["wall"]["duration"] for row in rows[1:-2]]
    assert walls == sorted(walls, reverse=True)


class Clock:
    """Time that passes only when a pass says so, for each thread on its own."""

    def __init__(self):
        self.local = threading.local()

    def __call__(self):
        return getattr(self.local, "now", 0.0)


CLOCK = Clock()


class Spend(Pass):
    display_name = 'Spend "\\ {time}\n'

    def run(self, op, state):
        CLOCK.local.now = CLOCK() + (50.0 if op.symbol_name == 'hu"ge' else 1.0)


def test_times_add_up_and_the_slowest_anchor_comes_first(executor, monkeypatch):
    monkeypatch.setattr("nestpass.instrument.timing.perf_counter", CLOCK)
    monkeypatch.setattr("nestpass.instrument.timing.thread_time", CLOCK)
    monkeypatch.setattr("nestpass.engine.executors.processes._can_fork", lambda: True)
    text = f'module @lib {{ {functions(10)} func.func @"hu\\22ge"() {{ return }} }}'
    timing = Timing()
    with PassManager(executor=executor, jobs=2) as manager:
        manager.nest("builtin.module").nest("func.func").add(Spend())
        manager.add_instrumentation(timing)
        manager.compile(parse(f"module {{ {text} }}"), io.StringIO())
    outer, *_, rest, total = json.loads(timing.report(format="json"))
    spend = outer["passes"][0]["passes"][0]
    assert spend["name"] == Spend.display_name
    assert spend["user"] == outer["user"] == total["user"] == {"duration": 60, "percentage": 100}
    assert rest["user"]["duration"] == 0
    busy = [worker["busy"]["duration"] for worker in total["workers"]]
    assert sum(busy) == 60
    assert spend["wall"]["duration"] == max(busy)
    slowest = [(each["name"], each["wall"]["duration"]) for each in total["slowest"]]
    assert slowest[:2] == [("'func.func' @lib::@\"hu\\22ge\"", 50), ("'func.func' @lib::@f0", 1)]


def test_a_failed_run_is_timed_and_has_no_output(opt, executor):
    result = opt(functions(3), "func.func(test-pass-failure)", "--mlir-timing", executor=executor)
    tree = ["Parser", "'func.func' Pipeline", "  (parse)", "  TestFailurePass", "Rest", "Total"]
    assert names(result.err)[0] == tree


def test_reports_before_any_run():
    assert [row["name"] for row in json.loads(Timing().report("tree", "json"))] == ["Rest", "Total"]
    assert Statistics().report("list").endswith(f"{RULE}\n")
    for report in (Timing().report, Statistics().report):
        with pytest.raises(ValueError, match="table"):
            report("table")

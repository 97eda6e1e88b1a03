"""Action dispatch, debug counters, the log and the profile."""

import json
import re
from pathlib import Path

import pytest
from support import children, functions, mlir_opt, parse

from nestpass.engine import PassManager
from nestpass.instrument import Action, ActionLogger, DebugCounter, PassExecution


class Step(Action):
    tag = "step"

    def __init__(self, op, number):
        super().__init__(op)
        self.number = number


def steps(op, state):
    """Three actions, the last of which holds a fourth."""
    done = []

    def last():
        done.append(2)
        state.execute(Step(op, 3), lambda: done.append(3))

    ran = [state.execute(Step(op, n), lambda n=n: done.append(n)) for n in range(2)]
    ran.append(state.execute(Step(op, 2), last))
    op.attributes["test.steps"] = f"{done} {ran} {state.is_observed}"


def outcomes(executor, *handlers):
    module = parse(functions(2))
    with PassManager(executor=executor, jobs=2) as manager:
        manager.nest("func.func").add(steps)
        for handler in handlers:
            manager.add_action_handler(*handler)
        manager.run(module)
    return [op.attributes["test.steps"].value for op in children(module)]


def test_actions_run_without_a_handler_or_when_all_decline(executor):
    assert outcomes(executor) == ["[0, 1, 2, 3] [True, True, True] False"] * 2
    declining = (lambda action, transform: NotImplemented,)
    assert outcomes(executor, declining, declining) == ["[0, 1, 2, 3] [True, True, True] True"] * 2


def test_the_newest_handler_is_asked_first(executor):
    asked = []

    def older(action, transform):
        asked.append(action.number if isinstance(action, Step) else action.description)
        transform()

    def newer(action, transform):
        if action.number == 0:
            transform()
        return NotImplemented if action.number > 1 else None

    assert outcomes(executor, (older,), (newer, Step)) == ["[0, 2, 3] [True, False, True] True"] * 2
    adaptor = "`pass-execution` running `OpToOpPassAdaptor` on Operation `builtin.module`"
    each = ["`pass-execution` running `steps` on Operation `func.func`", 2, 3]
    assert asked == [adaptor, *each, *each]


def test_a_pass_execution_holds_its_anchor_and_pass(executor):
    seen = []

    def handler(action, transform):
        seen.append((action.tag, action.name, action.op.symbol_name, action.ir == (action.op,)))
        transform()

    outcomes(executor, (handler, PassExecution))
    assert seen[1:] == [("pass-execution", "steps", name, True) for name in ("f0", "f1")]


@pytest.mark.parametrize(
    ("settings", "first", "second"),
    [
        ("step-skip=1,step-count=4", "[1, 2, 3]", "[0]"),
        ("step-skip=3", "[]", "[0, 1, 2, 3]"),
        ("step-count=0", "[]", "[]"),
        ("step-skip=-1,step-count=1", "[0, 1, 2, 3]", "[0, 1, 2, 3]"),
        ("other-count=0", "[0, 1, 2, 3]", "[0, 1, 2, 3]"),
    ],
)
def test_counters_number_actions_in_serial_order(executor, settings, first, second):
    found = outcomes(executor, (DebugCounter(settings),))
    assert [text.partition("]")[0] + "]" for text in found] == [first, second]


def test_each_part_of_the_input_has_its_own_counter(opt, executor):
    words = ["--split-input-file", "--mlir-print-debug-counter", "--mlir-debug-counter=z-skip=4"]
    words.append("--mlir-debug-counter=pass-execution-count=2")
    result = opt("// -----\n".join([functions(3)] * 2), "func.func(cse)", *words, executor=executor)
    report = f"DebugCounter counters:\n{'pass-execution':32}: {{4,0,2}}\n{'z':32}: {{0,4,-1}}\n"
    assert result.err == report * 2
    assert [part.count("arith.addi") for part in result.out.split("@f")[1:]] == [1, 4, 6] * 2


CHAINS = "".join(
    f"""func.func @f{i}(%x: i32) -> i32 {{
  %one = arith.constant 1 : i32
  %a = arith.addi %x, %one : i32
  %b = arith.addi %a, %one : i32 loc(fused["other.c":7:3, "in.mlir":{5 * i + 4}:8])
  return %b : i32 }}
"""
    for i in range(2)
)


def test_a_pattern_application_is_an_action(opt, executor):
    counter = "--mlir-debug-counter=apply-pattern-count="
    for count, additions in ((0, 4), (-1, 2)):
        result = opt(CHAINS, "func.func(canonicalize)", f"{counter}{count}", executor=executor)
        assert result.out.count("arith.addi") == additions


def anonymous(log):
    return re.sub(r"\[thread [^\]]*\]|mlir::detail::", "", log)


@pytest.mark.parametrize("where", ["", "in.mlir:6", "nowhere,in.mlir:1:1", "in.mlir:1:2"])
def test_the_log_is_that_of_mlir_opt(opt, where):
    words = ["--log-actions-to=log", *([f"--log-mlir-actions-filter={where}"] if where else [])]
    logs = set()
    for executor in ("serial", "thread", "process"):
        assert opt(CHAINS, "func.func(cse),cse", *words, executor=executor).ok
        logs.add(anonymous(Path("log").read_text()))
    mlir_opt("in.mlir", "-p", "builtin.module(func.func(cse),cse)", *words)
    assert logs == {anonymous(Path("log").read_text())}


def test_the_filter_looks_inside_locations(opt, executor):
    words = ("--log-actions-to=-", "--log-mlir-actions-filter=other.c:7", "-o", "out")
    log = opt(CHAINS, "func.func(canonicalize)", *words, executor=executor).out
    assert "Action `apply-pattern pattern: " in log
    assert "pass-execution" not in log
    assert log.count("begins") == log.count("completed")


def show_units(op, state):
    block = op.regions[0].blocks[0]
    state.execute(Action(op.regions[0], block, block.arguments[0], block.first_op.result), list)


def test_the_log_describes_every_kind_of_ir(capsys):
    with PassManager(executor="serial") as manager:
        manager.nest("func.func").add(show_units)
        manager.add_instrumentation(ActionLogger())
        manager.run(parse(functions(1)))
    region = "Region #0 for op func.func @f0(%arg0: i32) -> i32 {...}"
    values = "<block argument> of type 'i32' at index: 0, %0 = arith.addi %arg0, %arg0 : i32"
    assert f"`action` ({region}, Block #0 for {region}, {values})`\n" in capsys.readouterr().err


def test_counter_log_and_profile_together(opt, executor):
    words = ["--mlir-debug-counter=pass-execution-count=2", "--log-actions-to=log"]
    assert opt(
        functions(2), "func.func(cse)", *words, "--profile-actions-to=trace", executor=executor
    ).ok
    verbs = [line.split()[2] for line in Path("log").read_text().splitlines()]
    assert verbs == ["begins", "begins", "completed", "skipping", "completed"]
    events = json.loads(Path("trace").read_text())
    assert [x["ph"] for x in events if x["name"] == "pass-execution"] == list("BBEE")


def test_the_profile_has_a_lane_for_each_worker(opt, executor):
    text = "// -----\n".join([functions(8)] * 2)
    words = ("--profile-actions-to=trace", "--split-input-file")
    assert opt(text, "func.func(stamp)", *words, executor=executor).ok
    events = json.loads(Path("trace").read_text())
    lanes = {x["tid"]: x["args"]["name"] for x in events if x["ph"] == "M"}
    assert {name.partition("-")[0] for name in lanes.values()} == {"main", executor} - {"serial"}
    for lane in lanes:
        stack, now = [], 0
        for event in [x for x in events if x["tid"] == lane and x["ph"] != "M"]:
            assert event["ts"] >= now
            now = event["ts"]
            if event["ph"] == "B":
                stack.append(event["name"])
            else:
                assert stack.pop() == event["name"]
        assert not stack
    stamps = [x["args"]["anchor"] for x in events if "`Stamp`" in x.get("args", {}).get("desc", "")]
    assert sorted(stamps) == sorted(f"'func.func' operation: @f{i}" for i in [*range(8)] * 2)

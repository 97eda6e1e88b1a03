import io
import os

import probes
import pytest
from support import children, collect_diagnostics, functions, parse, run_pipeline

from nestpass.engine import Pass, PassFailure, PassManager
from nestpass.ir import ParseError, PrintOptions, StaleHandleError

both_parses = pytest.mark.parametrize("lazy", [False, True])


def compile_text(text, pipeline, executor, options=None, **settings):
    out = io.StringIO()
    with PassManager.parse(
        f"builtin.module({pipeline})", executor=executor, jobs=2, **settings
    ) as m:
        m.compile(parse(text, lazy=True), out, options)
    return out.getvalue()


@both_parses
def test_cse_runs_on_every_function(executor, lazy):
    module = run_pipeline("func.func(cse)", parse(functions(6), lazy=lazy), executor)
    assert [len(children(each)) for each in children(module)] == [3] * 6


@both_parses
def test_output_comes_in_ir_order(executor, lazy, capsys):
    module = parse(functions(6), lazy=lazy)
    seen = collect_diagnostics(module)
    run_pipeline("func.func(say{pause=0.02},say{word=then})", module, executor, jobs=3)
    expected = [f"{word} f{number}" for number in range(6) for word in ("at", "then")]
    printed = capsys.readouterr()
    assert printed.out.splitlines() == printed.err.splitlines() == expected
    assert [each.message for each in seen] == expected


@pytest.mark.parametrize("executor", ["thread", "process"])
@pytest.mark.parametrize("wrappers", [0, 1, 3])
def test_work_fans_out_at_any_depth_with_a_copy_for_each_worker(executor, wrappers):
    module = parse("module {" * (wrappers + 1) + functions(8) + "}" * (wrappers + 1), lazy=True)
    pipeline = "builtin.module(" * wrappers + "func.func(stamp{pause=0.1})" + ")" * wrappers
    run_pipeline(pipeline, module, executor)
    stamps = {
        (op.attributes["probe.worker"].value, op.attributes["probe.copy"].value)
        for op in module.walk()
        if op.name == "func.func"
    }
    workers, copies = map(set, zip(*stamps, strict=True))
    assert len(stamps) == len(workers) == len(copies)
    assert len(workers - {probes.whoami()}) == 2
    # Threads get a user's pass once it has been seen to write nothing on the first anchor.
    assert (probes.whoami() in workers) == (executor == "thread")


@both_parses
def test_anchors_stay_the_same_objects_at_every_depth(executor, lazy):
    text = "".join(f"module @m{n} {{ {functions(2)} }}" for n in range(9))
    module = parse(text, lazy=lazy)
    inner = [(holder, each) for holder in children(module) for each in children(holder)]
    run_pipeline("builtin.module(tag-function,func.func(cse,tag-function))", module, executor)
    assert inner == [(holder, each) for holder in children(module) for each in children(holder)]
    for holder, function in inner:
        assert function.parent_op is holder and len(children(function)) == 3
        assert function.attributes["probe.tag"].value == function.symbol_name


def test_a_handle_into_a_replaced_body_raises():
    module = parse(functions(2))
    block = children(module)[0].regions[0].blocks[0]
    op, value = block.last_op, block.arguments[0]
    run_pipeline("func.func(cse)", module, "process")
    for use in (lambda: op.name, lambda: op.erase(), lambda: value.users, lambda: block.operations):
        with pytest.raises(StaleHandleError):
            use()


@both_parses
def test_a_failure_ends_its_own_pipeline_and_what_follows_the_adaptor(executor, lazy):
    module = parse(functions(5), lazy=lazy)
    seen = collect_diagnostics(module)
    with pytest.raises(PassFailure, match=r"pass 'misbehave' failed on 'func.func' @f1") as caught:
        run_pipeline("func.func(misbehave{on=f3,f1},tag-function),tag-function", module, executor)
    assert [each.message for each in seen] == ["refused f1", "refused f3"]
    assert caught.value.diagnostics == seen
    tagged = [op.symbol_name for op in module.walk() if "probe.tag" in op.attributes]
    assert tagged == ["f0", "f2", "f4"]


def test_fail_fast_reports_only_up_to_the_first_failure(executor, capsys):
    module = parse(functions(12), lazy=True)
    seen = collect_diagnostics(module)
    with pytest.raises(PassFailure):
        run_pipeline("func.func(say,misbehave{on=f9,f2})", module, executor, fail_fast=True)
    assert [each.message for each in seen] == ["at f0", "at f1", "at f2", "refused f2"]
    assert capsys.readouterr().out == "at f0\nat f1\nat f2\n"


@pytest.mark.parametrize("how, raised", [("raise", "KeyError"), ("sys-exit", "SystemExit")])
def test_an_exception_names_the_pass_the_symbol_and_the_authors_line(executor, how, raised):
    module = parse(functions(3))
    seen = collect_diagnostics(module)
    with pytest.raises(PassFailure):
        run_pipeline(f"func.func(misbehave{{how={how} on=f1}})", module, executor)
    (error,) = seen
    assert error.message.startswith(f"pass 'misbehave' raised {raised} on 'func.func' @f1")
    assert error.location is children(module)[1].location
    assert error.notes[0].message.count('File "') == 1
    assert "probes.py" in error.notes[0].message


def test_invalid_ir_fails_the_pass_and_can_still_be_printed(executor):
    module = parse(functions(2), lazy=True)
    seen = collect_diagnostics(module)
    with pytest.raises(PassFailure):
        run_pipeline("func.func(misbehave{how=invalid on=f1})", module, executor)
    assert [each.message.split(",")[0] for each in seen] == ["block with no terminator"]
    assert str(module).count('"func.return"') == 1


def test_without_verify_each_invalid_ir_prints_in_generic_form(executor):
    pipeline = "func.func(misbehave{how=invalid on=f1})"
    text = compile_text(functions(3), pipeline, executor, verify_each=False)
    assert text.count('"func.func"') == 3 and text.count('"func.return"') == 2


@pytest.mark.parametrize(
    "fault",
    [
        "func.func @bad() { %0 = arith.addi %x, %x : i32 return }",
        "func.func @bad(%a: f32) -> i32 { return %a : f32 }",
        "func.func @bad() { call @absent() : () -> () return }",
        "module @unvisited { func.func @bad() { call @f0() : () -> () return } }",
        '"acme.box"() ({ func.func @bad() { cf.br ^nowhere } }) : () -> ()',
        "#unused = loc(callsite(1))\n",
    ],
)
@pytest.mark.parametrize("pipeline", ["func.func(say)", "say,func.func(say)", "", "misbehave"])
def test_bad_input_gives_its_errors_alone(executor, fault, pipeline, capsys):
    text = functions(4) + fault
    with pytest.raises(ParseError) as eager:
        parse(text)
    with pytest.raises(ParseError) as lazy:
        run_pipeline(pipeline, parse(text, lazy=True), executor)
    assert str(lazy.value) == str(eager.value)
    assert capsys.readouterr() == ("", "")


def test_input_deep_inside_small_modules_is_checked(executor, capsys):
    def text(inner):
        return functions(30) + f"module {{ module {{ module {{ {inner} }} }} }}"

    run_pipeline("func.func(say)", parse(text(functions(1)), lazy=True), executor)
    assert len(capsys.readouterr().out.splitlines()) == 30
    with pytest.raises(ParseError, match="undeclared SSA value"):
        bad = text("func.func @bad() -> i32 { return %x : i32 }")
        run_pipeline("func.func(say)", parse(bad, lazy=True), executor)


MIXED = """
#shift = affine_map<(i) -> (i + 1)>
func.func @a(%m: memref<4xf32, affine_map<(i) -> (i * 2)>>) {
  "acme.use"() {d = distinct[9]<>, m = #shift, r = dense_resource<blob> : tensor<1xi32>} : () -> ()
  return loc("a.py":1:2)
}
module @inner {
  func.func @b(%x: i32 loc("x")) -> i32 {
    %0 = arith.constant 1 : i32 loc(callsite("f" at "a.py":1:2))
    "acme.use"() {d = distinct[4]<#shift>, e = distinct[9]<>} : () -> ()
    return %0 : i32
  }
  func.func private @declared(i32)
}
{-# dialect_resources: {builtin: {blob: "0x0400000001000000"}} #-}
"""


@pytest.mark.parametrize("prefix", ["", '%v = "acme.value"() : () -> i32\n'])
@pytest.mark.parametrize(
    "pipeline", ["", "any(cse)", "builtin.module(func.func(cse)),tag-function"]
)
@pytest.mark.parametrize(
    "options",
    [{}, {"generic": True, "debug_info": True}, {"local_scope": True}, {"unique_ids": True}],
)
def test_text_from_workers_equals_text_printed_whole(executor, prefix, pipeline, options):
    text, options = prefix + functions(3) + MIXED, PrintOptions(**options)
    expected = run_pipeline(pipeline, parse(text), "serial").to_text(options)
    assert compile_text(text, pipeline, executor, options) == expected


def test_a_local_class_runs_in_this_process_and_the_log_says_why():
    from loguru import logger

    seen, messages = [], []

    class Local(Pass):
        def run(self, op, state):
            seen.append((op.symbol_name, os.getpid()))

    sink = logger.add(messages.append, format="{message}")
    with PassManager(executor="process", jobs=2, verbose=True) as manager:
        manager.nest("func.func").add(Local())
        manager.run(parse(functions(3), lazy=True))
    logger.remove(sink)
    assert seen == [(f"f{number}", os.getpid()) for number in range(3)]
    assert "runs in this process" in messages[0] and "Local" in messages[0]


def test_auto_stays_serial_for_little_work_and_shares_slow_work():
    def workers(pause):
        module = run_pipeline(f"func.func(stamp{{pause={pause}}})", parse(functions(12)), "auto")
        return {op.attributes["probe.worker"].value for op in children(module)}

    run_pipeline("func.func(stamp)", parse(functions(1)), "serial")
    assert len(workers(0.1)) > 1
    single = run_pipeline("func.func(stamp)", parse(functions(1)), "auto")
    assert children(single)[0].attributes["probe.worker"].value == probes.whoami()

import mlir_test_passes  # noqa: F401
import probes
import pytest
from support import (
    children,
    collect_diagnostics,
    forget_registrations,
    functions,
    parse,
    run_pipeline,
)

from nestpass.engine import OpPassManager, Pass, PassFailure, PassManager, PipelineError
from nestpass.ir import FunctionLike, traits
from nestpass.ir.core import thread_memo

MIXED = """
func.func @f1() { return }
module @m2 {}
"llvm.func"() <{sym_name = "f3", function_type = !llvm.func<void ()>}> ({}) : () -> ()
"acme.box"() ({ "acme.end"() : () -> () }) {sym_name = "f4"} : () -> ()
"""


class Visit(Pass):
    def run(self, op, state):
        print(op.symbol_name)


class VisitFunc(Visit):
    anchor = "func.func"


class VisitFunctions(Visit):
    anchor = FunctionLike


class VisitTables(Visit):
    anchor = traits.SYMBOL_TABLE


class VisitOutsideFunc(Visit):
    def can_schedule_on(self, info):
        return not info.name.startswith("func.")


@pytest.mark.parametrize(
    "passes, visited",
    [
        ([Visit], "f1 m2 f3"),
        ([VisitFunc], "f1"),
        ([VisitFunctions], "f1 f3"),
        ([VisitTables], "m2"),
        ([VisitOutsideFunc], "m2 f3"),
        ([VisitOutsideFunc, VisitFunctions], "f3 f3"),
    ],
)
def test_any_runs_on_isolated_operations_that_all_passes_accept(executor, passes, visited, capsys):
    with PassManager(executor=executor, jobs=2) as manager:
        nested = manager.nest("any")
        for each in passes:
            nested.add(each())
        manager.run(parse(MIXED))
    assert capsys.readouterr().out.split() == visited.split()


@pytest.mark.parametrize(
    "pipeline, order",
    [
        ("func.func(say{word=a}),func.func(say{word=b})", "a f1 b f1 a f3 b f3"),
        ("func.func(say{word=a}),cse,func.func(say{word=b})", "a f1 a f3 b f1 b f3"),
        ("func.func(say{word=a}),builtin.module(say{word=b})", "a f1 b m2 a f3"),
        ("func.func(say{word=a}),any(say{word=b})", "a f1 a f3 b f1 b m2 b f3"),
        ("any(say{word=a},test-function-pass),builtin.module(say{word=b})", "a f1 b m2 a f3"),
    ],
)
def test_adjacent_adaptors_merge_as_in_mlir(executor, pipeline, order, capsys):
    module = parse(functions(1, 1) + "module @m2 {}" + functions(1, 3))
    run_pipeline(pipeline, module, executor)
    assert capsys.readouterr().out.split() == order.split()


@pytest.mark.parametrize(
    "pipeline, message",
    [
        (
            "say,builtin.module(builtin.module(test-interface-pass))",
            "unable to schedule pass 'TestInterfacePass' on a PassManager intended to run on "
            "'builtin.module'!",
        ),
        ("acme.box(cse)", "trying to schedule a pass on an unregistered operation"),
        ("func.func(func.return(cse))", "on an operation not marked as 'IsolatedFromAbove'"),
    ],
)
def test_passes_are_checked_against_their_anchors(executor, pipeline, message, capsys):
    module = parse(MIXED, lazy=True)
    seen = collect_diagnostics(module)
    with pytest.raises(PassFailure):
        run_pipeline(pipeline, module, executor)
    assert len(seen) == 1 and seen[0].message.endswith(message)
    assert capsys.readouterr().out == ""


def test_nesting_is_explicit_unless_asked_for():
    with pytest.raises(PipelineError, match="did you intend to nest"):
        OpPassManager("builtin.module").add(VisitFunc())
    manager = OpPassManager("builtin.module", implicit_nesting=True).add(VisitFunc())
    assert str(manager) == "builtin.module(func.func(visit-func))"


def test_a_function_inside_a_module_can_be_the_root(executor):
    module = parse(functions(2), lazy=True)
    with PassManager.parse("func.func(cse,call-runtime)", executor=executor) as manager:
        manager.run(children(module)[1])
    assert [op.symbol_name for op in children(module)] == ["f0", "f1", "trace"]
    assert str(module).count("arith.addi") == 3


class Dynamic(Pass):
    pipeline: str = ""
    on: str = "anchor"

    def run(self, op, state):
        targets = {"anchor": op, "parent": op.parent_op}
        inside = [each for each in children(op) if each.regions]
        state.run_pipeline(self.pipeline, targets.get(self.on, inside))
        print("done")


def run_dynamic(executor, module, nested=None, **options):
    with PassManager(executor=executor, jobs=2) as manager:
        (manager.nest(nested) if nested else manager).add(Dynamic(**options))
        manager.run(module)


@pytest.mark.parametrize(
    "options",
    [
        {"pipeline": "func.func(stamp{pause=0.05})"},
        {"pipeline": "stamp{pause=0.05}", "on": "children"},
    ],
)
def test_a_dynamic_pipeline_in_the_coordinator_fans_out(executor, options):
    module = parse(functions(6), lazy=True)
    run_dynamic(executor, module, **options)
    workers = {op.attributes["probe.worker"].value for op in children(module)}
    assert (workers == {probes.whoami()}) == (executor == "serial")


def test_dynamic_pipelines_on_a_full_pool_finish_and_initialize_once(executor, tmp_path, capsys):
    module = parse("".join(f"module @m{n} {{ {functions(2)} }}" for n in range(8)), lazy=True)
    pipeline = f"func.func(cse,ledger{{path={tmp_path / 'calls'}}})"
    run_dynamic(executor, module, "builtin.module", pipeline=pipeline)
    assert capsys.readouterr().out == "initializing a\n" + "done\n" * 8
    assert str(module).count("arith.addi") == 16


@pytest.mark.parametrize(
    "options, message",
    [
        ({"pipeline": "cse", "on": "parent"}, "isn't nested under the current operation"),
        ({"pipeline": "misbehave{on=f0}"}, "refused f0"),
        ({"pipeline": "test-module-pass"}, "did you intend to nest?"),
    ],
)
def test_a_failed_dynamic_pipeline_fails_its_pass(executor, options, message, capsys):
    module = parse(functions(1))
    seen = collect_diagnostics(module)
    with pytest.raises(PassFailure):
        run_dynamic(executor, module, "func.func", **options)
    assert len(seen) == 1 and message in seen[0].message
    assert capsys.readouterr().out == ""


def test_threads_verify_with_memos_of_their_own(monkeypatch):
    forget_registrations(monkeypatch)  # with the user's code, the first anchor would run here
    module = parse(functions(8), lazy=True)
    run_pipeline("func.func(cse)", module, "thread")
    known = thread_memo(module.context, "verified")[None].all
    assert {key[0].name for key in known} == {"builtin.module", "func.func"}

"""`state.replace_anchor`, and what merged pipelines do with replaced and declared symbols."""

import io
import itertools

import probes
import pytest
from support import children, functions, parse, run_pipeline

from nestpass.engine import PassFailure, PassManager, register_pass
from nestpass.instrument import Instrumentation, IRPrinter, Reproducer
from nestpass.ir import Builder, Dominance, PrintOptions, StaleHandleError, SymbolTable


def names(module):
    return [(each.name, each.symbol_name) for each in children(module)]


def compiled(pipeline, text, executor, **settings):
    out = io.StringIO()
    with PassManager.parse(f"builtin.module({pipeline})", executor=executor, **settings) as manager:
        manager.compile(parse(text, lazy=True), out, PrintOptions(debug_info=True))
    return out.getvalue()


@pytest.mark.parametrize("lazy", [False, True])
def test_the_replacement_stands_where_the_anchor_did(executor, lazy):
    module = parse(functions(4), lazy=lazy)
    before = list(children(module))
    run_pipeline("func.func(recast{on=f1,f3},cse)", module, executor)
    kinds = ["func.func", "kernels.kernel"] * 2
    assert names(module) == [(kind, f"f{number}") for number, kind in enumerate(kinds)]
    assert [len(children(each)) for each in children(module)] == [3, 2, 3, 2]
    assert children(module)[0] is before[0]
    with pytest.raises(StaleHandleError):
        before[1].name  # noqa: B018
    module.verify()


@register_pass
def look_around(op, state):
    others = [x.name for x in op.parent_block.operations if x.symbol_name != op.symbol_name]
    print(op.name, op.parent_op.name, *others)


def test_siblings_see_the_old_header_until_the_join(executor, capsys):
    run_pipeline("func.func(recast,look-around)", parse(functions(3)), executor)
    assert capsys.readouterr().out == "kernels.kernel builtin.module func.func func.func\n" * 3


def test_a_later_pass_that_cannot_run_on_it_is_named(executor):
    module = parse(functions(2))
    with pytest.raises(PassFailure, match=r"replaced the anchor, and pass 'call-runtime' cannot"):
        run_pipeline("func.func(recast{on=f1},call-runtime)", module, executor)
    assert names(module)[:2] == [("func.func", "f0"), ("kernels.kernel", "f1")]


@register_pass
def replace_badly(op, state):
    state.analysis(Dominance)
    new = Builder(op.context).create("kernels.kernel", attributes={"sym_name": "x"}, regions=1)
    new.regions[0].add_block()
    state.replace_anchor(new)
    assert state.cached_analysis(Dominance) is None
    state.preserve_all()


def test_a_replacement_is_verified_whatever_the_pass_claims(executor):
    module = parse(functions(1))
    module.context.register_dialect(probes.KERNELS)
    with pytest.raises(PassFailure, match="empty block"):
        run_pipeline("func.func(replace-badly)", module, executor)


def test_only_a_detached_operation_can_replace_an_anchor_in_a_block():
    for anchor, make, problem in [
        ("func.func", lambda op: children(op)[0], "that takes a detached operation"),
        (None, lambda op: op.clone(), "cannot be replaced: it is in no block"),
    ]:
        manager = PassManager(executor="serial")
        (manager.nest(anchor) if anchor else manager).add(
            lambda op, state, make=make: state.replace_anchor(make(op))
        )
        with pytest.raises(PassFailure, match=problem):
            manager.run(parse(functions(1)))


def test_the_operation_that_a_manager_runs_on_can_be_replaced():
    module = parse(functions(2))
    PassManager.parse("func.func(recast)").run(children(module)[1])
    assert names(module) == [("func.func", "f0"), ("kernels.kernel", "f1")]


@register_pass
def recast_dynamically(op, state):
    state.run_pipeline(
        "recast{into=func.func},tag-function", children(op) if op.parent_op is None else op
    )


@pytest.mark.parametrize("pipeline", ["recast-dynamically", "func.func(recast-dynamically)"])
def test_a_dynamic_pipeline_can_replace_too(pipeline, executor):
    module = parse(functions(3))
    module.context.register_dialect(probes.KERNELS)
    run_pipeline(pipeline, module, executor)
    assert all({"probe.was", "probe.tag"} <= set(each.attributes) for each in children(module))


def test_hooks_see_the_replacement_after_the_pass(executor, tmp_path):
    dumps, pipeline = io.StringIO(), "builtin.module(func.func(recast,misbehave{on=f1}))"
    with PassManager.parse(pipeline, executor=executor, jobs=2) as manager:
        manager.add_instrumentation(IRPrinter(after="recast", file=dumps))
        manager.add_instrumentation(Reproducer(tmp_path / "local.mlir", local=True))
        with pytest.raises(PassFailure, match="refused f1"):
            manager.run(parse(functions(3)))
    assert dumps.getvalue().count('"kernels.kernel"') == 3
    assert "builtin.module(kernels.kernel(misbehave" in (tmp_path / "local.mlir").read_text()


def test_a_dump_of_the_whole_module_shows_the_replacements_so_far():
    dumps, manager = io.StringIO(), PassManager.parse("builtin.module(func.func(recast))")
    manager.add_instrumentation(IRPrinter(after=True, module_scope=True, file=dumps))
    manager.run(parse(functions(2)))
    counts = [each.count('"kernels.kernel"') for each in dumps.getvalue().split("IR Dump")[1:]]
    assert counts == [1, 2]


@register_pass
def recast_module(op, state):
    new = Builder(op.context).create("builtin.module", attributes={"sym_name": "new"}, regions=1)
    state.replace_anchor(new)
    op.regions[0].blocks[0].move_to_end(new.regions[0])


def test_a_nested_pipeline_goes_on_inside_the_replacement(executor):
    module = parse(f"module {{ module @old {{ {functions(6)} }} }}", lazy=True)
    run_pipeline("builtin.module(recast-module,func.func(cse,look-around))", module, executor)
    assert names(module) == [("builtin.module", "new")]
    assert [len(children(each)) for each in children(children(module)[0])] == [3] * 6


def test_a_cancelled_replacement_leaves_no_empty_function(executor):
    module = parse(functions(30))
    with pytest.raises(PassFailure):
        pipeline = "func.func(recast,say{pause=0.1},misbehave{on=f0})"
        run_pipeline(pipeline, module, executor, fail_fast=True)
    assert not any(each.is_declaration for each in children(module))


@register_pass
def find_trace(op, state):
    op.attributes["probe.found"] = "trace" in SymbolTable.nearest(op)


@register_pass
def pause(op, state):
    """Keeps the nested pipelines on either side from being merged."""
    state.preserve_all()


NESTS = [
    "func.func(call-runtime)",
    "func.func(tag-function,call-runtime{callee=other})",
    "func.func(recast{on=f1},cse)",
    "kernels.kernel(tag-function)",
]


@pytest.mark.parametrize("nests", list(itertools.permutations(NESTS, 3)))
def test_merging_never_changes_a_result(nests, executor):
    apart = compiled(",pause,".join(nests), functions(3), "serial")
    assert compiled(",".join(nests), functions(3), executor, jobs=2) == apart


def test_a_declared_function_goes_through_the_next_pipeline(executor):
    pipeline = "func.func(call-runtime),func.func(tag-function,find-trace)"
    module = run_pipeline(pipeline, parse(functions(2)), executor)
    assert [each.attributes["probe.tag"].value for each in children(module)] == [
        "f0",
        "f1",
        "trace",
    ]
    assert all(each.attributes["probe.found"].value for each in children(module))


def test_a_declared_function_skips_the_rest_of_its_own_pipeline(executor):
    module = run_pipeline("func.func(call-runtime,tag-function)", parse(functions(1)), executor)
    assert ["probe.tag" in each.attributes for each in children(module)] == [True, False]


class Positions(Instrumentation):
    def __init__(self):
        self.seen = set()

    def before_pass(self, run):
        self.seen.add((run.name, run.position))


def test_a_pass_keeps_its_position_for_an_anchor_that_comes_late():
    pipeline = "builtin.module(func.func(cse,call-runtime),func.func(tag-function))"
    manager, positions = PassManager.parse(pipeline), Positions()
    manager.add_instrumentation(positions)
    manager.run(parse(functions(2)))
    assert positions.seen == {("", 0), ("cse", 0), ("call-runtime", 1), ("tag-function", 2)}


@pytest.mark.parametrize("pipeline", ["func.func(recast,cse)", ",".join(NESTS)])
def test_the_cache_gives_the_same(pipeline, executor, tmp_path):
    expected = compiled(pipeline, functions(3), "serial")
    for _ in range(2):
        assert compiled(pipeline, functions(3), executor, cache_dir=tmp_path) == expected


@register_pass
def declare_two_at_the_start(op, state):
    for name in ("a", "b"):
        symbol = op.context.parse(f"func.func private @{name}()", implicit_module=False)
        state.declare(symbol, at_start=True)


def test_symbols_can_be_declared_at_the_start(executor):
    module = run_pipeline("func.func(declare-two-at-the-start)", parse(functions(2)), executor)
    assert [each.symbol_name for each in children(module)] == ["b", "a", "f0", "f1"]

"""Passes on a module that run child by child, which must look as if they had not."""

import contextlib
import io
import os

import probes
import pytest
from support import children, forget_registrations, functions, parse, run_pipeline

from nestpass.engine import Pass, PassFailure, PassManager, register_pass
from nestpass.instrument import Instrumentation, Statistics, Timing
from nestpass.ir import Builder, FunctionType, ParseError, PrintOptions


@pytest.fixture(autouse=True)
def without_other_tests_rules(monkeypatch):
    """A fold of the user's turns the shortcut off."""
    forget_registrations(monkeypatch, "probes", __name__)


def functions_in(op):
    return [each for each in op.walk() if each.name == "func.func"]


@register_pass(per_child=True)
class Visit(Pass):
    """Mark each function and global with the order of the passes that have met it."""

    word: str = "a"
    says: bool = False
    fails: list[str] = []
    declares: bool = False

    def run(self, op, state):
        for each in [x for x in op.walk() if x.name in ("func.func", "memref.global")]:
            if each.symbol_name in self.fails:
                each.emit_error("refused")
                state.fail()
            before = each.get_attribute("probe.words")
            each.attributes["probe.words"] = (before.value if before else "") + self.word
            if self.says:
                each.emit_remark(self.word)
        if self.declares and functions_in(op):
            header = {"sym_name": "late", "sym_visibility": "private"}
            header["function_type"] = FunctionType.get([], [])
            symbol = Builder(op.context).create("func.func", attributes=header, regions=1)
            state.declare(symbol) if state.is_per_child else op.regions[0].blocks[0].insert(symbol)


@register_pass(per_child=True)
def note_worker(op, state):
    for each in functions_in(op):
        each.attributes["probe.worker"] = probes.whoami()


MIXED = f"""
memref.global "private" @first : memref<i32>
{functions(3)}
func.func private @outside()
module @inner {{ {functions(2)} }}
func.func @aliased() {{
  "acme.op"() {{m = affine_map<(d) -> (d + 1)>}} : () -> ()
  return
}}
memref.global "private" @last : memref<i32>
"""

WITH_VALUES = f"""
{functions(2)}
%one = arith.constant 1 : i32
%two = arith.addi %one, %one : i32
"acme.use"(%two) : (i32) -> ()
{functions(1, 2)}
"""

# In @quiet, dropping the unused argument ends the sweeps, unless @busy causes another.
ONE_MORE_SWEEP = """
func.func @quiet(%c: i1, %a: i32, %b: i32) {
  cf.cond_br %c, ^next(%a : i32), ^next(%b : i32)
^next(%unused: i32):
  "acme.op"() : () -> ()
  cf.cond_br %c, ^next(%a : i32), ^end
^end:
  return
}
""" + functions(1).replace("f0", "busy").replace("return", "%dead = arith.addi %a, %m : i32 return")


def observe(pipeline, text, lazy, **settings):
    out = io.StringIO()
    with (
        PassManager.parse(f"builtin.module({pipeline})", jobs=2, **settings) as manager,
        contextlib.redirect_stderr(out),
    ):
        try:
            manager.compile(parse(text, lazy=lazy), out, PrintOptions(debug_info=True))
        except PassFailure as failure:
            out.write(str(failure))
    return out.getvalue()


@pytest.mark.parametrize(
    "pipeline",
    [
        "canonicalize,cse",
        "strip-debuginfo,loop-invariant-code-motion",
        "visit,visit{word=b declares},visit{word=c}",
        "visit{says},visit{word=b says}",
        "visit,visit{word=b fails=f1,f2}",
        "func.func(cse),visit,symbol-dce,canonicalize",
        "canonicalize{max-num-rewrites=1}",
    ],
)
@pytest.mark.parametrize(
    "text", [MIXED, WITH_VALUES, ONE_MORE_SWEEP], ids=["mixed", "values", "sweep"]
)
def test_the_result_is_that_of_the_run_on_the_module(pipeline, text, executor):
    expected = observe(pipeline, text, False, executor="serial")
    assert observe(pipeline, text, True, executor=executor) == expected


def test_diagnostics_keep_their_order_among_children_and_the_rest(executor):
    expected = observe("visit{says}", MIXED, False, executor="serial")
    assert observe("visit{says}", MIXED, True, executor=executor) == expected


def workers(module):
    return {each.attributes["probe.worker"].value for each in children(module)}


def test_plain_passes_reach_the_workers():
    module = run_pipeline("cse,note-worker", parse(functions(4), lazy=True), "process")
    assert probes.whoami() not in workers(module)


def test_they_stay_here_if_that_would_make_a_handle_stale_or_is_watched():
    assert workers(run_pipeline("note-worker", parse(functions(4)), "process")) == {probes.whoami()}
    module = parse(functions(4), lazy=True)
    with PassManager.parse("builtin.module(note-worker)", executor="process") as manager:
        manager.add_instrumentation(Instrumentation())
        manager.run(module)
    assert workers(module) == {probes.whoami()}


def test_the_cache_serves_them(executor, tmp_path):
    pipeline = "visit,visit{word=b declares},cse"
    expected = observe(pipeline, MIXED, False, executor="serial")
    for _ in range(2):
        assert observe(pipeline, MIXED, True, executor=executor, cache_dir=tmp_path) == expected
    assert (tmp_path / "nestpass-cache.sqlite3").exists()


@register_pass(per_child=True)
def number_functions(op, state):
    for number, each in enumerate(functions_in(op)):
        each.attributes["probe.number"] = number


def test_a_check_finds_a_false_claim_and_accepts_true_ones():
    with pytest.raises(
        PassFailure, match="'number-functions' claims `per_child`, but gives another"
    ):
        run_pipeline("number-functions", parse(functions(2), lazy=True), "serial", check=True)
    pipeline = "canonicalize,visit{declares},cse"
    assert observe(pipeline, MIXED, True, check=True) == observe(pipeline, MIXED, False)


ALLOCATES = "%p = memref.alloc() : memref<2xf32>\nmemref.dealloc %p : memref<2xf32>\n"


@pytest.mark.parametrize(
    "text",
    [
        f"func.func private @malloc(i64) -> !llvm.ptr\nfunc.func @f() {{ {ALLOCATES} return }}",
        f"llvm.func @malloc(i32) -> !llvm.ptr\nfunc.func @f() {{ {ALLOCATES} return }}",
        f"llvm.func @malloc(i64) -> !llvm.ptr\n{functions(1)}{ALLOCATES}",
    ],
    ids=["lowered-later", "another-type", "wanted-by-the-rest"],
)
def test_a_declared_symbol_meets_the_module_as_its_pass_would_have(text, executor):
    pipeline = "finalize-memref-to-llvm,convert-func-to-llvm"
    expected = observe(pipeline, text, False, executor="serial")
    assert observe(pipeline, text, True, executor=executor) == expected


class Census:
    def __init__(self, op):
        self.count = len(children(op))


@register_pass
def take_census(op, state):
    state.analysis(Census)
    state.preserve_all()


@register_pass
def read_census(op, state):
    op.attributes["probe.has_census"] = state.cached_parent_analysis(Census) is not None


HELD = []


@register_pass
def hold_or_use(op, state):
    if HELD:
        HELD.pop().attributes["probe.held"] = True
    else:
        HELD.append(children(children(op)[0])[-1])


@pytest.mark.parametrize(
    "pipeline",
    [
        "take-census,loop-invariant-code-motion,func.func(read-census)",
        "hold-or-use,cse,hold-or-use",
    ],
)
def test_an_earlier_pass_keeps_its_analyses_and_handles(pipeline, executor):
    expected = observe(pipeline, functions(9), False, executor="serial")
    assert observe(pipeline, functions(9), True, executor=executor) == expected


def test_bad_input_is_found_before_anything_has_changed():
    module = parse(functions(2) + functions(1, 2).replace("muli", "mulf"), lazy=True)
    with pytest.raises(ParseError):
        run_pipeline("visit", module, "serial")
    assert not any("probe.words" in each.attributes for each in children(module))


def test_a_check_tests_the_claim_on_an_eager_parse_too():
    with pytest.raises(PassFailure, match="claims `per_child`"):
        run_pipeline("number-functions", parse(functions(2)), "serial", check=True)


@register_pass(per_child=True)
def speak_once(op, state):
    for each in functions_in(op):
        os.__getattribute__("write")(1, b"run ")  # a way out that nothing observes
        each.emit_remark("here")


def test_a_users_pass_that_speaks_does_not_run_twice(executor, capfd):
    assert observe("speak-once", MIXED, True, executor=executor).count("remark: here") == 7
    assert capfd.readouterr().out.count("run") == 7


NESTED = f"""
module @a {{ module {{ {functions(9)} }} memref.global "private" @g : memref<i32> }}
module @b {{ {functions(2)} }}
module @c {{ {ONE_MORE_SWEEP} }}
func.func @main(%a: i32) {{
  "acme.launch"(%a) {{kernel = @b::@f0}} : (i32) -> ()
  return
}}
"""


@pytest.mark.parametrize("text", [NESTED, NESTED.replace(ONE_MORE_SWEEP, functions(1))])
@pytest.mark.parametrize("pipeline", ["canonicalize,cse", "cse,strip-debuginfo,symbol-dce,cse"])
def test_inner_modules_give_the_result_of_the_run_on_the_module(pipeline, text, executor, tmp_path):
    expected = observe(pipeline, text, False, executor="serial")
    for cache in (None, tmp_path, tmp_path):
        assert observe(pipeline, text, True, executor=executor, cache_dir=cache) == expected


def measured(lazy, **settings):
    with PassManager.parse(
        "builtin.module(canonicalize,cse,symbol-dce,cse)", **settings
    ) as manager:
        manager.add_instrumentation(statistics := Statistics())
        manager.add_instrumentation(timing := Timing())
        text = NESTED.replace(ONE_MORE_SWEEP, functions(1))
        manager.compile(parse(text, lazy=lazy), io.StringIO())
    return statistics.report(), timing.report()


def test_measuring_keeps_the_workers_and_the_report():
    statistics, timing = measured(True, executor="process", jobs=2)
    assert statistics == measured(False, executor="serial")[0]
    assert "process-1" in timing and "Pipeline" not in timing


def test_the_functions_of_inner_modules_are_cached(tmp_path):
    measured(True, cache_dir=tmp_path)
    statistics, timing = measured(True, cache_dir=tmp_path)
    assert statistics == measured(False)[0]
    assert " 0 misses" in timing and " 0 hits" not in timing

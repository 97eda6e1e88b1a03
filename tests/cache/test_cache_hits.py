"""What hits, what misses, and that neither can be told from a run without a cache."""

import io
import random
import sys

import cache_probes
import probes  # noqa: F401
import pytest
from cached_runs import LOCATIONS, Cached, observe
from support import ROOT, children, functions, parse

from nestpass.engine import PassManager
from nestpass.engine.errors import CannotCross
from nestpass.engine.executors import processes
from nestpass.instrument import Instrumentation, Statistics
from nestpass.ir import PrintOptions

sys.path.append(str(ROOT / "tests" / "stress"))
import stress

TEXT = functions(4)
EDITED = TEXT.replace("  %m =", "  %new = arith.xori %a, %a : i32\n\n  %m =", 1)
MOVED = "\n\n" + TEXT
CSE = "func.func(cse)"
CALLER = """func.func private @callee() attributes {probe.cost = 1}
func.func @caller() {
  call @callee() : () -> ()
  return
}
func.func @leaf() {
  return
}
"""


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"options": LOCATIONS},
        {"options": PrintOptions(generic=True)},
        {"options": LOCATIONS, "lazy": False},
        {"options": LOCATIONS, "compiles": False},
        {"verify_each": False},
    ],
    ids=["text", "locations", "generic", "eager", "in-place", "unverified"],
)
def test_an_edit_recompiles_one_function(cached, settings):
    pipeline = "func.func(canonicalize,say,cse,remark-everywhere)"
    assert cached(TEXT, pipeline, **settings) == (0, 4)
    assert cached(EDITED, pipeline, **settings) == (3, 1)
    assert cached(MOVED, pipeline, file="other.mlir", **settings) == (4, 0)
    assert "other.mlir:4:9: remark: here" in cached.seen.stderr
    assert cached.seen.stdout == "at f0\nat f1\nat f2\nat f3\n"
    assert "(S) 4 said" in cached.seen.statistics


def test_a_hit_runs_no_pass(tmp_path, executor, capfd):
    for text in (TEXT, EDITED):
        observe(text, "func.func(knock)", cache_dir=tmp_path, executor=executor)
    assert capfd.readouterr().out.count("knock") == 5


def test_executors_share_entries(tmp_path):
    pipeline = "func.func(say),symbol-dce,func.func(cse),symbol-dce,func.func(canonicalize)"
    assert Cached(tmp_path, "serial")(TEXT, pipeline, options=LOCATIONS) == (0, 12)
    for executor in ("serial", "thread", "process"):
        assert Cached(tmp_path, executor)(MOVED, pipeline, options=LOCATIONS) == (12, 0)


def test_functions_of_nested_modules_are_the_unit(cached):
    def nest(text):
        return f"module @m0 {{\n{text}}}\nmodule @m1 {{\n{functions(2, 4)}}}\n"

    pipeline = "builtin.module(func.func(cse,say))"
    assert cached(nest(TEXT), pipeline, options=LOCATIONS) == (0, 6)
    assert cached(nest(EDITED), pipeline, options=LOCATIONS) == (5, 1)


def test_the_pipeline_and_the_flags_are_in_the_key(tmp_path):
    cached = Cached(tmp_path)
    assert cached(TEXT, CSE) == (0, 4)
    assert cached(TEXT, "func.func(canonicalize)") == (0, 4)
    assert cached(TEXT, "func.func(canonicalize{top-down=false})") == (0, 4)
    assert cached(TEXT, CSE, options=PrintOptions(generic=True)) == (0, 4)
    assert cached(TEXT, CSE, unregistered=False) == (0, 4)
    assert cached(f"module {{ module {{\n{TEXT}}}}}", f"builtin.module({CSE})") == (0, 4)
    assert cached(TEXT, CSE) == (4, 0)


ALIASED = """#map = affine_map<(d) -> (d + 1)>
#inner = #acme.inner<1>
#outer = #acme.outer<#inner>
!t = i32
func.func @f0() {
  "acme.op"() {a = #map} : () -> ()
  return
}
func.func @f1() {
  "acme.op"() {a = #outer, b = #map} : () -> ()
  return
}
func.func @f2() {
  %0 = "acme.op"() : () -> !t loc(#here)
  return
}
#here = loc("model.py":1:2)
"""


@pytest.mark.parametrize(
    ("old", "new", "misses"),
    [("d + 1", "d + 2", 2), ("inner<1>", "inner<2>", 1), ("i32", "i8", 1), (":1:2", ":3:2", 1)],
)
def test_aliases_are_in_the_key(cached, old, new, misses):
    cached(ALIASED, CSE, options=LOCATIONS)
    assert cached(ALIASED.replace(old, new), CSE, options=LOCATIONS) == (3 - misses, misses)


def test_a_hit_has_the_aliases_that_another_body_defined(cached):
    cached(ALIASED, CSE)
    assert cached(ALIASED.replace("{a = #map}", ""), CSE) == (2, 1)
    assert "#map = affine_map" in cached.seen.output


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("#map = affine_map<(d) -> (d + 1)>\n", "") + "#map = 1\n",
        lambda text: text + "#unused = loc(nonsense)\n#last = 1\n",
        lambda text: text.replace('#here = loc("model.py":1:2)\n', ""),
    ],
)
def test_bad_aliases_are_errors_beside_hits(cached, edit):
    cached(ALIASED, CSE)
    cached(edit(ALIASED), CSE)
    assert cached.seen.statistics.startswith("ParseError")


def test_an_alias_in_a_comment_does_not_count_as_checked(cached):
    text = "#bad = loc(nonsense)\n#x = 1\n" + TEXT.replace("  return", "  // #bad\n  return")
    for _ in range(2):
        cached(text, CSE)
        assert cached.seen.statistics.startswith("ParseError")


@pytest.mark.parametrize(("old", "new"), [("@callee() a", "@gone() a"), ("() a", "(i8) a")])
def test_a_hit_is_checked_against_the_symbols_of_today(cached, old, new):
    cached(CALLER, CSE)
    cached("\n" + CALLER.replace(old, new), CSE)
    assert "input.mlir:4:3: error: 'func.call' op" in cached.seen.statistics


def test_distinct_ids_and_resources_belong_to_the_new_input(cached):
    body = """() {
  %dead = arith.constant 1 : i32
  "acme.op"() {d = distinct[7]<>, r = dense_resource<blob> : tensor<1xi8>} : () -> ()
  return
}
"""
    text = f"func.func @f0{body}func.func @f1{body}"
    text += '{-# dialect_resources: {builtin: {blob: "0x0100000007"}} #-}\n'
    cached(text, CSE)
    assert cached(text.replace("1 : i32", "2 : i32", 1), CSE) == (1, 1)
    assert cached.seen.output.count("distinct[0]<>") == 2
    assert cached.seen.output.count("0x0100000007") == 1


def test_all_kinds_of_attribute_survive(tmp_path):
    text = f"""func.func @f() {{
  %dead = arith.constant 1 : i32
  "acme.op"() {{a = dense<[1.5, 2.0]> : tensor<2xf16>, b = {"9" * 5000} : i20000, c = "\\FF\\0A",
    d = affine_set<(d)[s] : (d - s >= 0)>, e = array<i1: true>, f = memref<?xf32, strided<[?]>>,
    g = @a::@b, h = vector<[4]xi8>, i = "é"}} : () -> () loc(fused<"x">["a":1:2 to 3:4, "n"])
  return
}}"""
    cached = Cached(tmp_path)
    assert [cached(text, CSE, options=LOCATIONS) for _ in range(2)] == [(0, 1), (1, 0)]


@pytest.mark.parametrize(
    "passes", ["call-runtime", "tag-function", "drop-body", "run-text{text=cse}"]
)
@pytest.mark.parametrize("options", [None, LOCATIONS])
def test_headers_and_declarations_are_replayed(cached, passes, options):
    cached(TEXT, f"func.func({passes})", options=options)
    assert cached(EDITED, f"func.func({passes})", options=options) == (3, 1)


def test_anchors_stay_the_same_objects(tmp_path, executor):
    for _ in range(2):
        module = parse(TEXT)
        before = children(module)
        pipeline = "builtin.module(func.func(cse,tag-function))"
        with PassManager.parse(pipeline, cache_dir=tmp_path, executor=executor) as manager:
            manager.run(module)
        assert children(module) == before
        assert [len(children(each)) for each in before] == [3] * 4


def test_headers_that_a_pass_read_are_in_the_key(cached):
    pipeline = "func.func(copy-callee-cost)"
    cached(CALLER, pipeline)
    assert cached("\n" + CALLER, pipeline) == (3, 0)
    assert cached(CALLER.replace("cost = 1", "cost = 2"), pipeline) == (1, 2)


@pytest.mark.parametrize(
    "how", ["parent_op", "parent_block", "parent_region", "next_op", "previous_op"]
)
def test_every_way_out_is_noted(cached, how):
    def module(name):
        around = f'"acme.op"() {{{name}}} : () -> ()\n'
        return f"module attributes {{{name}}} {{\n{around}{functions(1)}{around}}}"

    pipeline = f"func.func(peek{{how={how}}})"
    counts = [cached(module(name), pipeline) for name in ("a.x", "a.x", "a.y")]
    assert counts == [(0, 1), (1, 0), (0, 1)]


@pytest.mark.parametrize("gap", ["\n", " "])
def test_a_position_outside_the_anchor_does_not_move_with_it(cached, gap):
    text, pipeline = CALLER.replace("1}\n", "1} " + gap), "func.func(point-at-callee)"
    cached(text, pipeline, options=LOCATIONS)
    assert cached(text, pipeline, options=LOCATIONS) == (3, 0)
    for moved in (text.replace("1}", "1}\n"), " " + text.replace("1} ", "1}")):
        cached(moved, pipeline, options=LOCATIONS)


@pytest.mark.parametrize("passes", ["print-location", "location-as-text", "splice"])
def test_positions_that_cannot_move_hit_only_in_place(cached, passes):
    pipeline = f"func.func({passes})"
    counts = [cached(text, pipeline, options=LOCATIONS) for text in (TEXT, TEXT, MOVED)]
    assert counts == [(0, 4), (4, 0), (0, 4)]


@pytest.mark.parametrize("name", ["input.mlir", "input\\2Emlir"])
@pytest.mark.parametrize("lazy", [True, False])
def test_a_written_location_in_the_same_file_stays(cached, name, lazy):
    text = functions(1).replace("%r1 : i32", f'%r1 : i32 loc("{name}":2:3)')
    for each in (text, "\n" + text):
        cached(each, CSE, options=LOCATIONS, lazy=lazy)
        assert 'loc("input.mlir":2:3)' in cached.seen.output


@pytest.mark.parametrize("directly", ["true", "false"])
def test_an_ancestors_analysis_is_never_stale(cached, directly):
    pipeline = f"func.func(ask-size{{directly={directly}}})"
    assert [cached(TEXT, pipeline) for _ in range(2)] == [(0, 4), (4, 0)]
    assert [cached(text, f"measure,{pipeline}") for text in (TEXT, EDITED)] == [(0, 4)] * 2


def test_a_declared_file_is_an_input(cached, tmp_path):
    path = tmp_path / "costs"
    pipeline = f"func.func(read-file{{path={path}}})"
    assert [cached(TEXT, pipeline) for _ in range(2)] == [(0, 4), (4, 0)]
    for content in ("", "a", "b"):
        path.write_text(content)
        assert [cached(TEXT, pipeline) for _ in range(2)] == [(0, 4), (4, 0)]


def test_a_declared_variable_is_an_input(cached, monkeypatch):
    for level in ("1", "2"):
        monkeypatch.setenv("PROBE_LEVEL", level)
        assert [cached(TEXT, "func.func(read-variable)") for _ in range(2)] == [(0, 4), (4, 0)]


@pytest.mark.parametrize(
    "passes",
    [
        "refuse-f1",
        "run-text{text=refuse-f1}",
        "misbehave{on=f1}",
        "say,misbehave{how=invalid on=f1}",
    ],
)
def test_refusals_and_failures_are_not_kept(cached, passes):
    assert [cached(TEXT, f"func.func({passes})") for _ in range(2)] == [(0, 4), (3, 1)]


def test_fail_fast_hides_later_hits(cached):
    pipeline = "func.func(say,misbehave{on=f1})"
    cached(TEXT, pipeline)
    cached(TEXT, pipeline, fail_fast=True)
    assert cached.seen.stdout == "at f0\nat f1\n"


def test_state_outside_options_is_keyed(cached):
    def closure(tag):
        return lambda op, state: op.set_attribute("probe.tag", tag)

    assert [cached(TEXT, [cache_probes.Tagged(x)]) for x in "aab"] == [(0, 4), (4, 0), (0, 4)]
    for each in (cache_probes.Tagged(["a"]), closure("a")):
        assert [cached(TEXT, [each]) for _ in range(2)] == [(0, 4), (4, 0)]


def test_hits_keep_their_order_when_the_rest_cannot_cross(tmp_path):
    def refuse(*arguments):
        raise CannotCross("no")

    cached = Cached(tmp_path, "process")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(processes.ProcessExecutor, "run", refuse)
        cached(functions(1), "func.func(say)")
        assert cached(TEXT, "func.func(say)") == (1, 3)


def test_what_must_see_passes_run_bypasses_the_cache(cached):
    class Counter(Instrumentation):
        runs = 0

        def before_pass(self, run):
            self.runs += run.name == "cse"

    class Subclass(Statistics):
        pass

    cached(TEXT, CSE)
    counter = Counter()
    assert observe(TEXT, CSE, hooks=[counter], **cached.settings)[1] == (0, 0)
    assert counter.runs == 4
    assert observe(TEXT, CSE, hooks=[Subclass()], **cached.settings)[1] == (0, 0)
    assert cached(TEXT, CSE, handlers=[lambda action, transform: transform()]) == (0, 0)


@pytest.mark.parametrize("is_nested", [False, True])
def test_check_finds_an_undeclared_input(cached, tmp_path, is_nested):
    path = tmp_path / "costs"
    text, pipeline = TEXT, f"func.func(cse,say,read-file{{path={path} declare=false}})"
    if is_nested:
        text, pipeline = f"module {{ module @m1 {{\n{TEXT}}}}}", f"builtin.module({pipeline})"
    path.write_text("old")
    cached(text, pipeline, options=LOCATIONS)
    assert cached("\n" + text, pipeline, options=LOCATIONS, check=True) == (4, 0)
    path.write_text("new")
    seen, _ = observe(text, pipeline, options=LOCATIONS, check=True, **cached.settings)
    assert seen.statistics.startswith("PassFailure: the cached result of")
    assert "on 'func.func' @f2 at input.mlir:" in seen.stderr


def random_edit(rng, text):
    lines = text.splitlines(keepends=True)
    at = rng.randrange(len(lines))
    old, new = rng.choice(
        [
            ("", "\n"),
            ("", "// moved\n\n"),
            ("", "  "),
            ("\n", " "),
            ("addi", "muli"),
            ("constant ", "constant 1"),
            ("private ", ""),
            ("distinct[", "distinct[1"),
            ("d + ", "d * 1"),
            ('py":3', 'py":4'),
            (" loc(#shared)", ""),
            ("(%a: i32) -> i32", "(%a: i32) -> i32 attributes {probe.mark}"),
        ]
    )
    at = next((i for i in [*range(at, len(lines)), *range(at)] if old in lines[i]), at)
    lines[at] = lines[at].replace(old, new, 1)
    return "".join(lines)


def compare_under_edits(seeds, folder, executor):
    hits = 0
    for seed in seeds:
        case, rng = stress.Case(seed), random.Random(seed)
        cached, text = Cached(folder, executor), case.text
        pipeline = case.pipeline.removeprefix("builtin.module(")[:-1]
        options = case.options._replace(debug_info=seed % 3 != 0)
        for step in range(3):
            hits += cached(
                text,
                pipeline,
                options=options,
                file=rng.choice(["a.mlir", "a.mlir", "b.mlir"]),
                lazy=case.lazy,
                compiles=case.compiles,
                fail_fast=case.fail_fast,
                check=step == 2 and seed % 8 == 0 and "scratch" not in pipeline,
            )[0]
            text = random_edit(rng, text)
    return hits


def test_random_edits_give_what_an_uncached_run_gives(tmp_path, executor):
    first = 6 * ["serial", "thread", "process"].index(executor)
    assert compare_under_edits(range(first, first + 6), tmp_path, executor) > 10


def test_entries_that_are_written_while_workers_run_all_hit(tmp_path, monkeypatch):
    monkeypatch.setattr("nestpass.engine.dispatch.cached._WRITTEN_AT_ONCE", 1000)
    cached = Cached(tmp_path, "process")
    assert [cached(functions(30), "func.func(cse)") for _ in range(2)] == [(0, 30), (30, 0)]


def test_a_header_that_was_changed_after_the_parse_is_in_the_key(tmp_path):
    for tag in ("a", "b"):
        module = parse(functions(1), lazy=True)
        children(module)[0].attributes["probe.tag"] = tag
        with PassManager.parse(f"builtin.module({CSE})", cache_dir=tmp_path) as manager:
            manager.compile(module, out := io.StringIO())
        assert f'probe.tag = "{tag}"' in out.getvalue()

"""An operation's meaning can depend on its holder, and its purity on its regions and results."""

import os
import re

import pytest
from support import ROOT, llvm_tool, nestpass_opt, parse, run_pipeline

from nestpass.engine import apply_patterns_greedily, fold
from nestpass.engine.rewriting import registry
from nestpass.ir import (
    Borders,
    Context,
    Dialect,
    IRError,
    LoopCounter,
    LoopLike,
    border_table,
    can_run_early,
    constraints,
    outline_region,
    tile_loops,
    traits,
    unroll_loop,
)
from nestpass.ir.core import find_dialect, op_kind
from nestpass.ir.declare.dialect import definition_in, operation_names

COROUTINE = '{passthrough = ["presplitcoroutine"]}'
LICM = "loop-invariant-code-motion"
ARGUMENTS = """%n: index, %a: i32, %c: i1, %p: !llvm.ptr, %m: memref<4xi32>, %t: tensor<4xi32>,
    %d: tensor<?xi32>, %v: vector<4xi32>, %mask: vector<4xi1>, %s: tensor<i32>"""
ANY = constraints.variadic(constraints.ANY)
BODY = {"body": constraints.ANY_REGION}

ZONE = Dialect("zone")
for _name, _traits in {
    "silent": [traits.RECURSIVE_EFFECTS],
    "open": [traits.RECURSIVE_EFFECTS, traits.TRANSPARENT_REGIONS],
    "team": [traits.RECURSIVE_EFFECTS, traits.PARALLEL_REGIONS],
    "pure": [traits.PURE],
    "loop": [LoopLike(lambda op: [LoopCounter(op.regions[0].entry.arguments[0], 0, 2, 1)])],
}.items():
    ZONE.op(_name, results={"out": ANY}, regions=BODY, traits=[traits.NO_TERMINATOR, *_traits])
ZONE.op("where", results={"out": ANY}, traits=[traits.PURE])
ZONE.op("buffer", operands={"in": ANY}, results={"out": ANY}, traits=[traits.PURE])
ZONE.op("count", results={"out": ANY}, traits=[traits.PURE], parent=["zone.loop"])
ZONE.op("pinned", traits=[traits.NO_INLINE])


def function(body, rest="", visibility=""):
    context = Context(allow_unregistered_dialects=True)
    context.register_dialect(ZONE)
    return context.parse(f"func.func {visibility} @f({ARGUMENTS}) {{\n{body}\nreturn }}\n{rest}")


def after(pipeline, *parts):
    return run_pipeline(pipeline, function(*parts), "serial")


def named(module, name):
    return [op for op in module.walk() if op.name == name]


def stock_definitions():
    folder = ROOT / "ir" / "dialects"
    stems = {
        x.split(".")[0].rstrip("_") for x in os.listdir(folder) + os.listdir(folder / "tables")
    }
    dialects = filter(None, [find_dialect(Context(), stem) for stem in sorted(stems) if stem])
    return [definition_in(each, name) for each in dialects for name in operation_names(each)]


def test_every_stock_operation_with_regions_has_a_verdict():
    holders = [each for each in stock_definitions() if each.regions]
    assert len(holders) > 200
    assert [x.name for x in holders if border_table.verdict_on(x.name, x.traits) is None] == []


def test_the_audit_names_only_operations_that_exist():
    context = Context()
    definitions = {
        name: op_kind(context, name).definition
        for name in [*border_table.BORDERS, *border_table.TIES]
    }
    assert [name for name, each in definitions.items() if each is None] == []
    assert [name for name in border_table.BORDERS if not definitions[name].regions] == []


HOLDERS = {
    "scf.if": "scf.if %c { $ }",
    "scf.parallel": "scf.parallel (%i) = (%n) to (%n) step (%n) { $ }",
    "omp.parallel": "omp.parallel { scf.if %c { $ }\n omp.terminator }",
    "async.execute": "%token = async.execute { $\n async.yield }",
    "gpu.launch": """gpu.launch blocks(%b0, %b1, %b2) in (%g0 = %n, %g1 = %n, %g2 = %n)
        threads(%t0, %t1, %t2) in (%s0 = %n, %s1 = %n, %s2 = %n) { $\n gpu.terminator }""",
    "stablehlo.map": """%r = "stablehlo.map"(%t) <{dimensions = array<i64: 0>}> ({
        ^bb0(%e: tensor<i32>): $\n stablehlo.return %e : tensor<i32>
        }) : (tensor<4xi32>) -> tensor<4xi32>""",
    **{f"zone.{x}": f'"zone.{x}"() ({{ $ }}) : () -> ()' for x in ("silent", "open", "team")},
}
WORK = {
    "constant": ("arith.constant 1 : i32", "i32"),
    "sum": ("arith.addi %a, %a : i32", "i32"),
    "global": ("memref.get_global @g : memref<i32>", "memref<i32>"),
    "local": ('"llvm.intr.threadlocal.address"(%p) : (!llvm.ptr) -> !llvm.ptr', "!llvm.ptr"),
    "lane": ("gpu.lane_id", "index"),
    "unaudited": ('"zone.where"() : () -> i32', "i32"),
}
CROSSING = {
    "scf.if": "constant sum global local lane unaudited",
    "zone.open": "constant sum global local lane unaudited",
    "scf.parallel": "constant sum global",
    "omp.parallel": "constant sum global",
    "async.execute": "constant sum global",
    "zone.team": "constant sum global",
    "gpu.launch": "constant sum",
    "stablehlo.map": "constant",
    "zone.silent": "",
}


def used(work, name):
    text, type = WORK[work]
    return f'%{name} = {text}\n"t.use"(%{name}) : ({type}) -> ()\n'


@pytest.mark.parametrize("holder", HOLDERS)
def test_cse_merges_across_a_region_only_what_means_the_same_there(holder):
    merged = []
    for work in WORK:
        inner = HOLDERS[holder].replace("$", used(work, "y") + used(work, "z"))
        module = after("cse", used(work, "x") + inner, "memref.global @g : memref<i32>")
        outer, first, second = [op.operands[0] for op in named(module, "t.use")]
        assert first is second or (holder == "async.execute" and work not in CROSSING[holder])
        merged += [work] * (outer is first)
    assert merged == CROSSING[holder].split()


@pytest.mark.parametrize("pipeline", ["canonicalize", "sccp"])
@pytest.mark.parametrize("holder", HOLDERS)
def test_constants_rise_to_the_nearest_border(holder, pipeline):
    sum = '%k = arith.constant 2 : i32\n%y = arith.addi %k, %k : i32\n"t.use"(%y) : (i32) -> ()'
    text = HOLDERS[holder].replace("$", sum).replace("(%n) to (%n)", "(%n) to (%o)")
    (use,) = named(after(pipeline, '%o = "t.make"() : () -> index\n' + text), "t.use")
    constant = use.operands[0].defining_op
    assert constant.attributes["value"].value == 4
    assert constant.parent_op.name == ("func.func" if CROSSING[holder] else holder)


REDUCE = "vector.reduction <add>, %v : vector<4xi32> into i32"
MASKED = f"""%all = {REDUCE}
    %some = vector.mask %mask {{ {REDUCE} }} : vector<4xi1> -> i32
    %again = vector.mask %mask {{ {REDUCE} }} : vector<4xi1> -> i32
    "t.use"(%all, %some, %again) : (i32, i32, i32) -> ()"""


def test_a_masked_operation_equals_only_one_with_the_same_mask():
    module = after("cse", MASKED)
    plain, some, again = named(module, "t.use")[0].operands
    assert plain is not some and some is again
    assert len(named(module, "vector.reduction")) == 2


def test_a_masked_operation_is_not_folded(monkeypatch):
    module = function(MASKED)
    sum_of_all_lanes = named(module, "func.func")[0].regions[0].entry.arguments[1]
    monkeypatch.setitem(registry._FOLDS, "vector.reduction", (lambda *_: sum_of_all_lanes,))
    assert [bool(fold(op)) for op in named(module, "vector.reduction")] == [True, False, False]
    apply_patterns_greedily(module, [])
    assert len(named(module, "vector.reduction")) == 2


def generic(body, argument):
    return f"""linalg.generic {{indexing_maps = [affine_map<(d0) -> (d0)>],
        iterator_types = ["parallel"]}} outs(%m : memref<4xi32>) {{
        ^bb0(%{argument}: i32): {body}\n linalg.yield %{argument} : i32 }}"""


def index(name):
    return f'%{name} = linalg.index 0 : index\n"t.use"(%{name}) : (index) -> ()\n'


def test_an_index_belongs_to_the_operation_that_holds_it():
    module = after("cse", generic(index("i") + generic(index("j") + index("k"), "y"), "x"))
    i, j, k = [op.operands[0] for op in named(module, "t.use")]
    assert i is not j and j is k
    assert not Borders().can_move(j.defining_op, i.block)


def pad(body):
    return f"""tensor.pad %t low[1] high[1] {{ ^bb0(%j: index): {body}
        tensor.yield %x : i32 }} : tensor<4xi32> to tensor<6xi32>"""


def add(value, type):
    return f"linalg.add ins({value}, {value} : {type}, {type}) outs({value} : {type}) -> {type}"


@pytest.mark.parametrize(
    ("operation", "is_hoisted"),
    [
        (pad("%x = arith.muli %a, %a : i32"), True),
        (pad("%x = arith.divsi %a, %a : i32"), False),
        (pad("%x = memref.load %m[%n] : memref<4xi32>"), False),
        ('"zone.pure"() ({ %x = arith.muli %a, %a : i32 }) : () -> i32', True),
        ('"zone.pure"() ({ %x = arith.divui %a, %a : i32 }) : () -> i32', False),
        ("bufferization.to_buffer %t read_only : tensor<4xi32> to memref<4xi32>", True),
        ("bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>", False),
        ("builtin.unrealized_conversion_cast %t : tensor<4xi32> to memref<4xi32>", False),
        ('"zone.buffer"(%m) : (memref<4xi32>) -> memref<?xi32>', True),
        ('"zone.buffer"(%n) : (index) -> memref<?xi32>', False),
        (add("%t", "tensor<4xi32>"), True),
        (add("%d", "tensor<?xi32>"), False),
        ("tensor.cast %t : tensor<4xi32> to tensor<?xi32>", True),
        ("tensor.cast %d : tensor<?xi32> to tensor<4xi32>", False),
        ("tensor.extract_slice %t[1] [2] [1] : tensor<4xi32> to tensor<2xi32>", True),
        ("tensor.extract_slice %t[%n] [2] [1] : tensor<4xi32> to tensor<2xi32>", False),
        (pad("%x = arith.muli %a, %a : i32").replace("low[1]", "low[%n]"), False),
        ("tensor.reshape %t(%t) : (tensor<4xi32>, tensor<4xi32>) -> tensor<1x1x2x2xi32>", False),
        ("tensor.empty(%n) : tensor<?xi32>", False),
        ("tensor.rank %d : tensor<?xi32>", True),
    ],
)
def test_what_leaves_a_loop_is_pure_in_its_regions_and_results(operation, is_hoisted):
    module = after(LICM, f"scf.for %i = %n to %n step %n {{ %r = {operation} }}")
    (loop,) = named(module, "scf.for")
    assert (loop.previous_op is not None) == is_hoisted
    assert can_run_early(loop.previous_op or loop.regions[0].entry.first_op) == is_hoisted


@pytest.mark.parametrize(("bounds", "is_hoisted"), [("0 to 4 step 2", True), ("0 to 4", False)])
def test_a_slice_leaves_a_loop_if_its_offset_is_known_to_fit(bounds, is_hoisted):
    slice = "%r = tensor.extract_slice %t[%i] [2] [1] : tensor<4xi32> to tensor<2xi32>"
    slice += '\n"t.use"() : () -> ()'
    module = after(LICM, f"affine.for %i = {bounds} {{ affine.for %j = 0 to %n {{ {slice} }} }}")
    outer, _ = named(module, "affine.for")
    assert (named(module, "tensor.extract_slice")[0].parent_op is outer) == is_hoisted


def test_what_asks_for_its_thread_leaves_only_loops_that_keep_the_thread():
    inner = "scf.for %j = %n to %n step %n { %r = scf.if %c -> index { $ } else { $ } }"
    inner = inner.replace("$", "%lane = gpu.lane_id\n scf.yield %lane : index")
    module = after(LICM, HOLDERS["scf.parallel"].replace("$", inner))
    assert named(module, "scf.if")[0].parent_op.name == "scf.parallel"


@pytest.mark.parametrize(
    ("condition", "visibility", "is_hoisted"),
    [
        ("arith.xori %c, %c : i1", "", True),
        ("arith.xori %c, %c : i1", "private", False),
        ("llvm.load %p : !llvm.ptr -> i1", "", False),
        ("func.call @g() : () -> i1", "", False),
        ('"zone.where"() : () -> i1', "", False),
    ],
)
def test_a_branch_stays_if_it_may_be_handed_poison(condition, visibility, is_hoisted):
    text = f"%k = {condition}\nscf.for %i = %n to %n step %n {{ scf.if %k {{}} }}"
    module = after(LICM, text, "func.func private @g() -> i1", visibility)
    assert (named(module, "scf.if")[0].parent_op.name == "func.func") == is_hoisted


@pytest.mark.parametrize(
    ("operation", "type"),
    [
        ("bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>", "memref<4xi32>"),
        ('"zone.buffer"(%t) : (tensor<4xi32>) -> memref<4xi32>', "memref<4xi32>"),
        (pad("%x = memref.load %m[%n] : memref<4xi32>"), "tensor<6xi32>"),
    ],
)
def test_cse_keeps_two_buffers_and_two_regions_that_read(operation, type):
    text = f"""%one = {operation}\n memref.store %a, %m[%n] : memref<4xi32>
        %two = {operation}\n "t.use"(%one, %two) : ({type}, {type}) -> ()"""
    first, second = named(after("cse", text), "t.use")[0].operands
    assert first is not second


@pytest.mark.parametrize("pipeline", ["cse", "canonicalize", "sccp"])
@pytest.mark.parametrize(
    "operation",
    [
        '%r = "zone.pure"() ({ memref.store %a, %m[%n] : memref<4xi32> }) : () -> i32',
        "omp.wsloop { omp.loop_nest (%i) : index = (%n) to (%n) step (%n) { omp.yield } }",
        "scf.while : () -> () { %k = arith.constant true\n scf.condition(%k) } do { scf.yield }",
        "scf.while : () -> () { scf.condition(%c) } do { scf.yield }",
    ],
)
def test_an_unused_operation_that_stores_waits_or_never_ends_stays(operation, pipeline):
    name = re.search(r"\w+\.\w+", operation)[0]
    assert named(after(pipeline, f"scf.if %c {{ {operation} }}"), name)


@pytest.mark.parametrize(
    ("test", "step", "ends"),
    [
        ("slt, %i, %a", "arith.addi %j, %one", True),
        ("ne, %a, %i", "arith.subi %j, %one", True),
        ("sle, %i, %a", "arith.addi %j, %one", False),  # `%a` may be the greatest number
        ("slt, %i, %a", "arith.addi %j, %two", False),
        ("slt, %i, %a", "arith.addi %j, %a", False),
        ("slt, %i, %a", "arith.addi %a, %one", False),
        ("ne, %i, %next", "arith.addi %j, %one", False),
    ],
)
def test_an_unused_loop_goes_only_if_it_surely_ends(test, step, ends):
    text = f"""%one = arith.constant 1 : i32\n %two = arith.constant 2 : i32
      scf.while (%i = %one) : (i32) -> i32 {{
        %next = arith.addi %i, %one : i32\n %k = arith.cmpi {test} : i32
        scf.condition(%k) %i : i32
      }} do {{ ^bb0(%j: i32): %z = {step} : i32\n scf.yield %z : i32 }}"""
    assert bool(named(after("cse", text), "scf.while")) != ends


@pytest.mark.parametrize("pipeline", ["cse", "canonicalize"])
def test_a_cycle_of_blocks_stays_in_an_unused_region(pipeline):
    text = "scf.execute_region { cf.br ^a\n ^a: cf.cond_br %c, ^a, ^b\n ^b: scf.yield }"
    assert named(after(pipeline, f"scf.if %c {{ {text} }}"), "scf.execute_region")


@pytest.mark.parametrize(
    ("holder", "count"),
    [
        ("func.func @g(%p: !llvm.ptr) { $ return }", 1),
        (f"func.func @g(%p: !llvm.ptr) attributes {COROUTINE} {{ $ return }}", 2),
        ("async.func @g(%p: !llvm.ptr) -> !async.token { $ return }", 2),
        ("func.func @g(%p: !llvm.ptr) { omp.task { $ omp.terminator } return }", 1),
        ("func.func @g(%p: !llvm.ptr) { omp.task untied { $ omp.terminator } return }", 2),
    ],
)
def test_a_coroutine_asks_for_its_thread_each_time(holder, count):
    ask = '%X = "llvm.intr.threadlocal.address"(%p) : (!llvm.ptr) -> !llvm.ptr\n'
    body = "".join(f'{ask}"t.suspend"(%X) : (!llvm.ptr) -> ()\n'.replace("X", x) for x in "xy")
    module = after("cse", "", holder.replace("$", body))
    assert len(named(module, "llvm.intr.threadlocal.address")) == count


@pytest.mark.parametrize(
    ("holder", "is_inlined"), [("zone.open", True), ("omp.parallel", True), ("zone.silent", False)]
)
def test_a_call_in_an_unaudited_region_stays(holder, is_inlined):
    text = HOLDERS[holder].replace("$", "scf.if %c { func.call @g() : () -> () }")
    module = after("inline{default-pipeline=}", text, "func.func private @g() { return }")
    assert bool(named(module, "func.call")) != is_inlined


@pytest.mark.parametrize(
    ("header", "body", "is_inlined"),
    [
        ("(%p: !llvm.ptr {llvm.noundef})", "", True),
        ("(%p: !llvm.ptr {llvm.byval = i32})", "", False),
        ("(%p: !llvm.ptr) attributes {llvm.linkage = #llvm.linkage<weak_odr>}", "", True),
        ("(%p: !llvm.ptr) attributes {llvm.linkage = #llvm.linkage<weak>}", "", False),
        ("(%p: !llvm.ptr) attributes {llvm.linkage = #llvm.linkage<linkonce>}", "", False),
        ("(%p: !llvm.ptr) attributes {func.varargs = true}", "", False),
        ('(%p: !llvm.ptr) attributes {passthrough = ["returns_twice"]}', "", False),
        ("(%p: !llvm.ptr) attributes {arm_locally_streaming}", "", False),
        (
            "(%p: !llvm.ptr)",
            "scf.execute_region { llvm.intr.vastart %p : !llvm.ptr\n scf.yield }",
            False,
        ),
        ("(%p: !llvm.ptr)", "llvm.call tail @h() : () -> ()", False),
        ("(%p: !llvm.ptr)", '"zone.pinned"() : () -> ()', False),
    ],
)
def test_a_body_that_means_something_else_in_its_caller_stays(header, body, is_inlined):
    callee = f"llvm.func @h()\nfunc.func private @g{header} {{ {body}\n return }}"
    module = after("inline{default-pipeline=}", "func.call @g(%p) : (!llvm.ptr) -> ()", callee)
    assert bool(named(module, "func.call")) != is_inlined


@pytest.mark.parametrize(("linkage", "is_known"), [("internal", True), ("weak", False)])
def test_sccp_trusts_no_body_that_the_linker_may_replace(linkage, is_known):
    callee = f"""func.func @g() -> i32 attributes {{llvm.linkage = #llvm.linkage<{linkage}>}} {{
        %k = arith.constant 1 : i32\n return %k : i32 }}"""
    module = after("sccp", '%r = func.call @g() : () -> i32\n"t.use"(%r) : (i32) -> ()', callee)
    assert (named(module, "t.use")[0].operands[0].defining_op.name != "func.call") == is_known


def test_a_cast_that_takes_stack_is_not_inlined_into_a_loop():
    call = "func.call @g(%m) : (memref<4xi32>) -> ()"
    callee = """func.func private @g(%m: memref<4xi32>) {
        %u = memref.cast %m : memref<4xi32> to memref<*xi32>\n return }"""
    text = f"{call}\nscf.for %i = %n to %n step %n {{ {call} }}"
    module = after("inline{default-pipeline=}", text, callee)
    assert [op.parent_op.name for op in named(module, "func.call")] == ["scf.for"]


@pytest.mark.parametrize(
    ("text", "holder"),
    [
        (generic(index("i"), "x"), "linalg.generic"),
        (MASKED, "vector.mask"),
        ("%r = " + add("%t", "tensor<4xi32>"), "linalg.add"),
        (HOLDERS["zone.silent"].replace("$", "scf.if %c {}"), "scf.if"),
        (
            "omp.parallel { omp.cancel cancellation_construct_type(parallel)\n omp.terminator }",
            "omp.parallel",
        ),
        (
            """%r = scf.execute_region -> memref<?xi32> { %x = memref.alloca() : memref<4xi32>
            %y = memref.cast %x : memref<4xi32> to memref<?xi32>
            scf.yield %y : memref<?xi32> }""",
            "scf.execute_region",
        ),
    ],
)
def test_outlining_refuses_to_cross_a_border(text, holder):
    module = function(text)
    before = str(module)
    with pytest.raises(IRError, match="outlined"):
        outline_region(named(module, holder)[0].regions[0], "part")
    assert str(module) == before


@pytest.mark.parametrize("transform", [unroll_loop, lambda loop: tile_loops(loop, [2])])
def test_a_loop_is_not_taken_from_under_what_depends_on_it(transform):
    module = function('"zone.loop"() ({ ^bb0(%i: index): "zone.count"() : () -> i32 }) : () -> ()')
    before = str(module)
    with pytest.raises(IRError, match="would not mean the same"):
        transform(named(module, "zone.loop")[0])
    assert str(module) == before


def test_the_subscripts_of_an_affine_parallel_loop_stay_affine():
    module = function(
        "affine.parallel (%i) = (0) to (4) { affine.store %a, %m[%i] : memref<4xi32> }"
    )
    assert [op.name for op in unroll_loop(named(module, "affine.parallel")[0], 2)] == ["affine.for"]
    module.verify()


CALLEE = """func.func private @"on error"(%x: i32) -> i32 { return %x : i32 }
func.func @main() -> i32 { %k = arith.constant 1 : i32\n $
  %r = call @"on error"(%k) : (i32) -> i32\n return %r : i32 }"""
MENTIONS = [
    '"t.use"() {a = #t.handler<@"on error">} : () -> ()',
    '"t.use"() {a = [#t<"x", {at = @"on\\20error"::@port}>]} : () -> ()',
    '%h = "t.use"() : () -> tuple<!t.ref<@"on error">>',
    '"t.holder"() ({ ^bb0(%h: !t.ref<@"on error">): "t.end"() : () -> () }, {}) : () -> ()',
]


@pytest.mark.parametrize("executor", ["serial", "thread"])
@pytest.mark.parametrize("mention", MENTIONS)
def test_a_function_named_in_text_is_not_erased_or_specialized(mention, executor):
    for pipeline in ("func.func(cse),inline,symbol-dce", "func.func(cse),sccp"):
        module = run_pipeline(pipeline, parse(CALLEE.replace("$", mention), lazy=True), executor)
        callee, _ = named(module, "func.func")
        assert [op.name for op in callee.walk()] == ["func.func", "func.return"]


def test_a_string_names_no_symbol():
    mention = '"t.use"() {a = #t.mail<"@\\"on error\\"", "a@main">} : () -> ()'
    module = run_pipeline("inline", parse(CALLEE.replace("$", mention)), "serial")
    assert [op.symbol_name for op in named(module, "func.func")] == ["main"]


@pytest.mark.parametrize("pipeline", ["symbol-dce", "inline", "sccp"])
def test_what_the_module_itself_names_stays(pipeline):
    text = f'module attributes {{t.entry = #t.at<@"on error">}} {{ {CALLEE.replace("$", "")} }}'
    module = run_pipeline(f"symbol-privatize,{pipeline}", parse(text), "serial")
    assert [op.name for op in named(module, "func.func")[0].walk()] == ["func.func", "func.return"]


IMPORTED = """
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
def Lab : Dialect { let name = "lab"; }
class Holder<string name, list<Trait> traits> : Op<Lab, name, traits # [Pure, NoTerminator]> {
  let results = (outs Variadic<AnyType>:$out);
  let regions = (region SizedRegion<1>:$body);
}
def Shut : Holder<"shut", []>;
def Open : Holder<"open", [NativeOpTrait<"TransparentRegions">]>;
"""


@pytest.mark.parametrize(("holder", "sums"), [("shut", 2), ("open", 1)])
def test_an_imported_region_is_a_border_and_has_effects(holder, sums, tmp_path):
    llvm_tool("llvm-tblgen")
    (tmp_path / "Lab.td").write_text(IMPORTED)
    text = f"""func.func @f(%a: i32, %m: memref<i32>) -> i32 {{ %x = arith.addi %a, %a : i32
        "lab.{holder}"() ({{ %y = arith.addi %a, %a : i32\n memref.store %y, %m[] : memref<i32> }})
        : () -> ()\n return %x : i32 }}"""
    done = nestpass_opt(f"--load-dialect={tmp_path / 'Lab.td'}", "--cse", text=text)
    assert (done.stdout.count("arith.addi"), done.stdout.count("memref.store")) == (sums, 1)

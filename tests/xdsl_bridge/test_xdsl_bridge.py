import sys

import pytest
from support import children, collect_diagnostics, functions, parse, run, run_pipeline

from nestpass.engine import PassFailure, PassManager, PipelineError
from nestpass.ir import PrintOptions
from nestpass.passes.xdsl import XdslPass

pytest.importorskip("xdsl")

from xdsl.context import Context
from xdsl.dialects import arith, builtin, func, get_all_dialects
from xdsl.parser import Parser
from xdsl.passes import PassPipeline
from xdsl.transforms import get_all_passes
from xdsl_steps import DivisionToCall, Edit

EVERYTHING = PrintOptions(generic=True, debug_info=True)

CALLER = """
memref.global "private" @counter : memref<i32> = uninitialized
func.func @callee(%a: i32) -> i32 { return %a : i32 }
func.func @unrelated() { return }
func.func @caller(%a: i32) -> i32 {
  %g = memref.get_global @counter : memref<i32>
  %r = call @callee(%a) : (i32) -> i32
  return %r : i32
}
"""

PROGRAM = """
func.func @loop(%a: i32, %m: memref<?xi32>, %n: index, %f: f32) -> (i32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %two = arith.constant 2 : i32
  %four = arith.muli %two, %two : i32
  %half = arith.constant 0.1 : f32
  %sum = arith.addf %half, %half : f32
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%x = %a) -> (i32) {
    %p = memref.load %m[%i] : memref<?xi32>
    %q = memref.load %m[%i] : memref<?xi32>
    %s = arith.addi %p, %q overflow<nsw> : i32
    %t = arith.addi %four, %s : i32
    memref.store %t, %m[%n] : memref<?xi32>
    %u = func.call @f0(%x) : (i32) -> i32
    scf.yield %u : i32
  }
  %is = arith.cmpi eq, %r, %r : i32
  cf.cond_br %is, ^one(%r : i32), ^other
^other:
  cf.br ^one(%a : i32)
^one(%v: i32):
  return %v, %sum : i32, f32
}
""" + functions(3)

STRANGE = """
func.func @f(%a: i32 {acme.id = distinct[0]<>} loc("a"), %t: !acme.t<"}">) attributes {no_inline} {
  cf.br ^define
^use:
  "acme.use"(%late, %t) <{p = #acme.p<distinct[0]<>>}> ({
    %x = "acme.graph"(%y) : (f80) -> f80 loc(unknown)
    %y = "acme.graph"(%x) : (f80) -> f80 loc("a.c":1:2 to 3:4)
  }) {p = dense_resource<blob> : tensor<1xi8>, l = loc("in")} : (i32, !acme.t<"}">) -> ()
  return loc(callsite("a"("a.c":1:1) at fused<"m">["b.c":2:2, "c"]))
^define:
  %late = "acme.def"() {f = 0x7FC00001 : f32, s = "\\FF" : i8, d = [distinct[1]<1>]} : () -> i32
  %s = "llvm.add"(%a, %a) : (i32, i32) -> i32
  %w = arith.trunci %a overflow<nsw> : i32 to i8
  cf.br ^use
}
{-# dialect_resources: {builtin: {blob: "0x0100000007"}} #-}
"""


def apply(step, text, executor="serial", anchor="func.func"):
    module = parse(text) if isinstance(text, str) else text
    with PassManager("builtin.module", executor=executor, jobs=2) as manager:
        manager.nest(anchor).add(step)
        manager.run(module)
    return module


def on_caller(edit):
    return XdslPass(Edit(lambda top, f: f.sym_name.data == "caller" and edit(top, f)))


def errors_of(step, text):
    module = parse(text)
    seen, before = collect_diagnostics(module), str(module)
    with pytest.raises(PassFailure):
        apply(step, module)
    assert str(module) == before
    return [each.message for each in seen]


@pytest.mark.parametrize(
    "passes", ["canonicalize,cse", "scf-for-loop-unroll,dce", "arith-add-fastmath{flags=nnan,nsz}"]
)
def test_gives_what_xdsl_gives_on_the_whole_module(passes, executor):
    context = Context()
    for name, load in get_all_dialects().items():
        context.register_dialect(name, load)
    whole = Parser(context, PROGRAM).parse_module()
    PassPipeline.parse_spec(get_all_passes(), passes).apply(context, whole)
    ours = run_pipeline(f"func.func(xdsl{{passes={passes}}})", parse(PROGRAM), executor)
    assert str(ours) == str(parse(str(whole))) != str(parse(PROGRAM))


def test_all_that_a_pass_leaves_alone_survives():
    module = apply(XdslPass(Edit(lambda *_: None)), STRANGE)
    assert module.to_text(EVERYTHING) == parse(STRANGE).to_text(EVERYTHING)


def test_a_clone_keeps_its_locations_and_unknown_attributes():
    def clone_use(top, function):
        use = function.body.blocks[1].first_op
        use.parent.insert_op_after(use.clone(), use)

    (function,) = children(apply(XdslPass(Edit(clone_use)), STRANGE))
    old, new, _ = function.regions[0].blocks[1].operations
    assert old.signature is new.signature
    assert [x.location for x in old.walk()] == [x.location for x in new.walk()]


def test_attributes_that_xdsl_cannot_tell_apart_stay_apart():
    rows = [f"%{n} = arith.addi %a, %a {{x.id = #x.id<distinct[{n}]<>>}} : i32" for n in (0, 1)]
    text = f"func.func @f(%a: i32) -> (i32, i32) {{ {' '.join(rows)} return %0, %1 : i32, i32 }}"
    assert str(apply(XdslPass(passes=["cse"]), text)) == str(parse(text))


def test_an_operation_with_a_property_that_xdsl_lacks_is_left_alone():
    text = """func.func @f(%a: i32) {
      %plain = "llvm.add"(%a, %a) : (i32, i32) -> i32
      %odd = "llvm.add"(%a, %a) <{traps}> : (i32, i32) -> i32
      %default = arith.trunci %a : i32 to i8
      return
    }"""
    (function,) = children(apply(XdslPass(passes=["dce"]), text))
    assert [list(op.properties) for op in children(function)] == [["overflowFlags", "traps"], []]


def test_a_replacement_has_the_location_of_what_it_replaced():
    text = """func.func @f(%a: i32) -> i32 {
      %c = arith.constant 2 : i32 loc("two")
      %d = arith.muli %c, %c : i32 loc("four")
      %e = arith.subi %a, %d : i32 loc("less")
      return %e : i32 loc("end")
    }"""
    (function,) = children(apply(XdslPass(passes=["canonicalize"]), text))
    found = [(op.name, op.location.name) for op in children(function)]
    assert found == [("arith.constant", "four"), ("arith.subi", "less"), ("func.return", "end")]


def test_edits_to_attributes_and_locations_come_back():
    def edit(top, function):
        _, call, end = function.body.block.ops
        line = builtin.IntegerAttr(call.location.line.data, 64)
        function.attributes["x.seen"] = builtin.ArrayAttr([line])
        function.properties["sym_visibility"] = builtin.StringAttr("private")
        call.attributes["x.half"] = builtin.FloatAttr(0.5, 32)
        parts = builtin.ArrayAttr([call.location, end.location])
        end.location = builtin.FusedLoc(parts, builtin.NoneAttr())

    caller = children(apply(on_caller(edit), CALLER))[-1]
    _, call, end = children(caller)
    assert "private @caller(%arg0: i32) -> i32 attributes {x.seen = [7]}" in str(caller)
    assert str(call.attributes["x.half"]) == "5.000000e-01 : f32"
    assert str(end.location) == 'loc(fused["input.mlir":7:8, "input.mlir":8:3])'


def test_used_symbols_appear_as_declarations(capsys):
    def show(top, function):
        top.verify()
        print([(op.sym_name.data, len(list(op.walk()))) for op in top.ops])

    apply(on_caller(show), CALLER)
    assert capsys.readouterr().out == "[('counter', 1), ('callee', 1), ('caller', 4)]\n"


def test_a_pattern_declares_its_callee_once(executor):
    body = "(%a: i32) -> i32 { %q = arith.divsi %a, %a : i32 return %q : i32 }"
    module = apply(XdslPass(DivisionToCall()), f"func.func @f{body} func.func @g{body}", executor)
    assert [op.symbol_name for op in children(module)] == ["f", "g", "divide"]
    assert str(module).count("call @divide") == 2


def erase(op):
    op.parent.erase_op(op, safe_erase=False)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda top, f: top.attributes.update(x=builtin.i1), "changed the module's attributes"),
        (lambda top, f: f.prev_op.attributes.update(x=builtin.i1), "changed @callee"),
        (lambda top, f: erase(f.prev_op), "erased or renamed @callee"),
        (lambda top, f: erase(f), "erased or renamed @caller"),
        (lambda top, f: top.body.block.add_op(f.clone()), "added a second symbol @caller"),
        (
            lambda top, f: top.body.block.add_op(arith.ConstantOp.from_int_and_width(1, 1)),
            "put 'arith.constant' outside the function",
        ),
    ],
)
def test_a_change_outside_the_function_is_refused(edit, message):
    assert errors_of(on_caller(edit), CALLER) == [
        f"xDSL pass 'edit' {message}; it may only edit its function and add symbols"
    ]


def test_what_cannot_come_back_is_refused():
    dangling = on_caller(lambda top, f: erase(f.body.block.last_op.prev_op))
    assert errors_of(dangling, CALLER) == [
        "'func.return' uses a value that was erased, or is not in its function"
    ]

    def bury(top, function):
        function.attributes["x.t"] = builtin.TensorType(builtin.i1, [1], function.attributes["x.i"])

    (error,) = errors_of(
        XdslPass(Edit(bury)), "func.func private @f() attributes {x.i = distinct[0]<>}"
    )
    assert "holds one that text cannot carry" in error


def test_other_kinds_of_function_are_anchors_too():
    text = """"llvm.func"() <{sym_name = "f", function_type = !llvm.func<void (i32)>}> ({
    ^bb0(%a: i32):
      %dead = "llvm.add"(%a, %a) : (i32, i32) -> i32
      "llvm.return"() : () -> ()
    }) : () -> ()"""
    (function,) = children(apply(XdslPass(passes=["dce"]), text, anchor="llvm.func"))
    assert [op.name for op in children(function)] == ["llvm.return"]
    assert function.properties == children(parse(text))[0].properties


@pytest.mark.parametrize(
    ("passes", "message"),
    [("canonicalise", "no pass 'canonicalise'; did you mean 'canonicalize'?"), ("cse{x=1}", '"x"')],
)
def test_a_bad_pass_is_reported_once(passes, message):
    (error,) = errors_of(XdslPass(passes=[passes]), functions(3))
    assert message in error


def test_bad_arguments_are_refused(monkeypatch):
    with pytest.raises(TypeError, match="an instance of an xDSL pass or pattern"):
        XdslPass(func.FuncOp)
    with pytest.raises(PipelineError, match="needs something to run"):
        PassManager.parse("builtin.module(func.func(xdsl))")
    monkeypatch.setitem(sys.modules, "xdsl", None)
    with pytest.raises(PipelineError, match="needs xDSL: install nestpass with its `xdsl` extra"):
        PassManager.parse("builtin.module(func.func(xdsl{passes=cse}))")


def test_the_coordinator_never_imports_xdsl():
    script = """if True:
        import sys
        from nestpass.engine import PassManager
        from nestpass.ir import Context
        module = Context().parse(sys.stdin.read())
        text = "builtin.module(func.func(xdsl{passes=cse}))"
        PassManager.parse(text, executor="process", jobs=2).run(module)
        print(str(module).count("addi"), "xdsl" in sys.modules)
    """
    assert run([sys.executable, "-c", script], functions(4)).stdout == "4 False\n"

"""Operations, types and attributes that do not fit our declarations."""

import pytest
from support import parse

from nestpass.engine import PassFailure, PassManager
from nestpass.ir import Context, Effect, ParseError, PrintOptions
from nestpass.ir.core.context import admit_any_version


def in_function(*lines, properties=""):
    """In generic form, as a tool prints it."""
    body = "".join(f"    {line}\n" for line in lines)
    return f""""builtin.module"() ({{
  "func.func"() <{{function_type = (i32, index) -> (), sym_name = "f"{properties}}}> ({{
  ^bb0(%arg0: i32, %arg1: index):
{body}    "func.return"() : () -> ()
  }}) : () -> ()
}}) : () -> ()"""


def from_tool(text, lazy=False):
    context = Context()
    admit_any_version(context)
    return context.parse(text, lazy=lazy)


def generic(module):
    return module.to_text(PrintOptions(generic=True)).strip()


def run(module, passes, executor="serial"):
    with PassManager.parse(f"builtin.module(func.func({passes}))", executor=executor) as manager:
        manager.run(module)
    return module


NO_OVERFLOW = "overflowFlags = #arith.overflow<none>"
OF_OTHER_VERSIONS = {
    "extra property": (
        f'"arith.subi"(%arg0, %arg0) <{{{NO_OVERFLOW}, z = 1 : i8}}> : (i32, i32) -> i32'
    ),
    "missing default": '"arith.subi"(%arg0, %arg0) : (i32, i32) -> i32',
    "property of another type": (
        '"arith.cmpi"(%arg0, %arg0) <{predicate = "eq"}> : (i32, i32) -> i1'
    ),
    "property as an attribute": (
        '"arith.cmpi"(%arg0, %arg0) {predicate = 0 : i64} : (i32, i32) -> i1'
    ),
    "new flag": (
        '"arith.subi"(%arg0, %arg0) <{overflowFlags = #arith.overflow<new>}> : (i32, i32) -> i32'
    ),
    "new syntax": '"gpu.thread_id"() <{dimension = #gpu.dim<x>}> : () -> index',
    "new attribute": '"arith.xori"(%arg0, %arg0) <{mode = #arith.new<1>}> : (i32, i32) -> i32',
    "new parameter": '"llvm.mlir.zero"() : () -> !llvm.ptr<1, new>',
    "more operands": '"arith.xori"(%arg0, %arg0, %arg0) : (i32, i32, i32) -> i32',
    "other operand type": '"arith.xori"(%arg0, %arg1) : (i32, index) -> i32',
    "new operation": '"arith.new"(%arg0) : (i32) -> i32',
    "other region": """"scf.execute_region"() ({
    ^bb0(%arg2: i32):
      "scf.yield"(%arg2) : (i32) -> ()
    }) : () -> i32""",
}


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("case", OF_OTHER_VERSIONS)
def test_an_operation_of_another_version_is_kept_as_it_came(case, lazy):
    text = in_function("%0 = " + OF_OTHER_VERSIONS[case])
    module = run(from_tool(text, lazy), "canonicalize,cse,sccp")
    assert generic(module) == text
    op = list(module.walk())[2]
    assert (op.is_registered, op.effects) == (False, Effect.UNKNOWN)
    assert generic(from_tool(str(module))) == text


@pytest.mark.parametrize("executor", ["thread", "process"])
def test_workers_keep_them_too(executor):
    lines = [f"%{i} = {each}" for i, each in enumerate(OF_OTHER_VERSIONS.values())]
    text = in_function(*lines, '%99 = "arith.xori"(%arg0, %arg0) : (i32, i32) -> i32')
    module = from_tool(text, lazy=True)
    for _ in range(2):  # as text, and then as what came back
        run(module, "canonicalize", executor)
    assert generic(module) == in_function(*lines)


def test_passes_still_run_on_a_function_of_another_version():
    text = in_function('%0 = "arith.xori"(%arg0, %arg0) : (i32, i32) -> i32', properties=", z")
    assert generic(run(from_tool(text, lazy=True), "cse")) == in_function(properties=", z")


def test_a_mistake_of_a_pass_is_still_reported():
    def spoil(function, state):
        list(function.walk())[1].set_operand(1, function.regions[0].blocks[0].arguments[1])

    module = from_tool(in_function('%0 = "arith.xori"(%arg0, %arg0) : (i32, i32) -> i32'))
    with PassManager(executor="serial") as manager, pytest.raises(PassFailure, match="same type"):
        manager.nest("func.func").add(spoil)
        manager.run(module)


@pytest.mark.parametrize("case", ["new flag", "more operands", "new operation"])
def test_other_contexts_refuse_them(case):
    with pytest.raises(ParseError):
        parse(in_function("%0 = " + OF_OTHER_VERSIONS[case]))


@pytest.mark.parametrize("executor", ["serial", "process"])
def test_an_undeclared_property_is_kept_and_stops_passes(executor):
    text = in_function("%0 = " + OF_OTHER_VERSIONS["extra property"])
    module = run(parse(text), "canonicalize,cse,sccp", executor)
    assert generic(parse(str(module))) == text


def test_without_the_undeclared_property_an_operation_is_understood_again():
    module = parse(in_function("%0 = " + OF_OTHER_VERSIONS["extra property"]))
    list(module.walk())[2].remove_attribute("z")
    assert generic(run(module, "cse")) == in_function()


def test_an_operation_with_an_undeclared_property_is_still_verified():
    with pytest.raises(ParseError, match="requires attribute 'predicate'"):
        parse(in_function('%0 = "arith.cmpi"(%arg0, %arg0) <{predicat = 0}> : (i32, i32) -> i1'))


@pytest.mark.parametrize("on_call, on_callee", [(", z", ""), ("", ", z")])
def test_an_undeclared_property_stops_inlining(on_call, on_callee):
    module = parse(f"""
    "func.func"() <{{function_type = () -> (), sym_name = "g"{on_callee}}}> ({{
      func.return
    }}) : () -> ()
    func.func @f() {{
      "func.call"() <{{callee = @g{on_call}}}> : () -> ()
      return
    }}""")
    with PassManager.parse("builtin.module(inline)", executor="serial") as manager:
        manager.run(module)
    assert "func.call" in [op.name for op in module.walk()]

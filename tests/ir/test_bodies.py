"""A body's forms: lazy reading and printing apart for any dialect, and replacing an anchor."""

import gc
import io
import pickle

import pytest
from support import children, functions, parse

from nestpass.engine import PassFailure, PassManager
from nestpass.ir import (
    Builder,
    Context,
    Dialect,
    IRError,
    ParseError,
    PrintOptions,
    StaleHandleError,
    StringAttr,
    constraints,
    traits,
)
from nestpass.ir.body import Body, Verifier, can_print_apart, take_over, vouch_for
from nestpass.ir.core.stored import is_closed, printed_text

OWN = Dialect("own")


def parse_procedure(parser, state):
    state.attributes["sym_name"] = StringAttr.get(parser.symbol_name())
    parser.region(state, "body", parser.enclosed("(", lambda: parser.argument(typed=True), ")"))


def print_procedure(printer, op):
    arguments = ", ".join(map(printer.argument, op.regions[0].blocks[0].arguments))
    printer.write(f" @{op.symbol_name}({arguments}) ")
    printer.region(op.regions[0], entry_arguments=False, terminator=False)


OWN.op("end", traits=[traits.TERMINATOR], syntax="attr-dict")
OWN.op(
    "procedure",
    attributes={"sym_name": constraints.STRING_ATTR},
    regions={"body": constraints.ANY_REGION},
    traits=[traits.ISOLATED, traits.SYMBOL],
    terminator="own.end",
    parse=parse_procedure,
    print=print_procedure,
)
OWN.op(
    "package",
    regions={"body": constraints.ANY_REGION},
    traits=[traits.ISOLATED, traits.SYMBOL_TABLE, traits.NO_TERMINATOR],
    default_dialect="own",
    syntax="attr-dict-with-keyword $body",
)
OWN.op(
    "task",
    operands={"inputs": constraints.variadic(constraints.ANY)},
    regions={"body": constraints.ANY_REGION},
    traits=[traits.ISOLATED, traits.NO_TERMINATOR],
    syntax="$body (`with` $inputs^ `:` type($inputs))? attr-dict",
)
PROCEDURES = "".join(
    f"procedure @p{n}(%a: i32) {{\n %x = arith.addi %a, %a : i32\n %y = arith.addi %a, %a : i32\n"
    ' "t.use"(%x, %y) : (i32, i32) -> ()\n}\n'
    for n in range(3)
)


def read(text, lazy):
    context = Context(allow_unregistered_dialects=True)
    context.register_dialect(OWN)
    return context.parse(text, lazy=lazy)


def compiled(manager, module, options):
    out = io.StringIO()
    with manager:
        manager.compile(module, out, options)
    return out.getvalue()


@pytest.mark.parametrize("executor", ["serial", "process"])
@pytest.mark.parametrize("options", [PrintOptions(), PrintOptions(generic=True, debug_info=True)])
def test_a_users_function_is_skipped_and_printed_apart(executor, options):
    text, pipeline = f"own.package {{\n{PROCEDURES}}}", "builtin.module(own.package(any(cse)))"
    eager = read(text, False)
    PassManager.parse(pipeline, executor="serial").run(eager)
    module = read(text, True)
    package = children(module)[0]
    assert all(map(is_closed, children(package))) and can_print_apart(package, options)
    manager = PassManager.parse(pipeline, executor=executor, jobs=2)
    assert compiled(manager, module, options) == eager.to_text(options)
    assert printed_text(package) or all(map(printed_text, children(package)))


def test_an_isolated_operation_is_skipped_unless_it_has_operands():
    task = 'own.task { "t.op"() : () -> () }'
    text = f'{task}\n{task} with %v : i32\n%v = "t.make"() : () -> i32'
    module = read(text, True)
    assert [is_closed(op) for op in children(module)] == [True, False, False]
    assert str(module) == str(read(text, False))


HELPER = """func.func private @helper(%a: i32) -> i32 {
  %r = arith.NAME %a, %a {map = affine_map<(d0) -> (d0 + 1)>, note = " loc(x"} : i32
  return %r : i32
}"""


def declare_sum(op, state):
    state.declare(
        op.context.parse(HELPER.replace("NAME", "addi"), "own.mlir", implicit_module=False)
    )


@pytest.mark.parametrize("executor", ["serial", "process"])
@pytest.mark.parametrize("style", [{}, {"generic": True}, {"pretty_debug_info": True}])
def test_a_declared_definition_is_compared_without_its_locations(executor, style):
    def compile_beside(name):
        manager = PassManager(executor=executor, jobs=2)
        manager.nest("func.func").add(declare_sum)
        module = parse(functions(2) + HELPER.replace("NAME", name), lazy=True)
        module.context.add_diagnostic_handler(lambda diagnostic: None)
        return compiled(manager, module, PrintOptions(debug_info=True, **style))

    assert compile_beside("addi").count("helper") == 1
    with pytest.raises(PassFailure, match="conflicting declarations"):
        compile_beside("muli")


def replaced_body(module):
    old = children(module)[1]
    body = Body(old)
    new = Builder(module.context).create("t.function", attributes={"sym_name": "f1"}, regions=1)
    old.regions[0].blocks[0].move_to_end(new.regions[0])
    new.regions[0].blocks[0].last_op.erase()
    body.replace(new)
    assert new.parent_op is module and children(module)[1] is old
    return body


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_replacement_takes_its_place_at_the_join(elsewhere):
    module = parse(functions(3))
    old = children(module)[1]
    if elsewhere:
        change = replaced_body(parse(functions(3))).change(Verifier(module.context))
        new = Body(old).join(pickle.loads(pickle.dumps(change)))
    else:
        new = replaced_body(module).join(None)
    assert [op.name for op in children(module)] == ["func.func", "t.function", "func.func"]
    assert children(module)[1] is new and children(new)[-1].name == "arith.muli"
    module.verify()
    with pytest.raises(StaleHandleError):
        old.name  # noqa: B018


def test_only_a_detached_operation_can_replace_an_anchor():
    first, second = children(parse(functions(2)))
    with pytest.raises(IRError, match="takes a detached operation"):
        Body(first).replace(second)


def test_a_module_takes_over_text_that_a_tool_has_verified():
    module, text = parse(functions(1)), functions(2, start=5)
    other = module.context.parse(text, lazy=True)
    assert Body(other).has_unread
    vouch_for(other)
    take_over(module, other)
    assert not Body(module).has_unread and str(module) == str(parse(text))


def remark(op, state):
    op.emit_remark("here")


@pytest.mark.parametrize("executor", ["serial", "thread", "process"])
def test_two_inputs_under_one_name_each_quote_their_own_text(executor):
    context, seen = Context(), []
    context.add_diagnostic_handler(seen.append)
    first = context.parse("func.func @first() { return }", lazy=True)
    broken = context.parse("func.func @broken() { return %x : i32 }", lazy=True)
    context.parse("func.func @last() { return }")
    with PassManager(executor=executor, jobs=2) as manager:
        manager.nest("func.func").add(remark)
        manager.run(first)
    children(first)[0].emit_warning("there")
    quoted = [context.format_diagnostic(each).splitlines()[1] for each in seen]
    assert quoted == ["func.func @first() { return }"] * 2
    with pytest.raises(ParseError, match="@broken"):
        broken.verify()


@pytest.mark.parametrize(
    "body",
    [
        "%0 = arith.addi %i, %i : index",
        "%0 = affine.load %m[symbol(%i) + 1] : memref<4xf32>",
        "scf.for %j = %i to %i step %i { memref.dealloc %m : memref<4xf32> }",
    ],
)
def test_compiling_leaves_no_cycles_for_each_body(body):
    def garbage(count):
        head = "(%i: index, %m: memref<4xf32>)"
        text = "".join(f"func.func @f{n}{head} {{\n {body}\n return\n}}\n" for n in range(count))
        module = Context().parse(text, lazy=True)
        manager = PassManager.parse("builtin.module(func.func(canonicalize,cse))", jobs=1)
        gc.collect()
        manager.compile(module, io.StringIO())
        return gc.collect()

    gc.disable()
    try:
        assert garbage(50) <= garbage(1) + 10
    finally:
        gc.enable()

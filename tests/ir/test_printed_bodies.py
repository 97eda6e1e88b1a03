"""Once a worker has printed a body, nothing that its run still does may depend on that."""

import io

import pytest
from support import children, parse

from nestpass.engine import PassFailure, PassManager
from nestpass.ir import IRError

# Only the first function that a worker prints brings the alias's definition along.
BODY = '{\n  "x.op"() {a = affine_map<(d0) -> (d0 + 1)>} : () -> ()\n  return\n}\n'
TEXT = "".join(f"func.func @f{number}() {BODY}" for number in range(4))
EXECUTORS = ["serial", "thread", "process"]


def compiled(module, function, executor="serial", **settings):
    output = io.StringIO()
    with PassManager(executor=executor, jobs=2, **settings) as manager:
        manager.nest("func.func").add(function)
        manager.compile(module, output)
    return output.getvalue()


def rename(op, state):
    op.set_attribute("sym_name", "g")


def declare_equal(op, state):
    state.declare(children(op.context.parse(f"func.func @f2() {BODY}"))[0].clone())


def declare_other(op, state):
    state.declare(children(op.context.parse("func.func @f2() { return }"))[0].clone())


@pytest.mark.parametrize("executor", EXECUTORS)
def test_a_clash_of_names_reads_as_in_a_run(executor):
    with pytest.raises(PassFailure, match="redefinition of symbol named 'g'") as expected:
        manager = PassManager(executor="serial")
        manager.nest("func.func").add(rename)
        manager.run(parse(TEXT))
    with pytest.raises(PassFailure) as found:
        compiled(parse(TEXT, lazy=True), rename, executor)
    assert str(found.value) == str(expected.value)


@pytest.mark.parametrize("executor", EXECUTORS)
def test_a_declared_definition_is_compared_with_a_printed_one(executor):
    assert compiled(parse(TEXT, lazy=True), declare_equal, executor) == parse(TEXT).to_text()
    with pytest.raises(PassFailure, match="conflicting declarations of symbol 'f2'"):
        compiled(parse(TEXT, lazy=True), declare_other, executor)


def test_a_used_up_body_does_not_print_again():
    module = parse(TEXT, lazy=True)
    compiled(module, declare_equal)
    other = module.context.parse("module {}")
    children(module)[1].move_to_end(other.regions[0].blocks[0])
    for op in (module, children(module)[2], other):
        with pytest.raises(IRError, match="is gone: it was compiled straight to output"):
            op.to_text()


def test_an_action_handler_can_print_what_has_finished():
    module, seen = parse(TEXT, lazy=True), []

    def handler(action, transform):
        transform()
        seen.append(str(action.op))

    with PassManager(executor="serial") as manager:
        manager.nest("func.func").add("cse")
        manager.add_action_handler(handler)
        manager.compile(module, io.StringIO())
    assert seen[-1] == str(parse(TEXT))


@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize("pipeline", ["", "any(cse)", "func.func(cse)"])
def test_a_reference_into_a_printed_symbol_table_is_still_checked(executor, pipeline):
    text = f"""module attributes {{gpu.container_module}} {{
      gpu.module @m {{ gpu.func @k() kernel {{ gpu.return }} }}
      func.func @launch(%i: index) {{
        gpu.launch_func @m::@k blocks in (%i, %i, %i) threads in (%i, %i, %i)
        return
      }}
      {TEXT}
    }}"""
    output = io.StringIO()
    with PassManager.parse(f"builtin.module({pipeline})", executor=executor, jobs=1) as manager:
        manager.compile(parse(text, lazy=True), output)
    assert output.getvalue() == str(parse(text))

import io

import probes
import pytest
from support import children, collect_diagnostics, functions, parse, run_pipeline

from nestpass.engine import PassFailure, PassManager
from nestpass.ir import Context, Dialect, FunctionType, Invalid, IsolationError, constraints


@pytest.mark.parametrize("how", probes.TRESPASSES)
def test_reaching_outside_the_anchor_is_refused(executor, how):
    module = parse(functions(2))
    before, seen = str(module), collect_diagnostics(module)
    with pytest.raises(PassFailure):
        run_pipeline(f"func.func(trespass{{how={how}}})", module, executor)
    assert len(seen) == 2
    assert seen[0].message.startswith("pass 'trespass' raised IsolationError on 'func.func' @f0")
    assert "which is outside the anchor" in seen[0].message
    assert str(module) == before


@pytest.mark.parametrize("executor", ["serial", "thread"])
def test_a_handle_kept_from_before_the_run_does_not_open_a_sibling(executor):
    module = parse(functions(2))
    victim, seen = children(children(module)[0])[0].result, collect_diagnostics(module)

    def meddle(op, state):
        if op.symbol_name == "f1":
            op.regions[0].blocks[0].last_op.set_operand(0, victim)

    with PassManager(executor=executor, jobs=2) as manager, pytest.raises(PassFailure):
        manager.nest("func.func").add(meddle)
        manager.run(module)
    assert "cannot use a value of 'arith.addi' at input.mlir:2:9" in seen[0].message


def test_siblings_show_their_headers_as_they_were(executor, capsys):
    run_pipeline("func.func(gossip)", parse(functions(3)), executor)
    assert capsys.readouterr().out == "f0 sees f0\nf1 sees f1\nf2 sees f2\n"


def remark_on_others(op, state):
    op.parent_op.emit_remark("parent")
    probes.sibling(op).emit_remark("sibling")


def test_a_diagnostic_on_an_ancestor_or_sibling_shows_only_its_header(executor):
    module = parse(functions(2), lazy=True)
    seen = collect_diagnostics(module)
    with PassManager(executor=executor, jobs=2) as manager:
        manager.nest("func.func").add(remark_on_others)
        manager.run(module)
    notes = [each.notes[0].message for each in seen]
    assert len(notes) == 4 and '"f1"' in notes[1] and not any("arith" in each for each in notes)


@pytest.mark.parametrize("lazy", [False, True])
def test_declarations_join_once_and_in_order(executor, lazy):
    first = "func.func(call-runtime{callee=z},call-runtime{callee=a})"
    pipeline = first + ",cse,func.func(call-runtime{callee=z})"
    module = run_pipeline(pipeline, parse(functions(3), lazy=lazy), executor)
    assert [op.symbol_name for op in children(module)] == ["f0", "f1", "f2", "z", "a"]
    module.verify()


READS = {
    "name": lambda op, block, value, region: op.name,
    "operands": lambda op, block, value, region: op.operands,
    "attributes": lambda op, block, value, region: dict(op.attributes),
    "next": lambda op, block, value, region: op.next_op,
    "text": lambda op, block, value, region: str(op),
    "block": lambda op, block, value, region: block.operations,
    "type": lambda op, block, value, region: value.type,
    "users": lambda op, block, value, region: value.users,
    "region": lambda op, block, value, region: region.blocks,
}


@pytest.mark.parametrize("executor", ["serial", "thread"])
@pytest.mark.parametrize("owner", [0, 2, 3])
def test_kept_handles_read_only_their_own_anchor(executor, owner):
    other = 'module { "t.holder"() ({ ^bb0(%a: i32): "t.use"(%a) : (i32) -> () }) : () -> () }'
    module, refused = parse(functions(3) + other), {}
    holder = children(module)[owner]
    region = (children(holder)[0] if owner == 3 else holder).regions[0]
    block = region.blocks[0]
    handles = (block.first_op, block, block.arguments[0], region)

    def peek(op, state):
        for name, read in READS.items():
            try:
                read(*handles)
            except IsolationError:
                refused.setdefault(op.symbol_name, set()).add(name)

    with PassManager(executor=executor, jobs=3) as manager:
        manager.nest("func.func").add(peek)
        manager.run(module)
    assert refused == {f"f{n}": set(READS) for n in range(3) if n != owner}
    assert all(read(*handles) is not None for name, read in READS.items() if name != "next")


@pytest.mark.parametrize("existing", ["", "func.func private @trace()"])
def test_declarations_that_differ_are_an_error(executor, existing):
    module = parse(functions(3) + existing)
    seen = collect_diagnostics(module)
    with pytest.raises(PassFailure):
        run_pipeline("func.func(call-runtime{disagree})", module, executor)
    assert [each.message for each in seen] == ["conflicting declarations of symbol 'trace'"]
    assert seen[0].location is children(module)[1].location


def drop_arguments(op, state):
    if op.is_declaration:
        op.attributes["function_type"] = FunctionType.get([], [])


@pytest.mark.parametrize("lazy", [False, True])
def test_rules_that_span_symbols_are_verified_after_the_join(executor, lazy):
    module = parse(
        """func.func private @g(i32)
        func.func @f(%a: i32) {
          call @g(%a) : (i32) -> ()
          return
        }""",
        lazy=lazy,
    )
    seen = collect_diagnostics(module)
    with PassManager(executor=executor, jobs=2) as manager, pytest.raises(PassFailure):
        manager.nest("func.func").add(drop_arguments)
        manager.run(module)
    expected = "input.mlir:3:11: error: 'func.call' op incorrect number of operands for callee"
    assert [str(each) for each in seen] == [expected]


def retype_callee(op, state):
    if op.symbol_name == "g":
        op.attributes["function_type"] = FunctionType.get([], [])


def rename_callee(op, state):
    if op.symbol_name == "g":
        op.attributes["sym_name"] = "other"


@pytest.mark.parametrize("change", [retype_callee, rename_callee])
@pytest.mark.parametrize("prints", [False, True])
def test_an_untouched_caller_is_checked_against_the_new_header(executor, change, prints):
    text = "func.func @f(%a: i32) { call @g(%a) : (i32) -> ()\nreturn }\nfunc.func private @g(i32)"
    module = parse(text, lazy=True)
    seen = collect_diagnostics(module)
    with PassManager(executor=executor, jobs=2) as manager, pytest.raises(PassFailure):
        manager.nest("func.func").add(change)
        manager.compile(module, io.StringIO()) if prints else manager.run(module)
    assert [str(each)[:39] for each in seen] == ["input.mlir:1:25: error: 'func.call' op "]


def verify_import(op, table):
    if not table.lookup(op.attributes["symbol"]).is_declaration:
        raise Invalid("must name a declaration")


LINK = Dialect("link")
LINK.op("import", attributes={"symbol": constraints.FLAT_SYMBOL_ATTR}, verify_symbols=verify_import)


def mark(op, state):
    op.attributes["link.seen"] = True


def test_a_declaration_is_still_one_when_the_module_is_compiled(executor):
    context, file = Context(), io.StringIO()
    context.register_dialect(LINK)
    text = """func.func private @g()
    func.func @f() { "link.import"() {symbol = @g} : () -> () return }"""
    with PassManager(executor=executor, jobs=2) as manager:
        manager.nest("func.func").add(mark)
        manager.compile(context.parse(text, lazy=True), file)
    assert "func.func private @g() attributes {link.seen" in file.getvalue()

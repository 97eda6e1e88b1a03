"""The editing API, as a pass uses it."""

import pickle
import random
from collections import Counter
from contextlib import suppress
from itertools import pairwise

import pytest
from support import parse

from nestpass.ir import (
    ArrayAttr,
    Builder,
    Context,
    FileLocation,
    FunctionType,
    IntegerAttr,
    IntegerType,
    IRError,
    StaleHandleError,
    StringAttr,
    SymbolRefAttr,
    SymbolTable,
    TensorType,
    VerificationError,
    erase_blocks,
    symbol_uses,
)

I32 = IntegerType.get(32)
TEXT = """func.func @f(%a: i32) -> i32 {
  %b = arith.addi %a, %a : i32
  %c = "t.loop"(%b) ({
  ^body(%i: i32):
    "t.yield"(%i, %b) : (i32, i32) -> ()
  }) : (i32) -> i32
  "t.br"()[^end, ^end] : () -> ()
^end:
  return %c : i32
}
"""


class Sample:
    def __init__(self):
        self.module = parse(TEXT)
        _, self.function, self.add, self.loop, self.inner, self.branch, self.end = (
            self.module.walk()
        )
        self.entry, self.exit = self.function.regions[0].blocks
        self.argument = self.entry.arguments[0]


@pytest.fixture
def ir():
    return Sample()


def parts(module):
    ops = list(module.walk())
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    values = [x for op in ops for x in op.results] + [x for b in blocks for x in b.arguments]
    return ops, blocks, values


def check_links(module):
    """Recount everything that the IR keeps up to date."""
    ops, blocks, values = parts(module)
    uses = Counter(value for op in ops for value in op.operands)
    for value in values:
        assert value.use_count == uses[value]
        assert Counter(value.users) == Counter(op for op in ops if value in op.operands)
    for block in blocks:
        edges = [op.parent_block for op in ops for each in op.successors if each is block]
        assert Counter(block.predecessors) == Counter(edges)
        assert [each.index for each in block.arguments] == list(range(len(block.arguments)))
        assert all(op.parent_block is block for op in block.operations)
        assert block.operations[-1:] == ((block.last_op,) if block.last_op else ())
        for a, b in pairwise(block.operations):
            assert a.is_before(b) and not b.is_before(a)
            assert a.next_op is b and b.previous_op is a


def edit(module, rng):
    function = module.regions[0].entry.first_op
    while len(list(function.walk())) < 4:
        Builder.at_start(function.regions[0].entry).create("t.new", result_types=[I32])
    ops, blocks, values = parts(module)
    op, other = rng.choices(ops[2:], k=2)
    block, value = rng.choice(blocks[1:]), rng.choice(values)
    some = rng.choices(values, k=rng.randrange(4))
    rng.choice(
        [
            lambda: Builder.at_start(block).create("t.new", some, [I32], successors=[block]),
            lambda: Builder.after(op).create("t.new", some, [I32, I32]),
            lambda: op.set_operand(0, value),
            lambda: op.set_operands(some),
            lambda: op.set_successor(0, block),
            lambda: value.replace_all_uses_with(rng.choice(values)),
            lambda: op.replace_all_uses_with(some),
            lambda: op.move_before(other),
            lambda: op.move_after(other),
            lambda: op.move_to_end(block),
            lambda: block.insert(op.clone()),
            lambda: op.parent_block.split_before(op),
            lambda: block.is_entry or block.move_before(rng.choice(blocks[1:])),
            lambda: block.add_argument(I32),
            lambda: block.erase_argument(0),
            lambda: block.is_entry or block.erase(),
            op.erase,
            op.erase,
        ]
    )()


@pytest.mark.parametrize("seed", range(25))
def test_random_edits_keep_uses_and_order_right(seed):
    module, rng = parse(TEXT), random.Random(seed)
    for step in range(120):
        with suppress(IRError, IndexError):
            edit(module, rng)
        if step % 6 == 0:  # not every time, for asking tidies the lists
            check_links(module)
    assert str(module)


def test_the_order_of_users_does_not_depend_on_asking():
    orders = []
    for ask in (False, True):
        ir = Sample()
        ir.loop.set_operand(0, ir.argument)
        assert not ask or ir.add.result.users == [ir.inner]
        ir.loop.set_operand(0, ir.add.result)
        orders.append([op.name for op in ir.add.result.users])
    assert orders == [["t.yield", "t.loop"]] * 2


@pytest.mark.parametrize("where", ["front", "after first", "before last", "middle"])
def test_order_survives_inserts_at_one_place(ir, where):
    made = [ir.add]
    for index in range(3000):
        builder = {
            "front": lambda: Builder.at_start(ir.entry),
            "after first": lambda: Builder.after(ir.add),
            "before last": lambda: Builder.before(ir.branch),
            "middle": lambda: (Builder.after if index % 2 else Builder.before)(made[-1]),  # noqa: B023
        }[where]()
        made.append(builder.create("t.op"))
    assert all(a.is_before(b) for a, b in pairwise(ir.entry.operations))
    assert len(ir.entry.operations) == 3003


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (
            lambda ir: ir.add.erase(),
            r"'arith.addi' at input.mlir:2:8 cannot be erased: 't\..* uses",
        ),
        (
            lambda ir: ir.entry.insert(ir.add),
            "'arith.addi' at input.mlir:2:8 is in a block already",
        ),
        (lambda ir: ir.loop.move_before(ir.inner), "cannot go inside itself"),
        (lambda ir: ir.add.is_before(ir.end), "is not in the same block as 'func.return'"),
        (lambda ir: ir.exit.erase(), r"\^bb1 in 'func.func' @f .* 't.br' at input.mlir:7:3"),
        (lambda ir: ir.entry.erase_argument(0), "'arith.addi' at input.mlir:2:8 uses it"),
        (lambda ir: ir.exit.split_before(ir.add), "is not in the block to split"),
        (lambda ir: ir.entry.move_to_end(ir.loop.regions[0]), "the block that holds it"),
        (lambda ir: ir.end.result, "has 0 results, not one"),
        (lambda ir: ir.add.replace_all_uses_with([]), "0 values cannot replace"),
        (lambda ir: ir.add.set_attribute("", 1), "empty name"),
        (lambda ir: Sample().add.move_before(ir.add), "another context"),
        (lambda ir: Sample().exit.move_before(ir.exit), "another context"),
        (lambda ir: Builder.before(ir.add).create(""), "cannot name an operation"),
        (lambda ir: SymbolTable(ir.function), "is not a symbol table"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(ir, mistake, message):
    with pytest.raises(IRError, match=message):
        mistake(ir)
    check_links(ir.module)
    assert str(ir.module) == str(parse(TEXT))


@pytest.mark.parametrize(
    "mistake",
    [
        lambda ir: ir.loop.set_operand(0, ir.add),
        lambda ir: ir.loop.set_operands([ir.argument, ir.add]),
        lambda ir: ir.add.result.replace_all_uses_with(ir.loop),
        lambda ir: ir.add.replace_all_uses_with([ir.loop]),
        lambda ir: ir.add.result.set_type("i32"),
        lambda ir: ir.add.set_location("here"),
        lambda ir: ir.add.set_attribute("a", None),
        lambda ir: ir.add.set_attribute(1, 1),
        lambda ir: ir.add.move_before(ir.exit),
        lambda ir: ir.add.move_to_end(ir.function),
        lambda ir: ir.branch.set_successor(0, ir.end),
        lambda ir: ir.entry.add_argument("i32"),
        lambda ir: ir.function.regions[0].add_block(["i32"]),
        lambda ir: ir.loop.clone({ir.add.result: ir.add}),
        lambda ir: Builder(ir.add),
        lambda ir: Builder.at_end(ir.function),
        lambda ir: Builder.before(ir.end).create("t.op", [ir.argument, ir.add]),
        lambda ir: Builder.before(ir.end).create("t.op", [[ir.add]]),
        lambda ir: Builder.before(ir.end).create("t.op", [ir.argument], ["i32"]),
        lambda ir: Builder.before(ir.end).create("t.op", [ir.argument], location="here"),
        lambda ir: ArrayAttr.get([1]),
        lambda ir: StringAttr.get(1),
        lambda ir: IntegerAttr.get(1.5),
        lambda ir: TensorType.get([2], "f32"),
        lambda ir: FunctionType.get([ir.argument], []),
        lambda ir: pickle.dumps(ir.add),
    ],
)
def test_a_wrong_type_is_refused_and_changes_nothing(ir, mistake):
    with pytest.raises(TypeError):
        mistake(ir)
    check_links(ir.module)
    assert str(ir.module) == str(parse(TEXT))


def test_a_missing_position_is_located(ir):
    with pytest.raises(IndexError, match=r"input.mlir:2:8 has no operand #2"):
        ir.add.set_operand(2, ir.argument)


def test_a_builder_whose_place_is_gone_leaves_no_uses(ir):
    builder = Builder.before(ir.end)
    ir.end.erase()
    with pytest.raises(StaleHandleError):
        builder.create("t.op", [ir.argument])
    check_links(ir.module)


def test_handles_into_erased_ir_are_stale(ir):
    value, region = ir.add.result, ir.loop.regions[0]
    ir.function.erase()
    assert ir.inner.is_erased and ir.inner.name == "t.yield"
    for use in (
        lambda: ir.inner.operands,
        lambda: value.users,
        lambda: ir.argument.type,
        lambda: ir.exit.operations,
        lambda: region.blocks,
        lambda: str(ir.add),
        ir.add.erase,
        ir.add.clone,
    ):
        with pytest.raises(StaleHandleError):
            use()
    assert all("erased" in repr(x) for x in (ir.add, value, ir.argument, ir.exit, region))


def test_a_use_of_an_erased_value_is_reported_and_can_be_mended(ir):
    ir.inner.move_before(ir.branch)
    ir.end.set_operand(0, ir.argument)
    ir.loop.erase()
    with pytest.raises(VerificationError, match="operand #0 is a value that was erased"):
        ir.module.verify()
    ir.inner.set_operand(0, ir.argument)
    ir.module.verify()


def test_reprs_say_where(ir):
    function = "'func.func' @f at input.mlir:1:1"
    assert repr(ir.function) == f"<Operation {function}>"
    assert repr(ir.exit) == f"<Block ^bb1 in {function}>"
    assert repr(ir.function.regions[0]) == f"<Region #0 of {function}>"
    assert repr(ir.argument) == f"<BlockArgument #0 of ^bb0 in {function}: i32>"
    assert repr(ir.add.result) == "<Value #0 of 'arith.addi' at input.mlir:2:8: i32>"


def test_walking_skips_what_was_erased(ir):
    ir.end.set_operand(0, ir.argument)
    seen = []
    for op in ir.function.walk():
        seen.append(op)
        if op is ir.loop:
            op.erase()
    assert seen == [ir.function, ir.add, ir.loop, ir.branch, ir.end]


def test_blocks_that_use_one_another_are_erased_together(ir):
    erase_blocks([ir.exit, ir.entry])
    assert ir.function.is_declaration


def test_a_clone_is_equal_and_separate(ir):
    copy = ir.module.clone()
    ir.add.set_attribute("changed", True)
    assert str(copy) == str(parse(TEXT))
    check_links(copy)
    check_links(ir.module)


def test_one_mapping_serves_repeated_clones(ir):
    mapping = {}
    for _ in range(2):
        copy = Builder.before(ir.branch).insert(ir.loop.clone(mapping))
        mapping[ir.add.result] = copy.result
    assert copy.operands == (copy.previous_op.result,)
    ir.module.verify()


def test_cloned_blocks_drop_the_arguments_that_are_mapped(ir):
    body = ir.loop.regions[0]
    (copy,) = body.clone_into(body, {body.entry.arguments[0]: ir.argument})
    assert not copy.arguments and copy.first_op.operands == (ir.argument, ir.add.result)


def test_building_a_function():
    module = Context().parse("")
    attributes = {"sym_name": "twice", "function_type": FunctionType.get([I32], [I32])}
    builder = Builder.at_end(module.regions[0].entry)
    place = FileLocation.get("a.c", 3, 4)
    function = builder.create("func.func", attributes=attributes, regions=1, location=place)
    entry = function.regions[0].add_block([I32])
    builder = Builder.at_end(entry)
    total = builder.create("arith.addi", entry.arguments * 2, [I32])
    builder.create("func.return", total.results)
    module.verify()
    assert total.location is place
    assert "%0 = arith.addi %arg0, %arg0 : i32\n    return %0 : i32" in str(module)


def test_attributes_are_a_mapping_that_keeps_defaults(ir):
    ir.add.attributes["tag"] = [1, "two"]
    assert str(ir.add.attributes["tag"]) == '[1, "two"]'
    ir.add.attributes.clear()
    assert list(ir.add.attributes) == ["overflowFlags"]


SYMBOLS = """
func.func private @a()
func.func @b() { func.call @a() {also = [{x = @m::@c}, @a]} : () -> ()  return }
func.func @unsure() { "t.op"() ({}) : () -> ()  return }
module @m { func.func private @c() attributes {uses = @hidden} }
"""


def test_a_symbol_table_follows_edits():
    table = SymbolTable(parse(SYMBOLS))
    assert table.lookup(SymbolRefAttr.get("m", "c")).symbol_name == "c"
    assert "c" not in table and SymbolRefAttr.get("a", "c") not in table
    assert [table.insert(table.lookup("a").clone()) for _ in range(2)] == ["a_0", "a_1"]
    table.lookup("a_0").erase()
    table.lookup("a_1").detach()
    table.lookup("b").set_attribute("sym_name", "renamed")
    assert [op.symbol_name for op in table] == ["a", "unsure", "m"]
    assert "a" in table and "b" not in table and "a_1" not in table


@pytest.mark.parametrize("lazy", [False, True])
def test_symbol_uses(lazy):
    table = SymbolTable(parse(SYMBOLS, lazy=lazy))
    assert [str(each) for each in symbol_uses(table.lookup("b"))] == ["@a", "@m::@c"]
    assert symbol_uses(table.lookup("m")) == []
    assert symbol_uses(table.lookup("unsure")) is None

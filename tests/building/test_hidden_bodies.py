"""A `linalg` operation whose syntax hides its body still reads back the same after an edit."""

import pytest
from support import parse

from nestpass.ir import Builder, PrintOptions

T = "tensor<2x2xf32>"
OPERATIONS = [
    f"linalg.add ins(%a, %a : {T}, {T}) outs(%a : {T}) -> {T}",
    f"linalg.matmul ins(%a, %a : {T}, {T}) outs(%a : {T}) -> {T}",
    f"linalg.fill ins(%x : f32) outs(%a : {T}) -> {T}",
    f"linalg.reciprocal ins(%a : {T}) outs(%a : {T}) -> {T}",
    f"linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%a : {T}) outs(%a : {T}) -> {T}",
    f"linalg.transpose ins(%a : {T}) outs(%a : {T}) permutation = [1, 0]",
    f"linalg.broadcast ins(%a : {T}) outs(%a : {T}) dimensions = []",
    f"linalg.map {{ math.exp }} ins(%a : {T}) outs(%a : {T})",
]


def module_with(line):
    return parse(f"func.func @f(%a: {T}, %x: f32) -> {T} {{\n%0 = {line}\nreturn %0 : {T} }}")


def negate_the_result(end):
    negated = Builder.before(end).create("arith.negf", end.operands, [end.operands[0].type])
    end.set_operands(negated.results)


def yield_the_output(end):
    end.set_operands(end.parent_block.arguments[-1:])


def yield_an_outer_value(end):
    end.set_operands(end.parent_op.parent_block.arguments[1:])


def mark_each_operation(end):
    for op in end.parent_block.operations:
        op.set_attribute("acme.mark", 1)


def mark_the_terminator(end):
    end.set_attribute("acme.mark", 1)


@pytest.mark.parametrize("line", OPERATIONS, ids=lambda line: line.split()[0])
@pytest.mark.parametrize(
    "edit",
    [
        negate_the_result,
        yield_the_output,
        yield_an_outer_value,
        mark_each_operation,
        mark_the_terminator,
    ],
)
def test_an_edited_body_reads_back(line, edit):
    module, generic = module_with(line), PrintOptions(generic=True)
    assert "linalg.yield" not in str(module)
    edit(next(op for op in module.walk() if op.name == "linalg.yield"))
    assert parse(str(module)).to_text(generic) == module.to_text(generic)


def test_a_constant_that_moved_out_of_the_body_stays_out():
    module = module_with(OPERATIONS[3])
    (constant,) = [op for op in module.walk() if op.name == "arith.constant"]
    constant.move_before(constant.parent_op)
    assert [op.name for op in parse(str(module)).walk()] == [op.name for op in module.walk()]

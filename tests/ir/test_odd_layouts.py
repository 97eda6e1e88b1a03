"""Inputs that are laid out, or name their values, as no printer would."""

import itertools

import pytest
from support import functions, mlir_opt, parse

from nestpass.ir import Context, Dialect, PrintOptions
from nestpass.ir.text.scopes import NameTable

MIXED = """func.func @g(%a: i32, %m: memref<i32>, %i: index) -> i32 {
%0 = arith.addi %a, %a : i32 %1 = arith.addi %0, %a : i32 "t.a"() : () -> ()
%2 = arith.addi %1, %a : i32 loc("x") %3 = arith.addi %2, %a : i32  %4 = arith.addi %3, %a : i32
memref.store %3, %m[] : memref<i32> memref.store %4, %m[] : memref<i32> "t.a"() : () -> ()
scf.for %j = %i to %i step %i {
} %5:2 = "t.b"(%4) : (i32) -> (i32, i32) scf.for %j = %i to %i step %i {
} %6:2 = "t.b"(%5#1) : (i32) -> (i32, i32) %7 = arith.addi %6#1, %a : i32 return %7 : i32 }
"""


@pytest.mark.parametrize("lazy", [False, True])
def test_operations_that_share_lines_read_as_in_mlir(lazy):
    text = functions(5).replace("\n", " ") + MIXED + MIXED.replace("@g", "@h")
    module = Context(allow_unregistered_dialects=True).parse(text, "<stdin>", lazy=lazy)
    expected = mlir_opt("--allow-unregistered-dialect", "--mlir-print-debuginfo", text=text).stdout
    assert module.to_text(PrintOptions(debug_info=True)) + "\n" == expected


def test_operations_on_one_line_are_parsed_in_full_seldom():
    dialect, context, calls = Dialect("counted"), Context(), []

    def read(parser, state):
        calls.append(parser.expect("<") or parser.expect(">"))

    dialect.op("op", parse=read, print=lambda printer, op: None)
    context.register_dialect(dialect)
    rows = [f"%{number} = arith.constant 1 : i32 counted.op <> " for number in range(100)]
    assert len(list(context.parse(f"module {{ {''.join(rows)} }}").walk())) == 201
    assert len(calls) <= 3


def test_names_made_to_collide_share_no_long_chain():
    table = NameTable()
    candidates = ["".join(each) for each in itertools.product("abcdefghijklmnop", repeat=4)]
    names = [each for each in candidates if table.named(each).code % 1024 == 0]
    assert len(names) > 40
    table = NameTable()
    first = [table.named(each) for each in names]
    assert [table.named(each) for each in names] == first and len(set(first)) == len(names)
    assert len(table._overflow) >= len(names) - 12
    uses = "".join(f'%{x} = "t.a"() : () -> i1\n"t.b"(%{x}) : (i1) -> ()\n' for x in names)
    assert str(parse(uses)).count("t.b") == len(names)

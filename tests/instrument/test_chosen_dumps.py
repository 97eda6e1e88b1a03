"""Dumps that are limited to some functions, and dumps as diffs."""

import re

import pytest
from support import functions

from nestpass.cli.arguments import UsageError
from nestpass.instrument import diff_ir

MODULE = functions(3) + f"module @library {{ module {{ {functions(2, 3)} }} }}"
BOTH_WAYS = "func.func(cse),builtin.module(builtin.module(func.func(cse))),canonicalize"


def dumped(text):
    return [re.findall(r"func @(\w+)", each) for each in text.split("IR Dump")[1:]]


def test_only_the_named_functions_are_dumped(opt, executor):
    flags = ["--mlir-print-ir-after-all", "--print-ir-functions=f1,@f4"]
    result = opt(MODULE, BOTH_WAYS, *flags, executor=executor)
    assert dumped(result.err) == [["f1"], ["f4"], ["f1", "f4"]]
    assert result == opt(MODULE, BOTH_WAYS, *flags)


def test_a_modules_name_stands_for_the_anchors_in_it(opt):
    flags = ["--mlir-print-ir-before=cse", "--print-ir-functions=library"]
    assert dumped(opt(MODULE, BOTH_WAYS, *flags).err) == [["f3"], ["f4"]]


def test_a_change_elsewhere_is_no_change(opt):
    flags = ["--mlir-print-ir-after-all", "--mlir-print-ir-after-change", "--print-ir-functions=g"]
    assert opt(MODULE + "func.func @g() { return }", "cse", *flags).err == ""


def test_a_diff_shows_what_each_pass_changed(opt, executor):
    flags = ["--print-ir-diff", "--print-ir-functions=f0"]
    assert opt(MODULE, "func.func(cse,cse)", *flags, executor=executor).err == (
        "// -----// IR Dump After CSE (cse) ('func.func' operation: @f0) //----- //\n"
        "@@ -1,6 +1,5 @@\n"
        " func.func @f0(%arg0: i32) -> i32 {\n"
        "   %0 = arith.addi %arg0, %arg0 : i32\n"
        "-  %1 = arith.addi %arg0, %arg0 : i32\n"
        "-  %2 = arith.muli %0, %1 : i32\n"
        "+  %1 = arith.muli %0, %0 : i32\n"
        "   return %1 : i32\n"
        " }\n\n"
    )


def test_a_diff_names_a_failure_and_a_function_that_went(opt):
    assert "(no change)" in opt(functions(1), "func.func(test-pass-failure)", "--print-ir-diff").err
    text = "func.func private @g() { return }"
    shown = opt(text, "symbol-dce", "--print-ir-diff", "--print-ir-functions=g").err
    assert "\n-func.func private @g() {\n" in shown


def test_names_alone_dump_nothing_and_say_so(opt):
    with pytest.raises(UsageError, match="--print-ir-functions limits dumps"):
        opt(MODULE, "cse", "--print-ir-functions=f0")


def changes(before, after):
    return [line for line in diff_ir(before, after).splitlines() if line[0] in "+-"]


def test_renumbering_is_no_change_but_another_operand_is():
    def chain(start):
        rows = [f"%{n + 1} = t.next %{n}" for n in range(start, start + 50)]
        return "\n".join([f"%{start} = t.first", *rows, f"t.br ^bb{start}", f"^bb{start}:"])

    assert changes("%0 = t.dead\n" + chain(1), chain(0)) == ["-%0 = t.dead"]
    swapped = chain(0).replace("t.next %20", "t.next %19")
    assert changes(chain(1), swapped) == ["-%22 = t.next %21", "+%21 = t.next %19"]
    assert diff_ir(chain(1), swapped).startswith("@@ -19,7 +19,7 @@\n")

"""IR dumps, against `mlir-opt` where it has an answer."""

import io
import re
from pathlib import Path

import pytest
from support import functions, mlir_opt, parse

from nestpass.engine import PassManager
from nestpass.instrument import IRPrinter

MODULE = """
func.func @changes(%x: i32) -> i32 attributes {map = affine_map<(d0) -> (d0 + 1)>} {
  %0 = arith.addi %x, %x : i32
  %1 = call @stays(%x) : (i32) -> i32
  return %1 : i32
}
func.func @stays(%x: i32) -> i32 { return %x : i32 }
module @library {
  func.func private @declared()
  func.func @inner() {
    %0 = arith.constant 1 : i32
    return
  }
}
"""
NESTED = "func.func(cse,canonicalize),builtin.module(func.func(cse)),cse"
FAILING = "func.func(cse,test-pass-failure)"


def titles(text):
    return re.findall(r"// -----// IR Dump (.*) //----- //", text)


@pytest.mark.parametrize(
    ("pipeline", "words"),
    [
        (NESTED, "before-all after-all"),
        (NESTED, "before=canonicalize after=cse,sccp"),
        (NESTED, "after-all after-change"),
        (NESTED, "after-all before=cse module-scope"),
        (NESTED, "after-all --mlir-print-op-generic"),
        (FAILING, "after-all after-change"),
        (FAILING, "after-all after-failure"),
        (FAILING, "after-failure module-scope"),
        (FAILING, "after=cse"),
    ],
)
def test_dumps_are_those_of_mlir_opt(opt, pipeline, words):
    words = [x if x.startswith("-") else f"--mlir-print-ir-{x}" for x in words.split()]
    theirs = mlir_opt("-p", f"builtin.module({pipeline})", *words, text=MODULE)
    expected = theirs.stderr.replace("(anonymous namespace)::", "")
    assert titles(expected)
    for executor in ("serial", "thread", "process"):
        result = opt(MODULE, pipeline, *words, executor=executor)
        assert result == (theirs.returncode == 0, theirs.stdout, expected)


def test_a_change_of_locations_is_a_change(opt, executor):
    words = ("--mlir-print-ir-after-all", "--mlir-print-ir-after-change")
    pipeline = "func.func(strip-debuginfo,strip-debuginfo)"
    assert len(titles(opt(functions(2), pipeline, *words, executor=executor).err)) == 2


def test_module_scope_shows_what_siblings_have_become(opt, executor):
    words = ("--mlir-print-ir-after-all", "--mlir-print-ir-module-scope")
    dumps = opt(functions(3), "func.func(tag-function)", *words, executor=executor).err
    assert [x.count("probe.tag") for x in dumps.split("IR Dump")[1:]] == [1, 2, 3]


def test_invalid_ir_is_dumped_in_generic_form(opt, executor):
    pipeline = "func.func(misbehave{how=invalid on=f1})"
    dumps = opt(functions(3), pipeline, "--mlir-print-ir-after-failure", executor=executor).err
    assert titles(dumps) == ["After Misbehave Failed (misbehave)"]
    assert '//----- //\n"func.func"() <{function_type = (i32) -> i32, sym_name = "f1"}>' in dumps


def test_dumps_reach_a_file_of_the_caller(executor):
    file = io.StringIO()
    with PassManager.parse("builtin.module(func.func(cse))", executor=executor, jobs=2) as manager:
        manager.add_instrumentation(IRPrinter(after="cse", file=file))
        manager.run(parse(functions(6)))
    assert re.findall(r"@f(\d)", file.getvalue()) == list("012345")


def tree(root):
    return {str(x.relative_to(root)): x.read_text() for x in Path(root).rglob("*") if x.is_file()}


def test_the_tree_is_that_of_mlir_opt(opt, executor):
    words = ("--mlir-print-ir-after-all", "--mlir-print-ir-before=cse", "--mlir-print-ir-tree-dir")
    mlir_opt("-p", f"builtin.module({NESTED})", *words, "theirs", text=MODULE)
    assert opt(MODULE, NESTED, *words, "ours", executor=executor).err == ""
    assert tree("ours") == tree("theirs")
    assert "builtin_module_no-symbol-name/func_func_stays/0_2_canonicalize.mlir" in tree("ours")


def test_any_symbol_name_stays_inside_the_tree(opt, executor, tmp_path):
    names = ["..", "../../up", "a/b", "a_b", r"back\\slash", r"\22quoted\22", r"nul\00", r"\FF"]
    names += ["x" * 5000, "x" * 5001, "é" * 300, ""]
    text = "".join(f'func.func @"{name}"() {{ return }}\n' for name in names)
    words = ("--mlir-print-ir-after-all", "--mlir-print-ir-tree-dir=dumps")
    assert opt(text, "func.func(cse)", *words, executor=executor).ok
    assert {x.name for x in tmp_path.iterdir()} == {"in.mlir", "dumps"}
    paths = tree("dumps")
    assert len(paths) == len(names)
    for path in paths:
        assert re.fullmatch(r"builtin_module_[\w-]+/func_func_[\w.-]{0,100}/0_\d_cse.mlir", path)

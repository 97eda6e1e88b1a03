"""Sharded runs give the bytes that `mlir-opt` gives for the whole module."""

from pathlib import Path

import pytest
from native_runs import agree, compiled
from support import functions, mlir_opt

from nestpass.engine.native.listed import PER_CHILD
from nestpass.ir import PrintOptions
from nestpass.ir.outline.names import AliasFinder
from nestpass.ir.outline.reader import OutlineError, read_outline

LOWERINGS = Path(__file__).with_name("lowerings.mlir").read_text()


@pytest.fixture(scope="module")
def untouched():
    return mlir_opt(text=LOWERINGS).stdout


@pytest.mark.parametrize("name", sorted(PER_CHILD))
def test_a_listed_pass_gives_the_same_in_shards(real, name, untouched, whole_calls):
    assert agree(real, name, LOWERINGS) != untouched or name == "tosa-validate"  # it only checks
    assert not whole_calls


def test_added_symbols_have_the_names_and_order_of_a_whole_run(real, whole_calls):
    passes = "convert-vector-to-llvm,convert-math-to-libm,finalize-memref-to-llvm,convert-to-llvm"
    output = agree(real, passes, LOWERINGS, shuffle=1)
    assert output.count("llvm.func @malloc") == 1 and "@vector_print_str_0" in output
    assert not whole_calls


def test_a_declaration_that_the_module_has_is_not_added_again(real, whole_calls):
    agree(real, "finalize-memref-to-llvm", LOWERINGS + "llvm.func @free(!llvm.ptr)\n")
    assert not whole_calls


SHARING = """\
#unused = affine_map<(i) -> (i * 7)>
#twice = affine_map<(i) -> (i * 2)>
!word = i32
module @named attributes {user.map = affine_map<(i) -> (i - 1)>, user.note = "} #map @b {"} {
  // A comment with a brace } and a "quote.
  func.func @a(%x: !word) -> !word
      attributes {user.id = distinct[7]<>, user.data = dense_resource<late> : tensor<1xi32>} {
    %y = call @"b c"(%x) {user.maps = [affine_map<(i) -> (i + 5)>, #twice]} : (i32) -> i32
    return {user.text = "#map1 distinct[0]<>"} %y : i32
  }
  func.func public @"b c"(%x: i32 {user.flag}) -> i32 attributes {user.id = distinct[3]<>} {
    return {user.map = #twice, user.set = affine_set<(i) : (i >= 0)>} %x : i32
  }
  module {
    func.func private @inner(i32 {user.flag})
  }
  "func.func"() <{function_type = () -> (), sym_name = "d"}> ({
    "func.return"() {user.data = dense_resource<early> : tensor<1xi32>} : () -> ()
  }) {user.ids = [distinct[3]<>, distinct[7]<>]} : () -> ()
  func.func @e() {
    call @d() {user.map = affine_map<(i) -> (i + 5)>} : () -> ()
    return
  }
}
{-#
  dialect_resources: {
    builtin: {early: "0x0400000001000000", late: "0x0400000002000000"}
  }
#-}
"""


def test_aliases_distinct_attributes_and_resources_are_joined(real, executor, whole_calls):
    agree(real, "func.func(cse),canonicalize", SHARING, executor=executor, jobs=3)
    assert not whole_calls


@pytest.mark.parametrize(
    ("flag", "options"),
    [
        ("--mlir-print-debuginfo", PrintOptions(debug_info=True)),
        ("--mlir-print-op-generic", PrintOptions(generic=True)),
        ("--mlir-print-local-scope", PrintOptions(local_scope=True)),
    ],
)
def test_other_forms_of_output(real, flag, options, whole_calls):
    agree(real, "cse", SHARING, flag, options=options)
    assert not whole_calls


def test_aliases_that_name_aliases(real, whole_calls):
    text = "".join(
        f"llvm.func @f{n}() attributes {{user.x = #llvm.di_derived_type<tag = DW_TAG_member, "
        f'baseType = #llvm.di_basic_type<name = "{n}">>}} {{\n  llvm.return\n}}\n'
        for n in range(4)
    )
    assert "#di_derived_type3" in agree(real, "llvm.func(cse)", text)
    assert not whole_calls


def test_a_pass_that_is_not_listed_sees_the_whole_module(real):
    text = functions(3).replace("func.func @f1", "func.func private @f1")
    assert "@f1" not in agree(real, "cse,symbol-dce,func.func(canonicalize)", text)


def test_a_cached_function_that_becomes_the_first_user_of_aliases(real, tmp_path):
    maps = ["affine_map<(i) -> (i + 1)>", "affine_map<(i) -> (i + 2)>"]
    first = f"func.func @a() attributes {{user.x = [{maps[0]}, {maps[1]}]}} {{\n  return\n}}\n"
    second = f"func.func @b() attributes {{user.x = [{maps[1]}, {maps[0]}]}} {{\n  return\n}}\n"
    for text in (first + second, second):
        agree(real, "cse", text, cache_dir=tmp_path, executor="serial")


def test_a_cached_fold_follows_the_global_that_it_read(real, tmp_path):
    for text in (LOWERINGS, LOWERINGS.replace("[3, 4]", "[5, 5]")):
        agree(real, "canonicalize", text, cache_dir=tmp_path)


def test_a_pass_that_writes_locations_into_strings(real, tmp_path):
    text = (
        "func.func @a(%m: memref<?xf32>, %i: index) -> f32 {\n"
        "  %x = memref.load %m[%i] : memref<?xf32>\n  return %x : f32\n}\n"
    )
    for lines in ("", "\n\n"):
        agree(real, "func.func(generate-runtime-verification)", lines + text, cache_dir=tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        functions(3) + "func.func @g(%a: i64) -> i32 {\n  return %a : i64\n}\n" * 2,
        functions(3) + "func.func @g() {\n  call @missing() : () -> ()\n  return\n}\n",
        "#wrong = affine_map<(i) -> (j)>\n" + functions(3),
        functions(2) + "func.func @g() {\n  return\n" + functions(2, 2),
    ],
)
def test_bad_input_gets_the_errors_of_the_tool(real, text):
    assert compiled(real, "cse", text) == (None, mlir_opt("--cse", text=text).stderr)


def test_remarks_come_in_order_with_excerpts(real, executor, whole_calls):
    loop = "func.func @f{}() {{\n  affine.for %i = 0 to 4 {{\n  }}\n  return\n}}\n"
    text = "".join(loop.format(n) for n in range(5))
    agree(real, "func.func(test-affine-parametric-tile)", text, executor=executor)
    assert not whole_calls


@pytest.mark.parametrize(
    "text",
    [
        "%c = arith.constant 1 : i32\nfunc.func private @f()\n",
        "module { func.func private @f()\n}\n",
        "func.func private @f()\nfunc.func private @f()\n",
        'func.func private @f()\n{-# external_resources: {a: {b: "c"}} #-}\n',
    ],
)
def test_what_cannot_be_cut(text):
    with pytest.raises(OutlineError):
        read_outline(text, 1, False)


@pytest.mark.parametrize("string", ['"#a"', r'"\"#a"', r'"\\"', r'"#a\\\" #a\\"', '""'])
def test_a_name_in_a_string_is_no_alias(string):
    text = f"op {string}, #a, {string} #b<#a>"
    pairs = AliasFinder(["#a"]).split(text)
    assert [word for _, word in pairs] == ["#a", "#b<", "#a", ""]
    assert "".join(before + word for before, word in pairs) == text

import pytest
from support import llvm_tool
from test_lit import FILES, TOOLS, run_file


@pytest.mark.parametrize(
    "path", [x for x in FILES if "--load-pass-plugin" not in x.read_text()], ids=lambda x: x.name
)
def test_mlir_opt_passes_the_same_file(path, tmp_path):
    tools = {"nestpass-opt": [llvm_tool("mlir-opt")], "FileCheck": [llvm_tool("FileCheck")]}
    run_file(path, tmp_path, tools)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("// nothing", "has no RUN: line"),
        ("// RUN: true\n// RUN: false | true", "exit status 1"),
        ("// RUN: not true", "exit status 1"),
        ("// RUN: not no-such-command", "not found"),
        ("// RUN: echo one | FileCheck %s\n// CHECK: two", "two"),
    ],
)
def test_a_failure_is_reported(text, message, tmp_path):
    path = tmp_path / "case.mlir"
    path.write_text(text)
    with pytest.raises(pytest.fail.Exception, match=message):
        run_file(path, tmp_path, TOOLS)


def test_substitutions_are_quoted_and_lines_continue(tmp_path):
    path = tmp_path / "a b.mlir"
    path.write_text("// RUN: echo %%s %s \\\n// RUN:   %S > %t.out\n")
    run_file(path, tmp_path)
    assert (tmp_path / "a b.out").read_text() == f"%s {path} {tmp_path}\n"

"""Diagnostics: their text, and their handlers."""

import pickle

import pytest
from support import mlir_opt, parse

from nestpass.ir import Context, ParseError

BAD = '"arith.addi"() : () -> ()'


@pytest.mark.parametrize(
    "text",
    [
        '\t"t.op"() : () -> i1 1',
        '"t.op"() ({\n^b(%a: i1):\n  %a = "t.op"() : () -> i1\n}) : () -> ()',
        '"t.op"(%a, %b) : (i1, i1) -> ()',
        "func.func private @f()\nfunc.func private @f()",
        'func.func @f() {\n  "t.op"(%a) : (i1) -> ()\n  %a = "t.op"() : () -> i1\n  return\n}',
        'func.func @f() {\n  "t.op"(%a) : (i1) -> ()\n  return\n^b(%a: i1):\n  return\n}',
        '%a = "t.op"() : () -> i1\nfunc.func @f() {\n  "t.op"(%a) : (i1) -> ()\n  return\n}',
        "func.func @f() {\n  %a = arith.constant 1 : i8\n}",
        "func.func @f() {\n  call @g() : () -> ()\n  return\n}",
        f"{BAD} loc(unknown)",
        f'{BAD} loc("name")',
        f'{BAD} loc("absent.c":3:4)',
        f'{BAD} loc("name"("<stdin>":1:3))',
        f'{BAD} loc(fused["name", "absent.c":3:4])',
        f'{BAD} loc(callsite("a.c":1:1 at callsite("b.c":2:2 at "c.c":3:3)))',
        f'{BAD} loc(callsite("name" at "b.c":2:2))',
        f'{BAD} loc(callsite("a.c":1:1 at "name"))',
    ],
)
def test_errors_read_as_mlir_opt_writes_them(text):
    with pytest.raises(ParseError) as caught:
        Context(allow_unregistered_dialects=True).parse(text, "<stdin>")
    assert f"{caught.value}\n" == mlir_opt("--allow-unregistered-dialect", text=text).stderr


def test_the_newest_handler_is_asked_first_and_may_pass(capsys):
    module, seen = parse("module {}"), []

    def errors_only(diagnostic):
        seen.append("new")
        return diagnostic.severity == "error"

    module.context.add_diagnostic_handler(seen.append)
    module.context.add_diagnostic_handler(errors_only)
    module.emit_error("stop")
    module.emit_remark("hello", [(module.location, "more")])
    assert seen[:2] == ["new", "new"] and len(seen) == 3
    assert (seen[2].message, seen[2].notes[-1].message) == ("hello", "more")
    assert not capsys.readouterr().err
    module.context.remove_diagnostic_handler(seen.append)
    module.emit_warning("careful")
    assert capsys.readouterr().err.startswith("input.mlir:1:1: warning: careful\nmodule {}\n^\n")


def test_a_location_shows_the_line_of_the_file_that_it_names(tmp_path):
    source = tmp_path / "source.c"
    source.write_text("int a;\nint b = a + a;\n")
    with pytest.raises(ParseError) as caught:
        parse(f'{BAD} loc("{source}":2:11)')
    assert "\nint b = a + a;\n          ^\n" in str(caught.value)


def test_an_error_can_be_pickled():
    with pytest.raises(ParseError) as caught:
        parse(BAD)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert str(copy) == str(caught.value)
    assert copy.diagnostics[0].location is caught.value.diagnostics[0].location

"""`--split-input-file` and `--verify-diagnostics` say what `mlir-opt` says, in its order."""

import re

import pytest
from support import mlir_opt, nestpass_opt

FUNCTION = "func.func @f() { return }\n"
EXPECTING = f"""// expected-error-re {{{{an {{{{open}}}}
// expected-error {{{{missing in the first part}}}}
// expected-warning @+2 {{{{is unknown}}}}
// expected-remark @+1 {{{{is unknown}}}}
bad
// -----
// expected-note @below {{{{see existing}}}}
{FUNCTION}// ----
{FUNCTION}// -----
// expected-error @+1 {{{{is unknown}}}}
worse
\t// expected-warning {{{{missing in the last part}}}}
"""


def said(result):
    """LLVM underlines some of a comment, where we only point at it."""
    return result.returncode, result.stdout, re.sub(r"\^~+", "^", result.stderr)


@pytest.mark.parametrize(
    ("flag", "text"),
    [
        ("--verify-diagnostics", EXPECTING),
        ("--verify-diagnostics=only-expected", EXPECTING),
        ("--cse", f"{FUNCTION}// ----\n  // --- x\n// -----\nbad\n// -----\n{FUNCTION}// -----"),
        ("--cse", f"{FUNCTION}// -----\r\n{FUNCTION}// ----\r\n"),
    ],
    ids=["all", "only-expected", "near-misses", "crlf"],
)
def test_reports_are_those_of_mlir_opt(flag, text):
    flags = ["--split-input-file", flag]
    expected = said(mlir_opt(*flags, text=text))
    assert "warning: near miss with file split marker" in expected[2]
    assert said(nestpass_opt(*flags, text=text)) == expected


def test_a_surprise_precedes_later_reports_and_what_is_missing_comes_last():
    text = "// expected-error @unknown {{first}}\n// é expected-error {{second}}\n" + FUNCTION
    flags = ["--verify-diagnostics", "--mlir-pass-statistics", "--forbid-after=cse:func"]
    rows = nestpass_opt("--cse", *flags, text=text).stderr.splitlines()
    assert [row for row in rows if row.startswith(("<stdin>", "CSE"))] == [
        "<stdin>:3:1: error: unexpected error: 'func.func' op must not remain after pass 'cse'",
        "CSE",
        '<stdin>:2:7: error: expected error "second" was not produced',
        '<stdin>:1:4: error: expected error "first" was not produced',
    ]


def test_a_short_marker_has_no_near_misses_and_its_line_keeps_its_columns():
    result = nestpass_opt("--split-input-file=// X", text=f"// a\n{FUNCTION}// X bad\n")
    assert result.stderr.startswith("<stdin>:3:6: error: custom op 'bad' is unknown")

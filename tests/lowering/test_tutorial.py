"""The tutorial's compiler gives the numbers that the page shows."""

import re

import pytest
from support import ROOT, nestpass_opt

PAGE = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
PROGRAM = (ROOT / "examples" / "matrices.mlir").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


@pytest.fixture
def compile_tiny(tmp_path):
    (tmp_path / "my_pass.py").write_text("\n".join(blocks("python")), "utf-8")
    plugin = f"--load-pass-plugin={tmp_path / 'my_pass.py'}"
    return lambda *flags, text=PROGRAM: nestpass_opt(plugin, *flags, text=text)


def test_its_code_is_short():
    assert len("\n".join(blocks("python")).splitlines()) < 400


def test_it_gives_the_numbers_on_the_page_from_workers_and_from_the_cache(
    compile_tiny, execute, tmp_path
):
    flags = ["--compile-tiny", "--executor=process", "-j2", f"--cache-dir={tmp_path / 'cache'}"]
    first, again = compile_tiny(*flags), compile_tiny(*flags, "-v")
    assert first.stderr == ""
    assert again.stdout == first.stdout
    assert re.search(r"lower-tiny.*: 2 hits, 0 misses", again.stderr)
    assert execute(first.stdout, "void") == blocks("console")[0].partition("\n")[2]


def test_without_shapes_it_fails_as_the_page_says(compile_tiny):
    errors = compile_tiny("-p", "builtin.module(inline,func.func(lower-tiny))").stderr
    assert [line for line in blocks("text")[0].splitlines() if line not in errors] == []


def test_shapes_that_do_not_fit_are_an_error(compile_tiny):
    result = compile_tiny("--compile-tiny", text=PROGRAM.replace("matmul %a, %t", "matmul %t, %t"))
    assert result.returncode == 1
    assert "error: 'tiny.matmul' cannot multiply shapes (3, 2) and (3, 2)" in result.stderr

"""The files in `written/` use each dialect's hand-written syntax, loosely, as people write it."""

from functools import cache
from pathlib import Path

import pytest
from support import mlir_opt, parse

from nestpass.engine import PassManager
from nestpass.ir import Context, PrintOptions

FILES = sorted((Path(__file__).parent / "written").glob("*.mlir"))
IN_PART = ("omp", "ptr", "sparse_tensor", "spirv")
GENERIC = PrintOptions(generic=True)
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)


@cache
def reference(*flags):
    """What one run of the tool makes of each file."""
    text = "// -----\n".join([path.read_text() for path in FILES])
    done = mlir_opt("--split-input-file", *flags, text=text)
    assert done.returncode == 0, done.stderr
    return dict(zip(FILES, map(str.strip, done.stdout.split("// -----\n")), strict=True))


def after_cse(text, executor):
    module = parse(text)
    with PassManager.parse("builtin.module(any(cse))", executor=executor, jobs=2) as manager:
        manager.run(module)
    return module.to_text().strip()


@each_file
def test_neither_form_loses_anything(path):
    module = parse(path.read_text())
    custom, generic = module.to_text(), module.to_text(GENERIC)
    assert parse(custom).to_text(GENERIC) == generic
    assert parse(generic).to_text() == custom


@each_file
def test_both_forms_are_mlir_opts(path):
    text = path.read_text()
    assert parse(text).to_text().strip() == reference()[path]
    assert parse(text).to_text(GENERIC).strip() == reference("--mlir-print-op-generic")[path]


@each_file
def test_workers_give_what_one_thread_gives(path):
    assert after_cse(path.read_text(), "thread") == after_cse(path.read_text(), "serial")


@pytest.mark.parametrize("name", [path.stem for path in FILES if path.stem not in IN_PART])
def test_no_syntax_is_missing(name):
    gaps = Context().dialect(name).missing()
    assert not [each for each in gaps if each.endswith(("generic form only", "kept as text"))]


def test_types_answer_by_name():
    context = Context()
    matrix = context.parse_type('!gpu.mma_matrix<16 x 8 x f16, "AOp">')
    assert (matrix.shape, str(matrix.element_type), matrix.operand) == ((16, 8), "f16", "AOp")
    quantized = context.parse_type("!quant.uniform<u8<0:255>:f32:1, {0.5:3, 2.0}>")
    assert (quantized.scales, quantized.zero_points) == ((0.5, 2.0), (3, 0))
    assert quantized is context.parse_type("!quant.uniform<u8:f32:1, {5.0e-1:3, 2.0:0}>")


def test_expression_keeps_noinline_which_mlir_opt_drops():
    body = "{ %1 = emitc.unary_minus %a : (i32) -> i32  emitc.yield %1 : i32 }"
    expression = f"%0 = emitc.expression %a noinline : (i32) -> i32 {body}"
    text = f"func.func @f(%a: i32) {{ {expression} return }}"
    assert "emitc.expression %arg0 noinline :" in str(parse(text))

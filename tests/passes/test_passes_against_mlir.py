"""The stock passes give mlir-opt's output, locations included."""

import random
import sys
from pathlib import Path

import pytest
from support import ROOT, mlir_opt

from nestpass.engine import PassManager
from nestpass.ir import Context, PrintOptions

sys.path.insert(0, str(ROOT / "tests" / "execution"))
from random_programs import generate


def call_graph(seed):
    """Functions that call one another freely. Simplifying removes some calls and reveals others."""
    generator, rows = random.Random(seed), []
    for number in range(7):
        rows.append(f"func.func {'private ' * (generator.random() < 0.75)}@f{number}(%x: i1) {{")
        rows.append(f'%no = arith.constant false\ncf.assert %x, "{number}"')
        for index in range(generator.randint(0, 3)):
            callee = f"@f{generator.randrange(7 if generator.random() < 0.4 else number + 1)}"
            call = f"func.call {callee}(%x) : (i1) -> ()"
            address = f"%p{index} = func.constant {callee} : (i1) -> ()"
            indirect = f"{address}\nfunc.call_indirect %p{index}(%x) : (i1) -> ()"
            rows.append(generator.choice([call, call, call, f"scf.if %no {{ {call} }}", indirect]))
        rows.append("return }")
    return "\n".join(rows) + "\n"


SEPARATOR = "// -----"
EDGE_CASES = Path(__file__).with_name("edge_cases.mlir").read_text().split(SEPARATOR)
GENERATED = [*map(generate, range(2)), *map(call_graph, range(8))]
TEXT = f"{SEPARATOR}\n".join(EDGE_CASES + GENERATED)


@pytest.fixture(scope="module")
def modules():
    """Each piece of the text, with the line numbers that it has there."""
    context, lines, parsed = Context(allow_unregistered_dialects=True), 0, []
    for piece in TEXT.split(SEPARATOR):
        parsed.append(context.parse("\n" * lines + piece, "<stdin>"))
        lines += piece.count("\n")
    return parsed


@pytest.mark.parametrize(
    "pipeline",
    [
        "sccp",
        "func.func(sccp)",
        "loop-invariant-code-motion",
        "convert-scf-to-cf",
        "inline",
        "inline{default-pipeline=}",
        "inline{default-pipeline= inlining-threshold=60 max-iterations=1}",
        "inline{op-pipelines=func.func(cse,sccp)}",
        "symbol-dce",
        "symbol-privatize{exclude=m,main},symbol-dce",
        "func.func(strip-debuginfo)",
    ],
)
def test_output_is_that_of_mlir_opt(pipeline, modules):
    flags = "--split-input-file --allow-unregistered-dialect --mlir-print-debuginfo"
    pipeline = f"builtin.module({pipeline})"
    result = mlir_opt(
        *flags.split(), "--mlir-print-local-scope", f"--pass-pipeline={pipeline}", text=TEXT
    )
    assert result.returncode == 0, result.stderr
    manager = PassManager.parse(pipeline, executor="serial")
    for original, expected in zip(modules, result.stdout.split(SEPARATOR), strict=True):
        module = original.clone()
        manager.run(module)
        ours = module.to_text(PrintOptions(debug_info=True, local_scope=True))
        # The last line holds the place of an implicit module, which depends on the splitting.
        assert ours.strip().splitlines()[:-1] == expected.strip().splitlines()[:-1]

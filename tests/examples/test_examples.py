import os
import sys
from importlib.util import find_spec

import pytest
from support import ROOT, llvm_tool, parse, run

from nestpass.ir import SymbolTable


def example(name, *arguments, **options):
    result = run([sys.executable, ROOT / "examples" / name, *arguments], **options)
    assert result.returncode == 0, result.stderr
    return result


def names_in(module, symbol):
    return [op.name for op in SymbolTable(module).lookup(symbol).walk()][1:]


def test_the_first_pass_runs_as_a_script():
    module = parse(example("first_pass.py").stdout)
    assert names_in(module, "mask") == ["arith.andi", "func.return"]
    assert names_in(module, "flag") == ["func.return"]


def test_a_c_program_loses_loads_and_keeps_its_behaviour(tmp_path):
    clang, translate = llvm_tool("clang"), llvm_tool("mlir-translate")
    path = os.pathsep.join([os.path.dirname(clang), os.environ["PATH"]])
    source = ROOT / "tests" / "examples" / "program.c"
    text = example("from_c.py", source, env={**os.environ, "PATH": path}).stdout
    module = parse(text)
    assert names_in(module, "forwarded").count("llvm.load") == 1  # the result, after the join
    assert names_in(module, "kept").count("llvm.load") == 2
    llvm_ir = run([translate, "--mlir-to-llvmir"], text, check=True).stdout
    run([clang, "-x", "ir", "-", "-o", tmp_path / "program"], llvm_ir, check=True)
    assert run([tmp_path / "program"]).stdout == "2 2 4 6 3 6 1 2 10 17 25\n"


@pytest.mark.skipif(find_spec("jax") is None, reason="JAX is not installed")
def test_a_jax_function_loses_its_transposes_and_a_product():
    result = example("from_jax.py")
    assert "2 process workers" in result.stderr
    assert names_in(parse(result.stdout), "main") == [
        "stablehlo.dot_general",
        "func.call",
        "stablehlo.tanh",
        "stablehlo.add",
        "func.return",
    ]

"""Models of other libraries: the hand-over, the two examples, and a notebook."""

import json
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import ROOT, parse, run

from nestpass.ir import DYNAMIC, Context, export_like


def needs(*names):
    missing = [each for each in names if find_spec(each) is None]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


def output_of(script, *arguments, **options):
    done = run([sys.executable, script, *arguments], **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "library",
    [
        pytest.param(each, marks=needs(each.partition(".")[0]))
        for each in ("jax", "torch_mlir", "iree.compiler")
    ],
)
def test_modules_go_in_and_come_back(library):
    output_of(Path(__file__).with_name("exchange_with.py"), library)


def test_other_objects_are_refused():
    with pytest.raises(TypeError, match="not a dict"):
        Context().parse({})
    with pytest.raises(TypeError, match="not a str"):
        export_like(parse(""), "module {}")


@pytest.mark.parametrize(
    ("text", "shape", "element"),
    [
        ("vtensor<[1,?,3],f32>", (1, DYNAMIC, 3), "f32"),
        ("vtensor<[],!torch.qint8>", (), "!torch.qint8"),
        ("tensor<[2],unk>", (2,), "None"),
        ("vtensor<*,si64>", None, "si64"),
        ("vtensor", None, "None"),
    ],
)
def test_a_torch_tensor_has_a_shape_and_an_element_type(text, shape, element):
    type = Context(allow_unregistered_dialects=True).parse_type(f"!torch.{text}")
    assert (type.shape, str(type.element_type), str(type)) == (shape, element, f"!torch.{text}")


@needs("torch", "torch_mlir")
def test_batch_norms_are_folded():
    assert "batch norms left: 0\n" in output_of(ROOT / "examples" / "fold_batch_norms.py")


@needs("jax")
def test_a_transformer_is_outlined_and_quantized():
    output = output_of(ROOT / "examples" / "quantize_transformer.py")
    assert "{'GELUs outlined': 2, 'matrices quantized': 12}" in output
    before, after = map(int, re.search(r"bytes: (\d+) (\d+)", output).groups())
    assert after < before / 3


@pytest.mark.parametrize("name", ["fold_batch_norms.py", "quantize_transformer.py"])
def test_the_examples_are_short(name):
    assert len((ROOT / "examples" / name).read_text("utf-8").splitlines()) < 80


CELLS = [
    """
import numpy as np
from nestpass.engine import PassManager, register_pass
from nestpass.ir import Context, DenseElementsAttr

weights = DenseElementsAttr.from_numpy(np.arange(100_000, dtype="float32"))
function = "func.func @f{}() {{ %0 = arith.constant {} return }}"
module = Context().parse(function.format(0, weights) + function.format(1, weights))
module""",
    """
def version():
    return "first"

@register_pass
def tell(op, state):
    state.report(version())

manager = PassManager.parse("builtin.module(func.func(tell))", executor="process", jobs=2)
[each.value for each in manager.run(module)]""",
    """
def version():
    return "second"

[each.value for each in manager.run(module)]""",
    """
@register_pass
def tell(op, state):
    state.report(op.symbol_name)

[each.value for each in manager.run(module)]""",
    """
_ = manager.run(Context().parse("llvm.func @g() { llvm.return }"))
manager.close()""",
]
# In a process of its own, since the client starts threads. The kernel talks through local files.
EXECUTE = """
import json, sys, nbclient, nbformat, traitlets.config
cells = [nbformat.v4.new_code_cell(each) for each in json.load(sys.stdin)]
notebook = nbformat.v4.new_notebook(cells=cells)
config = traitlets.config.Config({"KernelManager": {"transport": "ipc"}})
nbclient.NotebookClient(notebook, timeout=100, config=config).execute()
shown = [[x.get("text") or x.data["text/plain"] for x in cell.outputs] for cell in notebook.cells]
print(json.dumps(["".join(each) for each in shown]))
"""


@needs("nbclient", "ipykernel")
def test_a_notebook(tmp_path):
    shown = json.loads(output_of("-c", EXECUTE, text=json.dumps(CELLS), cwd=tmp_path))
    module, first, second, redefined, unmatched = shown
    assert "func.func @f1" in module and "tensor<100000xf32>" in module and len(module) < 1000
    assert (first, second) == ("['first', 'first']", "['second', 'second']")
    assert redefined == "['f0', 'f1']"
    assert "func.func" in unmatched and "llvm.func" in unmatched

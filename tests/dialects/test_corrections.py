"""Operations that MLIR's tables call pure, though they can trap or have effects."""

import pytest
from support import parse, run_pipeline

from nestpass.ir import Context, traits
from nestpass.ir.core import op_kind
from nestpass.ir.dialects.corrections import CORRECTIONS


def test_each_correction_names_an_operation_and_holds():
    context = Context()
    definitions = {name: op_kind(context, name).definition for name in CORRECTIONS}
    assert [name for name, x in definitions.items() if x is None or traits.PURE in x.traits] == []


def apply(result):
    map = f"affine_map<()[s0] -> ({result})>"
    return f'"affine.apply"(%n) <{{map = {map}}}> : (index) -> index'


def extract(index):
    return f'"tensor.extract"(%t, {index}) : (tensor<4xi32>, index) -> i32'


def read(index):
    return f""""vector.transfer_read"(%t, {index}, %a) <{{in_bounds = [true],
      operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(d0) -> (d0)>}}>
      : (tensor<4xi32>, index, i32) -> vector<2xi32>"""


@pytest.mark.parametrize(
    ("operation", "is_hoisted"),
    [
        (apply("s0 * 3 + s0 floordiv 4"), True),
        (apply("(7 mod s0) + 1"), False),
        (extract("%two"), True),
        (extract("%four"), False),
        (extract("%n"), False),
        (read("%n"), False),
        ("affine.delinearize_index %n into (%four) : index", True),
        ("affine.delinearize_index %four into (%n) : index", False),
        ("spirv.SDiv %a, %a : i32", False),
        ("async.create_group %n : !async.group", False),
    ],
)
def test_only_what_cannot_go_wrong_leaves_a_loop(operation, is_hoisted):
    text = f"""func.func @f(%n: index, %t: tensor<4xi32>, %a: i32) {{
      %two = arith.constant 2 : index
      %four = arith.constant 4 : index
      scf.for %i = %two to %n step %two {{ %r = {operation} }}
      return
    }}"""
    module = run_pipeline("loop-invariant-code-motion", parse(text), "serial")
    (loop,) = [each for each in module.walk() if each.name == "scf.for"]
    assert len(loop.regions[0].blocks[0].operations) == 2 - is_hoisted

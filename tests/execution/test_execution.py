"""A few seconds of what soak.py does for as long as it is asked to."""

import pytest
import soak
from soak import FAMILIES, execute, failures, generate, transform


@pytest.mark.parametrize("number", range(len(FAMILIES)), ids=[each.name for each in FAMILIES])
def test_random_pipelines_keep_the_result(number):
    assert list(failures([number, number + len(FAMILIES)])) == []


@pytest.mark.parametrize(("seed", "right", "wrong"), [(0, "addi", "subi"), (4, "cmpi", "nothing")])
def test_a_wrong_result_or_a_refusal_is_reported_with_its_seed(seed, right, wrong, monkeypatch):
    first = soak.pipelines(seed)[0]

    def broken(text, pipeline):
        is_spoiled = pipeline != first and text == generate(seed)
        return transform(text.replace(right, wrong) if is_spoiled else text, pipeline)

    monkeypatch.setattr(soak, "transform", broken)
    (failure,) = failures([seed, seed + len(FAMILIES)])
    assert failure.startswith(f"seed {seed} ")


def test_the_reference_tells_the_zeros_apart():
    text = """
    func.func private @least(%a: f32, %b: f32) -> f32 {
      %0 = arith.minimumf %a, %b : f32
      return %0 : f32
    }
    func.func @main() -> i64 {
      %minus = arith.constant -0.0 : f32
      %plus = arith.constant 0.0 : f32
      %0 = call @least(%minus, %plus) : (f32, f32) -> f32
      %1 = arith.bitcast %0 : f32 to i32
      %2 = arith.extui %1 : i32 to i64
      return %2 : i64
    }"""
    assert execute(text) == execute(text, "inline") == 1 << 31

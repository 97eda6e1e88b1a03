"""A few seconds of what soak.py does for as long as it is asked to."""

import pytest
from random_programs import generate
from soak import execute, failures, random_pipeline, results, transform


@pytest.mark.parametrize("seed", [1])
def test_each_pass_keeps_the_result(seed):
    assert list(failures(seed)) == []


@pytest.mark.parametrize("seed", range(2, 6))
def test_a_random_pipeline_keeps_the_result(seed):
    (expected,) = results(seed, "")
    assert results(seed, random_pipeline(seed)) == {expected}


def test_a_wrong_rewrite_changes_the_result():
    texts = map(generate, range(10))
    assert any(execute(text.replace("arith.max", "arith.min")) != execute(text) for text in texts)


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
    assert execute(text) == execute(transform(text, "inline")) == 1 << 31

"""A few seconds of what soak.py does for as long as it is asked to."""

import pytest
from random_programs import generate
from soak import execute, failures, random_pipeline, transform


@pytest.mark.parametrize("seed", [1])
def test_each_pass_keeps_the_result(seed):
    assert list(failures(seed)) == []


@pytest.mark.parametrize("seed", range(2, 6))
def test_a_random_pipeline_keeps_the_result(seed):
    text = generate(seed)
    assert execute(transform(text, random_pipeline(seed))) == execute(text)


def test_a_wrong_rewrite_changes_the_result():
    texts = map(generate, range(10))
    assert any(execute(text.replace("arith.max", "arith.min")) != execute(text) for text in texts)

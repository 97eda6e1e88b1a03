"""Affine expressions and maps as Python values."""

import itertools
import operator
import random

import pytest

from nestpass.ir import AffineExpr, AffineMapAttr, IntegerSetAttr

d0, d1, s0 = AffineExpr.dim(0), AffineExpr.dim(1), AffineExpr.symbol(0)


def test_operators_build_what_the_parser_does():
    made = AffineMapAttr.get(2, 1, [2 * d0 + d1 - 3, (5 - d0) // 4, d1 % s0, -d0.ceildiv(2), 7])
    assert made.body == (
        "(d0, d1)[s0] -> (d0 * 2 + d1 - 3, (-d0 + 5) floordiv 4, d1 mod s0, -(d0 ceildiv 2), 7)"
    )


def test_a_map_from_a_function():
    made = AffineMapAttr.from_function(lambda i, j, n: (j, i + n), symbols=1)
    assert made is AffineMapAttr.get(2, 1, [d1, d0 + s0])
    assert AffineMapAttr.from_function(lambda i: i) is AffineMapAttr.identity(1)


def test_composing_applies_the_inner_map_first_and_puts_its_symbols_last():
    outer = AffineMapAttr.from_function(lambda i, j, n: i * 10 + j + n, symbols=1)
    inner = AffineMapAttr.from_function(lambda i, m: (i // 3, i % 3 - m), symbols=1)
    both = outer.compose(inner)
    assert (both.dims, both.symbols) == (1, 2)
    assert both.evaluate([7], [100, 5]) == outer.evaluate(inner.evaluate([7], [5]), [100]) == (116,)


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        ((d0 + d1) * 2 - d0 - d1 - d1, "d0"),
        (s0 + d1 + (d0 + 1) * 3 - 3, "d0 * 3 + d1 + s0"),
        ((d0 * 4 + d1 * 6).ceildiv(4), "d0 + (d1 * 3) ceildiv 2"),
        ((d0 * 8 + d1 + 16 + d0 * 8) % 8, "d1 mod 8"),
        ((d0 + d1 - d1) * s0, "d0 * s0"),
    ],
)
def test_simplifying(expr, text):
    assert str(expr.simplified()) == text


def random_expression(rng, depth):
    """An expression, and a plain function of `(d0, d1, s0)` that computes it."""
    if not depth:
        index, number = rng.randrange(4), rng.randint(-9, 9)
        return [d0, d1, s0, AffineExpr.constant(number)][index], lambda *x: [*x, number][index]
    left, compute = random_expression(rng, depth - 1)
    apply = rng.choice([operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod])
    if apply in (operator.add, operator.sub):
        right, other = random_expression(rng, rng.randrange(depth))
        return apply(left, right), lambda *x: apply(compute(*x), other(*x))
    by = rng.randint(1, 6)
    if apply is operator.floordiv and rng.random() < 0.5:
        return left.ceildiv(by), lambda *x: -(-compute(*x) // by)
    return apply(left, by), lambda *x: apply(compute(*x), by)


def test_building_and_simplifying_keep_the_value():
    rng = random.Random(1)
    for _ in range(300):
        expr, compute = random_expression(rng, 5)
        simple = expr.simplified()
        for x, y, s in itertools.product([-7, 4], [0, 13], [-2, 5]):
            assert expr.evaluate([x, y], [s]) == simple.evaluate([x, y], [s]) == compute(x, y, s)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: AffineMapAttr.get(1, 0, [d0 + d1]), r"uses d1, .* map's inputs: \(d0\)"),
        (lambda: AffineMapAttr.get(1, 0, [s0]), "uses s0"),
        (lambda: IntegerSetAttr.get(0, 0, [(d0, True)]), "uses d0"),
        (lambda: d0 * d1, "is not affine"),
        (lambda: 4 // d0, "is not affine"),
        (lambda: AffineExpr.dim(-1), "cannot be negative"),
        (lambda: (d0 % s0).evaluate([1], [0]), "has no value"),
        (lambda: d1.evaluate([1]), "uses d1"),
        (lambda: AffineMapAttr.identity(2).evaluate([1]), "takes 2 dimensions"),
        (lambda: AffineMapAttr.identity(2).compose(AffineMapAttr.identity(1)), "gives 1"),
    ],
)
def test_misuse_is_refused_at_the_call(misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse()


def test_a_float_is_no_affine_number():
    with pytest.raises(TypeError):
        d0 + 0.5

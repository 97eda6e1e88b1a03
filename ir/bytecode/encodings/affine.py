"""Reading affine maps and sets, which versions of MLIR after 22 encode rather than spell."""

from __future__ import annotations

from typing import Final

from ...attributes.affine import AffineExpr, AffineMapAttr, IntegerSetAttr
from ...limits import MAX_NESTING
from ..varints import Cursor, Unknown

_OPERATORS: Final = {3: "+", 4: "*", 5: "mod", 6: "floordiv", 7: "ceildiv"}
_IDENTITY: Final = 0
_PERMUTATION: Final = 1
_PROJECTION: Final = 2
# A few bytes can stand for a map with any number of inputs, whose text lists them all.
_MAX_INPUTS: Final = 10_000


def _inputs(count: int) -> int:
    if count > _MAX_INPUTS:
        raise ValueError(f"an affine map or set may have at most {_MAX_INPUTS} inputs, not {count}")
    return count


def _expression(cursor: Cursor, depth: int = 0) -> AffineExpr:
    kind = cursor.number()
    if kind == 0:
        return AffineExpr.dim(cursor.number())
    if kind == 1:
        return AffineExpr.symbol(cursor.number())
    if kind == 2:
        return AffineExpr.constant(cursor.signed())
    if kind not in _OPERATORS:
        raise Unknown(f"dialect 'builtin' has an affine expression of the unknown kind {kind}")
    if depth > MAX_NESTING:
        raise ValueError(f"attributes and types may nest at most {MAX_NESTING} deep")
    lhs = _expression(cursor, depth + 1)
    return AffineExpr.binary(_OPERATORS[kind], lhs, _expression(cursor, depth + 1))


def read_map(cursor: Cursor) -> AffineMapAttr:
    header = cursor.number()
    dims, shape = _inputs(header >> 2), header & 3
    if shape == _IDENTITY:
        return AffineMapAttr.identity(dims)
    if shape == _PERMUTATION or shape == _PROJECTION:
        count = dims if shape == _PERMUTATION else cursor.count()
        return AffineMapAttr.get(dims, 0, [AffineExpr.dim(cursor.number()) for _ in range(count)])
    symbols = _inputs(cursor.number())
    return AffineMapAttr.get(dims, symbols, [_expression(cursor) for _ in range(cursor.count())])


def read_set(cursor: Cursor) -> IntegerSetAttr:
    dims, symbols = _inputs(cursor.number()), _inputs(cursor.number())
    sides = [_expression(cursor) for _ in range(cursor.count())]
    return IntegerSetAttr.get(dims, symbols, [(each, cursor.flag()) for each in sides])

"""Ready-made patterns that carry converted types through functions, branches and loops."""

from __future__ import annotations

from functools import partial
from typing import Final

from ...ir.core import Operation
from .operands import Operands
from .patterns import ConversionPattern
from .rebuilding import rebuild
from .rewriter import ConversionRewriter
from .target import ConversionTarget
from .types import TypeConverter

# With how many leading operands steer the operation, and so keep their types.
_STRUCTURE: Final = {
    "func.func": 0,
    "func.call": 0,
    "func.call_indirect": 0,
    "func.constant": 0,
    "func.return": 0,
    "cf.br": 0,
    "cf.cond_br": 1,
    "cf.switch": 1,
    "scf.for": 0,
    "scf.if": 1,
    "scf.while": 0,
    "scf.execute_region": 0,
    "scf.index_switch": 1,
    "scf.condition": 1,
    "scf.yield": 0,
}


def structural_patterns(target: ConversionTarget, types: TypeConverter) -> list[ConversionPattern]:
    """Patterns that convert the types of `func`, `cf` and `scf` operations, and nothing else.

    It also tells `target` that those operations are legal once their types are.
    """
    for name in _STRUCTURE:
        target.add_legal(name, when=partial(_is_converted, types))
    return [ConversionPattern(_retype, tuple(_STRUCTURE), True, 0, "structural")]


def _is_converted(types: TypeConverter, op: Operation) -> bool:
    return types._keeps(op, _STRUCTURE[op.name])


def _retype(op: Operation, operands: Operands, rewriter: ConversionRewriter) -> None:
    steering = _STRUCTURE[op.name]
    groups = [(each,) for each in op.operands[:steering]] + list(operands[steering:])
    rebuild(op, op.name, groups, dict(op.attributes), rewriter)

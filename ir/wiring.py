"""Gives the lower packages the few functions that they need from higher ones."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import cloning
from .attributes.base import ALONE
from .attributes.dialect import DECLARERS
from .body import input
from .core.upward import UPWARD
from .text import join, reading, writing
from .verify import verifier

if TYPE_CHECKING:
    from .core import Operation
    from .core.context import Context
    from .declare.parametric import Parametric


def _parse_foreign(
    context: Context, given: object, filename: str, implicit_module: bool, lazy: bool
) -> Operation:
    from .foreign.bindings import parse_foreign

    return parse_foreign(context, given, filename, implicit_module, lazy)


def _to_bytecode(op: Operation, version: int | None) -> bytes:
    from .bytecode.output import to_bytecode

    return to_bytecode(op, version)


def _torch_type(dialect: str, key: str) -> Parametric | None:
    if dialect != "torch":
        return None
    from .foreign.torch_types import TENSOR_TYPES

    return TENSOR_TYPES.get(key)


def connect() -> None:
    ALONE.spell = join.spell_alone
    ALONE.spell_briefly = join.spell_briefly
    UPWARD.parse = input.parse
    DECLARERS.append(_torch_type)
    UPWARD.parse_foreign = _parse_foreign
    UPWARD.parse_type = reading.read_type
    UPWARD.parse_attribute = reading.read_attribute
    UPWARD.verify = verifier.verify_or_raise
    UPWARD.to_text = writing.to_text
    UPWARD.to_bytecode = _to_bytecode
    UPWARD.preview = writing.preview
    UPWARD.snippet = writing.snippet
    UPWARD.diagnostic_on = writing.diagnostic_on
    UPWARD.clone_op = cloning.clone_op
    UPWARD.clone_blocks = cloning.clone_blocks

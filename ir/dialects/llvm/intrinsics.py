"""What the table lacks of LLVM's intrinsics."""

from __future__ import annotations

from typing import cast

from ...attributes.base import Type
from ...attributes.dialect import from_parts
from ...attributes.types import NONE
from ...declare.constraints import defaulted, exactly
from ...declare.parameters import declared
from .extension import CODE

# The dialect does not exist yet, so these are made from the text that it will give them.
_TOKEN = from_parts("!", "llvm", ("token",), NONE)
_NO_STEPS = from_parts("#", "llvm", ("di_expression<>",), NONE)

CODE.op("intr.coro.suspend", operands={"save": exactly("LLVM token type", cast(Type, _TOKEN))})
CODE.op(
    "intr.dbg.declare intr.dbg.value",
    attributes={"locationExpr": defaulted(declared("#llvm.di_expression"), _NO_STEPS)},
)

"""Which functions and calls a pass may look through, beyond what holds for those of any dialect."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...interfaces import CallLike, FunctionLike
from ..shared import integers
from .attributes import keyword_of
from .calls import arguments_of, callee_of
from .extension import CODE
from .types import field

if TYPE_CHECKING:
    from ...core import Operation


def _has_fixed_arguments(function: Operation) -> bool:
    return not field(function.get_attribute("function_type"), "varArg")


def _may_inline_call(call: Operation, function: Operation) -> bool:
    must_be_tail = keyword_of(call.get_attribute("TailCallKind")) == "musttail"
    return not must_be_tail and not integers(call, "op_bundle_sizes")


CODE.op("func", traits=[FunctionLike(_has_fixed_arguments)])
CODE.op("call", traits=[CallLike(callee_of, arguments_of, _may_inline_call)])

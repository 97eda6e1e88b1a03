"""Which functions and calls a pass may look through."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...attributes.builtin import ArrayAttr, DictAttr, StringAttr
from ...interfaces import CallLike, FunctionLike
from ..shared import integers
from .attributes import keyword_of
from .calls import arguments_of, callee_of
from .extension import CODE
from .types import field

if TYPE_CHECKING:
    from ...attributes.base import Attribute
    from ...core import Operation


# The linker may take another module's body in place of one with such a linkage.
_REPLACEABLE = ("weak", "linkonce", "extern_weak")
# The callee gets a copy of what such an argument points to, or a place in the caller's frame.
_COPIED = ("llvm.byval", "llvm.inalloca", "llvm.preallocated")
_PINNED = (
    "noinline",
    "optnone",
    "naked",
    "noduplicate",
    "presplitcoroutine",
    "returns_twice",
    "strictfp",
)
_TIED_TO_FUNCTION = ("personality", "garbageCollector", "optimize_none")
_TIED_TO_FRAME = ("llvm.blocktag", "llvm.indirectbr", "llvm.call_intrinsic", "llvm.inline_asm")


def _elements(op: Operation, name: str) -> tuple[Attribute, ...]:
    found = op.get_attribute(name)
    return found.elements if isinstance(found, ArrayAttr) else ()


def _is_plain(function: Operation) -> bool:
    if keyword_of(function.get_attribute("linkage")) in _REPLACEABLE:
        return False
    keys = [key for x in _elements(function, "arg_attrs") if isinstance(x, DictAttr) for key in x]
    is_variadic = field(function.get_attribute("function_type"), "varArg")
    return not is_variadic and not any(key in _COPIED for key in keys)


def _means_the_same_elsewhere(op: Operation) -> bool:
    """A tail call promises to leave its frame alone, and alias scopes hold within one call."""
    if op.name in _TIED_TO_FRAME or keyword_of(op.get_attribute("TailCallKind")) in (
        "tail",
        "musttail",
    ):
        return False
    return not _elements(op, "alias_scopes") and not _elements(op, "noalias_scopes")


def _may_inline_function(function: Operation) -> bool:
    words = [x.value for x in _elements(function, "passthrough") if isinstance(x, StringAttr)]
    if any(x in _PINNED for x in words) or any(x in function.attributes for x in _TIED_TO_FUNCTION):
        return False
    return all(map(_means_the_same_elsewhere, function.walk()))


def _may_inline_call(call: Operation, function: Operation) -> bool:
    if (
        integers(call, "op_bundle_sizes")
        or keyword_of(call.get_attribute("TailCallKind")) == "musttail"
    ):
        return False
    caller = call.parent_op
    while caller is not None and caller.interface(FunctionLike) is None:
        caller = caller.parent_op
    needed = function.get_attribute("target_features")
    return needed is None or (
        caller is not None and caller.get_attribute("target_features") is needed
    )


CODE.op("func", traits=[FunctionLike(_is_plain, _may_inline_function)])
CODE.op("call", traits=[CallLike(callee_of, arguments_of, _may_inline_call)])

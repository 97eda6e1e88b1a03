"""What keeps a function's body from meaning the same in its caller."""

from __future__ import annotations

from typing import Final

from ...ir import (
    ArrayAttr,
    Attribute,
    Borders,
    CallLike,
    FunctionLike,
    Operation,
    StringAttr,
    is_plain_function,
    traits,
)
from .._common import children

# LLVM's attributes count on a function of any dialect, as they are handed on when it is lowered.
_PINNING_WORDS: Final = frozenset(
    "noinline optnone naked noduplicate presplitcoroutine returns_twice strictfp".split()
)
# These say how all the code of a function is compiled, or in which mode the processor runs it.
_SETTINGS: Final = """no_inline personality garbageCollector optimize_none arm_streaming
    arm_locally_streaming arm_new_za llvm.personality llvm.no_inline llvm.optimize_none""".split()
_FEATURES: Final = ("target_features", "llvm.target_features")
_TIED_TO_FRAME: Final = ("llvm.indirectbr", "llvm.call_intrinsic", "llvm.inline_asm")


def is_inlinable(function: Operation) -> bool:
    """Whether a copy of its body can stand for a call, as far as the function itself decides."""
    interface = function.interface(FunctionLike)
    if interface is None or not is_plain_function(function):
        return False
    words = [x.value for x in _elements(function, "passthrough") if isinstance(x, StringAttr)]
    if not _PINNING_WORDS.isdisjoint(words) or any(x in function.attributes for x in _SETTINGS):
        return False
    if not all(map(_can_be_copied, function.walk())):
        return False
    borders = Borders()
    # The terminators that return are not copied.
    copied = [op for op in children(function) if not op.has_trait(traits.TERMINATOR)]
    if not all(borders.can_change_function(op) for op in copied):
        return False
    return interface.may_inline is None or interface.may_inline(function)


def accepts_body(call: Operation, caller: Operation, callee: Operation) -> bool:
    """Whether a copy of the callee's body can stand for this call, as far as its place decides."""
    if call.has_trait(traits.TERMINATOR) or call.has_trait(traits.NO_INLINE):
        return False
    if call.get_attribute("no_inline") is not None:
        return False
    for name in _FEATURES:
        if callee.get_attribute(name) not in (None, caller.get_attribute(name)):
            return False
    interface, block = call.interface(CallLike), call.parent_block
    if interface is None or block is None or not Borders().allows_calls(block):
        return False
    return interface.may_inline is None or interface.may_inline(call, callee)


def _can_be_copied(op: Operation) -> bool:
    """A tail call promises to leave its frame alone, and alias scopes hold within one call."""
    if not op.is_registered or op.has_trait(traits.NO_INLINE) or op.name in _TIED_TO_FRAME:
        return False
    if getattr(op.get_attribute("TailCallKind"), "tailCallKind", "") in ("tail", "musttail"):
        return False
    return not _elements(op, "alias_scopes") and not _elements(op, "noalias_scopes")


def _elements(op: Operation, name: str) -> tuple[Attribute, ...]:
    found = op.get_attribute(name)
    return found.elements if isinstance(found, ArrayAttr) else ()

"""Whether a function's body tells what a call to it does."""

from __future__ import annotations

import re
from typing import Final

from .attributes.builtin import ArrayAttr, DictAttr
from .core import Operation
from .interfaces import FunctionLike

# The linker may take another module's body in place of one with such a linkage.
_REPLACEABLE: Final = {"weak", "linkonce", "extern_weak"}
# The callee gets a copy of what such an argument points to, or a place in the caller's frame.
_COPIED: Final = ("llvm.byval", "llvm.inalloca", "llvm.preallocated")


def is_plain_function(op: Operation) -> bool:
    """Whether a call surely runs the body of `op`, on just the values that it passes.

    LLVM's attributes count on a function of any dialect, as they are handed on when it is lowered.
    """
    function = op.interface(FunctionLike)
    if function is None or op.is_declaration or _copies_arguments(op):
        return False
    for name in ("linkage", "llvm.linkage"):
        linkage = op.get_attribute(name)
        if linkage is not None and not _REPLACEABLE.isdisjoint(re.findall(r"\w+", str(linkage))):
            return False
    if str(op.get_attribute("func.varargs")) == "true":
        return False
    return function.is_plain is None or function.is_plain(op)


def _copies_arguments(op: Operation) -> bool:
    listed = op.get_attribute("arg_attrs")
    entries = listed.elements if isinstance(listed, ArrayAttr) else ()
    return any(key in _COPIED for each in entries if isinstance(each, DictAttr) for key in each)

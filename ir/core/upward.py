"""The one way from this package to those above it, which it must not import.

`op.verify()`, `str(op)` and `context.parse(...)` are methods for the user's sake, but their work is
done higher up. `ir/wiring.py` fills these slots when `nestpass.ir` is imported.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Final

if TYPE_CHECKING:
    from ..attributes.base import Attribute, Type
    from ..attributes.locations import Location
    from ..diagnostics import Diagnostic
    from ..text.options import PrintOptions
    from .blocks import Block, Region
    from .context import Context
    from .operations import Operation


class Upward:
    parse: Callable[[Context, str | bytes, str, int, bool, bool], Operation]
    parse_foreign: Callable[[Context, object, str, bool, bool], Operation]
    parse_type: Callable[[Context, str], Type]
    parse_attribute: Callable[[Context, str], Attribute]
    verify: Callable[[Operation], None]
    to_text: Callable[[Operation, PrintOptions | None], str]
    to_bytecode: Callable[[Operation, int | None], bytes]
    preview: Callable[[Operation], str]
    snippet: Callable[[Operation, bool], str]
    diagnostic_on: Callable[[Operation, str, str, Sequence[tuple[Location, str]], bool], Diagnostic]
    clone_op: Callable[[Operation, dict[Any, Any]], Operation]
    clone_blocks: Callable[[Region, Region, Block | None, dict[Any, Any]], list[Block]]


UPWARD: Final = Upward()

"""The IR graph: values, operations, blocks and regions, which all refer to one another.

Public members check for stale handles and for isolation. Members with an underscore check
nothing, and serve the parser, printer and verifier.
"""

from .blocks import Block, Region, erase_blocks
from .operations import Operation
from .values import ERASED, STALE, BlockArgument, Value, check_usable

__all__ = [
    "ERASED",
    "STALE",
    "Block",
    "BlockArgument",
    "Operation",
    "Region",
    "Value",
    "check_usable",
    "erase_blocks",
]

"""The `amdgpu` dialect: what its table leaves to code."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..attributes.builtin import IntegerAttr
from ..attributes.types import I32
from ..declare.definition import Directive
from ..declare.extension import DialectExtension
from .shapes import number

if TYPE_CHECKING:
    from ..core import Operation
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("amdgpu")


def _parse_sizes(parser: Parser, state: OpState, *names: str) -> None:
    start, sizes = parser.position(), [*parser.dimensions(), parser.integer()]
    if len(sizes) != len(names) or not all(0 <= size < 1 << 31 for size in sizes):
        parser.fail("expected 3 dimensions in MNK dimension list", start)
    for name, size in zip(names, sizes, strict=True):
        state.attributes[name] = IntegerAttr.get(size, I32)


def _print_sizes(printer: Printer, op: Operation, *names: str) -> None:
    printer.write("x".join([str(number(op, name)) for name in names]))


CODE.directive("MNKDimensionList", Directive(_parse_sizes, _print_sizes))

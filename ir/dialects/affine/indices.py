"""The `affine` operations that compute indices."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ...attributes.affine import AffineMapAttr
from ...attributes.types import DYNAMIC
from ...errors import Invalid
from ..shapes import map_of
from ..shared import integers
from .operands import is_valid, parse_inputs, spell_applied

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.extension import DialectExtension
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer


def _parse_applied(parser: Parser, state: OpState, is_strict: bool) -> None:
    """Unless it `is_strict`, the map alone says which operands are symbols."""
    start, map = parser.position(), parser.attribute()
    if not isinstance(map, AffineMapAttr):
        parser.fail("invalid kind of attribute specified", start)
    state.attributes["map"] = map
    state.operands["operands"] = parse_inputs(parser, map if is_strict else None)
    parser.attr_dict(state)


def _print_applied(printer: Printer, op: Operation) -> None:
    printer.write(" " + spell_applied(printer, map_of(op, "map"), op.operands))
    printer.write(printer.attr_dict(op, ("map",)))


def _verify_map(op: Operation) -> None:
    map = map_of(op, "map")
    if len(op.operands) != map.dims + map.symbols:
        raise Invalid("operand count and affine map dimension and symbol count must match")
    if op.name == "affine.apply" and len(map.results) != 1:
        raise Invalid("mapping must produce one value")
    if not map.results:
        raise Invalid("affine map expect at least one result")


def _verify_symbols(op: Operation) -> None:
    for value in op.operands[map_of(op, "map").dims :]:
        if not is_valid(op, value, False) and is_valid(op, value, True):
            raise Invalid("dimensional operand cannot be used as a symbol", prefix=False)


def _verify_basis(op: Operation) -> None:
    basis, splits = integers(op, "static_basis"), op.name == "affine.delinearize_index"
    count = len(op.results if splits else op.operand_group("multi_index"))
    if count - len(basis) not in (0, 1):
        raise Invalid(
            "should return an index for each basis element and up to one extra index"
            if splits
            else "should be passed a basis element for each index except possibly the first"
        )
    if basis.count(DYNAMIC) != len(op.operand_group("dynamic_basis")):
        raise Invalid("mismatch between dynamic and static basis")
    if splits and any(size <= 0 and size != DYNAMIC for size in basis):
        raise Invalid("no basis element may be statically non-positive")


def extend(code: DialectExtension) -> None:
    for name in ("apply", "min", "max"):
        parse = partial(_parse_applied, is_strict=name == "apply")
        code.op(name, parse=parse, print=_print_applied, verify_types=_verify_map)
    code.op("apply", verify=_verify_symbols)
    code.op("delinearize_index linearize_index", verify_types=_verify_basis)

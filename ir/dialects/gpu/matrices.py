"""`!gpu.mma_matrix`, a matrix spread over a subgroup, and the operations on it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, cast

from ...attributes.base import Type, quote
from ...attributes.dialect import DialectType, is_declared_as
from ...attributes.types import MemRefType
from ...declare import parameters
from ...errors import Invalid
from ..shared import spell_shaped

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.extension import DialectExtension
    from ...declare.parametric import Values
    from ...text.parser import Parser
    from ...text.printer import Printer

_ROLES: Final = ("AOp", "BOp", "COp")
_ELEMENTS: Final = ("si8", "ui8", "i32", "f16", "f32", "f64")


def _parse(parser: Parser) -> Values:
    parser.expect("<")
    values: Values = {"shape": tuple(parser.dimensions()), "elementType": parser.type()}
    parser.expect(",")
    values["operand"] = parser.string()
    parser.expect(">")
    return values


def _print(printer: Printer, values: Values) -> None:
    printer.write(f"<{spell_shaped(printer, values)}, {quote(values['operand'])}>")


def _verify(values: Values) -> None:
    if values["operand"] not in _ROLES:
        raise ValueError("operand expected to be one of AOp, BOp or COp")
    if len(values["shape"]) != 2:
        raise ValueError("MMAMatrixType must have exactly two dimensions")
    if min(values["shape"]) < 0:
        raise ValueError("expected static shape")
    if str(values["elementType"]) not in _ELEMENTS:
        raise ValueError("MMAMatrixType elements must be SI8, UI8, I32, F16, F32, or F64")


def _is_matrix(type: Type) -> bool:
    return is_declared_as("!gpu.mma_matrix", type)


def _element_type(type: Type) -> Type | None:
    return getattr(type, "element_type", None)


def _verify_rows(type: Type, side: str) -> None:
    layout = cast(MemRefType, type).strided_layout
    if layout is None or layout.strides[-1:] not in ((), (1,)):
        problem = f"expected {side} memref most minor dim must have unit stride"
        raise Invalid(problem, prefix=False)


def _verify_load(op: Operation) -> None:
    _verify_rows(op.operands[0].type, "source")


def _verify_store(op: Operation) -> None:
    _verify_rows(op.operands[1].type, "destination")
    if cast(DialectType, op.operands[0].type).operand != "COp":
        problem = "expected the operand matrix being stored to have 'COp' operand type"
        raise Invalid(problem, prefix=False)


def _verify_compute(op: Operation) -> None:
    a, b, c = [cast(DialectType, each.type) for each in op.operands]
    if (a.operand, b.operand, c.operand) != _ROLES:
        raise Invalid("operands must be in the order AOp, BOp, COp", prefix=False)
    if a.shape[1] != b.shape[0] or c.shape != (a.shape[0], b.shape[1]):
        raise Invalid("operand shapes do not satisfy matmul constraints", prefix=False)


def extend(code: DialectExtension) -> None:
    kinds = {
        "shape": parameters.array_of(parameters.INTEGER),
        "elementType": parameters.TYPE,
        "operand": parameters.STRING,
    }
    code.type("mma_matrix", parameters=kinds, parse=_parse, print=_print, verify=_verify)
    code.predicate("MMAMatrixType", _is_matrix)
    code.predicate("getElementType", _element_type)
    code.op("subgroup_mma_load_matrix", verify_types=_verify_load)
    code.op("subgroup_mma_store_matrix", verify_types=_verify_store)
    code.op("subgroup_mma_compute", verify_types=_verify_compute)

"""The `complex` dialect: what its table leaves to code."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from ..attributes.builtin import ArrayAttr, FloatAttr, IntegerAttr
from ..attributes.types import ComplexType, FloatType, IntegerType, bit_width
from ..declare import parameters
from ..declare.extension import DialectExtension
from ..errors import Invalid

if TYPE_CHECKING:
    from ..attributes.base import Type
    from ..core import Operation
    from ..declare.parametric import Values
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("complex")


def _parse_number(parser: Parser) -> Values:
    parser.expect("<")
    parser.expect(":")
    start, element = parser.position(), parser.type()
    if not isinstance(element, FloatType):
        parser.fail("element type of the complex attribute must be float like type.", start)
    real = parameters.floating(element).parse(parser)
    parser.expect(",")
    imag = parameters.floating(element).parse(parser)
    parser.expect(">")
    return {"real": real, "imag": imag, "type": ComplexType.get(element)}


def _print_number(printer: Printer, values: Values) -> None:
    element = values["type"].element_type
    real, imag = [parameters.floating(element).spell(printer, values[x]) for x in ("real", "imag")]
    printer.write(f"<:{printer.type(element)} {real}, {imag}>")


def _verify_number(values: Values) -> None:
    if not isinstance(values["type"], ComplexType):
        raise ValueError("complex attribute must be a complex type.")
    if not isinstance(values["type"].element_type, FloatType):
        raise ValueError("element type of the complex attribute must be float like type.")


def _verify_constant(op: Operation) -> None:
    parts = cast(ArrayAttr, op.get_attribute("value")).elements
    if len(parts) != 2:
        raise Invalid(
            "requires 'value' to be a complex constant, represented as array of two values"
        )
    types = [each.type for each in parts if isinstance(each, (FloatAttr, IntegerAttr))]
    if len(types) != 2:
        raise Invalid("requires attribute's elements to be float or integer attributes")
    element = cast(ComplexType, op.result.type).element_type
    if types != [element, element]:
        raise Invalid(
            f"requires attribute's element types ('{types[0]}', '{types[1]}') to match the "
            f"element type of the op's return type ('{element}')"
        )


def _width(type: Type, what: str) -> int:
    if isinstance(type, ComplexType):
        return 2 * bit_width(type.element_type)
    if not isinstance(type, (IntegerType, FloatType)):
        raise Invalid(f"{what} must be int/float/complex")
    return type.width


def _verify_bitcast(op: Operation) -> None:
    source, target = op.operands[0].type, op.result.type
    if source is target:
        return
    widths = {_width(source, "operand"), _width(target, "result")}
    if isinstance(source, ComplexType) == isinstance(target, ComplexType):
        raise Invalid("requires that either input or output has a complex type")
    if len(widths) > 1:
        raise Invalid("casting bitwidths do not match")


CODE.attribute("number", parse=_parse_number, print=_print_number, verify=_verify_number)
CODE.op("constant", result_names=["cst"], verify_types=_verify_constant)
CODE.op("bitcast", verify_types=_verify_bitcast)

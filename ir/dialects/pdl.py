"""The `pdl` dialect: what its table leaves to code."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, TypeGuard, cast

from ..attributes.base import Type
from ..attributes.builtin import ArrayAttr, StringAttr
from ..attributes.dialect import DialectType, is_declared_as
from ..declare.constraints import exactly
from ..declare.definition import Directive
from ..declare.extension import DialectExtension
from ..errors import Invalid
from .shared import plain_type, types_of

if TYPE_CHECKING:
    from ..core import Operation
    from ..declare.parametric import Values
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("pdl")

VALUE: Final = plain_type("pdl", "value")
VALUES: Final = plain_type("pdl", "range<value>")

_ELEMENTS: Final = ("attribute", "operation", "type", "value")
_RANGES: Final = {
    "range of PDL handle to an `mlir::Type` values": "type",
    "range of PDL handle for an `mlir::Value` values": "value",
    "range of PDL handle to an `mlir::Operation *` values": "operation",
}


def element_of(type: Type) -> Type:
    """What a range holds; any other type is its own."""
    return cast(DialectType, type).element_type if is_declared_as("!pdl.range", type) else type


def range_of(type: Type) -> Type | None:
    return plain_type("pdl", f"range<{type.parts[0]}>") if _is_element(type) else None


def _is_element(type: Type) -> TypeGuard[DialectType]:
    return any(is_declared_as(f"!pdl.{each}", type) for each in _ELEMENTS)


def _parse_range(parser: Parser) -> Values:
    parser.expect("<")
    start, word = parser.position(), parser.keyword()
    if word not in _ELEMENTS:
        nested = "element of pdl.range cannot be another range"
        parser.fail(nested if word == "range" else f"invalid 'pdl' type: `{word}'", start)
    parser.expect(">")
    return {"elementType": DialectType.get("pdl", word)}


def _print_range(printer: Printer, values: Values) -> None:
    printer.write(f"<{values['elementType'].mnemonic}>")


def _parse_named(parser: Parser, state: OpState, values: str, names: str) -> None:
    uses = state.operands[values] = []

    def item() -> StringAttr:
        name = StringAttr.get(parser.string())
        parser.expect("=")
        uses.append(parser.operand())
        return name

    state.attributes[names] = ArrayAttr.get(
        parser.enclosed("{", item, "}") if parser.at("{") else []
    )


def _print_named(printer: Printer, op: Operation, values: str, names: str) -> None:
    pairs = zip(
        cast(ArrayAttr, op.attributes[names]).elements, op.operand_group(values), strict=True
    )
    items = [f"{printer.attribute(name)} = {printer.value(value)}" for name, value in pairs]
    printer.write(f" {{{', '.join(items)}}}" if items else "")


def verify_named(op: Operation, values: str, names: str) -> None:
    counts = len(cast(ArrayAttr, op.attributes[names]).elements), len(op.operand_range(values))
    if counts[0] != counts[1]:
        raise Invalid(
            "expected the same number of attribute values and attribute names, "
            f"got {counts[0]} names and {counts[1]} values"
        )


NAMED_ATTRIBUTES: Final = Directive(_parse_named, _print_named)


def _parse_range_type(parser: Parser, state: OpState, arguments: str, result: str) -> None:
    if types := state.types.get(arguments):
        found = range_of(element_of(types[0]))
        state.types[result] = [found or parser.fail(f"expected pdl type, but got '{types[0]}'")]
    else:
        parser.expect(":")
        state.types[result] = [parser.type()]


def _print_range_type(printer: Printer, op: Operation, arguments: str, result: str) -> None:
    printer.write("" if op.operands else ": " + printer.types(op.results))


def _parse_results_type(parser: Parser, state: OpState, index: str, result: str) -> None:
    if index in state.attributes:
        parser.expect("->")
    state.types[result] = [parser.type() if index in state.attributes else VALUES]


def _print_results_type(printer: Printer, op: Operation, index: str, result: str) -> None:
    printer.write("" if op.get_attribute(index) is None else " -> " + printer.types(op.results))


def verify_range(op: Operation) -> None:
    element = element_of(op.result.type)
    for found in map(element_of, types_of(op.operands)):
        if found is not element:
            raise Invalid(f"expected operand to have element type '{element}', but got '{found}'")


def _is_in(op: Operation, name: str) -> bool:
    return op.parent_op is not None and op.parent_op.name == name


def _binds(op: Operation) -> bool:
    """Whether a user ties its result to the match. One that picks a result must be tied itself."""
    waiting = [op]
    while waiting:
        for user in waiting.pop().result.users:
            if user.name not in ("pdl.result", "pdl.results"):
                return True
            waiting.append(user)
    return False


def _verify_bound(op: Operation) -> None:
    is_constant = any(op.get_attribute(x) for x in ("value", "constantType", "constantTypes"))
    if _is_in(op, "pdl.pattern") and not is_constant and not _binds(op):
        raise Invalid(
            "expected a bindable user when defined in the matcher body of a `pdl.pattern`"
        )


def _verify_attribute(op: Operation) -> None:
    if op.get_attribute("value") is None and _is_in(op, "pdl.rewrite"):
        raise Invalid("expected constant value when specified within a `pdl.rewrite`")
    if op.get_attribute("value") is not None and op.operands:
        raise Invalid("expected only one of [`type`, `value`] to be set")


def _verify_operation(op: Operation) -> None:
    if op.get_attribute("opName") is None and _is_in(op, "pdl.rewrite"):
        raise Invalid("must have an operation name when nested within a `pdl.rewrite`")
    verify_named(op, "attributeValues", "attributeValueNames")


def _verify_constraint(op: Operation) -> None:
    if not op.operands:
        raise Invalid("expected at least one argument")
    if any(is_declared_as("!pdl.operation", each) for each in types_of(op.results)):
        raise Invalid("returning an operation from a constraint is not supported")


def _verify_native_rewrite(op: Operation) -> None:
    if not op.operands and not op.results:
        raise Invalid("expected at least one argument or result")


def _verify_replace(op: Operation) -> None:
    if op.operand_group("replOperation") and op.operand_group("replValues"):
        raise Invalid(
            "expected no replacement values to be provided when the replacement operation "
            "is present"
        )


def _verify_results(op: Operation) -> None:
    if op.get_attribute("index") is None and op.result.type is VALUE:
        raise Invalid(
            "expected `pdl.range<value>` result type when no index is specified, "
            f"but got: '{VALUE}'"
        )


def _verify_rewrite(op: Operation) -> None:
    is_inline, is_external = op.regions[0].entry is not None, op.get_attribute("name") is not None
    if is_inline and is_external:
        raise Invalid("expected rewrite region to be empty when rewrite is external")
    if not is_inline and not is_external:
        raise Invalid("expected rewrite region to be non-empty if external name is not specified")
    if is_inline and op.operand_group("externalArgs"):
        raise Invalid("expected no external arguments when the rewrite is specified inline")


def _verify_pattern(op: Operation) -> None:
    body = op.regions[0].blocks[0].operations
    if body[-1].name != "pdl.rewrite":
        note = (body[-1].location, "see terminator defined here")
        raise Invalid("expected body to terminate with `pdl.rewrite`", notes=[note])
    for inner in op.walk():
        if not inner.name.startswith("pdl."):
            note = (inner.location, "see non-`pdl` operation defined here")
            raise Invalid("expected only `pdl` operations within the pattern body", notes=[note])
    if all(each.name != "pdl.operation" for each in body):
        raise Invalid("the pattern must contain at least one `pdl.operation`")


for _summary, _element in _RANGES.items():
    CODE.constraint(_summary, exactly(_summary, plain_type("pdl", f"range<{_element}>")))
CODE.type("range", parse=_parse_range, print=_print_range)
CODE.predicate("PDLType", lambda type: _is_element(element_of(type)))
CODE.directive("OperationOpAttributes", NAMED_ATTRIBUTES)
CODE.directive("RangeType", Directive(_parse_range_type, _print_range_type))
CODE.directive("ResultsValueType", Directive(_parse_results_type, _print_results_type))
CODE.op("attribute", verify=_verify_attribute)
CODE.op("operation", verify=_verify_operation)
CODE.op("attribute operand operands operation type types", verify=_verify_bound)
CODE.op("apply_native_constraint", verify_types=_verify_constraint)
CODE.op("apply_native_rewrite", verify_types=_verify_native_rewrite)
CODE.op("range", verify_types=verify_range)
CODE.op("replace", verify_types=_verify_replace)
CODE.op("results", verify_types=_verify_results)
CODE.op("rewrite", verify=_verify_rewrite, default_dialect="pdl")
CODE.op("pattern", verify_regions=_verify_pattern, default_dialect="pdl")

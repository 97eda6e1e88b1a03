"""What `stablehlo`, `chlo` and `sdy` share: kinds of attributes, and pieces of syntax."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from ..attributes.base import Attribute, Type
from ..attributes.builtin import ArrayAttr
from ..attributes.dense import ElementsAttr
from ..attributes.dialect import declaration_of, is_declared_as
from ..attributes.types import (
    I1,
    I64,
    ComplexType,
    FloatType,
    FunctionType,
    TensorType,
    element_type_of,
)
from ..declare import parameters as P
from ..declare.constraints import Constraint, dense_array_attr, instance_of
from ..declare.dialect import Dialect
from ..declare.enums import Enum
from ..errors import Invalid
from ..inference import Inputs, Shape, ShapeRule, elements_agree, may_match

if TYPE_CHECKING:
    from ..core import Operation
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

TENSOR = instance_of("tensor", TensorType)
ELEMENTS = instance_of("constant vector/tensor attribute", ElementsAttr)
DIMS = dense_array_attr(I64)
FUNCTIONAL = "attr-dict `:` functional-type(operands, results)"
_INCOMPATIBLE = "requires compatible types for all operands and results"


def tensors(names: str) -> dict[str, Constraint]:
    return dict.fromkeys(names.split(), TENSOR)


def common_shape(shapes: Sequence[Shape]) -> Shape:
    """The one shape that all have at run time, with each size that any of them knows."""
    if all(len(each) == len(shapes[0]) for each in shapes):
        common = [max(column) for column in zip(*shapes, strict=True)]
        if all(may_match(each, common) for each in shapes):
            return common
    raise Invalid(_INCOMPATIBLE)


def common_element(types: Sequence[Type]) -> Type:
    elements = [element_type_of(each) for each in types]
    if not elements:
        raise Invalid("expect at least one input")
    if not elements_agree(elements):
        raise Invalid(_INCOMPATIBLE)
    return elements[0]


def elementwise(element: Callable[[Type], Type] | None) -> ShapeRule:
    """The rule of operands of one type. `element` maps their element type to the result's."""

    def elements(inputs: Inputs) -> list[Type]:
        assert element is not None
        return [element(common_element(inputs.types))]

    return ShapeRule(
        lambda inputs: common_shape(inputs.ranked_shapes(inputs.types)),
        None if element is None else elements,
        encoding_of=0,
    )


def complex_of(element: Type) -> Type:
    if not isinstance(element, FloatType):
        raise Invalid(f"needs floating-point operands, but got '{element}'")
    return ComplexType.get(element)


SAME_TYPE = elementwise(lambda element: element)
PREDICATE = elementwise(lambda element: I1)


def integers(parser: Parser) -> tuple[int, ...]:
    return tuple(parser.enclosed("[", parser.integer, "]"))


def bracketed(items: Any) -> str:
    return f"[{', '.join(map(str, items))}]"


NUMBERS = P.Parameter(
    "a sequence of integers",
    lambda items: isinstance(items, (list, tuple)) and all(isinstance(x, int) for x in items),
    integers,
    lambda printer, items: bracketed(items),
    convert=tuple,
)


def record(dialect: Dialect, mnemonic: str, lists: str = "", **others: P.Parameter) -> Constraint:
    """Declare `#dialect.mnemonic<a = [1], b = 2>`. Those in `lists` are left out when empty."""
    fields = {**dict.fromkeys(lists.split(), NUMBERS.optional(())), **others}

    def parse(parser: Parser) -> dict[str, Any]:
        values: dict[str, Any] = {}
        parser.expect("<")
        while not parser.at(">") and (not values or (parser.accept(",") and not parser.at(">"))):
            start, name = parser.position(), parser.keyword()
            if name in values or name not in fields:
                parser.fail(f"duplicate or unknown struct parameter name: {name}", start)
            parser.expect("=")
            values[name] = fields[name].parse(parser)
        parser.expect(">")
        return values

    def print(printer: Printer, values: dict[str, Any]) -> None:
        shown = [x for x, kind in fields.items() if values[x] != kind.default]
        pairs = [f"{name} = {fields[name].spell(printer, values[name])}" for name in shown]
        printer.write(f"<{', '.join(pairs)}>")

    dialect.attribute(mnemonic, parameters=fields, parse=parse, print=print)
    constraint = P.declared(f"#{dialect.name}.{mnemonic}")
    constraint.convert = partial(from_fields, f"#{dialect.name}.{mnemonic}")
    return constraint


def from_fields(name: str, fields: Mapping[str, Any]) -> Attribute:
    """The attribute so named, such as `#stablehlo.gather`, with these parameters."""
    made: Attribute = declaration_of(name).get(**fields)
    return made


def keyword(dialect: Dialect, mnemonic: str, cases: str) -> Constraint:
    """Declare `#dialect<mnemonic CASE>`, which custom syntax writes as `CASE`."""
    name = f"#{dialect.name}.{mnemonic}"
    kind = Enum(name, {word: number for number, word in enumerate(cases.split())}).parameter
    dialect.attribute(
        mnemonic,
        parameters={"value": kind},
        parse=lambda parser: {"value": kind.parse(parser)},
        print=lambda printer, values: printer.write(" " + values["value"]),
    )

    def parse(parser: Parser) -> Attribute:
        if parser.at("#"):
            return parser.attribute()
        made: Attribute = declaration_of(name).get(value=kind.parse(parser))
        return made

    return Constraint(
        name,
        lambda each: is_declared_as(name, each),
        parse=parse,
        spell=lambda printer, each: each.parameters["value"],
    )


def comparison(dialect: Dialect) -> tuple[Constraint, Constraint]:
    """Declare the direction and the type of a comparison."""
    return (
        keyword(dialect, "comparison_direction", "EQ NE GE GT LE LT"),
        keyword(dialect, "comparison_type", "NOTYPE FLOAT TOTALORDER SIGNED UNSIGNED"),
    )


def precisions(dialect: Dialect) -> Constraint:
    """Declare a precision, and return the constraint of a list such as `[HIGH, HIGH]`."""
    one = P.of(keyword(dialect, "precision", "DEFAULT HIGH HIGHEST"))
    return Constraint(
        "Precision Config attribute",
        lambda each: isinstance(each, ArrayAttr) and all(map(one.accepts, each.elements)),
        parse=lambda parser: ArrayAttr.get(parser.enclosed("[", lambda: one.parse(parser), "]")),
        spell=lambda printer, each: bracketed([one.spell(printer, x) for x in each.elements]),
    )


def set_signature(state: OpState, type: FunctionType) -> None:
    state.types["operands"], state.types["results"] = list(type.inputs), list(type.results)


def parse_constant(parser: Parser, state: OpState) -> None:
    if parser.accept("("):  # the form for a result whose type is not the value's
        parser.expect(")")
        if parser.accept("<"):
            parser.attr_dict(state)
            parser.expect(">")
        parser.attr_dict(state)
        parser.expect(":")
        set_signature(state, parser.function_type())
        return
    parser.attr_dict(state)
    start, value = parser.position(), parser.attribute()
    if not isinstance(value, ElementsAttr):
        parser.fail("invalid kind of attribute specified", start)
    state.attributes["value"], state.types["output"] = value, [value.type]


def print_constant(printer: Printer, op: Operation) -> None:
    value, others = op.attributes["value"], printer.attr_dict(op, ["value"])
    text, type = printer.attribute(value), op.results[0].type
    if isinstance(value, ElementsAttr) and value.type is type:
        printer.write(f"{others} {text}")
    else:
        printer.write(f"() <{{value = {text}}}>{others} : () -> {printer.type(type)}")


def verify_returns(op: Operation) -> None:
    """Each region must return as many values as there are results."""
    for region in op._regions:
        last = None if region._first is None else region._first._last
        if last is not None and len(last._operands) != len(op._results):
            raise Invalid(
                f"has {len(op.results)} results, but a region returns {len(last.operands)} values"
            )

"""What `stablehlo`, `chlo` and `sdy` share: kinds of attributes, and pieces of syntax."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..attributes.base import Attribute
from ..attributes.builtin import ArrayAttr
from ..attributes.dense import ElementsAttr
from ..attributes.dialect import declaration_of, is_declared_as
from ..attributes.types import I64, FunctionType, TensorType
from ..declare import parameters as P
from ..declare.constraints import Constraint, dense_array_attr, instance_of
from ..declare.dialect import Dialect
from ..declare.enums import Enum
from ..errors import Invalid

if TYPE_CHECKING:
    from ..core import Operation
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

TENSOR = instance_of("tensor", TensorType)
ELEMENTS = instance_of("constant vector/tensor attribute", ElementsAttr)
DIMS = dense_array_attr(I64)
FUNCTIONAL = "attr-dict `:` functional-type(operands, results)"


def tensors(names: str) -> dict[str, Constraint]:
    return dict.fromkeys(names.split(), TENSOR)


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
    return P.declared(f"#{dialect.name}.{mnemonic}")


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

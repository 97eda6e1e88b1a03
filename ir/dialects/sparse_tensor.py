"""The `sparse_tensor` dialect: encodings, and the ranges of levels that iterators cover."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING, Final, NoReturn

from ..attributes.affine import AffineExpr, AffineMapAttr
from ..attributes.base import Attribute, Type
from ..attributes.builtin import IntegerAttr
from ..attributes.dialect import declaration_of, is_declared_as
from ..attributes.types import DYNAMIC, INDEX, spell_size
from ..declare import parameters
from ..declare.definition import Directive
from ..declare.extension import DialectExtension
from ..errors import Invalid
from ..text.affine_parser import AffineParser
from ..text.op_state import OpState
from .shapes import number

if TYPE_CHECKING:
    from ..core import Operation
    from ..declare.parametric import Values
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("sparse_tensor")

_FORMATS: Final = ("dense", "batch", "compressed", "loose_compressed", "singleton", "structured")
_PROPERTIES: Final = ("nonunique", "nonordered", "soa")
_WIDTHS: Final = ("posWidth", "crdWidth")
_VALUES: Final = ("explicitVal", "implicitVal")
_SLICE: Final = ("offset", "size", "stride")


def _parse_slice(parser: Parser) -> Values:
    start = parser.position()
    sizes = parser.enclosed("(", lambda: DYNAMIC if parser.accept("?") else parser.integer(), ")")
    if len(sizes) != 3 or any(DYNAMIC != x < low for x, low in zip(sizes, (0, 1, 1), strict=True)):
        parser.fail("expected an offset, a positive size and a positive stride", start)
    return dict(zip(_SLICE, sizes, strict=True))


def _print_slice(printer: Printer, values: Values) -> None:
    printer.write(f"({', '.join([spell_size(values[name]) for name in _SLICE])})")


def _level_type(parser: Parser) -> str:
    """Read one such as `compressed(nonunique)`, and return its one spelling."""

    def word(choices: tuple[str, ...], what: str) -> str:
        return parser.optional_keyword(choices) or parser.fail(f"unknown level {what}")

    text = word(_FORMATS, "format")
    if text == "structured":
        start, sizes = parser.position(), parser.enclosed("[", parser.integer, "]")
        if len(sizes) != 2 or not 0 < sizes[0] <= sizes[1]:
            parser.fail("expected n <= m in n_out_of_m", start)
        text += f"[{sizes[0]}, {sizes[1]}]"
    if parser.at("("):
        given = parser.enclosed("(", lambda: word(_PROPERTIES, "property"), ")")
        text += f"({', '.join([each for each in _PROPERTIES if each in given])})" if given else ""
    return text


def _parse_map(parser: Parser) -> Values:
    """`[symbols] {levels} (dimension = expr : slice, ...) -> (level = expr : type, ...)`.

    What is said of the dimensions in terms of the levels follows from the rest, and is not kept.
    """

    def no_operand(is_symbol: bool) -> NoReturn:
        parser.fail("expected affine expression")

    affine, slices, dimensions = AffineParser(parser, no_operand), list[Attribute](), count()

    def names(brackets: str, make: Callable[[int], AffineExpr]) -> int:
        numbers = count()
        if parser.at(brackets[0]):
            parser.enclosed(brackets[0], lambda: affine.declare(make(next(numbers))), brackets[1])
        return next(numbers)

    def dimension() -> None:
        affine.declare(AffineExpr.dim(next(dimensions)))
        if parser.accept("="):
            affine.expression()
        if parser.accept(":"):
            slices.append(parameters.of(parameters.declared("#sparse_tensor.slice")).parse(parser))

    def level() -> tuple[AffineExpr, str]:
        if named:
            parser.keyword()
            parser.expect("=")
        expression = affine.expression()
        parser.expect(":")
        return expression, _level_type(parser)

    symbols = names("[]", AffineExpr.symbol)
    named = names("{}", AffineExpr.dim)
    rank = len(parser.enclosed("(", dimension, ")"))
    parser.expect("->")
    start, levels = parser.position(), parser.enclosed("(", level, ")")
    if not levels or named not in (0, len(levels)) or len(slices) not in (0, rank):
        parser.fail(
            "expected levels: as many as are named, with a slice for all dimensions or none", start
        )
    return {
        "dimToLvl": AffineMapAttr.get(rank, symbols, [expression for expression, _ in levels]),
        "lvlTypes": tuple([type for _, type in levels]),
        "dimSlices": tuple(slices),
    }


def _parse_encoding(parser: Parser) -> Values:
    values: Values = {}
    parser.expect("<")
    parser.expect("{")
    while not parser.at("}"):
        start, key = parser.position(), parser.keyword()
        parser.expect("=")
        if key == "map":
            values |= _parse_map(parser)
        elif key in _WIDTHS:
            width = parser.attribute()
            if not isinstance(width, IntegerAttr) or width.value not in (0, 8, 16, 32, 64):
                parser.fail(f"unexpected bitwidth for '{key}': {width}", start)
            values[key] = width.value
        elif key in _VALUES:
            values[key] = parser.attribute()
        else:
            parser.fail(f"unexpected key: {key}", start)
        if not parser.accept(","):
            break
    parser.expect("}")
    parser.expect(">")
    return values


def _print_encoding(printer: Printer, values: Values) -> None:
    order, slices = values["dimToLvl"], values["dimSlices"]
    symbols = f"[{', '.join([f's{n}' for n in range(order.symbols)])}]" if order.symbols else ""
    dimensions = [
        f"d{n}" + (" : " + printer.attribute(slices[n]) if slices else "")
        for n in range(order.dims)
    ]
    levels = [f"{x} : {type}" for x, type in zip(order.results, values["lvlTypes"], strict=True)]
    items = [f"map = {symbols}({', '.join(dimensions)}) -> ({', '.join(levels)})"]
    items += [f"{key} = {values[key]}" for key in _WIDTHS if values[key]]
    items += [f"{key} = {printer.attribute(values[key])}" for key in _VALUES if values[key]]
    printer.write(f"<{{ {', '.join(items)} }}>")


def _parse_specifier(parser: Parser) -> Values:
    """Only the formats of the levels, and slices, tell one storage specifier from another."""
    parser.expect("<")
    given = parameters.of(parameters.declared("#sparse_tensor.encoding")).parse(parser)
    parser.expect(">")
    formats = tuple([each.partition("(")[0] for each in given.lvl_types])
    values: Values = {"lvlTypes": formats, "dimSlices": given.dim_slices}
    values["dimToLvl"] = AffineMapAttr.identity(len(formats))
    return {"encoding": declaration_of("#sparse_tensor.encoding").get(**values)}


def _print_specifier(printer: Printer, values: Values) -> None:
    printer.write(f"<{printer.attribute(values['encoding'])}>")


def _parse_levels(parser: Parser, holder: OpState | Values, *names: str) -> None:
    """`1` or `1 to 3`, in an operation or in a type."""
    start, low = parser.position(), parser.integer()
    high = parser.integer() if parser.accept("to") else low + 1
    if not 0 <= low < high:
        parser.fail("expect larger level upper bound than lower bound", start)
    for name, level in zip(names, (low, high), strict=True):
        if isinstance(holder, OpState):
            holder.attributes[name] = IntegerAttr.get(level, INDEX)
        else:
            holder[name] = level


def _print_levels(printer: Printer, holder: Operation | Values, *names: str) -> None:
    low, high = [holder[x] if isinstance(holder, dict) else number(holder, x) for x in names]
    printer.write(str(low) if high == low + 1 else f"{low} to {high}")


def _verify_levels(op: Operation) -> None:
    if not 0 <= number(op, "loLvl") < number(op, "hiLvl"):
        raise Invalid("expected smaller level low than level high")


def _encoding_of(type: Type) -> Attribute | None:
    found = getattr(type, "encoding", None)
    return found if is_declared_as("#sparse_tensor.encoding", found) else None


CODE.parameter("Level", parameters.INTEGER)
CODE.parameter("LevelType", parameters.STRING)
CODE.attribute("slice", parse=_parse_slice, print=_print_slice)
CODE.attribute(
    "encoding",
    parameters={
        **dict.fromkeys(_WIDTHS, parameters.INTEGER.optional(0)),
        **dict.fromkeys((*_VALUES, "lvlToDim"), parameters.ATTRIBUTE.optional()),
    },
    parse=_parse_encoding,
    print=_print_encoding,
    alias="sparse",
)
CODE.type("storage_specifier", parse=_parse_specifier, print=_print_specifier)
CODE.directive("LevelRange", Directive(_parse_levels, _print_levels))
CODE.predicate("getSparseTensorEncoding", _encoding_of)
CODE.predicate("isSlice", lambda encoding: bool(getattr(encoding, "dim_slices", ())))
CODE.op("extract_iteration_space", verify_types=_verify_levels)

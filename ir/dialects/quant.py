"""The `quant` dialect's types: integers that stand for real numbers.

`scales` and `zeroPoints` are flat. `scaleShape` is empty for a single scale, and `blockSizes`
pairs each quantized dimension with the size of its blocks, or with 0 for a scale per index.
"""

from __future__ import annotations

import re
from math import prod
from typing import TYPE_CHECKING, Final

from ..attributes.base import Type
from ..attributes.builtin import FloatAttr
from ..attributes.dialect import DialectType
from ..attributes.types import FloatType, IntegerType
from ..declare.extension import DialectExtension
from ..declare.parameters import BOOL, FLOAT, INTEGER, TYPE, array_of, floating
from ..limits import MAX_NESTING

if TYPE_CHECKING:
    from ..declare.parametric import Values
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("quant")

_STORAGE: Final = {
    "storageType": TYPE,
    "isSigned": BOOL,
    "storageTypeMin": INTEGER,
    "storageTypeMax": INTEGER,
}
_SCALES: Final = {
    "scales": array_of(FLOAT),
    "zeroPoints": array_of(INTEGER),
    "scaleShape": array_of(INTEGER).optional(),
    "blockSizes": array_of(array_of(INTEGER)).optional(),
}


def is_quantized(type: Type) -> bool:
    return isinstance(type, DialectType) and type.dialect == "quant"


def storage_of(type: Type) -> Type:
    """The integer type that a quantized type is stored as; any other type is its own."""
    return getattr(type, "storage_type", type) if is_quantized(type) else type


def _limits(values: Values) -> tuple[int, int]:
    count = 1 << values["storageType"].width
    return (-count // 2, count // 2 - 1) if values["isSigned"] else (0, count - 1)


def _parse_storage(parser: Parser) -> Values:
    parser.expect("<")
    start, found = parser.position(), re.fullmatch(r"(s?i|ui?)([0-9]{1,8})", parser.keyword())
    if found is None:
        parser.fail("illegal storage type prefix", start)
    if not 0 < int(found[2]) <= 32:
        parser.fail(f"illegal storage type size: {found[2]}", start)
    type = IntegerType.get(int(found[2]), found[1][:-1])
    values: Values = {"storageType": type, "isSigned": found[1][0] != "u"}
    low, high = _limits(values)
    if parser.accept("<"):
        low = parser.integer()
        parser.expect(":")
        high = parser.integer()
        parser.expect(">")
    return values | {"storageTypeMin": low, "storageTypeMax": high}


def _print_storage(printer: Printer, values: Values) -> None:
    bounds, expressed = (
        (values["storageTypeMin"], values["storageTypeMax"]),
        values["expressedType"],
    )
    printer.write(f"<{'i' if values['isSigned'] else 'u'}{values['storageType'].width}")
    printer.write("" if bounds == _limits(values) else f"<{bounds[0]}:{bounds[1]}>")
    printer.write("" if expressed is None else ":" + printer.type(expressed))


def _verify_storage(values: Values) -> None:
    if not isinstance(values["storageType"], IntegerType):
        raise ValueError("storage type must be integral")
    low, high = values["storageTypeMin"], values["storageTypeMax"]
    if not _limits(values)[0] <= low < high <= _limits(values)[1]:
        raise ValueError(f"illegal storage min and storage max: ({low}:{high})")
    if not isinstance(values["expressedType"], FloatType | None):
        raise ValueError("expressed type must be floating point")


def _parse_any(parser: Parser) -> Values:
    values = _parse_storage(parser) | {
        "expressedType": parser.type() if parser.accept(":") else None
    }
    parser.expect(">")
    return values


def _print_any(printer: Printer, values: Values) -> None:
    _print_storage(printer, values)
    printer.write(">")


def _parse_block(parser: Parser) -> tuple[int, int]:
    dimension = parser.integer()
    parser.expect(":")
    start, size = parser.position(), parser.integer()
    return (dimension, size) if size > 0 else parser.fail(f"illegal block size: {size}", start)


def _parse_scales(parser: Parser, pairs: list[tuple[float, int]], depth: int) -> tuple[int, ...]:
    """Read `scale:zero`, or lists of them in braces, into `pairs`, and return their shape."""
    if not depth or not parser.at("{"):
        pairs.append((FLOAT.parse(parser), parser.integer() if parser.accept(":") else 0))
        return ()
    shapes = parser.enclosed("{", lambda: _parse_scales(parser, pairs, depth - 1), "}")
    if len(set(shapes)) != 1:
        parser.fail("tensor literal is invalid; ranks are not consistent between elements")
    return (len(shapes), *shapes[0])


def _parse_uniform(parser: Parser) -> Values:
    values = _parse_storage(parser)
    parser.expect(":")
    expressed = values["expressedType"] = parser.type()
    blocks, depth = list[tuple[int, int]](), 0
    if parser.accept(":"):
        if parser.at("{"):
            blocks, depth = parser.enclosed("{", lambda: _parse_block(parser), "}"), MAX_NESTING
        else:
            blocks, depth = [(parser.integer(), 0)], 1
    parser.expect(",")
    pairs: list[tuple[float, int]] = []
    start, shape = parser.position(), _parse_scales(parser, pairs, depth)
    if depth and not shape:
        parser.fail("expected '{'", start)
    parser.expect(">")
    scales = [scale for scale, _ in pairs]
    if depth > 1 and isinstance(expressed, FloatType):  # those of blocks are stored in that type
        scales = [FloatAttr.get(each, expressed).value for each in scales]
    return values | {
        "scales": tuple(scales),
        "zeroPoints": tuple([zero for _, zero in pairs]),
        "scaleShape": shape,
        "blockSizes": tuple(blocks),
    }


def _print_uniform(printer: Printer, values: Values) -> None:
    _print_storage(printer, values)
    blocks, shape = values["blockSizes"], values["scaleShape"]
    is_per_axis = len(blocks) == 1 and not blocks[0][1]
    if is_per_axis:
        printer.write(f":{blocks[0][0]}")
    elif shape:
        printer.write(f":{{{', '.join([f'{dimension}:{size}' for dimension, size in blocks])}}}")
    kind = floating(values["expressedType"]) if shape and not is_per_axis else FLOAT
    items = [
        kind.spell(printer, scale) + (f":{zero}" if zero else "")
        for scale, zero in zip(values["scales"], values["zeroPoints"], strict=True)
    ]
    comma = "," if is_per_axis else ", "
    for size in reversed(shape):
        items = [f"{{{comma.join(items[i : i + size])}}}" for i in range(0, len(items), size)]
    printer.write(f", {items[0]}>")


def _verify_uniform(values: Values) -> None:
    _verify_storage(values)
    counts = len(values["scales"]), len(values["zeroPoints"])
    if set(counts) != {prod(values["scaleShape"])} or not counts[0]:
        raise ValueError(f"illegal number of scales and zeroPoints: {counts[0]}, {counts[1]}")
    for scale in values["scales"]:
        if not 0 < FloatAttr.get(scale, values["expressedType"]).value < float("inf"):
            raise ValueError(f"scale {scale} out of expressed type range")
    for dimension, _ in values["blockSizes"]:
        if dimension < 0:
            raise ValueError(f"illegal quantized dimension: {dimension}")


def _verify_calibrated(values: Values) -> None:
    if not isinstance(values["expressedType"], FloatType):
        raise ValueError("expecting float expressed type")
    if values["max"] <= values["min"]:
        raise ValueError(f"illegal min and max: ({values['min']:e}:{values['max']:e})")


CODE.predicate("QuantizedType", is_quantized)
CODE.type(
    "any",
    parameters={**_STORAGE, "expressedType": TYPE.optional()},
    parse=_parse_any,
    print=_print_any,
    verify=_verify_storage,
)
CODE.type(
    "uniform",
    parameters={**_STORAGE, "expressedType": TYPE, **_SCALES},
    parse=_parse_uniform,
    print=_print_uniform,
    verify=_verify_uniform,
)
CODE.type(
    "calibrated",
    parameters={"expressedType": TYPE, "min": FLOAT, "max": FLOAT},
    syntax="`<` $expressedType `<` $min `` `:` `` $max `>` `>`",
    verify=_verify_calibrated,
)

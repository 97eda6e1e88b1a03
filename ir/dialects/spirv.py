"""The `spirv` dialect's pointers and arrays, and the attributes that describe a target."""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING

from ..declare import parameters
from ..declare.extension import DialectExtension
from .common import booleans_like

if TYPE_CHECKING:
    from ..declare.parametric import Values
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("spirv")


def _parse_target(parser: Parser) -> Values:
    """`<versions, api=Vulkan, vendor:type:id, limits>`, where the middle two may be absent."""
    values: Values = {}
    parser.expect("<")
    values["triple"] = parser.attribute()
    parser.expect(",")
    if parser.accept("api"):
        parser.expect("=")
        values["api"] = parser.keyword()
        parser.expect(",")
    if vendor := parser.optional_keyword():
        values["vendor"] = vendor
        if parser.accept(":"):
            values["deviceType"] = parser.keyword()
            if parser.accept(":"):
                values["deviceId"] = parser.integer()
        parser.expect(",")
    values["limits"] = parser.attribute()
    parser.expect(">")
    return values


def _print_target(printer: Printer, values: Values) -> None:
    items = [printer.attribute(values["triple"])]
    if values["api"] != "Unknown":
        items.append(f"api={values['api']}")
    device = [str(values[name]) for name in ("vendor", "deviceType", "deviceId")]
    if known := list(takewhile(lambda part: part not in ("Unknown", "None"), device)):
        items.append(":".join(known))
    printer.write(f"<{', '.join(items)}, {printer.attribute(values['limits'])}>")


def _parse_array(parser: Parser) -> Values:
    parser.expect("<")
    start, sizes = parser.position(), parser.dimensions()
    if len(sizes) != 1 or sizes[0] < 1:
        parser.fail("expected single integer greater than 0 for array element count", start)
    return {"elementCount": sizes[0]} | _parse_elements(parser)


def _parse_runtime_array(parser: Parser) -> Values:
    parser.expect("<")
    return _parse_elements(parser)


def _parse_elements(parser: Parser) -> Values:
    values: Values = {"elementType": parser.type()}
    if parser.accept(","):
        parser.expect("stride")
        parser.expect("=")
        values["stride"] = parser.integer()
    parser.expect(">")
    return values


def _print_array(printer: Printer, values: Values) -> None:
    count = f"{values['elementCount']} x " if "elementCount" in values else ""
    stride = f", stride={values['stride']}" if values["stride"] else ""
    printer.write(f"<{count}{printer.type(values['elementType'])}{stride}>")


_ELEMENTS = {"elementType": parameters.TYPE, "stride": parameters.INTEGER.optional(0)}
_WORD = parameters.KEYWORD.optional("Unknown")
_WORDS = parameters.array_of(parameters.KEYWORD)

CODE.type(
    "array",
    parameters={"elementCount": parameters.INTEGER, **_ELEMENTS},
    parse=_parse_array,
    print=_print_array,
)
CODE.type("rtarray", parameters=_ELEMENTS, parse=_parse_runtime_array, print=_print_array)
CODE.type(
    "ptr",
    parameters={"pointeeType": parameters.TYPE, "storageClass": parameters.KEYWORD},
    syntax="`<` $pointeeType `,` $storageClass `>`",
)
CODE.predicate("getPointeeType", lambda type: getattr(type, "pointee_type", None))
CODE.predicate("getUnaryOpResultType", booleans_like)
CODE.attribute(
    "vce",
    parameters={"version": parameters.KEYWORD, "capabilities": _WORDS, "extensions": _WORDS},
    syntax="`<` $version `,` `[` $capabilities `]` `,` `[` $extensions `]` `>`",
)
CODE.attribute(
    "target_env",
    parameters={
        "triple": parameters.ATTRIBUTE,
        "api": _WORD,
        "vendor": _WORD,
        "deviceType": _WORD,
        "deviceId": parameters.INTEGER.optional(),
        "limits": parameters.ATTRIBUTE,
    },
    parse=_parse_target,
    print=_print_target,
)
CODE.attribute(
    "resource_limits",
    parameters={
        "max_compute_workgroup_size": parameters.ATTRIBUTE.optional(
            text="[128 : i32, 128 : i32, 64 : i32]"
        )
    },
)

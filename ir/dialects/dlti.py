"""The `dlti` dialect: data layouts and descriptions of targets, as lists of entries."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from ..attributes.base import Attribute, Type
from ..attributes.builtin import StringAttr
from ..attributes.dialect import DialectAttr, declaration_of, is_declared_as
from ..declare import parameters
from ..declare.extension import DialectExtension

if TYPE_CHECKING:
    from ..declare.parametric import Values
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("dlti")


def _key(parser: Parser) -> Attribute:
    found = StringAttr.get(parser.string()) if parser.at('"') else parser.optional_type()
    return found or parser.fail("expected a type or a quoted string")


def _entry(parser: Parser) -> Attribute:
    """`key = value`, or the same as a `#dlti.dl_entry`."""
    if parser.at("#"):
        start, found = parser.position(), parser.attribute()
        if not is_declared_as("#dlti.dl_entry", found):
            parser.fail("invalid kind of attribute specified", start)
        return found
    key = _key(parser)
    parser.expect("=")
    return cast(Attribute, declaration_of("#dlti.dl_entry").get(key=key, value=parser.attribute()))


def _parse_layout(parser: Parser) -> Values:
    return {"entries": tuple(parser.enclosed("<", lambda: _entry(parser), ">"))}


def _parse_entries(parser: Parser) -> Values:
    start, values = parser.position(), _parse_layout(parser)
    return values if values["entries"] else parser.fail("no DLTI entries provided", start)


def _print_entries(printer: Printer, values: Values) -> None:
    pairs = [" = ".join(map(printer.attribute, (x.key, x.value))) for x in values["entries"]]
    printer.write(f"<{', '.join(pairs)}>")


def _verify_keys(values: Values) -> None:
    seen: set[Attribute] = set()
    for entry in values["entries"]:
        if not is_declared_as("#dlti.dl_entry", entry):
            raise ValueError("contained invalid DLTI entry")
        if entry.key is StringAttr.get(""):
            raise ValueError("empty string as DLTI key is not allowed")
        if entry.key in seen:
            raise ValueError(f"repeated DLTI key: {entry.key}")
        seen.add(entry.key)


def _verify_device(values: Values) -> None:
    _verify_keys(values)
    if any(isinstance(each.key, Type) for each in values["entries"]):
        raise ValueError("type as DLTI key is not allowed")


def _verify_system(values: Values) -> None:
    _verify_device(values)
    for entry in values["entries"]:
        if not isinstance(entry.value, DialectAttr):
            raise ValueError(f"value associated with key {entry.key} is not a DLTI device spec")


CODE.parameter(
    "DataLayoutEntryKey",
    parameters.Parameter(
        "a type or a string",
        lambda key: isinstance(key, (Type, StringAttr)),
        _key,
        parameters.ATTRIBUTE.spell,
    ),
)
CODE.attribute("dl_entry", syntax="`<` $key `,` $value `>`")
for _name in ("dl_spec", "map"):
    CODE.attribute(_name, parse=_parse_layout, print=_print_entries, verify=_verify_keys)
for _name, _verify in (
    ("target_device_spec", _verify_device),
    ("target_system_spec", _verify_system),
):
    CODE.attribute(_name, parse=_parse_entries, print=_print_entries, verify=_verify)

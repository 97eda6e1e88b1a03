"""Functions, globals and aliases, and what refers to them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, cast

from ...attributes.base import Attribute, Type, quote_if_needed
from ...attributes.builtin import UNIT, ArrayAttr, DictAttr, IntegerAttr, StringAttr, SymbolRefAttr
from ...attributes.dialect import declaration_of
from ...attributes.types import I32, IntegerType
from ...declare.definition import Directive
from ...errors import Invalid
from ...traits import ISOLATED
from ...utf8 import encode
from ..signatures import (
    parse_signature,
    spell_signature,
    verify_entry_arguments,
    verify_signature_attributes,
)
from .attributes import keyword_attribute, keyword_of, parse_keyword
from .extension import CODE
from .types import field, function_type, is_compatible, is_compatible_outside, kind_of, results_of

if TYPE_CHECKING:
    from ...core import Operation
    from ...symbols import SymbolTable
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer


# The keywords of integer attributes, each at its number.
_WORDS = {
    "visibility_": ("", "hidden", "protected"),
    "unnamed_addr": ("", "local_unnamed_addr", "unnamed_addr"),
}
_IN_PREFIX = ("sym_name", "linkage", "visibility_", "unnamed_addr", "thread_local_", "comdat")
_IN_FUNCTION = (*_IN_PREFIX, "function_type", "arg_attrs", "res_attrs", "CConv", "vscale_range")
_IN_GLOBAL = (*_IN_PREFIX, "global_type", "constant", "value")
_IN_ALIAS = (*_IN_PREFIX[:-1], "alias_type")
_ADDRESSABLE = ("llvm.mlir.global", "llvm.func", "llvm.mlir.alias", "llvm.mlir.ifunc")


def _word(name: str, found: Attribute | None) -> str:
    return _WORDS[name][found.value] if isinstance(found, IntegerAttr) else ""


def _parse_prefix(parser: Parser, state: OpState, what: str) -> None:
    """Read the keywords and the name of a `func`, `global` or `alias`."""
    start, words = parser.position(), []
    while word := parser.optional_keyword():
        words.append(word)
    attributes = _meaning(tuple(words), what)
    if attributes is None:
        parser.fail("expected valid '@'-identifier for symbol name", start)
    state.attributes.update(attributes, sym_name=StringAttr.get(parser.symbol_name()))


@lru_cache(maxsize=256)
def _meaning(words: tuple[str, ...], what: str) -> dict[str, Attribute] | None:
    """The attributes that keywords stand for; `None` if one is unknown or out of order."""
    left = [*words, ""]
    found: dict[str, Attribute] = {}

    def take_enum(name: str, mnemonic: str, default: str) -> None:
        is_there = keyword_attribute(mnemonic, left[0]) is not None
        found[name] = cast(
            Attribute, keyword_attribute(mnemonic, left.pop(0) if is_there else default)
        )

    def take_number(name: str) -> None:
        found[name] = IntegerAttr.get(
            _WORDS[name].index(left.pop(0)) if left[0] in _WORDS[name][1:] else 0
        )

    def take_flag(name: str) -> None:
        if left[0] == name.rstrip("_"):
            found[name] = UNIT
            del left[0]

    take_enum("linkage", "linkage", "external")
    take_number("visibility_")
    if what != "func":
        take_flag("thread_local_")
    take_number("unnamed_addr")
    if what == "func":
        take_enum("CConv", "cconv", "ccc")
    elif what == "global":
        take_flag("constant")
    return None if left[0] else found


@cache
def _keywords(visibility: Attribute | None, is_local: bool, address: Attribute | None) -> str:
    words = [
        _word("visibility_", visibility),
        "thread_local" * is_local,
        _word("unnamed_addr", address),
    ]
    return "".join([" " + each for each in words if each])


def _write_prefix(printer: Printer, op: Operation, linkage: str, last: str) -> None:
    """Write the keywords, which end with `last`, and then the name."""
    entries = op._signature.entries
    is_local, name = "thread_local_" in entries, quote_if_needed(op.symbol_name or "")
    words = _keywords(entries.get("visibility_"), is_local, entries.get("unnamed_addr"))
    printer.write(f"{linkage and ' '}{linkage}{words}{last and ' '}{last} @{name}")


def _parse_comdat(parser: Parser, state: OpState) -> None:
    if parser.accept("comdat"):
        parser.expect("(")
        state.attributes["comdat"] = parser.attribute()
        parser.expect(")")


def _write_comdat(printer: Printer, op: Operation) -> None:
    comdat = op.get_attribute("comdat")
    if comdat is not None:
        printer.write(f" comdat({printer.attribute(comdat)})")


def _linkage(op: Operation) -> str:
    return keyword_of(op.get_attribute("linkage"))


def _type(op: Operation, name: str) -> Type:
    return cast(Type, op.get_attribute(name))


def _write_body(printer: Printer, op: Operation) -> None:
    if op.regions[0].entry is not None:
        printer.write(" ")
        printer.region(op.regions[0], entry_arguments=False)


def _parse_function(parser: Parser, state: OpState) -> None:
    _parse_prefix(parser, state, "func")
    start = parser.position()
    signature = parse_signature(parser, state, True)
    inputs, results = signature.inputs, signature.results
    if len(results) > 1:
        parser.fail(
            "failed to construct function type: expected zero or one function result", start
        )
    for types, what in ((inputs, "arguments"), (results, "results")):
        if not all(map(is_compatible, types)):
            problem = f"expected LLVM type for function {what}"
            parser.fail(f"failed to construct function type: {problem}", start)
    result = results[0] if results else None
    state.attributes["function_type"] = function_type(result, inputs, signature.is_variadic)
    if parser.accept("vscale_range"):
        start, bounds = parser.position(), parser.enclosed("(", parser.integer, ")")
        if len(bounds) != 2:
            parser.fail("expected the least and the greatest scale", start)
        least, most = [IntegerAttr.get(each, I32) for each in bounds]
        made = declaration_of("#llvm.vscale_range").get(minRange=least, maxRange=most)
        state.attributes["vscale_range"] = made
    _parse_comdat(parser, state)
    parser.attr_dict(state, keyword=True)
    if parser.at("{"):
        parser.region(state, "body", signature.arguments)


def _print_function(printer: Printer, op: Operation) -> None:
    linkage, convention = _linkage(op), keyword_of(op.get_attribute("CConv"))
    _write_prefix(
        printer, op, linkage * (linkage != "external"), convention * (convention != "ccc")
    )
    type = _type(op, "function_type")
    inputs, is_variadic = field(type, "params"), field(type, "varArg")
    printer.write(spell_signature(printer, op, inputs, results_of(type), is_variadic))
    scales = op.get_attribute("vscale_range")
    if scales is not None:
        least, most = field(scales, "minRange").value, field(scales, "maxRange").value
        printer.write(f" vscale_range({least}, {most})")
    _write_comdat(printer, op)
    printer.write(printer.attr_dict(op, _IN_FUNCTION, keyword=True))
    _write_body(printer, op)


def _verify_function_header(op: Operation) -> None:
    type = _type(op, "function_type")
    verify_signature_attributes(op, len(field(type, "params")), len(results_of(type)))
    if _linkage(op) == "common":
        raise Invalid("functions cannot have 'common' linkage")


def _verify_function(op: Operation) -> None:
    if op.regions[0].entry is None:
        if _linkage(op) not in ("external", "extern_weak"):
            raise Invalid("external functions must have 'external' or 'extern_weak' linkage")
        return
    verify_entry_arguments(op, field(_type(op, "function_type"), "params"))
    if op.get_attribute("no_inline") is not None and op.get_attribute("always_inline") is not None:
        raise Invalid("no_inline and always_inline attributes are incompatible", prefix=False)


def _verify_return(op: Operation) -> None:
    function = op.parent_op
    while function is not None and not function.has_trait(ISOLATED):
        function = function.parent_op
    if function is None or function.name != "llvm.func":
        return
    type = function.get_attribute("function_type")
    if not isinstance(type, Type) or kind_of(type) != "func":
        return
    wanted = results_of(type)
    if len(wanted) != len(op.operands):
        problem = "expected 1 operand" if wanted else "expected no operands"
    elif wanted and wanted[0] is not op.operands[0].type:
        problem = "mismatching result types"
    else:
        return
    raise Invalid(problem, notes=[(function.location, "when returning from function")])


def _write_others(printer: Printer, op: Operation, placed: Sequence[str]) -> None:
    """Unlike `attr-dict`, this writes an attribute that has its default value too."""
    others = {name: value for name, value in op._signature.entries.items() if name not in placed}
    if others:
        printer.write(" " + printer.attribute(DictAttr.get(others)))


def _size_of(text: StringAttr) -> int:
    return len(encode(text.value))


def _parse_global(parser: Parser, state: OpState) -> None:
    attributes = state.attributes
    _parse_prefix(parser, state, "global")
    parser.expect("(")
    if not parser.at(")"):
        attributes["value"] = parser.attribute()
    parser.expect(")")
    _parse_comdat(parser, state)
    parser.attr_dict(state)
    value = attributes.get("value")
    if parser.accept(":"):
        attributes["global_type"] = parser.type()
        if parser.at("{"):
            parser.region(state, "initializer", terminate=False)
    elif isinstance(value, StringAttr):
        attributes["global_type"] = parser.context.parse_type(
            f"!llvm.array<{_size_of(value)} x i8>"
        )
    else:
        raise ValueError("type can only be omitted for string globals")


def _print_global(printer: Printer, op: Operation) -> None:
    _write_prefix(printer, op, _linkage(op), "constant" * ("constant" in op._signature.entries))
    value = op.get_attribute("value")
    printer.write("()" if value is None else f"({printer.attribute(value)})")
    _write_comdat(printer, op)
    _write_others(printer, op, _IN_GLOBAL)
    if not isinstance(value, StringAttr):
        printer.write(" : " + printer.type(_type(op, "global_type")))
        _write_body(printer, op)


def _verify_global_header(op: Operation) -> None:
    type, value = _type(op, "global_type"), op.get_attribute("value")
    if is_compatible_outside(type) and kind_of(type) in ("void", "token", "metadata", "label"):
        raise Invalid("expects type to be a valid element type for an LLVM global")
    if isinstance(value, StringAttr):
        element = field(type, "elementType") if kind_of(type) == "array" else None
        is_bytes = isinstance(element, IntegerType) and element.width == 8
        if not is_bytes or field(type, "numElements") != _size_of(value):
            raise Invalid(
                "requires an i8 array type of the length equal to that of the string attribute"
            )
    if _linkage(op) == "appending" and kind_of(type) != "array":
        raise Invalid("expected array type for 'appending' linkage")


def _returned(op: Operation) -> Type | None:
    """The type that the initializer of a global or alias gives, if it has one."""
    entry = op.regions[0].entry
    last = None if entry is None else entry.last_op
    if last is not None and not last.operands:
        raise Invalid("initializer region cannot return void")
    return None if last is None else last.operands[0].type


def _verify_global(op: Operation) -> None:
    returned, type = _returned(op), _type(op, "global_type")
    if returned is not None and returned is not type:
        raise Invalid(f"initializer region type '{returned}' does not match global type '{type}'")
    if returned is not None and op.get_attribute("value") is not None:
        raise Invalid("cannot have both initializer value and region")


def _parse_alias(parser: Parser, state: OpState) -> None:
    _parse_prefix(parser, state, "alias")
    parser.attr_dict(state)
    parser.expect(":")
    state.attributes["alias_type"] = parser.type()
    parser.region(state, "initializer", terminate=False)


def _print_alias(printer: Printer, op: Operation) -> None:
    _write_prefix(printer, op, _linkage(op), "")
    _write_others(printer, op, _IN_ALIAS)
    printer.write(" : " + printer.type(_type(op, "alias_type")))
    _write_body(printer, op)


def _verify_alias(op: Operation) -> None:
    if kind_of(_returned(op)) != "ptr":
        raise Invalid("initializer region must always return a pointer")


def _parse_linkage(parser: Parser, state: OpState, name: str) -> None:
    state.attributes[name] = parse_keyword(parser, "linkage", "external")


def _verify_address(op: Operation, table: SymbolTable) -> None:
    symbol = table.lookup(cast(SymbolRefAttr, op.get_attribute("global_name")))
    if symbol is None or symbol.name not in _ADDRESSABLE:
        raise Invalid(
            "must reference a global defined by 'llvm.mlir.global', 'llvm.mlir.alias' or "
            "'llvm.func' or 'llvm.mlir.ifunc'"
        )
    space = symbol.get_attribute("addr_space") if symbol.name == "llvm.mlir.global" else None
    if isinstance(space, IntegerAttr) and space.value != field(op.result.type, "addressSpace"):
        raise Invalid(
            "pointer address space must match address space of the referenced global or alias"
        )


def _elements(op: Operation, name: str) -> Sequence[Attribute]:
    return cast(ArrayAttr, op.get_attribute(name)).elements


def _verify_lists(op: Operation) -> None:
    name = op.name.rpartition("_")[2]
    if len({len(_elements(op, each)) for each in (name, "priorities", "data")}) > 1:
        raise Invalid(
            f"{name}, priorities, and data must have the same number of elements", prefix=False
        )


CODE.op(
    "func",
    parse=_parse_function,
    print=_print_function,
    verify_types=_verify_function_header,
    verify=_verify_function,
)
CODE.op("return", verify=_verify_return)
CODE.op(
    "mlir.global",
    parse=_parse_global,
    print=_print_global,
    verify_types=_verify_global_header,
    verify_regions=_verify_global,
)
CODE.op("mlir.alias", parse=_parse_alias, print=_print_alias, verify_regions=_verify_alias)
CODE.op("mlir.addressof", verify_symbols=_verify_address)
CODE.op("mlir.global_ctors mlir.global_dtors", verify_types=_verify_lists)
CODE.directive(
    "LLVMLinkage", Directive(_parse_linkage, lambda printer, op, name: printer.write(_linkage(op)))
)

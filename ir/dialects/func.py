"""The `func` dialect."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, cast

from .. import traits
from ..attributes.base import quote_if_needed
from ..attributes.builtin import StringAttr, SymbolRefAttr
from ..attributes.types import FunctionType
from ..core import Operation
from ..declare.constraints import (
    ANY,
    ANY_REGION,
    DICTIONARY_ARRAY_ATTR,
    FLAT_SYMBOL_ATTR,
    STRING_ATTR,
    UNIT_ATTR,
    instance_of,
    optional,
    variadic,
)
from ..declare.definition import DerivedType
from ..declare.dialect import Dialect
from ..errors import Invalid
from ..interfaces import CallLike, FunctionLike
from ..verify.declared import quoted
from .signatures import (
    parse_signature,
    spell_signature,
    verify_entry_arguments,
    verify_signature_attributes,
)

if TYPE_CHECKING:
    from ..symbols import SymbolTable
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

DIALECT = Dialect("func")

_SIDE_ATTRIBUTES = {
    "arg_attrs": optional(DICTIONARY_ARRAY_ATTR),
    "res_attrs": optional(DICTIONARY_ARRAY_ATTR),
}
_PUBLIC: Final = StringAttr.get("public")
_IN_HEADER: Final = ("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs")


def _type_of(function: Operation) -> FunctionType:
    return cast(FunctionType, function.get_attribute("function_type"))


def _parse_function(parser: Parser, state: OpState) -> None:
    visibility = parser.optional_keyword(("public", "private", "nested"))
    if visibility:
        state.attributes["sym_visibility"] = StringAttr.get(visibility)
    state.attributes["sym_name"] = StringAttr.get(parser.symbol_name())
    signature = parse_signature(parser, state)
    state.attributes["function_type"] = FunctionType.get(signature.inputs, signature.results)
    if parser.accept("attributes"):
        start, extra = parser.position(), parser.dictionary().entries
        for name in _IN_HEADER[:3]:
            if name in extra:
                parser.fail(
                    f"'{name}' is an inferred attribute and should not be specified in the "
                    "explicit attribute dictionary",
                    start,
                )
        state.attributes = extra | state.attributes
    start = parser.position()
    if parser.at("{") and not parser.region(state, "body", signature.arguments):
        parser.fail("expected non-empty function body", start)


def _print_function(printer: Printer, op: Operation) -> None:
    visibility, type, body = op.get_attribute("sym_visibility"), _type_of(op), op.regions[0]
    if isinstance(visibility, StringAttr):
        printer.write(" " + visibility.value)
    printer.write(" @" + quote_if_needed(op.symbol_name or ""))
    printer.write(spell_signature(printer, op, type.inputs, type.results))
    printer.write(printer.attr_dict(op, _IN_HEADER, keyword=True))
    if body.entry is not None:
        printer.write(" ")
        printer.region(body, entry_arguments=False)


def _verify_header(op: Operation) -> None:
    verify_signature_attributes(op, len(_type_of(op).inputs), len(_type_of(op).results))


def _verify_function(op: Operation) -> None:
    visibility = op.get_attribute("sym_visibility")
    is_public = visibility is None or visibility is _PUBLIC
    if is_public and op.regions[0].entry is None:
        raise Invalid("symbol declaration cannot have public visibility")
    verify_entry_arguments(op, _type_of(op).inputs)


def _verify_return(op: Operation) -> None:
    function = cast(Operation, op.parent_op)
    type = function.get_attribute("function_type")
    if not isinstance(type, FunctionType):
        raise Invalid("is in a function that has no function type")
    results = type.results
    if len(op.operands) != len(results):
        raise Invalid(
            f"has {len(op.operands)} operands, but enclosing function "
            f"(@{function.symbol_name}) returns {len(results)}"
        )
    for index, value in enumerate(op.operands):
        if value.type is not results[index]:
            raise Invalid(
                f"type of return operand {index} ('{value.type}') doesn't match function result "
                f"type ('{results[index]}') in function @{function.symbol_name}",
                prefix=False,
            )


def _symbol(op: Operation, name: str) -> SymbolRefAttr:
    return cast(SymbolRefAttr, op.get_attribute(name))


def verify_call(
    op: Operation, table: SymbolTable, kind: str = "func.func", noun: str = "function"
) -> None:
    """Check that `callee` names a `kind` of operation, and that the types are its own."""
    callee = table.lookup(_symbol(op, "callee"))
    if callee is None or callee.name != kind:
        raise Invalid(f"'{_symbol(op, 'callee').root}' does not reference a valid {noun}")
    type = _type_of(callee)
    if len(type.inputs) != len(op.operands):
        raise Invalid("incorrect number of operands for callee")
    for index, value in enumerate(op.operands):
        if value.type is not type.inputs[index]:
            raise Invalid(
                f"operand type mismatch: expected operand type '{type.inputs[index]}', "
                f"but provided '{value.type}' for operand number {index}"
            )
    if len(type.results) != len(op.results):
        raise Invalid("incorrect number of results for callee")
    for index, value in enumerate(op.results):
        if value.type is not type.results[index]:
            notes = [
                (op.location, f"      op result types: {quoted([x.type for x in op.results])}"),
                (op.location, f"function result types: {quoted(type.results)}"),
            ]
            raise Invalid(f"result type mismatch at index {index}", notes=notes)


def _verify_constant(op: Operation, table: SymbolTable) -> None:
    function = table.lookup(_symbol(op, "value"))
    if function is None or function.name != "func.func":
        raise Invalid(f"reference to undefined function '{_symbol(op, 'value').root}'")
    if _type_of(function) is not op.result.type:
        raise Invalid("reference to function with mismatched type")


DIALECT.op(
    "func",
    attributes={
        "sym_name": STRING_ATTR,
        "function_type": instance_of("type attribute of function type", FunctionType),
        "sym_visibility": optional(STRING_ATTR),
        "no_inline": UNIT_ATTR,
        **_SIDE_ATTRIBUTES,
    },
    regions={"body": ANY_REGION},
    traits=[traits.ISOLATED, traits.SYMBOL, traits.ALLOCATION_SCOPE, FunctionLike()],
    default_dialect="func",
    parse=_parse_function,
    print=_print_function,
    verify_types=_verify_header,
    verify=_verify_function,
)
DIALECT.op(
    "return",
    operands={"operands": variadic(ANY)},
    traits=[traits.PURE, traits.TERMINATOR, traits.RETURN_LIKE],
    parent=["func.func"],
    syntax="attr-dict ($operands^ `:` type($operands))?",
    verify=_verify_return,
)
DIALECT.op(
    "call",
    operands={"operands": variadic(ANY)},
    results={"results": variadic(ANY)},
    attributes={"callee": FLAT_SYMBOL_ATTR, "no_inline": UNIT_ATTR, **_SIDE_ATTRIBUTES},
    traits=[CallLike(lambda op: _symbol(op, "callee"), lambda op: op.operands)],
    syntax="$callee `(` $operands `)` attr-dict `:` functional-type($operands, $results)",
    verify_symbols=verify_call,
)
DIALECT.op(
    "call_indirect",
    operands={
        "callee": instance_of("function type", FunctionType),
        "callee_operands": variadic(ANY),
    },
    results={"results": variadic(ANY)},
    attributes=_SIDE_ATTRIBUTES,
    traits=[CallLike(lambda op: op.operands[0], lambda op: op.operands[1:])],
    types=[
        DerivedType(
            "callee_operands",
            "callee",
            lambda type: getattr(type, "inputs", None),
            "callee input types match argument types",
        ),
        DerivedType(
            "results",
            "callee",
            lambda type: getattr(type, "results", None),
            "callee result types match result types",
        ),
    ],
    syntax="$callee `(` $callee_operands `)` attr-dict `:` type($callee)",
)
DIALECT.op(
    "constant",
    results={"result": ANY},
    attributes={"value": FLAT_SYMBOL_ATTR},
    traits=[traits.PURE, traits.CONSTANT],
    syntax="attr-dict $value `:` type($result)",
    result_names=["f"],
    verify_symbols=_verify_constant,
)

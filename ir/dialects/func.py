"""The `func` dialect."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from .. import traits
from ..attributes.base import Type
from ..attributes.builtin import EMPTY, ArrayAttr, DictAttr, StringAttr, SymbolRefAttr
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

if TYPE_CHECKING:
    from ..symbols import SymbolTable
    from ..text.op_state import Argument, OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

DIALECT = Dialect("func")

_SIDE_ATTRIBUTES = {
    "arg_attrs": optional(DICTIONARY_ARRAY_ATTR),
    "res_attrs": optional(DICTIONARY_ARRAY_ATTR),
}
_IN_HEADER = ("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs")


def _type_of(function: Operation) -> FunctionType:
    return cast(FunctionType, function.get_attribute("function_type"))


def _parse_function(parser: Parser, state: OpState) -> None:
    visibility = parser.optional_keyword(("public", "private", "nested"))
    if visibility:
        state.attributes["sym_visibility"] = StringAttr.get(visibility)
    state.attributes["sym_name"] = StringAttr.get(parser.symbol_name())
    arguments: list[Argument] = []
    inputs: list[tuple[Type, DictAttr]] = []
    parser.expect("(")
    while not parser.at(")") and (not inputs or parser.accept(",")):
        is_named = parser.at("%")
        if inputs and is_named != bool(arguments):
            parser.fail(
                "expected type instead of SSA identifier" if is_named else "expected SSA identifier"
            )
        if is_named:
            arguments.append(parser.argument(typed=True, attributes=True))
            inputs.append((cast(Type, arguments[-1].type), arguments[-1].attributes))
        else:
            inputs.append((parser.type(), parser.optional_dictionary()))
            parser.skip_location()
    parser.expect(")")
    results: list[tuple[Type, DictAttr]] = []
    if parser.accept("->"):
        if parser.at("("):
            results = parser.enclosed(
                "(", lambda: (parser.type(), parser.optional_dictionary()), ")"
            )
        else:
            results = [(parser.type(), EMPTY)]
    type = FunctionType.get([each for each, _ in inputs], [each for each, _ in results])
    state.attributes["function_type"] = type
    for name, side in (("arg_attrs", inputs), ("res_attrs", results)):
        if any(attributes is not EMPTY for _, attributes in side):
            state.attributes[name] = ArrayAttr.get([attributes for _, attributes in side])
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
    if parser.at("{") and not parser.region(state, "body", arguments):
        parser.fail("expected non-empty function body", start)


def _side(op: Operation, name: str, count: int) -> Sequence[DictAttr]:
    found = op.get_attribute(name)
    return (
        cast("Sequence[DictAttr]", found.elements)
        if isinstance(found, ArrayAttr)
        else [EMPTY] * count
    )


def _spell_side(printer: Printer, types: Sequence[Type], attributes: Sequence[DictAttr]) -> str:
    items = [
        printer.type(type) + ("" if extra is EMPTY else " " + printer.attribute(extra))
        for type, extra in zip(types, attributes, strict=True)
    ]
    return ", ".join(items)


def _print_function(printer: Printer, op: Operation) -> None:
    visibility, type, body = op.get_attribute("sym_visibility"), _type_of(op), op.regions[0]
    if isinstance(visibility, StringAttr):
        printer.write(" " + visibility.value)
    printer.write(" " + printer.attribute(SymbolRefAttr.get(op.symbol_name or "")))
    extras = _side(op, "arg_attrs", len(type.inputs))
    if body.entry is None:
        printer.write(f"({_spell_side(printer, type.inputs, extras)})")
    else:
        named = [printer.argument(each, extras[i]) for i, each in enumerate(body.entry.arguments)]
        printer.write(f"({', '.join(named)})")
    extras = _side(op, "res_attrs", len(type.results))
    if any(each is not EMPTY for each in extras):
        printer.write(f" -> ({_spell_side(printer, type.results, extras)})")
    elif type.results:
        printer.write(" -> " + printer.result_types(type.results))
    printer.write(printer.attr_dict(op, _IN_HEADER, keyword=True))
    if body.entry is not None:
        printer.write(" ")
        printer.region(body, entry_arguments=False)


def _verify_header(op: Operation) -> None:
    type = _type_of(op)
    for name, what, count in (
        ("arg_attrs", "argument", len(type.inputs)),
        ("res_attrs", "result", len(type.results)),
    ):
        dictionaries = _side(op, name, count)
        if len(dictionaries) != count:
            raise Invalid(
                f"expects {what} attribute array to have the same number of elements as the "
                f"number of function {what}s, got {len(dictionaries)}, but expected {count}"
            )
        if any("." not in key for each in dictionaries for key in each):
            raise Invalid(f"{what}s may only have dialect attributes")


def _verify_function(op: Operation) -> None:
    entry, inputs = op.regions[0].entry, _type_of(op).inputs
    if entry is None:
        if op.get_attribute("sym_visibility") in (None, StringAttr.get("public")):
            raise Invalid("symbol declaration cannot have public visibility")
        return
    if len(entry.arguments) != len(inputs):
        raise Invalid(f"entry block must have {len(inputs)} arguments to match function signature")
    for index, argument in enumerate(entry.arguments):
        if argument.type is not inputs[index]:
            raise Invalid(
                f"type of entry block argument #{index}('{argument.type}') must match the type "
                f"of the corresponding argument in function signature('{inputs[index]}')"
            )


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


def _verify_call(op: Operation, table: SymbolTable) -> None:
    callee = table.lookup(_symbol(op, "callee"))
    if callee is None or callee.name != "func.func":
        raise Invalid(f"'{_symbol(op, 'callee').root}' does not reference a valid function")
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
    verify_symbols=_verify_call,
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

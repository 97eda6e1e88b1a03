"""The syntax of a function's or a call's arguments and results, and their attributes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from ..attributes.base import Type
from ..attributes.builtin import EMPTY, ArrayAttr, DictAttr
from ..attributes.types import FunctionType
from ..core import Operation
from ..errors import Invalid

if TYPE_CHECKING:
    from ..text.op_state import Argument, OpState
    from ..text.parser import Parser
    from ..text.printer import Printer


class ParsedSignature:
    """`(%a: i32 {note}, ...) -> (f32 {note})`. `arguments` is empty where they have no names."""

    def __init__(self) -> None:
        self.arguments: list[Argument] = []
        self.inputs: list[Type] = []
        self.results: list[Type] = []
        self.is_variadic = False


def parse_signature(parser: Parser, state: OpState, may_vary: bool = False) -> ParsedSignature:
    """Read a signature, and put `arg_attrs` and `res_attrs` into the state if it has any."""
    found = ParsedSignature()
    arguments, inputs = found.arguments, found.inputs
    extras: list[DictAttr] = []
    parser.expect("(")
    while not parser.at(")") and (not inputs or parser.accept(",")):
        if may_vary and parser.accept("..."):
            found.is_variadic = True
            break
        is_named = parser.at("%")
        if inputs and is_named != bool(arguments):
            parser.fail(
                "expected type instead of SSA identifier" if is_named else "expected SSA identifier"
            )
        if is_named:
            arguments.append(parser.argument(typed=True, attributes=True))
            inputs.append(cast(Type, arguments[-1].type))
            extras.append(arguments[-1].attributes)
        else:
            inputs.append(parser.type())
            extras.append(parser.optional_dictionary())
            parser.skip_location()
    parser.expect(")")
    _keep(state, "arg_attrs", extras)
    if parser.accept("->"):
        if parser.at("("):
            pairs = parser.enclosed("(", lambda: (parser.type(), parser.optional_dictionary()), ")")
            found.results = [each for each, _ in pairs]
            _keep(state, "res_attrs", [each for _, each in pairs])
        else:
            found.results = [parser.type()]
    return found


def _keep(state: OpState, name: str, extras: list[DictAttr]) -> None:
    if any(each is not EMPTY for each in extras):
        state.attributes[name] = ArrayAttr.get(extras)


def _side(op: Operation, name: str, count: int) -> Sequence[DictAttr]:
    found = op.get_attribute(name)
    if isinstance(found, ArrayAttr):
        return cast("Sequence[DictAttr]", found.elements)
    return [EMPTY] * count


def _spell_side(printer: Printer, types: Sequence[Type], extras: Sequence[DictAttr]) -> list[str]:
    return [
        printer.type(type) + ("" if extra is EMPTY else " " + printer.attribute(extra))
        for type, extra in zip(types, extras, strict=True)
    ]


def spell_signature(
    printer: Printer,
    op: Operation,
    inputs: Sequence[Type],
    results: Sequence[Type],
    is_variadic: bool = False,
) -> str:
    """The arguments are named if `op` has a body. Without results there is no arrow."""
    entry = op.regions[0].entry if op.regions else None
    extras = _side(op, "arg_attrs", len(inputs))
    if entry is None:
        items = _spell_side(printer, inputs, extras)
    else:
        items = list(map(printer.argument, entry.arguments[: len(inputs)], extras))
    text = f"({', '.join([*items, '...'] if is_variadic else items)})"
    extras = _side(op, "res_attrs", len(results))
    if any(each is not EMPTY for each in extras):
        return f"{text} -> ({', '.join(_spell_side(printer, results, extras))})"
    return f"{text} -> {printer.result_types(results)}" if results else text


def has_fitting_attributes(op: Operation, inputs: int, results: int) -> bool:
    """Whether `arg_attrs` and `res_attrs` have an entry for each argument and result."""
    return (len(_side(op, "arg_attrs", inputs)), len(_side(op, "res_attrs", results))) == (
        inputs,
        results,
    )


def verify_signature_attributes(op: Operation, inputs: int, results: int) -> None:
    for name, what, count in (("arg_attrs", "argument", inputs), ("res_attrs", "result", results)):
        dictionaries = _side(op, name, count)
        if len(dictionaries) != count:
            raise Invalid(
                f"expects {what} attribute array to have the same number of elements as the "
                f"number of function {what}s, got {len(dictionaries)}, but expected {count}"
            )
        if any("." not in key for each in dictionaries for key in each):
            raise Invalid(f"{what}s may only have dialect attributes")


def verify_entry_arguments(op: Operation, inputs: Sequence[Type] | None = None) -> None:
    """Check that a function's body, if any, takes `inputs`: by default those of a builtin type."""
    if inputs is None:
        type = op.get_attribute("function_type")
        if not isinstance(type, FunctionType) or not op.regions:
            return
        inputs = type.inputs
    entry = op.regions[0].entry
    if entry is None:
        return
    if len(entry.arguments) != len(inputs):
        raise Invalid(f"entry block must have {len(inputs)} arguments to match function signature")
    for index, argument in enumerate(entry.arguments):
        if argument.type is not inputs[index]:
            raise Invalid(
                f"type of entry block argument #{index}('{argument.type}') must match the type "
                f"of the corresponding argument in function signature('{inputs[index]}')"
            )

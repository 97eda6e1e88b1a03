"""`tosa.cond_if`, `tosa.while_loop`, and variables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from ...attributes.base import Type, TypedAttr
from ...attributes.builtin import StringAttr
from ...attributes.dense import DenseElementsAttr
from ...attributes.types import DYNAMIC, I1, INDEX, ShapedType, TensorType, element_type_of
from ...declare.definition import Directive
from ...errors import Invalid
from ...interfaces import PartialSyntax
from ...verify.declared import shapes_agree
from ..scf.loops import give_types, parse_assignments, spell_assignments
from ..shared import entry_arguments, numbers_in, parse_arrow_types, yielded

if TYPE_CHECKING:
    from ...core import Operation, Value
    from ...declare.extension import DialectExtension
    from ...symbols import SymbolTable
    from ...text.op_state import Argument, OpState
    from ...text.parser import Parser
    from ...text.printer import Printer


def _parse_types(parser: Parser, state: OpState, arguments: list[Argument]) -> None:
    start, type = parser.position(), parser.function_type()
    if len(type.inputs) != len(arguments):
        counts = f"expected {len(arguments)} got {len(type.inputs)}"
        parser.fail(f"expected as many input types as operands ({counts})", start)
    state.types["input_list"], state.types["output_list"] = list(type.inputs), list(type.results)
    give_types(arguments, type.inputs)


def _spell_inputs(printer: Printer, op: Operation) -> str:
    inputs = op.operand_group("input_list")
    return " " + spell_assignments(printer, entry_arguments(op), inputs) if inputs else ""


def _parse_if(parser: Parser, state: OpState) -> None:
    state.operands["condition"] = [parser.operand()]
    arguments = parse_assignments(parser, state, "input_list") if parser.at("(") else None
    parser.expect(":")
    state.types["condition"] = [parser.type()]
    if arguments is None:
        state.types["output_list"] = parse_arrow_types(parser)
    else:
        _parse_types(parser, state, arguments)
    # Each region declares its arguments itself, whatever the list calls them.
    parser.region(state, "then_graph", terminate=False)
    if parser.accept("else"):
        parser.region(state, "else_graph", terminate=False)
    parser.attr_dict(state)


def _print_if(printer: Printer, op: Operation) -> None:
    condition, inputs = op.operands[0], op.operands[1:]
    printer.write(f" {printer.value(condition)}{_spell_inputs(printer, op)}")
    printer.write(f" : {printer.type(condition.type)}")
    printer.write(f" ({printer.types(inputs)})" if inputs else "")
    printer.write(f" -> {printer.result_types(op.results)} ")
    printer.region(op.regions[0])
    printer.write(" else ")
    printer.region(op.regions[1])
    printer.write(printer.attr_dict(op))


def _parse_while(parser: Parser, state: OpState) -> None:
    arguments = parse_assignments(parser, state, "input_list") if parser.at("(") else []
    parser.expect(":")
    _parse_types(parser, state, arguments)
    parser.region(state, "cond_graph", arguments, terminate=False)
    parser.expect("do")
    parser.region(state, "body_graph", terminate=False)
    parser.attr_dict(state, keyword=True)


def _print_while(printer: Printer, op: Operation) -> None:
    printer.write(
        f"{_spell_inputs(printer, op)} : {printer.function_type(op.operands, op.results)} "
    )
    printer.region(op.regions[0], entry_arguments=False)
    printer.write(" do ")
    printer.region(op.regions[1])
    printer.write(printer.attr_dict(op, keyword=True))


def _verify_type(first: str, this: Type, second: str, that: Type) -> None:
    elements = element_type_of(this), element_type_of(that)
    if elements[0] is not elements[1]:
        raise Invalid(
            f"require same element type for {first} ('{elements[0]}') "
            f"and {second} ('{elements[1]}')"
        )
    if not shapes_agree([this, that]):
        raise Invalid(f"require same shapes for {first} ('{this}') and {second} ('{that}')")


def _verify_alike(first: str, these: Sequence[Value], second: str, those: Sequence[Value]) -> None:
    if len(these) != len(those):
        raise Invalid(
            f"require same number of values in {first} ({len(these)}) and {second} ({len(those)})"
        )
    for this, that in zip(these, those, strict=True):
        _verify_type(first, this.type, second, that.type)


def _verify_single(type: Type, what: str) -> None:
    if not isinstance(type, ShapedType) or not set(type.shape) <= {1, DYNAMIC}:
        raise Invalid(f"{what} must be a size 1 tensor, got '{type}'")


def _verify_if(op: Operation) -> None:
    for index, name in enumerate(("'then_graph'", "'else_graph'")):
        _verify_alike(
            f"{name} arguments", entry_arguments(op, index), "'input_list'", op.operands[1:]
        )
        _verify_alike(f"{name} results", yielded(op, index), "'output_list'", op.results)
    _verify_single(op.operands[0].type, "'condition'")


def _verify_while(op: Operation) -> None:
    _verify_alike("'input_list'", op.operands, "'output_list'", op.results)
    _verify_alike("'cond_graph' arguments", entry_arguments(op), "'input_list'", op.operands)
    _verify_alike("'body_graph' arguments", entry_arguments(op, 1), "'input_list'", op.operands)
    _verify_alike("'body_graph' results", yielded(op, 1), "'input_list'", op.operands)
    if len(yielded(op)) != 1:
        raise Invalid("require 'cond_graph' only have one result")
    type = yielded(op)[0].type
    _verify_single(type, "'cond_graph' result")
    if element_type_of(type) is not I1:
        raise Invalid(f"'cond_graph' result must be a boolean tensor, got '{type}'")


def _variable_type(op: Operation) -> Type:
    sizes = [DYNAMIC if each == -1 else each for each in numbers_in(op.attributes["var_shape"])]
    return TensorType.get(sizes, cast(Type, op.attributes["type"]))


def _parse_variable(parser: Parser, state: OpState, shape: str, element: str, value: str) -> None:
    start = parser.position()
    if parser.accept("="):
        initial = state.attributes[value] = parser.attribute()
        type = initial.type if isinstance(initial, TypedAttr) else None
    else:
        parser.expect(":")
        type = parser.type()
    if not isinstance(type, ShapedType) or not type.has_rank:
        parser.fail("expected ranked type", start)
    sizes = [-1 if each == DYNAMIC else each for each in type.shape]
    state.attributes[shape] = DenseElementsAttr.get(sizes, TensorType.get([len(sizes)], INDEX))
    state.attributes[element] = type.element_type


def _print_variable(printer: Printer, op: Operation, shape: str, element: str, value: str) -> None:
    initial = op.get_attribute(value)
    if initial is None:
        printer.write(": " + printer.type(_variable_type(op)))
    else:
        printer.write("= " + printer.attribute(initial))


def _has_its_value_type(op: Operation) -> bool:
    initial = op.get_attribute("initial_value")
    return initial is None or (
        isinstance(initial, TypedAttr) and initial.type is _variable_type(op)
    )


def _verify_variable(op: Operation) -> None:
    try:
        _variable_type(op)
    except ValueError as error:
        raise Invalid(f"has no valid tensor type: {error}") from None


def _verify_access(op: Operation, table: SymbolTable) -> None:
    name = cast(StringAttr, op.attributes["name"]).value
    variable = table.lookup(name)
    if variable is None or variable.name != "tosa.variable":
        raise Invalid(f"'{name}' has not been declared by 'tosa.variable'")
    what, (value,) = "'output1'" if op.results else "'input1'", op.operands + op.results
    _verify_type(what, value.type, "the input tensor", _variable_type(variable))


def extend(code: DialectExtension) -> None:
    code.op("cond_if", parse=_parse_if, print=_print_if, verify_regions=_verify_if)
    code.op("while_loop", parse=_parse_while, print=_print_while, verify_regions=_verify_while)
    code.directive("VariableOpTypeOrInitialValue", Directive(_parse_variable, _print_variable))
    code.op("variable", traits=[PartialSyntax(_has_its_value_type)], verify_types=_verify_variable)
    code.op("variable_read variable_write", verify_symbols=_verify_access)

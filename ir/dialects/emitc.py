"""The `emitc` dialect: what its table leaves to code."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, cast

from ..attributes.base import Type, TypedAttr
from ..attributes.builtin import UNIT, StringAttr
from ..attributes.dense import DenseArrayAttr
from ..attributes.dialect import DialectType, declaration_of, is_declared_as
from ..attributes.types import INDEX, FloatType, FunctionType, IntegerType, TensorType, TupleType
from ..declare.definition import Directive
from ..declare.extension import DialectExtension
from ..errors import Invalid
from ..interfaces import PartialSyntax
from ..text.op_state import Argument
from .func import verify_call
from .scf.loops import give_types
from .shared import entry_arguments, integers, parse_shaped, print_shaped, types_of, yielded

if TYPE_CHECKING:
    from ..core import Operation
    from ..declare.parametric import Values
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("emitc")


def _is(type: Type, *mnemonics: str) -> bool:
    return any(is_declared_as(f"!emitc.{each}", type) for each in mnemonics)


def _is_integer(type: Type) -> bool:
    if isinstance(type, IntegerType):
        return type.width in (1, 8, 16, 32, 64)
    return type is INDEX or _is(type, "opaque", "size_t", "ssize_t", "ptrdiff_t")


def _is_float(type: Type) -> bool:
    return isinstance(type, FloatType) and str(type) in ("f16", "bf16", "f32", "f64")


def _is_supported(type: Type) -> bool:
    """Whether C++ has a type for it."""
    if _is(type, "ptr"):
        return _is_supported(cast(DialectType, type).pointee)
    if _is(type, "array") or (isinstance(type, TensorType) and type.has_static_shape):
        return _is_member(cast(DialectType, type).element_type)
    if isinstance(type, TupleType):
        return all(map(_is_member, type.types))
    return _is_integer(type) or _is_float(type)


def _is_member(type: Type) -> bool:
    return not _is(type, "array") and _is_supported(type)


def _verify_array(values: Values) -> None:
    if not values["shape"]:
        raise ValueError("shape must not be empty")
    if not _is_member(values["elementType"]):
        raise ValueError(f"invalid array element type '{values['elementType']}'")


def _initializer_type(type: Type) -> Type:
    if not _is(type, "array"):
        return type
    return TensorType.get(cast(DialectType, type).shape, cast(DialectType, type).element_type)


def _parse_initial(parser: Parser, state: OpState, name: str, value: str) -> None:
    type = state.attributes[name] = parser.type()
    if parser.accept("="):
        state.attributes[value] = parser.attribute(_initializer_type(type))


def _print_initial(printer: Printer, op: Operation, name: str, value: str) -> None:
    printer.write(printer.attribute(op.attributes[name]))
    if (initial := op.get_attribute(value)) is not None:
        printer.write(" = " + printer.attribute(initial, typed=False))


def _verify_initial(op: Operation) -> None:
    initial, type = op.get_attribute("initial_value"), cast(Type, op.attributes["type"])
    if not _is_supported(type):
        raise Invalid("expected valid emitc type")
    if isinstance(initial, TypedAttr) and not is_declared_as("#emitc.opaque", initial):
        if initial.type is not _initializer_type(type):
            raise Invalid(
                f"initial value expected to be of type '{type}', but was '{initial.type}'"
            )


def _parse_include(parser: Parser, state: OpState) -> None:
    is_standard = parser.accept("<")
    state.attributes["include"] = StringAttr.get(parser.string())
    if is_standard:
        parser.expect(">", "for standard include")
        state.attributes["is_standard_include"] = UNIT


def _print_include(printer: Printer, op: Operation) -> None:
    text = printer.attribute(op.attributes["include"])
    printer.write(f" <{text}>" if op.get_attribute("is_standard_include") else " " + text)


def _parse_for(parser: Parser, state: OpState) -> None:
    counter = parser.argument()
    for word, name in (("=", "lowerBound"), ("to", "upperBound"), ("step", "step")):
        parser.expect(word)
        state.operands[name] = [parser.operand()]
    counter.type = parser.type() if parser.accept(":") else INDEX
    state.types["operands"] = [counter.type] * 3
    parser.region(state, "region", [counter])
    parser.attr_dict(state)


def _print_for(printer: Printer, op: Operation) -> None:
    counter, (lower, upper, step) = entry_arguments(op)[0], map(printer.value, op.operands)
    printer.write(f" {printer.value(counter)} = {lower} to {upper} step {step} ")
    printer.write("" if counter.type is INDEX else f" : {printer.type(counter.type)} ")
    printer.region(op.regions[0], entry_arguments=False, terminator=False)
    printer.write(printer.attr_dict(op))


def _verify_for(op: Operation) -> None:
    if types_of(entry_arguments(op)) != types_of(op.operands[:1]):
        raise Invalid("expected induction variable to be same type as bounds and step")


def _parse_if(parser: Parser, state: OpState) -> None:
    state.operands["condition"] = [parser.operand()]
    parser.region(state, "thenRegion")
    if parser.accept("else"):
        parser.region(state, "elseRegion")
    parser.attr_dict(state)


def _print_if(printer: Printer, op: Operation) -> None:
    printer.write(f" {printer.values(op.operands)} ")
    printer.region(op.regions[0], terminator=False)
    if op.regions[1].entry is not None:
        printer.write(" else ")
        printer.region(op.regions[1], terminator=False)
    printer.write(printer.attr_dict(op))


def _parse_do(parser: Parser, state: OpState) -> None:
    parser.region(state, "bodyRegion")
    parser.expect("while")
    parser.region(state, "conditionRegion")
    parser.attr_dict(state, keyword=True)


def _print_do(printer: Printer, op: Operation) -> None:
    printer.write(" ")
    printer.region(op.regions[0])
    printer.write(" while ")
    printer.region(op.regions[1])
    printer.write(printer.attr_dict(op, keyword=True))


def _parse_expression(parser: Parser, state: OpState) -> None:
    uses = state.operands["defs"] = parser.operands()
    if parser.accept("noinline"):
        state.attributes["do_not_inline"] = UNIT
    parser.attr_dict(state)
    parser.expect(":")
    start, type = parser.position(), parser.function_type()
    if len(type.inputs) != len(uses) or len(type.results) != 1:
        parser.fail("expected a type for each operand, and a single return type", start)
    state.types["defs"], state.types["result"] = list(type.inputs), list(type.results)
    arguments = [Argument(each) for each in uses]
    give_types(arguments, type.inputs)
    parser.shadowing_region(state, "region", arguments)


def _print_expression(printer: Printer, op: Operation) -> None:
    printer.write(" " + printer.values(op.operands))
    printer.write(" noinline" if op.get_attribute("do_not_inline") else "")
    printer.write(printer.attr_dict(op, ("do_not_inline",)))
    printer.write(f" : {printer.function_type(op.operands, op.results)} ")
    for argument, value in zip(entry_arguments(op), op.operands, strict=True):
        printer.shadow(argument, value)
    printer.region(op.regions[0], entry_arguments=False)


def _has_distinct_operands(op: Operation) -> bool:
    return len(set(op.operands)) == len(op.operands)


def _verify_expression(op: Operation) -> None:
    if types_of(entry_arguments(op)) != types_of(op.operands):
        raise Invalid("requires its body to take the types of its operands")
    if not yielded(op):
        raise Invalid("must yield a value at termination")
    if types_of(yielded(op)) != types_of(op.results):
        raise Invalid("requires yielded type to match return type")


def _parse_cases(parser: Parser, state: OpState, values: str, regions: str) -> None:
    cases: list[int] = []
    while parser.accept("case"):
        cases.append(parser.integer())
        parser.region(state, regions, terminate=False)
    state.attributes[values] = DenseArrayAttr.get(cases)


def _print_cases(printer: Printer, op: Operation, values: str, regions: str) -> None:
    for case, region in zip(integers(op, values), op.regions[1:], strict=True):
        printer.newline()
        printer.write(f"case {case} ")
        printer.region(region)


def _verify_switch(op: Operation) -> None:
    cases = integers(op, "cases")
    if len(cases) != len(op.regions) - 1:
        raise Invalid(f"has {len(op.regions) - 1} case regions but {len(cases)} case values")
    if len(set(cases)) < len(cases):
        raise Invalid("has duplicate case value")


def _verify_return(op: Operation) -> None:
    function = cast("Operation", op.parent_op)
    results = list(cast(FunctionType, function.attributes["function_type"]).results)
    if types_of(op.operands) != results:
        raise Invalid(f"does not return the results of the function @{function.symbol_name}")


CODE.type("array", parse=parse_shaped, print=print_shaped, verify=_verify_array)
CODE.predicate("isIntegerIndexOrOpaqueType", _is_integer)
CODE.predicate("isSupportedFloatType", _is_float)
CODE.predicate("isSupportedEmitCType", _is_supported)
for _name in ("EmitCGlobalOpTypeAndInitialValue", "EmitCFieldOpTypeAndInitialValue"):
    CODE.directive(_name, Directive(_parse_initial, _print_initial))
CODE.directive("SwitchCases", Directive(_parse_cases, _print_cases))
CODE.op("global field", verify_types=_verify_initial)
CODE.op("include", parse=_parse_include, print=_print_include)
CODE.op("for", parse=_parse_for, print=_print_for, verify=_verify_for)
CODE.op("if", parse=_parse_if, print=_print_if)
CODE.op("do", parse=_parse_do, print=_print_do)
CODE.op(
    "expression",
    traits=[PartialSyntax(_has_distinct_operands)],
    parse=_parse_expression,
    print=_print_expression,
    verify=_verify_expression,
)
CODE.op("switch", verify=_verify_switch)
CODE.op("func", like="func.func")
CODE.op("return", verify=_verify_return)
CODE.op("call", verify_symbols=partial(verify_call, kind="emitc.func"))
CODE.predicate("PointerType.get", lambda type: declaration_of("!emitc.ptr").get(pointee=type))
CODE.predicate("LValueType.get", lambda type: declaration_of("!emitc.lvalue").get(value_type=type))

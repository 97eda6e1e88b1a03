"""Calls, with their operand bundles, and landing pads."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from ...attributes.base import Type
from ...attributes.builtin import UNIT, ArrayAttr, StringAttr, SymbolRefAttr
from ...attributes.dense import DenseArrayAttr
from ...attributes.types import I32
from ...declare.constraints import defaulted, dense_array_attr
from ...declare.definition import SEGMENTS, Directive
from ...errors import Invalid
from ...interfaces import BranchLike, PartialSyntax
from ...text.format_elements import operand_groups
from ..branching import parse_target, spell_target
from ..shared import integers
from ..signatures import has_fitting_attributes, parse_signature, spell_signature
from .attributes import keyword_of, parse_keyword
from .extension import CODE
from .types import field, kind_of, results_of

if TYPE_CHECKING:
    from ...core import Operation, Value
    from ...symbols import SymbolTable
    from ...text.op_state import OpState, Use
    from ...text.parser import Parser
    from ...text.printer import Printer


_BUNDLES = "op_bundle_operands"
_IN_SYNTAX = (
    *("callee", "intrin", "CConv", "TailCallKind", "var_callee_type"),
    *("op_bundle_sizes", "op_bundle_tags", "arg_attrs", "res_attrs"),
)
_DESTINATIONS = ("normalDestOperands", "unwindDestOperands")
_TYPE_OF_CALLEE = {
    "llvm.func": "function_type",
    "llvm.mlir.ifunc": "i_func_type",
    "llvm.mlir.alias": "alias_type",
}


def _parse_bundles(parser: Parser, state: OpState, *names: str) -> bool:
    """Read `["tag"(%a : type), ...]`, if that comes next."""
    if not parser.at("["):
        return False
    tags: list[StringAttr] = []
    types = state.types[_BUNDLES] = []

    def bundle() -> list[Use]:
        tags.append(StringAttr.get(parser.string()))
        parser.expect("(")
        uses = parser.operands()
        if uses:
            parser.expect(":")
            types.extend(parser.types())
        parser.expect(")")
        return uses

    state.set_groups(_BUNDLES, parser.enclosed("[", bundle, "]"))
    if tags:
        state.attributes["op_bundle_tags"] = ArrayAttr.get(tags)
    return True


def _tags(op: Operation) -> Sequence[object]:
    found = op.get_attribute("op_bundle_tags")
    return found.elements if isinstance(found, ArrayAttr) else ()


def _spell_bundles(printer: Printer, op: Operation) -> str:
    if not _tags(op):
        return ""
    items = [
        f"{tag}({printer.values(values)} : {printer.types(values)})" if values else f"{tag}()"
        for tag, values in zip(_tags(op), operand_groups(op, _BUNDLES), strict=True)
    ]
    return f"[{', '.join(items)}]"


def _verify_bundles(op: Operation) -> None:
    tags, count = _tags(op), len(integers(op, "op_bundle_sizes"))
    if not all(isinstance(each, StringAttr) for each in tags):
        raise Invalid("operand bundle tag must be a StringAttr", prefix=False)
    if len(tags) != count:
        problem = f"expected {count} operand bundle tags, but actually got {len(tags)}"
        raise Invalid(problem, prefix=False)


def _parse_callee(parser: Parser, state: OpState) -> None:
    """Read `@name(%a)` or `%pointer(%a)`."""
    pointer = [parser.operand()] if parser.at("%") else []
    if not pointer:
        state.attributes["callee"] = parser.attribute()
    state.operands["callee_operands"] = pointer + parser.operands("(", ")")


def _parse_ending(parser: Parser, state: OpState, operands: str, result: str) -> None:
    """Read all that follows the arguments and successors."""
    if operands != "args" and parser.accept("vararg"):
        parser.expect("(")
        state.attributes["var_callee_type"] = parser.type()
        parser.expect(")")
    _parse_bundles(parser, state)
    parser.attr_dict(state)
    parser.expect(":")
    start, pointer = parser.position(), []
    if operands != "args" and "callee" not in state.attributes:
        pointer.append(parser.type())
        if not parser.accept(","):
            parser.fail("expected indirect call to have 2 trailing types", start)
    signature = parse_signature(parser, state)
    if signature.arguments:
        parser.fail("expected type instead of SSA identifier", start)
    if len(signature.results) > 1:
        parser.fail("expected function with 0 or 1 result", start)
    if signature.results and kind_of(signature.results[0]) == "void":
        parser.fail("expected a non-void result type", start)
    state.types[operands], state.types[result] = pointer + signature.inputs, signature.results


def _is_indirect(op: Operation) -> bool:
    return "callee" not in op._signature.entries and op.name != "llvm.call_intrinsic"


def arguments_of(op: Operation) -> Sequence[Value]:
    """The first group of operands, without the pointer of an indirect call."""
    return op.operands[int(_is_indirect(op)) : integers(op, SEGMENTS)[0]]


def callee_of(op: Operation) -> SymbolRefAttr | Value:
    return op.operands[0] if _is_indirect(op) else cast(SymbolRefAttr, op.get_attribute("callee"))


def _write_callee(printer: Printer, op: Operation) -> None:
    for name, default in (("CConv", "ccc"), ("TailCallKind", "none")):
        word = keyword_of(op.get_attribute(name))
        printer.write(" " + word if word and word != default else "")
    callee = op.get_attribute("intrin" if op.name == "llvm.call_intrinsic" else "callee")
    text = printer.value(op.operands[0]) if callee is None else printer.attribute(callee)
    printer.write(f" {text}({printer.values(arguments_of(op))})")


def _write_ending(printer: Printer, op: Operation) -> None:
    variadic, bundles = op.get_attribute("var_callee_type"), _spell_bundles(printer, op)
    if variadic is not None:
        printer.write(f" vararg({printer.attribute(variadic)})")
    printer.write((" " + bundles if bundles else "") + printer.attr_dict(op, _IN_SYNTAX) + " : ")
    if _is_indirect(op):
        printer.write(printer.type(op.operands[0].type) + ", ")
    inputs, results = [each.type for each in arguments_of(op)], [each.type for each in op.results]
    printer.write(spell_signature(printer, op, inputs, results) + ("" if results else " -> ()"))


def _parse_call(parser: Parser, state: OpState) -> None:
    if not parser.at("@"):
        state.attributes["CConv"] = parse_keyword(parser, "cconv", "ccc")
        state.attributes["TailCallKind"] = parse_keyword(parser, "tailcallkind", "none")
    _parse_callee(parser, state)
    _parse_ending(parser, state, "callee_operands", "result")


def _print_call(printer: Printer, op: Operation) -> None:
    _write_callee(printer, op)
    _write_ending(printer, op)


def _parse_intrinsic(parser: Parser, state: OpState) -> None:
    state.attributes["intrin"] = StringAttr.get(parser.string())
    state.operands["args"] = parser.operands("(", ")")
    _parse_ending(parser, state, "args", "results")


def _parse_invoke(parser: Parser, state: OpState) -> None:
    state.attributes["CConv"] = parse_keyword(parser, "cconv", "ccc")
    _parse_callee(parser, state)
    parser.expect("to")
    parse_target(parser, state, "normalDest", _DESTINATIONS[0])
    parser.expect("unwind")
    parse_target(parser, state, "unwindDest", _DESTINATIONS[1])
    _parse_ending(parser, state, "callee_operands", "result")


def _forwarded(op: Operation, number: int) -> range:
    return op.operand_range(_DESTINATIONS[number])


def _print_invoke(printer: Printer, op: Operation) -> None:
    _write_callee(printer, op)
    for number, word in enumerate(("to", "unwind")):
        printer.write(f" {word} {spell_target(printer, op, number, _forwarded(op, number))}")
    _write_ending(printer, op)


def _verify_call_types(op: Operation) -> None:
    _verify_bundles(op)
    if _is_indirect(op):
        pointer = op.operand_group("callee_operands")[:1]
        if not pointer:
            raise Invalid("must have either a `callee` attribute or at least an operand")
        if kind_of(pointer[0].type) != "ptr":
            raise Invalid(f"indirect call expects a pointer as callee: '{pointer[0].type}'")
    variadic = op.get_attribute("var_callee_type")
    if variadic is not None and not field(variadic, "varArg"):
        raise Invalid("expected var_callee_type to be a variadic function type")


def _verify_callee(op: Operation, table: SymbolTable) -> None:
    name = op.get_attribute("callee")
    if not isinstance(name, SymbolRefAttr):
        return
    callee = table.lookup(name)
    if callee is None:
        raise Invalid(f"'{name.root}' does not reference a symbol in the current scope")
    if callee.name not in _TYPE_OF_CALLEE:
        raise Invalid(f"'{name.root}' does not reference a valid LLVM function, IFunc, or alias")
    type = cast(Type, callee.get_attribute(_TYPE_OF_CALLEE[callee.name]))
    if kind_of(type) != "func":
        raise Invalid(f"callee does not have a functional type: '{type}'")
    _verify_arguments(op, field(type, "params"), field(type, "varArg"))
    wanted = results_of(type)
    if wanted and not op.results:
        raise Invalid("expected function call to produce a value")
    if op.results and not wanted:
        raise Invalid("calling function with void result must not produce values")
    if wanted and op.result.type is not wanted[0]:
        raise Invalid(f"result type mismatch: '{op.result.type}' != '{wanted[0]}'")


def _verify_arguments(op: Operation, wanted: Sequence[Type], is_variadic: bool) -> None:
    given = arguments_of(op)
    if is_variadic and op.get_attribute("var_callee_type") is None:
        raise Invalid("missing var_callee_type attribute for vararg call")
    if len(given) < len(wanted) or (len(given) > len(wanted) and not is_variadic):
        raise Invalid(
            f"incorrect number of operands ({len(given)}) for {'varargs ' * is_variadic}callee "
            f"(expecting{' at least' * is_variadic}: {len(wanted)})"
        )
    for index, type in enumerate(wanted):
        if given[index].type is not type:
            raise Invalid(
                f"operand type mismatch for operand {index}: '{given[index].type}' != '{type}'"
            )


def _verify_intrinsic(op: Operation) -> None:
    if not cast(StringAttr, op.get_attribute("intrin")).value.startswith("llvm."):
        raise Invalid("intrinsic name must start with 'llvm.'")
    _verify_bundles(op)


def _verify_invoke(op: Operation) -> None:
    BranchLike(_forwarded).verify(op)
    first = op.successors[1].first_op
    if first is None:
        raise Invalid("must have at least one operation in unwind destination", prefix=False)
    if first.name != "llvm.landingpad":
        problem = "first operation in unwind destination should be a llvm.landingpad operation"
        raise Invalid(problem, prefix=False)


def _parse_landing_pad(parser: Parser, state: OpState) -> None:
    if parser.accept("cleanup"):
        state.attributes["cleanup"] = UNIT
    uses = state.operands["operands"] = []
    types = state.types["operands"] = []
    while parser.accept("("):
        if not parser.optional_keyword(("catch", "filter")):
            parser.fail("expected 'catch' or 'filter'")
        uses.append(parser.operand())
        parser.expect(":")
        types.append(parser.type())
        parser.expect(")")
    parser.attr_dict(state)
    parser.expect(":")
    state.types["res"] = [parser.type()]


def _print_landing_pad(printer: Printer, op: Operation) -> None:
    printer.write(" cleanup " if op.get_attribute("cleanup") is not None else " ")
    for each in op.operands:
        word = "filter" if kind_of(each.type) == "array" else "catch"
        printer.write(f"({word} {printer.value(each)} : {printer.type(each.type)}) ")
    printer.write(f"{printer.attr_dict(op, ['cleanup'])}: {printer.type(op.result.type)}")


_NO_BUNDLES = {"op_bundle_sizes": defaulted(dense_array_attr(I32), DenseArrayAttr.get([], I32))}
_PRINTABLE = PartialSyntax(
    lambda op: has_fitting_attributes(op, len(arguments_of(op)), len(op.results))
)

CODE.op("call invoke call_intrinsic", attributes=_NO_BUNDLES, traits=[_PRINTABLE])
CODE.op("call invoke", verify_types=_verify_call_types)
CODE.op("call", parse=_parse_call, print=_print_call, verify_symbols=_verify_callee)
CODE.op("invoke", parse=_parse_invoke, print=_print_invoke, verify=_verify_invoke)
CODE.op("call_intrinsic", parse=_parse_intrinsic, print=_print_call, verify_types=_verify_intrinsic)
CODE.op("landingpad", parse=_parse_landing_pad, print=_print_landing_pad)
CODE.op("intr.assume", attributes=_NO_BUNDLES, verify_types=_verify_bundles)
CODE.directive(
    "OpBundles",
    Directive(_parse_bundles, lambda printer, op, *_: printer.write(_spell_bundles(printer, op))),
)

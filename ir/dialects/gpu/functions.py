"""`gpu.func`, and the buffers that it and `gpu.launch` declare as extra arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final, cast

from ...attributes.builtin import (
    EMPTY,
    UNIT,
    ArrayAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
)
from ...attributes.dialect import DialectAttr, is_declared_as
from ...attributes.types import FunctionType, MemRefType
from ...errors import Invalid
from ..shared import entry_arguments
from ..signatures import parse_signature, spell_signature, verify_signature_attributes

if TYPE_CHECKING:
    from ...core import Operation, Value
    from ...declare.extension import DialectExtension
    from ...text.op_state import Argument, OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

WORKGROUP_COUNT: Final = "workgroup_attributions"
KERNEL: Final = "gpu.kernel"

_SPACES: Final = ("workgroup", "private")
_IN_HEADER: Final = (
    *("sym_name", "function_type", "arg_attrs", "res_attrs", WORKGROUP_COUNT, KERNEL),
    *("workgroup_attrib_attrs", "private_attrib_attrs"),
)


def parse_buffers(parser: Parser, state: OpState, attributes: bool) -> list[Argument]:
    """Read `workgroup(%a : type) private(...)`, where each buffer may have `attributes`."""
    buffers: list[Argument] = []
    for space in _SPACES:
        group: list[Argument] = []
        if parser.accept(space):
            group = parser.enclosed(
                "(", lambda: parser.argument(typed=True, attributes=attributes), ")"
            )
        if any(each.attributes is not EMPTY for each in group):
            state.attributes[f"{space}_attrib_attrs"] = ArrayAttr.get([x.attributes for x in group])
        state.attributes.setdefault(WORKGROUP_COUNT, IntegerAttr.get(len(group)))
        buffers += group
    return buffers


def workgroup_count(op: Operation) -> int:
    count = op.get_attribute(WORKGROUP_COUNT)
    return max(count.value, 0) if isinstance(count, IntegerAttr) else 0


def _by_space(op: Operation, buffers: Sequence[Value]) -> list[tuple[str, Sequence[Value]]]:
    count = workgroup_count(op)
    return list(zip(_SPACES, (buffers[:count], buffers[count:]), strict=True))


def spell_buffers(printer: Printer, op: Operation, buffers: Sequence[Value]) -> str:
    text = ""
    for space, group in _by_space(op, buffers):
        items = [f"{printer.value(each)} : {printer.type(each.type)}" for each in group]
        extras = op.get_attribute(f"{space}_attrib_attrs")
        if op.name == "gpu.func" and isinstance(extras, ArrayAttr):
            for index, extra in enumerate(extras.elements[: len(items)]):
                items[index] += "" if extra is EMPTY else " " + printer.attribute(extra)
        text += f" {space}({', '.join(items)})" if items else ""
    return text


def verify_buffers(op: Operation, buffers: Sequence[Value]) -> None:
    for space, group in _by_space(op, buffers):
        for type in [each.type for each in group]:
            if not isinstance(type, MemRefType) or not type.has_rank:
                raise Invalid("expected memref type in attribution")
            found = type.memory_space
            if is_declared_as("#gpu.address_space", found):
                if cast(DialectAttr, found).value != space:
                    raise Invalid(f"expected memory space {space} in attribution")


def type_of(function: Operation) -> FunctionType:
    return cast(FunctionType, function.get_attribute("function_type"))


def _parse_function(parser: Parser, state: OpState) -> None:
    state.attributes["sym_name"] = StringAttr.get(parser.symbol_name())
    start, signature = parser.position(), parse_signature(parser, state)
    if signature.inputs and not signature.arguments:
        parser.fail("gpu.func requires named arguments", start)
    state.attributes["function_type"] = FunctionType.get(signature.inputs, signature.results)
    buffers = parse_buffers(parser, state, True)
    if parser.accept("kernel"):
        state.attributes[KERNEL] = UNIT
    parser.attr_dict(state, keyword=True)
    parser.region(state, "body", signature.arguments + buffers)


def _print_function(printer: Printer, op: Operation) -> None:
    type = type_of(op)
    printer.write(" " + printer.attribute(SymbolRefAttr.get(op.symbol_name or "")))
    printer.write(spell_signature(printer, op, type.inputs, type.results))
    printer.write(spell_buffers(printer, op, entry_arguments(op)[len(type.inputs) :]))
    printer.write(" kernel" if op.get_attribute(KERNEL) is UNIT else "")
    printer.write(printer.attr_dict(op, _IN_HEADER, keyword=True) + " ")
    printer.region(op.regions[0], entry_arguments=False)


def _verify_header(op: Operation) -> None:
    type = type_of(op)
    if op.symbol_name is None:
        raise Invalid("requires string attribute 'sym_name'")
    verify_signature_attributes(op, len(type.inputs), len(type.results))
    if type.results and op.get_attribute(KERNEL) is UNIT:
        raise Invalid("expected void return type for kernel function")


def _verify_function(op: Operation) -> None:
    inputs, arguments = type_of(op).inputs, entry_arguments(op)
    if op.regions[0].entry is None:
        raise Invalid("expected body with at least one block")
    if len(arguments) < (least := len(inputs) + workgroup_count(op)):
        raise Invalid(f"expected at least {least} arguments to body region")
    for index, type in enumerate(inputs):
        if arguments[index].type is not type:
            raise Invalid(
                f"expected body region argument #{index} to be of type '{type}', "
                f"got '{arguments[index].type}'"
            )
    verify_buffers(op, arguments[len(inputs) :])


def _verify_return(op: Operation) -> None:
    function = cast("Operation", op.parent_op)
    results = type_of(function).results
    if len(op.operands) != len(results):
        note = (function.location, "return type declared here")
        raise Invalid(f"expected {len(results)} result operands", notes=[note])
    for index, value in enumerate(op.operands):
        if value.type is not results[index]:
            raise Invalid(f"unexpected type `'{value.type}'' for operand #{index}")


def extend(code: DialectExtension) -> None:
    code.op(
        "func",
        parse=_parse_function,
        print=_print_function,
        verify_types=_verify_header,
        verify=None,  # the body takes more than the function's inputs
    )
    code.op("func", verify=_verify_function)
    code.op("return", verify=_verify_return)

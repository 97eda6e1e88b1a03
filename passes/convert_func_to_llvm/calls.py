"""Calls and returns."""

from __future__ import annotations

from ...engine import Declined, Operands
from ...ir import FunctionType, MemRefType, Operation, SymbolRefAttr, Value
from .._llvm.descriptors import ALIGNED, Descriptor
from .._llvm.emitter import Emitter, call_attributes
from .._llvm.runtime import BARE_POINTER
from .._llvm.unranked import copy_to_heap, take_from_heap
from .._stack import is_unranked
from .bare_buffers import allocate_exactly
from .convention import Convention, describe_pointer
from .functions import check_function, is_variadic


def _callee(emit: Emitter, bare: bool, name: object) -> Operation | None:
    """The function that a name stands for. What names one that stays must stay too."""
    callee = emit.rewriter.lookup(name) if isinstance(name, SymbolRefAttr) else None
    if callee is not None and callee.name == "func.func":
        check_function(emit.types, bare, callee)
    return callee


def lower_constant(bare: bool, op: Operation, operands: Operands, emit: Emitter) -> Value:
    callee, type = _callee(emit, bare, op.named.value), op.result.type
    assert isinstance(type, FunctionType)
    if not bare and callee is not None and callee.get_attribute(BARE_POINTER) is not None:
        has_memrefs = any(isinstance(each, MemRefType) for each in type.inputs + type.results)
        if has_memrefs and not all(_leaves_module(emit, each) for each in op.result.users):
            problem = f"cannot lower the address of {op.named.value}, which has '{BARE_POINTER}'"
            emit.rewriter.fail(op, f"{problem}: an indirect call would pass it descriptors")
    attributes = {**op.discardable_attributes.entries, "global_name": op.named.value}
    return emit.value("mlir.addressof", emit.types.pointer, (), attributes)


def _leaves_module(emit: Emitter, user: Operation) -> bool:
    """Whether `user` hands the address of a function to code that has its own conventions."""
    callee = emit.rewriter.lookup(user.named.callee) if user.name == "func.call" else None
    is_external = callee is not None and callee.is_declaration
    return is_external or user.name == "builtin.unrealized_conversion_cast"


def lower_call(bare: bool, op: Operation, operands: Operands, emit: Emitter) -> list[Value]:
    rewriter, name = emit.rewriter, op.get_attribute("callee")
    callee = _callee(emit, bare, name)
    convention = Convention(emit.types, bare, callee)
    inputs = [x for each in op.operands for x in convention.argument_types(each.type)]
    result = convention.result_type([each.type for each in op.results])
    if convention.is_bare and (callee is None or not callee.is_declaration):
        allocate_exactly(emit, op)
    arguments: list[Value] = []
    for old, new in zip(op.operands, operands, strict=True):
        arguments += convention.arguments(emit, old.type, new)
    attributes = {**op.attributes, **call_attributes(len(arguments))}
    if len(arguments) != len(operands) or name is None:
        attributes.pop("arg_attrs", None)
    if len(op.results) != 1:
        attributes.pop("res_attrs", None)
    if callee is not None and is_variadic(callee):
        attributes["var_callee_type"] = emit.types.function(inputs, result, True)
    call = rewriter.create("llvm.call", arguments, [] if result is None else [result], attributes)
    values = list(call.results)
    if len(op.results) > 1:
        fields = [convention.whole_type(each.type) for each in op.results]
        values = [emit.extract(call.result, type, index) for index, type in enumerate(fields)]
    for index, old in enumerate(op.results):
        if isinstance(old.type, MemRefType) and convention.is_bare:
            values[index] = describe_pointer(emit, old.type, values[index])
        elif is_unranked(old):
            values[index] = take_from_heap(emit, old, values[index])
    return values


def lower_return(bare: bool, op: Operation, operands: Operands, emit: Emitter) -> None:
    function = op.parent_op
    assert function is not None
    if isinstance(function.get_attribute("function_type"), FunctionType):
        raise Declined("its function was not converted")
    convention = Convention(emit.types, bare, function)
    types = [each.type for each in op.operands]
    result, values = convention.result_type(types), list(operands)
    if convention.is_bare:
        allocate_exactly(emit, op)
    for index, type in enumerate(types):
        if isinstance(type, MemRefType) and convention.is_bare:
            values[index] = Descriptor(emit, type, values[index]).pointer(ALIGNED)
        elif isinstance(type, MemRefType) and not type.has_rank:
            values[index] = copy_to_heap(emit, type, values[index])
    if result is not None and len(values) > 1:
        whole = emit.poison(result)
        for index, value in enumerate(values):
            whole = emit.insert(whole, value, index)
        values = [whole]
    emit.op("return", values, op.discardable_attributes.entries)

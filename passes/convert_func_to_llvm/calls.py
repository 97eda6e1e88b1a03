"""Calls and returns."""

from __future__ import annotations

from ...engine import ConversionRewriter, Declined, Operands
from ...ir import FunctionType, MemRefType, Operation, SymbolRefAttr, Type, Value
from .._llvm.descriptors import ALLOCATED, RANK, RANKED, Descriptor
from .._llvm.emitter import Emitter, call_attributes
from .._llvm.types import I8
from .convention import Convention, describe_pointer
from .functions import is_variadic

_POINTER_BYTES = 8


def lower_call(bare: bool, op: Operation, operands: Operands, emit: Emitter) -> list[Value]:
    rewriter, name = emit.builder, op.get_attribute("callee")
    assert isinstance(rewriter, ConversionRewriter)
    callee = rewriter.lookup(name) if isinstance(name, SymbolRefAttr) else None
    convention = Convention(emit.types, bare, callee)
    inputs = [x for each in op.operands for x in convention.argument_types(each.type)]
    result = convention.result_type([each.type for each in op.results])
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
    for index, type in enumerate([each.type for each in op.results]):
        if isinstance(type, MemRefType) and convention.is_bare:
            values[index] = describe_pointer(emit, type, values[index])
        elif _is_unranked(type):
            values[index] = _move_ranked_part(emit, values[index], to_heap=False)
    return values


def lower_return(bare: bool, op: Operation, operands: Operands, emit: Emitter) -> None:
    function = op.parent_op
    assert function is not None
    if isinstance(function.get_attribute("function_type"), FunctionType):
        raise Declined("its function was not converted")
    convention = Convention(emit.types, bare, function)
    types = [each.type for each in op.operands]
    result, values = convention.result_type(types), list(operands)
    for index, type in enumerate(types):
        if isinstance(type, MemRefType) and convention.is_bare:
            values[index] = Descriptor(emit, type, values[index]).pointer(ALLOCATED)
        elif _is_unranked(type):
            values[index] = _move_ranked_part(emit, values[index], to_heap=True)
    if result is not None and len(values) > 1:
        whole = emit.poison(result)
        for index, value in enumerate(values):
            whole = emit.insert(whole, value, index)
        values = [whole]
    emit.op("return", values, op.discardable_attributes.entries)


def _is_unranked(type: Type) -> bool:
    return isinstance(type, MemRefType) and not type.has_rank


def _move_ranked_part(emit: Emitter, descriptor: Value, to_heap: bool) -> Value:
    """What an unranked memref points to may be on the stack, so it returns through the heap."""
    types = emit.types
    one, two = emit.index(1), emit.index(2)
    number_size = emit.index((types.index.width + 7) // 8)
    pointers = emit.binary("mul", two, emit.index(_POINTER_BYTES))
    extents = emit.binary("mul", two, emit.extract(descriptor, types.index, RANK))
    numbers = emit.binary("mul", emit.binary("add", extents, one), number_size)
    size = emit.binary("add", pointers, numbers)
    if to_heap:
        copy = emit.call_runtime("malloc", [size], types.pointer).result
    else:
        copy = emit.alloca(I8, size)
    source = emit.extract(descriptor, types.pointer, RANKED)
    emit.copy_bytes(copy, source, size)
    if not to_heap:
        emit.call_runtime("free", [source])
    moved = emit.poison(descriptor.type)
    moved = emit.insert(moved, emit.extract(descriptor, types.index, RANK), RANK)
    return emit.insert(moved, copy, RANKED)

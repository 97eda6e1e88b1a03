"""Calls of library functions such as `malloc`, which the module may declare or define itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from ...engine import Declined
from ...ir import (
    FunctionType,
    IntegerType,
    Operation,
    SymbolRefAttr,
    Type,
    Value,
)
from .emitter import Emitter, call_attributes

GENERIC_PREFIX: Final = "_mlir_memref_to_llvm_"
"""What the names of the allocation functions start with, under `use-generic-functions`."""

BARE_POINTER: Final = "llvm.bareptr"
"""On a function, the bare-pointer convention. On an `alloc`, that one pointer must do for it."""

_LEAST_ALIGNMENT: Final = 16  # some C libraries refuse less
_CAST: Final = "builtin.unrealized_conversion_cast"


def call_runtime(
    emit: Emitter, name: str, arguments: Sequence[Value], result: Type | None = None
) -> Sequence[Value]:
    """Call a function of a library, and declare it unless the module has it already."""
    own = emit.rewriter.existing(name)
    inputs = [each.type for each in arguments]
    if own is None:
        type = emit.types.function(inputs, result)
        emit.declare("llvm.func", {"sym_name": name, "function_type": type})
        return emit.call(name, arguments, result).results
    found = _signature(emit, own)
    if found is None or not _fits(inputs, result, *found):
        wanted = emit.types.function(inputs, result)
        problem = f"lowering to LLVM needs the name '{name}' for a function of type '{wanted}'"
        emit.rewriter.fail(own, f"{problem}: give this symbol another name")
    parameters, output = found
    arguments = [emit.resize(*pair) for pair in zip(arguments, parameters, strict=True)]
    header = own.get_attribute("function_type")
    if isinstance(header, FunctionType) and not _functions_are_lowered(emit):
        pairs = zip(arguments, header.inputs, strict=True)
        given = [_cast(emit, value, type) for value, type in pairs]
        callee = {"callee": SymbolRefAttr.get(name)}
        return emit.builder.create("func.call", given, header.results, callee).results
    attributes = {"callee": SymbolRefAttr.get(name), **call_attributes(len(arguments))}
    if "CConv" in own.attributes:
        attributes["CConv"] = own.attributes["CConv"]
    return emit.builder.create(
        "llvm.call", arguments, [output] if output else [], attributes
    ).results


def _signature(emit: Emitter, symbol: Operation) -> tuple[list[Type], Type | None] | None:
    """The parameters and the result that a symbol has in LLVM, if it is a plain function."""
    type = symbol.get_attribute("function_type")
    if symbol.name == "llvm.func":
        header = symbol.named.function_type
        result = None if str(header.return_type) == "!llvm.void" else header.return_type
        return None if header.var_arg else (list(header.params), result)
    if symbol.name != "func.func" or not isinstance(type, FunctionType) or len(type.results) > 1:
        return None
    if symbol.get_attribute("func.varargs") is not None:
        return None
    try:
        results = [emit.types.convert(each) for each in type.results]
        return [emit.types.convert(each) for each in type.inputs], results[0] if results else None
    except Declined:
        return None


def _fits(
    inputs: Sequence[Type], result: Type | None, parameters: Sequence[Type], output: Type | None
) -> bool:
    """Integers may differ in width, and a result that we have no use for may be anything."""
    if len(inputs) != len(parameters) or (result is not None and output is not result):
        return False
    return all(
        a is b or (isinstance(a, IntegerType) and isinstance(b, IntegerType))
        for a, b in zip(inputs, parameters, strict=True)
    )


def _functions_are_lowered(emit: Emitter) -> bool:
    """Whether a `func.func` will be an `llvm.func` by the time that the call is verified.

    A pipeline that is nested on functions sees their old headers. If it has lowered its own anchor,
    it does the same to the others.
    """
    anchor = emit.rewriter.root
    if emit.types.lowers_functions or anchor.name != "llvm.func":
        return emit.types.lowers_functions
    return emit.rewriter.existing(anchor.symbol_name or "") is not anchor


def _cast(emit: Emitter, value: Value, type: Type) -> Value:
    return value if value.type is type else emit.builder.create(_CAST, [value], [type]).result


def allocate(emit: Emitter, size: Value, prefix: str = "") -> Value:
    name = prefix + "alloc" if prefix else "malloc"
    return call_runtime(emit, name, [emit.resize(size, emit.types.size)], emit.types.pointer)[0]


def allocate_aligned(emit: Emitter, size: Value, alignment: Value, prefix: str = "") -> Value:
    """Allocate at a multiple of `alignment`. C takes a power of two that divides the size."""
    size, alignment = [emit.resize(each, emit.types.index) for each in (size, alignment)]
    power = emit.binary("and", alignment, emit.binary("sub", emit.index(0), alignment))
    power = emit.binary("intr.umax", power, emit.index(_LEAST_ALIGNMENT))
    arguments = [emit.resize(x, emit.types.size) for x in (power, round_up(emit, size, power))]
    return call_runtime(emit, prefix + "aligned_alloc", arguments, emit.types.pointer)[0]


def free(emit: Emitter, pointer: Value, prefix: str = "") -> None:
    call_runtime(emit, prefix + "free", [emit.in_space(pointer, emit.types.pointer)])


def round_up(emit: Emitter, number: Value, step: Value) -> Value:
    beyond = emit.binary("add", number, emit.binary("sub", step, emit.index(1)))
    return emit.binary("sub", beyond, emit.binary("urem", beyond, step))

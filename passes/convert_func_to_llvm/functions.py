"""Functions, and the wrappers through which C calls them or they call C."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from ...engine import ConversionRewriter, Declined, Operands
from ...ir import (
    ArrayAttr,
    Attribute,
    Builder,
    DialectType,
    DictAttr,
    FunctionType,
    IntegerAttr,
    MemRefType,
    Operation,
    Type,
    Value,
)
from .._common import visibility
from .._llvm.descriptors import unpack
from .._llvm.emitter import Emitter
from .._llvm.types import LLVMTypes
from .convention import Convention, describe_fields

_NO_ATTRIBUTES: Final = DictAttr.get({})
_PURE: Final = (
    "#llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, "
    "targetMem0 = none, targetMem1 = none>"
)


def is_variadic(function: Operation) -> bool:
    """Whether a function, converted or not, takes more arguments than it names."""
    mark, type = function.get_attribute("func.varargs"), function.get_attribute("function_type")
    if isinstance(type, DialectType):
        return bool(type.parameters["varArg"])
    return isinstance(mark, IntegerAttr) and bool(mark.value)


def check_function(types: LLVMTypes, bare: bool, op: Operation) -> None:
    """Decline a `func.func` that cannot be lowered."""
    header: FunctionType = op.named.function_type
    convention = Convention(types, bare, op)
    for type in header.inputs + header.results:
        convention.whole_type(type)
    if _has_wrapper(op, convention) and is_variadic(op):
        raise Declined("a variadic function can have no C interface")
    if op.named.arg_attrs is not None:
        _argument_attributes(op, header, types)


def _has_wrapper(op: Operation, convention: Convention) -> bool:
    return op.get_attribute("llvm.emit_c_interface") is not None and not convention.is_bare


def lower_function(
    types: LLVMTypes, bare: bool, op: Operation, operands: Operands, rewriter: ConversionRewriter
) -> None:
    header: FunctionType = op.named.function_type
    check_function(types, bare, op)
    convention = Convention(types, bare, op)
    groups = [convention.argument_types(each) for each in header.inputs]
    result = convention.result_type(header.results)
    extras = _argument_attributes(op, header, types)
    spread: list[DictAttr] = []
    for group, extra in zip(groups, extras, strict=True):
        spread += [extra if len(group) == 1 else _NO_ATTRIBUTES] * len(group)
    shared = op.discardable_attributes.entries
    for name in ("func.varargs", "llvm.linkage", "llvm.readnone"):
        shared.pop(name, None)
    if visibility(op) != "public":
        shared["sym_visibility"] = op.named.sym_visibility
    if "llvm.linkage" in op.attributes:
        shared["linkage"] = op.attributes["llvm.linkage"]
    inputs = [type for group in groups for type in group]
    attributes = shared | _header(op, types.function(inputs, result, is_variadic(op)), spread)
    if len(header.results) == 1 and op.named.res_attrs is not None:
        attributes["res_attrs"] = op.named.res_attrs
    if "llvm.readnone" in op.attributes:
        attributes["memory_effects"] = op.context.parse_attribute(_PURE)
    made = rewriter.create("llvm.func", (), (), attributes, regions=1)
    body = made.regions[0]
    rewriter.move_blocks(op.regions[0], body)
    if body.entry is not None:
        rewriter.convert_block(body.entry, groups)
    if _has_wrapper(op, convention):
        _declare(_Wrapper(types, header, result).build(made, groups, shared, extras), rewriter)
    rewriter.replace(op, made)


def _declare(wrapper: Operation, rewriter: ConversionRewriter) -> None:
    """The module may define a wrapper that is only declared here, but have no other use for it."""
    own, type = rewriter.existing(wrapper.symbol_name or ""), wrapper.named.function_type
    if own is None:
        rewriter.declare(wrapper)
    elif not wrapper.is_declaration or own.get_attribute("function_type") is not type:
        problem = f"'llvm.emit_c_interface' needs the name '{wrapper.symbol_name}'"
        rewriter.fail(own, f"{problem}: give this symbol another name")


def _header(named: Operation, type: Type, extras: Sequence[DictAttr]) -> dict[str, Attribute]:
    header = {"sym_name": named.attributes["sym_name"], "function_type": type}
    if any(each is not _NO_ATTRIBUTES for each in extras):
        header["arg_attrs"] = ArrayAttr.get(extras)
    return header


def _argument_attributes(op: Operation, header: FunctionType, types: LLVMTypes) -> list[DictAttr]:
    given = op.named.arg_attrs
    if given is None:
        return [_NO_ATTRIBUTES] * len(header.inputs)
    made = []
    for type, extra in zip(header.inputs, given.elements, strict=True):
        entries = extra.entries
        for name in ("llvm.byval", "llvm.byref", "llvm.inalloca", "llvm.sret"):
            if isinstance(entries.get(name), Type):
                if not isinstance(type, DialectType) or type.mnemonic != "ptr":
                    raise Declined(f"'{name}' is on an argument that is no pointer")
                entries[name] = types.convert(entries[name])
        made.append(DictAttr.get(entries))
    return made


class _Wrapper:
    """`_mlir_ciface_NAME`: it takes pointers to descriptors, and first one to a struct result."""

    def __init__(self, types: LLVMTypes, header: FunctionType, result: Type | None) -> None:
        self._types = types
        self._inputs = header.inputs
        self._result = result
        self._has_slot = isinstance(result, DialectType) and result.mnemonic == "struct"

    def build(
        self,
        function: Operation,
        groups: list[list[Type]],
        shared: dict[str, Attribute],
        extras: list[DictAttr],
    ) -> Operation:
        """Define whichever of the two is not defined elsewhere, and return the wrapper."""
        types, name = self._types, f"_mlir_ciface_{function.symbol_name}"
        inputs = [types.pointer] * self._has_slot + [
            types.pointer if isinstance(each, MemRefType) else types.convert(each)
            for each in self._inputs
        ]
        type = types.function(inputs, None if self._has_slot else self._result)
        attributes = shared | _header(function, type, [_NO_ATTRIBUTES] * self._has_slot + extras)
        if function.is_declaration:
            attributes.pop("linkage", None)
        builder = Builder(function.context, function.location)
        wrapper = builder.create("llvm.func", (), (), {**attributes, "sym_name": name}, regions=1)
        if function.is_declaration:
            private = function.context.parse_attribute("#llvm.linkage<private>")
            function.set_attribute("linkage", private)
            self._call_wrapper(function, groups, name)
        else:
            self._call_function(wrapper, inputs, function.symbol_name or "")
        return wrapper

    def _call_function(self, wrapper: Operation, inputs: list[Type], name: str) -> None:
        block = wrapper.regions[0].add_block(inputs)
        emit = Emitter(Builder.at_end(block), self._types)
        arguments: list[Value] = []
        for type, given in zip(self._inputs, block.arguments[self._has_slot :], strict=True):
            if isinstance(type, MemRefType):
                arguments += unpack(emit, type, emit.load(given, self._types.convert(type)))
            else:
                arguments.append(given)
        results = emit.call(name, arguments, self._result).results
        if self._has_slot:
            emit.op("store", [results[0], block.arguments[0]])
        emit.op("return", () if self._has_slot else results)

    def _call_wrapper(self, function: Operation, groups: list[list[Type]], name: str) -> None:
        block = function.regions[0].add_block([type for group in groups for type in group])
        emit, given = Emitter(Builder.at_end(block), self._types), iter(block.arguments)
        result = self._result
        arguments = [emit.alloca(result)] if result is not None and self._has_slot else []
        for type, group in zip(self._inputs, groups, strict=True):
            parts: list[Value] = [next(given) for _ in group]
            if isinstance(type, MemRefType):
                parts = [emit.spill(describe_fields(emit, type, parts))]
            arguments += parts
        results = emit.call(name, arguments, None if self._has_slot else result).results
        if result is not None and self._has_slot:
            results = (emit.load(arguments[0], result),)
        emit.op("return", results)

"""Tokens and handles, memory on the device, and compiled objects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, cast

from ...attributes.base import Attribute
from ...attributes.builtin import StringAttr
from ...attributes.dialect import DialectAttr
from ...attributes.types import MemRefType, element_type_of
from ...declare.constraints import exactly
from ...declare.definition import Directive
from ...errors import Invalid
from ...text.format_elements import result_group
from ...verify.declared import shapes_agree
from ..memref.allocation import verify_allocation
from ..shared import plain_type

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.extension import DialectExtension
    from ...declare.parametric import Values
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

TOKEN: Final = plain_type("gpu", "async.token")

# By constraint: the mnemonic of the one type that meets it, and its summary.
_HANDLES: Final = {
    "GPU_AsyncToken": ("async.token", "async token type"),
    "GPU_SparseDnTensorHandle": ("sparse.dntensor_handle", "dense tensor handle type"),
    "GPU_SparseSpMatHandle": ("sparse.spmat_handle", "sparse matrix handle type"),
    "GPU_SparseSpGEMMOpHandle": ("sparse.spgemmop_handle", "SpGEMM operation handle type"),
}
_FORMATS: Final = ("offload", "assembly", "bin", "fatbin")


def parse_dependencies(parser: Parser, state: OpState, token: str, dependencies: str) -> None:
    state.types[token] = [TOKEN] if parser.accept("async") else []
    state.operands[dependencies] = parser.operands("[", "]") if parser.at("[") else []


def _print_dependencies(printer: Printer, op: Operation, token: str, dependencies: str) -> None:
    awaited = op.operand_group(dependencies)
    words = ["async"] if result_group(op, token) else []
    printer.write(" ".join([*words, f"[{printer.values(awaited)}]"] if awaited else words))


def _first_object() -> DialectAttr:
    return DialectAttr.get("gpu", "select_object")


def _parse_handler(parser: Parser, state: OpState, name: str) -> None:
    state.attributes[name] = _first_object()
    if parser.accept("<"):
        state.attributes[name] = parser.attribute()
        parser.expect(">")


def _print_handler(printer: Printer, op: Operation, name: str) -> None:
    handler = op.get_attribute(name)
    if handler is not None and handler is not _first_object():
        printer.write(f"<{printer.attribute(handler)}>")


def _parse_object(parser: Parser, values: Values, format: str, data: str) -> None:
    if not parser.at('"'):
        values[format] = parser.optional_keyword(_FORMATS)
        if not values[format]:
            parser.fail("expected keyword for GPU object format")
        parser.expect("=")
    values[data] = StringAttr.get(parser.string())


def _print_object(printer: Printer, values: Values, format: str, data: str) -> None:
    prefix = "" if values[format] == "fatbin" else f"{values[format]} = "
    printer.write(prefix + printer.attribute(values[data]))


def _verify_copy(op: Operation) -> None:
    types = [each.type for each in op.operands[-2:]]
    if element_type_of(types[0]) is not element_type_of(types[1]):
        raise Invalid("arguments have incompatible element type")
    if not shapes_agree(types):
        raise Invalid("arguments have incompatible shape")


def _verify_shared_memory(op: Operation) -> None:
    type = cast(MemRefType, op.result.type)
    workgroup = DialectAttr.get("gpu", "address_space<workgroup>")
    if type.memory_space is not workgroup:
        raise Invalid("address space must be address_space<workgroup>")
    if type.has_static_shape:
        raise Invalid(f"result memref type must be memref<?xi8, {workgroup}>")


def _is_foreign(attribute: Attribute) -> bool:
    """Any dialect may bring targets and handlers, so only builtin attributes are ruled out."""
    return isinstance(attribute, DialectAttr)


def extend(code: DialectExtension) -> None:
    for key, (mnemonic, summary) in _HANDLES.items():
        code.type(mnemonic, parameters={})
        code.constraint(key, exactly(summary, plain_type("gpu", mnemonic)))
    code.predicate("TargetAttrInterface", _is_foreign)
    code.predicate("OffloadingTranslationAttrTrait", _is_foreign)
    code.directive("AsyncDependencies", Directive(parse_dependencies, _print_dependencies))
    code.directive("OffloadingHandler", Directive(_parse_handler, _print_handler))
    code.directive("Object", Directive(_parse_object, _print_object))
    code.op("alloc", verify_types=verify_allocation)
    code.op("memcpy", verify_types=_verify_copy)
    code.op("dynamic_shared_memory", verify_types=_verify_shared_memory)

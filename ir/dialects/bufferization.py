"""The `bufferization` dialect: what its table leaves to code."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import traits
from ..attributes.dialect import DialectType
from ..attributes.types import DYNAMIC, I1, MemRefType, TensorType
from ..declare.extension import DialectExtension
from ..effects import EffectsOn
from ..errors import Invalid
from ..traits import Effect
from ..verify.declared import shapes_agree
from .shapes import shaped, shaped_type

if TYPE_CHECKING:
    from ..attributes.base import Type
    from ..core import Operation
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("bufferization")


def _parse_alloc(parser: Parser, state: OpState) -> None:
    state.operands["dynamic_sizes"] = parser.operands("(", ")")
    if parser.accept("copy"):
        state.operands["copy"] = parser.operands("(", ")")
    if parser.accept("size_hint"):
        parser.expect("=")
        state.operands["size_hint"] = [parser.operand()]
    parser.attr_dict(state)
    parser.expect(":")
    state.types["result"] = [parser.type()]
    state.types["copy"] = state.types["result"] if "copy" in state.operands else []


def _print_alloc(printer: Printer, op: Operation) -> None:
    printer.write(f"({printer.values(op.operand_group('dynamic_sizes'))})")
    for name, form in (("copy", " copy({})"), ("size_hint", " size_hint={}")):
        for value in op.operand_group(name):
            printer.write(form.format(printer.value(value)))
    printer.write(f"{printer.attr_dict(op)} : {printer.type(op.result.type)}")


def _verify_alloc(op: Operation) -> None:
    sizes, copy = op.operand_group("dynamic_sizes"), op.operand_group("copy")
    wanted = shaped_type(op.result).shape.count(DYNAMIC)
    if copy and sizes:
        raise Invalid("dynamic sizes not needed when copying a tensor", prefix=False)
    if not copy and len(sizes) != wanted:
        raise Invalid(f"incorrect number of dynamic sizes, has {len(sizes)}, expected {wanted}")
    if copy and copy[0].type is not op.result.type:
        raise Invalid("expected that `copy` and return type match", prefix=False)


def _verify_dealloc(op: Operation) -> None:
    if len(op.operand_group("memrefs")) != len(op.operand_group("conditions")):
        raise Invalid("must have the same number of conditions as memrefs to deallocate")
    if len(op.operand_group("retained")) != len(op.results):
        raise Invalid(
            "must have the same number of updated conditions (results) as retained operands"
        )


def _verify_materialize(op: Operation) -> None:
    source, dest = shaped(op, "source"), shaped(op, "dest")
    is_buffer = isinstance(dest, MemRefType)
    if [each.type for each in op.results] != ([] if is_buffer else [dest]):
        raise Invalid(
            "memref 'dest' implies zero results"
            if is_buffer
            else "tensor 'dest' implies exactly one tensor result of its type"
        )
    if "restrict" in op.attributes and not is_buffer:
        raise Invalid("'restrict' is valid only for memref destinations")
    if ("writable" in op.attributes) != is_buffer:
        raise Invalid(
            "'writable' must be specified if and only if the destination is of memref type"
        )
    if source.has_rank != dest.has_rank or not shapes_agree((source, dest)):
        raise Invalid("source/destination shapes are incompatible")


def _match_as_buffers(tensor: Type, buffer: Type) -> bool:
    if not isinstance(tensor, TensorType) or not isinstance(buffer, MemRefType):
        return True
    return (tensor.shape, tensor.element_type) == (buffer.shape, buffer.element_type)


CODE.op("alloc_tensor", parse=_parse_alloc, print=_print_alloc, verify_types=_verify_alloc)
CODE.op("clone", effects=EffectsOn(input=Effect.READ, output=Effect.ALLOCATE | Effect.WRITE))
CODE.op(
    "dealloc",
    infer_results=lambda types, attributes: [I1] * len(types["retained"]),
    verify_types=_verify_dealloc,
)
CODE.op(
    "materialize_in_destination",
    traits=[traits.BUFFER_EFFECTS],
    effects=EffectsOn(dest=Effect.WRITE),
    verify_types=_verify_materialize,
)
CODE.predicate("TensorLikeType", lambda type: isinstance(type, (TensorType, DialectType)))
CODE.predicate("BufferLikeType", lambda type: isinstance(type, (MemRefType, DialectType)))
CODE.predicate("typesMatchAfterBufferization", _match_as_buffers)

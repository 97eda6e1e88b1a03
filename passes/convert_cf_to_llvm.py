"""The `convert-cf-to-llvm` pass."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from ..engine import (
    ConversionPattern,
    ConversionRewriter,
    Declined,
    Operands,
    conversion_pattern,
    register_pass,
    rename,
)
from ..ir import DenseElementsAttr, FunctionLike, Operation, SymbolRefAttr, TensorType, UnitAttr
from ._llvm.emitter import Emitter
from ._llvm.lowering import LowerToLLVM
from ._llvm.types import I8, LLVMTypes

__all__ = ["ControlFlowToLLVM"]


@register_pass
class ControlFlowToLLVM(LowerToLLVM):
    """Lower branches and assertions to the `llvm` dialect."""

    name = "convert-cf-to-llvm"
    display_name = "ConvertControlFlowToLLVMPass"

    def patterns(self, types: LLVMTypes) -> Iterable[ConversionPattern]:
        yield from [rename(f"cf.{name}", f"llvm.{name}") for name in ("br", "cond_br", "switch")]
        yield conversion_pattern("cf.assert", name="cf.assert to llvm")(partial(_assert, types))


def _assert(
    types: LLVMTypes, op: Operation, operands: Operands, rewriter: ConversionRewriter
) -> None:
    """Branch to a block that prints the message and aborts."""
    from hashlib import sha256  # slow to import, and seldom needed

    head, region = op.parent_block, op.parent_region
    assert head is not None and region is not None
    holder = region.parent_op
    if holder.interface(FunctionLike) is None and holder.name != "scf.execute_region":
        if head.is_entry and region.blocks[-1] is head:
            raise Declined(f"'{holder.name}' may take only one block")
    text = op.named.msg.value.encode("utf-8", "surrogateescape") + b"\0"
    # A name that follows from the text is the same whichever worker comes to it first.
    name, type = f"assert_msg_{sha256(text).hexdigest()[:16]}", types.array([len(text)], I8)
    emit = Emitter(rewriter, types)
    emit.declare(
        "llvm.mlir.global",
        {
            "sym_name": name,
            "global_type": type,
            "constant": UnitAttr.get(),
            "linkage": op.context.parse_attribute("#llvm.linkage<private>"),
            "value": DenseElementsAttr.from_bytes(text, TensorType.get([len(text)], I8)),
        },
    )
    message = emit.value(
        "mlir.addressof", types.pointer, (), {"global_name": SymbolRefAttr.get(name)}
    )
    first = message.defining_op
    emit.call_runtime("puts", [emit.address(message, type, [0])])
    emit.call_runtime("abort", [])
    emit.op("unreachable")
    assert first is not None
    tail = head.split_before(op)
    failure = head.split_before(first)
    failure.move_to_end(region)
    rewriter.create(
        "llvm.cond_br",
        [operands[0], (), ()],
        successors=[tail, failure],
        location=op.location,
        before=head,
    )
    rewriter.erase(op)

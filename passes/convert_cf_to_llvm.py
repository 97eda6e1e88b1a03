"""The `convert-cf-to-llvm` pass."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import cast

from ..engine import (
    ConversionPattern,
    ConversionRewriter,
    Declined,
    Operands,
    conversion_pattern,
    register_pass,
    rename,
)
from ..ir import (
    Attribute,
    Block,
    Builder,
    DenseElementsAttr,
    IntegerAttr,
    Operation,
    SymbolRefAttr,
    TensorType,
    UnitAttr,
)
from ._common import may_branch_in
from ._llvm.emitter import Emitter
from ._llvm.lowering import LowerToLLVM
from ._llvm.runtime import call_runtime
from ._llvm.types import I8, LLVMTypes

__all__ = ["ControlFlowToLLVM"]


@register_pass(per_child=True)
class ControlFlowToLLVM(LowerToLLVM):
    """Lower branches and assertions to the `llvm` dialect."""

    name = "convert-cf-to-llvm"
    display_name = "ConvertControlFlowToLLVMPass"

    def patterns(self, types: LLVMTypes) -> Iterable[ConversionPattern]:
        yield from [rename(f"cf.{name}", f"llvm.{name}") for name in ("br", "cond_br")]
        yield rename("cf.switch", "llvm.switch", partial(_switch_attributes, types))
        yield conversion_pattern("cf.assert", name="cf.assert to llvm")(partial(_assert, types))


def _switch_attributes(types: LLVMTypes, op: Operation) -> dict[str, Attribute]:
    """The cases take the converted type of the flag, which has no sign."""
    made, cases = op.properties.entries, op.get_attribute("case_values")
    if isinstance(cases, DenseElementsAttr):
        element = types.convert(cases.shaped_type.element_type)
        values = [IntegerAttr.get(cast(IntegerAttr, x).value, element) for x in cases.elements]
        type = cases.shaped_type.with_element_type(element)
        made["case_values"] = DenseElementsAttr.get(values, type)
    return made


def _assert(
    types: LLVMTypes, op: Operation, operands: Operands, rewriter: ConversionRewriter
) -> None:
    """Lower all the assertions of a block: split from its end, no operation moves twice."""
    head, region = op.parent_block, op.parent_region
    assert head is not None and region is not None
    if not may_branch_in(region):
        raise Declined(f"'{region.parent_op.name}' may take only one block")
    checks = [each for each in head.operations if each.name == "cf.assert"]
    failures = [_failure(Emitter(rewriter, types), each, region.add_block()) for each in checks]
    for check, failure in zip(checks[::-1], failures[::-1], strict=True):
        targets = [head.split_before(check), failure]
        Builder.at_end(head).create(
            "llvm.cond_br", [check.operands[0], (), ()], successors=targets, location=check.location
        )
        rewriter.erase(check)


def _failure(outside: Emitter, check: Operation, block: Block) -> Block:
    """Fill a block that prints the message of an assertion, and aborts."""
    from hashlib import sha256  # slow to import, and seldom needed

    types, text = outside.types, check.named.msg.value.encode("utf-8", "surrogateescape") + b"\0"
    # A name that follows from the text is the same whichever worker comes to it first.
    name, type = f"assert_msg_{sha256(text).hexdigest()[:16]}", types.array([len(text)], I8)
    outside.declare(
        "llvm.mlir.global",
        {
            "sym_name": name,
            "global_type": type,
            "constant": UnitAttr.get(),
            "linkage": check.context.parse_attribute("#llvm.linkage<private>"),
            "value": DenseElementsAttr.from_bytes(text, TensorType.get([len(text)], I8)),
        },
    )
    emit = outside.at(Builder.at_end(block))
    message = emit.value(
        "mlir.addressof", types.pointer, (), {"global_name": SymbolRefAttr.get(name)}
    )
    call_runtime(emit, "puts", [emit.address(message, type, [0])])
    call_runtime(emit, "abort", [])
    emit.op("unreachable")
    for each in block.operations:
        each.set_location(check.location)
    return block

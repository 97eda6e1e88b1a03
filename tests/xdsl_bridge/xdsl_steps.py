"""xDSL passes and patterns for the tests, where workers can import them."""

from collections.abc import Callable
from dataclasses import dataclass

from xdsl.dialects import arith, builtin, func
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import RewritePattern, op_type_rewrite_pattern
from xdsl.traits import SymbolTable


class DivisionToCall(RewritePattern):
    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: arith.DivSIOp, rewriter):
        types = [builtin.i32, builtin.i32]
        module = op.get_toplevel_object()
        SymbolTable.insert_or_update(module, func.FuncOp.external("divide", types, types[:1]))
        rewriter.replace(op, func.CallOp("divide", op.operands, types[:1]))


@dataclass(frozen=True)
class Edit(ModulePass):
    """Calls `edit(module, function)`."""

    name = "edit"
    edit: Callable

    def apply(self, ctx, op):
        self.edit(op, op.body.block.last_op)

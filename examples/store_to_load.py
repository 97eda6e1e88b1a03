"""Store-to-load forwarding: a load from where a known value was just stored becomes that value.

    nestpass-opt --load-pass-plugin=examples/store_to_load.py --store-to-load FILE.mlir

Values are followed through a block, and on into the blocks that only it branches to. Any two
pointers may alias, except a stack slot whose address is used for nothing but loads and stores.
"""

from __future__ import annotations

from nestpass.engine import Pass, PassState, register_pass
from nestpass.ir import Block, Effect, IntegerAttr, Operation, Value

NOT_ATOMIC = IntegerAttr.get(0)


def address_of(op: Operation) -> Value | None:
    """The pointer of a load or store that is neither volatile nor atomic."""
    if op.name in ("llvm.load", "llvm.store") and "volatile_" not in op.attributes:
        return op.operands[-1] if op.attributes["ordering"] is NOT_ATOMIC else None
    return None


def is_private_slot(op: Operation) -> bool:
    """Whether `op` allocates memory that only the plain accesses in its own region can reach."""
    return op.name == "llvm.alloca" and all(
        address_of(user) is op.result
        and op.result not in user.operands[:-1]  # storing the address lets it escape
        and user.parent_region is op.parent_region
        for user in op.result.users
    )


def forward(block: Block, known: dict[Value, Value], private: set[Value], state: PassState) -> None:
    """Forward within a block. `known` says what each address holds, and is kept up to date."""
    for op in block.operations:
        address = address_of(op)
        if address is not None and op.name == "llvm.load":
            value = known.get(address)
            if value is not None and value.type is op.result.type:
                op.result.replace_all_uses_with(value)
                op.erase()
                state.count("forwarded")
            continue
        # Calls, and volatile and atomic accesses, count as writes too.
        if op.effects & (Effect.WRITE | Effect.FREE) and address not in private:
            for clobbered in known.keys() - private:
                del known[clobbered]
        if address is not None:
            known[address] = op.operands[0]


@register_pass
class StoreToLoad(Pass):
    """Replace loads with the values that were stored before them."""

    name = "store-to-load"
    anchor = "llvm.func"

    def run(self, op: Operation, state: PassState) -> None:
        entry = op.regions[0].entry
        if entry is None:
            return
        private = {inner.result for inner in op.walk() if is_private_slot(inner)}
        # From the entry, so that a load is replaced before any store of its result is seen.
        pending: list[tuple[Block, dict[Value, Value]]] = [(entry, {})]
        seen = {entry}
        while pending:
            block, known = pending.pop()
            forward(block, known, private, state)
            for successor in block.successors:
                if successor not in seen:
                    seen.add(successor)
                    is_only_way_in = successor.unique_predecessor is block
                    pending.append((successor, known.copy() if is_only_way_in else {}))

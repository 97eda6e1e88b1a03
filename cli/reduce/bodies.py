"""Steps inside functions: on blocks, regions, operations and attributes."""

from __future__ import annotations

from collections.abc import Sequence

from ...ir import (
    Block,
    BranchLike,
    Builder,
    Operation,
    Region,
    Value,
    erase_blocks,
    replace_all_uses,
    traits,
)
from .stand_ins import Arguments


def _blocks(module: Operation) -> list[Block]:
    return [block for op in module.walk() for region in op.regions for block in region.blocks]


def _forwarded(op: Operation, number: int) -> list[Value]:
    """What a terminator passes to a successor, with stand-ins if it does not say."""
    branch, arguments = op.interface(BranchLike), op.successors[number].arguments
    positions = range(0) if branch is None else branch.forwarded(op, number)
    if len(positions) == len(arguments):
        return [op.operands[each] for each in positions]
    stand_ins = Arguments()
    return [stand_ins.get(op, each.type) for each in arguments]


def forks(module: Operation) -> list[Operation]:
    return [op for op in module.walk() if len(op.successors) > 1 and not op.results]


def take_one_way(number: int, module: Operation, chosen: Sequence[Operation]) -> None:
    """Make each go straight to its first (0) or last (-1) successor."""
    for op in chosen:
        _jump(op, number % len(op.successors))
    erase_unreachable(module, unreachable(module))


def later_ways(module: Operation) -> list[tuple[Operation, int]]:
    """The successors of switches that are neither first nor last."""
    return [(op, i) for op in forks(module) for i in range(1, len(op.successors) - 1)]


def take_ways(module: Operation, chosen: Sequence[tuple[Operation, int]]) -> None:
    for op, number in chosen:
        if not op.is_erased:
            _jump(op, number)
    erase_unreachable(module, unreachable(module))


def _jump(op: Operation, number: int) -> None:
    name = "llvm.br" if op.name.startswith("llvm.") else "cf.br"
    Builder.before(op).create(name, _forwarded(op, number), successors=[op.successors[number]])
    op.erase()


def unreachable(module: Operation) -> list[Region]:
    """The regions with blocks that nothing leads to."""
    regions = [region for op in module.walk() for region in op.regions]
    return [region for region in regions if _unreached(region)]


def _unreached(region: Region) -> list[Block]:
    pending, reached = list(region.blocks[:1]), set()
    while pending:
        block = pending.pop()
        if block not in reached:
            reached.add(block)
            pending += block.successors
    return [block for block in region.blocks if block not in reached]


def erase_unreachable(module: Operation, chosen: Sequence[Region]) -> None:
    for region in reversed(chosen):
        erase_blocks(_unreached(region))


def joinable(module: Operation) -> list[Block]:
    """The blocks that have one predecessor, and are that block's only successor."""
    sources = {block: block.unique_predecessor for block in _blocks(module)}
    return [x for x, source in sources.items() if source and source.successors == (x,)]


def join_blocks(module: Operation, chosen: Sequence[Block]) -> None:
    for block in chosen:
        source = block.unique_predecessor
        jump = None if source is None else source.last_op
        if source is None or source is block or jump is None:
            continue
        replace_all_uses(dict(zip(block.arguments, _forwarded(jump, 0), strict=True)))
        jump.erase()
        for op in block.operations:
            op.move_to_end(source)
        block.erase()


def inner_bodies(module: Operation) -> list[Region]:
    """The regions of one block, in operations such as loops."""
    holders = [op for op in module.walk() if op is not module and _is_plain(op)]
    return [region for op in holders for region in op.regions if len(region.blocks) == 1]


def unwrap(module: Operation, chosen: Sequence[Region]) -> None:
    """Put what each region holds in the place of its operation."""
    stand_ins = Arguments()
    for op, block in [(region.parent_op, region.blocks[0]) for region in chosen]:
        if op.is_erased:
            continue
        replace_all_uses({x: stand_ins.get(op, x.type) for x in block.arguments if x.use_count})
        has_terminator = not op.has_trait(traits.NO_TERMINATOR) and bool(block.operations)
        yielded = block.operations[-1].operands if has_terminator else ()
        for inner in block.operations[:-1] if has_terminator else block.operations:
            inner.move_before(op)
        if [each.type for each in yielded] == [each.type for each in op.results]:
            op.replace_all_uses_with(yielded)
        _erase(op, stand_ins)


def _is_plain(op: Operation) -> bool:
    is_last = op.next_op is None and (op.has_trait(traits.TERMINATOR) or not op.is_registered)
    return op.symbol_name is None and not is_last


def operations(module: Operation) -> list[Operation]:
    return [op for op in module.walk() if op is not module and _is_plain(op)]


def erase_operations(kind: type[Arguments], module: Operation, chosen: Sequence[Operation]) -> None:
    stand_ins = kind()
    for op in reversed(chosen):  # users first, so that fewer values need a stand-in
        _erase(op, stand_ins)


def _erase(op: Operation, stand_ins: Arguments) -> None:
    replace_all_uses({x: stand_ins.get(op, x.type) for x in op.results if x.use_count})
    op.erase()


def attributes(module: Operation) -> list[tuple[Operation, str]]:
    return [(op, name) for op in module.walk() for name in op.discardable_attributes]


def remove_attributes(module: Operation, chosen: Sequence[tuple[Operation, str]]) -> None:
    for op, name in chosen:
        op.remove_attribute(name)

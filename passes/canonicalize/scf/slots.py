"""Simplifying the values that flow through structured control flow: constant, repeated, unused."""

from __future__ import annotations

from typing import Final

from ....engine import Rewriter
from ....ir import Operation, Value
from ..matching import body_of, canonical, end_of, is_inside, types_of
from .rebuilding import rebuild

_ROOTS: Final = ("scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while")


class _Slot:
    """A flowing value: the argument and result that receive it, and the operands that give it."""

    def __init__(self, receivers: list[Value], givers: list[tuple[Operation, int]]) -> None:
        self.receivers = receivers
        self.givers = givers

    def given(self) -> list[Value]:
        return [op.operands[index] for op, index in self.givers]


def _slots(op: Operation) -> list[_Slot]:
    results = op.results
    if op.name == "scf.for":
        body = body_of(op)
        end, arguments = end_of(body), body.arguments
        return [
            _Slot([arguments[i + 1], each], [(op, i + 3), (end, i)])
            for i, each in enumerate(results)
        ]
    if op.name == "scf.while":
        before, after = body_of(op), body_of(op, 1)
        test, back = end_of(before), end_of(after)
        slots = [_Slot([each], [(op, i), (back, i)]) for i, each in enumerate(before.arguments)]
        return slots + [
            _Slot([after.arguments[i], each], [(test, i + 1)]) for i, each in enumerate(results)
        ]
    if not results:
        return []
    ends = [end_of(block) for region in op.regions for block in region.blocks]
    ends = [end for end in ends if end.name == "scf.yield"]
    return [_Slot([each], [(end, i) for end in ends]) for i, each in enumerate(results)]


def _only_origin(
    start: _Slot, feeders: dict[Value, _Slot], known: dict[_Slot, Value]
) -> Value | None:
    """The one value from which all that a slot can hold is passed on. `known` learns it."""
    origin: Value | None = None
    reached, seen = [start], {start}
    for slot in reached:
        for value in [known[slot]] if slot in known else slot.given():
            feeder = feeders.get(value)
            if feeder is None:
                if origin is not None and origin is not value:
                    return None
                origin = value
            elif feeder not in seen:
                reached.append(feeder)
                seen.add(feeder)
    if origin is not None:
        for slot in reached:
            known[slot] = origin
    return origin


def _forward_invariants(op: Operation, rewriter: Rewriter) -> None:
    slots = _slots(op)
    feeders = {slot.receivers[0]: slot for slot in slots}
    known: dict[_Slot, Value] = {}
    replacements: dict[Value, Value] = {}
    for slot in slots:
        origin = _only_origin(slot, feeders, known)
        if origin is not None and not is_inside(origin, op):
            for receiver in slot.receivers:
                replacements[receiver] = origin
    if replacements:
        rewriter.replace_many(replacements)


def _share_duplicates(op: Operation, rewriter: Rewriter) -> None:
    if len(op.results) < 2 and op.name != "scf.while":
        return
    first: dict[object, _Slot] = {}
    replacements: dict[Value, Value] = {}
    for slot in _slots(op):
        if slot.givers:
            given = [replacements.get(each, each) for each in slot.given()]
            earlier = first.setdefault((slot.givers[0][0], *given), slot)
            if earlier is not slot:
                replacements.update(zip(slot.receivers, earlier.receivers, strict=True))
    if replacements:
        rewriter.replace_many(replacements)


def _is_unused(values: list[Value]) -> bool:
    for value in values:
        if value.use_count:
            return False
    return True


def _remove_unused(op: Operation, rewriter: Rewriter) -> None:
    if len(op.results) == 1 and op.result.use_count and op.name != "scf.while":
        return
    unused = [slot for slot in _slots(op) if slot.givers and _is_unused(slot.receivers)]
    doomed: dict[Operation, set[int]] = {}
    for slot in unused:
        for giver, index in slot.givers:
            doomed.setdefault(giver, set()).add(index)
    for giver, indices in doomed.items():
        rewriter.update(giver, [each for i, each in enumerate(giver.operands) if i not in indices])
    gone = {receiver for slot in unused for receiver in slot.receivers}
    for region in op.regions if gone else ():
        for block in region.blocks[:1]:
            block.erase_arguments([each.index for each in block.arguments if each in gone])
    results = [each for each in op.results if each not in gone]
    if len(results) < len(op.results):
        twin = rebuild(op, types_of(results), rewriter, op.attributes)
        rewriter.replace_many(dict(zip(results, twin.results, strict=True)))
        rewriter.erase(op)


canonical("MakeRegionBranchOpSuccessorInputsDead", *_ROOTS)(_forward_invariants)
canonical("RemoveDuplicateSuccessorInputUses", *_ROOTS)(_share_duplicates)
canonical("RemoveDeadRegionBranchOpSuccessorInputs", *_ROOTS)(_remove_unused)

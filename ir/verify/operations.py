"""The rules of one operation by itself, and the memo of those that it has passed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from ..attributes.builtin import SymbolRefAttr
from ..core import Operation, Region, parent_of, thread_memo
from ..core.context import Context, admits_any_version
from ..core.recent import Recent, has_operand_types, have_types, operand_types
from ..declare.constraints import Constraint
from ..declare.definition import OpDefinition, split_groups
from ..errors import Invalid
from ..interfaces import BranchLike, CallLike, Interface
from ..traits import (
    GRAPH_REGIONS,
    HAS_NO_REGION_ARGUMENTS,
    HAS_NO_TERMINATOR,
    HAS_SINGLE_BLOCK,
    IS_SYMBOL,
    IS_SYMBOL_TABLE,
    IS_TERMINATOR,
    IS_UNREGISTERED,
)

_PLACEMENT: Final = IS_TERMINATOR | IS_SYMBOL


class _RegionRule:
    def __init__(self, index: int, name: str, constraint: Constraint) -> None:
        self.index = index
        self.accepts: Callable[[Region], bool] = constraint.accepts
        self.problem = f"('{name}') failed to verify constraint: {constraint.summary}"


class Checked:
    """Operand types and counts with which one signature has passed its declared rules."""

    def __init__(self, op: Operation) -> None:
        signature = op._signature
        definition = signature.kind.definition
        self.types = operand_types(op)
        self.regions = len(op._regions)
        self.successors = len(op._successors)
        self.uses_symbols = definition is not None and definition.verify_symbols is not None
        if admits_any_version(signature.kind.context):  # the tool checks these, by its own rules
            self.uses_symbols = False
        call = op.interface(CallLike) if signature.symbol_refs else None
        callee = None if call is None else call.callee(op)
        self.callee = callee if isinstance(callee, SymbolRefAttr) else None
        # Whether anything is left to check on each such operation.
        self.has_more = bool(self.regions or self.successors or signature.symbol_refs)
        # The interfaces with rules of their own. A plain branch's hold wherever they held before.
        self.interfaces: list[Interface] = []
        self.branch: Interface | None = None
        self.arguments: list[tuple[object, ...]] = []  # of the successors with which it passed last
        self.region_rules: list[_RegionRule] = []
        if definition is not None and definition.constrains_regions and self.regions:
            for name, positions in split_groups(definition.regions, self.regions).items():
                constraint = definition.regions[name]
                self.region_rules += [_RegionRule(i, name, constraint) for i in positions]
        if definition is not None:
            for each in definition.interfaces:
                if type(each) is BranchLike and self.branch is None:
                    self.branch = each
                elif type(each).verify is not Interface.verify:
                    self.interfaces.append(each)
            hooks = definition.verify or definition.verify_regions or self.interfaces
            placed = definition.parent or definition.bits & _PLACEMENT
            self.has_more = self.has_more or self.uses_symbols or bool(hooks or placed)

    def check_branch(self, op: Operation, branch: Interface) -> None:
        known, successors = self.arguments, op._successors
        is_known = len(known) == len(successors)
        for index in range(len(known)):
            is_known = is_known and have_types(successors[index]._arguments, known[index])
        if not is_known:
            branch.verify(op)
            self.arguments = [tuple([x._type for x in block._arguments]) for block in successors]

    def fits(self, op: Operation) -> bool:
        if len(op._regions) != self.regions or len(op._successors) != self.successors:
            return False
        return has_operand_types(op, self.types)


class Passed:
    """What one thread has seen pass the declared rules."""

    def __init__(self) -> None:
        self.recent: Recent[Checked] = Recent()
        self.all: dict[tuple[object, ...], Checked] = {}
        self._shared: dict[tuple[object, ...], Checked] = {}

    def like(self, op: Operation) -> Checked:
        """Of its attributes, only references to symbols matter there. So most share one."""
        if op._signature.symbol_refs or op._successors:
            return Checked(op)
        key = (op._signature.kind, operand_types(op), len(op._regions))
        found = self._shared.get(key)
        if found is None:
            found = self._shared[key] = Checked(op)
        return found


def passed_here(context: Context) -> Passed:
    memo: dict[None, Passed] = thread_memo(context, "verified")
    return memo[None] if memo else memo.setdefault(None, Passed())


def needs_terminator(region: Region) -> bool:
    op = region._op
    if op is None or region._first is not region._last:
        return True
    return not op._signature.bits & (HAS_NO_TERMINATOR | IS_UNREGISTERED)


def check_placement(op: Operation, definition: OpDefinition) -> None:
    parent = parent_of(op)
    if definition.parent and (parent is None or parent._signature.name not in definition.parent):
        many = "to be one of " if len(definition.parent) > 1 else ""
        raise Invalid(f"expects parent op {many}'{', '.join(definition.parent)}'")
    if definition.bits & IS_TERMINATOR and (op._block is None or op._next is not None):
        raise Invalid("must be the last operation in the parent block")
    if definition.bits & IS_SYMBOL and "sym_name" in op._signature.entries and parent is not None:
        if not parent._signature.bits & (IS_SYMBOL_TABLE | IS_UNREGISTERED):
            raise Invalid("symbol's parent must have the SymbolTable trait")


def check_before_regions(op: Operation, definition: OpDefinition, checked: Checked) -> None:
    if op._regions:
        _check_region_shapes(op, definition, checked)
    if definition.verify is not None:
        definition.verify(op)
    if checked.branch is not None:
        checked.check_branch(op, checked.branch)
    for interface in checked.interfaces:
        interface.verify(op)


def _check_region_shapes(op: Operation, definition: OpDefinition, checked: Checked) -> None:
    bits = definition.bits
    for index, region in enumerate(op._regions):
        block = region._first
        if block is None:
            continue
        if bits & HAS_SINGLE_BLOCK and block is not region._last:
            raise Invalid(f"expects region #{index} to have 0 or 1 blocks")
        if block is not region._last and GRAPH_REGIONS in definition.traits:
            raise Invalid(f"expects graph region #{index} to have 0 or 1 blocks")
        if bits & HAS_NO_REGION_ARGUMENTS and block._arguments:
            which = f"region #{index}" if len(op._regions) > 1 else "region"
            raise Invalid(f"{which} should have no arguments")
        if bits & HAS_SINGLE_BLOCK and not bits & HAS_NO_TERMINATOR and block._last is None:
            raise Invalid("expects a non-empty block")
    for rule in checked.region_rules:
        if not rule.accepts(op._regions[rule.index]):
            raise Invalid(f"region #{rule.index} {rule.problem}")

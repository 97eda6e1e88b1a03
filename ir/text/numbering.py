"""The names that values and blocks print under, chosen as MLIR chooses them."""

from __future__ import annotations

import re
from typing import Final

from ..core import (
    Block,
    BlockArgument,
    Operation,
    Region,
    Value,
    blocks_in,
    open_regions,
    owner_of,
    refuse,
)
from ..core.listing import ValueList
from ..core.recent import Recent
from ..core.signature import Signature
from ..core.stored import printed_text
from ..interfaces import NamesUsers
from ..limits import MAX_NESTING
from ..regex import regex
from ..utf8 import encode
from .aliases import ARGUMENT, VALUE
from .options import PrintOptions
from .style import InputStyle

_UNSAFE: Final = regex(r"[^A-Za-z0-9$._-]")


def _hex(match: re.Match[str]) -> str:
    data = encode(match[0])
    return "_" if data == b" " else "".join([f"{byte:X}" for byte in data])


def sanitize(name: str) -> str:
    return ("_" if "0" <= name[:1] <= "9" else "") + _UNSAFE.sub(_hex, name)


class ValueNames:
    def __init__(self) -> None:
        self._values = ValueList()
        self._names: list[str] = []

    def put(self, value: Value, name: str) -> None:
        self._values.add(value)
        self._names.append(name)

    def get(self, value: Value) -> str:
        """Empty if it has none."""
        index = self._values.index(value)
        return "" if index < 0 else self._names[index]


class NameMemo:
    """What numberings can share: the strings for numbers, and each signature's name hints."""

    def __init__(self, relative: bool, style: InputStyle) -> None:
        self.style = style
        self.relative = relative
        self.numbers: list[str] = []
        self.labels: list[str] = []
        self._hints: dict[Signature, list[str]] = {}
        self._recent: Recent[list[str]] = Recent()

    def number(self, value: int) -> str:
        numbers = self.numbers
        while len(numbers) <= value:
            numbers.append(f"%\0{VALUE}{len(numbers)}\0" if self.relative else f"%{len(numbers)}")
        return numbers[value]

    def label(self, block: int) -> str:
        labels = self.labels
        while len(labels) <= block:
            labels.append(f"^bb{len(labels)}")
        return labels[block]

    def hints_of(self, op: Operation) -> list[str]:
        hints = self._recent.get(op._signature)
        if hints is not None:
            return hints
        hints = self._hints.get(op._signature)
        if hints is None:
            definition = op._signature.kind.definition
            hook = None if definition is None else definition.result_names
            if self.style.is_generic(op._signature.kind.dialect):
                hook = None
            hints = [] if hook is None else [sanitize(name) for name in hook(op)]
            self._hints[op._signature] = hints
        self._recent.put(op._signature, hints)
        return hints


class Numbering:
    """Names all under one operation. In generic form, numbers run on from region to region."""

    def __init__(self, memo: NameMemo, options: PrintOptions) -> None:
        self._memo = memo
        self._generic = options.generic
        self._unique = options.generic or options.unique_ids
        self._used: set[str] = set()
        self._conflicts = 0
        self._lent: dict[Operation, str] = {}
        self.next_value = 0
        self.next_argument = 0
        self.values = ValueNames()
        self.blocks: dict[Block, int] = {}
        # What stands before the `=` of an operation with several results.
        self.groups: dict[Operation, str] = {}
        # The first value and argument numbers of each body that a worker printed.
        self.bases: dict[Operation, tuple[int, int]] = {}

    def name_all(self, op: Operation) -> None:
        self._name_operation(op, [])
        if not self._unique:
            self.next_value = self._conflicts = 0
        self._name_inside([op], 0)

    def _name_inside(self, holders: list[Operation], depth: int) -> None:
        if depth > MAX_NESTING:
            refuse(holders[0], f"nests more than {MAX_NESTING} deep")
        value, argument, conflicts = self.next_value, self.next_argument, self._conflicts
        for op in reversed(holders):
            printed = printed_text(op)
            if printed is not None:
                self.bases[op] = (self.next_value, self.next_argument)
                self.next_value += printed.values
                self.next_argument += printed.arguments
                continue
            for region in reversed(open_regions(op)):
                if not self._unique:
                    self.next_value, self.next_argument = value, argument
                    self._conflicts = conflicts
                self._name_region(region, depth)

    def _name_region(self, region: Region, depth: int) -> None:
        claimed: list[str] = []
        holders: list[Operation] = []
        for index, block in enumerate(blocks_in(region)):
            self.blocks[block] = index
            self._name_block(block, claimed, holders)
        if holders:
            self._name_inside(holders, depth + 1)
        for name in claimed:
            self._used.discard(name)

    def _name_block(self, block: Block, claimed: list[str], holders: list[Operation]) -> None:
        is_entry = block._previous is None
        hints = _argument_hints(block, self._memo) if is_entry and not self._generic else []
        for index, argument in enumerate(block._arguments):
            if index < len(hints) and hints[index]:
                self.values.put(argument, self._claim(sanitize(hints[index]), claimed))
            else:
                self.values.put(argument, self._argument(argument, is_entry, claimed))
        op = block._first
        while op is not None:
            self._name_operation(op, claimed)
            if op._regions:
                holders.append(op)
            op = op._next

    def _number(self) -> str:
        self.next_value += 1
        return self._memo.number(self.next_value - 1)

    def _argument(self, argument: BlockArgument, is_entry: bool, claimed: list[str]) -> str:
        if not is_entry:
            return self._number()
        number = self.next_argument
        self.next_argument += 1
        if self._memo.relative:
            return f"%arg\0{ARGUMENT}{number}\0"
        return self._claim(f"arg{number}", claimed)

    def _claim(self, stem: str, claimed: list[str]) -> str:
        name = stem
        while name in self._used:
            name = f"{stem}_{self._conflicts}"
            self._conflicts += 1
        self._used.add(name)
        claimed.append(name)
        return "%" + name

    def _hints(self, op: Operation) -> list[str] | None:
        return None if self._generic else self._memo.hints_of(op)

    def _name_operation(self, op: Operation, claimed: list[str]) -> None:
        results = op._results
        if not results:
            return
        hints = self._hints(op)
        if len(results) == 1:
            hint = hints[0] if hints else self._lent.get(op, "") if self._lent else ""
            self.values.put(results[0], self._claim(hint, claimed) if hint else self._number())
            lender = op.interface(NamesUsers) if hint else None
            if lender is not None:
                self._lent.update({user: lender.name(op, user) for user in results[0].users})
            return
        # A result with a hint starts a group, and those without one join the group before.
        names = {i: self._claim(hint, claimed) for i, hint in enumerate(hints or []) if hint}
        if 0 not in names:
            names[0] = self._number()
        bounds = [*sorted(names), len(results)]
        heads: list[str] = []
        for group in range(len(names)):
            start, size = bounds[group], bounds[group + 1] - bounds[group]
            name = names[start]
            heads.append(name if size == 1 else f"{name}:{size}")
            for offset in range(size):
                self.values.put(results[start + offset], name if size == 1 else f"{name}#{offset}")
        self.groups[op] = ", ".join(heads)


def _argument_hints(entry: Block, memo: NameMemo) -> list[str]:
    region, holder = entry._region, owner_of(entry)
    definition = None if holder is None else holder._signature.kind.definition
    if region is None or definition is None or definition.argument_names is None:
        return []
    if memo.style.is_generic(definition.name.partition(".")[0]):
        return []
    return list(definition.argument_names(region))

"""The rewriter: edits that keep a driver's worklist up to date."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Final, TypeAlias

from ...ir.attributes.base import Type, TypedAttr
from ...ir.attributes.locations import Location
from ...ir.builder import Builder, enter_builder, leave_builder
from ...ir.core import (
    ERASED,
    Block,
    Operation,
    Region,
    Value,
    add_user,
    check_erase,
    check_live,
    check_move,
    check_value_change,
    destroy,
    drop_use,
    holder_of,
    link_before,
    move_op,
    ops_in,
    parent_of,
    refuse,
    unlink_op,
)
from ...ir.core.replacing import replace_all_uses
from ...ir.core.signature import Signature
from ...ir.errors import IRError
from .constants import Materializers
from .traversal import list_ops, new_mark

if TYPE_CHECKING:
    from mypy_extensions import i64

WIDE: Final = 64
"""From so many operands on, changing or searching them one at a time would take too long."""

_Tallies: TypeAlias = dict[Operation, Counter[Value]]


class Rewriter:
    """Makes a pattern's edits, and queues the operations that they may have simplified.

    New operations go before the matched one and take its location, unless told otherwise.
    """

    def __init__(self, root: Operation) -> None:
        self.context = root.context
        self._root = root
        self._matched = root
        self._edits = 0
        self._worklist: list[Operation] = []
        self._mark: i64 = new_mark()
        self._materializers = Materializers(root.context)

    def __enter__(self) -> Rewriter:
        """The drivers do this, so that the builders of `nestpass.ir.ops` work in a pattern."""
        enter_builder(self)
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        leave_builder()

    def create(
        self,
        name: str,
        operands: Sequence[Value | Sequence[Value]] = (),
        result_types: Sequence[Type] = (),
        attributes: Mapping[str, object] | None = None,
        *,
        successors: Sequence[Block] = (),
        regions: int = 0,
        location: Location | None = None,
        before: Operation | Block | None = None,
    ) -> Operation:
        """Make an operation as `Builder.create` does. `before` a block means at its end."""
        op = self._builder_at(before or self._matched).create(
            name,
            operands,
            result_types,
            attributes,
            successors=successors,
            regions=regions,
            location=location,
        )
        self.notify(op)
        return op

    def constant(
        self,
        value: TypedAttr,
        *,
        dialect: str = "arith",
        location: Location | None = None,
        before: Operation | None = None,
    ) -> Value:
        """Make a constant with the materializer of `dialect`."""
        signature = self._materializers.signature(dialect, value, value.type)
        if signature is None:
            raise IRError(f"the '{dialect}' dialect cannot make a constant of {value}")
        place = before or self._matched
        check_move(place, "insert before")
        op = self._insert_constant(signature, place)
        if location is not None:
            op._location, op._place = location, 0
        return op._results[0]

    def replace(self, op: Operation, values: Value | Operation | Sequence[Value]) -> None:
        """Make the users of `op` use a value, several, or another's results; then erase it."""
        others: Sequence[Value]
        if isinstance(values, Value):
            others = [values]
        else:
            others = values.results if isinstance(values, Operation) else values
        results = op.results
        if len(others) != len(results):
            refuse(op, f"has {len(results)} results, which {len(others)} values cannot replace")
        self._replace_each(results, others)
        self.erase(op)

    def replace_with(
        self,
        op: Operation,
        name: str,
        operands: Sequence[Value | Sequence[Value]] = (),
        attributes: Mapping[str, object] | None = None,
        *,
        successors: Sequence[Block] = (),
        location: Location | None = None,
    ) -> Operation:
        """Replace `op` by a new operation with the same result types, and return that."""
        types = op._signature.types
        made = self.create(
            name, operands, types, attributes, successors=successors, location=location, before=op
        )
        self.replace(op, made)
        return made

    def replace_uses(
        self, value: Value, other: Value, users: Iterable[Operation] | None = None
    ) -> None:
        """Make the users of `value`, or only those among `users`, use `other`."""
        check_value_change(value, "replace a value of")
        check_value_change(other, "use a value of")
        if other is value:
            return
        if users is None:
            self._redirect(value, other)
            return
        for user in users:
            self._substitute(user, value, other)

    def replace_many(self, replacements: Mapping[Value, Value]) -> None:
        """Replace each key in turn. An operation that uses many of them is rewritten only once."""
        self._replace_each(list(replacements), list(replacements.values()))

    def erase(self, op: Operation) -> None:
        """Erase an operation whose results are unused."""
        check_erase(op)
        self._erase(op)

    def update(
        self,
        op: Operation,
        operands: Iterable[Value] | None = None,
        attributes: Mapping[str, object] | None = None,
    ) -> None:
        """Give `op` other operands, or set some of its attributes."""
        if operands is not None:
            op.set_operands(operands)
        for name, value in (attributes or {}).items():
            op.set_attribute(name, value)
        self.notify(op)

    def notify(self, op: Operation) -> None:
        """Report that `op` was inserted or changed by other means than this rewriter."""
        check_live(op)
        self._edits += 1
        self._add(op)

    def inline_block(
        self, block: Block, before: Operation | Block, arguments: Sequence[Value] = ()
    ) -> None:
        """Move the operations of `block` before an operation or to a block's end, and erase it.

        `arguments` replace its arguments. Nothing may branch to it.
        """
        if len(arguments) != len(block.arguments):
            raise IRError(f"a block has {len(block.arguments)} arguments, not {len(arguments)}")
        self._replace_each(block._arguments, arguments)
        target = before if isinstance(before, Block) else holder_of(before)
        for op in ops_in(block):
            move_op(target, op, None if isinstance(before, Block) else before)
            self._add(op)
        block.erase()
        self._edits += 1

    def move_blocks(self, source: Region, target: Region) -> None:
        """Move all blocks of `source` to the end of `target`."""
        for block in source.blocks:
            block.move_to_end(target)
        self._edits += 1

    def _builder_at(self, place: Operation | Block) -> Builder:
        return Builder.at_end(place) if isinstance(place, Block) else Builder.before(place)

    def _clear(self) -> None:
        self._worklist = []
        self._mark = new_mark()

    def _push(self, op: Operation) -> None:
        if op._mark != self._mark:
            op._mark = self._mark
            self._worklist.append(op)

    def _add(self, op: Operation) -> None:
        """Queue `op` and the operations around it, if it is inside the root."""
        root = self._root
        parent = parent_of(op)
        if parent is root:
            self._push(op)
        elif root.is_ancestor_of(parent):
            self._push(op)
            while parent is not None and parent is not root:
                self._push(parent)
                parent = parent_of(parent)

    def _insert_constant(self, signature: Signature, before: Operation) -> Operation:
        op = Operation(signature, (), before._location, before._place)
        link_before(holder_of(before), op, before)
        self._edits += 1
        self._add(op)
        return op

    def _replace_each(self, values: Sequence[Value], others: Sequence[Value]) -> None:
        if len(values) < WIDE or not _are_independent(values, others):
            for index, value in enumerate(values):
                self.replace_uses(value, others[index])
            return
        users = [user for value in values for user in reversed(value.users)]
        replace_all_uses(dict(zip(values, others, strict=True)))
        self._edits += len(users)
        for user in dict.fromkeys(users):
            self._add(user)

    def _redirect(self, value: Value, other: Value) -> None:
        # The latest user comes first, as in MLIR: the order of rewrites shows in the output.
        users = value._users
        index = len(users)
        while index and value._use_count:
            index -= 1
            self._substitute(users[index], value, other)

    def _substitute(self, user: Operation, value: Value, other: Value) -> None:
        operands = user._operands
        count = _count_uses(user, value)
        if not count:
            return
        if len(operands) == 2:
            first, second = operands[0], operands[1]
            user._operands = (
                other if first is value else first,
                other if second is value else second,
            )
        else:
            user._operands = tuple([other if each is value else each for each in operands])
        for _ in range(count):
            drop_use(value)
            add_user(other, user)
        self._edits += 1
        self._add(user)

    def _erase(self, op: Operation) -> None:
        if op._regions:
            nested: list[Operation] = []
            for region in op.regions:
                list_ops(region, True, nested)
            for inner in reversed(nested):
                self._erase_one(inner)
        self._erase_one(op)
        self._edits += 1

    def _erase_one(self, op: Operation) -> None:
        operands = op._operands
        unlink_op(op)
        destroy(op, ERASED)
        tallies: _Tallies | None = None if len(operands) < WIDE else {}
        for value in operands:
            definer = value._op
            if definer is not None and _has_one_user_at_most(value, tallies):
                self._add(definer)


def _are_independent(values: Sequence[Value], others: Sequence[Value]) -> bool:
    """Whether these replacements are plain, and come to the same at once as in turn."""
    types = [each._type for each in values]
    return types == [each._type for each in others] and set(values).isdisjoint(others)


def _count_uses(user: Operation, value: Value) -> int:
    count = 0
    for each in user._operands:
        if each is value:
            count += 1
    return count


def _has_one_user_at_most(value: Value, tallies: _Tallies | None) -> bool:
    """With `tallies`, which suit many questions in a row, each user's operands are counted once."""
    if value._use_count < 2:
        return True
    users = value._users
    while True:
        user = users[-1]
        if tallies is not None and user not in tallies:
            tallies[user] = Counter(user._operands)
        count = _count_uses(user, value) if tallies is None else tallies[user][value]
        if count:
            return count == value._use_count
        users.pop()

"""Printing for people: names taken from locations, and comments on the users of values."""

from __future__ import annotations

from ..attributes.locations import located
from ..core import Block, BlockArgument, Operation, Value, blocks_in, ops_in
from .numbering import NameMemo, Numbering, sanitize
from .options import PrintOptions


class AnnotatedNumbering(Numbering):
    """The numbering under `name_locations` or `value_users`."""

    def __init__(self, memo: NameMemo, options: PrintOptions) -> None:
        super().__init__(memo, options)
        self._name_locations = options.name_locations
        self._value_users = options.value_users
        self._ids: dict[Operation, str] = {}
        self._users: dict[Value, list[Operation]] = {}

    def name_all(self, op: Operation) -> None:
        super().name_all(op)
        if self._value_users:
            self._find_users(op)

    def _find_users(self, op: Operation) -> None:
        """List users as MLIR has them after parsing, whatever edits have been made since."""
        for region in op._regions:
            for block in blocks_in(region):
                for argument in block._arguments:
                    self._users.setdefault(argument, []).reverse()
                for inner in ops_in(block):
                    self._find_users(inner)
        for value in op._operands:
            self._users.setdefault(value, []).append(op)
        for result in op._results:
            self._users.setdefault(result, []).reverse()

    def _argument(self, argument: BlockArgument, is_entry: bool, claimed: list[str]) -> str:
        name = located(argument._location, argument._place)._name if self._name_locations else None
        if name is None:
            return super()._argument(argument, is_entry, claimed)
        self.next_argument += int(is_entry)
        return self._claim(sanitize(name), claimed) if name else self._number()

    def _hints(self, op: Operation) -> list[str] | None:
        hints = super()._hints(op)
        name = located(op._location, op._place)._name if self._name_locations else None
        if name is None:
            return hints
        return [sanitize(name) if hint or not i else "" for i, hint in enumerate(hints or [""])]

    def _name_operation(self, op: Operation, claimed: list[str]) -> None:
        super()._name_operation(op, claimed)
        if self._value_users and not op._results:
            self._ids[op] = self._number()

    def _spell_users(self, value: Value) -> str:
        names: list[str] = []
        for user in dict.fromkeys(self._users[value][::-1]):
            names.extend([self.values.get(each) for each in user._results] or [self._ids[user]])
        return ", ".join(names)

    def comment(self, op: Operation) -> str:
        """What follows an operation on its line."""
        if not op._results:
            return f" // id: {self._ids[op]}" if op._operands else ""
        users = [self._spell_users(each) for each in op._results]
        if not any(users):
            return " // unused"
        if len(users) > 1:
            return " // users: " + ", ".join([f"({each or 'unused'})" for each in users])
        return f" // {'users' if ',' in users[0] else 'user'}: {users[0]}"

    def argument_comments(self, block: Block) -> list[str]:
        rows: list[str] = []
        for argument in block._arguments:
            users = self._spell_users(argument)
            rows.append(
                f"// {self.values.get(argument)} is {'used by ' + users if users else 'unused'}"
            )
        return rows

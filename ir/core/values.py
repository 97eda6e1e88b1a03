"""Values and their uses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..attributes.base import Type, require
from ..attributes.locations import Location, located
from ..errors import IsolationError, StaleHandleError
from .checks import check_value_change
from .guards import check_kept, describe
from .lifetime import STALE_ADVICE
from .links import distinct_users, owner_of, redirect_uses

if TYPE_CHECKING:
    from mypy_extensions import i64

    from .blocks import Block
    from .operations import Operation


class Value:
    """An operation's result or a block's argument."""

    def __init__(self, type: Type, op: Operation | None, index: int) -> None:
        self._type = type
        self._op = op
        self._index = index
        self._use_count: i64 = 0
        self._listed_at: i64 = 0  # see `ValueList`
        # Every user, and perhaps former ones: dropping a use only lowers the count.
        self._users: list[Operation] = []

    def _home(self) -> Block | None:
        op = self._op
        return None if op is None else op._block

    def _check_live(self) -> None:
        op = self._op
        if op is not None:
            keeper = op._keeper
        elif (block := self._home()) is not None:
            keeper = block._keeper
        else:
            raise StaleHandleError(f"this value of type {self._type} {STALE_ADVICE}")
        if keeper is not None:
            check_kept(keeper)

    def _check_release(self) -> None:
        """An operation may always let go of a value that is gone."""
        if self._home() is not None:
            check_value_change(self, "stop using a value of")

    @property
    def type(self) -> Type:
        self._check_live()
        return self._type

    @property
    def index(self) -> int:
        """The position among its owner's results or arguments."""
        return self._index

    @property
    def defining_op(self) -> Operation | None:
        """The operation whose result this is; `None` for a block argument."""
        self._check_live()
        return self._op

    @property
    def block(self) -> Block | None:
        """The block that defines this value."""
        self._check_live()
        return self._home()

    @property
    def location(self) -> Location:
        self._check_live()
        assert self._op is not None
        return self._op.location

    @property
    def use_count(self) -> int:
        """How many operands are this value."""
        self._check_users()
        return self._use_count

    @property
    def users(self) -> list[Operation]:
        """The operations that use this value, once each. The latest to take it up comes last."""
        self._check_users()
        return distinct_users(self)

    @property
    def uses(self) -> list[tuple[Operation, int]]:
        """Each operand that is this value: its operation, in the order of `users`, and position."""
        users = self.users
        return [(op, i) for op in users for i, each in enumerate(op._operands) if each is self]

    def _check_users(self) -> None:
        """The users of a value outside the anchor may be in its siblings' bodies."""
        block = self._home()
        if block is None:
            self._check_live()
            return
        if block._keeper is not None:
            check_kept(block._keeper)
        holder = owner_of(block)
        if holder is not None and holder._guard is not None and holder._guard.freezes:
            what = describe(self._op or holder)
            raise IsolationError(f"cannot read the uses of {what}, which is outside the anchor")

    def set_type(self, type: Type) -> None:
        require(type, Type, "a value's type")
        check_value_change(self, "retype a value of")
        self._type = type
        op = self._op
        if op is not None:
            op._signature = op._signature.with_types(tuple([each._type for each in op._results]))

    def replace_all_uses_with(self, other: Value) -> None:
        check_value_change(self, "replace a value of")
        check_usable(other)
        if other is not self:
            redirect_uses(self, other)

    def __repr__(self) -> str:
        op = self._op
        if op is None:
            return f"<Value of type {self._type}, erased>"
        return f"<Value #{self._index} of {describe(op)}: {self._type}>"


class BlockArgument(Value):
    """A value that a block receives."""

    def __init__(self, type: Type, block: Block, index: int, location: Location, place: int):
        super().__init__(type, None, index)
        self._block: Block | None = block
        self._location = location
        self._place = place

    def _home(self) -> Block | None:
        return self._block

    @property
    def location(self) -> Location:
        self._check_live()
        return located(self._location, self._place)

    def set_location(self, location: Location) -> None:
        require(location, Location, "a location")
        check_value_change(self, "change an argument of")
        self._location, self._place = location, 0

    def __repr__(self) -> str:
        if self._block is None:
            return f"<BlockArgument of type {self._type}, erased>"
        return f"<BlockArgument #{self._index} of {self._block._describe()}: {self._type}>"


def check_usable(value: Value) -> None:
    """Raise unless this thread may make `value` an operand."""
    require(value, Value, "an operand")
    check_value_change(value, "use a value of")


def home_of(value: Value) -> Block | None:
    """`value.block`, with no check."""
    return value._home()

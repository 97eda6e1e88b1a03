"""What stands in for an operation's blocks until something touches them.

`ir/body` makes such bodies and is alone in knowing their forms: only it uses `stored_body` and
`replace_body`. The other functions here are all that the verifier and the printer ask.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from ..attributes.base import Type
from ..attributes.builtin import DictAttr, SymbolRefAttr
from ..attributes.locations import Location
from ..blobs import Blob
from .lifetime import STALE, clear_region

if TYPE_CHECKING:
    from ..bytecode.rows import Fragment
    from .operations import Operation

SymbolUser = tuple[str, DictAttr, DictAttr, tuple[Type, ...], tuple[Type, ...]]
"""An operation with rules about symbols: name, properties, attributes, result and operand types."""


class Summary:
    """What a verified body needs from the symbols outside it."""

    def __init__(
        self,
        users: dict[SymbolUser, tuple[Location, int]],
        refs: list[SymbolRefAttr],
        is_complete: bool,
        counts: list[int] | None = None,
        callees: list[SymbolRefAttr] | None = None,
    ) -> None:
        self.users = users  # each kind of user, with the location of the first
        self.refs = refs
        self.is_complete = is_complete
        # Unless only a walk can tell: how many operations have each of `refs`, and which of those
        # are called, in the order of their first calls.
        self.counts = counts
        self.callees = callees
        self.resolved_among: list[object] | None = None
        """The headers of a symbol table among which the `users` have passed their rules."""

    def equals(self, other: Summary) -> bool:
        if self is other:
            return True
        own = (self.refs, self.is_complete, self.counts, self.callees)
        is_alike = own == (other.refs, other.is_complete, other.counts, other.callees)
        return is_alike and list(self.users.items()) == list(other.users.items())

    def __reduce__(self) -> tuple[Any, ...] | str:
        if self is NO_USES:
            return "NO_USES"
        return Summary, (self.users, self.refs, self.is_complete, self.counts, self.callees)


NO_USES: Final = Summary({}, [], True)
"""That of the many bodies that mention no symbol."""


class Printed:
    """An operation's final text, with markers, and what the join needs to fill those in."""

    def __init__(
        self,
        text: str,
        counts: tuple[int, int],
        visits: list[str],
        pinned: list[str],
        definitions: dict[str, tuple[str, int, str]],
    ) -> None:
        self.text = text
        self.values, self.arguments = counts
        self.visits = visits
        self.pinned = pinned
        self.definitions = definitions
        self.blobs: dict[str, Blob] = {}  # by label
        self.fragment: Fragment | None = None  # in place of all those, if the output is bytecode


class StoredBody:
    """A body that is not objects. It has a `summary` once it is known to be valid."""

    def __init__(self, size: int, summary: Summary | None) -> None:
        self.size = size
        self.summary = summary

    def load(self, op: Operation) -> None:
        """Fill the regions of `op`, which then has no stored body."""
        raise NotImplementedError

    def is_trusted(self) -> bool:
        return self.summary is not None

    def printed(self) -> Printed | None:
        return None

    def outline(self, op: Operation) -> Operation:
        """What to look the symbols of the table `op` up in."""
        return op


def is_closed(op: Operation) -> bool:
    """Whether the blocks of `op` exist only in a stored form."""
    return op._stored is not None


def is_trusted(op: Operation) -> bool:
    """Whether the body is closed and is verified, or will be by whatever opens it."""
    return op._stored is not None and op._stored.is_trusted()


def known_summary(op: Operation) -> Summary | None:
    """That of a body which is closed and verified."""
    return None if op._stored is None else op._stored.summary


def printed_text(op: Operation) -> Printed | None:
    """The text of an operation that a task has printed. Its body cannot be opened again."""
    return None if op._stored is None else op._stored.printed()


def outline_of(table: Operation) -> Operation:
    """A symbol table; or once that is printed, a copy of it that has the headers of its symbols."""
    return table if table._stored is None else table._stored.outline(table)


def stored_body(op: Operation) -> StoredBody | None:
    return op._stored


def replace_body(op: Operation, body: StoredBody | None) -> None:
    """Give `op` a stored body, or empty regions. Handles into the old one become stale."""
    for region in op._regions:
        clear_region(region, STALE)
    op._stored = body

"""The flat forms of an isolated operation's regions, and what is known of them unopened."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..attributes.base import Type
from ..attributes.builtin import DictAttr, SymbolRefAttr
from ..attributes.locations import Location
from ..core import describe
from ..errors import IRError
from ..limits import HEADROOM

if TYPE_CHECKING:
    from ..core import Operation
    from ..text.aliases import Definitions
    from ..text.plain import PlainAliases
    from ..text.source import Source

SymbolUser = tuple[str, DictAttr, DictAttr, tuple[Type, ...], tuple[Type, ...]]
"""An operation with rules about symbols: name, properties, attributes, result and operand types."""

# The characters of text that one operation is taken for, when sizes are compared.
CHARACTERS_PER_OP = 50


class Summary:
    """What a verified body needs from the symbols outside it."""

    def __init__(
        self,
        users: dict[SymbolUser, tuple[Location, int]],
        refs: list[SymbolRefAttr],
        is_complete: bool,
    ) -> None:
        self.users = users  # each kind of user, with the location of the first
        self.refs = refs
        self.is_complete = is_complete

    def __reduce__(self) -> tuple[Any, ...]:
        return Summary, (self.users, self.refs, self.is_complete)


class FlatBody:
    """Stands in for an operation's blocks. It has a `summary` once it is known to be valid."""

    def __init__(self, size: int, summary: Summary | None) -> None:
        self.size = size
        self.summary = summary

    def load(self, op: Operation) -> None:
        """Fill the regions of `op`, which then has no flat body."""
        raise NotImplementedError


class TextBody(FlatBody):
    """An operation as it stands in the input, from its name up to its location."""

    def __init__(
        self, source: Source, span: tuple[int, int, int], default_dialect: str, aliases: int
    ) -> None:
        super().__init__(span[1] - span[0], None)
        self.source = source
        self.start, self.end, self.place = span
        self.default_dialect = default_dialect
        self.aliases = aliases  # how many are defined before it

    def load(self, op: Operation) -> None:
        from ..text.reading import open_body

        open_body(op, self)

    def __reduce__(self) -> tuple[Any, ...]:
        span = (self.start, self.end, self.place)
        return _text_body, (self.source, span, self.default_dialect, self.aliases, self.summary)


def _text_body(
    source: Source, span: tuple[int, int, int], dialect: str, aliases: int, summary: Summary | None
) -> TextBody:
    body = TextBody(source, span, dialect, aliases)
    body.summary = summary
    return body


class PackedBody(FlatBody):
    """Regions as tables of numbers. The isolated operations in them have bodies of their own."""

    def __init__(
        self,
        size: int,
        summary: Summary | None,
        data: bytes,
        inner: list[FlatBody],
        plain: PlainAliases | None = None,
    ) -> None:
        super().__init__(size, summary)
        self.data = data
        self.inner = inner
        self.plain = plain  # the aliases that it holds by number

    def load(self, op: Operation) -> None:
        from .packing import unpack

        with HEADROOM:
            unpack(op, self)

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedBody, (self.size, self.summary, self.data, self.inner, self.plain)


class PrintedBody(FlatBody):
    """An operation's final text, with markers. Nothing can be done with it but the join."""

    def __init__(
        self,
        text: str,
        counts: tuple[int, int],
        visits: list[str],
        pinned: list[str],
        definitions: Definitions,
        summary: Summary | None = None,
    ) -> None:
        super().__init__(len(text), summary)
        self.text = text
        self.values, self.arguments = counts
        self.visits = visits
        self.pinned = pinned
        self.definitions = definitions

    def load(self, op: Operation) -> None:
        raise IRError(f"the body of {describe(op)} is gone: it was compiled straight to text")

    def __reduce__(self) -> tuple[Any, ...]:
        counts = (self.values, self.arguments)
        fields = (self.text, counts, self.visits, self.pinned, self.definitions, self.summary)
        return PrintedBody, fields


class AbsentBody(FlatBody):
    """A body that a worker was not sent."""

    def load(self, op: Operation) -> None:
        raise IRError(f"the body of {describe(op)} was not sent to this worker")

    def __reduce__(self) -> tuple[Any, ...]:
        return AbsentBody, (0, None)

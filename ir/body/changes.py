"""What a task elsewhere has made of an operation, and how that takes effect here."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..attributes.builtin import DictAttr
from ..attributes.locations import Location
from ..core import Operation, add_regions, blocks_in, guard_of, op_kind, ops_in, parent_of, tag_of
from ..core.stored import StoredBody, replace_body, stored_body
from ..traits import IS_ISOLATED
from .packing import PackedBody, unpack


class Header(NamedTuple):
    """An operation without its body and its values. See `located` for `location` and `place`."""

    name: str
    properties: DictAttr
    attributes: DictAttr
    location: Location
    place: int
    regions: int


def header_of(op: Operation) -> Header:
    own = op._signature
    return Header(
        own.name, own.properties, own.attributes, op._location, op._place, len(op._regions)
    )


def visible_header(op: Operation) -> Header:
    """The header as this thread may see it: a sibling's is the one that it began with."""
    guard = guard_of(op)
    if guard is None or guard.is_visible():
        return header_of(op)
    own = guard.signature
    return Header(
        own.name, own.properties, own.attributes, guard.location, guard.place, len(op._regions)
    )


def set_header(op: Operation, header: Header) -> None:
    """Give `op` the attributes and location of a header with its name."""
    own = op._signature
    op._signature = own.kind.signature(header.properties, header.attributes, own.types)
    op._location, op._place = header.location, header.place


class Change:
    """A new `body`, which is `None` for empty regions, and a new `header` unless that is `None`.

    One that `replaces` has a header, and stands for another operation altogether.
    """

    def __init__(self, header: Header | None, body: StoredBody | None, replaces: bool) -> None:
        self.header = header
        self.body = body
        self.replaces = replaces

    def __reduce__(self) -> tuple[Any, ...]:
        return Change, (self.header, self.body, self.replaces)


def inner_anchors(op: Operation) -> list[Operation]:
    """The isolated operations that nested pipelines can reach, parents first."""
    found: list[Operation] = []
    _add_anchors(op, found)
    return found


def _add_anchors(op: Operation, found: list[Operation]) -> None:
    for region in op._regions:
        for block in blocks_in(region):
            for inner in ops_in(block):
                if inner._regions and inner._signature.bits & IS_ISOLATED:
                    found.append(inner)
                    _add_anchors(inner, found)


def apply_change(op: Operation, change: Change) -> Operation:
    """Return `op`, or its detached replacement. The anchors inside stay the same objects."""
    header, body = change.header, change.body
    inner = [] if body is not None and body.printed() is not None else inner_anchors(op)
    holders = {parent_of(each) for each in inner}
    reuse = {tag_of(each): each for each in inner}
    if header is not None and change.replaces:
        replace_body(op, None)
        kind = op_kind(op.context, header.name)
        signature = kind.signature(header.properties, header.attributes, ())
        op = Operation(signature, (), header.location, header.place)
        add_regions(op, header.regions)
    elif header is not None:
        set_header(op, header)
    replace_body(op, body)
    if inner:
        for each in [op, *[holder for holder in inner if holder in holders]]:
            stored = stored_body(each)
            if isinstance(stored, PackedBody):
                unpack(each, stored, reuse)
    return op

"""What passes hand back to the caller with `state.report`."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...ir import Operation
from ...ir.body import Body, header_copy, inner_anchors, pack_op, unpack_op
from ...ir.core.stored import printed_text


class PassReport(NamedTuple):
    """A `value` that the pass `pass_name` has reported while it ran on `anchor`."""

    pass_name: str
    anchor: Operation
    value: Any


class Reported:
    """A report on its way. `header` stands in for an `op` that is erased, or printed, by the end.

    Between a task and its join, the operation is the task's own or has a `place` inside that.
    """

    def __init__(self, pass_name: str, value: Any, op: Operation | None = None) -> None:
        self.pass_name = pass_name
        self.value = value
        self.op = op
        self.header: Any = None if op is None else header_copy(op)
        self.place: int | None = None

    def finished(self) -> PassReport:
        op = self.header if self.op is None or self.op.is_erased else self.op
        return PassReport(self.pass_name, op, self.value)


def detach_reports(reports: list[Reported], body: Body) -> None:
    """At the end of a task, leave nothing in them that cannot cross."""
    op = body.op
    places: dict[Operation | None, int] = {}
    for each in reports:
        if each.op is op or each.op is body.original:
            each.header = None
        else:
            places = places or {inner: number for number, inner in enumerate(inner_anchors(op))}
            each.place, each.header = places.get(each.op, -1), pack_op(each.header)
        each.op = None


def attach_reports(reports: list[Reported], op: Operation) -> None:
    """Undo `detach_reports`, once the task's result is in place."""
    is_open = printed_text(op) is None and any(each.place is not None for each in reports)
    inner = inner_anchors(op) if is_open else []
    for each in reports:
        if each.place is None:
            each.op, each.header = op, header_copy(op)
        else:
            each.op = inner[each.place] if 0 <= each.place < len(inner) else None
            each.header, each.place = unpack_op(op.context, each.header)[0], None

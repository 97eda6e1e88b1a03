"""One operation's body, from the start of a task on it until the join."""

from __future__ import annotations

from itertools import count
from typing import Final

from ..attributes.base import require
from ..core import (
    STALE,
    Operation,
    blocks_in,
    check_live,
    depth_of,
    describe,
    destroy,
    guard_of,
    has_no_blocks,
    open_regions,
    refuse,
    set_guard,
    set_tag,
    source_of,
    stand_in_for,
    stands_alone,
    take_place_of,
)
from ..core.guards import Guard
from ..core.stored import StoredBody, Summary, replace_body, stored_body
from ..errors import IsolationError
from ..symbols import SymbolTable, nearest_table
from ..text.scanner import parse_error
from ..text.source import Source, Span
from ..traits import IS_SYMBOL_TABLE
from ..verify.symbols import Users, check_stand_ins, note_resolved
from ..verify.verifier import Verifier
from .changes import Change, Header, apply_change, header_of, inner_anchors, set_header
from .input import TextBody, eager_error, resolve_in_input
from .packing import CHARACTERS_PER_OP, AbsentBody, PackedBody, pack

_TAGS: Final = count(1)


class Findings:
    """What reading input has shown: each body's summary by its offset, and the aliases parsed."""

    def __init__(
        self, summaries: dict[int, Summary] | None = None, aliases: list[str] | None = None
    ) -> None:
        self.summaries: dict[int, Summary] = summaries or {}
        self.aliases: list[str] = aliases or []


class _Unread:
    """A body that was unchecked input when a task began, `depth` levels below that task's."""

    def __init__(self, op: Operation, text: TextBody, depth: int, is_reached: bool) -> None:
        self.op = op
        self.text = text
        self.depth = depth
        self.is_reached = is_reached  # by adaptors, which go down only through symbol tables


class Body:
    """Knows the form of one body, and whether it is verified and unchanged since.

    `size` is in characters of text, and `live_size` is the part of it that is objects.
    """

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.original = op
        self.guard = Guard(op, True)
        self.size = 0
        self.live_size = 0
        self.has_open_bodies = False
        """Whether anything in it but a symbol table has blocks that are objects."""
        self._stored = stored_body(op)
        self._copy: StoredBody | None = None
        self._unread: list[_Unread] = []
        self._replacements: list[Operation] = []
        self._summary: Summary | None = None
        self._edits = 0
        self._survey()

    def _survey(self) -> None:
        pending = [(self.op, 0, True)]
        while pending:
            holder, depth, is_reached = pending.pop()
            stored = stored_body(holder)
            if stored is not None:
                self.size += stored.size
                if stored.summary is None and isinstance(stored, TextBody):
                    self._unread.append(_Unread(holder, stored, depth, is_reached and depth > 0))
                continue
            is_reached = is_reached and holder._signature.bits & IS_SYMBOL_TABLE != 0
            for region in holder._regions:
                for block in blocks_in(region):
                    if not holder._signature.bits & IS_SYMBOL_TABLE:
                        self.has_open_bodies = True
                    inner = block._first
                    while inner is not None:
                        self.live_size += CHARACTERS_PER_OP
                        if inner._regions:
                            pending.append((inner, depth + 1, is_reached))
                        inner = inner._next
        self.size += self.live_size + CHARACTERS_PER_OP

    def attach(self) -> None:
        """Put the guard on. From here on only the thread that has entered it sees the body."""
        set_guard(self.original, self.guard)

    def detach(self) -> None:
        set_guard(self.original, None)
        set_guard(self.op, None)

    # Whether it is verified.

    @property
    def summary(self) -> Summary | None:
        """What the body needs of outside symbols, if it is verified and unchanged since."""
        return self._summary if self._edits == self.guard.edits else None

    def mark_valid(self, summary: Summary) -> None:
        if self._summary is None or not self._summary.equals(summary):  # else both would be sent
            self._summary = summary
        self._edits = self.guard.edits

    @property
    def is_edited(self) -> bool:
        return self.guard.edits > 0

    def note_edit(self) -> None:
        """Count a change that the guard has not seen, such as a nested adaptor's."""
        self.guard.edits += 1

    # Input text.

    @property
    def has_unread(self) -> bool:
        """Whether it is, or holds, input that nobody has checked yet."""
        for each in self._unread:
            if each.text.is_unread() and stored_body(each.op) is each.text:
                return True
        return False

    @property
    def is_closed(self) -> bool:
        """Whether `open` has anything to do."""
        return stored_body(self.op) is not None or len(self._unread) > 0

    @property
    def span(self) -> Span | None:
        """Where the operation stands in the input, if it was still text when the task began."""
        stored = self._stored
        return stored.span if isinstance(stored, TextBody) else None

    @property
    def has_header_of_span(self) -> bool:
        """Whether its name and attributes began as the text at `span` has them."""
        stored = self._stored
        return isinstance(stored, TextBody) and stored.header is self.guard.signature

    def input_summary(self, findings: Findings) -> Summary | None:
        """The summary of the text at `span`, if that is checked."""
        stored = self._stored
        if not isinstance(stored, TextBody):
            return None
        return findings.summaries.get(stored.span.start, stored.summary)

    def open(self, verifier: Verifier, findings: Findings) -> None:
        """Make it objects, and check the input in it. Raises `ParseError`."""
        op = self.op
        depth = depth_of(op)
        self.guard.is_parsed = isinstance(stored_body(op), TextBody)
        for each in self._unread:
            holder, text = each.op, each.text
            if stored_body(holder) is text:
                findings.aliases.extend(text.read(holder, verifier, depth + each.depth))
            else:  # a hook or a message has read it since, but the join still needs its summary
                verifier.verify(holder)
            findings.summaries[text.span.start] = text.summary or verifier.summary()
        if self._stored is not None:
            open_regions(op)
            summary = self.input_summary(findings) or self._stored.summary
            if summary is not None:
                self.mark_valid(summary)
        elif self._unread:  # a symbol table, whose rules span the bodies just read
            if not verifier.verify(op):
                raise parse_error(
                    op.context, self._unread[0].text.span.source, verifier.diagnostics
                )
            self.mark_valid(verifier.summary())

    def open_unreachable(self) -> Source | None:
        """Read the input that no adaptor would reach; return the source that is left to check."""
        source = source_of(self.op)
        if source is not None and not source.unchecked_aliases:
            source = None
        for each in self._unread:
            if not each.text.is_unread():
                continue
            if each.is_reached and (source is None or source is each.text.span.source):
                source = each.text.span.source
            else:
                open_regions(each.op)
        return source

    def close_again(self) -> None:
        """Go back to the form that it began in, if it was only read."""
        if self._stored is not None and stored_body(self.op) is None and not self.is_edited:
            replace_body(self.op, self._stored)

    def close(self) -> None:
        """Pack its objects. Handles into it go stale, and so does this `Body`."""
        replace_body(self.op, self.to_send())

    @property
    def was_stored(self) -> bool:
        """Whether it had no objects at the start, so that `revert` can bring it back."""
        return self._stored is not None or self._copy is not None or self.guard.is_declaration

    def keep_a_copy(self) -> None:
        """Pack its objects as they are, so that it counts as stored, and go on with them."""
        self._copy = self.to_send()

    def revert(self) -> None:
        """Undo all that its task has done in this process."""
        self.undo_replacement()
        apply_change(self.op, Change(self._first_header(), self._copy or self._stored, False))

    # Results.

    def put(self, stored: StoredBody) -> None:
        """Drop the objects for a stored form of them."""
        replace_body(self.op, stored)

    @property
    def is_replaced(self) -> bool:
        return self.op is not self.original

    def replace(self, new: Operation) -> None:
        """Go on with a detached operation instead. Siblings see the old one until the `join`."""
        require(new, Operation, "an anchor's replacement")
        old = self.op
        check_live(new)
        if old._block is None:
            refuse(old, "cannot be replaced: it is in no block")
        if not stands_alone(old):
            refuse(old, "cannot be replaced: it has operands, results or successors")
        if new._block is not None or guard_of(new) is not None or not stands_alone(new):
            takes = "a detached operation without operands, results or successors"
            refuse(new, f"cannot replace {describe(old)}: that takes {takes}")
        stand_in_for(new, old)
        self._replacements.append(new)
        self.op = new
        self.note_edit()

    def undo_replacement(self) -> None:
        """Destroy what `replace` was given. What was moved out of the original is lost."""
        for each in self._replacements:
            set_guard(each, None)
            destroy(each, STALE)
        self._replacements, self.op = [], self.original

    @property
    def must_pack(self) -> bool:
        """Whether `change` has objects to pack."""
        return self.is_edited and stored_body(self.op) is None and not has_no_blocks(self.op)

    def change(self, verifier: Verifier, stored: StoredBody | None = None) -> Change | None:
        """What the task has done, if anything. `stored` is the body, if the caller has made one."""
        op = self.op
        stored = stored or stored_body(op)
        if not self.is_edited and (stored is None or stored is self._stored):
            return None
        if stored is None and not has_no_blocks(op):
            owner = self.guard.owner
            self.guard.enter()  # for the verifiers of the bodies inside
            try:
                stored = pack(op, self.summary, verifier)
            finally:
                self.guard.owner = owner
        is_same = not self.is_replaced and self._has_first_header()
        return Change(None if is_same else header_of(op), stored, self.is_replaced)

    def _has_first_header(self) -> bool:
        op, guard = self.op, self.guard
        is_there = op._location is guard.location and op._place == guard.place
        return is_there and op._signature is guard.signature

    def _first_header(self) -> Header:
        guard, regions = self.guard, len(self.original._regions)
        own = guard.signature
        return Header(
            own.name, own.properties, own.attributes, guard.location, guard.place, regions
        )

    def join(self, change: Change | None) -> Operation:
        """Apply what was done elsewhere, link a replacement in, and return what stands there."""
        if change is not None:
            self.undo_replacement()
            self.op = apply_change(self.op, change)
        new = self.op
        if new is not self.original:
            take_place_of(new, self.original)
            self._replacements = [each for each in self._replacements if each is not new]
            self.original = new
            self.undo_replacement()
        return new

    # The way to another process.

    def to_send(self) -> StoredBody | None:
        op = self.op
        if self._copy is not None or stored_body(op) is not None or has_no_blocks(op):
            return self._copy or stored_body(op)
        for inner in inner_anchors(op):
            set_tag(inner, next(_TAGS))
        return pack(op, None)

    @staticmethod
    def received(op: Operation, sent: StoredBody | None) -> Body:
        """Put what `to_send` gave into a worker's copy of the header, and attach it."""
        own = stored_body(op)
        # A forked worker has the coordinator's own text body, which also knows where its regions
        # open. The copy that was sent does not, so it would be slower to read.
        if not (isinstance(own, TextBody) and own.is_copied_by(sent)):
            replace_body(op, sent)
        pending = [op]
        while pending:  # open all that was objects, so that the survey finds the unread input
            holder = pending.pop()
            stored = stored_body(holder)
            if isinstance(stored, PackedBody) and stored.summary is None:
                open_regions(holder)
                pending.extend(inner_anchors(holder))
        body = Body(op)
        body.attach()
        return body

    def give_back(self) -> None:
        """Undo `received`, so that the next task sees this header as it was."""
        self.detach()
        self.undo_replacement()
        replace_body(self.op, None if self.guard.is_declaration else AbsentBody(0, None))
        if not self._has_first_header():
            set_header(self.op, self._first_header())


def accept_findings(parent: Operation, results: list[tuple[Body, Findings]]) -> None:
    """Record which input under `parent` is now checked, or raise its errors about symbols.

    Call it before the bodies are detached, while the headers still read as they began.
    """
    users: Users = {}
    summaries: list[Summary] = []
    source: Source | None = None
    for body, findings in results:
        if not body._unread:
            continue
        source = body._unread[0].text.span.source
        for each in body._unread:
            text = each.text
            summary = findings.summaries.get(text.span.start)
            if summary is not None:
                text.summary = summary
                if summary.users and not body.guard.signature.bits & IS_SYMBOL_TABLE:
                    users.update(summary.users)
                    summaries.append(summary)
        for name in findings.aliases:
            source.unchecked_aliases.pop(name, None)
    table = nearest_table(parent)
    if source is None or table is None or not users:
        return
    try:
        if check_stand_ins(parent.context, users, SymbolTable(table)) is None:
            return note_resolved(summaries, table)
    except IsolationError:  # a reference into a sibling, which a task may have changed by now
        if table._block is None and resolve_in_input(parent.context, source, users):
            return
    except Exception:
        pass  # a rule has met a header that a failed pass has left invalid, so the input decides
    error = eager_error(parent.context, source)
    if error is not None:
        raise error

"""Guards: how the IR knows which thread may read or change it while passes run.

Anchors and their ancestors carry a guard. An edit climbs to the nearest one, which decides.
Reads are too many to climb. So a body that is objects when an adaptor begins, and that the user may
hold handles into, is hidden: each operation and block in it names the guard that keeps it.
"""

from __future__ import annotations

from threading import Lock, get_ident, local
from typing import TYPE_CHECKING, Final, NoReturn

from ..attributes.builtin import StringAttr
from ..attributes.locations import Location, located
from ..diagnostics import describe_location
from ..errors import IRError, IsolationError
from .links import blocks_in, has_no_blocks, ops_in, parent_of
from .signature import Signature
from .watching import touch_op

if TYPE_CHECKING:
    from .operations import Operation

_LOCK: Final = Lock()
_THREAD: Final = local()
_this_thread: Final = get_ident  # compiled code looks an import up at each use


class Guard:
    """The access rights to one operation, and its header as siblings see it."""

    def __init__(self, op: Operation, is_anchor: bool) -> None:
        self.is_anchor = is_anchor
        self.owner = 0
        self.is_shared = not is_anchor
        self.freezes = 0
        self.edits = 0  # counts the changes let through, so that idle passes need no verifying
        self.is_parsed = False  # whether the body was read from text before any such change
        self.signature: Signature = op._signature
        self.location: Location = op._location
        self.place: int = op._place
        self.is_declaration: bool = has_no_blocks(op)
        self.stand_in: Operation | None = None  # takes the place of the operation at the join
        # The operation whose body this hides, and the thread that hid it.
        self._hidden: Operation | None = None
        self._hider = 0

    def enter(self) -> None:
        """On the thread that hid the body nothing runs beside it, so reads need no check."""
        self.owner = _this_thread()
        if self._hidden is not None and self._hider == self.owner:
            _keep(self._hidden, self._hidden._keeper)

    def leave(self) -> None:
        if self._hidden is not None and self._hider == self.owner:
            _keep(self._hidden, self)
        self.owner = 0

    def is_visible(self) -> bool:
        return self.is_shared or self.owner == _this_thread()


class HiddenBodies:
    """While entered, handles into the bodies of the children of `parent` raise for others.

    Enter it once the anchors among those have their guards. Where no pass runs, it does nothing.
    """

    def __init__(self, parent: Operation, runs_passes: bool) -> None:
        self._regions = parent._regions if runs_passes else ()
        self._guards: list[Guard] = []

    def __enter__(self) -> None:
        for region in self._regions:
            for block in blocks_in(region):
                for op in ops_in(block):
                    if op._stored is None and not has_no_blocks(op):
                        guard = op._guard or Guard(op, True)
                        guard._hidden, guard._hider = op, _this_thread()
                        self._guards.append(guard)
                        _keep(op, guard)

    def __exit__(self, *exception: object) -> None:
        for guard in self._guards:
            op, guard._hidden = guard._hidden, None
            if op is not None:
                _keep(op, op._keeper)


class Readable:
    """While entered, any thread may read the bodies of these operations, and none change them."""

    def __init__(self, ops: list[Operation]) -> None:
        self._ops = ops

    def __enter__(self) -> None:
        for op in self._ops:
            op._guard = Guard(op, True)
            op._guard.is_shared = True

    def __exit__(self, *exception: object) -> None:
        for op in self._ops:
            op._guard = None


def _keep(holder: Operation, keeper: Guard | None) -> None:
    pending = list(holder._regions)
    while pending:
        block = pending.pop()._first
        while block is not None:
            block._keeper = keeper
            op = block._first
            while op is not None:
                op._keeper = keeper
                if op._regions:
                    pending.extend(op._regions)
                op = op._next
            block = block._next


def check_kept(keeper: Guard) -> None:
    """Raise unless this thread may read what `keeper` has hidden. A mark may outlast the hiding."""
    if keeper._hidden is not None and not keeper.is_visible():
        what = describe(keeper._hidden)
        raise IsolationError(f"cannot read the body of {what}, which is outside the anchor")


class Reads:
    """What the passes on an anchor have depended on besides that anchor, for the cache."""

    def __init__(self, anchor: Operation | None) -> None:
        self.anchor = anchor
        self.has_left = False  # for the headers around it
        self.asks_ancestors = False  # for their analyses
        self.inputs: dict[tuple[str, str], str] = {}
        self.refusal = ""  # why the result must not be kept


def current_reads() -> Reads | None:
    reads: Reads | None = getattr(_THREAD, "reads", None)
    return reads


def watch_reads(reads: Reads | None) -> Reads | None:
    """Have this thread note what it reads in `reads`, and return where it did so before."""
    previous = current_reads()
    _THREAD.reads = reads
    return previous


def note_leaving(op: Operation) -> None:
    """Note a step from `op` to its parent or a sibling."""
    reads = current_reads()
    if reads is not None and reads.anchor is not None and reads.anchor._guard is op._guard:
        reads.has_left = True


def _note_entering(op: Operation) -> None:
    reads = current_reads()
    if reads is not None and reads.anchor is not None and not reads.anchor.is_ancestor_of(op):
        reads.has_left = True


def freeze(op: Operation | None) -> None:
    """Make `op` and its ancestors read-only, and the bodies of their other children unreadable."""
    with _LOCK:
        while op is not None:
            guard = op._guard
            if guard is None:
                guard = op._guard = Guard(op, False)
            guard.freezes += 1
            op = parent_of(op)


def thaw(op: Operation | None) -> None:
    with _LOCK:
        while op is not None:
            guard = op._guard
            if guard is not None:
                guard.freezes -= 1
                if not guard.freezes and not guard.is_anchor:
                    op._guard = None
            op = parent_of(op)


def check_write(op: Operation | None, action: str, subject: Operation | None) -> None:
    """Raise unless this thread may change `op` and what it holds."""
    if op is not None:
        touch_op(op)
    while op is not None:
        guard = op._guard
        if guard is not None:
            if guard.freezes or guard.owner != _this_thread():
                what = describe(subject or op)
                raise IsolationError(f"cannot {action} {what}, which is outside the anchor")
            guard.edits += 1
            return
        op = parent_of(op)


def check_read(op: Operation) -> None:
    """Raise unless this thread may look inside `op`."""
    guard = op._guard
    if guard is not None:
        if guard.is_visible():
            if guard.freezes:
                _note_entering(op)
            return
    else:
        parent = parent_of(op)
        guard = None if parent is None else parent._guard
        if guard is None or not guard.freezes:
            return
    raise IsolationError(f"cannot read the body of {describe(op)}, which is outside the anchor")


def describe(op: Operation) -> str:
    guard = op._guard
    if guard is None or guard.is_visible():
        guard = Guard(op, False)
    name = guard.signature.entries.get("sym_name")
    symbol = f" @{name.value}" if isinstance(name, StringAttr) else ""
    where = describe_location(located(guard.location, guard.place))
    return f"'{op._signature.name}'{symbol} at {where}"


def refuse(op: Operation, problem: str) -> NoReturn:
    raise IRError(f"{describe(op)} {problem}")


def guard_of(op: Operation) -> Guard | None:
    return op._guard


def is_as_parsed(op: Operation) -> bool:
    """Whether `op` is an anchor whose body is just as the parser has left it."""
    guard = op._guard
    return guard is not None and guard.is_parsed and not guard.edits


def set_guard(op: Operation, guard: Guard | None) -> None:
    op._guard = guard


def is_frozen(op: Operation) -> bool:
    """Whether passes are running on operations inside `op`."""
    return op._guard is not None and op._guard.freezes > 0

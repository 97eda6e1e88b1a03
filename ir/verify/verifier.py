"""The walk that verifies an operation: structure, isolation, dominance and declared rules.

As in MLIR, each isolated operation reports at most one error, and the errors of structure come
before those of dominance. One walk finds both.
"""

from __future__ import annotations

from collections.abc import Container

from ..attributes.base import has_symbol_refs
from ..core import (
    Block,
    BlockArgument,
    Operation,
    Region,
    Value,
    blocks_in,
    depth_of,
    find_dialect,
    home_of,
    open_regions,
    ops_in,
    owner_of,
    parent_of,
)
from ..core.context import Context, admits_any_version
from ..core.recent import operand_types
from ..core.signature import symbol_refs_in
from ..core.stored import NO_USES, Summary, is_closed, is_trusted, known_summary
from ..core.upward import UPWARD
from ..diagnostics import Diagnostic
from ..dominance import Dominance, has_ssa_dominance
from ..errors import Invalid, VerificationError
from ..limits import HEADROOM, MAX_NESTING
from ..symbols import SymbolTable, may_be_symbol_table
from ..traits import IS_ISOLATED, IS_SYMBOL_TABLE, IS_TERMINATOR, IS_UNREGISTERED
from .declared import check_signature, check_terminators
from .operations import (
    Checked,
    check_before_regions,
    check_placement,
    needs_terminator,
    passed_here,
)
from .symbols import Users, check_stand_ins, check_unique_names, check_user, headers_in
from .uses import Uses


class _Reported(Exception):
    """Something nested has failed, and has said why."""


class Verifier:
    """Verifies operations, and keeps the `diagnostics` and `summary` of the last.

    Closed bodies are trusted: workers verified them, or whatever opens them will.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._passed = passed_here(context)
        self.diagnostics: list[Diagnostic] = []
        self._uses = Uses()
        self._dominance: Dominance | None = None
        self._root: Operation | None = None
        self._scope: Operation | None = None
        self._undominated: dict[Operation, int] = {}
        self._escaped: list[Operation] = []
        # For each region of the scope that the walk is below: the operation that it went down by.
        self._path: dict[Region, Operation] = {}
        self._depth = 0
        self._trusted: dict[Operation, Summary] = {}
        self._uniform = False

    def verify(
        self, op: Operation, trusted: dict[Operation, Summary] | None = None, depth: int = -1
    ) -> bool:
        """Verify all but the `trusted` operations, for which their summaries stand.

        With `trusted`, even empty, errors about symbols read the same whether bodies are closed or
        not, and so on every executor. A caller that knows `depth_of(op)` can save that climb.
        """
        self.diagnostics = []
        self._passed = passed_here(self._context)  # another thread may have made this verifier
        self._uses, self._dominance = Uses(), Dominance(op)
        self._depth = depth_of(op) if depth < 0 else depth
        self._root, self._trusted, self._uniform = op, trusted or {}, trusted is not None
        valid = self._verify_scope(op)
        self._dominance = self._root = None
        return valid

    def summary(self) -> Summary:
        uses = self._uses
        if uses.is_complete and not (uses.refs or uses.ops or uses.stand_ins):
            return NO_USES
        summary = Summary(uses.users(), list(uses.refs), uses.is_complete)
        if uses.is_counted and uses.refs:
            summary.counts, summary.callees = list(uses.refs.values()), list(uses.callees)
        return summary

    def _verify_isolated(self, holder: Operation, ops: list[Operation]) -> bool:
        """Verify all of them. As in MLIR, the symbol uses of later ones are checked first."""
        uses, valid = self._uses, True
        uses.is_counted = False
        groups: list[Users] = []
        own = uses.users() if self._uniform else uses.stand_ins
        headers = self._unchanged_headers(holder, ops)
        for op in ops:
            if self._uniform:
                uses.stand_ins = {}
            valid = self._verify_nested(op, headers) and valid
            if self._uniform:
                groups.append(uses.users())
        for group in reversed(groups):
            for user, where in group.items():
                own.setdefault(user, where)
        uses.stand_ins = own
        return valid

    def _unchanged_headers(self, holder: Operation, ops: list[Operation]) -> list[object] | None:
        """The headers that some of the trusted `ops` were resolved among, if they still stand."""
        for op in ops if self._trusted and holder._signature.bits & IS_SYMBOL_TABLE else ():
            summary = self._trusted.get(op)
            if summary is not None and summary.resolved_among is not None:
                is_same = summary.resolved_among == headers_in(holder)
                return summary.resolved_among if is_same else None
        return None

    def _verify_nested(self, op: Operation, headers: list[object] | None) -> bool:
        summary = self._trusted.get(op)
        if summary is None:
            return self._verify_scope(op)
        self._uses.note(op, self._check_signature(op))
        if headers is None or summary.resolved_among is not headers:
            self._uses.add(summary)
        return True

    def _verify_scope(self, op: Operation) -> bool:
        outer, depth, path = self._scope, self._depth, self._path
        self._path = {}
        undominated, escaped = self._undominated, self._escaped
        self._scope, self._undominated, self._escaped = op, {}, []
        try:
            self._verify_fully(op, self._check_signature(op))
            if self._undominated:
                user = _first_in_mlir_order(op, self._undominated, False)
                raise _dominance_fault(user, self._undominated[user])
            return True
        except Invalid as fault:
            self._report(fault, op)
        except _Reported:
            pass
        finally:
            self._scope, self._undominated, self._escaped = outer, undominated, escaped
            self._depth, self._path = depth, path
        return False

    def _report(self, fault: Invalid, default: Operation, header_only: bool = False) -> None:
        op = fault.op or default
        message = (f"'{op._signature.name}' op " if fault.prefix else "") + fault.message
        if self._depth >= MAX_NESTING:
            self.diagnostics.append(Diagnostic("error", message, op.location))
        else:
            self.diagnostics.append(
                UPWARD.diagnostic_on(op, "error", message, fault.notes, header_only)
            )

    def _check_signature(self, op: Operation) -> Checked:
        signature = op._signature
        checked = self._passed.recent.get(signature)
        if checked is not None and checked.fits(op):
            return checked
        key = (signature, operand_types(op), len(op._regions), len(op._successors))
        checked = self._passed.all.get(key)
        if checked is None:
            try:
                if signature.kind.definition is None:
                    self._check_unregistered(op)
                else:
                    check_signature(op, signature.kind.definition)
            except Invalid as fault:
                fault.op = fault.op or op
                raise
            checked = self._passed.like(op)
            if not signature.bulk:
                self._passed.all[key] = checked
        self._passed.recent.put(signature, checked)
        return checked

    def _check_unregistered(self, op: Operation) -> None:
        if admits_any_version(self._context):
            return
        kind = op._signature.kind
        dialect = find_dialect(self._context, kind.dialect)
        if dialect is None and not self._context.allow_unregistered_dialects:
            raise Invalid(
                "created with unregistered dialect. If this is intended, "
                "please use -allow-unregistered-dialect with the MLIR tool used"
            )
        if dialect is not None and not dialect.is_open:
            raise Invalid(
                f"unregistered operation '{kind.name}' found in dialect ('{kind.dialect}') "
                "that does not allow unknown operations",
                prefix=False,
            )

    def _verify_fully(self, op: Operation, checked: Checked) -> None:
        """Check all about `op` that its signature does not settle, and all inside it."""
        definition = op._signature.kind.definition
        if op is not self._root:
            self._uses.note(op, checked)
            if op._regions and may_be_symbol_table(op):
                self._uses.is_complete = False
        if is_closed(op) and not is_trusted(op):
            open_regions(op)
        try:
            if definition is not None:
                check_placement(op, definition)
            if is_closed(op):
                summary = known_summary(op)
                if summary is not None:
                    self._uses.add(summary)
                return
            if definition is not None:
                check_before_regions(op, definition, checked)
            if op._regions:
                self._verify_regions(op)
                if definition is not None and definition.terminator:
                    check_terminators(op, definition.terminator)
            if definition is not None and definition.verify_regions is not None:
                definition.verify_regions(op)
        except Invalid as fault:
            fault.op = fault.op or op
            raise

    def _verify_regions(self, op: Operation) -> None:
        bits = op._signature.bits
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise Invalid(f"nests more than {MAX_NESTING} deep")
        outer = self._uses
        if bits & IS_SYMBOL_TABLE:
            self._uses = Uses()
        isolated: list[Operation] = []
        around = None if op is self._scope or op._block is None else op._block._region
        if around is not None:
            self._path[around] = op
        try:
            for region in op._regions:
                entry = region._first
                if entry is not None and entry._branches:
                    raise Invalid("entry block of region may not have predecessors", prefix=False)
                is_ordered = has_ssa_dominance(region)
                for block in blocks_in(region):
                    self._verify_block(block, region, is_ordered, isolated)
            if isolated and not self._verify_isolated(op, isolated):
                raise _Reported
            if op is self._scope and self._escaped and bits & IS_ISOLATED:
                note = (op.location, "required by region isolation constraints")
                user = _first_in_mlir_order(op, set(self._escaped), True)
                raise Invalid("using value defined outside the region", op=user, notes=[note])
            if bits & IS_SYMBOL_TABLE:
                self._verify_symbol_table(op)
        finally:
            self._uses = outer
        if around is not None:
            del self._path[around]
        self._depth -= 1

    def _verify_block(
        self, block: Block, region: Region, is_ordered: bool, isolated: list[Operation]
    ) -> None:
        for argument in block._arguments:
            if has_symbol_refs(argument._type):
                self._uses.count(symbol_refs_in([argument._type]))
        last = block._last
        must_end = needs_terminator(region)
        if last is None:
            if must_end:
                raise Invalid("empty block: expect at least a terminator", prefix=False)
            return
        op = block._first
        while op is not None:
            index = 0
            for value in op._operands:
                definer = value._op
                if definer is None or definer._block is not block:
                    self._check_distant_use(op, index, value)
                elif is_ordered and definer._order >= op._order:
                    self._note_undominated(op, index)
                index += 1
            if op._successors and op is not last:
                problem = "operation with block successors must terminate its parent block"
                raise Invalid(problem, op=op, prefix=False)
            if op._regions and op._signature.bits & IS_ISOLATED:
                isolated.append(op)
            else:
                checked = self._check_signature(op)
                if checked.has_more:
                    self._verify_fully(op, checked)
            op = op._next
        for target in last._successors:
            if target._region is not region:
                raise Invalid("branching to block of a different region", op=last)
        if must_end and not last._signature.bits & (IS_TERMINATOR | IS_UNREGISTERED):
            problem = f"block with no terminator, has {UPWARD.snippet(last, True)}"
            raise Invalid(problem, op=last, prefix=False)

    def _check_distant_use(self, user: Operation, index: int, value: Value) -> None:
        home = home_of(value)
        if home is user._block:
            return
        if home is None or home._region is None:
            problem = f"operand #{index} is a value that was erased or is in no block"
            raise Invalid(problem, op=user)
        op: Operation | None = self._path.get(home._region, user)
        block = None if op is None else op._block
        while block is not None and block._region is not home._region:
            op = owner_of(block)
            if op is self._scope and op is not None and op._signature.bits & IS_ISOLATED:
                if not op.is_ancestor_of(owner_of(home)):
                    self._escaped.append(user)
                    return
            block = None if op is None else op._block
        if block is None or op is None:
            dominates = False
        elif block is not home:
            assert self._dominance is not None
            dominates = self._dominance.tree(home._region).dominates(home, block)
        else:
            definer = value._op
            is_before = definer is None or definer._order < op._order
            dominates = is_before or not has_ssa_dominance(home._region)
        if not dominates:
            self._note_undominated(user, index)

    def _note_undominated(self, user: Operation, index: int) -> None:
        block = user._block
        if block is not None and block._region is not None:
            assert self._dominance is not None
            if self._dominance.tree(block._region).is_reachable(block):
                self._undominated.setdefault(user, index)

    def _verify_symbol_table(self, op: Operation) -> None:
        try:
            check_unique_names(op)
        except Invalid as clash:
            self._report(clash, op, self._uniform)  # a worker may have printed the symbol's body
            raise _Reported from None
        uses = self._uses
        if not uses.ops and not uses.stand_ins:
            return
        table = SymbolTable(op)
        if self._uniform:
            uses.users()
        faults: dict[Operation, Invalid] = {}
        for user in uses.ops:
            try:
                check_user(user, table)
            except Invalid as fault:
                fault.op = fault.op or user
                faults[user] = fault
        if faults:
            raise faults[_first_in_mlir_order(op, faults, True)]
        found = check_stand_ins(self._context, uses.stand_ins, table)
        if found is not None:
            self.diagnostics.append(found)
            raise _Reported


def _first_in_mlir_order(root: Operation, ops: Container[Operation], by_region: bool) -> Operation:
    """The one of `ops` that MLIR meets first: it visits a level, then what that holds, last first.

    A level is one region, or else all the regions of one operation.
    """
    pending: list[tuple[Region, ...]] = []
    level = [root]
    while True:
        for op in level:
            if op in ops:
                return op
            pending.extend([(each,) for each in op._regions] if by_region else [op._regions])
        blocks = [block for region in pending.pop() for block in blocks_in(region)]
        level = [op for block in blocks for op in ops_in(block)]


def _dominance_fault(user: Operation, index: int) -> Invalid:
    value = user._operands[index]
    home, block = home_of(value), user._block
    assert home is not None and block is not None
    if home is block:
        where = "the same block"
    elif home._region is block._region:
        where = "the same region"
    elif _encloses(home, block):
        where = "a parent region"
    else:
        where = (
            "a child region" if _encloses(block, home) else "neither a parent nor a child region"
        )
    if isinstance(value, BlockArgument):
        number = 0 if home._region is None else blocks_in(home._region).index(home)
        holder = owner_of(home) or user
        note = (
            holder.location,
            f"operand defined as a block argument (block #{number} in {where})",
        )
    else:
        note = (value.location, f"operand defined here (op in {where})")
    return Invalid(
        f"operand #{index} does not dominate this use", op=user, notes=[note], prefix=False
    )


def _encloses(outer: Block, inner: Block) -> bool:
    holder = owner_of(inner)
    while holder is not None and holder._block is not None:
        if holder._block._region is outer._region:
            return True
        holder = parent_of(holder)
    return False


def verify_or_raise(op: Operation) -> None:
    verifier = Verifier(op.context)
    with HEADROOM:
        for _ in op.walk():  # opens every closed body, if isolation allows
            pass
        if not verifier.verify(op):
            text = "".join([op.context.format_diagnostic(each) for each in verifier.diagnostics])
            raise VerificationError(text.rstrip("\n"), verifier.diagnostics)

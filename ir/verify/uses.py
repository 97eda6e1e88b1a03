"""Collecting the uses of symbols while the verifier walks."""

from __future__ import annotations

from ..attributes.builtin import SymbolRefAttr
from ..core import Operation
from ..core.stored import Summary
from .operations import Checked
from .symbols import Users, user_key


class Uses:
    """The uses of symbols that the walk has met since the nearest symbol table."""

    def __init__(self) -> None:
        self.ops: list[Operation] = []
        self.stand_ins: Users = {}
        self.refs: dict[SymbolRefAttr, int] = {}
        self.callees: dict[SymbolRefAttr, None] = {}
        self.is_complete = True
        self.is_counted = True  # until the walk takes a summary, or leaves the order of the text

    def count(self, refs: tuple[SymbolRefAttr, ...]) -> None:
        for ref in refs:
            self.refs[ref] = self.refs.get(ref, 0) + 1

    def note(self, op: Operation, checked: Checked) -> None:
        self.count(op._signature.symbol_refs)
        if checked.callee is not None:
            self.callees[checked.callee] = None
        if checked.uses_symbols:
            self.ops.append(op)

    def users(self) -> Users:
        """Each kind of user, in the order of the walk. The operations met so far are dropped."""
        for op in self.ops:
            self.stand_ins.setdefault(user_key(op), (op._location, op._place))
        self.ops = []
        return self.stand_ins

    def add(self, summary: Summary) -> None:
        users = self.users()
        for user, where in summary.users.items():
            users.setdefault(user, where)
        for ref in summary.refs:
            self.refs[ref] = 1
        self.is_complete = self.is_complete and summary.is_complete
        self.is_counted = False

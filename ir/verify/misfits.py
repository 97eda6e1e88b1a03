"""Finding the operations that are valid in another version of MLIR, and not by our declarations."""

from __future__ import annotations

from ..attributes.dialect import is_unread
from ..core import Operation, blocks_in, ops_in
from ..core.context import admits_any_version
from ..core.signature import FOREIGN, Signature
from ..core.stored import is_closed
from ..declare.definition import OpDefinition
from ..traits import IS_TERMINATOR, IS_UNREGISTERED
from .declared import check_terminators
from .operations import check_before_regions, check_placement, needs_terminator
from .verifier import Verifier


def keep_misfits(root: Operation) -> None:
    """Make each operation that breaks its declaration an unknown one, if the context admits that.

    A reader calls this on what it has just read, before it verifies. Closed bodies are left alone.
    What a pass builds never comes here, so the verifier still reports a pass's mistakes.
    """
    if not admits_any_version(root.context):
        return
    verifier = Verifier(root.context)
    readable: dict[Signature, bool] = {}
    ruled: list[Operation] = []
    pending = [root]
    while pending:
        op = pending.pop()
        for region in () if is_closed(op) else op._regions:
            for block in blocks_in(region):
                pending.extend(ops_in(block))
        if _rules_of(op) is None:
            continue
        try:
            if not _is_readable(op, readable):
                _make_unknown(op)
            elif verifier._check_signature(op).has_more:
                ruled.append(op)
        except Exception:  # a rule may fail in any way on IR that it was not written for
            _make_unknown(op)
    # One operation's rules may read another's declared parts, so each change needs a new look.
    count = -1
    while count != len(ruled):
        count = len(ruled)
        for op in ruled:
            try:
                _check_rules(op, verifier)
            except Exception:
                _make_unknown(op)
        ruled = [op for op in ruled if _rules_of(op) is not None]


def _rules_of(op: Operation) -> OpDefinition | None:
    kind = op._signature.kind
    return None if kind.variant == FOREIGN else kind.definition


def _make_unknown(op: Operation) -> None:
    own = op._signature
    op._signature = own.kind.variant_of(FOREIGN).signature(
        own.properties, own.attributes, own.types
    )


def _is_readable(op: Operation, known: dict[Signature, bool]) -> bool:
    """Whether the parameters of all its attributes and types were read, as passes expect."""
    signature = op._signature
    found = known.get(signature)
    if found is None:
        found = not any(map(is_unread, [*signature.entries.values(), *signature.types]))
        known[signature] = found
    for value in op._operands:
        if is_unread(value._type):
            return False
    return found


def _check_rules(op: Operation, verifier: Verifier) -> None:
    definition = _rules_of(op)
    assert definition is not None
    check_placement(op, definition)
    if is_closed(op):
        return
    check_before_regions(op, definition, verifier._check_signature(op))
    for region in op._regions:
        last = None if region._first is None else region._first._last
        is_ended = last is not None and last._signature.bits & (IS_TERMINATOR | IS_UNREGISTERED)
        if region._first is not None and not is_ended and needs_terminator(region):
            _make_unknown(op)
            return
    if definition.terminator:
        check_terminators(op, definition.terminator)
    if definition.verify_regions is not None:
        definition.verify_regions(op)

"""The rules that span the symbols of one table."""

from __future__ import annotations

from ..attributes.builtin import StringAttr
from ..attributes.locations import Location, located
from ..core import (
    STALE,
    Operation,
    Value,
    blocks_in,
    children_of,
    destroy,
    op_kind,
    ops_in,
    visible_signature,
)
from ..core.context import Context
from ..core.stored import Summary, SymbolUser
from ..diagnostics import Diagnostic
from ..errors import Invalid
from ..symbols import SymbolTable

Users = dict[SymbolUser, tuple[Location, int]]


def user_key(op: Operation) -> SymbolUser:
    signature = op._signature
    inputs = tuple([value._type for value in op._operands])
    return signature.name, signature.properties, signature.attributes, signature.types, inputs


def headers_in(table: Operation) -> list[object]:
    """All that a rule about symbols may read, short of looking into an inner table."""
    found: list[object] = [visible_signature(table)]
    for op in children_of(table):
        found.append(visible_signature(op))
        found.append(op.is_declaration)
    return found


def note_resolved(summaries: list[Summary], table: Operation) -> None:
    """Record that their users have passed, which holds until a header changes."""
    headers = headers_in(table)
    for summary in summaries:
        if all(len(ref.path) == 1 for ref in summary.refs):
            summary.resolved_among = headers


def check_unique_names(table: Operation) -> None:
    if len(table._regions) != 1 or len(blocks_in(table._regions[0])) != 1:
        raise Invalid("Operations with a 'SymbolTable' must have exactly one region and one block")
    seen: dict[str, Operation] = {}
    for op in ops_in(blocks_in(table._regions[0])[0]):
        name = op._signature.entries.get("sym_name")
        if isinstance(name, StringAttr) and seen.setdefault(name.value, op) is not op:
            note = (seen[name.value].location, "see existing symbol definition here")
            problem = f"redefinition of symbol named '{name.value}'"
            raise Invalid(problem, op=op, notes=[note], prefix=False)


def check_user(op: Operation, table: SymbolTable) -> None:
    definition = op._signature.kind.definition
    if definition is not None and definition.verify_symbols is not None:
        definition.verify_symbols(op, table)


def check_stand_ins(context: Context, users: Users, table: SymbolTable) -> Diagnostic | None:
    """Check users whose bodies are closed, each through an operation of the same types."""
    for user, where in users.items():
        name, properties, attributes, results, inputs = user
        signature = op_kind(context, name).signature(properties, attributes, results)
        values = tuple([Value(each, None, 0) for each in inputs])
        op = Operation(signature, values, where[0], where[1])
        for value in values:
            value._op = op
        try:
            check_user(op, table)
        except Invalid as fault:
            notes = [Diagnostic("note", text, location) for location, text in fault.notes]
            message = (f"'{name}' op " if fault.prefix else "") + fault.message
            return Diagnostic("error", message, located(where[0], where[1]), notes)
        finally:
            destroy(op, STALE)
    return None

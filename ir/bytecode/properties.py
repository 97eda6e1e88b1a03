"""The properties of operations: the layout that MLIR derives from a declaration, both ways.

A layout lists the attributes by name, then the properties that are no attributes as they were
declared, and then the sizes of the groups of operands and results. Only a reader with the same
declaration can take it apart. So we write one only where we must, and else put the properties in
the operation's dictionary of attributes, from which any version of MLIR sorts them out again.
"""

from __future__ import annotations

from typing import Final, cast

from ..attributes.base import Attribute, Type
from ..attributes.builtin import UNIT, ArrayAttr, IntegerAttr
from ..attributes.dense import DenseArrayAttr
from ..attributes.types import I1, I32, bit_width
from ..declare.constraints import Constraint
from ..declare.definition import RESULT_SEGMENTS, SEGMENTS, OpDefinition
from . import format
from .entries import EntryReader, EntryWriter, expect
from .varints import Cursor, Unknown, varint

# How a field is stored, unless that is the `storage` of its constraint.
REQUIRED: Final = "required"
OPTIONAL: Final = "optional"
SIZES: Final = "sizes"

_FALSE: Final = IntegerAttr.get(0, I1)
_MAX_INDEX_BITS: Final = 8


def layout_of(definition: OpDefinition, version: int) -> list[tuple[str, str]]:
    """Each field's name, and how it is stored. Raises `Unknown`."""
    declared = definition.attributes
    last = [name for name in (SEGMENTS, RESULT_SEGMENTS) if name in declared]
    last = last if version >= format.NATIVE_SEGMENTS else []
    fields = [
        (name, OPTIONAL if _may_be_absent(definition, name) else REQUIRED)
        for name in sorted(declared)
        if not declared[name].is_property and name not in last
    ]
    for name, rule in declared.items():
        if rule.is_property:
            if not rule.storage:
                raise Unknown(
                    f"dialect '{definition.name.partition('.')[0]}' stores the property '{name}' "
                    f"of '{definition.name}' in a way that we do not know"
                )
            fields.append((name, rule.storage))
    return fields + [(name, SIZES) for name in last]


def _may_be_absent(definition: OpDefinition, name: str) -> bool:
    """Our declarations give a default to sizes that MLIR demands."""
    if name == SEGMENTS or name == RESULT_SEGMENTS:
        return False
    is_sizes = any(each.segments == name for each in definition.operands.values())
    return definition.attributes[name].is_optional and not is_sizes


def read_properties(entry: EntryReader, definition: OpDefinition) -> dict[str, Attribute]:
    found: dict[str, Attribute] = {}
    for name, storage in layout_of(definition, entry.tables.file.version):
        value: Attribute | None
        if storage == REQUIRED:
            value = entry.attribute()
        elif storage == OPTIONAL:
            value = entry.optional_attribute()
        elif storage == SIZES:
            groups = definition.operands if name == SEGMENTS else definition.results
            value = _read_sizes(entry.cursor, len(groups))
        else:
            value = _read_native(entry.cursor, definition.attributes[name])
        if value is not None:
            found[name] = value
    entry.cursor.finish("the entry")
    return found


def _read_native(cursor: Cursor, rule: Constraint) -> Attribute:
    if rule.storage == "flag":
        return UNIT if cursor.flag() else _FALSE
    if rule.storage == "number":
        return IntegerAttr.get(cursor.number(), cast(Type, rule.implied))
    return ArrayAttr.get([IntegerAttr.get(cursor.number())] if cursor.flag() else [])


def _read_sizes(cursor: Cursor, groups: int) -> Attribute:
    """Either all the sizes, or those that are not 0, each with its index in the low bits."""
    header, sizes = cursor.number(), [0] * groups
    count, is_sparse = header >> 1, header & 1 == 1
    if not is_sparse and count != groups:
        cursor.fail(f"expected the sizes of {groups} groups, not of {count}")
    bits = cursor.number() if is_sparse and count else 0
    if bits > _MAX_INDEX_BITS:
        cursor.fail(f"the index of a group has {bits} bits")
    for position in range(cursor.check_count(count)):
        number = cursor.number()
        index = number & ((1 << bits) - 1) if is_sparse else position
        sizes[cursor.check_index(index, groups, "group")] = number >> bits
    return DenseArrayAttr.get(sizes, I32)


def write_properties(
    out: EntryWriter, definition: OpDefinition, values: dict[str, Attribute], version: int
) -> None:
    """Raises `ValueError` for a property that is missing or of the wrong kind."""
    for name, storage in layout_of(definition, version):
        value = values.get(name)
        if storage == OPTIONAL:
            out.optional_attribute(value)
        elif value is None:
            raise ValueError(f"'{definition.name}' lacks its property '{name}'")
        elif storage == REQUIRED:
            out.attribute(value)
        elif storage == SIZES:
            sizes = expect(value, DenseArrayAttr).values
            out.number(len(sizes) << 1)
            out.raw(b"".join([varint(each & 0xFFFFFFFF) for each in sizes]))
        else:
            _write_native(out, storage, value)


def _write_native(out: EntryWriter, storage: str, value: Attribute) -> None:
    if storage == "flag":
        out.flag(value is not _FALSE)
        return
    numbers = [value] if storage == "number" else list(expect(value, ArrayAttr).elements[:1])
    if storage != "number":
        out.flag(len(numbers) > 0)
    for each in numbers:
        number = expect(each, IntegerAttr)
        out.number(number.value & ((1 << bit_width(number.type)) - 1))

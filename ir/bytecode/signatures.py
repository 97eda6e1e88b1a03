"""An operation's signature from its bytes: the name, attributes, properties and result types."""

from __future__ import annotations

from typing import Final

from ..attributes.base import Attribute
from ..attributes.builtin import EMPTY, DictAttr, dictionary_of, entries_of
from ..core.signature import RAW_PROPERTIES, OpKind, Signature
from ..declare.definition import RESULT_SEGMENTS, SEGMENTS
from . import format
from .entries import EntryReader
from .properties import read_properties
from .tables import Tables
from .varints import Cursor, Malformed, Unknown

_OLD_NAMES: Final = {"operand_segment_sizes": SEGMENTS, "result_segment_sizes": RESULT_SEGMENTS}


def read_signature(tables: Tables, cursor: Cursor, name_index: int, mask: int) -> Signature:
    """The cursor stands after the operation's location."""
    file = tables.file
    cursor.check_index(name_index, len(file.operation_names), "operation name")
    name, was_declared = file.operation_names[name_index]
    kind, attributes = tables.kind(cursor, name), EMPTY
    if mask & format.HAS_ATTRIBUTES:
        found = tables.attribute(cursor, cursor.number(), 0)
        if not isinstance(found, DictAttr):
            cursor.fail(f"the attributes of '{name}' are no dictionary")
        attributes = found if file.version >= format.NATIVE_SEGMENTS else _renamed(kind, found)
    entry: EntryReader | None = None
    if mask & format.HAS_PROPERTIES:
        start, end = file.properties[cursor.index(len(file.properties), "properties")]
        entry = EntryReader(tables, Cursor(file.data, start, end), 0, 0)
    count = cursor.count() if mask & format.HAS_RESULTS else 0
    types = tuple([tables.type(cursor, cursor.number(), 0) for _ in range(count)])
    if entry is None:
        return kind.signature(EMPTY, attributes, types)
    if was_declared:
        return kind.signature(_from_layout(entry, kind), attributes, types)
    return kind.signature_as_read(_from_attribute(entry, kind), attributes, types)


def _renamed(kind: OpKind, attributes: DictAttr) -> DictAttr:
    """MLIR still takes the names that the sizes of groups had before version 6 of the format."""
    entries, definition = entries_of(attributes), kind.definition
    for old, new in _OLD_NAMES.items():
        if old in entries and definition is not None and new in definition.attributes:
            entries = {new if name == old else name: value for name, value in entries.items()}
    return attributes if entries is entries_of(attributes) else dictionary_of(entries)


def _from_attribute(entry: EntryReader, kind: OpKind) -> DictAttr:
    """The properties of an operation that its producer did not know."""
    value = entry.attribute()
    entry.cursor.finish(f"the entry with the properties of '{kind.name}'")
    if isinstance(value, DictAttr) and (value is not EMPTY or kind.definition is not None):
        return value
    if kind.definition is not None:
        entry.cursor.fail(f"the properties of '{kind.name}' are no dictionary")
    return dictionary_of({RAW_PROPERTIES: value})


def _from_layout(entry: EntryReader, kind: OpKind) -> DictAttr:
    definition, producer = kind.definition, entry.tables.file.producer
    problem = f"dialect '{kind.dialect}' lays out the properties of '{kind.name}'"
    if definition is None or definition.is_open:
        raise Unknown(f"{problem} in a way that we do not know")
    start, end = entry.cursor.position, entry.cursor.end
    mismatch = Unknown(f"{problem} otherwise in '{producer}' than we declare them")
    try:
        values: dict[str, Attribute] = read_properties(entry, definition)
    except Malformed as error:
        raise (mismatch if start <= error.offset <= end else error) from None
    # Another version may have as many fields as we declare, and yet other ones.
    if not entry.tables.file.is_of_our_version:
        if not all(definition.attributes[name].accepts(each) for name, each in values.items()):
            raise mismatch
    return dictionary_of(values)

"""Attributes, types and signatures as rows. Each is encoded once, however many bodies have it."""

from __future__ import annotations

import os
from typing import Final

from ..attributes.base import Attribute, Type, key_of, nested_attributes
from ..attributes.builtin import (
    EMPTY,
    ArrayAttr,
    DictAttr,
    DistinctAttr,
    StringAttr,
    dictionary_of,
    entries_of,
)
from ..attributes.dense import DenseResourceAttr, resource_blob
from ..attributes.dialect import DialectAttr, DialectType, parameters_of
from ..attributes.locations import FileLocation
from ..core import op_kind
from ..core.signature import RAW_PROPERTIES, Signature
from ..declare.definition import OpDefinition
from ..text.aliases import alias_keys
from ..text.join import Join
from ..text.resources import as_strings, with_blobs
from ..text.speller import MarkingSpeller
from ..utf8 import encode
from . import format, rows
from .encodings import builtin_codes, builtin_writing
from .entries import EntryWriter
from .properties import write_properties
from .rows import Fragment, Row, Unwritable
from .varints import Unknown, varint

# These only allow optimizations, so a version of the format that cannot hold them may drop them.
_HINTS: Final = ("overflowFlags", "noWrapFlags")


class Header:
    """What the operations of one signature share: the rows before and after their locations."""

    def __init__(self, name: int, mask: int, tail: int) -> None:
        self.name = name
        self.mask = mask
        self.heads: dict[int, int] = {}  # the name and the whole mask, by that mask
        self.tail = tail


class Encoder:
    """For one thread. If `is_for_tool`, the reader knows the operations that we do not."""

    def __init__(self, version: int, is_for_tool: bool) -> None:
        self.version = version
        self._is_for_tool = is_for_tool
        self._identity = os.urandom(8)
        self._handed_over = 0
        self._new: list[Row] = []
        self._attributes: dict[Attribute, int] = {}
        self._types: dict[Type, int] = {}
        self._flagged: dict[tuple[int, bool], int] = {}
        self._files: dict[FileLocation, int] = {}
        self._headers: dict[Signature, Header] = {}

    def fragment(self, parts: list[object], inner: list[Fragment], is_outermost: bool) -> Fragment:
        """Only an outermost one takes the new rows, as the others are lost if it fails."""
        first, new = self._handed_over, self._new if is_outermost else []
        if is_outermost:
            self._handed_over, self._new = first + len(new), []
        return Fragment(parts, inner, self._identity, first, new)

    def _add(
        self, kind: int, dialect: str, parts: list[object], identities: tuple[str, ...] = ()
    ) -> int:
        self._new.append((kind, dialect, tuple(parts), identities))
        return self._handed_over + len(self._new) - 1

    def attribute(self, attribute: Attribute) -> int:
        row = self._attributes.get(attribute)
        if row is None:
            row = self._attributes[attribute] = self._attribute_row(attribute)
        return row

    def _attribute_row(self, attribute: Attribute) -> int:
        out = EntryWriter(self)
        if not isinstance(attribute, DialectAttr):
            if builtin_writing.write_attribute(out, attribute):
                own = (key_of(attribute)[1],) if isinstance(attribute, DistinctAttr) else ()
                return self._add(rows.ATTRIBUTE, "builtin", out.parts, own)
        elif attribute.dialect == "llvm":
            from .encodings import llvm  # few inputs need DWARF's tables

            if llvm.write_attribute(out, attribute):
                return self._add(rows.ATTRIBUTE, "llvm", out.parts)
        return self._text_row(rows.ATTRIBUTE_TEXT, attribute)

    def type(self, type: Type) -> int:
        row = self._types.get(type)
        if row is None:
            out = EntryWriter(self)
            if builtin_writing.write_type(out, type):
                row = self._add(rows.TYPE, "builtin", out.parts)
            else:
                row = self._text_row(rows.TYPE_TEXT, type)
            self._types[type] = row
        return row

    def _text_row(self, kind: int, attribute: Attribute) -> int:
        is_foreign = isinstance(attribute, (DialectAttr, DialectType))
        dialect = key_of(attribute)[1] if is_foreign else "builtin"
        identities = _distinct_identities(attribute)
        data = encode(_text_of(attribute, dialect)) + b"\0"
        return self._add(kind, dialect, [data], identities)

    def flagged(self, row: int, flag: bool) -> int:
        found = self._flagged.get((row, flag))
        if found is None:
            found = self._flagged[row, flag] = self._add(rows.FLAGGED, "", [row, flag])
        return found

    def positions_in(self, file: FileLocation) -> int:
        """The row with which the entry of each position in this file begins."""
        row = self._files.get(file)
        if row is None:
            name = self.attribute(StringAttr.get(file.file))
            row = self._add(rows.RUN, "", [varint(builtin_codes.POSITION), name])
            self._files[file] = row
        return row

    def header(self, signature: Signature) -> Header:
        found = self._headers.get(signature)
        if found is None:
            try:
                found = self._headers[signature] = self._header(signature)
            except (ValueError, Unknown) as error:
                raise Unwritable(str(error)) from None
        return found

    def head(self, header: Header, mask: int) -> int:
        row = header.heads.get(mask)
        if row is None:
            row = header.heads[mask] = self._add(rows.RUN, "", [header.name, bytes([mask])])
        return row

    def _header(self, signature: Signature) -> Header:
        _check_alias_scopes(signature)
        declared = op_kind(signature.kind.context, signature.name).definition
        declared = None if declared is None or declared.is_open else declared
        properties, out, mask = EntryWriter(self), EntryWriter(self), 0
        attributes = self._place_properties(signature, declared, properties)
        if attributes is not EMPTY:
            mask |= format.HAS_ATTRIBUTES
            out.attribute(attributes)
        if properties.parts:
            mask |= format.HAS_PROPERTIES
            out.parts.append(self._add(rows.PROPERTIES, "", properties.parts))
        if signature.types:
            mask |= format.HAS_RESULTS
            out.types(signature.types)
        dialect, _, word = signature.name.partition(".")
        name = self._add(rows.NAME, dialect, [word, declared is not None])
        return Header(name, mask, self._add(rows.RUN, "", out.parts))

    def _place_properties(
        self, signature: Signature, declared: OpDefinition | None, out: EntryWriter
    ) -> DictAttr:
        """Write those that need an entry, and return the attributes with all the others."""
        values, has_entries = signature.properties.entries, self.version >= format.NATIVE_PROPERTIES
        if declared is None:
            if values and has_entries and not self._is_for_tool:
                out.attribute(values.get(RAW_PROPERTIES, signature.properties))
                return signature.attributes
            return _merged(signature, values)
        native = [name for name, rule in declared.attributes.items() if rule.is_property]
        for name in values:
            if name not in declared.attributes and (native or not self._is_for_tool):
                raise Unwritable(f"the property '{name}' of '{signature.name}' is not declared")
        if native and has_entries:
            write_properties(out, declared, values, self.version)
            return signature.attributes
        for name in native:
            default = declared.attributes[name].default
            if values.pop(name, default) is not default and name not in _HINTS:
                raise Unwritable(
                    f"the property '{name}' of '{signature.name}' needs version "
                    f"{format.NATIVE_PROPERTIES} of the format, or a later one"
                )
        return _merged(signature, values)


def _merged(signature: Signature, properties: dict[str, Attribute]) -> DictAttr:
    attributes = entries_of(signature.attributes)
    if RAW_PROPERTIES in properties or not attributes.keys().isdisjoint(properties):
        raise Unwritable(f"the properties of '{signature.name}' do not fit among its attributes")
    return dictionary_of(properties | attributes)


def _text_of(attribute: Attribute, dialect: str) -> str:
    speller = MarkingSpeller(100, -1, False, None)
    text = speller.spell_in_place(attribute)
    if "\0" not in text:
        return text
    join = Join(speller.definitions, None, speller.blobs)
    if any(join.name_aliases(alias_keys(text), [], True)):
        raise Unwritable(f"an attribute of dialect '{dialect}' is too large without aliases")
    return "".join(as_strings(with_blobs([join.fill(text)], speller.blobs)))


def _distinct_identities(attribute: Attribute) -> tuple[str, ...]:
    """Of those in an attribute that goes as text."""
    found: list[str] = []
    seen, pending = {attribute}, [attribute]
    while pending:
        each = pending.pop()
        if isinstance(each, DistinctAttr):
            found.append(key_of(each)[1])
        elif isinstance(each, DenseResourceAttr) and resource_blob(each) is not None:
            raise Unwritable("the text of a dialect's attribute or type cannot hold a resource")
        for nested in nested_attributes(each):
            if nested not in seen:
                seen.add(nested)
                pending.append(nested)
    return tuple(found)


def _check_alias_scopes(signature: Signature) -> None:
    """LLVM's scopes go as text, so each comes back with a domain of its own.

    An access is then apart from all that exclude any one of its scopes, instead of all of them.
    """
    scopes = signature.entries.get("alias_scopes")
    if isinstance(scopes, ArrayAttr):
        found = [each for each in scopes.elements if isinstance(each, DialectAttr)]
        domains = [parameters_of(each).get("domain") for each in dict.fromkeys(found)]
        anonymous = [each for each in domains if each is not None and _distinct_identities(each)]
        if len(set(anonymous)) < len(anonymous):
            raise Unwritable(
                f"'{signature.name}' is in several alias scopes of one domain, which bytecode "
                "would split, and so change what may alias"
            )

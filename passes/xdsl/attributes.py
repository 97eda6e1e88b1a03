"""Attributes, types and locations, to xDSL and back.

Whatever comes back as it went is the same object as before, however xDSL would spell it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import cast

from xdsl import ir as xir
from xdsl.context import Context as XContext
from xdsl.dialects import builtin
from xdsl.parser import Parser

from ...ir import (
    ArrayAttr,
    Attribute,
    CallSiteLocation,
    Context,
    DictAttr,
    FunctionType,
    FusedLocation,
    IntegerAttr,
    Location,
    NameLocation,
    ParseError,
    Type,
)

_STAND_IN = "nestpass.opaque"
# These mean something only within one module, so their text alone would lose it.
_NOT_IN_TEXT = re.compile(rf"\b(distinct\[|dense_resource<|{re.escape(_STAND_IN)}<)")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


class Refusal(Exception):
    """Something cannot cross between the two forms of IR."""


def _is_whole(text: str) -> bool:
    return not (_NOT_IN_TEXT.search(text) and _NOT_IN_TEXT.search(_STRING.sub("", text)))


class Spellings:
    """Conversion through text. It depends on no function, so a worker keeps the results."""

    def __init__(self, context: XContext) -> None:
        self.context = context
        self._ours = Context(allow_unregistered_dialects=True)
        self._read: dict[Attribute, xir.Attribute | None] = {}
        self._written: dict[xir.Attribute, Attribute] = {}

    def to_xdsl(self, attribute: Attribute) -> xir.Attribute | None:
        """The attribute as xDSL reads it, if it can."""
        if attribute not in self._read:
            self._read[attribute] = self._parse(str(attribute))
        return self._read[attribute]

    def _parse(self, text: str) -> xir.Attribute | None:
        if not _is_whole(text):
            return None
        try:
            parser = Parser(self.context, text)
            found = parser.parse_attribute()
        except Exception:  # its dialects refuse text with exceptions of any class
            return None
        return found if parser.pos == len(text) else None

    def from_xdsl(self, attribute: xir.Attribute) -> Attribute:
        if attribute not in self._written:
            text = str(attribute)
            if not _is_whole(text):
                raise Refusal(f"the new attribute {text} holds one that text cannot carry")
            try:
                holder = self._ours.parse(f"module attributes {{x.x = {text}}} {{}}")
            except ParseError as error:
                problem = error.diagnostics[0].message
                raise Refusal(f"the new attribute {text} is not MLIR: {problem}") from None
            self._written[attribute] = holder.attributes["x.x"]
        return self._written[attribute]


class Attributes:
    """The attributes of one function. One that xDSL cannot read or tell apart gets a stand-in."""

    def __init__(self, spellings: Spellings) -> None:
        self._spellings = spellings
        self._theirs: dict[Attribute, xir.Attribute] = {}
        self._by_value: dict[xir.Attribute, Attribute] = {}
        self._by_identity: dict[int, Attribute] = {}  # `_theirs` keeps these alive
        self._hidden: set[Attribute] = set()

    def is_hidden(self, attribute: Attribute) -> bool:
        """Whether xDSL sees a stand-in for it."""
        self.to_xdsl(attribute)
        return attribute in self._hidden

    def to_xdsl(self, attribute: Attribute) -> xir.Attribute:
        found = self._theirs.get(attribute)
        if found is None:
            found = self._convert(attribute)
            if found is None or self._by_value.setdefault(found, attribute) is not attribute:
                found = self._stand_in(attribute)
            self._theirs[attribute] = found
            self._by_identity[id(found)] = attribute
        return found

    def _convert(self, attribute: Attribute) -> xir.Attribute | None:
        if isinstance(attribute, ArrayAttr):
            return builtin.ArrayAttr(self.all_to_xdsl(attribute.elements))
        if isinstance(attribute, DictAttr):
            return builtin.DictionaryAttr({x: self.to_xdsl(attribute[x]) for x in attribute})
        if isinstance(attribute, FunctionType):
            inputs, results = attribute.inputs, attribute.results
            return builtin.FunctionType.from_lists(
                self.all_to_xdsl(inputs), self.all_to_xdsl(results)
            )
        return self._spellings.to_xdsl(attribute)

    def all_to_xdsl(self, attributes: Iterable[Attribute]) -> list[xir.Attribute]:
        return [self.to_xdsl(each) for each in attributes]

    def _stand_in(self, attribute: Attribute) -> xir.Attribute:
        sigil = "!" if isinstance(attribute, Type) else "#"
        text = f"{sigil}{_STAND_IN}<{len(self._hidden)}>"
        made = Parser(self._spellings.context, text).parse_attribute()
        self._hidden.add(attribute)
        self._by_value[made] = attribute
        return made

    def from_xdsl(self, attribute: xir.Attribute) -> Attribute:
        found = self._by_identity.get(id(attribute)) or self._by_value.get(attribute)
        if found is not None:
            return found
        if isinstance(attribute, builtin.IntegerAttr):
            return IntegerAttr.get(attribute.value.data, self.type(attribute.type))
        if isinstance(attribute, builtin.ArrayAttr):
            return ArrayAttr.get([self.from_xdsl(each) for each in attribute])
        if isinstance(attribute, builtin.DictionaryAttr):
            return DictAttr.get({x: self.from_xdsl(y) for x, y in attribute.data.items()})
        if isinstance(attribute, builtin.FunctionType):
            return FunctionType.get(self.types(attribute.inputs), self.types(attribute.outputs))
        return self._spellings.from_xdsl(attribute)

    def type(self, type: xir.Attribute) -> Type:
        found = self.from_xdsl(type)
        if not isinstance(found, Type):
            raise Refusal(f"{found} is used as a type, but is none")
        return found

    def types(self, types: Iterable[xir.Attribute]) -> list[Type]:
        return [self.type(each) for each in types]


class Locations:
    """xDSL sees a location's first file position, in an object that stands for all of it."""

    def __init__(self, attributes: Attributes) -> None:
        self._attributes = attributes
        self._files: dict[str, builtin.StringAttr] = {}
        self._numbers: dict[int, builtin.IntAttr] = {}
        self._ours: dict[int, tuple[Location, builtin.LocationAttr]] = {}

    def to_xdsl(self, location: Location) -> builtin.LocationAttr:
        where = location.file_location()
        made: builtin.LocationAttr
        if where is None:
            made = builtin.UnknownLoc()
        else:
            if where.file not in self._files:
                self._files[where.file] = builtin.StringAttr(where.file)
            # Its constructor's checks would cost more than converting the operation does.
            made = object.__new__(builtin.FileLineColLoc)
            line, column = self._number(where.line), self._number(where.column)
            vars(made).update(filename=self._files[where.file], line=line, column=column)
        self._ours[id(made)] = location, made
        return made

    def _number(self, value: int) -> builtin.IntAttr:
        if value not in self._numbers:
            self._numbers[value] = builtin.IntAttr(value)
        return self._numbers[value]

    def is_set(self, location: xir.Attribute) -> bool:
        return id(location) in self._ours or not isinstance(location, builtin.UnknownLoc)

    def from_xdsl(self, location: xir.Attribute) -> Location:
        known = self._ours.get(id(location))
        if known is not None:
            return known[0]
        if isinstance(location, builtin.FusedLoc):
            held, extra = cast(builtin.ArrayAttr, location.locations), location.metadata
            parts = [self.from_xdsl(each) for each in held]
            is_plain = isinstance(extra, builtin.NoneAttr)
            return FusedLocation.get(parts, None if is_plain else self._attributes.from_xdsl(extra))
        if isinstance(location, builtin.CallSiteLoc):
            callee, caller = self.from_xdsl(location.callee), self.from_xdsl(location.caller)
            return CallSiteLocation.get(callee, caller)
        if isinstance(location, builtin.NameLoc):
            if not isinstance(location.location, builtin.NoneAttr):
                return NameLocation.get(location.desc.data, self.from_xdsl(location.location))
        return cast(Location, self._attributes.from_xdsl(location))

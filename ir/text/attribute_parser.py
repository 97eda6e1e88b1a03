"""Types, attributes and locations, from text."""

from __future__ import annotations

import re
from typing import Final, cast

from ..attributes.affine import AffineMapAttr
from ..attributes.base import Attribute, Type, unique
from ..attributes.builtin import (
    EMPTY,
    UNIT,
    ArrayAttr,
    DictAttr,
    DistinctAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    dictionary_of,
)
from ..attributes.dense import DenseArrayAttr, dense_elements_of, resource_of
from ..attributes.dialect import DialectAttr
from ..attributes.floats import FORMATS
from ..attributes.locations import (
    UNKNOWN,
    CallSiteLocation,
    FileLocation,
    FusedLocation,
    Location,
    NameLocation,
)
from ..attributes.types import (
    DYNAMIC,
    F64,
    I1,
    I64,
    INDEX,
    NONE,
    ComplexType,
    FloatType,
    FunctionType,
    IntegerType,
    MemRefType,
    ShapedType,
    StridedLayoutAttr,
    TensorType,
    TupleType,
    VectorType,
    bit_width,
)
from ..regex import regex
from .affine_parser import AffineParser
from .dialect_parser import DialectParser
from .literals import Literal, TensorLiteral, is_stored_as_written, sparse_elements
from .scanner import (
    integer_value,
    is_digit,
)
from .source import Resources

_INTEGER_TYPE: Final = regex(r"([su]?)i([0-9]+)")
_DIMENSION: Final = regex(r"(?:([0-9]++|\?)|\[\s*+([0-9]++)\s*+\])\s*+x", re.ASCII)
_BRACKETED_TYPES: Final = ("memref", "tensor", "vector", "complex", "tuple")


class AttributeParser(DialectParser):
    """Reads types, attributes and locations."""

    def type(self) -> Type:
        return self.optional_type() or self._missing("expected non-function type")

    def dimensions(self) -> list[int]:
        """Take the sizes of `4x?x`, each with its `x`. `DYNAMIC` stands for a `?`."""
        return self._dimensions(None)

    def _dimensions(self, scalable: list[bool] | None) -> list[int]:
        """With `scalable` they are a vector's, and it is told which stand in brackets."""
        sizes: list[int] = []
        while True:
            match = _DIMENSION.match(self._text, self.position(), self._end)
            if match is None or (match[2] if scalable is None else match[1] == "?"):
                return sizes
            size = DYNAMIC if match[1] == "?" else integer_value(match[1] or match[2], 63)
            if size == -1:
                self.fail("invalid dimension")
            sizes.append(size)
            if scalable is not None:
                scalable.append(match[2] is not None)
            self._position = match.end()

    def optional_type(self) -> Type | None:
        char, start = self._probe(), self._position
        self._descend()
        try:
            if char == 40:  # (
                found: Type | None = self._function_type()
            elif char == 33:  # !
                found = cast(Type, self._extended("!", None))
            else:
                found = self._builtin_type(self._word(), start)
        except ValueError as error:
            self.fail(str(error), start)
        self._depth -= 1
        return found

    def types(self) -> list[Type]:
        """Take one or more types, with commas between them."""
        types = [self.type()]
        while self.accept(","):
            types.append(self.type())
        return types

    def _types_in_parentheses(self) -> list[Type]:
        self.expect("(")
        types = [] if self.at(")") else self.types()
        self.expect(")")
        return types

    def result_types(self) -> list[Type]:
        """Take what follows an arrow: one type, or a list in parentheses."""
        return self._types_in_parentheses() if self.at("(") else [self.type()]

    def function_type(self) -> FunctionType:
        start = self.position()
        found = self.type()
        if not isinstance(found, FunctionType):
            self.fail("expected function type", start)
        return found

    def _function_type(self) -> FunctionType:
        inputs = self._types_in_parentheses()
        self.expect("->", "in function type")
        return FunctionType.get(inputs, self.result_types())

    def _builtin_type(self, word: str, start: int) -> Type | None:
        if word in _BRACKETED_TYPES:
            text = self._memo_key(start, 60)
            found = self._recall(text, start)
            if found is None:
                self.expect("<", f"in {word} type")
                found = self._bracketed_type(word)
                self.expect(">", f"in {word} type")
                self._remember(text, start, found)
            return cast(Type, found)
        found = self._memo.get(word) or _scalar_type(word)
        if found is None:
            self._position = start
            return None
        self._memo[word] = found
        return cast(Type, found)

    def _bracketed_type(self, word: str) -> Type:
        if word == "complex":
            return ComplexType.get(self.type())
        if word == "tuple":
            return TupleType.get([] if self.at(">") else self.types())
        sizes: list[int] = []
        scalable: list[bool] = []
        has_rank = word == "vector" or not self.accept("*")
        if not has_rank:
            if self._peek() != 120:
                self._missing("expected 'x' in dimension list")
            self._position += 1
        else:
            sizes = self._dimensions(scalable if word == "vector" else None)
        if has_rank and (self._number() or (word != "vector" and self.accept("?"))):
            self._missing("expected 'x' in dimension list")
        element, shape = self.type(), sizes if has_rank else None
        if word == "vector":
            return VectorType.get(sizes, element, scalable)
        if word == "tensor":
            return TensorType.get(shape, element, self.attribute() if self.accept(",") else None)
        layout: Attribute | None = None
        space: Attribute | None = None
        while self.accept(","):
            each = self.attribute()
            is_layout = isinstance(each, (AffineMapAttr, StridedLayoutAttr))
            if space is None:
                layout, space = (each, space) if is_layout else (layout, each)
            elif is_layout:
                self.fail("expected memory space to be last in memref type")
            elif layout is None and isinstance(space, DialectAttr):
                layout, space = space, each
            else:
                self.fail("multiple memory spaces specified in memref type")
        is_space = isinstance(space, (IntegerAttr, StringAttr, DictAttr, DialectAttr))
        if space is not None and not is_space:
            raise ValueError("unsupported memory space Attribute")
        return MemRefType.get(shape, element, layout, space)

    def attribute(self, type: Type | None = None) -> Attribute:
        """Take an attribute. With `type`, the text has no `: type` of its own."""
        return self.optional_attribute(type) or self._missing("expected attribute value")

    def optional_attribute(self, type: Type | None = None) -> Attribute | None:
        char, start = self._probe(), self._position
        self._descend()
        try:
            found = self._attribute(char, start, type)
        except ValueError as error:
            self.fail(str(error), start)
        self._depth -= 1
        return found or self.optional_type()

    def _attribute(self, char: int, start: int, type: Type | None) -> Attribute | None:
        if is_digit(char) or char == 45:  # -
            literal = Literal(self)
            return literal.attribute(self._type_after(type, F64 if literal.is_float else I64))
        if char == 34:  # "
            return StringAttr.get(self.string(), self._type_after(type, NONE))
        if char == 35:  # #
            return self._extended("#", type)
        if char == 91:  # [
            return self._array(start)
        if char == 123:  # {
            return self.dictionary()
        if char == 64:  # @
            path = [self.symbol_name()]
            while self.accept("::"):
                path.append(self.symbol_name())
            return SymbolRefAttr.get(*path)
        word = self._word()
        found = self._keyword_attribute(word, start, type)
        if found is None:
            self._position = start
        return found

    def _array(self, start: int) -> Attribute:
        text = self._memo_key(start, 91)
        found = self._recall(text, start)
        if found is None:
            found = ArrayAttr.get(self.enclosed("[", self.attribute, "]"))
            self._remember(text, start, found)
        return found

    def _type_after(self, given: Type | None, default: Type) -> Type:
        return given or (self.type() if self.accept(":") else default)

    def _keyword_attribute(self, word: str, start: int, type: Type | None) -> Attribute | None:
        if word == "true" or word == "false":
            return IntegerAttr.get(int(word == "true"), I1)
        if word == "unit":
            return UNIT
        if word == "loc":
            self.expect("(", "in inline location")
            location = self._location()
            self.expect(")", "in inline location")
            return location
        if word == "distinct":
            return self._distinct()
        if word in ("dense", "sparse", "dense_resource"):
            return self._elements(word, start, type)
        if word not in ("array", "affine_map", "affine_set", "strided"):
            return None
        self.expect("<", f"after '{word}'")
        if word == "array":
            found: Attribute = self._dense_array()
        elif word == "strided":
            found = self._strided()
        else:
            found = self.affine_map() if word == "affine_map" else AffineParser(self).set()
        self.expect(">", f"to close '{word}'")
        return found

    def affine_map(self) -> AffineMapAttr:
        """Take a bare `(d0) -> (d0)`."""
        return AffineParser(self).map()

    def _distinct(self) -> Attribute:
        self.expect("[", "after 'distinct'")
        if not is_digit(self._peek()):
            self._missing("expected distinct ID")
        identity = f"{self._source.identity}:{self.integer()}"
        self.expect("]", "to close distinct ID")
        self.expect("<", "after distinct ID")
        referenced = UNIT if self.at(">") else self.attribute()
        self.expect(">", "to close distinct attribute")
        return cast(Attribute, unique((DistinctAttr, identity, referenced)))

    def _elements(self, word: str, start: int, type: Type | None) -> Attribute:
        self.expect("<", f"after '{word}'")
        if word == "dense_resource":
            name = self.string() if self.at('"') else self.keyword()
            blob, alignment = self._resources().get(name) or (None, 0)
            if blob is None and self._source.needs_data and name != "__elided__":
                advice = "make the attribute with `DenseResourceAttr.from_bytes`"
                self.fail(f"the text has no data for the resource '{name}'; {advice}", start)
            return resource_of(name, blob, alignment, self._shaped_type(type))
        opening = self._position
        if word == "dense" and (cut := self._cut_string(len("0x"))) is not None:
            shaped = self._elements_type(type)
            if is_stored_as_written(shaped):
                return dense_elements_of(cut, shaped)
            self._position = opening
        is_empty, first = self.at(">"), TensorLiteral(self)
        if word == "dense":
            return first.attribute(self._elements_type(type), start)
        if not is_empty:
            self.expect(",")
        return sparse_elements(first, TensorLiteral(self), self._elements_type(type), start)

    def _resources(self) -> Resources:
        source = self._source
        if source.resources is None:
            from .metadata import look_ahead

            source.resources = look_ahead(self.context, source)
        return source.resources

    def _shaped_type(self, type: Type | None) -> ShapedType:
        self.expect(">")
        if type is None:
            self.expect(":")
            type = self.type()
        if not isinstance(type, ShapedType):
            raise ValueError("elements literal must be a shaped type")
        return type

    def _elements_type(self, type: Type | None) -> ShapedType:
        shaped = self._shaped_type(type)
        if not shaped.has_static_shape:
            raise ValueError("elements literal type must have static shape")
        return shaped

    def _dense_array(self) -> Attribute:
        start, type = self.position(), self.type()
        if not isinstance(type, (IntegerType, FloatType)):
            self.fail(f"expected integer or float type, got: '{type}'", start)
        if bit_width(type) != 1 and bit_width(type) % 8:
            self.fail("element type bitwidth must be a multiple of 8", start)
        values: list[int] = []
        while self.accept("," if values else ":"):
            values.append(Literal(self).scalar(type))
        return DenseArrayAttr.get(values, type)

    def _strided(self) -> Attribute:
        strides, offset = self.enclosed("[", self._stride, "]"), 0
        if self.accept(","):
            self.expect("offset", "after comma")
            self.expect(":", "after 'offset'")
            offset = self._stride()
        return StridedLayoutAttr.get(offset, strides)

    def _stride(self) -> int:
        if self.accept("?"):
            return DYNAMIC
        start, value = self.position(), self.integer("a 64-bit signed integer or '?'")
        if abs(value) >> 63:
            self.fail("expected a 64-bit signed integer or '?'", start)
        return value

    def dictionary(self) -> DictAttr:
        start = self.position()
        text = self._memo_key(start, 123)
        found = self._recall(text, start)
        if found is not None:
            return cast(DictAttr, found)
        self.expect("{", "in attribute dictionary")
        entries: dict[str, Attribute] = {}
        while not self.at("}") and (not entries or self.accept(",")):
            position = self.position()
            if self._peek() == 34:
                name = self.string() or self.fail("expected valid attribute name", position)
            else:
                name = self._word() or self._missing("expected attribute name")
            if name in entries:
                self.fail(f"duplicate key '{name}' in dictionary attribute", position)
            entries[name] = self.attribute() if self.accept("=") else UNIT
        self.expect("}", "in attribute dictionary")
        try:
            made = dictionary_of(entries)
        except ValueError as error:
            self.fail(str(error), start)
        self._remember(text, start, made)
        return made

    def optional_dictionary(self) -> DictAttr:
        return self.dictionary() if self.at("{") else EMPTY

    def _location(self) -> Location:
        char, start = self._peek(), self._position
        self._descend()
        if char == 35:  # #
            found = self._as_location(self._extended("#", None), start)
        elif char == 34:  # "
            found = self._named_location(self.string())
        elif self.accept("unknown"):
            found = UNKNOWN
        elif self.accept("callsite"):
            self.expect("(", "in callsite location")
            callee = self._location()
            self.expect("at", "in callsite location")
            found = CallSiteLocation.get(callee, self._location())
            self.expect(")", "in callsite location")
        elif self.accept("fused"):
            metadata: Attribute | None = None
            if self.accept("<"):
                metadata = self.attribute()
                self.expect(">", "after fused location metadata")
            found = FusedLocation.get(
                self.enclosed("[", self._location, "]", "in fused location"), metadata
            )
        else:
            self._missing("expected location instance")
        self._depth -= 1
        return found

    def _as_location(self, attribute: Attribute, position: int) -> Location:
        if not isinstance(attribute, Location):
            self.fail(f"expected location, but found '{attribute}'", position)
        return attribute

    def _named_location(self, name: str) -> Location:
        if self.accept("("):
            child = self._location()
            self.expect(")", "after child location of NameLoc")
            return NameLocation.get(name, child)
        if not self.accept(":"):
            return NameLocation.get(name)
        line = self._line_or_column("line")
        if not self.accept(":"):
            return FileLocation.get(name, line, 0)
        column = self._line_or_column("column")
        if not self.accept("to"):
            return FileLocation.get(name, line, column)
        end_line = line if self.at(":") else self._line_or_column("line")
        self.expect(":", "in FileLineColRange")
        return FileLocation.get(name, line, column, end_line, self._line_or_column("column"))

    def _line_or_column(self, which: str) -> int:
        expected = f"integer {which} number in FileLineColRange"
        start, value = self.position(), self.integer(expected)
        if value < 0 or value >> 32:
            self.fail(f"expected {expected}", start)
        return value


def _scalar_type(word: str) -> Type | None:
    if word == "index":
        return INDEX
    if word == "none":
        return NONE
    if word in FORMATS:
        return FloatType.get(word)
    match = _INTEGER_TYPE.fullmatch(word)
    return None if match is None else IntegerType.get(integer_value(match[2], 32), match[1])

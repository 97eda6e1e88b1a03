"""Numbers and lists of them, from text: scalars, dense and sparse elements, dense arrays."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final, cast

from ..attributes.base import Attribute, Type, unique
from ..attributes.builtin import FloatAttr, IntegerAttr
from ..attributes.dense import (
    DenseElementsAttr,
    DenseStringsAttr,
    ElementsAttr,
    SparseElementsAttr,
    is_bit,
    pack_scalars,
    scalar_size,
    scalar_type,
)
from ..attributes.types import (
    I64,
    INDEX,
    ComplexType,
    FloatType,
    IntegerType,
    ShapedType,
    TensorType,
    bit_width,
)
from ..core.context import admits_any_version
from ..limits import MAX_LITERAL_BYTES
from ..regex import regex
from .scanner import Scanner, integer_value

_CHUNK: Final = 1024
_DIGIT_VALUES: Final = bytes.maketrans(b"01", b"\0\1")
_TRUTH_VALUES: Final = b"\0" + b"\1" * 255
_NUMBERS: Final = regex(r"(?:[ \n]*+-?[0-9]++(?:\.[0-9]*+(?:[eE][-+]?[0-9]++)?)?+,)*+")


class Literal:
    """A number, bool or string as written. What it means depends on a type that comes later."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.is_negative = scanner.accept("-")
        self.position = scanner.position()
        self.is_string = not self.is_negative and scanner.at('"')
        self.text = scanner.string() if self.is_string else scanner._number()
        if not self.text and not self.is_string:
            if self.is_negative:
                scanner._missing("expected constant integer or floating point value")
            self.text = scanner.optional_keyword(("true", "false"))
            if not self.text:
                scanner.fail("expected element literal of primitive type")

    @property
    def is_float(self) -> bool:
        return "." in self.text

    def scalar(self, type: Type) -> int:
        """The integer, or the bits of the float, that this is as a `type`."""
        if self.is_string:
            self.scanner.fail(f"expected a number of type '{type}', not a string", self.position)
        if self.text == "true" or self.text == "false":
            if not is_bit(type):
                self.scanner.fail("expected i1 type for 'true' or 'false' values", self.position)
            return int(self.text == "true")
        return self._float(type) if isinstance(type, FloatType) else self._integer(type, "type")

    def attribute(self, type: Type) -> Attribute:
        if isinstance(type, FloatType):
            return FloatAttr.from_bits(self._float(type), type)
        if self.is_float or not (type is INDEX or isinstance(type, IntegerType)):
            kind = "floating point value" if self.is_float else "integer literal"
            self.scanner.fail(f"{kind} not valid for specified type", self.position)
        return IntegerAttr.get(self._integer(type, "attribute"), type)

    def _float(self, type: FloatType) -> int:
        scanner, position = self.scanner, self.position
        if self.is_float:
            is_exact = admits_any_version(scanner.context)
            return type.format.from_decimal(self.text, self.is_negative, is_exact)
        if not self.text.startswith("0x"):
            advice = (
                scanner._location_at(position),
                "add a trailing dot to make the literal a float",
            )
            problem = "unexpected decimal integer literal for a floating point value"
            scanner.fail(problem, position, [advice])
        if self.is_negative:
            scanner.fail("hexadecimal float literal should not have a leading minus", position)
        bits = int(self.text, 16)
        if bits >> type.width:
            scanner.fail("hexadecimal float constant out of range for type", position)
        return bits

    def _integer(self, type: Type, holder: str) -> int:
        scanner, position = self.scanner, self.position
        if self.is_float:
            scanner.fail("expected integer elements, but parsed floating-point", position)
        signedness = type.signedness if isinstance(type, IntegerType) else "s"
        if self.is_negative and signedness == "u":
            if holder == "type":
                scanner.fail(
                    "expected unsigned integer elements, but parsed negative value", position
                )
            scanner.fail("negative integer literal not valid for unsigned integer type", position)
        width = bit_width(type)
        value = integer_value(self.text, width)
        if self.is_negative:
            fits = value > 0 and (value - 1).bit_length() < width
        else:
            fits = not value or (value > 0 and value.bit_length() + (signedness == "s") <= width)
        if not fits:
            scanner.fail(f"integer constant out of range for {holder}", position)
        return -value if self.is_negative else value


class TensorLiteral:
    """What stands inside `dense<...>`: one element, nested lists of them, or a hex string.

    The type comes after the elements. Of a long list only the shape is kept until then, and the
    elements are read again, as an object for each would take many times the room of their text.
    """

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._first: list[Literal] = []
        self._rest = 0  # where the literals after those start
        self._count = 0
        self._elements = 0
        self.shape: list[int] = [] if scanner.at(">") else self._item()

    def _item(self) -> list[int]:
        """Read an element or a list, and return its shape."""
        scanner = self._scanner
        if scanner.at("["):
            return self._list()
        self._elements += 1
        is_complex = scanner.accept("(")
        self._literal()
        if is_complex:
            scanner.expect(",", "between complex elements")
            self._literal()
            scanner.expect(")", "after complex elements")
        return []

    def _list(self) -> list[int]:
        scanner = self._scanner
        scanner._descend()
        scanner.expect("[")
        inner: list[int] = []
        length, is_even = 0, True
        if not scanner.accept("]"):
            inner, length = self._item(), 1
            while scanner.accept(","):
                if not inner and self._count > _CHUNK:
                    length += self._skip_numbers()
                is_even = self._item() == inner and is_even
                length += 1
            if not scanner.accept("]"):
                scanner._missing("expected ',' or ']'")
        scanner._depth -= 1
        if not is_even:
            scanner.fail("tensor literal is invalid; ranks are not consistent between elements")
        return [length, *inner]

    def _skip_numbers(self) -> int:
        """Pass over plain numbers that each have a comma after them, and count them."""
        scanner = self._scanner
        start = scanner._position
        found = _NUMBERS.match(scanner._text, start, scanner._end)
        scanner._position = start if found is None else found.end()
        count = scanner._text.count(",", start, scanner._position)
        self._count += count
        self._elements += count
        return count

    def _literal(self) -> None:
        literal = Literal(self._scanner)
        self._count += 1
        if self._count <= _CHUNK:
            self._first.append(literal)
            self._rest = self._scanner._position

    def _chunks(self) -> Iterator[list[Literal]]:
        yield self._first
        scanner, position = self._scanner, self._rest
        for done in range(_CHUNK, self._count, _CHUNK):
            end, scanner._position = scanner._position, position
            chunk = [_next_literal(scanner) for _ in range(min(_CHUNK, self._count - done))]
            position, scanner._position = scanner._position, end
            yield chunk

    def attribute(self, type: ShapedType, position: int) -> ElementsAttr:
        scanner, count = self._scanner, self._count
        scalar = scalar_type(type.element_type)
        is_numeric = _is_number(scalar)
        if is_numeric and not self.shape and count == 1 and self._first[0].is_string:
            return self._from_hex(self._first[0], type)
        if self.shape and tuple(self.shape) != type.shape:
            problem = f"({self.shape}) does not match type ({list(type.shape)})"
            scanner.fail("inferred shape of elements literal " + problem, position)
        if not count and type.element_count:
            scanner.fail(f"parsed zero elements, but type ('{type}') expected at least 1", position)
        if not is_numeric:
            literals = [each for chunk in self._chunks() for each in chunk]
            for each in literals:
                if not each.is_string:
                    scanner.fail(f"expected string token, got {each.text}", each.position)
            return DenseStringsAttr.get([each.text for each in literals], type)
        if count != self._elements * (1 + isinstance(type.element_type, ComplexType)):
            scanner.fail(f"the elements do not have type '{type.element_type}'", position)
        if count * scalar_size(scalar) > MAX_LITERAL_BYTES:
            scanner.fail(f"a list of elements may take at most {MAX_LITERAL_BYTES} bytes", position)
        parts = [
            pack_scalars([x.scalar(scalar) for x in chunk], scalar) for chunk in self._chunks()
        ]
        return DenseElementsAttr.from_bytes(b"".join(parts), type)

    def _from_hex(self, literal: Literal, type: ShapedType) -> ElementsAttr:
        problem = "expected string containing hex digits starting with `0x`"
        try:
            data = bytes.fromhex(literal.text[2:])
        except ValueError:
            self._scanner.fail(problem, literal.position)
        if literal.text[:2] != "0x" or 2 * len(data) + 2 != len(literal.text):
            self._scanner.fail(problem, literal.position)
        if is_bit(type.element_type):  # eight elements to a byte, or after MLIR 22 just one
            count = type.element_count
            if data == b"\x00" or data == b"\xff":
                data = bytes([data[0] & 1])
            elif len(data) == (count + 7) // 8:
                digits = format(int.from_bytes(data, "little"), f"0{8 * len(data)}b")
                data = digits[::-1][:count].encode().translate(_DIGIT_VALUES)
            elif len(data) == count or data == b"\x01":
                data = data.translate(_TRUTH_VALUES)
            else:
                raise ValueError(f"elements hex data size is invalid for provided type: '{type}'")
        return DenseElementsAttr.from_bytes(data, type)


def _is_number(type: Type) -> bool:
    return type is INDEX or isinstance(type, (IntegerType, FloatType))


def is_stored_as_written(type: ShapedType) -> bool:
    """Whether a hex string of this type spells the very bytes that its attribute holds."""
    return _is_number(scalar_type(type.element_type)) and not is_bit(type.element_type)


def _next_literal(scanner: Scanner) -> Literal:
    """The next one of a list whose syntax is known to be right."""
    char = scanner._peek()
    while char == 44 or char == 91 or char == 93 or char == 40 or char == 41:  # , [ ] ( )
        scanner._position += 1
        char = scanner._peek()
    return Literal(scanner)


def sparse_elements(
    indices: TensorLiteral, values: TensorLiteral, type: ShapedType, position: int
) -> Attribute:
    rank = len(type.shape)
    index_type = TensorType.get(indices.shape or [indices._elements, rank], I64)
    value_type = TensorType.get(values.shape or index_type.shape[:1], type.element_type)
    if len(value_type.shape) != 1:
        raise ValueError("expected 1-d tensor for sparse element values")
    count = value_type.shape[0]
    if index_type.shape != (count, rank) and (rank != 1 or index_type.shape != (count,)):
        raise ValueError(
            f"expected shape ({list(type.shape)}); inferred shape of indices literal "
            f"({list(index_type.shape)}); inferred shape of values literal ([{count}])"
        )
    where = cast(DenseElementsAttr, indices.attribute(index_type, position))
    numbers = [cast(IntegerAttr, each).value for each in where.elements]
    for number in range(count if numbers else 0):
        index = numbers * rank if where.is_splat else numbers[number * rank : (number + 1) * rank]
        if any(not 0 <= each < type.shape[axis] for axis, each in enumerate(index)):
            raise ValueError(
                f"sparse index #{number} is not contained within the value shape, "
                f"with index={index}, and type='{type}'"
            )
    key = (SparseElementsAttr, where, values.attribute(value_type, position), type)
    return cast(Attribute, unique(key))

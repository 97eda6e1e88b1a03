"""The builtin attributes that hold one value or a few."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Final, cast

from ..utf8 import encode
from .base import (
    Attribute,
    Speller,
    Type,
    TypedAttr,
    adopt,
    interned,
    quote,
    quote_if_needed,
    require,
    require_all,
    unique,
)
from .types import F64, I1, I64, NONE, FloatType, IntegerType, bit_width

# Python refuses to convert longer runs of digits in one step.
_DIGITS_AT_ONCE: Final = 4000


def wrap_integer(value: int, type: Type) -> int:
    """Reduce `value` to the range of `type`: signed, unless the type is unsigned or `i1`."""
    width = bit_width(type)
    unsigned = type is I1 or (isinstance(type, IntegerType) and type.signedness == "u")
    if value.bit_length() < width and (value >= 0 or not unsigned):
        return value + 0  # a bool becomes an int
    value &= (1 << width) - 1
    return value if unsigned or not width or not value >> (width - 1) else value - (1 << width)


def spell_integer(value: int, type: Type) -> str:
    if type is I1:
        return "true" if value else "false"
    if value.bit_length() <= 3 * _DIGITS_AT_ONCE:
        return str(value)
    import decimal

    exact = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX)
    return ("-" if value < 0 else "") + format(_to_decimal(abs(value), exact), "f")


def _to_decimal(value: int, exact: Any) -> Any:
    """Convert by halves: in one step the time is quadratic."""
    half = value.bit_length() // 2
    if half < _DIGITS_AT_ONCE:
        return exact.create_decimal(value)
    high, low = _to_decimal(value >> half, exact), _to_decimal(value & ((1 << half) - 1), exact)
    return exact.fma(high, exact.power(2, half), low)


def read_integer(digits: str) -> int:
    if len(digits) <= _DIGITS_AT_ONCE:
        return int(digits)
    half = len(digits) // 2
    scale: int = 10**half
    return read_integer(digits[:-half]) * scale + read_integer(digits[-half:])


class IntegerAttr(TypedAttr):
    """`42 : i32`, or `true`. `value` is signed, unless the type is unsigned or `i1`."""

    def __init__(self, value: int, type: Type) -> None:
        super().__init__(type)
        if isinstance(type, FloatType):
            raise ValueError("an integer attribute needs an integer or index type")
        self.value = value

    @staticmethod
    def get(value: int, type: Type = I64) -> IntegerAttr:
        """Return the attribute for `value`, wrapped to the width of `type`."""
        require(value, int, "an integer attribute's value")
        return cast(IntegerAttr, unique((IntegerAttr, wrap_integer(value, type), type)))

    def _spell(self, speller: Speller) -> str:
        text = spell_integer(self.value, self.type)
        return text if self.type is I1 else f"{text} : {speller.spell(self.type)}"

    def _spell_bare(self, speller: Speller) -> str:
        return str(self.value) if self.type is I64 else self._spell(speller)


class FloatAttr(TypedAttr):
    """`1.5 : f32`, held as its `bits`."""

    def __init__(self, bits: int, type: FloatType) -> None:
        super().__init__(type)
        if bits < 0 or bits >> type.width:
            raise ValueError("hexadecimal float constant out of range for type")
        self.bits = bits
        self.format = type.format

    @staticmethod
    def get(value: float, type: FloatType = F64) -> FloatAttr:
        """Return the attribute nearest to `value`."""
        require(type, FloatType, "a float attribute's type")
        return FloatAttr.from_bits(type.format.from_float(value), type)

    @staticmethod
    def from_bits(bits: int, type: FloatType) -> FloatAttr:
        return cast(FloatAttr, unique((FloatAttr, bits, type)))

    @property
    def value(self) -> float:
        return self.format.to_float(self.bits)

    def _spell(self, speller: Speller) -> str:
        return f"{self.format.spell(self.bits)} : {self.format.name}"

    def _spell_bare(self, speller: Speller) -> str:
        text = self.format.spell(self.bits)
        return text if self.type is F64 and "x" not in text else self._spell(speller)


class StringAttr(TypedAttr):
    """`"text"`. Bytes that are not UTF-8 appear in `value` as surrogate escapes."""

    def __init__(self, value: str, type: Type) -> None:
        super().__init__(type)
        require(value, str, "a string attribute's value")
        self.value = value

    @staticmethod
    def get(value: str, type: Type = NONE) -> StringAttr:
        return cast(StringAttr, unique((StringAttr, value, type)))

    def _spell(self, speller: Speller) -> str:
        text = quote(self.value)
        return text if self.type is NONE else f"{text} : {speller.spell(self.type)}"


class UnitAttr(Attribute):
    """`unit`: an attribute that says something by being there."""

    @staticmethod
    def get() -> UnitAttr:
        return cast(UnitAttr, unique((UnitAttr,)))

    def _spell(self, speller: Speller) -> str:
        return "unit"


class ArrayAttr(Attribute):
    """`[1, "two"]`."""

    def __init__(self, elements: tuple[Attribute, ...]) -> None:
        super().__init__()
        require_all(elements, Attribute, "an element")
        self.elements = elements

    @staticmethod
    def get(elements: Iterable[Attribute]) -> ArrayAttr:
        return cast(ArrayAttr, unique((ArrayAttr, tuple(elements))))

    def _spell(self, speller: Speller) -> str:
        return "[" + ", ".join([speller.spell_bare(each) for each in self.elements]) + "]"


class DictAttr(Attribute):
    """`{a = 1, b}`, sorted by key."""

    def __init__(self, names: tuple[str, ...], values: tuple[Attribute, ...]) -> None:
        super().__init__()
        require_all(values, Attribute, "a dictionary's value")
        self._entries: dict[str, Attribute] = {}
        for index in range(len(names)):
            self._entries[names[index]] = values[index]

    @staticmethod
    def get(entries: Mapping[str, Attribute]) -> DictAttr:
        return dictionary_of(dict(entries))

    @property
    def entries(self) -> dict[str, Attribute]:
        """A copy of the entries."""
        return self._entries.copy()

    def lookup(self, name: str) -> Attribute | None:
        return self._entries.get(name)

    def __getitem__(self, name: str) -> Attribute:
        return self._entries[name]

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def _spell(self, speller: Speller) -> str:
        return spell_entries(self._entries, speller)


def dictionary_of(entries: dict[str, Attribute]) -> DictAttr:
    """`DictAttr.get` for a `dict`, which compiled code reads faster than any mapping."""
    ordered = list(entries)
    if len(ordered) > 1:
        ordered.sort()
        if not "".join(ordered).isascii():
            ordered.sort(key=encode)
    names, values = tuple(ordered), tuple([entries[name] for name in ordered])
    key: tuple[Any, ...] = (DictAttr, names, values)
    return cast(DictAttr, interned(key) or adopt(DictAttr(names, values), key))


def entries_of(dictionary: DictAttr) -> dict[str, Attribute]:
    """`dictionary.entries` without the copy. Never change it."""
    return dictionary._entries


def spell_entries(entries: dict[str, Attribute], speller: Speller) -> str:
    items = [
        quote_if_needed(name) + ("" if value is UNIT else " = " + speller.spell(value))
        for name, value in entries.items()
    ]
    return "{" + ", ".join(items) + "}"


class SymbolRefAttr(Attribute):
    """`@name`, or `@root::@nested`."""

    def __init__(self, path: tuple[str, ...]) -> None:
        super().__init__()
        require_all(path, str, "a symbol's name")
        self._has_symbol_refs = True
        self.path = path
        self.root = path[0]

    @staticmethod
    def get(root: str, *nested: str) -> SymbolRefAttr:
        return cast(SymbolRefAttr, unique((SymbolRefAttr, (root, *nested))))

    def _spell(self, speller: Speller) -> str:
        return "::".join(["@" + quote_if_needed(name) for name in self.path])


class DistinctAttr(Attribute):
    """`distinct[0]<value>`: equal only to itself, in every process."""

    def __init__(self, identity: str, referenced: Attribute) -> None:
        super().__init__()
        self._identity = identity
        self.referenced = referenced

    def _alias_name(self) -> str:
        return "" if self.referenced is UNIT else "#distinct"

    def _spell(self, speller: Speller) -> str:
        inner = "" if self.referenced is UNIT else speller.spell(self.referenced)
        return f"distinct[{speller.distinct_id(self._identity, bool(inner))}]<{inner}>"


def to_attribute(value: object) -> Attribute:
    """Return an attribute as it is, or the one that stands for a bool, int, float, str or list."""
    if isinstance(value, Attribute):
        return value
    if isinstance(value, bool):
        return IntegerAttr.get(int(value), I1)
    if isinstance(value, int):
        return IntegerAttr.get(value)
    if isinstance(value, float):
        return FloatAttr.get(value)
    if isinstance(value, str):
        return StringAttr.get(value)
    if isinstance(value, (list, tuple)):
        return ArrayAttr.get([to_attribute(each) for each in value])
    raise TypeError(f"expected an attribute, not a {type(value).__name__}")


UNIT: Final = UnitAttr.get()
EMPTY: Final = DictAttr.get({})

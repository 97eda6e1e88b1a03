"""The names of values and blocks while a text is parsed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from ..attributes.base import Type
from ..core import Block, Value, redirect_uses
from ..diagnostics import Diagnostic
from .op_state import Use
from .raw import has_bytes, is_in_names
from .scanner import Scanner, parse_error

if TYPE_CHECKING:
    from mypy_extensions import i64

# A name's code is its ASCII characters as digits of this base. That of a long one wraps around.
_BASE: Final = 131
_CODE_MASK: Final = (1 << 55) - 1
_LONGEST_EXACT: Final = 7
_FIRST_BUCKETS: Final = 16
_LONGEST_CHAIN: Final = 12


class Name:
    """What follows a sigil, and the value that has this name now."""

    def __init__(self, data: bytes, code: i64) -> None:
        self.data = data
        self.size: i64 = len(data)
        self.code = code
        self.value: Value | None = None
        self.next: Name | None = None  # in its bucket
        self._text = ""

    @property
    def text(self) -> str:
        if not self._text:
            self._text = self.data.decode("latin-1")
        return self._text


def symbol_hole(text: str) -> Name:
    """A symbol with its `@`. It is in no table, as it never has a value."""
    made = Name(b"", 0)
    made._text, made.size = text, len(text)
    return made


class NameTable:
    """One object for each name. Functions use the same names, so a table serves many.

    It is no `dict`, which would take a new string for each name that is looked up. Only names
    that find their bucket full go to one: its hash is seeded, so no input can make many collide.
    """

    def __init__(self) -> None:
        self.count: i64 = 0
        self._buckets: list[Name | None] = [None] * _FIRST_BUCKETS
        self._mask: i64 = _FIRST_BUCKETS - 1
        self._overflow: dict[bytes, Name] | None = None

    def named(self, text: str) -> Name:
        data = text.encode("ascii") if text.isascii() else text.encode("unicode_escape")
        code: i64 = 0
        for char in data:
            code = (code * _BASE + char) & _CODE_MASK
        found = self._find(data, 0, len(data), code)
        found._text = text
        return found

    def at(self, data: bytes, start: i64, takes_number: bool) -> Name | None:
        """The name that `name_end` would find in `data`, which ends with a NUL.

        If it `takes_number`, it may go on as `pair#1` does.
        """
        end = first = start
        code: i64 = 0
        while True:
            char: i64 = data[end]
            if char < 48 or char > 57:
                is_number = end > first and 48 <= data[first] <= 57
                if char == 35 and takes_number and first == start:  # #
                    first = end + 1
                elif is_number or not is_in_names(char):
                    break
            code = (code * _BASE + char) & _CODE_MASK
            end += 1
        return None if end == start else self._find(data, start, end - start, code)

    def _find(self, data: bytes, start: i64, size: i64, code: i64) -> Name:
        found = self._buckets[code & self._mask]
        length: i64 = 0
        while found is not None:
            if found.code == code and found.size == size:
                if size <= _LONGEST_EXACT or has_bytes(data, start, found.data):
                    return found
            found = found.next
            length += 1
        return self._missing(data[start : start + size], code, length >= _LONGEST_CHAIN)

    def _missing(self, data: bytes, code: i64, is_full: bool) -> Name:
        """The name that no bucket holds."""
        if self._overflow is not None and data in self._overflow:
            return self._overflow[data]
        if 2 * self.count > self._mask:
            self._grow()
        made = Name(data, code)
        self.count += 1
        if not is_full:
            self._link(made)
        elif self._overflow is None:
            self._overflow = {data: made}
        else:
            self._overflow[data] = made
        return made

    def _link(self, name: Name) -> None:
        bucket = name.code & self._mask
        name.next, self._buckets[bucket] = self._buckets[bucket], name

    def _grow(self) -> None:
        old = self._buckets
        self._buckets = [None] * (8 * len(old))
        self._mask = len(self._buckets) - 1
        for name in old:
            while name is not None:
                following = name.next
                self._link(name)
                name = following


class Scope:
    """The names that one region adds."""

    def __init__(self, outer: Scope | None) -> None:
        self.outer = outer
        self.values: list[Name] = []
        self.blocks: dict[str, Block] = {}
        self.undefined_blocks: dict[str, int] = {}

    def block(self, name: str, position: int) -> Block:
        found = self.blocks.get(name)
        if found is None:
            found = self.blocks[name] = Block()
            self.undefined_blocks[name] = position
        return found


class Names:
    """Ties `%name`s to values. Result 1 of `%pair` is named `pair#1`; result 0 just `pair`.

    Each call is given the scanner to fail with: a cycle would keep every body's parser alive.
    """

    def __init__(self, table: NameTable) -> None:
        self.table = table
        self.count: i64 = 0  # how many of its names have a value
        self.forward: dict[str, tuple[Value, int]] = {}
        self.scope = Scope(None)

    def enter(self) -> None:
        self.scope = Scope(self.scope)

    def leave(self, scanner: Scanner) -> None:
        scope = self.scope
        if scope.undefined_blocks:
            positions = list(scope.undefined_blocks.values())
            self._refuse_all(scanner, positions, "reference to an undefined block")
        for name in scope.values:
            name.value = None
        self.count -= len(scope.values)
        self.scope = scope.outer or scope

    def check_defined(self, scanner: Scanner) -> None:
        if self.forward:
            positions = [position for _, position in self.forward.values()]
            self._refuse_all(scanner, positions, "use of undeclared SSA value name")

    def finish(self, scanner: Scanner) -> None:
        self.check_defined(scanner)
        self.leave(scanner)

    def _refuse_all(self, scanner: Scanner, positions: list[int], message: str) -> None:
        places = [scanner._location_at(position) for position in sorted(positions)]
        raise parse_error(
            scanner.context, scanner._source, [Diagnostic("error", message, x) for x in places]
        )

    def resolve(self, scanner: Scanner, use: Use, type: Type) -> Value:
        name = use._name
        value = self.table.named(name).value
        is_forward = value is None
        if value is None:
            if "#" in name and self.table.named(name.partition("#")[0]).value is not None:
                scanner.fail("reference to invalid result number", use.position)
            if name not in self.forward:
                self.forward[name] = (Value(type, None, 0), use.position)
            value = self.forward[name][0]
        if value._type is not type:
            prior = scanner._location_at(self.forward[name][1]) if is_forward else value.location
            scanner.fail(
                f"use of value '%{name.partition('#')[0]}' expects different type than prior "
                f"uses: '{type}' vs '{value._type}'",
                use.position,
                [(prior, "prior use here")],
            )
        return value

    def define(self, scanner: Scanner, name: Name, position: int, value: Value) -> None:
        if name.value is not None or self.forward:
            self._settle(scanner, name.text, name.value, position, value)
        name.value = value
        self.scope.values.append(name)
        self.count += 1

    def _settle(
        self, scanner: Scanner, name: str, earlier: Value | None, position: int, value: Value
    ) -> None:
        """Refuse a second definition, and give `value` the uses that came before it."""
        if earlier is not None:
            note = (earlier.location, "previously defined here")
            scanner.fail(f"redefinition of SSA value '%{name}'", position, [note])
        if name in self.forward:
            stand_in, used_at = self.forward.pop(name)
            if stand_in._type is not value._type:
                note = (
                    scanner._location_at(used_at),
                    f"previously used here with type '{stand_in._type}'",
                )
                full = name if "#" in name else name + "#0"
                problem = f"definition of SSA value '%{full}' has type '{value._type}'"
                scanner.fail(problem, position, [note])
            redirect_uses(stand_in, value)

    def define_group(
        self, scanner: Scanner, name: Name, position: int, values: tuple[Value, ...]
    ) -> None:
        self.define(scanner, name, position, values[0])
        if len(values) > 1:
            for index, value in enumerate(values):
                self.define(scanner, self.table.named(f"{name.text}#{index}"), position, value)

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

_RECENT_NAMES: Final = 2039
_CODED: Final = 8  # so many characters at the end of a name are in its code


class Name:
    """What follows a sigil, and the value that has this name now."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.data = text.encode("latin-1", "replace")
        self.size: i64 = len(text)
        self.code: i64 = 0
        self.value: Value | None = None


class NameTable:
    """One object for each name. Functions use the same names, so a table serves many."""

    def __init__(self) -> None:
        self.all: dict[str, Name] = {}
        self._recent: list[Name | None] = []  # by their code

    def named(self, text: str) -> Name:
        found = self.all.get(text)
        if found is None:
            found = self.all[text] = Name(text)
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
            code = (code << 7 | char) & 0xFF_FFFF_FFFF_FFFF
            end += 1
        if end == start:
            return None
        if not self._recent:
            self._recent = [None] * _RECENT_NAMES
        slot, size = code % _RECENT_NAMES, end - start
        found = self._recent[slot]
        if found is not None and found.code == code and found.size == size:
            if size <= _CODED or has_bytes(data, start, found.data):
                return found
        found = self._recent[slot] = self.named(data[start:end].decode("latin-1"))
        found.code = code
        return found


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
    """Ties `%name`s to values. Result 1 of `%pair` is named `pair#1`; result 0 just `pair`."""

    def __init__(self, scanner: Scanner, table: NameTable) -> None:
        self._scanner = scanner
        self.table = table
        self.count: i64 = 0  # how many of its names have a value
        self.forward: dict[str, tuple[Value, int]] = {}
        self.scope = Scope(None)

    def enter(self) -> None:
        self.scope = Scope(self.scope)

    def leave(self) -> None:
        scope = self.scope
        if scope.undefined_blocks:
            positions = list(scope.undefined_blocks.values())
            self._refuse_all(positions, "reference to an undefined block")
        for name in scope.values:
            name.value = None
        self.count -= len(scope.values)
        self.scope = scope.outer or scope

    def check_defined(self) -> None:
        if self.forward:
            positions = [position for _, position in self.forward.values()]
            self._refuse_all(positions, "use of undeclared SSA value name")

    def finish(self) -> None:
        self.check_defined()
        self.leave()

    def _refuse_all(self, positions: list[int], message: str) -> None:
        scanner = self._scanner
        places = [scanner._location_at(position) for position in sorted(positions)]
        raise parse_error(
            scanner.context, scanner._source, [Diagnostic("error", message, x) for x in places]
        )

    def resolve(self, use: Use, type: Type) -> Value:
        scanner, name = self._scanner, use._name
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

    def define(self, name: Name, position: int, value: Value) -> None:
        if name.value is not None or self.forward:
            self._settle(name.text, name.value, position, value)
        name.value = value
        self.scope.values.append(name)
        self.count += 1

    def _settle(self, name: str, earlier: Value | None, position: int, value: Value) -> None:
        """Refuse a second definition, and give `value` the uses that came before it."""
        scanner = self._scanner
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

    def define_group(self, name: Name, position: int, values: tuple[Value, ...]) -> None:
        self.define(name, position, values[0])
        if len(values) > 1:
            for index, value in enumerate(values):
                self.define(self.table.named(f"{name.text}#{index}"), position, value)

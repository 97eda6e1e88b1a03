"""The names of values and blocks while a text is parsed."""

from __future__ import annotations

from ..attributes.base import Type
from ..core import Block, Value, redirect_uses
from ..diagnostics import Diagnostic
from .op_state import Use
from .scanner import Scanner, parse_error


class Scope:
    """The names that one region adds."""

    def __init__(self, outer: Scope | None) -> None:
        self.outer = outer
        self.values: list[str] = []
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

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self.values: dict[str, Value] = {}
        self.forward: dict[str, tuple[Value, int]] = {}
        self.scope = Scope(None)

    def enter(self) -> None:
        self.scope = Scope(self.scope)

    def leave(self) -> None:
        scope = self.scope
        self._refuse_all(list(scope.undefined_blocks.values()), "reference to an undefined block")
        if len(scope.values) == len(self.values):
            self.values = {}
        else:
            for name in scope.values:
                del self.values[name]
        self.scope = scope.outer or scope

    def check_defined(self) -> None:
        positions = [position for _, position in self.forward.values()]
        self._refuse_all(positions, "use of undeclared SSA value name")

    def finish(self) -> None:
        self.check_defined()
        self.leave()

    def _refuse_all(self, positions: list[int], message: str) -> None:
        if positions:
            scanner = self._scanner
            places = [scanner._location_at(position) for position in sorted(positions)]
            raise parse_error(
                scanner.context, scanner._source, [Diagnostic("error", message, x) for x in places]
            )

    def resolve(self, use: Use, type: Type) -> Value:
        scanner, name = self._scanner, use._name
        value = self.values.get(name)
        if value is None:
            if "#" in name and name.partition("#")[0] in self.values:
                scanner.fail("reference to invalid result number", use.position)
            if name not in self.forward:
                self.forward[name] = (Value(type, None, 0), use.position)
            value = self.forward[name][0]
        if value._type is not type:
            is_forward = name not in self.values
            prior = scanner._location_at(self.forward[name][1]) if is_forward else value.location
            scanner.fail(
                f"use of value '%{name.partition('#')[0]}' expects different type than prior "
                f"uses: '{type}' vs '{value._type}'",
                use.position,
                [(prior, "prior use here")],
            )
        return value

    def define(self, name: str, position: int, value: Value) -> None:
        scanner = self._scanner
        if name in self.values:
            note = (self.values[name].location, "previously defined here")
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
        self.values[name] = value
        self.scope.values.append(name)

    def define_group(self, name: str, position: int, values: tuple[Value, ...]) -> None:
        self.define(name, position, values[0])
        if len(values) > 1:
            for index, value in enumerate(values):
                self.define(f"{name}#{index}", position, value)

"""The casts that keep the IR whole while a conversion has done only a part of it."""

from __future__ import annotations

from collections.abc import Sequence

from ...ir.attributes.base import Type
from ...ir.builder import Builder
from ...ir.core import (
    BlockArgument,
    Operation,
    Value,
    add_user,
    describe,
    holder_of,
    home_of,
    redirect_uses,
)
from ...ir.core.replacing import replace_all_uses
from ...ir.errors import IRError
from ...ir.traits import IS_TERMINATOR
from .casts import CAST, cast_behind, have_types, make_cast, reconcile
from .types import TypeConverter


class Bridges:
    """Makes casts at once. At the end most have cancelled, and the rest are materialized."""

    def __init__(self, types: TypeConverter) -> None:
        self._types = types
        self._casts: list[Operation] = []
        self._is_to_target: dict[Operation, bool] = {}
        self._forward: dict[Value, Operation] = {}

    def holds(self, op: Operation) -> bool:
        return op in self._is_to_target

    def convert(
        self, value: Value, types: tuple[Type, ...], user: Operation, to_target: bool
    ) -> tuple[Value, ...]:
        """The values of these types that stand for `value`, for `user` to take."""
        if not types:
            return ()
        if len(types) == 1 and types[0] is value._type:
            return (value,)
        back = value._op
        if back is not None and back._signature.name == CAST and len(back._results) == 1:
            if have_types(back._operands, types):
                return back._operands
        cast = self._forward.get(value)
        if cast is None or cast._state or cast._signature.types != types:
            cast = self._cast_after((value,), types, user)
            self._is_to_target[cast] = to_target
            if back is None or not back._signature.bits & IS_TERMINATOR:
                self._forward[value] = cast
        return cast._results

    def replace(self, op: Operation, groups: list[tuple[Value, ...]]) -> None:
        """Move the users of each result to its group, through a cast if their types differ."""
        moves: dict[Value, Value] = {}
        for index, value in enumerate(op._results):
            group = groups[index]
            if not value._use_count:
                continue
            if len(group) != 1 or group[0]._type is not value._type:
                cast = self._cast_after(group, (value._type,), op)
                self._is_to_target[cast] = False
                group = cast._results
            moves[value] = group[0]
        _move_uses(moves)

    def divert(self, changes: list[tuple[Value, tuple[Value, ...]]], near: Operation) -> None:
        """Move the users of each value to a cast, to its present type, of a group defined with it.

        The group may be the value itself, which is about to get another type.
        """
        moves: dict[Value, Value] = {}
        casts: list[tuple[Operation, tuple[Value, ...]]] = []
        for value, group in changes:
            self._forward.pop(value, None)
            block, definer = home_of(value), value._op
            if value._use_count and block is not None:
                before = block._first if definer is None else definer._next
                cast = make_cast((), (value._type,), near, block, before)
                if isinstance(value, BlockArgument):
                    cast._location, cast._place = value._location, value._place
                self._casts.append(cast)
                self._is_to_target[cast] = False
                moves[value] = cast._results[0]
                casts.append((cast, group))
        _move_uses(moves)
        for cast, group in casts:
            cast._operands = group
            for value in group:
                add_user(value, cast)

    def _cast_after(
        self, values: tuple[Value, ...], types: tuple[Type, ...], at: Operation
    ) -> Operation:
        """Cast one value where it is defined, so that all may share it; several, before `at`."""
        block, definer = (home_of(values[0]), values[0]._op) if len(values) == 1 else (None, None)
        if block is None or (definer is not None and definer._signature.bits & IS_TERMINATOR):
            cast = make_cast(values, types, at, holder_of(at), at)
        else:
            before = block._first if definer is None else definer._next
            cast = make_cast(values, types, at, block, before)
        self._casts.append(cast)
        return cast

    def finish(self) -> list[Operation]:
        """Cancel the casts that can be, materialize those that can be, and return the rest."""
        casts = reconcile([each for each in self._casts if not each._state])
        if not casts or not (self._types._to_source or self._types._to_target):
            return casts
        for to_target in (False, True):  # the first may end in a cast that undoes the second
            made: list[Operation] = []
            for cast in casts:
                if self._is_to_target.get(cast) is to_target:
                    behind = cast_behind(self._materialize(cast, to_target))
                    made += [] if behind is None else [behind]
            casts = reconcile(casts + made)
        return casts

    def _materialize(self, cast: Operation, to_target: bool) -> tuple[Value, ...]:
        inputs, types = cast._operands, cast._signature.types
        made: Value | Sequence[Value] | None = None
        builder = Builder.before(cast)
        with builder:
            if to_target:
                for forward in self._types._to_target:
                    made = forward(builder, inputs[0], types) if made is None else made
            else:
                for back in self._types._to_source:
                    made = back(builder, inputs, types[0]) if made is None else made
        if made is None:
            return ()
        values = (made,) if isinstance(made, Value) else tuple(made)
        if not have_types(values, types):
            got = ", ".join([str(each.type) for each in values])
            wanted = ", ".join([str(each) for each in types])
            raise IRError(f"a materialization gave ({got}), not ({wanted}), for {describe(cast)}")
        cast.replace_all_uses_with(values)
        return values


def _move_uses(moves: dict[Value, Value]) -> None:
    if len(moves) > 1:
        replace_all_uses(moves)
        return
    for value, other in moves.items():
        if other is not value:
            redirect_uses(value, other)

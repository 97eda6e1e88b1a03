"""Reading and filling a `functools.cache`, which shows its parts only to the garbage collector."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from threading import Lock, get_ident
from types import CodeType, FunctionType
from typing import Any, NamedTuple

# The collector gets the type, three objects for each entry if the size is limited, the dictionary,
# the function, the mark, and then more.
MARK: object = gc.get_referents(lru_cache(None)(len))[3]
"""What goes before the keywords in a key."""

_LOCK = Lock()


class Call(NamedTuple):
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


def _held_by(memo: Any) -> list[Any]:
    """All up to its function."""
    held = gc.get_referents(memo)
    return held[: next(place for place in reversed(range(len(held))) if held[place] is MARK)]


def function_of(memo: Any) -> Any:
    """Its `__wrapped__` may have been set to another."""
    return _held_by(memo)[-1]


def title_of(memo: Any) -> str:
    return str(vars(memo).get("__qualname__") or type(function_of(memo)).__qualname__)


def entries_of(memo: Any) -> list[tuple[Any, object]]:
    """Each key with its answer."""
    held = _held_by(memo)
    if memo.cache_parameters()["maxsize"] is None:
        return list(held[-2].items())
    return list(zip(held[1:-2:3], held[2:-2:3], strict=True))


def call_for(memo: Any, key: Any) -> Call:
    key = key if isinstance(key, tuple) else (key,)
    count = next((index for index, each in enumerate(key) if each is MARK), len(key))
    named = key[count + 1 :]
    if memo.cache_parameters()["typed"]:  # the type of each argument follows
        named = named[: (len(named) - count) // 3 * 2]
        count = count if named else count // 2
    return Call(key[:count], dict(zip(named[::2], named[1::2], strict=True)))


def add_entries(memo: Any, entries: list[tuple[Any, object]]) -> bool:
    """Give it those that it lacks, without running its function. Return whether we could."""
    *_, table, function = _held_by(memo)
    if memo.cache_parameters()["maxsize"] is None:
        for key, answer in entries:
            table.setdefault(key, answer)
        return True
    if type(function) is not FunctionType:
        return False
    with _answering(function) as answers:
        for key, answer in entries:
            answers.append(answer)
            arguments, keywords = call_for(memo, key)
            memo(*arguments, **keywords)
    return True


@contextmanager
def _answering(function: FunctionType) -> Iterator[list[object]]:
    """Meanwhile, on this thread, the function only returns the last item of the list.

    That is the one way into a memo of limited size.
    """
    answers: list[object] = []
    with _LOCK:
        code, thread = function.__code__, get_ident()
        twin = FunctionType(code, function.__globals__, None, None, function.__closure__)
        twin.__defaults__, twin.__kwdefaults__ = function.__defaults__, function.__kwdefaults__

        def answer(*arguments: Any, **keywords: Any) -> object:
            return answers[-1] if get_ident() == thread else twin(*arguments, **keywords)

        stand_in = _caller_of_constant(len(code.co_freevars))
        function.__code__ = stand_in.replace(co_consts=(answer,) * len(stand_in.co_consts))
        try:
            yield answers
        finally:
            function.__code__ = code


@cache
def _caller_of_constant(cells: int) -> CodeType:
    """The code of a function that has this many cells, and passes its arguments to a constant."""
    names = ", ".join([f"x{number}" for number in range(cells)])
    lines = [f"def make({names}):", " def call(*a, **k):", f"  nonlocal {names}" * bool(cells)]
    lines += ["  function = 'constant'", "  return function(*a, **k)", " return call.__code__"]
    exec("\n".join(lines), space := dict[str, Any]())
    code: CodeType = space["make"](*range(cells))
    return code

"""Reading what a `functools.cache` holds, which it shows only to the garbage collector."""

from __future__ import annotations

import gc
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ...instrument.output import CAPTURE, divert
from ...ir import Attribute
from .effects import without_effects
from .log_records import withholding_records
from .snapshot import Snapshot
from .values import PLAIN


class Entries(NamedTuple):
    pairs: list[tuple[Any, object]]
    """Each key with its answer."""
    mark: object
    """What goes before the keywords in a key."""
    table: dict[Any, object] | None
    """The memo's own dictionary of answers, unless its size is limited."""


def entries_of(memo: Any) -> Entries:
    """The collector gets the type, three objects for each entry if the size is limited, the
    dictionary, the function, the mark, and then more."""
    held = gc.get_referents(memo)
    place = max([index for index, each in enumerate(held) if each is memo.__wrapped__])
    table, mark = held[place - 1], held[place + 1]
    if memo.cache_parameters()["maxsize"] is None:
        return Entries(list(table.items()), mark, table)
    pairs = zip(held[1 : place - 1 : 3], held[2 : place - 1 : 3], strict=True)
    return Entries(list(pairs), mark, None)


def call_for(memo: Any, key: Any, mark: object) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The arguments and keywords that make a key."""
    key = key if isinstance(key, tuple) else (key,)
    count = next((index for index, each in enumerate(key) if each is mark), len(key))
    named = key[count + 1 :]
    if memo.cache_parameters()["typed"]:  # the type of each argument follows
        named = named[: (len(named) - count) // 3 * 2]
        count = count if named else count // 2
    return key[:count], dict(zip(named[::2], named[1::2], strict=True))


def is_fixed(answer: object) -> bool:
    """Whether it is one value that nothing can edit."""
    return type(answer) in PLAIN or isinstance(answer, Attribute)


def state_of(value: object, packages: Collection[str]) -> Snapshot:
    return Snapshot([value], packages, False, skips_code=True)


@contextmanager
def without_traces() -> Iterator[None]:
    """For a call that only we make. What it says is dropped, and an effect raises
    `NeedsCoordinator`."""
    sink = divert(lambda event: None)
    try:
        with CAPTURE, without_effects(), withholding_records(gives_back=False):
            yield
    finally:
        divert(sink)

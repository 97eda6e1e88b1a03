"""What a script or notebook defines, for workers that were spawned and so have not run it."""

from __future__ import annotations

import io
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..work.link import dumps_noting


def advice(cause: str) -> str:
    return f"part of it is defined in __main__ and cannot be sent ({cause}); move it to a module"


def pack_definitions(wanted: list[Any]) -> bytes:
    """Pickle these classes and functions of `__main__` by value, with all that they use."""
    import cloudpickle

    script, found = vars(sys.modules["__main__"]), {}

    def note(each: Any) -> None:
        name = each.__qualname__.partition(".")[0]
        if each.__module__ == "__main__" and name in script and name not in found:
            found[name] = script[name]

    return dumps_noting(cloudpickle.Pickler, wanted, note, found)


def unpack_definitions(data: bytes) -> dict[str, Any]:
    """The definitions by their names in the script."""
    unpickler = pickle.Unpickler(io.BytesIO(data))
    unpickler.load()
    found: dict[str, Any] = unpickler.load()
    return found


@contextmanager
def lent_to_main(definitions: dict[str, Any]) -> Iterator[None]:
    """Meanwhile they have their names in this process's `__main__`, and so can cross by name."""
    script = vars(sys.modules["__main__"])
    own = {name: script[name] for name in definitions if name in script}
    script.update(definitions)
    try:
        yield
    finally:
        for name in definitions:
            script.pop(name, None)
        script.update(own)

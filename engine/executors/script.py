"""What a script or notebook defines, for workers that were spawned and so have not run it."""

from __future__ import annotations

import io
import pickle
import sys
from types import FunctionType
from typing import Any


def pack_definitions(wanted: list[Any]) -> bytes:
    """Pickle these classes and functions of `__main__` by value, with all that they use."""
    import cloudpickle

    script, found = vars(sys.modules["__main__"]), {}

    class Finder(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, each: Any) -> Any:
            if isinstance(each, (type, FunctionType)) and each.__module__ == "__main__":
                name = each.__qualname__.partition(".")[0]
                found.update({name: script[name]} if name in script else {})
            return super().reducer_override(each)

    Finder(io.BytesIO()).dump(wanted)
    data: bytes = cloudpickle.dumps(found)
    return data


def adopt_definitions(data: bytes) -> None:
    """Give them their names in this process's `__main__`, so that they can cross by name."""
    vars(sys.modules["__main__"]).update(pickle.loads(data))

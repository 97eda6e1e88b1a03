"""What mypyc must be told about a class. It reads the decorator while it compiles."""

from typing import TYPE_CHECKING

__all__ = ["mypyc_attr"]

if TYPE_CHECKING:
    from mypy_extensions import mypyc_attr
else:

    def mypyc_attr(**options: bool) -> object:
        return lambda cls: cls

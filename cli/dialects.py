"""The flags that load dialects, and those that ask about them."""

from __future__ import annotations

from collections.abc import Callable

from .. import ir
from .arguments import Arguments, UsageError

Save = Callable[[str], None]


def load_dialects(arguments: Arguments) -> Save | None:
    """Act on `--load-dialect`, and return what saves its table."""
    if not arguments["load-dialect"]:
        return None
    first, *more = arguments["load-dialect"]
    include, cache_dir = arguments["include-dir"], arguments["cache-dir"]
    return ir.load_dialect(first, *more, include=include, cache_dir=cache_dir).save


def answer_about_dialects(arguments: Arguments, save: Save | None) -> bool:
    """Save a table and say what is missing. Return whether either was asked for."""
    path, name = arguments["save-dialect-table"], arguments["show-missing"]
    if path:
        if save is None:
            raise UsageError("--save-dialect-table needs --load-dialect")
        try:
            save(path)
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error.strerror}") from None
    if name:
        dialect = ir.Context().dialect(name)
        if dialect is None:
            raise UsageError(f"--show-missing: no dialect is named '{name}'")
        print("\n".join(dialect.missing()) or f"{name} lacks nothing")
    return bool(path or name)

"""`load_dialect`, and the cache of what it imports."""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from ..core.context import STOCK_DIALECTS, Context, register_dialect
from ..declare.dialect import Dialect, definition_in
from ..errors import DialectLoadError
from ..tables.dialect import Table, TableDialect, dialects_of, stock_table
from ..tables.files import read_table, table_text

Place = str | os.PathLike[str]


def load_dialect(
    path: Place,
    *more: Place,
    include: Sequence[Place] = (),
    context: Context | None = None,
    cache_dir: Place | None = None,
) -> TableDialect:
    """Register the dialects of `.td` files or table files, and return the first file's own.

    They go into `context`, or else into every context made from now on. `include` lists the
    folders in which TableGen looks. Raises `DialectLoadError` for a file that cannot be read.
    """
    listed = [include] if isinstance(include, (str, os.PathLike)) else include
    folders = [Path(each).absolute() for each in listed]
    tables = [_read(Path(each), folders, cache_dir) for each in (path, *more)]
    dialects = {each.name: each for each in dialects_of(tables)}
    for each, table in zip((path, *more), tables, strict=True):
        if not _is_tablegen(Path(each)):
            _check(table, dialects, Path(each))
    known = (context or Context()).dialects
    for name, dialect in dialects.items():
        # Files also include other dialects for their types, which must not displace the whole.
        has_operations = any(table.get(name, {}).get("operations") for table in tables)
        if has_operations or name not in known or name == _main(tables[0]):
            (register_dialect if context is None else context.register_dialect)(dialect)
    return cast(TableDialect, dialects[_main(tables[0])])


def _is_tablegen(path: Path) -> bool:
    return path.suffix.lower() == ".td"


def _check(table: Table, dialects: dict[str, Dialect], path: Path) -> None:
    """Build every operation now, as a file may have been damaged where an import cannot be."""
    try:
        for name, entry in table.items():
            for each in entry.get("operations", ()):
                definition_in(dialects[name], f"{name}.{each}")
    except DialectLoadError as error:
        raise DialectLoadError(f"{path}: {error}") from None


def _main(table: Table) -> str:
    def size(name: str) -> list[int]:
        return [len(table[name].get(x, ())) for x in ("operations", "types", "attributes")]

    return max(table, key=size)


def _read(path: Path, include: list[Path], cache_dir: Place | None) -> Table:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise DialectLoadError(f"cannot read {path}: {error.strerror}") from None
    if _is_tablegen(path):
        data = _imported(path.absolute(), include, cache_dir)
    table = read_table(data, str(path))
    if not table:
        raise DialectLoadError(f"{path} defines no operation, type or attribute")
    for name in table:
        if not name.isidentifier():
            raise DialectLoadError(f"{path}: {name!r} cannot name a dialect")
    return table


def _imported(path: Path, include: list[Path], cache_dir: Place | None) -> bytes:
    """An entry of the cache is a line that gives a digest for each file, and then the table."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "nestpass")
    importer = [_digest(each) for each in sorted(Path(__file__).parent.glob("*.py"))]
    key = repr((path, include, os.environ.get("NESTPASS_TBLGEN"), importer))
    entry = Path(cache_dir or home, "tablegen", hashlib.sha256(key.encode()).hexdigest())
    with suppress(OSError, ValueError, TypeError, DialectLoadError):
        header, _, data = entry.read_bytes().partition(b"\n")
        if all(_digest(Path(file)) == digest for file, digest in json.loads(header)):
            read_table(data, str(entry))
            return data
    start = time.time()
    data, files = _import(path, include)
    with suppress(OSError):  # a cache that cannot be written is only slower
        header = json.dumps([(str(each), _digest(each)) for each in files]).encode()
        if all(each.stat().st_mtime <= start for each in files if each.exists()):
            entry.parent.mkdir(parents=True, exist_ok=True)
            draft = entry.with_suffix(f".{os.getpid()}")
            draft.write_bytes(header + b"\n" + data)
            draft.replace(entry)
    return data


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def _import(path: Path, include: list[Path]) -> tuple[bytes, list[Path]]:
    """The table, and the files that decide it: also those that would hide an included one."""
    from .dialects import dialect_entries
    from .running import dump

    text, files, folders = dump(path, include)
    stock = {name: entry for each in STOCK_DIALECTS for name, entry in stock_table(each).items()}
    table = dialect_entries([json.loads(text)], stock)
    # Ours are only included, unless the file adds operations to one or is about nothing else.
    own = {
        name: entry
        for name, entry in table.items()
        if name not in STOCK_DIALECTS
        or (
            name in stock
            and set(entry.get("operations", ())) - set(stock[name].get("operations", ()))
        )
    }
    table = own or {name: entry for name, entry in table.items() if name == _main(table)}
    hiding = [
        earlier / file.relative_to(folder)
        for file in files[1:]
        for index, folder in enumerate(folders)
        if file.is_relative_to(folder)
        for earlier in folders[:index]
    ]
    return table_text(table).encode(), list(dict.fromkeys(files + hiding))

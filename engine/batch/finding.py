"""The files that a batch's inputs stand for, and where their outputs go."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from .files import FileError, Translation

_SUFFIXES = (".mlir", ".mlirbc")


def find_files(inputs: Iterable[str], folder: str) -> list[Translation]:
    """Give each input its output under `folder`, or raise `FileError` if any would clash."""
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise FileError(f"cannot write under '{folder}': it is not a directory")
    files: dict[str, Translation] = {}
    sources: dict[str, str] = {}
    for path, name in (pair for each in inputs for pair in _named_files(each, folder)):
        file, source = Translation(path, os.path.join(folder, name)), os.path.realpath(path)
        rival = files.setdefault(os.path.realpath(file.output), file)
        if rival is not file and os.path.realpath(rival.input) != source:
            raise FileError(
                f"'{rival.input}' and '{path}' would both be written to '{file.output}'"
            )
        sources[source] = path
    for target, file in files.items():
        if target in sources:
            raise FileError(f"the output of '{file.input}' would replace input '{sources[target]}'")
        while (above := os.path.dirname(target)) != target:
            if above in files:
                raise FileError(
                    f"the output of '{files[above].input}' would stand where that of "
                    f"'{file.input}' needs a directory"
                )
            target = above
    return list(files.values())


def _named_files(path: str, folder: str) -> Iterator[tuple[str, str]]:
    """The files that an input stands for, each with the relative path of its output."""
    if path == "-":
        raise FileError("standard input cannot be part of a batch")
    if not os.path.isdir(path):
        whole, here = os.path.abspath(path), os.path.join(os.getcwd(), "")
        yield path, whole.removeprefix(here) if whole.startswith(here) else os.path.basename(whole)
        return

    def refuse(error: OSError) -> None:
        raise FileError(f"cannot list '{error.filename}': {error.strerror}")

    outputs, found = os.path.realpath(folder), []
    for root, folders, names in os.walk(path, onerror=refuse):
        folders[:] = [x for x in folders if os.path.realpath(os.path.join(root, x)) != outputs]
        found += [os.path.join(root, name) for name in names if name.endswith(_SUFFIXES)]
    if not found:
        raise FileError(f"'{path}' holds no .mlir or .mlirbc files")
    for each in sorted(found):
        yield each, each[len(os.path.join(path, "")) :]

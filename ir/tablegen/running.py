"""Running `llvm-tblgen`."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Final, NamedTuple

from ..errors import DialectLoadError

_NAMES: Final = ("llvm-tblgen-22", "llvm-tblgen")


class Dump(NamedTuple):
    """A file's records as JSON, the files that they came from, and where those were sought."""

    text: bytes
    files: list[Path]
    folders: list[Path]


def find_tool() -> str:
    chosen = os.environ.get("NESTPASS_TBLGEN")
    for name in [chosen] if chosen else _NAMES:
        if found := shutil.which(name):
            return found
    raise DialectLoadError(
        f"reading TableGen needs '{chosen or _NAMES[-1]}', which was not found: install LLVM, "
        "name the program in NESTPASS_TBLGEN, or load a table file"
    )


def tool_includes(tool: str) -> Path:
    """The folder of the `.td` files that are installed with the tool."""
    return Path(tool).resolve().parent.parent / "include"


def dump(path: Path, include: Sequence[Path]) -> Dump:
    tool = find_tool()
    folders = [path.parent, *include, tool_includes(tool)]
    with tempfile.TemporaryDirectory() as scratch:
        # TableGen looks in its working directory first, which must not decide anything.
        command = [tool, "--dump-json", *[f"-I{x}" for x in folders], str(path), "-o=o", "-d=d"]
        try:
            done = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
        except OSError as error:
            raise DialectLoadError(f"cannot run {tool}: {error.strerror}") from None
        if done.returncode:
            problem = done.stderr.decode(errors="replace").rstrip()
            raise DialectLoadError(f"TableGen cannot read {path}:\n{problem}")
        text = Path(scratch, "o").read_bytes()
        listed = os.fsdecode(Path(scratch, "d").read_bytes()).removeprefix("o:").rstrip("\n")
    included = [Path(each) for each in re.split(r" (?=/|[A-Za-z]:)", listed) if each]
    return Dump(text, [path, *included], folders)

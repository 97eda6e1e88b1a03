"""The files and environment variables that passes say they depend on."""

from __future__ import annotations

import os
from hashlib import sha256

from ...ir.core.guards import current_reads

FILE, VARIABLE = "file", "variable"


def digest_of(kind: str, name: str) -> str:
    """What an input holds now. One that is missing has a digest too."""
    if kind == VARIABLE:
        value = os.environ.get(name)
        return "" if value is None else sha256(os.fsencode(value)).hexdigest()
    try:
        with open(name, "rb") as file:
            return sha256(file.read()).hexdigest()
    except OSError:
        return ""


def declare_input(kind: str, name: str) -> None:
    reads = current_reads()
    if reads is None or (kind, name) in reads.inputs:
        return
    if kind == FILE and os.path.exists(name) and not os.path.isfile(name):
        reads.refusal = f"a pass depends on '{name}', which is not a regular file"
    else:
        reads.inputs[kind, name] = digest_of(kind, name)

"""What a tool runs and reads, so that a cache key can cover all of it."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress

# These make the loaders of Linux and macOS list each library, in a wrapper's children too.
TRACING = {"LD_DEBUG": "libs", "DYLD_PRINT_LIBRARIES": "1"}
_LOADED = r"(?m)(?:calling init: |^dyld\[\d+\]: <[^>]*> )(.+)$"
_STARTED = r"(?m)initialize program: (.+)$"
# Where a shell script has any of these, its words alone do not tell what it runs.
_COMPUTED = r"\$(?![@*])|[`?~]|(?<!\$)\*|\bcd\b|PATH="
_LONGEST_PATH = 8  # in words, unless it is in quotes


def stamp_of(path: str) -> list[int]:
    with suppress(OSError, ValueError):
        found = os.stat(path)
        return [found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino]
    return []


def file_digest(path: str) -> str:
    import hashlib

    with suppress(OSError), open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def names_in(path: str, names: Iterable[str]) -> set[str]:
    """Those of the `names` that a program or library has as strings, or a script anywhere."""
    with suppress(OSError), open(path, "rb") as file:
        data = file.read()
        end = b"" if data.startswith(b"#!") else b"\0"
        return {name for name in names if os.fsencode(name) + end in data}
    return set()


def find_program(name: str) -> str | None:
    path = shutil.which(name)
    return path and os.path.abspath(path)


def wrapped_files(path: str) -> tuple[list[str], str]:
    """A program with all that it names if it is a shell script, and why that may not be all."""
    found, doubt = [path], ""
    for each in found:
        with suppress(OSError), open(each, "rb") as file:
            first = file.readline(200)
            if re.match(rb"#!.*[/ ](?:ba|da|z|k)?sh\b", first):
                # Neither a comment nor a file that it only writes decides what it does.
                script = re.sub(r"(?m)^\s*#.*|>+\s*\S+", " ", os.fsdecode(file.read()))
                if re.search(_COMPUTED, script):
                    doubt = f"the script '{each}' works out what to run"
                programs = filter(None, map(find_program, re.findall(r"[\w.+-]+", script)))
                named = paths_in(with_responses([script]))
                files = map(os.path.abspath, filter(os.path.isfile, named))
                found += [x for x in dict.fromkeys([*programs, *files]) if x not in found]
    return found, doubt


def traced_files(trace: str, known: list[str]) -> tuple[list[str], str]:
    """The programs and libraries that a run has loaded, and why another might load others."""
    started = [find_program(name) or name for name in re.findall(_STARTED, trace)]
    interpreters = set()
    for path in known:
        with suppress(OSError), open(path, "rb") as file:
            if (line := file.readline(200)).startswith(b"#!"):
                interpreters |= set(map(find_program, os.fsdecode(line[2:]).split()))
    strangers = [path for path in started if path not in known and path not in interpreters]
    doubt = f"'{known[0]}' starts '{strangers[-1]}'; name that program itself" if strangers else ""
    return [*started, *map(os.path.abspath, re.findall(_LOADED, trace))], doubt


def with_responses(texts: Iterable[str]) -> list[str]:
    """The texts, and those of the files of flags that they name as `@file`, at any depth."""
    found = list(texts)
    for text in found:
        for path in filter(os.path.isfile, paths_in([text]) if "@" in text else ()):
            if re.search(f"@[\"']?{re.escape(path)}", text):
                with suppress(OSError), open(path, "rb") as file:
                    found += {os.fsdecode(file.read())}.difference(found)
    return found


def paths_in(texts: Iterable[str]) -> list[str]:
    """Each run of words that might be a path. What parts words may also stand inside one."""
    paths: dict[str, None] = {}
    for text in texts:
        words = list(re.finditer(r"""[^\s=,;:@{}()\[\]"']+""", text))
        for number, first in enumerate(words):
            for last in words[number : number + _LONGEST_PATH]:
                paths[text[first.start() : last.end()]] = None
        quoted = [x[1:-1] for x in re.findall(r""""[^"]*"|'[^']*'|{[^{}]*}""", text)]
        for whole in (text, *quoted):
            paths |= dict.fromkeys([whole, *whole.split(",")])
    return [path for path in paths if path and "\0" not in path]

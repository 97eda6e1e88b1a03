"""A `*-opt` tool: where it is, what it has, and whether it is still the same."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from threading import Thread
from typing import Any
from zlib import crc32

from .process import Finished, Running, decode, describe_end, run_program

_FORMAT = 1
SMALL = 400_000
"""Below this many characters, starting the tool twice costs more than sharing saves."""

_PATIENCE = 60.0  # seconds, for a question about the tool itself
# These make the loaders of Linux and macOS list each library, in a wrapper's children too.
_TRACING = {"LD_DEBUG": "libs", "DYLD_PRINT_LIBRARIES": "1"}
_LOADED = r"(?m)(?:calling init: |initialize program: |^dyld\[\d+\]: <[^>]*> )(/.*)$"
_SEARCH_PATHS = ("LD_LIBRARY_PATH", "LD_PRELOAD", "DYLD_LIBRARY_PATH")


class NativeTool:
    """A program built on `MlirOptMain`, such as `mlir-opt`, whose passes a pipeline can name.

    Args:
        program: its path, or a name to find on `PATH`.
        flags: flags of its own, such as `--irdl-file=x.mlir`, to give it on each call.
        per_child: more of its module passes that treat each function alone, and so may be sharded.
    """

    def __init__(
        self,
        program: str | os.PathLike[str],
        *,
        flags: Sequence[str] = (),
        per_child: Iterable[str] = (),
    ) -> None:
        if isinstance(flags, str) or isinstance(per_child, str):
            raise TypeError("`flags` and `per_child` are lists of strings")
        self.program = os.fspath(program)
        self.flags = tuple(flags)
        self.per_child = frozenset(per_child)
        self._place = os.path.abspath(program) if os.sep in self.program else self.program
        self._facts: Facts | None = Facts(self.program)
        self._identity = ""  # once set, what a copy must find
        for name in sorted(self.per_child):
            if not self.has_pass(name):
                raise _error(f"'{name}' is not a pass of '{self.program}'")

    def has_pass(self, name: str) -> bool:
        """Whether the tool has a pass or pipeline of this name."""
        return facts_of(self).lists("passes", name)

    def has_flag(self, name: str) -> bool:
        """Whether the tool has a flag of this name that is not a pass."""
        return facts_of(self).lists("flags", name)

    def describe_passes(self) -> str:
        """The tool's own table of its passes and pipelines."""
        table = _pass_table(facts_of(self).ask(["--help"]).stdout)
        return f"Passes of {self.program}:\n" + table.partition("\n")[2].rstrip("\n")

    def anticipate(self, path: str, passes: Sequence[str]) -> None:
        """Start now the call that `auto` would make for a small file and these flags for passes.

        This only saves time: unless the next call is that very one, its work is thrown away.
        """
        if not path.startswith(("-", "@", "/dev/", "/proc/")) and os.path.isfile(path):
            if os.path.getsize(path) < SMALL:
                with suppress(OSError), open(path, "rb") as file:
                    facts_of(self).start([path, *self.flags, *passes], decode(file.read()))

    def __getstate__(self) -> dict[str, Any]:
        """Another machine finds the program, and learns about it, for itself."""
        return vars(self) | {"_facts": None}

    def __deepcopy__(self, memo: object) -> NativeTool:
        return self

    def __repr__(self) -> str:
        return f"<NativeTool '{self.program}'>"


def facts_of(tool: NativeTool) -> Facts:
    if tool._facts is None:
        facts = Facts(tool._place)
        if tool._identity and tool._identity != facts.identity():
            raise _error(
                f"'{facts.path}' on worker {os.uname().nodename} is not the same tool as the "
                "coordinator's: the program or one of its libraries differs"
            )
        tool._facts = facts
    return tool._facts


def pin(tool: NativeTool) -> None:
    """Have the copies that go to other machines refuse any other build of the tool."""
    tool._identity = facts_of(tool).identity()


class Facts:
    """What a program has told us. It is kept on disk until the program or a library changes."""

    def __init__(self, program: str) -> None:
        self._program = program
        self.path = _find(program)
        self._owner = [_FORMAT, self.path, *[os.environ.get(x, "") for x in _SEARCH_PATHS]]
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        name = f"{crc32(json.dumps(self._owner).encode()):08x}.json"
        self._file = os.path.join(home, "nestpass", "tools", name)
        self._known: dict[str, Any] = {}
        self._early: _Early | None = None
        with suppress(OSError, ValueError, LookupError, TypeError), open(self._file, "rb") as file:
            checksum, _, data = file.read().partition(b"\n")
            if int(checksum) == crc32(data) and (known := json.loads(data))["owner"] == self._owner:
                self._known = known
        self.refresh()

    def refresh(self) -> None:
        """Learn all again if the program has been rebuilt."""
        files = self._known.get("files")
        if not files or any(_stamp(path) != stamp for path, stamp in files.items()):
            self._learn()

    def _learn(self) -> None:
        answer = self.ask(["--help-hidden"], os.environ | _TRACING)
        passes = re.findall(r"(?m)^ {6}--([\w.$-]+)", _pass_table(answer.stdout))
        flags = re.findall(r"(?m)^ {2}--?([\w.-]+)", answer.stdout)
        if "pass-pipeline" not in flags:
            raise _error(
                f"'{self._program}' is not a tool like mlir-opt: its --help has no --pass-pipeline"
            )
        paths = [self.path, *re.findall(_LOADED, answer.stderr)]
        self._known = {
            "owner": self._owner,
            "files": {path: _stamp(path) for path in paths},
            "passes": f" {' '.join(passes)} ",
            "flags": f" {' '.join(flags)} ",
            "expansions": {},
        }
        self._save()

    def _save(self) -> None:
        """Without a place to write to, each run asks again."""
        temporary, data = f"{self._file}.{os.urandom(6).hex()}", json.dumps(self._known).encode()
        with suppress(OSError):
            os.makedirs(os.path.dirname(self._file), exist_ok=True)
            with open(temporary, "wb") as file:
                file.write(b"%d\n%b" % (crc32(data), data))
            os.replace(temporary, self._file)

    def start(self, arguments: Sequence[str], text: str) -> None:
        self._early = _Early([self.path, *arguments], text)

    def run(self, arguments: Sequence[str], text: str, *details: Any) -> Finished:
        """Run the program. The details are those of `run_program`."""
        early, self._early = self._early, None
        if early is not None and (finished := early.take([self.path, *arguments], text)):
            return finished
        try:
            return run_program([self.path, *arguments], text, *details)
        except (OSError, ValueError) as error:
            problem = getattr(error, "strerror", error)
            raise _error(f"cannot run the native tool '{self.path}': {problem}") from None

    def ask(self, arguments: Sequence[str], environment: dict[str, str] | None = None) -> Finished:
        answer = self.run(arguments, "", _PATIENCE, environment)
        if answer.status != 0:
            said = re.sub(r"(?m)^(?: *\d+:\t|dyld\[).*\n", "", answer.stderr).strip()
            end = describe_end(answer, _PATIENCE)
            raise _error(f"'{self._program} {' '.join(arguments)}' {end}\n{said}".strip())
        return answer

    def lists(self, kind: str, name: str) -> bool:
        return " " not in name and f" {name} " in self._known[kind]

    def listed(self, kind: str) -> list[str]:
        return str(self._known[kind]).split()

    def expansion(self, arguments: Sequence[str]) -> str:
        """The pipeline that these arguments make, as `--dump-pass-pipeline` shows it."""
        key, known = "\n".join(arguments), self._known["expansions"]
        if key not in known:
            answer = self.run([*arguments, "--dump-pass-pipeline"], "", _PATIENCE)
            # A pass may well fail on an empty module. The dump comes first.
            found = re.search(r"(?s)Pass Manager with .*?[\n(]\)\n", answer.stderr)
            if found is None:
                return ""
            known[key] = found[0]
            self._save()
        return str(known[key])

    def identity(self) -> str:
        """A digest of the program and its libraries, the same wherever they are installed."""
        if "identity" not in self._known:
            digests = sorted({file_digest(path) for path in self._known["files"]})
            from hashlib import sha256

            self._known["identity"] = sha256("".join(digests).encode()).hexdigest()
            self._save()
        return str(self._known["identity"])


class _Early:
    """A call that runs on a thread of its own, before anyone has asked for it."""

    def __init__(self, command: list[str], text: str) -> None:
        self._call = (command, text)
        self._running = Running()
        self._finished: Finished | None = None
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()
        self._running.has_started.wait()  # or our imports would keep the thread from starting it

    def _run(self) -> None:
        with suppress(OSError, ValueError, KeyboardInterrupt):
            self._finished = run_program(*self._call, None, None, self._running)
        self._running.has_started.set()

    def take(self, command: list[str], text: str) -> Finished | None:
        """How it ended, if it is the call that is wanted now."""
        is_wanted = (command, text) == self._call
        try:
            if is_wanted:
                self._thread.join()
        finally:
            self._running.stop()
            self._thread.join()
        return self._finished if is_wanted else None


def file_digest(path: str) -> str:
    import hashlib

    with suppress(OSError), open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _error(problem: str) -> ValueError:
    from ..errors import PipelineError  # with all of `ir`, which `anticipate` must not wait for

    return PipelineError(problem)


def _find(program: str) -> str:
    folders = [""] if os.sep in program else os.get_exec_path()
    for path in (os.path.join(folder, program) for folder in folders):
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return os.path.abspath(path)
    problem = "it is not an executable file" if os.sep in program else "it is not on the PATH"
    raise _error(f"cannot run the native tool '{program}': {problem}")


def _stamp(path: str) -> list[int]:
    with suppress(OSError):
        found = os.stat(path)
        return [found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino]
    return []


def _pass_table(help: str) -> str:
    """The part of `--help` that is about passes. LLVM's options stand around it."""
    found = re.search(r"(?m)^ {4}Passes:\n(?:(?! {2}-)[ \t].*\n|(?<!\n\n)\n(?= {3}))*", help)
    return found[0] if found else ""

"""A `*-opt` tool: where it is, what it has, and whether it is still the same."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any
from zlib import crc32

from ..programs import Finished, describe_end, run_program
from .identity import (
    TRACING,
    file_digest,
    find_program,
    names_in,
    stamp_of,
    traced_files,
    wrapped_files,
)

_FORMAT = 2
_PATIENCE = 60.0  # seconds, for a question about the tool itself
_SKIP_PASSES = "--mlir-debug-counter=pass-execution-skip=0,pass-execution-count=0"
_SEARCH_PATHS = ("LD_LIBRARY_PATH", "LD_PRELOAD", "DYLD_LIBRARY_PATH")


class NativeTool:
    """A program built on `MlirOptMain`, such as `mlir-opt`, whose passes a pipeline can name.

    Args:
        program: its path, or a name to find on `PATH`.
        flags: flags of its own, such as `--irdl-file=x.mlir`, to give it on each call.
        per_child: more of its module passes that treat each function alone, and so may be sharded.
        whole: passes that look beyond their anchor, and so must never be sharded.
        opened: more of its named pipelines that equal their passes written out, and so may be cut.
    """

    def __init__(
        self,
        program: str | os.PathLike[str],
        *,
        flags: Sequence[str] = (),
        per_child: Iterable[str] = (),
        whole: Iterable[str] = (),
        opened: Iterable[str] = (),
    ) -> None:
        if any(isinstance(each, str) for each in (flags, per_child, whole, opened)):
            raise TypeError("`flags`, `per_child`, `whole` and `opened` are lists of strings")
        self.program = os.fspath(program)
        self.flags = tuple(flags)
        self.per_child = frozenset(per_child)
        self.whole = frozenset(whole)
        self.opened = frozenset(opened)
        self._place = os.path.abspath(program) if os.sep in self.program else self.program
        self._facts: Facts | None = Facts(self.program)
        # Once this is set, a copy of this object in a worker must find a tool with this digest.
        self._identity = ""
        for name in sorted(self.per_child | self.whole | self.opened):
            if not self.has_pass(name) and not has_plugins(self):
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
        """Save a later run some time: ask now what these flags for passes stand for, and have the
        system read the file at `path` ahead."""
        with suppress(OSError, AttributeError), open(path, "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_WILLNEED)
        for flag in passes:
            facts_of(self).expansion([*self.flags, flag])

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


def has_plugins(tool: NativeTool) -> bool:
    """Whether the tool loads plugins of its own, whose passes it neither lists nor has flags
    for."""
    return any("load-pass-plugin" in each for each in tool.flags)


def pin(tool: NativeTool) -> None:
    """Have the copies that go to other machines refuse any other build of the tool."""
    tool._identity = facts_of(tool).identity()


class Facts:
    """What a program has told us. It is kept on disk until the program or a library changes."""

    def __init__(self, program: str) -> None:
        self._program = program
        self._known: dict[str, Any] = {}
        self.refresh()

    def refresh(self) -> None:
        """Learn all again if the program has been rebuilt, or if a wrapper now runs another."""
        path = find_program(self._program)
        if path is None:
            problem = "an executable file" if os.sep in self._program else "on the PATH"
            raise _error(f"cannot run the native tool '{self._program}': it is not {problem}")
        self.path, (programs, doubt) = path, wrapped_files(path)
        owner = [_FORMAT, programs, *[os.environ.get(x, "") for x in _SEARCH_PATHS]]
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        name = f"{crc32(json.dumps(owner).encode()):08x}.json"
        self._file = os.path.join(home, "nestpass", "tools", name)
        if self._known.get("owner") != owner:
            with suppress(OSError, ValueError), open(self._file, "rb") as file:
                checksum, _, data = file.read().partition(b"\n")
                self._known = json.loads(data) if int(checksum) == crc32(data) else {}
        is_known = self._known.get("owner") == owner
        if not is_known or any(stamp_of(x) != stamp for x, stamp in self._known["files"].items()):
            self._known = {"owner": owner, **self._learn(programs, doubt)}
            self._save()

    def _learn(self, programs: list[str], doubt: str) -> dict[str, Any]:
        answer = self.ask(["--help-hidden"], os.environ | TRACING)
        passes = re.findall(r"(?m)^ {6}--([\w.$-]+)", _pass_table(answer.stdout))
        flags = re.findall(r"(?m)^ {2}--?([\w.-]+)([= ]<)?", answer.stdout)
        if "pass-pipeline" not in dict(flags):
            problem = "is not a tool like mlir-opt: its --help has no --pass-pipeline"
            raise _error(f"'{self._program}' {problem}")
        loaded, other_doubt = traced_files(answer.stderr, programs)
        bare = {name for name, value in flags if not value}
        return {
            "files": {path: stamp_of(path) for path in [*programs, *loaded]},
            "doubt": doubt or other_doubt,
            "passes": f" {' '.join(passes)} ",
            "flags": f" {' '.join(dict(flags))} ",
            "valued flags": f" {' '.join(dict(flags).keys() - bare)} ",
            "expansions": {},
        }

    def _save(self) -> None:
        """Store the facts on disk. If that fails, each run asks the tool again."""
        temporary, data = f"{self._file}.{os.urandom(6).hex()}", json.dumps(self._known).encode()
        with suppress(OSError):
            os.makedirs(os.path.dirname(self._file), exist_ok=True)
            with open(temporary, "wb") as file:
                file.write(b"%d\n%b" % (crc32(data), data))
            os.replace(temporary, self._file)

    def run(self, arguments: Sequence[str], *details: Any, **more: Any) -> Finished:
        """Run the program. The details are those of `run_program`."""
        try:
            return run_program([self.path, *arguments], *details, **more)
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
            skipping = [_SKIP_PASSES] * self.lists("flags", "mlir-debug-counter")
            answer = self.run([*arguments, *skipping, "--dump-pass-pipeline"], "", _PATIENCE)
            found = re.search(r"(?s)Pass Manager with .*?[\n(]\)\n", answer.stderr)
            if found is None:
                return ""
            known[key] = found[0]
            self._save()
        return str(known[key])

    @property
    def doubt(self) -> str:
        """Why `identity` may not cover all that the program runs, if it may not."""
        return str(self._known["doubt"])

    def mentioned(self, variables: Collection[str]) -> list[str]:
        """Those whose names are in the program or its libraries, so that it may read them."""
        known: dict[str, bool] = self._known.setdefault("variables", {})
        if new := [name for name in variables if name not in known]:
            found = {name for path in self._known["files"] for name in names_in(path, new)}
            known |= {name: name in found for name in new}
            self._save()
        return sorted([name for name in variables if known[name]])

    def identity(self) -> str:
        """A digest of the program and its libraries, the same wherever they are installed."""
        if "identity" not in self._known:
            digests = sorted({file_digest(path) for path in self._known["files"]})
            from hashlib import sha256

            self._known["identity"] = sha256("".join(digests).encode()).hexdigest()
            self._save()
        return str(self._known["identity"])


def _error(problem: str) -> ValueError:
    from ..errors import PipelineError  # with all of `ir`, which the command may not need

    return PipelineError(problem)


def _pass_table(help: str) -> str:
    """The part of `--help` that is about passes. LLVM's options stand around it."""
    found = re.search(r"(?m)^ {4}Passes:\n(?:(?! {2}-)[ \t].*\n|(?<!\n\n)\n(?= {3}))*", help)
    return found[0] if found else ""

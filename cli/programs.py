"""Running other programs, such as the user's test, so that none outlives us."""

from __future__ import annotations

import os
import re
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple, Self

from ..engine.programs import Running, encode, run_program
from .arguments import UsageError

_SHELL_SYNTAX = re.compile(r"[|&;<>()\n]|^\s*(!|\w+=)")
_CANNOT_RUN = (126, 127)


class Ending(NamedTuple):
    """How a program ended, and what it printed. The status is `None` if it ran out of time."""

    status: int | None
    printed: str

    def __str__(self) -> str:
        if self.status is None:
            return "ran out of time"
        if self.status < 0:
            return f"died of signal {-self.status}"
        return f"exited with {self.status}"


class Programs:
    """Runs programs, from any thread. Leaving the `with` ends those under way and their children.

    Inside it, Ctrl-C and a request to terminate raise `KeyboardInterrupt`.
    """

    def __init__(self) -> None:
        self._running = Running()

    def __enter__(self) -> Self:
        numbers = [signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)]
        self._handlers = {
            number: signal.signal(number, signal.default_int_handler)
            for number in dict.fromkeys(numbers)
            if signal.getsignal(number) is not signal.SIG_IGN
        }
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def stop(self) -> None:
        self._running.stop()

    def run(
        self,
        words: Sequence[str],
        timeout: float | None = None,
        input: str = os.devnull,
        variables: Mapping[str, str] | None = None,
    ) -> Ending:
        with open(input, "rb") as file:
            data, environment = file.read(), {**os.environ, **(variables or {})}
        try:
            finished = run_program(words, data, timeout, environment, self._running, "merged")
        except OSError as error:
            raise UsageError(f"cannot run '{words[0]}': {error.strerror}") from None
        return Ending(finished.status, encode(finished.stderr).decode(errors="replace"))


@contextmanager
def scratch_folder() -> Iterator[str]:
    """A temporary folder that is removed even if we are killed.

    A shell waits for its standard input to close, which our exit does, and then removes it.
    """
    with tempfile.TemporaryDirectory(prefix="nestpass-") as folder, ExitStack() as stack:
        if os.name == "posix":
            command = ["/bin/sh", "-c", 'read line || command -p rm -rf -- "$0"', folder]
            remover = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
            stack.callback(remover.communicate, b"\n")
        yield folder


class Check:
    """The user's command that judges a file of IR, which it gets on standard input and by path.

    A plain command gets the path as its last argument. One with shell syntax gets it as `$1`.
    """

    def __init__(self, flag: str, command: str) -> None:
        self._flag = flag
        try:
            self._words = shlex.split(command)
        except ValueError as error:
            raise UsageError(f"--{flag}: {str(error).lower()}") from None
        if not self._words:
            raise UsageError(f"--{flag} needs a command")
        # All that is left of quoted text is whether the shell would expand something in it.
        bare = re.sub(
            r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""",
            lambda quoted: "$" if quoted[0][0] == '"' and "$" in quoted[0] else "_",
            command,
        )
        self._needs_shell = "$" in bare or "`" in bare or bool(_SHELL_SYNTAX.search(bare))
        if self._needs_shell:
            self._words = ["sh", "-c", command, "sh"]

    def run(self, programs: Programs, path: str, input: str, timeout: float | None) -> Ending:
        """Judge the file at `path`, which the passes made of the one at `input`."""
        ending = programs.run([*self._words, path], timeout, path, {"NESTPASS_INPUT": input})
        if self._needs_shell and ending.status in _CANNOT_RUN and "sh: " in ending.printed:
            raise UsageError(f"--{self._flag}: {ending.printed.strip()}")
        return ending

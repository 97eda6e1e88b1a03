"""Running other programs, so that none outlives us, however we end."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import IO, NamedTuple

_HAS_MEMORY_FILES = hasattr(os, "memfd_create")


class Finished(NamedTuple):
    """How a program ended: its exit status, minus a signal's number, or `None` if out of time."""

    status: int | None
    stdout: str
    stderr: str


class Running:
    """The programs that one piece of work has started, so that any thread can end them."""

    def __init__(self) -> None:
        self.groups: set[int] = set()
        self.is_stopped = False

    def stop(self) -> None:
        """Whoever waits for one of them, or starts another, gets `KeyboardInterrupt`."""
        self.is_stopped = True
        for group in self.groups.copy():
            _kill(group)


def encode(text: str | bytes) -> bytes:
    return text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text


def decode(data: str | bytes) -> str:
    return data if isinstance(data, str) else data.decode("utf-8", "surrogateescape")


def run_program(
    command: Sequence[str],
    input: str | bytes = b"",
    timeout: float | None = None,
    environment: Mapping[str, str] | None = None,
    running: Running | None = None,
    stdout: str = "kept",
) -> Finished:
    """Run a command. Its `stdout` is "kept", "merged" into standard error, or "ours"."""
    running = running or Running()
    with ExitStack() as stack:
        # Files, not pipes: the program never waits for a busy thread of ours to serve it.
        source, printed, said = (stack.enter_context(scratch_file()) for _ in range(3))
        source.write(encode(input))
        source.seek(0)
        lifeline = os.pipe()
        for end in lifeline:
            stack.callback(os.close, end)
        # A group of its own, as the command may be a script that starts the real program.
        process = subprocess.Popen(
            command,
            stdin=source,
            stdout={"kept": printed, "merged": said, "ours": None}[stdout],
            stderr=said,
            env=environment,
            pass_fds=lifeline[:1] if os.name == "posix" else (),
            start_new_session=True,
        )
        try:
            running.groups.add(process.pid)
            _tie(process.pid, lifeline[0])
            status = None if running.is_stopped else process.wait(timeout)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            running.groups.discard(process.pid)
            _kill(process.pid)
            process.wait()
        if running.is_stopped:
            raise KeyboardInterrupt
        printed.seek(0)
        said.seek(0)
        return Finished(status, decode(printed.read()), decode(said.read()))


def _tie(group: int, lifeline: int) -> None:
    """Have Linux kill the group when the pipe's other end closes, as it does if we are killed."""
    if _HAS_MEMORY_FILES:
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -group)
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _kill(group: int) -> None:
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL) if os.name == "posix" else os.kill(group, signal.SIGTERM)


def scratch_file() -> IO[bytes]:
    """A file that other programs can open by `path_of`. On Linux it has no name to leave behind."""
    if _HAS_MEMORY_FILES:
        return open(os.memfd_create("nestpass"), "w+b")
    from tempfile import NamedTemporaryFile

    return NamedTemporaryFile(prefix="nestpass-")


def path_of(file: IO[bytes]) -> str:
    return f"/proc/{os.getpid()}/fd/{file.fileno()}" if _HAS_MEMORY_FILES else file.name


def describe_end(finished: Finished, timeout: float | None) -> str:
    """What went wrong with a tool, as the verb of a sentence."""
    status = finished.status
    if status is None:
        return f"timed out after {timeout:g} s"
    if status == -signal.SIGKILL:
        return "was killed by SIGKILL (is memory short?)"
    if -status in set(signal.Signals):
        return f"crashed with {signal.Signals(-status).name}"
    return f"exited with status {status}" if status else "printed something that is not IR"

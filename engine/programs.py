"""Running other programs, so that none outlives us, however we end."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, NamedTuple

_CAN_OPEN_BY_NUMBER = os.path.isdir("/proc/self/fd")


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


# These two repeat `ir/utf8.py`, as importing `ir` would cost a command that is only handed to a
# tool more than all else that it does.
def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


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
        source.write(encode(input) if isinstance(input, str) else input)
        source.seek(0)
        group = stack.enter_context(_guarded_group()) if os.name == "posix" else None
        process = subprocess.Popen(
            command,
            stdin=source,
            stdout={"kept": printed, "merged": said, "ours": None}[stdout],
            stderr=said,
            env=environment,
            process_group=group,
        )
        group = group or process.pid
        try:
            running.groups.add(group)
            status = None if running.is_stopped else process.wait(timeout)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            running.groups.discard(group)
            _kill(group)
            process.wait()
        if running.is_stopped:
            raise KeyboardInterrupt
        printed.seek(0)
        said.seek(0)
        return Finished(status, decode(printed.read()), decode(said.read()))


@contextmanager
def _guarded_group() -> Iterator[int]:
    """A new process group, as a command may be a script that starts the real program.

    Its first member kills it once its input ends, as that does even if we are killed.
    """
    command = ["/bin/sh", "-c", "read line; kill -9 0"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as guard:
        yield guard.pid


def _kill(group: int) -> None:
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL) if os.name == "posix" else os.kill(group, signal.SIGTERM)


def scratch_file() -> IO[bytes]:
    """A file that other programs can open by `path_of`. On Linux it has no name to leave behind."""
    if _CAN_OPEN_BY_NUMBER and hasattr(os, "memfd_create"):
        return open(os.memfd_create("nestpass"), "w+b")
    from tempfile import NamedTemporaryFile, TemporaryFile

    return TemporaryFile() if _CAN_OPEN_BY_NUMBER else NamedTemporaryFile(prefix="nestpass-")


def path_of(file: IO[bytes]) -> str:
    return f"/proc/{os.getpid()}/fd/{file.fileno()}" if _CAN_OPEN_BY_NUMBER else file.name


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

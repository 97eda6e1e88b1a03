"""Running a program so that it cannot outlive us, however we end."""

from __future__ import annotations

import fcntl
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from threading import Event
from typing import IO, NamedTuple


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
        self.has_started = Event()

    def stop(self) -> None:
        """Whoever waits for one of them, or starts another, gets `KeyboardInterrupt`."""
        self.is_stopped = True
        for group in self.groups.copy():
            _kill(group)

    def __reduce__(self) -> tuple[object, ...]:
        return Running, ()


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def run_program(
    command: Sequence[str],
    text: str = "",
    timeout: float | None = None,
    environment: Mapping[str, str] | None = None,
    running: Running | None = None,
) -> Finished:
    """Run a command on `text`."""
    with ExitStack() as stack:
        # Files, not pipes: the program never waits for a busy thread of ours to serve it.
        stdin, stdout, stderr = (stack.enter_context(_scratch_file()) for _ in range(3))
        stdin.write(encode(text))
        stdin.seek(0)
        lifeline = os.pipe()
        for end in lifeline:
            stack.callback(os.close, end)
        # A group of its own, as the command may be a script that starts the real program.
        process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            env=environment,
            pass_fds=lifeline[:1],
            process_group=0,
        )
        status = _wait(process, lifeline[0], timeout, running or Running())
        stdout.seek(0)
        stderr.seek(0)
        return Finished(status, decode(stdout.read()), decode(stderr.read()))


def _kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def _wait(
    process: subprocess.Popen[bytes], lifeline: int, timeout: float | None, running: Running
) -> int | None:
    try:
        running.groups.add(process.pid)
        if hasattr(fcntl, "F_SETSIG"):
            # Linux kills the group when the pipe's other end closes, as it does if we are killed.
            fcntl.fcntl(lifeline, fcntl.F_SETOWN, -process.pid)
            fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        running.has_started.set()
        status = None if running.is_stopped else process.wait(timeout)
        if running.is_stopped:
            raise KeyboardInterrupt
        return status
    except subprocess.TimeoutExpired:
        return None
    finally:
        running.groups.discard(process.pid)
        if process.returncode is None:
            _kill(process.pid)
            process.wait()


def _scratch_file() -> IO[bytes]:
    """A file with no name, so that none is ever left behind."""
    if hasattr(os, "memfd_create"):
        return open(os.memfd_create("nestpass"), "w+b")
    from tempfile import TemporaryFile

    return TemporaryFile()


def describe_end(finished: Finished, timeout: float | None) -> str:
    """What went wrong, as the verb of a sentence."""
    status = finished.status
    if status is None:
        return f"timed out after {timeout:g} s"
    if status == -signal.SIGKILL:
        return "was killed by SIGKILL (is memory short?)"
    if -status in set(signal.Signals):
        return f"crashed with {signal.Signals(-status).name}"
    return f"exited with status {status}" if status else "printed something that is not IR"

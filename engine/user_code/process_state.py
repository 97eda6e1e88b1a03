"""The state of the process that any pass may read, such as variables and the directory."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from threading import Lock, get_ident
from typing import Any, NamedTuple

from ...instrument.warning_relay import RELAY
from .log_records import Levels, adopt_levels, levels

# Read directly, as going through `os.environ` decodes each variable, and is recorded as a read.
_VARIABLES: dict[Any, Any] = vars(os.environ)["_data"]
_directory = getattr(os.getcwd, "__wrapped__", os.getcwd)

_LOCK = Lock()
_HOLDERS: set[int] = set()  # the threads that have applied a coordinator's settings
_EARLIER: list[Settings] = []  # what they have replaced, oldest first


def _working_directory() -> str:
    try:
        return _directory()
    except FileNotFoundError:
        return ""


class ProcessState:
    """As it is when this is made."""

    def __init__(self) -> None:
        self._variables = _VARIABLES.copy()
        self._directory = _working_directory()

    def change(self) -> str:
        """In words, something that has changed since."""
        if self._variables != _VARIABLES:
            name, _ = min(self._variables.items() ^ _VARIABLES.items())
            return f"the environment variable {os.fsdecode(name)}"
        return "" if self._directory == _working_directory() else "the working directory"


class Settings(NamedTuple):
    """The coordinator's state, for a worker. A variable that is not set is `None`."""

    variables: dict[str, str | None]
    is_complete: bool
    directory: str
    filters: list[Any]
    limits: tuple[int, int]
    """On the depth of recursion, and on the digits of an integer as text."""
    path: list[str]
    log_levels: Levels | None

    @staticmethod
    def here(only: Collection[str] | None) -> Settings:
        """With `only`, no other variables are given away."""
        known = {os.fsdecode(name): os.fsdecode(value) for name, value in _VARIABLES.items()}
        variables = {name: known.get(name) for name in (known if only is None else only)}
        limits = (sys.getrecursionlimit(), sys.get_int_max_str_digits())
        rest = (_working_directory(), RELAY.portable_filters(), limits, sys.path.copy())
        return Settings(variables, only is None, *rest, levels())

    def apply(self) -> None:
        extra = [os.fsdecode(name) for name in _VARIABLES] if self.is_complete else []
        for name, value in (dict.fromkeys(extra) | self.variables).items():
            if value is None:
                os.environ.pop(name, None)
            elif os.environ.get(name) != value:
                os.environ[name] = value
        with suppress(OSError):  # another machine need not have the directory
            os.chdir(self.directory)
        RELAY.adopt_filters(self.filters)
        sys.setrecursionlimit(self.limits[0])
        sys.set_int_max_str_digits(self.limits[1])
        if self.log_levels is not None:
            adopt_levels(self.log_levels)
        if self.is_complete:  # another machine has folders of its own
            sys.path[:] = self.path

    @contextmanager
    def applied(self) -> Iterator[None]:
        """For a process that is not ours, and that goes on to other work.

        Its threads share these settings, so only the last one to finish puts the old ones back.
        """
        from .inputs import having_only

        with _LOCK:
            own = Settings.here(None if self.is_complete else self.variables)
            if not _EARLIER or own != _EARLIER[-1]:
                _EARLIER.append(own)
            _HOLDERS.add(get_ident())
            self.apply()
        try:
            with having_only(set(self.variables)):
                yield
        finally:
            with _LOCK:
                _HOLDERS.remove(get_ident())
                while _EARLIER and not _HOLDERS:
                    _EARLIER.pop().apply()

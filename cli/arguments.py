"""Reading a command line in LLVM's manner: one dash or two, and a flag for each pass."""

# Annotations are evaluated here: a `NamedTuple` would compile postponed ones, slowing start-up.

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

if TYPE_CHECKING:
    from ..engine import NativeTool

T = TypeVar("T")


class UsageError(Exception):
    """The command line or a file is wrong. The message is one line for the user."""


class UnknownFlagError(UsageError):
    """It names a flag or a pass that we lack, and that a native tool might have."""


class Flag(NamedTuple):
    """One flag. Its `kind` is `bool`, `int`, `float`, `str`, or `list` to take it many times."""

    name: str
    kind: type
    help: str
    default: Any = None
    short: str = ""
    choices: tuple[str, ...] = ()
    unit: str = "N"
    """What the help calls its value, if that is a number."""
    implied: str | None = None
    """The value that the flag has when it stands alone or has an empty one. It
    then takes others only after `=`."""


class Arguments:
    """The values of flags by name, the input files, and the other flags, which name passes."""

    def __init__(self, flags: Sequence[Flag], words: Sequence[str]) -> None:
        self.tool: NativeTool | None = None
        self._flags = flags
        self._words = words
        self.read(lambda name: False)

    def read(self, takes_value: Callable[[str], bool]) -> None:
        """Read the words, given which of the other flags take the next word as their value."""
        self._values: dict[str, Any] = {
            each.name: [] if each.kind is list else each.default for each in self._flags
        }
        self.given: list[tuple[Flag, str]] = []
        self.inputs: list[str] = []
        self.passes: list[tuple[str, str]] = []
        known = {name: each for each in self._flags for name in (each.name, each.short) if name}
        pending, files = list(reversed(self._words)), 0
        while pending:
            word = pending.pop()
            if word == "--":
                self.inputs += reversed(pending)
                break
            if word.startswith("@") and os.path.exists(word[1:]):
                if (files := files + 1) > _MOST_RESPONSE_FILES:
                    raise UsageError(f"the response file '{word[1:]}' includes itself")
                pending += reversed(_words_in(word[1:]))
                continue
            if word == "-" or not word.startswith("-"):
                self.inputs.append(word)
                continue
            name, equals, value = word.removeprefix("-").removeprefix("-").partition("=")
            if name[:1] == "j" and name[1:].isdigit():
                name, equals, value = "j", "=", name[1:]
            if word.startswith("-I") and name != "I" and "I" in known:
                name, equals, value = "I", "=", word[2:]
            flag = known.get(name)
            needs_value = flag.kind is not bool and not flag.implied if flag else takes_value(name)
            if needs_value and not equals:
                if not pending:
                    raise UsageError(f"--{flag.name if flag else name} needs a value")
                value = pending.pop()
            if flag is None:
                self.passes.append((name, value))
            else:
                self.given.append((flag, value))
                self._set(flag, value or flag.implied or "")

    def _set(self, flag: Flag, text: str) -> None:
        if flag.choices and text not in flag.choices:
            raise UsageError(f"--{flag.name} takes one of {', '.join(flag.choices)}, not '{text}'")
        if flag.kind is list:
            self._values[flag.name].append(text)
            return
        try:
            self._values[flag.name] = (
                _BOOLEANS[text.lower()] if flag.kind is bool else flag.kind(text)
            )
        except (KeyError, ValueError):
            wanted = "true or false" if flag.kind is bool else "a number"
            raise UsageError(f"--{flag.name} takes {wanted}, not '{text}'") from None

    def __getitem__(self, name: str) -> Any:
        return self._values[name]


def _words_in(path: str) -> list[str]:
    """Those of a response file, with the quotes and backslashes of a shell."""
    import shlex

    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return shlex.split(file.read())
    except (OSError, ValueError) as error:
        problem = getattr(error, "strerror", str(error).lower())
        raise UsageError(f"cannot read the response file '{path}': {problem}") from None


_MOST_RESPONSE_FILES = 1000
_BOOLEANS = {"": True, "1": True, "true": True, "0": False, "false": False}


def checked(flag: str, make: Callable[..., T], *values: object) -> T:
    """Make something of a flag's values, and blame the flag for a `ValueError`."""
    try:
        return make(*values)
    except ValueError as error:
        raise UsageError(f"--{flag}: {error}") from None


def describe_flags(flags: Sequence[Flag]) -> str:
    rows = []
    for flag in flags:
        value = "|".join(flag.choices) or (flag.unit if flag.kind in (int, float) else "VALUE")
        value = "" if flag.kind is bool else f"={value}" if flag.implied is None else f"[={value}]"
        names = (f"-{flag.short}, " if flag.short else "") + f"--{flag.name}{value}"
        rows.append(f"  {names}\n      {flag.help}")
    return "\n".join(rows)


def tool_name(arguments: Arguments) -> str:
    given: str | None = arguments["native"]
    return os.environ.get("NESTPASS_NATIVE", "") if given is None else given

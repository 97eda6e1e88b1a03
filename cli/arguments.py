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
    """The value that the flag has when it stands alone. It then takes others only after `=`."""


class Arguments:
    """The values of flags by name, the input files, and the other flags, which name passes."""

    def __init__(self, flags: Sequence[Flag], words: Sequence[str]) -> None:
        self._values: dict[str, Any] = {
            each.name: [] if each.kind is list else each.default for each in flags
        }
        self.inputs: list[str] = []
        self.passes: list[tuple[str, str]] = []
        self.tool: NativeTool | None = None
        known = {name: each for each in flags for name in (each.name, each.short) if name}
        pending = list(reversed(words))
        while pending:
            word = pending.pop()
            if word == "--":
                self.inputs += reversed(pending)
                break
            if word == "-" or not word.startswith("-"):
                self.inputs.append(word)
                continue
            name, equals, value = word.removeprefix("-").removeprefix("-").partition("=")
            if name[:1] == "j" and name[1:].isdigit():
                name, equals, value = "j", "=", name[1:]
            if word.startswith("-I") and name != "I" and "I" in known:
                name, equals, value = "I", "=", word[2:]
            flag = known.get(name)
            if flag is None:
                self.passes.append((name, value))
                continue
            if not equals and flag.kind is not bool:
                if flag.implied is None and not pending:
                    raise UsageError(f"--{flag.name} needs a value")
                value = pending.pop() if flag.implied is None else flag.implied
            self._set(flag, value)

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

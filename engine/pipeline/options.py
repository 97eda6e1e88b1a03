"""Typed options of passes and registered pipelines."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin

from ..errors import suggest
from .option_text import TextError, quote, split, unbrace, unquote

T = TypeVar("T")

_BOOLEANS = {"": True, "1": True, "true": True, "0": False, "false": False}


class OptionValue:
    """The base of classes, such as pipelines, that read themselves from an option's text."""

    @classmethod
    def _from_option(cls, text: str, start: int, end: int) -> OptionValue:
        raise NotImplementedError


class Described:
    """What `option` returns until its class is built."""

    def __init__(self, default: object, help: str, name: str) -> None:
        self.default = default
        self.help = help
        self.name = name


def option(default: T, *, help: str = "", name: str = "") -> T:
    """Give an option help text, or another `name` in pipeline text: `n: int = option(4, ...)`."""
    return cast(T, Described(default, help, name))


class Option:
    """One option. Its type is bool, int, float, str, an enum or `Literal`, a pipeline, or a list.

    Raises `TypeError` for any other. `None` means unset.
    """

    def __init__(self, field: str, annotation: Any, default: Any) -> None:
        described = default if isinstance(default, Described) else Described(default, "", "")
        self.field = field
        self.annotation = annotation
        self.name = described.name or field.replace("_", "-")
        self.help = described.help
        self.default: Any = described.default
        if get_origin(annotation) in (Union, UnionType):
            kinds = [each for each in get_args(annotation) if each is not NoneType]
            annotation = kinds[0] if len(kinds) == 1 else annotation
        self.is_list = get_origin(annotation) is list
        self.kind: Any = get_args(annotation)[0] if self.is_list else annotation
        self.choices: dict[str, Any] = {}
        if get_origin(self.kind) is Literal:
            self.choices = {str(each): each for each in get_args(self.kind)}
        elif not isinstance(self.kind, type) or get_origin(self.kind) is not None:
            raise TypeError(f"option '{field}' cannot have type {annotation}")
        elif issubclass(self.kind, Enum):
            self.choices = {_enum_text(each): each for each in self.kind}
        elif self.kind not in (bool, int, float, str) and not issubclass(self.kind, OptionValue):
            raise TypeError(f"option '{field}' cannot have type {annotation}")

    @property
    def type_text(self) -> str:
        names = {bool: "bool", int: "int", float: "float", str: "string"}
        text = "|".join(self.choices) or names.get(self.kind, "pipeline")
        return f"<{text}>{',...' if self.is_list else ''}"

    def check(self, value: Any) -> Any:
        """Return a value given in Python, lists copied, or raise `TypeError`."""
        if value is None:
            return None
        if self.is_list and isinstance(value, (list, tuple)):
            return [self._check_one(each) for each in value]
        if self.is_list:
            raise TypeError(f"option '{self.field}' takes a list, not {value!r}")
        return self._check_one(value)

    def _check_one(self, value: Any) -> Any:
        if self.choices:
            if value in self.choices.values():
                return value
        elif self.kind is float and type(value) is int:
            return float(value)
        elif isinstance(value, self.kind) and isinstance(value, bool) == (self.kind is bool):
            return value
        raise TypeError(f"option '{self.field}' takes {self.type_text}, not {value!r}")

    def read(self, text: str, start: int, end: int) -> Any:
        if not self.is_list:
            return self._read_one(text, start, end)
        start, end = unbrace(text, start, end)
        spans = split(text, start, end, ",", "{([") if start < end else []
        return [self._read_one(text, *span) for span in spans]

    def _read_one(self, text: str, start: int, end: int) -> Any:
        if not self.choices and issubclass(self.kind, OptionValue):
            start, end = unbrace(text, start, end)
            is_quoted = start < end and text[start] in "\"'"
            return self.kind._from_option(text, start + is_quoted, end - is_quoted)
        word = unquote(text, start, end)
        try:
            if self.choices:
                return self.choices[word]
            if self.kind is bool:
                return _BOOLEANS[word.lower()]
            return int(word, 16) if self.kind is int and "0x" in word else self.kind(word)
        except (KeyError, ValueError):
            problem = f"option '{self.name}' takes {self.type_text}, not '{word}'"
            raise TextError(problem + suggest(word, self.choices), start) from None

    def write(self, value: Any, as_mlir: bool = False) -> str:
        """`name=value`, or nothing if unset. `as_mlir` leaves commas in list items unquoted."""
        if value is None or (self.is_list and not value and self.default == value):
            return ""
        if not self.is_list:
            return f"{self.name}={self._write_one(value, False)}"
        items = [self._write_one(each, not as_mlir or each == "") for each in value]
        return f"{self.name}={{{','.join(items)}}}"

    def _write_one(self, value: Any, in_list: bool) -> str:
        if isinstance(value, bool) and not self.choices:
            return "true" if value else "false"
        if isinstance(value, OptionValue):
            return str(value)
        return quote(_enum_text(value) if isinstance(value, Enum) else str(value), in_list)


def _enum_text(member: Enum) -> str:
    return member.value if isinstance(member.value, str) else member.name.lower().replace("_", "-")


def read_options(
    options: Mapping[str, Option], owner: str, text: str, start: int, end: int
) -> dict[str, Any]:
    """Read `a=1 b=x,y` into values by field. A list given twice is extended."""
    by_name = {each.name: each for each in options.values()}
    values: dict[str, Any] = {}
    for first, last in split(text, start, end, " \t\n\r", "{"):
        if first == last:
            continue
        name = text[first:last].partition("=")[0]
        if name not in by_name:
            hint = suggest(name, by_name) or f"; it has {', '.join(sorted(by_name)) or 'none'}"
            raise TextError(f"no such option {name} in '{owner}'{hint}", first)
        each = by_name[name]
        value = each.read(text, min(first + len(name) + 1, last), last)
        values[each.field] = values.get(each.field, []) + value if each.is_list else value
    return values

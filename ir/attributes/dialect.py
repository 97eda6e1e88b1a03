"""Attributes and types of dialects, kept as their text around the attributes that they mention.

One that is declared with parameters has a single text for each value, and answers for them by name.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Final, cast

from ..limits import MAX_NESTING
from ..regex import regex
from ..utf8 import decode, encode
from .base import Attribute, Speller, Type, TypedAttr, unique, word_end
from .builtin import SymbolRefAttr
from .types import NONE

if TYPE_CHECKING:
    from ..declare.parametric import Parametric

Parts = tuple[str | Attribute, ...]

# LLVM's metadata forms large shared graphs, so it prints through aliases, named as in MLIR.
_LLVM_METADATA: Final = ("di_", "tbaa_", "loop_", "alias_scope", "access_group", "mmra_")
_LLVM_IN_PLACE: Final = (
    "di_expression",
    "di_subrange",
    "di_generic_subrange",
    "di_annotation",
    "tbaa_member",
)

_STRING: Final = r'"(?:[^"\\]|\\.)*"'
_SYMBOL_NAME: Final = rf"@(?:{_STRING}|[A-Za-z_][A-Za-z0-9_$.]*)"
_SYMBOL: Final = regex(_SYMBOL_NAME)
_STRING_OR_REFERENCE: Final = regex(rf"{_STRING}|({_SYMBOL_NAME}(?:\s*::\s*{_SYMBOL_NAME})*)")

DECLARERS: Final[list[Callable[[str, str], Parametric | None]]] = []
"""Each finds a declaration by its dialect, and its mnemonic with the sigil."""


def is_llvm_metadata(mnemonic: str) -> bool:
    """Whether `#llvm.mnemonic` prints through an alias."""
    return mnemonic.startswith(_LLVM_METADATA) and mnemonic not in _LLVM_IN_PLACE


def levels_between(parts: tuple[object, ...]) -> list[int]:
    """For each part that is no text, how many attributes written in place lie around it.

    MLIR counts those when it orders aliases by depth. The list is empty if there are none.
    """
    openings = 0
    for index in range(len(parts) - 1):
        piece = parts[index]
        openings += piece.count("<") if isinstance(piece, str) else 0
    levels: list[int] = []
    level = -1
    for each in parts if openings > 1 else ():
        if isinstance(each, str):
            code = re.sub(r'"(?:[^"\\]|\\.)*"|->', "", each) if '"' in each or "-" in each else each
            level += code.count("<") - code.count(">")
        else:
            levels.append(max(level, 0))
    return levels


def _deepen(holder: Attribute, parts: Parts) -> None:
    levels = levels_between(parts) if holder._alias_depth else []
    if any(levels):
        for index, part in enumerate([each for each in parts if not isinstance(each, str)]):
            if part._alias_depth:
                depth = part._alias_depth + levels[index] + 1
                holder._alias_depth = max(holder._alias_depth, depth)


def symbols_in_text(parts: Parts) -> list[SymbolRefAttr]:
    """The references such as `@a::@b` in the parts that are text, outside string literals."""
    found: list[SymbolRefAttr] = []
    for part in parts:
        if isinstance(part, str) and "@" in part:
            for reference in filter(None, _STRING_OR_REFERENCE.findall(part)):
                names = [_unquoted(each[1:]) for each in _SYMBOL.findall(reference)]
                found.append(SymbolRefAttr.get(*names))
    return found


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    data = re.sub(rb"\\([0-9A-Fa-f]{2}|.)", _unescaped, encode(name[1:-1]))
    return decode(data)


def _unescaped(match: re.Match[bytes]) -> bytes:
    code = match[1]
    return bytes([int(code, 16)]) if len(code) == 2 else {b"n": b"\n", b"t": b"\t"}.get(code, code)


def _mnemonic(parts: Parts) -> str:
    text = parts[0] if parts else ""
    if not isinstance(text, str) or not text[:1].isalpha():
        return ""
    word = text[: word_end(text, 0, len(text))]
    return word.partition("$")[0] if "$" in word else word


def _spell(sigil: str, dialect: str, parts: Parts, speller: Speller) -> str:
    body = "".join([each if isinstance(each, str) else speller.spell(each) for each in parts])
    mnemonic = _mnemonic(parts)
    rest = body[len(mnemonic) :]
    if mnemonic and (not rest or (rest[0] == "<" and rest[-1] == ">")):
        return f"{sigil}{dialect}.{body}"
    return f"{sigil}{dialect}<{body}>"


def declaration_of(name: str) -> Parametric:
    """The declaration of a type or attribute such as `!llvm.ptr`, whose `get` builds one."""
    dialect, _, mnemonic = name[1:].partition(".")
    found = _declaration(name[0], dialect, (mnemonic,))
    if found is None:
        raise ValueError(f"'{name}' is not declared")
    return found


def _declaration(sigil: str, dialect: str, parts: Parts) -> Parametric | None:
    for find in DECLARERS:
        found = find(dialect, sigil + _mnemonic(parts))
        if found is not None:
            return found
    return None


def checked_parts(body: str | Iterable[str | Attribute]) -> Parts:
    parts = (body,) if isinstance(body, str) else tuple(body)
    if any(isinstance(each, str) and "\0" in each for each in parts):
        raise ValueError("a dialect attribute or type cannot hold a NUL character")
    return parts


def _parts(sigil: str, dialect: str, body: str | Iterable[str | Attribute]) -> Parts:
    parts = checked_parts(body)
    declaration = _declaration(sigil, dialect, parts)
    if declaration is None or (len(parts) == 1 and parts[0] in declaration.known):
        return parts
    return declaration.canonical(parts)


def _declared_alias(sigil: str, dialect: str, parts: Parts) -> str:
    declaration = _declaration(sigil, dialect, parts)
    return sigil + declaration.alias if declaration is not None and declaration.alias else ""


def _parameters(sigil: str, dialect: str, parts: Parts, type: Type) -> dict[str, Any]:
    declaration = _declaration(sigil, dialect, parts)
    return {} if declaration is None else declaration.values_of(parts, type)


def snake_case(name: str) -> str:
    """`element_type` for `elementType`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _parameter(holder: DialectAttr | DialectType, name: str) -> Any:
    if not name.startswith("_"):
        values = parameters_of(holder)
        if name in values:
            return values[name]
        for key in values:
            if key.lower().replace("_", "") == name.replace("_", ""):
                return values[key]
    raise AttributeError(f"'{type(holder).__name__}' object has no attribute '{name}'")


class DialectAttr(TypedAttr):
    """`#dialect.mnemonic<...>`. `parts` is what follows the dot: text, and attributes in it."""

    def __init__(self, dialect: str, parts: Parts, type: Type) -> None:
        super().__init__(type)
        self.dialect = dialect
        self.parts = parts
        self._mnemonic = _mnemonic(parts)
        self._values: dict[str, Any] | None = None
        self._is_unread = False

    @staticmethod
    def get(dialect: str, body: str | Iterable[str | Attribute], type: Type = NONE) -> DialectAttr:
        """For example `DialectAttr.get("acme", "mode<fast>")`."""
        return cast(DialectAttr, from_parts("#", dialect, _parts("#", dialect, body), type))

    @property
    def mnemonic(self) -> str:
        return self._mnemonic

    @property
    def parameters(self) -> dict[str, Any]:
        """Its declared parameters by name. Each is also an attribute, in snake case too."""
        return parameters_of(self).copy()

    def __getattr__(self, name: str) -> Any:
        return _parameter(self, name)

    def _measure_more(self) -> None:
        _deepen(self, self.parts)
        self._has_symbol_refs = self._has_symbol_refs or bool(symbols_in_text(self.parts))

    def _alias_name(self) -> str:
        if self.dialect != "llvm":
            return _declared_alias("#", self.dialect, self.parts)
        mnemonic = self.mnemonic
        return "#" + mnemonic if is_llvm_metadata(mnemonic) else ""

    def _spell(self, speller: Speller) -> str:
        text = _spell("#", self.dialect, self.parts, speller)
        return text if self.type is NONE else f"{text} : {speller.spell(self.type)}"


class DialectType(Type):
    """`!dialect.mnemonic<...>`. `parts` is what follows the dot: text, and attributes in it."""

    def __init__(self, dialect: str, parts: Parts) -> None:
        super().__init__()
        self.dialect = dialect
        self.parts = parts
        self._mnemonic = _mnemonic(parts)
        self._values: dict[str, Any] | None = None
        self._is_unread = False

    @staticmethod
    def get(dialect: str, body: str | Iterable[str | Attribute]) -> DialectType:
        """For example `DialectType.get("llvm", "ptr<1>")`."""
        return cast(DialectType, from_parts("!", dialect, _parts("!", dialect, body), NONE))

    @property
    def mnemonic(self) -> str:
        return self._mnemonic

    @property
    def parameters(self) -> dict[str, Any]:
        """Its declared parameters by name. Each is also an attribute, in snake case too."""
        return parameters_of(self).copy()

    def __getattr__(self, name: str) -> Any:
        return _parameter(self, name)

    def _measure_more(self) -> None:
        _deepen(self, self.parts)
        self._has_symbol_refs = self._has_symbol_refs or bool(symbols_in_text(self.parts))

    def _alias_name(self) -> str:
        return "" if self.dialect == "llvm" else _declared_alias("!", self.dialect, self.parts)

    def _spell(self, speller: Speller) -> str:
        return _spell("!", self.dialect, self.parts, speller)


def from_parts(sigil: str, dialect: str, parts: Parts, type: Type) -> DialectAttr | DialectType:
    """The attribute or type with just these parts, whatever is declared."""
    if sigil == "#":
        return cast(DialectAttr, unique((DialectAttr, dialect, parts, type)))
    return cast(DialectType, unique((DialectType, dialect, parts)))


def is_declared_as(name: str, each: object) -> bool:
    """Whether `each` is the type or attribute so named, such as `!llvm.ptr`."""
    if isinstance(each, DialectAttr):
        return name == f"#{each.dialect}.{each._mnemonic}"
    return isinstance(each, DialectType) and name == f"!{each.dialect}.{each._mnemonic}"


def mark_unread(holder: DialectAttr | DialectType) -> None:
    """Note that it is kept as text, because that does not fit its declaration."""
    holder._is_unread = True


def is_unread(each: Attribute) -> bool:
    if isinstance(each, DialectType):
        return each._is_unread
    return isinstance(each, DialectAttr) and each._is_unread


def parameters_of(holder: DialectAttr | DialectType) -> dict[str, Any]:
    """Its parameters, not to be changed. One that came from another process reads its text."""
    values = holder._values
    if values is None:
        if isinstance(holder, DialectAttr):
            values = _parameters("#", holder.dialect, holder.parts, holder.type)
        else:
            values = _parameters("!", holder.dialect, holder.parts, NONE)
        holder._values = values or None  # it may yet be declared
    return values


def set_parameters(holder: DialectAttr | DialectType, values: dict[str, Any]) -> None:
    """Give it the parameters that its text was spelled from. They count towards its depth."""
    depth = _depth_of(values.values()) + 1
    if depth > MAX_NESTING:
        raise ValueError(f"attributes and types may nest at most {MAX_NESTING} deep")
    holder._values, holder._depth = values, max(holder._depth, depth)


def _depth_of(values: Iterable[Any]) -> int:
    depth = 0
    for each in values:
        if isinstance(each, tuple):
            depth = max(depth, _depth_of(each))
        elif isinstance(each, Attribute):
            depth = max(depth, each._depth)
    return depth

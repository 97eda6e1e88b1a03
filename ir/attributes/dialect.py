"""Attributes and types of dialects, kept as their text around the attributes that they mention."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, cast

from .base import Attribute, Speller, Type, TypedAttr, unique, word_end
from .types import NONE

# LLVM's metadata forms large shared graphs, so it prints through aliases, named as in MLIR.
_LLVM_METADATA: Final = ("di_", "tbaa_", "loop_", "alias_scope", "access_group")


def _mnemonic(parts: tuple[str | Attribute, ...]) -> str:
    text = parts[0] if parts else ""
    if not isinstance(text, str) or not text[:1].isalpha():
        return ""
    return text[: word_end(text, 0, len(text))].partition("$")[0]


def _spell(sigil: str, dialect: str, parts: tuple[str | Attribute, ...], speller: Speller) -> str:
    body = "".join([each if isinstance(each, str) else speller.spell(each) for each in parts])
    mnemonic = _mnemonic(parts)
    rest = body[len(mnemonic) :]
    if mnemonic and (not rest or (rest[0] == "<" and rest[-1] == ">")):
        return f"{sigil}{dialect}.{body}"
    return f"{sigil}{dialect}<{body}>"


def _parts(body: str | Iterable[str | Attribute]) -> tuple[str | Attribute, ...]:
    parts = (body,) if isinstance(body, str) else tuple(body)
    if any(isinstance(each, str) and "\0" in each for each in parts):
        raise ValueError("a dialect attribute or type cannot hold a NUL character")
    return parts


class DialectAttr(TypedAttr):
    """`#dialect.mnemonic<...>`. `parts` is what follows the dot: text, and attributes in it."""

    def __init__(self, dialect: str, parts: tuple[str | Attribute, ...], type: Type) -> None:
        super().__init__(type)
        self.dialect = dialect
        self.parts = parts

    @staticmethod
    def get(dialect: str, body: str | Iterable[str | Attribute], type: Type = NONE) -> DialectAttr:
        """For example `DialectAttr.get("acme", "mode<fast>")`."""
        return cast(DialectAttr, unique((DialectAttr, dialect, _parts(body), type)))

    @property
    def mnemonic(self) -> str:
        return _mnemonic(self.parts)

    def _alias_name(self) -> str:
        mnemonic = self.mnemonic if self.dialect == "llvm" else ""
        is_metadata = mnemonic.startswith(_LLVM_METADATA) and mnemonic != "di_expression"
        return "#" + mnemonic if is_metadata else ""

    def _spell(self, speller: Speller) -> str:
        text = _spell("#", self.dialect, self.parts, speller)
        return text if self.type is NONE else f"{text} : {speller.spell(self.type)}"


class DialectType(Type):
    """`!dialect.mnemonic<...>`. `parts` is what follows the dot: text, and attributes in it."""

    def __init__(self, dialect: str, parts: tuple[str | Attribute, ...]) -> None:
        super().__init__()
        self.dialect = dialect
        self.parts = parts

    @staticmethod
    def get(dialect: str, body: str | Iterable[str | Attribute]) -> DialectType:
        """For example `DialectType.get("llvm", "ptr<1>")`."""
        return cast(DialectType, unique((DialectType, dialect, _parts(body))))

    @property
    def mnemonic(self) -> str:
        return _mnemonic(self.parts)

    def _spell(self, speller: Speller) -> str:
        return _spell("!", self.dialect, self.parts, speller)

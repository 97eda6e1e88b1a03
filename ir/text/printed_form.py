"""Telling at a glance that a piece of LLVM's metadata is written as we would print it.

Debug information is most of a large module, and nearly always comes from a printer. Text that
passes this test is kept as it is, by a lazy and an eager parse alike, and its parameters are read
only if something asks. The test sees the names of fields, their order, defaults and spaces; it does
not see whether a keyword is known, or an alias of the right kind.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from ..attributes.base import word_end
from ..attributes.dialect import is_llvm_metadata
from ..core import find_dialect, thread_memo
from ..core.context import Context
from ..declare.dialect import parametric_in
from ..regex import regex
from .scanner import balanced_end, has_at, is_digit, is_letter, name_end, string_end

if TYPE_CHECKING:
    from mypy_extensions import i64

    from ..declare.parametric import Parametric

AS_PRINTED: Final = regex(r'"(?:[ !#-\[\]-~]++|\\(?:\\|[0189A-F][0-9A-F]|22|7F))*+"')
"""A string literal with just the escapes that printing gives it."""

_INLINE: Final = "#llvm."


class _Field:
    def __init__(self, label: str, is_number: bool, is_optional: bool, default: str) -> None:
        self.label = label
        self.is_number = is_number
        self.is_optional = is_optional
        self._default = default

    def is_default(self, text: str, start: int, end: int) -> bool:
        return end - start == len(self._default) and has_at(text, start, self._default)


class PrintedForm:
    """The form of one kind of metadata. Without a declaration, any text is its own form."""

    def __init__(self, declaration: Parametric | None) -> None:
        self._is_free = declaration is None
        self._is_file = declaration is not None and declaration.mnemonic == "di_file"
        self._fields: list[_Field] = []
        for name, kind in ({} if declaration is None else declaration.kinds()).items():
            default = "false" if kind.default is False else str(kind.default or 0)
            self._fields.append(_Field(f"{name} = ", kind.accepts(7), kind.is_optional, default))

    def matches(self, text: str, start: int, end: int) -> bool:
        """Whether `text[start:end]`, which follows the mnemonic, has this form."""
        if self._is_free or start == end:
            return self._is_free or not self._fields
        if ord(text[start]) != 60 or ord(text[end - 1]) != 62:  # < >
            return False
        if self._is_file:
            middle = _string_end(text, start + 1, end)
            return has_at(text, middle, " in ") and _string_end(text, middle + 4, end) == end - 1
        at, last = start + 1, end - 1
        for field in self._fields:
            if at < last and has_at(text, at, field.label):
                value = at + len(field.label)
                at = _value_end(text, value, last, field.is_number)
                if at < 0 or field.is_default(text, value, at):
                    return False
                if at < last:
                    if at + 2 >= last or not has_at(text, at, ", "):
                        return False
                    at += 2
            elif not field.is_optional:
                return False
        return at == last and last > start + 1


def printed_form(context: Context, mnemonic: str) -> PrintedForm | None:
    """That of `#llvm.mnemonic`, if it is metadata whose text this context may keep."""
    forms: dict[str, PrintedForm | None] = thread_memo(context, "printed forms")
    if mnemonic not in forms:
        dialect = find_dialect(context, "llvm") if is_llvm_metadata(mnemonic) else None
        declaration = None if dialect is None else parametric_in(dialect, "#" + mnemonic)
        if declaration is None:
            is_kept = dialect is not None and dialect.is_open
        else:
            is_kept = not declaration.is_opaque and declaration.verify is None
        forms[mnemonic] = PrintedForm(declaration) if is_kept else None
    return forms[mnemonic]


def _string_end(text: str, start: int, end: int) -> int:
    close = string_end(text, start, end) if start < end and ord(text[start]) == 34 else -1
    stop: i64 = close
    for index in range(start, stop):
        char: i64 = ord(text[index])
        if char == 92 or char < 32 or char > 126:  # \
            return close if AS_PRINTED.fullmatch(text, start, close) else -1
    return close


def _value_end(text: str, start: int, end: int, is_number: bool) -> int:
    """Where the value of a field ends; -1 if it takes a parse."""
    char = ord(text[start])
    if is_digit(char):
        stop = name_end(text, start, end)
        if char == 48 and stop > start + 1:  # 0
            return -1
        if is_number:
            return stop
        return word_end(text, stop + 3, end) if has_at(text, stop, " : ") else -1
    if is_number:
        return -1
    if char == 34:  # "
        return _string_end(text, start, end)
    if char == 35:  # #
        stop = _reference_end(text, start, end)
        while has_at(text, stop, ", #"):
            stop = _reference_end(text, stop + 2, end)
        return stop
    if is_letter(char):
        stop = word_end(text, start, end)
        if has_at(text, start, "distinct["):
            stop = name_end(text, stop + 1, end)
            return stop + 3 if has_at(text, stop, "]<>") else -1
        return stop
    is_in_place = char == 123 or has_at(text, start, "<>") or has_at(text, start, "<[")  # {
    return _bracket_end(text, start, end) if is_in_place else -1


def _reference_end(text: str, start: int, end: int) -> int:
    """The end of an alias, or of an attribute that never has one."""
    stop = name_end(text, start + 1, end)
    if not has_at(text, start, _INLINE):
        return stop
    if is_llvm_metadata(text[start + len(_INLINE) : stop]) or ord(text[stop]) != 60:  # <
        return -1
    return _bracket_end(text, stop, end)


def _bracket_end(text: str, start: int, end: int) -> int:
    stop = balanced_end(text, start, end)
    return -1 if stop < 0 or text.find(_INLINE, start, stop) >= 0 else stop

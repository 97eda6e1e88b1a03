"""Tokens, positions and errors: the lowest layer of the parser."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Final, NoReturn, TypeVar

from ..attributes.base import word_end
from ..attributes.builtin import read_integer
from ..attributes.locations import Location, located
from ..blobs import Blob
from ..core.context import Context
from ..diagnostics import Diagnostic, quote_from, shorten
from ..errors import ParseError
from ..limits import MAX_NESTING
from ..regex import regex
from .source import Source, as_text

if TYPE_CHECKING:
    from mypy_extensions import i64

T = TypeVar("T")

END: Final = -1
_FEW_LINES: Final = 500  # characters
_MOST_COPIED: Final = 100_000

_NUMBER: Final = regex(r"0x[0-9a-fA-F]+|[0-9]+(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?)?")
_STRING: Final = regex(r'"(?:[^"\\\n\v\f]++|\\["\\nt]|\\[0-9a-fA-F]{2})*+')
_TOKEN_START: Final = regex(r'[\w!"#%(-.:-@[\]^{|}]', re.ASCII)
_ESCAPE: Final = regex(r'\\(["\\nt]|..)')
_ESCAPED: Final = {'"': '"', "\\": "\\", "n": "\n", "t": "\t"}


def is_letter(char: int) -> bool:
    return 97 <= char <= 122 or 65 <= char <= 90 or char == 95


def is_digit(char: int) -> bool:
    return 48 <= char <= 57


def name_end(text: str, start: int, end: int) -> int:
    """Where the name after a `%`, `^`, `#` or `!` ends: all digits, or an identifier."""
    position: i64 = start
    stop: i64 = end
    is_number = position < stop and 48 <= ord(text[position]) <= 57
    while position < stop:
        char: i64 = ord(text[position])
        if char < 48 or char > 57:
            if is_number:
                break
            if not (97 <= char <= 122 or 65 <= char <= 90):
                if char != 95 and char != 36 and char != 46 and char != 45:  # _ $ . -
                    break
        position += 1
    return position


def has_at(text: str, start: int, expected: str) -> bool:
    """As `text.startswith(expected, start)`, which is slower once compiled."""
    first: i64 = start
    size: i64 = len(expected)
    if first < 0 or first + size > len(text):
        return False
    index: i64 = 0
    while index < size and ord(text[first + index]) == ord(expected[index]):
        index += 1
    return index == size


def string_end(text: str, start: int, end: int) -> int:
    """The position after the string that opens at `start`, or -1."""
    while True:
        start = text.find('"', start + 1, end)
        if start < 0:
            return -1
        before = start - 1
        while ord(text[before]) == 92:  # \
            before -= 1
        if (start - before) & 1:
            return start + 1


def comment_end(text: str, start: int, end: int) -> int:
    """Where the comment at `start` ends: at a line feed, or at a carriage return."""
    for ending in "\n\r":
        found = text.find(ending, start, end)
        end = end if found < 0 else found
    return end


def balanced_end(text: str, start: int, end: int) -> int:
    """The position after the bracket that closes the one at `start`, or -1."""
    closers: list[int] = []
    position: i64 = start
    stop: i64 = end
    while position < stop:
        char: i64 = ord(text[position])
        position += 1
        if 97 <= char <= 122 or char == 32:
            continue
        if char == 60 or char == 91 or char == 123:  # < [ {
            closers.append(char + 2)
        elif char == 40:  # (
            closers.append(41)
        elif char == 62 or char == 93 or char == 125 or char == 41:  # > ] } )
            if char != 62 or ord(text[position - 2]) != 45:  # not the end of ->
                if closers.pop() != char:
                    return -1
                if not closers:
                    return position
        elif char == 34:  # "
            position = string_end(text, position - 1, end)
            if position < 0:
                return -1
    return -1


def _count_lines(text: str, start: int, end: int) -> int:
    """`count` looks at each character, where `bytes.replace` jumps from one line to the next."""
    if not _FEW_LINES < end - start < _MOST_COPIED:
        return text.count("\n", start, end)
    return end - start - len(text[start:end].encode("latin-1").replace(b"\n", b""))


def _unescape(match: re.Match[str]) -> str:
    return _ESCAPED.get(match[1]) or chr(int(match[1], 16))


def unescape(body: str) -> str:
    """What stands between the quotes of a string literal, as text."""
    return as_text(_ESCAPE.sub(_unescape, body) if "\\" in body else body)


class Scanner:
    """Reads tokens straight from the text. Public methods serve custom syntax."""

    def __init__(self, context: Context, source: Source) -> None:
        self.context = context
        self._source = source
        self._text = source.text
        self._cutouts = source.cutouts
        self._position = 0
        self._end = len(source.text)
        self._depth = 0
        # The last position where something optional, other than punctuation, was looked for.
        self._probed = -1
        self._is_trying = False
        # Lines are counted up to `_counted`, on demand. The start of the line is moved back by
        # the digits that were cut out of it, so that columns count them.
        self._counted = 0
        self._line = source.first_line
        self._line_start = 0

    def _peek(self) -> int:
        """Skip spaces and comments; return the code of the next character, or `END`."""
        text = self._text
        position: i64 = self._position
        end: i64 = self._end
        while position < end:
            char: i64 = ord(text[position])
            if char == 32 or char == 10 or char == 9 or char == 13:
                position += 1
            elif char == 47 and position + 1 < end and ord(text[position + 1]) == 47:  # //
                position = comment_end(text, position, end)
            else:
                self._position = position
                return char
        self._position = end
        return END

    def _probe(self) -> int:
        char = self._peek()
        self._probed = self._position
        return char

    def position(self) -> int:
        """The offset of the next token, to hand to `fail` later."""
        self._peek()
        return self._position

    def _place(self, position: int) -> int:
        """The line and column of `position`, in the compact form of `located`."""
        text = self._text
        if position != self._counted:
            if position > self._counted:
                lines = _count_lines(text, self._counted, position)
            else:
                lines = -_count_lines(text, position, self._counted)
            if lines:
                self._line += lines
                self._line_start = text.rfind("\n", 0, position) + 1
            if self._cutouts is not None:
                since = self._line_start if lines else self._counted
                self._line_start -= self._cutouts.gaps.missing(since, position)
            self._counted = position
        return (self._line << 32) + position - self._line_start + 1

    def _location_at(self, position: int) -> Location:
        return located(self._source.location, self._place(position))

    def fail(
        self, message: str, position: int = -1, notes: Sequence[tuple[Location, str]] = ()
    ) -> NoReturn:
        """Raise a `ParseError` at `position`, by default the next token."""
        if self._is_trying:  # nobody will see it, and finding the line takes time
            raise ParseError(message)
        message = shorten(message)
        where = self._location_at(position if position >= 0 else self.position())
        attached = [Diagnostic("note", text, location) for location, text in notes]
        raise parse_error(
            self.context, self._source, [Diagnostic("error", message, where, attached)]
        )

    def _missing(self, message: str) -> NoReturn:
        """Fail just after the previous token, where the missing one belongs."""
        text = self._text
        here = end = self.position()
        if here < self._end and not _TOKEN_START.match(text, here):
            char = as_text(text[here : here + 4])[0]
            is_seen = char.isascii() or char.isprintable()
            self.fail("unexpected character" + ("" if is_seen else f" U+{ord(char):04X}"))
        while end > 0:
            start = text.rfind("\n", 0, end) + 1
            line = text[start:end]
            code = (line if end == here else line.partition("//")[0]).rstrip(" \t\r")
            if code:
                self.fail(message, start + len(code))
            end = start - 1
        self.fail(message, here)

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            self.fail(f"regions, types and attributes may nest at most {MAX_NESTING} deep")

    def at(self, token: str) -> bool:
        """Whether the next token is this keyword or punctuation, or a name with this sigil."""
        first = ord(token[0])
        if is_letter(first):
            return self._probe() == first and self._peek_word() == token
        if first == 37 or first == 94 or first == 34:  # % ^ " may also begin the next line
            return self._probe() == first
        if self._peek() != first:
            return False
        position = self._position
        if first == 45 and len(token) == 1:
            return not has_at(self._text, position, "->")
        if first == 123 and len(token) == 1:
            return not has_at(self._text, position, "{-#")
        return len(token) == 1 or has_at(self._text, position, token)

    def accept(self, token: str) -> bool:
        """Take a keyword or punctuation if it comes next."""
        if not self.at(token):
            return False
        self._position += len(token)
        return True

    def expect(self, token: str, purpose: str = "") -> None:
        """Take a keyword or punctuation, or fail with "expected 'token' purpose"."""
        if not self.accept(token):
            message = f"expected '{token}' {purpose}".rstrip()
            if is_letter(ord(token[0])):
                self.fail(message)
            self._missing(message)

    def _peek_word(self) -> str:
        if not is_letter(self._peek()):
            return ""
        return self._text[self._position : word_end(self._text, self._position, self._end)]

    def _word(self) -> str:
        word = self._peek_word()
        self._position += len(word)
        return word

    def optional_keyword(self, choices: Sequence[str] = ()) -> str:
        """Take a bare word, one of `choices` if there are any; return `""` if none comes next."""
        self._probe()
        word = self._peek_word()
        if choices and word not in choices:
            return ""
        self._position += len(word)
        return word

    def keyword(self) -> str:
        return self._word() or self.fail("expected valid keyword")

    def _name(self, what: str) -> str:
        """Take the sigil at the current position, and return the name after it."""
        return self._text[self._skip_name(what) + 1 : self._position]

    def _name_with_sigil(self, what: str) -> str:
        return self._text[self._skip_name(what) : self._position]

    def _skip_name(self, what: str) -> int:
        start = self._position
        self._position = name_end(self._text, start + 1, self._end)
        if self._position == start + 1:
            self.fail(f"invalid {what} name", start)
        return start

    def _number(self) -> str:
        """Take an unsigned integer or float literal; return `""` if none comes next."""
        text, start = self._text, self.position()
        end = start
        while end < self._end and is_digit(ord(text[end])):
            end += 1
        if end == self._end or (ord(text[end]) != 46 and ord(text[end]) != 120):  # . x
            self._position = end
            return text[start:end]
        match = _NUMBER.match(text, start, self._end)
        if match is None:
            return ""
        self._position = match.end()
        return match[0]

    def integer(self, expected: str = "integer value") -> int:
        """Take an integer whose magnitude fits 64 bits, or fail with "expected ..."."""
        start = self.position()
        negative = self.accept("-")
        literal = self._number()
        if not literal or "." in literal:
            self.fail(f"expected {expected}", start)
        value = integer_value(literal, 64)
        if value < 0:
            self.fail("integer value too large", start)
        return -value if negative else value

    def string(self) -> str:
        if self._peek() != 34:
            self.fail("expected string")
        text, start = self._text, self._position
        end = text.find('"', start + 1, self._end)
        body = text[start + 1 : end]
        if end < 0 or "\\" in body or "\n" in body:
            match = _STRING.match(text, start, self._end)
            end = start if match is None else match.end()
            if text[end : end + 1] == "\\":
                self.fail("unknown escape in string literal", end)
            if text[end : end + 1] != '"':
                self.fail("expected '\"' in string literal", end)
            body = text[start + 1 : end]
        self._position = end + 1
        if self._cutouts is not None:
            body = self._cutouts.restore(body + '"')[:-1]
        return unescape(body)

    def _cut_string(self, kept: int) -> Blob | None:
        """Take the next string if all but `kept` characters of it were cut out of the input."""
        if self._cutouts is None or self._peek() != 34:
            return None
        text, start = self._text, self._position + 1
        blob = self._cutouts.blob_at(text, start + kept)
        if blob is None or not text[start : start + kept].isalnum():
            return None
        self._position = text.index('"', start) + 1
        return blob

    def symbol_name(self) -> str:
        """Take `@name` or `@"name"`, and return the name."""
        if self._peek() != 64:
            self.fail("expected valid '@'-identifier for symbol name")
        self._position += 1
        char = ord(self._text[self._position]) if self._position < self._end else END
        if char != 34 and not is_letter(char):
            self.fail("@ identifier expected to start with letter or '_'")
        return self.string() if char == 34 else self._word()

    def attempt(self, read: Callable[[], T | None]) -> T | None:
        """Return what `read` takes. If it fails or returns `None`, go back and return `None`."""
        self._probe()
        start, end, depth = self._position, self._end, self._depth
        was_trying, self._is_trying = self._is_trying, True
        try:
            found = read()
        except (ParseError, ValueError):
            found = None
        finally:
            self._is_trying = was_trying
        if found is None:
            self._position, self._end, self._depth = start, end, depth
        return found

    def separated(self, item: Callable[[], T]) -> list[T]:
        """Take one or more items, with commas between them."""
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def enclosed(
        self, opening: str, item: Callable[[], T], closing: str, purpose: str = ""
    ) -> list[T]:
        """Take a list in brackets, which may be empty."""
        self.expect(opening, purpose)
        if self.accept(closing):
            return []
        items = self.separated(item)
        if not self.accept(closing):
            self._missing(f"expected ',' or '{closing}' {purpose}".rstrip())
        return items


def integer_value(literal: str, width: int) -> int:
    """The value of an unsigned literal; -1 if it takes more than `width` bits."""
    if literal.startswith("0x"):
        value = int(literal, 16)
    else:
        digits = literal.lstrip("0") or "0"
        if 3 * (len(digits) - 1) > width:  # before the conversion, which is slow for many digits
            return -1
        value = read_integer(digits)
    return value if value.bit_length() <= width else -1


def parse_error(context: Context, source: Source, diagnostics: list[Diagnostic]) -> ParseError:
    for each in diagnostics:
        quote_from(each, source.filename, source.lines.line)
    text = "".join([context.format_diagnostic(each) for each in diagnostics])
    return ParseError(text.rstrip("\n"), diagnostics)

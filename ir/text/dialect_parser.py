"""What starts with `#` or `!`: aliases, and the types and attributes of dialects, from text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, cast

from ..attributes.base import Attribute, Type, alias_stem, bulk, word_end
from ..attributes.builtin import (
    DistinctAttr,
)
from ..attributes.dialect import DialectAttr, checked_parts, from_parts, mark_unread
from ..attributes.types import (
    NONE,
)
from ..core import find_dialect
from ..core.context import Context, admits_any_version
from ..declare.dialect import parametric_in
from ..errors import ParseError
from ..regex import regex
from .format_spellings import first_spelling
from .printed_form import printed_form
from .scanner import (
    END,
    Scanner,
    balanced_end,
    is_letter,
    name_end,
    string_end,
)
from .source import Source, as_text

if TYPE_CHECKING:
    from ..declare.parametric import Parametric
    from .parser import Parser

# Text in brackets is remembered with what it parsed to, if it is at most this long and deep.
_MEMO_SIZE: Final = 2000
_MEMO_DEPTH: Final = 50

# An alias that is met this deep inside other aliases is parsed before them, to spare the stack.
_ALIAS_NESTING: Final = 100

_NAMESPACE: Final = regex(r"[A-Za-z_][A-Za-z0-9_$]*")
_NUMBERED: Final = regex(r"distinct\s*\[\s*\d+\s*\]\s*<|dense_resource<")
_UNDEFINED: Final = regex(r"#(?!llvm\.)")


class _Postponed(Exception):
    """A chain of aliases is too long to follow at once. `names` holds it, innermost first."""

    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []


class DialectParser(Scanner):
    """The layer under `AttributeParser`. `memo` maps text to what it parsed to before."""

    def __init__(self, context: Context, source: Source, memo: dict[str, Attribute]) -> None:
        super().__init__(context, source)
        self._memo = memo
        self._resolved_aliases: list[str] = []
        self._defining = -1  # where the value of the alias being parsed starts
        self._alias_nesting = 0  # the depths at which the skipped aliases being parsed were met

    def type(self) -> Type:
        raise NotImplementedError

    def attribute(self, type: Type | None = None) -> Attribute:
        raise NotImplementedError

    def _memo_key(self, start: int, opening: int) -> str:
        """The text from `start` through the brackets that open here; empty if it is too long."""
        if self._peek() != opening or self._depth > _MEMO_DEPTH:
            return ""
        end = balanced_end(self._text, self._position, min(start + _MEMO_SIZE, self._end))
        return "" if end < 0 else self._text[start:end]

    def _memo_key_to(self, start: int, end: int) -> str:
        is_fit = end - start <= _MEMO_SIZE and self._depth <= _MEMO_DEPTH
        return self._text[start:end] if is_fit else ""

    def _recall(self, text: str, start: int) -> Attribute | None:
        found = self._memo.get(text) if self._is_memorable(text) else None
        if found is not None:
            self._position = start + len(text)
        return found

    def _remember(self, text: str, start: int, found: Attribute) -> None:
        if self._position == start + len(text) and self._is_memorable(text) and not bulk(found):
            self._memo[text] = found

    def _is_memorable(self, text: str) -> bool:
        """An alias is parsed out of turn, when more aliases are defined than it may mention."""
        if self._defining >= 0 and (text.find("#", 1) >= 0 or text.find("!", 1) >= 0):
            return False
        return len(text) <= _MEMO_SIZE

    def _extended(self, sigil: str, type: Type | None) -> Attribute:
        """Take what starts with `#` or `!`: an alias, or an attribute or type of a dialect."""
        text, start = self._text, self._position
        name = self._name("attribute" if sigil == "#" else "type")
        body = self._position
        if body < self._end and ord(text[body]) == 60:  # <
            self._position = balanced_end(text, body, self._end)
            if self._position < 0:
                self.fail("unbalanced '<' character in pretty dialect name", body)
        elif "." not in name:
            found = self._alias(sigil + name, start)
            return found or self._missing(f"undefined symbol alias id '{name}'")
        key = text[start : self._position]
        found = self._recall(key, start)
        if found is None:
            found = self._dialect_symbol(sigil, name, start, body)
            self._remember(key, start, found)
        if isinstance(found, DialectAttr) and type is None and self.accept(":"):
            return from_parts("#", found.dialect, found.parts, self.type())
        return found

    def _dialect_symbol(self, sigil: str, name: str, start: int, body: int) -> Attribute:
        end = self._position
        namespace, dot, _ = name.partition(".")
        first, last = (start + len(namespace) + 2, end) if dot else (body + 1, end - 1)
        if not admits_any_version(self.context):
            return self._declared_symbol(sigil, namespace, first, last)
        depth, was_trying, self._is_trying = self._depth, self._is_trying, True
        try:
            return self._declared_symbol(sigil, namespace, first, last)
        except (ParseError, ValueError):
            self._depth = depth
        finally:
            self._is_trying = was_trying
        self._declaration(sigil, namespace, "")  # the namespace itself must be valid
        kept = from_parts(sigil, namespace, checked_parts(self._parts(first, last)), NONE)
        mark_unread(kept)
        self._position = end
        return kept

    def _declared_symbol(self, sigil: str, namespace: str, first: int, last: int) -> Attribute:
        """Take the one that ends here, and whose mnemonic and parameters are `text[first:last]`."""
        end = self._position
        mnemonic = self._text[first : word_end(self._text, first, last)]
        declaration = self._declaration(sigil, namespace, mnemonic)
        body = first + len(mnemonic)
        if (
            declaration is None
            or declaration.is_opaque
            or (declaration.may_take_more and body < last)
        ):
            if last == end and body < end and ord(self._text[body]) == 60:  # <
                name = f"{sigil}{namespace}.{mnemonic}"
                body, last = self._respaced(name, declaration, body, end)
                first = body - len(mnemonic)
            return self._opaque(sigil, namespace, declaration, self._parts(first, last), end)
        known = declaration.known.get(self._memo_key_to(first, last))
        if known is not None:
            return known
        form = printed_form(self.context, mnemonic) if sigil + namespace == "#llvm" else None
        if form is not None and last == end and form.matches(self._text, body, end):
            parts = self._parts(first, last)
            if all(_stays_a_part(each) for each in parts):
                return self._opaque(sigil, namespace, None, parts, end)
        outer, probed = self._end, self._probed
        self._position, self._end = body, last
        try:
            found = declaration.read(cast("Parser", self))
            if self._peek() != END:
                self.fail(f"unexpected trailing characters in '{declaration.name}'")
        finally:
            self._end, self._probed = outer, probed
        self._position = end
        return found

    def _respaced(
        self, name: str, declaration: Parametric | None, start: int, end: int
    ) -> tuple[int, int]:
        """Where to take the `<...>` of one that is kept as text from.

        As in MLIR, spaces do count in an unknown dialect. A tool always spaces its output alike.
        """
        context = self.context
        if declaration is not None and declaration.normalize is not str:
            return start, end
        if admits_any_version(context) or find_dialect(context, name[1:].partition(".")[0]) is None:
            return start, end
        return first_spelling(context, self._source, name, start, end)

    def _declaration(self, sigil: str, namespace: str, mnemonic: str) -> Parametric | None:
        kind = "attribute" if sigil == "#" else "type"
        dialect = find_dialect(self.context, namespace)
        if dialect is not None:
            found = parametric_in(dialect, sigil + mnemonic)
            if found is None and not dialect.is_open and not admits_any_version(self.context):
                raise ValueError(f"unknown {kind} `{mnemonic}` in dialect `{namespace}`")
            return found
        if not _NAMESPACE.fullmatch(namespace):
            raise ValueError(f"invalid dialect namespace '\"{namespace}\"'")
        if not self.context.allow_unregistered_dialects:
            raise ValueError(
                f"{kind} created with unregistered dialect '{namespace}'. "
                "If this is intended, please use -allow-unregistered-dialect"
            )
        return None

    def _opaque(
        self,
        sigil: str,
        namespace: str,
        declaration: Parametric | None,
        parts: list[str | Attribute],
        end: int,
    ) -> Attribute:
        self._position = end
        if declaration is not None and len(parts) == 1:
            parts = [declaration.normalize(cast(str, parts[0]))]
        return from_parts(sigil, namespace, checked_parts(parts), NONE)

    def stripped(self, name: str) -> Attribute:
        """Take the type or attribute so named, such as `!llvm.ptr`, with or without that name."""
        sigil, (namespace, _, mnemonic) = name[0], name[1:].partition(".")
        if self.at(sigil):
            return self.type() if sigil == "!" else self.attribute()
        start, text = self._position, self._memo_key(self._position, 60)
        found = self._memo.get(name + " " + text) if text and self._is_memorable(text) else None
        if found is not None:
            self._position += len(text)
            return found
        self._descend()
        try:
            declaration = self._declaration(sigil, namespace, mnemonic)
            if declaration is not None and not declaration.is_opaque:
                found = declaration.read(cast("Parser", self))
            else:
                end = balanced_end(self._text, start, self._end) if self.at("<") else -1
                if end < 0:
                    self.fail(f"expected '<', or '{name}' written in full")
                parts = self._parts(*self._respaced(name, declaration, start, end))
                parts[0] = mnemonic + cast(str, parts[0])
                found = self._opaque(sigil, namespace, declaration, parts, end)
        except ValueError as error:
            self.fail(str(error), start)
        self._depth -= 1
        if self._position == start + len(text) and self._is_memorable(text):
            self._memo[name + " " + text] = found
        return found

    def _parts(self, start: int, end: int) -> list[str | Attribute]:
        """Split a dialect's text around the aliases, `distinct` ids and resources in it."""
        text = self._text
        parts: list[str | Attribute] = []
        at = start
        while at < end:
            char, resume = ord(text[at]), at + 1
            found: Attribute | None = None
            if char == 34:  # "
                resume = max(string_end(text, at, end), resume)
            elif char == 35 or char == 33:  # # !
                resume = name_end(text, resume, end)
                if resume == end or ord(text[resume]) != 60:  # <
                    found = self._alias(text[at:resume], at)
            elif is_letter(char):
                resume = word_end(text, at, end)
                if char == 100 and _NUMBERED.match(text, at, end):  # d
                    self._position = at
                    found, resume = self.attribute(), self._position
            if found is not None:
                parts.append(as_text(self._source.restore(text[start:at])))
                parts.append(found)
                start = resume
            at = resume
        parts.append(as_text(self._source.restore(text[start:end])))
        return parts

    def _alias(self, name: str, used_at: int) -> Attribute | None:
        """The value of an alias defined before `used_at`, parsed now if nobody has yet."""
        source, plain = self._source, self._source.plain
        if plain is not None and (alias := plain.named(name)) is not None:
            return plain.value(alias) if alias.start < used_at else None
        start = source.alias_starts.get(name, used_at)
        if start >= used_at or start == self._defining:
            return None
        found = source.alias_values.get(name)
        if found is not None:
            return found
        if self._alias_nesting:
            return self._alias_elsewhere(name, self._alias_nesting + self._depth)
        pending = [name]
        while pending:
            try:
                found = self._alias_elsewhere(pending[-1], 1)
                pending.pop()
            except _Postponed as chain:
                pending[-1:] = chain.names[::-1]
        return found

    def _alias_elsewhere(self, name: str, nesting: int) -> Attribute:
        """Parse an alias that was skipped, and come back."""
        outer = (self._position, self._end, self._depth, self._defining, self._alias_nesting)
        self._position, self._end = self._source.alias_starts[name], len(self._text)
        self._depth, self._alias_nesting = 0, nesting
        try:
            if nesting > _ALIAS_NESTING:
                raise _Postponed
            found = self._alias_value(name)
        except _Postponed as chain:
            chain.names.append(name)
            raise
        finally:
            self._position, self._end, self._depth, self._defining, self._alias_nesting = outer
        self._resolved_aliases.append(name)
        return found

    def _alias_value(self, name: str) -> Attribute:
        """Parse the value of an alias, which starts here."""
        self._defining = self._position
        found = self.type() if name[0] == "!" else self.attribute()
        self._defining = -1
        self._source.alias_values[name] = found
        return found


def _stays_a_part(part: str | Attribute) -> bool:
    """Whether printing would leave it in place, and every alias of the input was one."""
    if isinstance(part, str):
        return "#" not in part or not _UNDEFINED.search(part)
    return alias_stem(part) != "" or isinstance(part, DistinctAttr)

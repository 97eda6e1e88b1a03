"""The attributes, types and operation names of a file, each decoded when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, Final, TypeVar

from ..attributes.base import Attribute, Type
from ..attributes.builtin import StringAttr
from ..attributes.locations import FileLocation, Location
from ..core import find_dialect, op_kind
from ..core.context import Context
from ..core.signature import OpKind, Signature
from ..errors import ParseError
from ..limits import MAX_NESTING
from ..text.reading import read_alone
from ..text.source import Source
from ..utf8 import decode
from .encodings import builtin
from .entries import EntryReader
from .sections import EntryIndex, File
from .varints import Cursor, Malformed, Unknown

if TYPE_CHECKING:
    from ..text.parser import Parser

T = TypeVar("T")

_ENCODED_DIALECTS: Final = ("chlo", "llvm", "quant", "sdy", "stablehlo")


class Tables:
    """Threads may share these: whoever decodes an entry finds the same attribute."""

    def __init__(self, context: Context, identity: str, file: File) -> None:
        self.context = context
        self.identity = identity  # that of the input
        self.file = file
        self.attributes: list[Attribute | None] = [None] * len(file.attributes.dialects)
        self.signatures: dict[int, dict[bytes, Signature]] = {}
        """By the operation's name and mask, and then by the bytes that give the rest."""
        self.digests: dict[object, bytes] = {}
        """Of attributes and signatures, if there is a cache."""
        self._types: list[Type | None] = [None] * len(file.types.dialects)
        self._files: dict[int, Location] = {}

    def attribute(self, at: Cursor, index: int, depth: int) -> Attribute:
        """`at` is where the index was read, inside `depth` other entries."""
        found = self.attributes[at.check_index(index, len(self.attributes), "attribute")]
        if found is None:
            found = self.attributes[index] = self._decode(self.file.attributes, index, depth)
        return found

    def type(self, at: Cursor, index: int, depth: int) -> Type:
        found = self._types[at.check_index(index, len(self._types), "type")]
        if found is None:
            decoded = self._decode(self.file.types, index, depth)
            assert isinstance(decoded, Type)
            found = self._types[index] = decoded
        return found

    def whole_file(self, at: Cursor, index: int) -> Location:
        """The location of the file that this string attribute names. See `located`."""
        found = self._files.get(index)
        if found is None:
            name = self.attribute(at, index, 0)
            if not isinstance(name, StringAttr):
                at.fail("the name of a file must be a string")
            found = self._files[index] = FileLocation.get(name.value, 0, 0)
        return found

    def kind(self, at: Cursor, name: str) -> OpKind:
        if not name or "\0" in name:
            at.fail("an operation's name is empty or holds a NUL")
        context = self.context
        kind = op_kind(context, name)
        if not context.allow_unregistered_dialects and find_dialect(context, kind.dialect) is None:
            at.fail(
                f"dialect '{kind.dialect}' is unknown. If this is intended, "
                "please use -allow-unregistered-dialect with the MLIR tool used"
            )
        return kind

    def _decode(self, entries: EntryIndex, index: int, depth: int) -> Attribute:
        start, is_type = entries.starts[index], entries is self.file.types
        cursor = Cursor(self.file.data, start, entries.starts[index + 1])
        if depth > 2 * MAX_NESTING:  # a type that stands as an attribute takes two entries
            cursor.fail(f"an attribute or type holds itself, or nests over {MAX_NESTING} deep")
        try:
            if entries.is_encoded[index]:
                entry = EntryReader(self, cursor, index, depth)
                return _read_encoded(entry, entries.dialects[index], is_type)
            return self._read_text(cursor, index, is_type)
        except (ValueError, TypeError) as error:
            raise Malformed(str(error), start) from None

    def _read_text(self, cursor: Cursor, index: int, is_type: bool) -> Attribute:
        text = decode(cursor.take(cursor.end - cursor.position))
        if not text.endswith("\0"):
            raise ValueError("the text of an attribute or type lacks its terminator")
        if is_type:
            return self._parse(text[:-1], f"t{index}", lambda parser: parser.type())
        return self.parse_attribute(text[:-1], index)

    def parse_attribute(self, text: str, index: int) -> Attribute:
        """The attribute that `text` spells, for the entry with this index."""
        return self._parse(text, str(index), lambda parser: parser.attribute())

    def _parse(self, text: str, label: str, take: Callable[[Parser], T]) -> T:
        source = Source(text, "<entry>", 1, True)
        # Each entry numbers its `distinct` attributes from 0, so no two entries share one.
        source.identity = f"{self.identity}:{label}"
        source.resources = self.file.resources.by_name
        try:
            return read_alone(self.context, source, take)
        except ParseError as error:
            problem = error.diagnostics[0].message
            raise ValueError(f"{problem}, in '{text[:200]}'") from None


def _read_encoded(entry: EntryReader, dialect: str, is_type: bool) -> Attribute:
    what = "a type" if is_type else "an attribute"
    found: Attribute | None
    if dialect == "builtin":
        code = entry.cursor.number()
        found = builtin.read_type(entry, code) if is_type else builtin.read_attribute(entry, code)
    elif dialect in _ENCODED_DIALECTS:
        code = entry.cursor.number()
        module: Any = import_module(f"{__name__.rpartition('.')[0]}.encodings.{dialect}")
        found = (module.read_type if is_type else module.read_attribute)(entry, code)
    else:
        raise Unknown(f"dialect '{dialect}' has {what} in an encoding that we do not know")
    if found is None:
        entry.unknown(dialect, what, code)
    if entry.cursor.has_more():
        raise Unknown(f"dialect '{dialect}' has {what} with more fields than encoding {code} has")
    return found

"""Bodies that a task has printed. Nothing can be done with one but to join it into the output."""

from __future__ import annotations

import re
from typing import Any, Final, cast

from ..core import Operation, describe, parent_of, root_of, source_of, stands_alone
from ..core.stored import Printed, StoredBody, Summary, printed_text, replace_body
from ..errors import BytecodeWriteError, IRError
from ..spelled import resources_with
from ..text.aliases import DIGITS, DISTINCT, RESOURCE, Definitions, alias_keys
from ..text.join import Join
from ..text.options import PrintOptions
from ..text.plain import PlainAliases
from ..text.print_memo import PrintMemo
from ..text.resources import with_blobs
from ..text.source import Source
from ..text.writing import all_printed, plain_aliases_around, print_apart
from ..traits import IS_ISOLATED, IS_SYMBOL_TABLE
from ..verify.verifier import Verifier
from .packing import pack, unpack_op
from .section import BodyEncoder, through_bytecode
from .state import Body
from .surroundings import pack_headers

_COMPARED: Final = PrintOptions(generic=True, local_scope=True)
_OF_ITS_INPUT: Final = (DISTINCT, RESOURCE, DIGITS)
_NO_ALIASES: Final[Any] = ([], [], {}, {})  # shared by many bodies, and never changed
_LOCATION_TOKEN: Final = r'"(?:[^"\\]|\\.)*"|\0[^\0]*\0| loc\(|[()]'


class PrintedBody(StoredBody):
    def __init__(
        self, final: Printed, summary: Summary | None, headers: StoredBody | None = None
    ) -> None:
        super().__init__(len(final.text), summary)
        self.final = final
        self._headers = headers  # of a symbol table that others may refer into

    def load(self, op: Operation) -> None:
        raise IRError(f"the body of {describe(op)} is gone: it was compiled straight to output")

    def printed(self) -> Printed | None:
        return self.final

    def outline(self, op: Operation) -> Operation:
        return op if self._headers is None else unpack_op(op.context, self._headers)[0]

    def __reduce__(self) -> tuple[Any, ...]:
        """Each object costs more to pickle than a short text does, so there are few."""
        final = self.final
        tables = (final.visits, final.pinned, final.definitions, final.blobs)
        aliases = tables if any(tables) else None
        values, arguments = final.values, final.arguments
        return _printed_body, (
            final.text,
            values,
            arguments,
            aliases,
            self.summary,
            self._headers,
            final.fragment,
        )


def _printed_body(
    text: str, values: int, arguments: int, aliases: Any, summary: Any, headers: Any, fragment: Any
) -> PrintedBody:
    visits, pinned, definitions, blobs = aliases or _NO_ALIASES
    final = Printed(text, (values, arguments), visits, pinned, definitions)
    final.blobs, final.fragment = blobs, fragment
    return PrintedBody(final, summary, headers)


def is_printable_apart(op: Operation) -> bool:
    """Whether a task can print `op`, given `can_print_apart` of its parent."""
    is_unit = op._signature.bits & IS_ISOLATED != 0 and len(op._regions) > 0
    return is_unit and stands_alone(op) and not all_printed(op)


class BodyPrinter:
    """Prints bodies on one thread. The join must have all of them: it defines each alias once."""

    def __init__(
        self, options: PrintOptions, plain: PlainAliases | None, source: Source | None
    ) -> None:
        self._memo = PrintMemo(options, options.generic, plain, source)
        version = options.bytecode_version
        self._encoder = None if version is None else BodyEncoder(version)

    def print(self, body: Body) -> StoredBody:
        """The final text of a verified body. Hand it to `body.put`."""
        op = body.op
        if self._encoder is None:
            final = print_apart(op, parent_of(op), self._memo)
        elif (encoded := self._encoder.encode(op)) is not None:
            final = encoded
        else:
            return pack(op, body.summary)
        is_named_table = op._signature.bits & IS_SYMBOL_TABLE != 0 and op.symbol_name is not None
        return PrintedBody(final, body.summary, pack_headers(op) if is_named_table else None)

    def portable(self, printed: StoredBody, file_in_text: tuple[str, ...]) -> StoredBody | None:
        """A copy with all its definitions, unless the text depends on the input that it is from."""
        if self._encoder is not None:
            return None
        final, known = cast(PrintedBody, printed).final, self._memo.speller.definitions
        definitions: Definitions = {}
        pending = [*final.visits, *final.pinned, *alias_keys(final.text)]
        while pending:
            key = pending.pop()
            if key not in definitions:
                definitions[key] = known[key]
                pending += alias_keys(known[key][2])
        text = "".join([final.text, *[each[2] for each in definitions.values()]])
        if "\0" in text and any(x[0] in _OF_ITS_INPUT for x in text.split("\0")[1::2]):
            return None
        if any(each in text for each in file_in_text):
            return None
        counts = (final.values, final.arguments)
        copy = Printed(final.text, counts, final.visits, final.pinned, definitions)
        return PrintedBody(copy, printed.summary)


def print_verbatim(op: Operation, text: str) -> None:
    """Have a verified operation print as `text`, which must use no alias that a printer names."""
    replace_body(op, PrintedBody(Printed(text, (0, 0), [], [], {}), Summary({}, [], False)))


def same_definition(existing: Operation, symbol: Operation, output: PrintOptions | None) -> bool:
    """Whether two symbols are equal, locations aside. `existing` may be printed for `output`."""
    final, parent = printed_text(existing), parent_of(existing)
    if final is None or parent is None:
        return not all_printed(existing) and _compared(existing) == _compared(symbol)
    if output is None or not Verifier(symbol.context).verify(symbol):
        return False
    if output.bytecode_version is not None:
        return _same_in_bytecode(existing, symbol, output.bytecode_version)
    memo = PrintMemo(output, output.generic, None, source_of(root_of(parent)))
    other = print_apart(symbol, parent, memo)
    texts = [_without_locations(final.text), _without_locations(other.text)]
    if texts[0] == texts[1] or "\0" not in texts[0]:
        return texts[0] == texts[1]
    # One alias may have two keys, and a worker defines each only in the first body that uses it.
    definitions, blobs = other.definitions, other.blobs
    for each in all_printed(parent).values():
        definitions.update(each.definitions)
        blobs.update(each.blobs)
    join = Join(definitions, plain_aliases_around(parent), blobs)
    join.name_aliases(alias_keys(texts[0] + texts[1]), [], False)
    return with_blobs([join.fill(texts[0])], blobs) == with_blobs([join.fill(texts[1])], blobs)


def _same_in_bytecode(existing: Operation, symbol: Operation, version: int) -> bool:
    encoded = list(all_printed(root_of(existing)).values())
    try:
        other = through_bytecode(symbol, version, [])
    except BytecodeWriteError:  # unlike the one that has been encoded
        return False
    return _compared(through_bytecode(existing, version, encoded)) == _compared(other)


def _compared(op: Operation) -> object:
    text = op.to_text(_COMPARED)
    return text, resources_with(text)


def _without_locations(text: str) -> str:
    pieces: list[str] = []
    start = depth = 0
    for token in re.finditer(_LOCATION_TOKEN, text):
        if not depth:
            if token[0] == " loc(":
                pieces.append(text[start : token.start()])
                depth = 1
        elif token[0] == ")":
            depth, start = depth - 1, token.end()
        elif token[0] in ("(", " loc("):
            depth += 1
    return "".join(pieces) + text[start:]

"""What the printer remembers, so that it works out the text of each kind of line only once."""

from __future__ import annotations

from typing import Final

from ..core import Operation
from ..core.recent import Recent, has_operand_types, operand_types
from ..core.signature import OpKind, Signature
from .format_fit import Fit
from .numbering import NameMemo
from .options import PrintOptions
from .plain import PlainAliases
from .source import Source
from .speller import MarkingSpeller
from .style import InputStyle

_HOLE: Final = "h"
INDENTATION: Final = 1 << 40


def hole_marker(number: int) -> str:
    """While a template is made, this stands for operand `n`, successor `~n`, or `INDENTATION`."""
    return f"\0{_HOLE}{number}\0"


class Template:
    """The text after the name of every region-less operation of one signature and operand types."""

    def __init__(self, op: Operation, text: str, visits: list[str], pinned: list[str]) -> None:
        self.text = text
        self.types = operand_types(op)
        self.successors = len(op._successors)
        holes: list[int] = []
        parts = text.split("\0")
        pieces: list[str] = []
        start = 0
        for index in range(1, len(parts), 2):
            if parts[index].startswith(_HOLE):
                holes.append(int(parts[index][1:]))
                pieces.append("\0".join(parts[start:index]))
                start = index + 1
        pieces.append("\0".join(parts[start:]))
        self.holes = tuple(holes)
        self.first = pieces[0]
        self.pieces = tuple(pieces[1:])
        self.visits = visits
        self.pinned = pinned
        self.doubt: Fit | None = None  # where the text does not suit every such operation

    def fits(self, op: Operation) -> bool:
        return len(op._successors) == self.successors and has_operand_types(op, self.types)


class PrintMemo:
    """What one thread remembers while it prints with one set of options.

    With `relative`, value numbers are markers, for the join to shift. The join must be given
    the same `plain` aliases. Options that are left open follow the style of `source`.
    """

    def __init__(
        self,
        options: PrintOptions,
        relative: bool = False,
        plain: PlainAliases | None = None,
        source: Source | None = None,
    ) -> None:
        self.options = options
        pretty = options.debug_info and options.pretty_debug_info
        self.speller = MarkingSpeller(options.hex_above, options.elide_above, pretty, plain)
        self.speller.style = InputStyle(options, source)
        self.names = NameMemo(relative, self.speller.style)
        # By default dialect and signature: the template used last, and then all of them.
        self.recent: dict[str, Recent[Template]] = {}
        self.templates: dict[tuple[object, ...], Template] = {}
        # By all but their one symbol: the first such template, and how that symbol is spelled.
        self.by_rest: dict[tuple[object, ...], tuple[Template, str]] = {}
        self.default_dialects: dict[Signature, str] = {}  # inside each module
        self.seen: set[Signature] = set()
        self.are_stock: dict[OpKind, bool] = {}
        # What `attr_dict` leaves out of each kind, and the texts of dictionaries by their entries.
        self.omitted: dict[object, dict[str, object]] = {}
        self.dictionaries: dict[object, str] = {}

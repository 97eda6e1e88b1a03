"""Whether the custom syntax of one operation reads back as that operation."""

from __future__ import annotations

from typing import Final

from ..attributes.affine import AffineMapAttr
from ..attributes.base import (
    Attribute,
    Type,
    alias_stem,
    is_split,
    spell_bare_with,
    spell_with,
    text_length,
)
from ..attributes.builtin import EMPTY, ArrayAttr, DistinctAttr, IntegerAttr
from ..attributes.dense import DenseResourceAttr, ElementsAttr
from ..attributes.types import I1, INDEX, VectorType
from ..core import STALE, Block, Operation, Region, Value, blocks_in, destroy, ops_in, unlink_op
from ..traits import IS_TERMINATOR
from .options import PrintOptions
from .parser import Parser
from .source import Source
from .speller import MarkingSpeller
from .templates import Lesson, ParseMemo

_LONGEST_SPELLED: Final = 2000

# What the next line may begin with. Syntax that ends in something optional might take it.
BEFORE_BRACE: Final = "}"
BEFORE_LABEL: Final = "^next:"
BEFORE_RESULT: Final = "%next = next.op"
BEFORE_GENERIC: Final = '"next.op"() : () -> ()'
BEFORE_CUSTOM: Final = "next.op"


class AliasingSpeller(MarkingSpeller):
    """Names what is large or has an identity, and so hands it to the parser as it is."""

    def __init__(self) -> None:
        super().__init__(PrintOptions().hex_above, -1, False, None)
        self.aliases: dict[Attribute, str] = {}
        self.spelled: set[Attribute] = set()

    def spell(self, attribute: Attribute) -> str:
        self.spelled.add(attribute)
        if not _is_aliased(attribute):
            return spell_with(attribute, self)
        sigil = "!" if isinstance(attribute, Type) else "#"
        return self.aliases.setdefault(attribute, f"{sigil}alias{len(self.aliases)}")

    def spell_bare(self, attribute: Attribute) -> str:
        return self.spell(attribute) if _is_aliased(attribute) else spell_bare_with(attribute, self)


def _is_aliased(attribute: Attribute) -> bool:
    if isinstance(attribute, (DistinctAttr, DenseResourceAttr)):
        return True
    is_large = isinstance(attribute, ElementsAttr) and text_length(attribute) > _LONGEST_SPELLED
    return is_large or alias_stem(attribute) != "" or is_split(attribute)


class Sample:
    """The text of an operation, with a placeholder for the contents of each region in `shown`."""

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.text = ""
        self.speller = AliasingSpeller()
        self.names: dict[object, str] = {}  # of values and blocks, without the sigil
        self.shown: list[Region] = []
        self.reads_names = False
        """Whether the syntax has asked for its operands' names, so that a repeated one matters."""
        self._looks_ahead = False

    def name(self, each: object) -> str:
        return self.names.setdefault(each, f"v{len(self.names)}")

    def reads_back(self, with_hidden: bool, following: str = BEFORE_BRACE) -> bool:
        """Without `with_hidden`, the regions that the text leaves out are not compared."""
        source = Source(f"{self.text}\n{following}\n", "<sample>", 1, True)
        source.alias_values = {name: each for each, name in self.speller.aliases.items()}
        source.alias_starts = dict.fromkeys(source.alias_values, -2)  # before the text
        parser, lesson = Parser(self.op.context, source, ParseMemo()), Lesson()
        parser._default_dialect = ""
        try:
            read = parser._named_operation(Block(), lesson)
        except Exception:  # syntax that is code may fail in any way on text that it cannot read
            return False
        next_line = len(source.text) - len(following) - 1
        self.reads_names = any(use._was_named for use in lesson.uses)
        self._looks_ahead = parser._probed >= next_line
        is_same = parser.position() == next_line and self._equals(parser, read, with_hidden)
        unlink_op(read)
        destroy(read, STALE)
        return is_same

    def implies_types(self) -> bool:
        """Whether the text may leave out a type that the shape does not settle.

        Syntax can imply one vector type where several are valid. So a vector that is written may
        only happen to equal one that is not.
        """
        written = {*self.speller.spelled, INDEX, I1}
        types = [each._type for each in (*self.op._operands, *self.op._results)]
        return any(each not in written or isinstance(each, VectorType) for each in types)

    def misread_before(self) -> list[str]:
        """The next lines that the syntax would take a part of. Ask once it has read back."""
        if not self._looks_ahead:
            return []
        lines = [BEFORE_RESULT, BEFORE_GENERIC, BEFORE_CUSTOM]
        if self.op._signature.bits & IS_TERMINATOR:
            lines = [BEFORE_LABEL]
        return [line for line in lines if not self.reads_back(False, line)]

    def _equals(self, parser: Parser, read: Operation, with_hidden: bool) -> bool:
        op = self.op
        same: dict[object, object] = {}  # from what was read to what was printed
        for each, name in self.names.items():
            if isinstance(each, Block):
                same[parser._names.scope.blocks.get(name)] = each
            elif isinstance(each, Value) and name in parser._names.forward:
                stand_in = parser._names.forward[name][0]
                same[stand_in] = each if stand_in._type is each._type else None
        # Subscripts such as `[%j, %i]` renumber the inputs of their map, which means the same.
        entries = op._signature.entries.values()
        has_subscripts = self.reads_names and any(isinstance(x, AffineMapAttr) for x in entries)
        if not _same_header(op, read, same, has_subscripts):
            return False
        for index, region in enumerate(op._regions):
            other = read._regions[index]
            if region in self.shown or region._first is None:
                if _entry_types(region) != _entry_types(other):
                    return False
            elif with_hidden and not _same_region(region, other, same):
                return False
        return True


def _entry_types(region: Region) -> list[Type] | None:
    return None if region._first is None else [each._type for each in region._first._arguments]


def _same_header(
    op: Operation, read: Operation, same: dict[object, object], has_subscripts: bool
) -> bool:
    own, other = op._signature, read._signature
    if own.kind is not other.kind or own.types != other.types:
        return False
    if len(op._regions) != len(read._regions):
        return False
    if [same.get(each) for each in read._successors] != list(op._successors):
        return False
    operands = [same.get(each) for each in read._operands]
    if not (set(operands) <= set(op._operands) if has_subscripts else operands == [*op._operands]):
        return False
    for name in {*own.entries, *other.entries}:
        wanted, found = _meant(op, name), _meant(read, name)
        if wanted is not found and not (has_subscripts and isinstance(found, AffineMapAttr)):
            return False
    return True


def _meant(op: Operation, name: str) -> Attribute | None:
    """An attribute's value, where one that is absent equals its default."""
    definition, value = op._signature.kind.definition, op._signature.entries.get(name)
    declared = None if definition is None else definition.attributes.get(name)
    if value is None:
        return None if declared is None else declared.default
    return None if _says_nothing(name, value) else value


def _says_nothing(name: str, value: Attribute) -> bool:
    """MLIR's own syntax drops or adds these, and they mean just what their absence does."""
    if name in ("arg_attrs", "res_attrs"):
        return isinstance(value, ArrayAttr) and all(each is EMPTY for each in value.elements)
    if name == "unnamed_addr":
        return isinstance(value, IntegerAttr) and value.value == 0
    return name == "linalg.memoized_indexing_maps"


def _same_region(region: Region, read: Region, same: dict[object, object]) -> bool:
    blocks, others = blocks_in(region), blocks_in(read)
    if len(blocks) != len(others):
        return False
    same.update(zip(others, blocks, strict=True))
    for block, other in zip(blocks, others, strict=True):
        ops, copies = ops_in(block), ops_in(other)
        types = [each._type for each in block._arguments]
        if len(ops) != len(copies) or types != [each._type for each in other._arguments]:
            return False
        same.update(zip(other._arguments, block._arguments, strict=True))
        for op, copy in zip(ops, copies, strict=True):
            if not _same_header(op, copy, same, False):
                return False
            same.update(zip(copy._results, op._results, strict=True))
            for inner, inner_copy in zip(op._regions, copy._regions, strict=True):
                if not _same_region(inner, inner_copy, same):
                    return False
    return True

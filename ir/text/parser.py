"""Operations, blocks and regions, from text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final, cast

from ..attributes.base import Type
from ..attributes.builtin import EMPTY, DictAttr, entries_of
from ..attributes.locations import Location
from ..attributes.types import FunctionType
from ..core import (
    Block,
    BlockArgument,
    Operation,
    Region,
    Value,
    add_regions,
    append_op,
    find_dialect,
    link_block,
    op_kind,
    set_successors,
)
from ..core.context import Context, admits_any_version
from ..core.signature import RAW_PROPERTIES, OpKind, Signature
from ..declare.definition import OpDefinition
from ..traits import HAS_SINGLE_BLOCK, IS_ISOLATED, IS_SYMBOL_TABLE, IS_TERMINATOR
from .attribute_parser import AttributeParser
from .implied import LOCATIONS, relocate
from .lines import LineReader
from .op_state import Argument, Label, Opening, OpState, Use
from .scanner import is_digit, is_letter
from .scopes import Names, NameTable
from .skim import Skimmer
from .source import Source, Span
from .syntax import hooks_of
from .templates import Lesson, ParseMemo, learn
from .trie import Trie

_MOST_KEPT_NAMES: Final = 20_000
_GENERIC_ADVICE = (
    "convert the input with `mlir-opt --mlir-print-op-generic`, or name such a tool with `--native`"
)


class Parser(AttributeParser):
    """Reads operations. Its public methods are what custom syntax is written with."""

    def __init__(self, context: Context, source: Source, memo: ParseMemo) -> None:
        super().__init__(context, source, memo.attributes)
        self._known = memo
        self._names = Names(memo.names or NameTable())
        memo.names = None
        self._lines = LineReader(self._names)
        self._default_dialect = "builtin"
        # Set for a lazy parse: the regions of isolated operations are then skipped.
        self._skimmer: Skimmer | None = None
        self._on_skip: Callable[[Operation, Span], None] | None = None
        self._has_skipped = False
        self._may_skim = False
        self._skimmed = False
        # Locations that name an alias which is defined further on.
        self._deferred: list[tuple[Operation | BlockArgument, Use]] = []
        self._relocated: list[tuple[Region, str]] = []
        self._lesson: Lesson | None = None  # of the innermost operation that is parsed in full
        # By their start: the regions of an operation that turned out to need the full parser.
        self._read_ahead: dict[int, Opening] = {}
        # Where the next of each is. A search runs again only once that place is passed.
        self._next_newline = self._next_location = -1

    def operand(self) -> Use:
        use = self._value_name()
        if self._peek() == 35:  # #
            following = self._text[self._position + 1 : self._position + 2]
            if "0" <= following <= "9":
                number = self._name("result").lstrip("0")
                use._name += f"#{number}" if number else ""
        return use

    def _value_name(self) -> Use:
        if self._peek() != 37:
            self._missing("expected SSA operand")
        position = self._position
        return Use(self._name("SSA"), position)

    def operands(self, opening: str = "", closing: str = "") -> list[Use]:
        """Take any number of operands, in brackets if these are given."""
        if opening:
            self.expect(opening)
        uses: list[Use] = []
        if self.at("%"):
            uses.append(self.operand())
            while self.accept(","):
                uses.append(self.operand())
        if closing:
            self.expect(closing)
        return uses

    def successor(self) -> Label:
        if self._peek() != 94:
            self._missing("expected block name")
        position = self._position
        return Label(self._names.scope.block(self._name("block"), position), position)

    def argument(self, *, typed: bool = False, attributes: bool = False) -> Argument:
        """Take `%name`, then `: type` and `{attributes}` if asked, then perhaps a location."""
        argument = Argument(self._value_name())
        if typed:
            self.expect(":", "and type for SSA operand")
            argument.type = self.type()
        if attributes:
            argument.attributes = self.optional_dictionary()
        argument._location, argument._alias = self._trailing_location()
        return argument

    def skip_location(self) -> None:
        """Take a `loc(...)` that nothing can carry, if one comes next."""
        self._trailing_location()

    def attr_dict(self, state: OpState, *, keyword: bool = False) -> None:
        """Take `{...}`, or `attributes {...}`, into the state if it comes next."""
        if self.accept("attributes") if keyword else self.at("{"):
            start = self.position()
            for name, value in entries_of(self.dictionary()).items():
                if state.attributes.setdefault(name, value) is not value:
                    self.fail(f"attribute '{name}' occurs more than once", start)

    def region(
        self, state: OpState, name: str, arguments: Sequence[Argument] = (), terminate: bool = True
    ) -> bool:
        """Take the region declared as `name`, and return whether it has a block.

        The declared terminator is added where the text leaves it out, unless `terminate` is off.
        """
        opening = self._open(arguments, state._definition if terminate else None)
        region = self._complete(opening, state._place)
        state._regions.setdefault(name, []).append(region)
        return region._first is not None

    def _complete(self, opening: Opening, place: int) -> Region:
        region, definition = opening.region, opening.completed_as
        if definition is not None:
            if definition.bits & HAS_SINGLE_BLOCK and region._first is None:
                link_block(region, Block(), None)
            if definition.terminator:
                self._terminate(region, op_kind(self.context, definition.terminator), place)
        return region

    def _leave_no_template(self) -> None:
        if self._lesson is not None:
            self._lesson.is_plain = False

    def wrapping_region(self, state: OpState, name: str) -> None:
        """Take a region whose implied terminator passes on the results of its last operation."""
        self._leave_no_template()
        if not self.region(state, name, terminate=False):
            link_block(state._regions[name][-1], Block(), None)
        region, kind = state._regions[name][-1], op_kind(self.context, state._definition.terminator)
        last = cast(Block, region._last)._last
        self._terminate(region, kind, state._place, () if last is None else last._results)

    def implicit_block(
        self, state: OpState, name: str, types: Sequence[Type], *, locations: str = "holder"
    ) -> Block:
        """Give the region declared as `name` a block that the text implies, to build in.

        Its arguments are at the operation's location. When the parse ends, `locations` may change
        that: "unknown" for all in the block, "unknown arguments", or those of the "operands".
        """
        if locations not in LOCATIONS:
            raise ValueError(f"asks for the unknown kind of locations '{locations}'")
        region, block, location = Region(None), Block(), self._source.location
        if self._lesson is not None:
            self._lesson.implied[region] = locations
        self._relocate_later(region, locations)
        state._regions.setdefault(name, []).append(region)
        link_block(region, block, None)
        made = [BlockArgument(x, block, i, location, state._place) for i, x in enumerate(types)]
        block._arguments = tuple(made)
        return block

    def _relocate_later(self, region: Region, locations: str) -> None:
        if locations != "holder":
            self._relocated.append((region, locations))

    def shadowing_region(self, state: OpState, name: str, arguments: Sequence[Argument]) -> None:
        """Take an isolated region whose arguments may have the names of values outside it."""
        self._leave_no_template()
        names = self._names
        outer = (names.table, names.count, names.forward)
        names.table, names.count, names.forward = NameTable(), 0, {}
        self.region(state, name, arguments)
        names.check_defined(self)
        names.table, names.count, names.forward = outer

    def _terminate(
        self, region: Region, kind: OpKind, place: int, values: tuple[Value, ...] = ()
    ) -> None:
        block = cast(Block, region._last)
        if block._last is not None and block._last._signature.bits & IS_TERMINATOR:
            return
        op = Operation(kind.signature(EMPTY, EMPTY, ()), values, self._source.location, place)
        if kind.definition is not None:
            add_regions(op, sum([not x.is_variadic for x in kind.definition.regions.values()]))
            for inner in op._regions:
                link_block(inner, Block(), None)
        append_op(block, op)

    def _open(self, arguments: Sequence[Argument], completed_as: OpDefinition | None) -> Opening:
        """Take the region that comes next."""
        start = self.position()
        opening = self._read_ahead.pop(start, None) if self._read_ahead else None
        if opening is None:
            opening = Opening(start, arguments, self._default_dialect, completed_as)
            if self._may_skim and self._skim(opening):
                self._skimmed = True
            else:
                self._read_region(opening)
        opening.arguments, self._position = arguments, opening.end
        if self._lesson is not None:
            self._lesson.openings.append(opening)
        if self._is_trying or opening.region._first is None:
            self._leave_no_template()
        return opening

    def _skim_body(self, opening: Opening) -> bool:
        """Skim the region of an isolated operation whose header the trie has matched."""
        self._position = opening.start
        return not self._names.count and not self._names.forward and self._skim(opening)

    def _skim(self, opening: Opening) -> bool:
        if self._skimmer is None or not self.accept("{"):
            return False
        if not opening.arguments and self.at("}"):
            return False
        opening.end = self._skimmer.region_end(opening.start)
        if opening.end < 0:
            self._skimmer = Skimmer(self._text)
            return False
        opening.is_skimmed = True
        link_block(opening.region, Block(), None)
        return True

    def _read_region(self, opening: Opening) -> None:
        region, arguments, self._position = opening.region, opening.arguments, opening.start
        self.expect("{", "to begin a region")
        if arguments or not self.at("}"):
            may_skim, skimmed, names = self._may_skim, self._skimmed, self._names
            outer, self._default_dialect = self._default_dialect, opening.dialect
            self._descend()
            names.enter()
            if self._peek() != 94:
                block = Block()
                link_block(region, block, None)
                self._add_arguments(block, arguments, True)
                self._operations(block)
            elif arguments:
                self.fail("invalid block name in region with named arguments")
            while self._peek() == 94:
                self._operations(self._block_header(region))
            names.leave(self)
            self._depth -= 1
            self._may_skim, self._skimmed, self._default_dialect = may_skim, skimmed, outer
        opening.end = self._position = self._position + 1

    def _block_header(self, region: Region) -> Block:
        scope, start = self._names.scope, self._position
        name = self._name("block")
        if name in scope.blocks and name not in scope.undefined_blocks:
            self.fail(f"redefinition of block '^{name}'", start)
        block = scope.block(name, start)
        del scope.undefined_blocks[name]
        link_block(region, block, None)
        if self.at("("):
            self._add_arguments(block, self.enclosed("(", self._typed_argument, ")"), False)
        self.expect(":", "after block name")
        return block

    def _typed_argument(self) -> Argument:
        return self.argument(typed=True)

    def _add_arguments(self, block: Block, arguments: Sequence[Argument], named: bool) -> None:
        made: list[BlockArgument] = []
        for each in arguments:
            use = each._use
            if each.type is None:
                self.fail(f"the syntax gives no type for '%{use._name}'", use.position)
            name = self._names.table.named(use._name)
            if named and (name.value is not None or use._name in self._names.forward):
                self.fail(f"region entry argument '%{use._name}' is already in use", use.position)
            place = 0 if each._location else self._place(use.position)
            location = each._location or self._source.location
            argument = BlockArgument(each.type, block, len(made), location, place)
            if each._alias is not None:
                self._deferred.append((argument, each._alias))
            self._names.define(self, name, use.position, argument)
            made.append(argument)
        block._arguments = tuple(made)

    def _operations(self, block: Block) -> None:
        """Read operations up to the next label or closing brace."""
        root = self._known.root(self._default_dialect)
        while True:
            char = self._peek()
            if char == 125 or char == 94:
                return
            self._some_operations(block, root)

    def _some_operations(self, block: Block, root: Trie) -> None:
        """Read the operation at the present token, and perhaps known ones after it."""
        start = self._position
        op = self._lines.read(self, root, block)
        if op is None and (self._position == start or self._read_ahead):
            lesson = Lesson()
            op = self._named_operation(block, lesson)
            learn(self, self._known, root, op, lesson)
        if op is not None:
            self._locate(op)

    def _named_operation(self, block: Block, lesson: Lesson) -> Operation:
        """Read an operation with the names of its results, but not its location."""
        start = self.position()
        groups: list[tuple[Use, int]] = []
        if self._peek() == 37:
            groups = self.separated(self._result_group)
            self.expect("=", "after SSA name")
        lesson.start, lesson.name_start = start, self.position()
        op = self._operation(lesson)
        append_op(block, op)
        expected, results = sum([count for _, count in groups]), op._results
        if groups and not results:
            self.fail("cannot name an operation with no results", start)
        if groups and expected != len(results):
            problem = (
                f"operation defines {len(results)} results but was provided {expected} to bind"
            )
            self.fail(problem, start)
        first = 0
        for use, count in groups:
            name = self._names.table.named(use._name)
            self._names.define_group(self, name, use.position, results[first : first + count])
            first += count
        return op

    def _result_group(self) -> tuple[Use, int]:
        use = self._value_name()
        if not self.accept(":"):
            return use, 1
        if not is_digit(self._peek()):
            self._missing("expected integer number of results")
        start, count = self.position(), self.integer()
        if count < 1:
            self.fail("expected named operation to have at least 1 result", start)
        return use, count

    def _operation(self, lesson: Lesson) -> Operation:
        char, start = self._peek(), self._position
        place = self._place(start)
        if char == 34:
            kind = self._generic_name(start)
        elif is_letter(char):
            kind = self._custom_name(start)
        else:
            self._missing("expected operation name in quotes")
        names = self._names
        # A body can be parsed apart only where no outer name could be used or redefined in it.
        isolated = kind.bits & (IS_ISOLATED | IS_SYMBOL_TABLE) == IS_ISOLATED
        self._may_skim = isolated and not names.count and not names.forward
        self._skimmed = False
        outer, self._lesson = self._lesson, lesson
        try:
            op = self._generic(kind, place) if char == 34 else self._custom(kind, start, place)
        except ValueError as error:
            self.fail(str(error) if char == 34 else f"custom op '{kind.name}' {error}", start)
        self._lesson = outer
        if self._skimmed:
            self._skimmed, end = False, self._position
            openings = None if lesson.implied else lesson.openings_of(op)
            self._skip(op, (start, end), self._place(end) >> 32, openings)
        return op

    def _skip(
        self,
        op: Operation,
        bounds: tuple[int, int],
        last_line: int,
        openings: list[Opening | None] | None,
    ) -> None:
        """Hand over an operation whose regions were skimmed."""
        assert self._on_skip is not None
        source, self._has_skipped = self._source, True
        aliases = source.alias_count()
        span = Span(source, bounds, op._place, last_line, self._default_dialect, aliases)
        span.openings = openings
        self._on_skip(op, span)

    def _generic_name(self, start: int) -> OpKind:
        name = self.string()
        if not name or "\0" in name:
            nul = "null character not allowed in operation name"
            self.fail(nul if name else "empty operation name is invalid", start)
        context = self.context
        kind = op_kind(context, name)
        if not context.allow_unregistered_dialects and find_dialect(context, kind.dialect) is None:
            self.fail(
                "operation being parsed with an unregistered dialect. If this is intended, "
                "please use -allow-unregistered-dialect with the MLIR tool used"
            )
        return kind

    def _custom_name(self, start: int) -> OpKind:
        word = self._word()
        name = word if "." in word else f"{self._default_dialect}.{word}"
        kind = op_kind(self.context, name)
        if kind.definition is not None and hooks_of(kind.definition) is not None:
            return kind
        dialect = find_dialect(self.context, kind.dialect)
        if "." in word and dialect is None:
            problem = f"Dialect `{kind.dialect}' not found for custom op '{word}'"
        elif kind.definition is None and (dialect is None or not dialect.is_open):
            tried = f" (tried '{name}' as well)" if dialect is not None and name != word else ""
            self.fail(f"custom op '{word}' is unknown{tried}", start)
        else:
            problem = f"custom op '{word}' is known only in generic form"
        self.fail(f"{problem}; {_GENERIC_ADVICE}", start)

    def _generic(self, kind: OpKind, place: int) -> Operation:
        self.expect("(", "to start operand list")
        uses = self.operands()
        self.expect(")", "to end operand list")
        labels: list[Label] = []
        if self.accept("["):
            labels = self.separated(self.successor)
            self.expect("]")
        properties = EMPTY
        if self.accept("<"):
            start, value = self.position(), self.attribute()
            if isinstance(value, DictAttr) and (value is not EMPTY or kind.definition is not None):
                properties = value
            elif kind.definition is None or admits_any_version(self.context):
                properties = DictAttr.get({RAW_PROPERTIES: value})
            else:
                problem = "expected DictionaryAttr to set properties"
                self.fail(f"invalid properties {value} for op {kind.name}: {problem}", start)
            self.expect(">", "to close properties")
        regions: list[Region] = []
        if self.accept("("):
            self._may_skim = self._may_skim and not uses and not labels
            while not regions or self.accept(","):
                regions.append(self._open((), None).region)
            self.expect(")", "to end region list")
        attributes = self.optional_dictionary()
        self.expect(":", "followed by operation type")
        start = self.position()
        type = self._operation_type(start)
        if len(type.inputs) != len(uses):
            plural = "" if len(uses) == 1 else "s"
            self.fail(
                f"expected {len(uses)} operand type{plural} but had {len(type.inputs)}", start
            )
        signature = kind.signature_as_read(properties, attributes, type.results)
        return self._make(signature, place, uses, list(type.inputs), labels, regions)

    def _operation_type(self, start: int) -> FunctionType:
        """Take the type that ends an operation in generic form, and as a rule its line."""
        text = self._memo_key_to(start, self._line_end(start))
        found = self._recall(text, start)
        if not isinstance(found, FunctionType):
            self._position = start
            found = self.function_type()
            self._remember(text, start, found)
        return found

    def _line_end(self, start: int) -> int:
        """Where an operation on this line would end: at its location, or with the line."""
        if self._next_newline < start:
            self._next_newline = self._find("\n", start)
        if self._next_location < start:
            self._next_location = self._find(" loc(", start)
        return min(self._next_location, self._next_newline)

    def _find(self, needle: str, start: int) -> int:
        found = self._text.find(needle, start, self._end)
        return self._end if found < 0 else found

    def _custom(self, kind: OpKind, start: int, place: int) -> Operation:
        definition = cast(OpDefinition, kind.definition)
        hooks = hooks_of(definition)
        assert hooks is not None
        state, after_name = OpState(definition, place), self._position
        outer, self._default_dialect = self._default_dialect, definition.default_dialect
        hooks[0](self, state)
        uses, operand_types, result_types = state._resolve()
        self._default_dialect = outer
        signature = kind.signature_from(state.attributes, tuple(result_types))
        labels, regions = state._labels(), state._all_regions()
        if self._skimmed and (uses or labels):  # so it cannot be read apart after all
            self._position, self._may_skim, self._skimmed = after_name, False, False
            return self._custom(kind, start, place)
        return self._make(signature, place, uses, operand_types, labels, regions)

    def _make(
        self,
        signature: Signature,
        place: int,
        uses: list[Use],
        types: list[Type],
        labels: list[Label],
        regions: list[Region],
    ) -> Operation:
        operands: list[Value] = [
            self._names.resolve(self, use, types[i]) for i, use in enumerate(uses)
        ]
        op = Operation(signature, tuple(operands), self._source.location, place)
        if labels:
            set_successors(op, tuple([label._block for label in labels]))
        for region in regions:
            region._op = op
        op._regions = tuple(regions)
        if self._lesson is not None:
            self._lesson.uses, self._lesson.labels = uses, labels
        return op

    def _locate(self, op: Operation) -> None:
        location, alias = self._trailing_location()
        if location is not None:
            op._location, op._place = location, 0
        elif alias is not None:
            self._deferred.append((op, alias))

    def _trailing_location(self) -> tuple[Location | None, Use | None]:
        """Take a `loc(...)` if one comes next: its value, or else the alias that it names."""
        if self._peek() != 108:  # l
            return None, None
        if self._text[self._position : self._position + 4] == "loc(":
            self._position += 4
        elif self.accept("loc"):
            self.expect("(", "in location")
        else:
            return None, None
        if self._peek() == 35:  # #
            start = self._position
            alias = Use(self._name_with_sigil("attribute"), start)
            self.expect(")", "in location")
            return None, alias
        try:
            location = self._location()
        except ValueError as error:
            self.fail(str(error))
        self.expect(")", "in location")
        return location, None

    def _finish(self) -> None:
        """Check that every name was defined, and fill in the locations that waited for aliases."""
        if self._names.forward:
            self._names.finish(self)
        for holder, use in self._deferred:
            location, place = self._aliased_location(use)
            if isinstance(holder, Operation):  # alike, but compiled code then knows the class
                holder._location, holder._place = location, place
            else:
                holder._location, holder._place = location, place
        for region, locations in self._relocated:
            relocate(region, locations)
        self._names.finish(self)
        if self._names.table.count < _MOST_KEPT_NAMES:
            self._known.names = self._names.table

    def _aliased_location(self, use: Use) -> tuple[Location, int]:
        plain = self._source.plain
        if plain is not None and (place := plain.place(use._name.encode(), 0, len(use._name))):
            return plain, place
        found = self._alias(use._name, len(self._text))
        if found is None:
            self.fail("operation location alias was never defined", use.position)
        return self._as_location(found, use.position), 0

"""What operations share: their kind, and the interned signature of name, attributes and types."""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING, Final, cast

from ..attributes.base import Attribute, Type, bulk, has_symbol_refs, nested_attributes
from ..attributes.builtin import EMPTY, DictAttr, SymbolRefAttr, dictionary_of, entries_of
from ..attributes.dialect import DialectAttr, DialectType, symbols_in_text
from ..attributes.interning import InternTable
from ..compiling import mypyc_attr
from ..declare.definition import OpDefinition
from ..traits import IS_CONSTANT, IS_SYMBOL, IS_SYMBOL_TABLE, IS_TERMINATOR, IS_UNREGISTERED, Effect

if TYPE_CHECKING:
    from mypy_extensions import i64

    from .context import Context

_SERIALS: Final = count()
_FIRST_NAME_BIT: Final = 24  # above those of the traits

RAW_PROPERTIES: Final = ""
"""The key that holds an unknown operation's properties when they are no dictionary with entries."""

# The variants of a kind. Their operations have its name, print generically, and may do anything.
EXTENDED: Final = "extended"
"""The operation has a property that is not declared. Its declared rules still hold."""
FOREIGN: Final = "foreign"
"""A tool of another version has printed the operation, which does not fit its declaration."""
_OF_FOREIGN: Final = IS_SYMBOL | IS_SYMBOL_TABLE | IS_TERMINATOR


def name_bit(name: str) -> int:
    """A bit that is no trait's. Operations that differ in it differ in name."""
    return 1 << (_FIRST_NAME_BIT + hash(name) % 37)


class OpKind:
    """An operation name in one context, with its definition if it has one.

    `key` is the name, and for a variant a NUL and more. Patterns and folds are found by it, so none
    applies to a variant, and `op_kind` takes it in place of a name.
    """

    def __init__(
        self, context: Context, name: str, definition: OpDefinition | None, variant: str = ""
    ) -> None:
        self.context = context
        self.name = name
        self.variant = variant
        self.key = f"{name}\0{variant}" if variant else name
        self._variants: dict[str, OpKind] = {}
        self.dialect = name.partition(".")[0]
        self.name_bit: i64 = name_bit(self.key)
        self._live = InternTable()
        # Those that were asked for lately, but no large ones. A key may be unsorted.
        self.signatures: dict[tuple[DictAttr, DictAttr, tuple[Type, ...]], Signature]
        self.signatures = self._live.recent
        self.definition: OpDefinition | None = None
        self.bits = 0
        self.defaults: dict[str, Attribute] = {}
        # The types, counts and attribute names that the verifier has seen fit the definition.
        self.valid_shapes: set[tuple[object, ...]] = set()
        self.accepted: dict[str, set[Attribute]] = {}  # the values that it has seen fit, by name
        self.define(definition)

    def define(self, declared: OpDefinition | None) -> None:
        for variant in self._variants.values():
            variant.define(declared)
        definition = self.definition = _definition_of(self.variant, declared)
        self.bits = IS_UNREGISTERED if definition is None else definition.bits
        if definition is None and declared is not None:
            self.bits |= declared.bits & _OF_FOREIGN
        self.defaults = {} if definition is None else definition.defaults()
        self.valid_shapes, self.accepted = set(), {}
        for each in self._live.values():
            cast(Signature, each).describe()

    def empty_caches(self) -> None:
        self._live.let_go()
        self.valid_shapes, self.accepted = set(), {}
        for variant in list(self._variants.values()):
            variant.empty_caches()

    def _unique(
        self, properties: DictAttr, attributes: DictAttr, types: tuple[Type, ...]
    ) -> Signature:
        """The one signature of this kind with just these parts."""
        made = Signature(self, properties, attributes, types)
        found: Signature = self._live.intern((properties, attributes, types), made, made.bulk > 0)
        if found is made:
            self.context._note_signature(made.bulk)
        return found

    def variant_of(self, variant: str) -> OpKind:
        """The kind of this name that is `EXTENDED` or `FOREIGN`."""
        plain = self.context._kind(self.name)
        found = plain._variants.get(variant)
        if found is None:
            made = OpKind(self.context, self.name, plain.definition, variant)
            found = plain._variants.setdefault(variant, made)
        return found

    def signature(
        self, properties: DictAttr, attributes: DictAttr, types: tuple[Type, ...]
    ) -> Signature:
        """Return the signature, with declared attributes among the properties and defaults set."""
        key = (properties, attributes, types)
        found = self.signatures.get(key)
        if found is not None:
            return found
        if self.variant == EXTENDED:  # the property may be gone
            return self.context._kind(self.name).signature(properties, attributes, types)
        if self._is_sorted(entries_of(properties), entries_of(attributes)):
            return self._unique(properties, attributes, types)
        made = self._sorted(entries_of(properties), entries_of(attributes), types)
        if not made.bulk and not bulk(properties) and not bulk(attributes):
            self._live.intern(key, made, False)
        return made

    def signature_as_read(
        self, properties: DictAttr, attributes: DictAttr, types: tuple[Type, ...]
    ) -> Signature:
        """As `signature`, for generic form. What a tool of any version wrote is never changed."""
        found = self.signature(properties, attributes, types)
        if found.kind is self and found.properties is properties and found.attributes is attributes:
            return found
        if not self.context._any_version:
            return found
        return self.variant_of(FOREIGN).signature(properties, attributes, types)

    def signature_from(self, entries: dict[str, Attribute], types: tuple[Type, ...]) -> Signature:
        """As `signature`, for custom syntax, which does not tell properties from attributes."""
        if self.definition is not None and entries:
            return self._sorted(entries_of(EMPTY), entries, types)
        return self.signature(EMPTY, dictionary_of(entries) if entries else EMPTY, types)

    def _is_sorted(self, properties: dict[str, Attribute], others: dict[str, Attribute]) -> bool:
        """Whether `_sorted` would change nothing, as in all that a printer has written."""
        if self.definition is None:
            return True
        declared = self.definition.attributes
        if any(name in declared for name in others) or not _has_all(properties, self.defaults):
            return False
        return self._declares(properties)

    def _declares(self, properties: dict[str, Attribute]) -> bool:
        definition = cast(OpDefinition, self.definition)
        return definition.is_open or all(name in definition.attributes for name in properties)

    def _sorted(
        self,
        properties: dict[str, Attribute],
        attributes: dict[str, Attribute],
        types: tuple[Type, ...],
    ) -> Signature:
        declared = cast(OpDefinition, self.definition).attributes
        own = self.defaults.copy()
        others: dict[str, Attribute] = {}
        for name, value in attributes.items():
            rule = declared.get(name)
            # A property that MLIR stores as no attribute may have a discardable namesake.
            if rule is not None and rule.is_property:
                rule = None if name in properties or not rule.accepts(value) else rule
            (others if rule is None else own)[name] = value
        own.update(properties)
        first, second = dictionary_of(own), dictionary_of(others) if others else EMPTY
        key = (first, second, types)
        found = self.signatures.get(key)
        if found is not None:
            return found
        kind = self if self._declares(properties) else self.variant_of(EXTENDED)
        return kind._unique(first, second, types)


def _definition_of(variant: str, declared: OpDefinition | None) -> OpDefinition | None:
    if not variant or declared is None:
        return declared
    from ..declare.misfits import extended_definition, foreign_definition  # few inputs need these

    return extended_definition(declared) if variant == EXTENDED else foreign_definition(declared)


def _has_all(entries: dict[str, Attribute], wanted: dict[str, Attribute]) -> bool:
    return all(name in entries for name in wanted)


class OperandGroups:
    """The positions of each declared group, among `count` operands."""

    def __init__(self, count: int, positions: dict[str, range]) -> None:
        self.count = count
        self.positions = positions
        self.slices = {name: slice(each.start, each.stop) for name, each in positions.items()}


@mypyc_attr(weakrefs=True)
class Signature:
    """An operation's name, attributes and result types. Equal signatures are one object."""

    def __init__(
        self, kind: OpKind, properties: DictAttr, attributes: DictAttr, types: tuple[Type, ...]
    ) -> None:
        self.kind = kind
        self.name = kind.name
        self.properties = properties
        self.attributes = attributes
        self.types = types
        self.bulk = bulk(properties) + bulk(attributes)
        """As `bulk` of an attribute: what lives long should not hold it unless this is 0."""
        for type in types:
            self.bulk += bulk(type)
        self.serial: i64 = next(_SERIALS)
        self.bits: i64 = 0
        self.effects: i64 = 0
        self.constant: Attribute | None = None  # the value of a constant operation
        self.entries = entries_of(properties)
        self.packed: bytes | None = None  # see `ir/body/packing.py`
        self.groups: OperandGroups | None = None  # as last asked for
        self.symbol_refs: tuple[SymbolRefAttr, ...] = ()
        names_symbols = has_symbol_refs(attributes) or has_symbol_refs(properties)
        for type in types:
            names_symbols = names_symbols or has_symbol_refs(type)
        if names_symbols:
            self.symbol_refs = symbol_refs_in([*types, attributes, properties])
        self.describe()

    def describe(self) -> None:
        definition, merged = self.kind.definition, self._merged()
        self.entries = entries_of(merged)
        self.bits, self.groups = self.kind.bits, None
        self.constant = self.entries.get("value") if self.bits & IS_CONSTANT else None
        effects = Effect.UNKNOWN if definition is None else definition.effects
        self.effects = effects if isinstance(effects, int) else effects(merged.entries)

    def _merged(self) -> DictAttr:
        """The defaults, overridden by the attributes and then the properties."""
        properties, defaults = entries_of(self.properties), self.kind.defaults
        if self.attributes is EMPTY and RAW_PROPERTIES not in properties:
            if _has_all(properties, defaults):
                return self.properties
        entries = {**defaults, **entries_of(self.attributes), **properties}
        entries.pop(RAW_PROPERTIES, None)
        return dictionary_of(entries)

    def has_namesakes(self) -> bool:
        """Whether a property hides a discardable attribute, which only generic form can show."""
        if self.attributes is EMPTY:
            return False
        return not entries_of(self.attributes).keys().isdisjoint(entries_of(self.properties))

    def with_attribute(self, name: str, value: Attribute | None) -> Signature:
        """Set an attribute, or with `None` remove it. A property stays a property."""
        if value is not None and name in entries_of(self.properties):
            changed = self.properties.entries
            changed[name] = value
            return self.kind.signature(dictionary_of(changed), self.attributes, self.types)
        properties, attributes = self.properties.entries, self.attributes.entries
        if value is None:
            properties.pop(name, None)
            attributes.pop(name, None)
        else:
            attributes[name] = value
        return self.kind.signature(dictionary_of(properties), dictionary_of(attributes), self.types)

    def in_context(self, context: Context) -> Signature:
        return context._kind(self.kind.key).signature(self.properties, self.attributes, self.types)

    def with_types(self, types: tuple[Type, ...]) -> Signature:
        return self.kind.signature(self.properties, self.attributes, types)


def symbol_refs_in(pending: list[Attribute]) -> tuple[SymbolRefAttr, ...]:
    """The references in `pending`, from its end back, once each."""
    found: list[SymbolRefAttr] = []
    seen: set[Attribute] = set()
    while pending:
        each = pending.pop()
        if has_symbol_refs(each) and each not in seen:
            seen.add(each)
            if isinstance(each, SymbolRefAttr):
                found.append(each)
            elif isinstance(each, (DialectAttr, DialectType)):
                pending.extend(symbols_in_text(each.parts)[::-1])
            pending.extend(nested_attributes(each)[::-1])
    return tuple(found)

"""Our operations as xDSL's, with a record of what each one came from."""

from __future__ import annotations

from typing import NamedTuple

from xdsl import ir as xir
from xdsl.dialects.builtin import UnregisteredOp
from xdsl.irdl import IRDLOperation

from ...ir import Attribute, Block, Builder, DictAttr, Operation, Region, Value, traits
from .attributes import Attributes, Locations, Refusal, Spellings

Entries = dict[str, xir.Attribute]


class Shape(NamedTuple):
    """How xDSL sees the operations that have one name and the same attributes."""

    kind: type[xir.Operation]
    properties: Entries
    attributes: Entries


class Outbound:
    """Converts one function and the headers around it."""

    def __init__(self, spellings: Spellings) -> None:
        self._context = spellings.context
        self.attributes = Attributes(spellings)
        self.locations = Locations(self.attributes)
        self.origins: dict[xir.Operation, tuple[Operation, Shape]] = {}
        # xDSL hands a value's name on to its replacement, which tells us what replaced what.
        self.named: dict[str | None, Operation] = {}
        self.symbols: dict[str, None] = {}
        self._shapes: dict[tuple[str, DictAttr, DictAttr], Shape] = {}
        self._values: dict[Value, xir.SSAValue] = {}
        self._blocks: dict[Block, xir.Block] = {}
        self._early: list[tuple[Operation, xir.Operation]] = []

    def function(self, op: Operation) -> xir.Operation:
        made = self._operation(op, [self._region(each) for each in op.regions])
        for user, twin in self._early:
            twin.operands = [self._values[each] for each in user.operands]
        return made

    def header(self, op: Operation) -> xir.Operation:
        """An operation without what its regions hold."""
        kind, is_table = self._context.get_op(op.name), op.has_trait(traits.SYMBOL_TABLE)
        count = len(kind.get_irdl_definition().regions) if issubclass(kind, IRDLOperation) else 0
        regions = [xir.Region([xir.Block()] if is_table else []) for _ in range(count)]
        return self._operation(op, regions)

    def _region(self, region: Region) -> xir.Region:
        for block in region.blocks:
            types = self.attributes.all_to_xdsl([each.type for each in block.arguments])
            twin = self._blocks[block] = xir.Block(arg_types=types)
            for argument, value in zip(block.arguments, twin.args, strict=True):
                value.location = self.locations.to_xdsl(argument.location)
                self._values[argument] = value
        for block in region.blocks:
            twin = self._blocks[block]
            for op in block.operations:
                twin.add_op(self._operation(op, [self._region(each) for each in op.regions]))
        return xir.Region([self._blocks[block] for block in region.blocks])

    def _operation(self, op: Operation, regions: list[xir.Region]) -> xir.Operation:
        key = (op.name, op.properties, op.discardable_attributes)
        shape = self._shapes.get(key) or self._shape(op)
        operands = [self._values[each] for each in op.operands if each in self._values]
        made = shape.kind.create(
            operands=operands,
            result_types=self.attributes.all_to_xdsl([each.type for each in op.results]),
            properties=shape.properties,
            attributes=shape.attributes,
            location=self.locations.to_xdsl(op.location),
            successors=[self._blocks[each] for each in op.successors],
            regions=regions,
        )
        if key not in self._shapes:  # now with the defaults that xDSL fills in
            shape = Shape(shape.kind, dict(made.properties), dict(made.attributes))
            self._shapes[key] = shape
        if len(operands) < len(op.operands):
            self._early.append((op, made))
        name = f"v{len(self.origins)}"
        for result in op.results:
            value = self._values[result] = made.results[result.index]
            value.name_hint = name
        self.named[name] = op
        self.origins[made] = op, shape
        return made

    def _shape(self, op: Operation) -> Shape:
        self.symbols.update({each.root: None for each in op.symbol_refs})
        own, others = op.properties.entries, op.discardable_attributes.entries
        if "" in own:
            raise Refusal(f"xDSL cannot hold the properties of '{op.name}'", op)
        kind = self._context.get_op(op.name)
        if issubclass(kind, IRDLOperation):
            definition = kind.get_irdl_definition()
            every = others | own
            declared = definition.properties.keys() | definition.attributes.keys()
            lacking = {x for x in own.keys() - declared if not _is_default(op, x)}
            is_clear = not any(self.attributes.is_hidden(every[x]) for x in every.keys() & declared)
            # xDSL would ignore a property that it lacks, such as one that makes a loop unsigned,
            # but it leaves alone what it does not know at all. Symbols must be found by name.
            if (is_clear and not lacking) or op.symbol_name is not None:
                others = {x: every[x] for x in every if x not in own or x in definition.attributes}
                own = {x: every[x] for x in every if x in definition.properties or x in lacking}
                others = {x: others[x] for x in others if x not in own}
            else:
                kind = UnregisteredOp.with_name(op.name)
        return Shape(kind, self._entries(own), self._entries(others))

    def _entries(self, entries: dict[str, Attribute]) -> Entries:
        return {name: self.attributes.to_xdsl(value) for name, value in entries.items()}


def _is_default(op: Operation, name: str) -> bool:
    """Whether the operation would mean the same without this property."""
    rest = op.properties.entries
    value = rest.pop(name)
    if name == "operandSegmentSizes":
        return False
    return Builder(op.context).create(op.name, properties=rest).get_attribute(name) is value

"""What xDSL's passes left, as our operations again."""

from __future__ import annotations

from xdsl import ir as xir
from xdsl.dialects.builtin import UnregisteredOp

from ...ir import Attribute, Block, Builder, Location, Operation, Region, Value, erase_blocks
from .attributes import Refusal
from .outbound import Entries, Outbound, Shape

_Ours = dict[str, Attribute]
_UNREGISTERED_NAME = "op_name__"  # the attribute in which xDSL keeps it


def name_of(op: xir.Operation) -> str:
    return op.op_name.data if isinstance(op, UnregisteredOp) else op.name


class Inbound:
    """Converts one function back, and the symbols that were added beside it."""

    def __init__(self, outbound: Outbound, anchor: Operation) -> None:
        self._anchor = anchor
        self._attributes = outbound.attributes
        self._locations = outbound.locations
        self._origins = outbound.origins
        self._named = outbound.named
        self._values: dict[xir.SSAValue, Value] = {}
        self._blocks: dict[xir.Block, Block] = {}
        self._early: list[tuple[xir.Operation, Operation]] = []

    def symbol(self, op: xir.Operation) -> Operation:
        """A detached copy of a new symbol."""
        made = self._operation(op, Builder(self._anchor.context), self._anchor.location)
        self._connect_early()
        return made

    def replace_anchor(self, function: xir.Operation, shape: Shape) -> None:
        """Give the anchor the attributes and body of `function`, or refuse and change nothing."""
        anchor = self._anchor
        own, others = self._entries(function, (anchor, shape))
        location = self._location(function.location, anchor.location)
        draft = Builder(anchor.context).create(anchor.name, regions=len(function.regions))
        for source, target in zip(function.regions, draft.regions, strict=True):
            self._region(source, target, location)
        self._connect_early()
        for new, region in zip(draft.regions, anchor.regions, strict=True):
            erase_blocks(region.blocks)
            for block in new.blocks:
                block.move_to_end(region)
        draft.erase()
        entries = others | own
        for name in [*anchor.properties, *anchor.discardable_attributes]:
            if name not in entries:
                anchor.remove_attribute(name)
        for name, value in entries.items():
            if anchor.get_attribute(name) is not value:
                anchor.set_attribute(name, value)
        if location is not anchor.location:
            anchor.set_location(location)

    def _connect_early(self) -> None:
        for user, made in self._early:
            if not all(each in self._values for each in user.operands):
                problem = f"'{made.name}' uses a value that was erased, or is not in its function"
                raise Refusal(problem, made)
            made.set_operands([self._values[each] for each in user.operands])
        self._early.clear()

    def _region(self, source: xir.Region, target: Region, around: Location) -> None:
        for block in source.blocks:
            twin = self._blocks[block] = target.add_block()
            for argument in block.args:
                type = self._attributes.type(argument.type)
                location = self._location(argument.location, around)
                self._values[argument] = twin.add_argument(type, location)
        for block in source.blocks:
            builder, ops = Builder.at_end(self._blocks[block]), list(block.ops)
            for op, location in zip(ops, self._locate(ops, around), strict=True):
                self._operation(op, builder, location)

    def _location(self, location: xir.Attribute, default: Location) -> Location:
        return self._locations.from_xdsl(location) if self._locations.is_set(location) else default

    def _locate(self, ops: list[xir.Operation], around: Location) -> list[Location]:
        """xDSL gives a new operation no location. It gets that of the one that it replaced."""
        kept = {self._origins[op][0] for op in ops if op in self._origins}
        found, fallback = [], around
        for op in reversed(ops):
            if op in self._origins:
                origin = self._origins[op][0]
                found.append(self._location(op.location, origin.location))
                # New operations without a name stand for what went missing at their place.
                before = origin.previous_op
                fallback = found[-1] if before is None or before in kept else before.location
                continue
            replaced = self._named.get(op.results[0].name_hint) if op.results else None
            if replaced is not None:
                fallback = replaced.location
            fallback = self._location(op.location, fallback)
            found.append(fallback)
        return found[::-1]

    def _operation(self, op: xir.Operation, builder: Builder, location: Location) -> Operation:
        own, others = self._entries(op, self._origins.get(op))
        operands = [self._values[each] for each in op.operands if each in self._values]
        if not all(each in self._blocks for each in op.successors):
            raise Refusal(f"'{name_of(op)}' branches to a block that is not in its region")
        made = builder.create(
            name_of(op),
            operands,
            self._attributes.types([each.type for each in op.results]),
            others,
            properties=own,
            successors=[self._blocks[each] for each in op.successors],
            regions=len(op.regions),
            location=location,
        )
        if len(operands) < len(op.operands):
            self._early.append((op, made))
        self._values.update(zip(op.results, made.results, strict=True))
        for source, target in zip(op.regions, made.regions, strict=True):
            self._region(source, target, location)
        return made

    def _entries(
        self, op: xir.Operation, origin: tuple[Operation, Shape] | None
    ) -> tuple[_Ours, _Ours]:
        """Its properties and other attributes: those of its origin, with the passes' edits."""
        own: _Ours = {}
        others: _Ours = {}
        properties: Entries = {}
        attributes: Entries = {}
        if origin is not None:
            source, (_, properties, attributes) = origin
            own, others = source.properties.entries, source.discardable_attributes.entries
            if op.properties == properties and op.attributes == attributes:
                return own, others
        # xDSL may hold as a property what we hold as an attribute, and the other way round.
        sides = [(properties, op.properties, own, others), (attributes, op.attributes, others, own)]
        for before, after, usual, opposite in sides:
            for name in before.keys() - after.keys():
                (usual if name in usual else opposite).pop(name, None)
        for before, after, usual, opposite in sides:
            for name, value in after.items():
                if before.get(name) != value and name != _UNREGISTERED_NAME:
                    is_moved = name in before and name in opposite and name not in usual
                    (opposite if is_moved else usual)[name] = self._attributes.from_xdsl(value)
        return own, others

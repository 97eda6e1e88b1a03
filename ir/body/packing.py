"""Linked IR to tables of numbers and back. Unlike text, this keeps invalid IR as it is."""

from __future__ import annotations

import marshal
from typing import TYPE_CHECKING, Any, Final, cast

from ..attributes.base import Attribute, Type, alias_depth, bulk, key_of, text_length, unique
from ..attributes.builtin import EMPTY, DictAttr
from ..attributes.locations import UNKNOWN, Location, located
from ..blobs import Blob
from ..core import (
    Block,
    BlockArgument,
    Operation,
    Region,
    Value,
    add_regions,
    add_user,
    append_op,
    blocks_in,
    describe,
    distinct_users,
    guard_of,
    has_no_blocks,
    link_block,
    op_kind,
    ops_in,
    set_successors,
    set_tag,
    tag_of,
    thread_memo,
)
from ..core.context import Context, trim_caches
from ..core.listing import ValueList
from ..core.signature import Signature
from ..core.stored import StoredBody, Summary, replace_body, stored_body
from ..errors import IRError
from ..limits import HEADROOM
from ..traits import IS_ISOLATED
from ..verify.verifier import Verifier
from .encoding import join_tables, split_tables

if TYPE_CHECKING:
    from ..text.plain import PlainAliases

CHARACTERS_PER_OP: Final = 50
"""The length of text that one operation is taken for, when sizes are compared."""

BLOB: Final = "blob"
"""In a row, a list refers to another attribute, and a dictionary with this key to a blob."""

_INLINE: Final = -1
_SHORT: Final = 300  # characters of text


class PackedBody(StoredBody):
    """Regions as tables of numbers. The isolated operations in them have bodies of their own."""

    def __init__(
        self,
        size: int,
        summary: Summary | None,
        data: bytes,
        inner: list[StoredBody],
        blobs: list[Blob],
        plain: PlainAliases | None = None,
    ) -> None:
        super().__init__(size, summary)
        self.data = data
        self.inner = inner
        self.blobs = blobs  # the tables hold their positions here
        self.plain = plain  # the aliases that it holds by number

    def load(self, op: Operation) -> None:
        with HEADROOM:
            unpack(op, self)

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedBody, (self.size, self.summary, self.data, self.inner, self.blobs, self.plain)


class AbsentBody(StoredBody):
    """A body that a worker was not sent."""

    def load(self, op: Operation) -> None:
        raise IRError(f"the body of {describe(op)} was not sent to this worker")

    def __reduce__(self) -> tuple[Any, ...]:
        return AbsentBody, (0, None)


def _attribute_classes(base: type[Attribute]) -> dict[str, type[Attribute]]:
    found = {base.__name__: base}
    for each in base.__subclasses__():
        found.update(_attribute_classes(each))
    return found


class Packer:
    """Packs operations. With `opened`, only those keep their blocks, and the `whole` a body.

    What is among the `plain` aliases is packed as its number there.
    """

    def __init__(
        self,
        opened: set[Operation] | None,
        verifier: Verifier | None,
        plain: PlainAliases | None = None,
    ) -> None:
        self._plain = plain
        self._opened = opened
        self.whole: set[Operation] = set()
        self._verifier = verifier
        self._attributes: dict[Attribute, int] = {}
        self._attribute_rows: list[Any] = []
        self._blobs: list[Blob] = []
        self._signatures: dict[Signature, int] = {}
        self._signature_rows: list[object] = []
        self._values = ValueList()
        self._blocks: dict[Block, int] = {}
        self._numbers: list[int] = []
        self._inner: list[StoredBody] = []
        self._base: Location | None = None  # that of the last place, and its number
        self._base_number = 0
        self.ops: list[Operation] = []

    def _attribute(self, attribute: Attribute) -> int:
        number = self._attributes.get(attribute)
        if number is None:
            key = key_of(attribute)
            alias = None if self._plain is None else self._plain.by_value.get(attribute)
            row = (key[0].__name__, self._parameter(key[1:])) if alias is None else alias.number
            number = self._attributes[attribute] = len(self._attribute_rows)
            self._attribute_rows.append(row)
        return number

    def _parameter(self, item: object) -> object:
        if isinstance(item, Attribute):
            return [self._attribute(item)]
        if isinstance(item, tuple):
            return tuple([self._parameter(each) for each in item])
        if type(item) is Blob:
            self._blobs.append(item)
            return {BLOB: len(self._blobs) - 1}
        return item

    def _signature(self, signature: Signature) -> int:
        number = self._signatures.get(signature)
        if number is None:
            number = self._signatures[signature] = len(self._signature_rows)
            if signature.packed is None:
                signature.packed = _packed_alone(signature)
            self._signature_rows.append(signature.packed or self._signature_row(signature))
        return number

    def _signature_row(self, signature: Signature) -> Any:
        return signature.kind.key, [self._attribute(each) for each in _parts_of(signature)]

    def _location(self, base: Location, place: int) -> None:
        if place < 0 and self._plain is not base:
            base, place = located(base, place), 0
        if place >= 0 and base is not self._base:
            self._base, self._base_number = base, self._attribute(base)
        self._numbers.append(0 if place < 0 else self._base_number)
        self._numbers.append(place)

    def operation(self, op: Operation) -> None:
        numbers = self._numbers
        guard = guard_of(op)
        is_whole = guard is None or self._opened is None or guard.is_visible()
        if is_whole and guard is not None and guard.stand_in is not None:
            op = guard.stand_in
        op._packed_at = len(self.ops)
        self.ops.append(op)
        if guard is None or is_whole:
            numbers.append(self._signature(op._signature))
            self._location(op._location, op._place)
        else:  # a sibling of an ancestor, as it was when its adaptor began
            numbers.append(self._signature(guard.signature))
            self._location(guard.location, guard.place)
        numbers.append(len(op._regions))
        for result in op._results:
            self._values.add(result)
        if op._regions:
            body = self._body_of(op)
            numbers.append(tag_of(op))
            numbers.append(_INLINE if body is None else len(self._inner))
            if body is None:
                self.regions(op)
            else:
                self._inner.append(body)

    def _body_of(self, op: Operation) -> StoredBody | None:
        if has_no_blocks(op):
            return None
        if self._opened is not None and op not in self.whole:
            return None if op in self._opened else AbsentBody(0, None)
        if stored_body(op) is not None or not op._signature.bits & IS_ISOLATED:
            return stored_body(op)
        verifier = self._verifier
        summary = verifier.summary() if verifier is not None and verifier.verify(op) else None
        return pack(op, summary, verifier)

    def regions(self, op: Operation) -> None:
        numbers = self._numbers
        for region in op._regions:
            blocks = blocks_in(region)
            numbers.append(len(blocks))
            for block in blocks:
                self._blocks[block] = len(self._blocks)
                numbers.append(len(block._arguments))
                for argument in block._arguments:
                    self._values.add(argument)
                    numbers.append(self._attribute(argument._type))
                    self._location(argument._location, argument._place)
                ops = ops_in(block)
                numbers.append(len(ops))
                for each in ops:
                    self.operation(each)

    def finish(self, summary: Summary | None) -> PackedBody:
        numbers = self._numbers
        for op in self.ops:
            numbers.append(len(op._operands))
            for value in op._operands:
                number: int = self._values.index(value)
                numbers.append(~self._attribute(value._type) if number < 0 else number)
            numbers.append(len(op._successors))
            for block in op._successors:
                numbers.append(self._blocks.get(block, -1))
        self._add_orders()
        data = join_tables(self._attribute_rows, self._signature_rows, numbers)
        size = CHARACTERS_PER_OP * len(self.ops) + sum([each.size for each in self._inner])
        return PackedBody(size, summary, data, self._inner, self._blobs, self._plain)

    def _add_orders(self) -> None:
        """Record the users and predecessors that are not in IR order, for passes can see that."""
        for number, value in enumerate(self._values.values):
            if value._use_count > 1 and not self._are_in_order(value._users):
                self._add_order(number, distinct_users(value))
        for block, number in self._blocks.items():
            if len(block._branches) > 1 and not self._are_in_order(list(block._branches)):
                self._add_order(~number, list(block._branches))

    def _position(self, op: Operation) -> int:
        """-1 for one that is not packed here."""
        position = op._packed_at
        return position if position < len(self.ops) and self.ops[position] is op else -1

    def _are_in_order(self, ops: list[Operation]) -> bool:
        last = -1
        for op in ops:
            position = self._position(op)
            if 0 <= position < last:
                return False
            last = max(last, position)
        return True

    def _add_order(self, holder: int, ops: list[Operation]) -> None:
        order = [self._position(op) for op in ops if self._position(op) >= 0]
        self._numbers.append(holder)
        self._numbers.append(len(order))
        self._numbers.extend(order)


def _parts_of(signature: Signature) -> list[Attribute]:
    parts: list[Attribute] = [signature.properties, signature.attributes]
    parts.extend(signature.types)
    return parts


def _packed_alone(signature: Signature) -> bytes:
    """A short signature has tables of its own, so that many bodies pack and read it only once."""
    for each in _parts_of(signature):
        if alias_depth(each) or bulk(each) or text_length(each) > _SHORT:
            return b""
    packer = Packer(None, None)
    row = packer._signature_row(signature)
    return marshal.dumps((packer._attribute_rows, row), 2)


def _signature_from(context: Context, row: Any, attributes: list[Attribute]) -> Signature:
    found = [attributes[number] for number in row[1]]
    types = tuple([cast(Type, each) for each in found[2:]])
    kind = op_kind(context, row[0])
    return kind.signature(cast(DictAttr, found[0]), cast(DictAttr, found[1]), types)


class Unpacker:
    """Rebuilds what a `Packer` packed. Operations in `reuse` are refilled instead of made anew."""

    def __init__(self, context: Context, body: PackedBody, reuse: dict[int, Operation]) -> None:
        attribute_rows, signature_rows, numbers = split_tables(body.data)
        self._context = context
        self._inner = body.inner
        self._plain = body.plain
        self._reuse = reuse
        self._numbers: list[int] = numbers
        self._next = 0
        self._values: list[Value] = []
        self._blocks: list[Block] = []
        self.ops: list[Operation] = []
        self._attributes = unpack_attributes(attribute_rows, body.blobs, body.plain)
        self._signatures: list[Signature] = []
        known: dict[bytes, Signature] = thread_memo(context, "packed signatures")
        for row in signature_rows:
            if not isinstance(row, bytes):
                self._signatures.append(_signature_from(context, row, self._attributes))
                continue
            if row not in known:
                own, parts = marshal.loads(row)
                known[row] = _signature_from(context, parts, unpack_attributes(own, []))
            self._signatures.append(known[row])

    def _take(self) -> int:
        self._next += 1
        return self._numbers[self._next - 1]

    def _location(self) -> Location:
        """The base of the place that comes next."""
        number = self._take()
        return cast(
            Location, self._plain if self._numbers[self._next] < 0 else self._attributes[number]
        )

    def operation(self) -> Operation:
        signature = self._signatures[self._take()]
        op = Operation(signature, (), self._location(), self._take())
        regions = self._take()
        if regions:
            set_tag(op, self._take())
            op = _refill(self._reuse.pop(tag_of(op), None), op)
            add_regions(op, regions)
        self.ops.append(op)
        for result in op._results:
            self._values.append(result)
        if regions:
            body = self._take()
            if body == _INLINE:
                self.regions(op)
            else:
                replace_body(op, self._inner[body])
        return op

    def regions(self, op: Operation) -> None:
        for region in op._regions:
            for _ in range(self._take()):
                self._block(region)

    def _block(self, region: Region) -> None:
        block = Block()
        link_block(region, block, None)
        self._blocks.append(block)
        arguments: list[BlockArgument] = []
        for index in range(self._take()):
            type = cast(Type, self._attributes[self._take()])
            arguments.append(BlockArgument(type, block, index, self._location(), self._take()))
            self._values.append(arguments[-1])
        block._arguments = tuple(arguments)
        for _ in range(self._take()):
            append_op(block, self.operation())

    def finish(self) -> None:
        for op in self.ops:
            count = self._take()
            if count == 2:
                op._operands = (self._operand(), self._operand())
            elif count:
                op._operands = tuple([self._operand() for _ in range(count)])
            for value in op._operands:
                add_user(value, op)
            count = self._take()
            if count:
                set_successors(op, tuple([self._successor() for _ in range(count)]))
        while self._next < len(self._numbers):
            holder = self._take()
            ops = [self.ops[self._take()] for _ in range(self._take())]
            if holder < 0:
                block = self._blocks[~holder]
                block._branches = {op: block._branches[op] for op in ops}
            else:
                value = self._values[holder]
                value._users = [op for op in ops for each in op._operands if each is value]

    def _operand(self) -> Value:
        number = self._take()
        if number >= 0:
            return self._values[number]
        # Invalid IR used a value from nowhere. It still does.
        kind = op_kind(self._context, "builtin.unrealized_conversion_cast")
        signature = kind.signature(EMPTY, EMPTY, (cast(Type, self._attributes[~number]),))
        return Operation(signature, (), UNKNOWN, 0)._results[0]

    def _successor(self) -> Block:
        number = self._take()
        return self._blocks[number] if number >= 0 else Block()


ATTRIBUTE_CLASSES: Final = _attribute_classes(Attribute)


def unpack_attributes(
    rows: list[Any], blobs: list[Blob], plain: PlainAliases | None = None
) -> list[Attribute]:
    attributes: list[Attribute] = []
    for row in rows:
        if plain is not None and isinstance(row, int):
            attributes.append(plain.value(plain.all[row]))
            continue
        name, parameters = row
        key = (ATTRIBUTE_CLASSES[name], *_parameter(parameters, attributes, blobs))
        attributes.append(unique(key))
    return attributes


def _parameter(item: object, known: list[Attribute], blobs: list[Blob]) -> Any:
    if isinstance(item, list):
        return known[item[0]]
    if isinstance(item, tuple):
        return tuple([_parameter(each, known, blobs) for each in item])
    return blobs[item[BLOB]] if isinstance(item, dict) else item


def _refill(old: Operation | None, new: Operation) -> Operation:
    if old is None:
        return new
    old._signature, old._location, old._place = new._signature, new._location, new._place
    old._state, old._results = 0, new._results
    for result in old._results:
        result._op = old
    return old


def pack(op: Operation, summary: Summary | None, verifier: Verifier | None = None) -> PackedBody:
    """Pack the regions of `op`. With a `verifier`, nested bodies that are valid get summaries."""
    packer = Packer(None, verifier)
    packer.regions(op)
    return packer.finish(summary)


def unpack(op: Operation, body: PackedBody, reuse: dict[int, Operation] | None = None) -> None:
    replace_body(op, None)
    unpacker = Unpacker(op.context, body, reuse or {})
    unpacker.regions(op)
    unpacker.finish()


def pack_op(op: Operation) -> PackedBody:
    """Pack `op` with its header."""
    packer = Packer(None, None)
    packer.operation(op)
    return packer.finish(None)


def unpack_op(context: Context, packed: StoredBody) -> list[Operation]:
    """Undo `pack_op`. The first of the operations holds the others."""
    trim_caches(context)
    unpacker = Unpacker(context, cast(PackedBody, packed), {})
    unpacker.operation()
    unpacker.finish()
    return unpacker.ops

"""What the arguments of a builder come to: operands, attributes and inferred types."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Final

from ..attributes.base import Attribute, Type, TypedAttr
from ..attributes.dense import DenseArrayAttr
from ..attributes.locations import Location
from ..attributes.types import I32, NONE, FunctionType, element_type_of
from ..builder import Builder, entered_builders
from ..core import Block, Operation, Value
from ..core.context import Context
from ..core.named import python_name
from ..declare.definition import SEGMENTS, OpDefinition, is_variable
from ..errors import Invalid
from ..interfaces import CallLike
from ..text.op_state import inferred_results, inferred_types
from ..traits import IS_CONSTANT
from ..verify.declared import check_signature
from .coercion import attribute_for, constant_of, usual_type
from .signatures import Slot, gives_value, slots_of

# The operands whose types a loop's results have. Their declarations do not say.
_CARRIED: Final = {
    "scf.for": "initArgs",
    "scf.while": "inits",
    "scf.parallel": "initVals",
    "scf.forall": "outputs",
    "affine.for": "inits",
}


def create(name: str, *parts: Any, **others: Any) -> Operation:
    """`Builder.create`, at the innermost place. A rewriter further out hears of it."""
    builders = entered_builders()
    op: Operation = builders[-1].create(name, *parts, **others)
    if isinstance(builders[-1], Builder) and op.parent_block is not None:
        for rewriter in [each for each in builders if not isinstance(each, Builder)][-1:]:
            rewriter.notify(op)
    return op


class Recipe:
    """An operation to build. An operand is a value's number, or a constant's attribute."""

    def __init__(self, definition: OpDefinition, regions: int) -> None:
        self._name = definition.name
        self._regions = regions
        self.gives_value = gives_value(definition)
        self.operands: list[int | TypedAttr] = []
        self.successors: list[int] = []
        self.types: list[Type] = []
        self.attributes: dict[str, object] = {}

    def build(self, parts: list[Any], location: Location | None) -> Operation:
        constant = "llvm.mlir.constant" if self._name.startswith("llvm.") else "arith.constant"
        operands = [
            parts[each]
            if isinstance(each, int)
            else create(constant, (), [each.type], {"value": each}, location=location).result
            for each in self.operands
        ]
        return create(
            self._name,
            operands,
            self.types,
            self.attributes,
            successors=[parts[each] for each in self.successors],
            regions=self._regions,
            location=location,
        )


class Planner:
    """Works out a recipe. All that can go wrong is found before anything is inserted."""

    def __init__(self, definition: OpDefinition, context: Context, given: dict[str, Any]) -> None:
        self._definition = definition
        self._context = context
        self._attributes: dict[str, Attribute] = {}
        self._others = dict(given.get("attributes") or {})
        self._parts: dict[str, list[Any]] = {}
        self._types: dict[str, list[Type]] = {}
        self._regions = sum(not each.is_variadic for each in definition.regions.values())
        self._callee: Attribute | None = None
        slots = [(slot, given.get(slot.parameter)) for slot in slots_of(definition)]
        for slot, value in sorted(slots, key=lambda pair: pair[0].role == "attribute"):
            try:
                self._take(slot, value)
            except ValueError as error:
                raise ValueError(f"for '{slot.parameter}', {error}") from None

    def _take(self, slot: Slot, value: Any) -> None:
        if value is None and slot.is_required:
            raise ValueError("None is not enough")
        if slot.role == "region":
            self._regions += value or 0
        elif slot.role == "attribute":
            if value is not None:
                self._take_attribute(slot, value)
        elif slot.role == "result":
            if value is not None:
                self._types[slot.name] = _listed(value)
        else:
            items = _listed(value)
            if slot.constraint.segments:
                sizes = [len(_listed(each)) for each in items]
                self._attributes[slot.constraint.segments] = DenseArrayAttr.get(sizes, I32)
                items = [each for group in items for each in _listed(group)]
            items = [each.result if isinstance(each, Operation) else each for each in items]
            self._parts[slot.name] = items
            if slot.role == "operand" and all(isinstance(each, Value) for each in items):
                self._types[slot.name] = [each.type for each in items]

    def _take_attribute(self, slot: Slot, value: Any) -> None:
        definition = self._definition
        types = [self._types[name] for name in definition.results if name in self._types]
        is_plain = not isinstance(value, (Attribute, str, Operation))
        if definition.bits & IS_CONSTANT and slot.name == "value" and types and is_plain:
            value = constant_of(value, types[0][0])
        if isinstance(value, Operation):
            self._callee = value.get_attribute("function_type")
        attribute = attribute_for(value, slot.constraint, self._context)
        if attribute is not None:
            self._attributes[slot.name] = attribute

    def _settle_numbers(self, name: str) -> None:
        """Turn the numbers among some operands into the attributes of constants."""
        items, constraint = self._parts[name], self._definition.operands[name]
        types = inferred_types(self._definition, self._types, self._attributes, name, len(items))
        if types is None and isinstance(self._callee, FunctionType):
            types = list(self._callee.inputs)
        for index, item in enumerate(items):
            if not isinstance(item, Value):
                type = types[index] if types and index < len(types) else None
                try:
                    items[index] = constant_of(item, type or usual_type(item, constraint))
                except ValueError as error:
                    raise ValueError(f"for '{python_name(name)}', {error}") from None
        self._types[name] = [each.type for each in items]

    def _result_types(self) -> list[Type]:
        definition, types = self._definition, self._types
        first = next(iter(definition.results), "")
        if first and first not in types:
            value = self._attributes.get("value")
            is_call = any(isinstance(each, CallLike) for each in definition.interfaces)
            if definition.name in _CARRIED:
                types[first] = types[_CARRIED[definition.name]]
            elif is_call and isinstance(self._callee, FunctionType):
                types[first] = list(self._callee.results)
            elif definition.bits & IS_CONSTANT and isinstance(value, TypedAttr):
                types.update({} if value.type is NONE else {first: [value.type]})
            elif definition.name == "affine.load":
                types[first] = [element_type_of(types["memref"][0])]
        try:
            return inferred_results(definition, types, self._attributes)
        except ValueError as error:
            slots = [x for x in slots_of(definition) if x.role == "result" and x.name not in types]
            needed = ", ".join(f"'{x.parameter}'" for x in slots if not is_variable(x.constraint))
            if "gives no type" not in str(error):
                raise
            raise ValueError(f"it needs {needed}, which does not follow from the rest") from None

    def plan(self, parts: dict[Value | Block, int]) -> Recipe:
        definition = self._definition
        for name in definition.operands:
            if name not in self._types:
                self._settle_numbers(name)
        types = self._result_types()
        groups = [self._parts[name] for name in definition.operands]
        if definition.has_segments:
            self._attributes[SEGMENTS] = DenseArrayAttr.get([len(each) for each in groups], I32)
        operands = [each for group in groups for each in group]
        blocks = [each for name in definition.successors for each in self._parts[name]]
        attributes = self._others | self._attributes
        self._rehearse(operands, types, attributes, blocks)
        recipe = Recipe(definition, self._regions)
        recipe.types, recipe.attributes = types, attributes
        recipe.successors = [parts.setdefault(each, len(parts)) for each in blocks]
        recipe.operands = [
            parts.setdefault(each, len(parts)) if isinstance(each, Value) else each
            for each in operands
        ]
        return recipe

    def _rehearse(
        self, operands: list[Any], types: list[Type], attributes: dict[str, Any], blocks: list[Any]
    ) -> None:
        """Verify the types and attributes on a detached stand-in."""
        builder = Builder(self._context)
        inputs = [each.type for each in operands]
        source = builder.create("builtin.unrealized_conversion_cast", (), inputs)
        name, regions = self._definition.name, self._regions
        op = builder.create(
            name, source.results, types, attributes, successors=blocks, regions=regions
        )
        try:
            check_signature(op, self._definition)
        except Invalid as problem:
            raise ValueError(f"{problem}") from None
        finally:
            op.erase()
            source.erase()


def _listed(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, Sequence) else [value]

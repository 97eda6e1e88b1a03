"""What the arguments of a builder come to: operands, attributes and inferred types."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Final

from ..attributes.base import Attribute, Type, TypedAttr
from ..attributes.dense import DenseArrayAttr
from ..attributes.dialect import declaration_of
from ..attributes.locations import Location
from ..attributes.types import I32, NONE, FunctionType, TensorType, element_type_of
from ..builder import Builder, entered_builders
from ..core import Block, Operation, Value
from ..core.context import Context
from ..core.named import python_name
from ..declare.definition import SEGMENTS, InferResults, OpDefinition, is_variable
from ..errors import Invalid
from ..inference import Inputs, ShapeRule
from ..interfaces import CallLike
from ..text.op_state import inferred_results, inferred_types
from ..traits import IS_CONSTANT
from ..verify.declared import check_signature
from .arguments import is_value, listed
from .coercion import attribute_for, constant_of
from .constants import Constant, constant_for, constant_shape
from .signatures import Slot, implied_body_of, is_complete, slots_of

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


def build_constant(constant: Constant, location: Location | None = None) -> Value:
    attributes = {constant.attribute: constant.value}
    return create(constant.op_name, (), [constant.type], attributes, location=location).result


class Recipe:
    """An operation to build. An operand is a value's number, or a constant to build first."""

    def __init__(self, definition: OpDefinition, regions: int) -> None:
        self._name = definition.name
        self._regions = regions
        self._body = implied_body_of(definition)
        self.is_complete = is_complete(definition)
        self.operands: list[int | Constant] = []
        self.successors: list[int] = []
        self.types: list[Type] = []
        self.attributes: dict[str, object] = {}

    def build(self, parts: list[Any], location: Location | None) -> Operation:
        operands = [
            parts[each] if isinstance(each, int) else build_constant(each, location)
            for each in self.operands
        ]
        op = create(
            self._name,
            operands,
            self.types,
            self.attributes,
            successors=[parts[each] for each in self.successors],
            regions=self._regions,
            location=location,
        )
        if self._body is not None:
            self._body.add_to(op)
        return op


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
        # What the user gave in place of a whole result type, for the shape rule to complete.
        self._result_shape: list[int] | None = None
        self._result_element: Type | None = None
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
                self._take_result(slot, value)
        elif slot.role != "body":
            is_constant = not is_variable(slot.constraint) and _is_data(value)
            items = [value] if is_constant else listed(value)
            if slot.constraint.segments:
                sizes = [len(listed(each)) for each in items]
                self._attributes[slot.constraint.segments] = DenseArrayAttr.get(sizes, I32)
                items = [each for group in items for each in listed(group)]
            items = [each.result if isinstance(each, Operation) else each for each in items]
            self._parts[slot.name] = items
            if slot.role == "operand" and all(isinstance(each, Value) for each in items):
                self._types[slot.name] = [each.type for each in items]

    def _take_result(self, slot: Slot, value: Any) -> None:
        is_ruled = isinstance(self._definition.infer_results, ShapeRule)
        if is_ruled and len(self._definition.results) == 1 and not slot.constraint.is_variadic:
            if isinstance(value, (list, tuple)) and all(isinstance(x, Integral) for x in value):
                self._result_shape = [int(each) for each in value]
                return
            if isinstance(value, Type) and not isinstance(value, TensorType):
                self._result_element = value
                return
        self._types[slot.name] = listed(value)
        if not all(isinstance(each, Type) for each in self._types[slot.name]):
            raise ValueError(f"{value!r} is not a type")

    def _take_attribute(self, slot: Slot, value: Any) -> None:
        definition = self._definition
        types = [self._types[name] for name in definition.results if name in self._types]
        is_plain = not isinstance(value, (Attribute, str, Operation))
        if definition.bits & IS_CONSTANT and slot.name in ("value", "values") and is_plain:
            if types and definition.name != "tosa.const_shape":
                value = constant_of(value, types[0][0], definition.name)
        elif definition.name == "tosa.clamp" and slot.name.endswith("_val") and is_plain:
            if inputs := self._types.get("input"):
                value = constant_of(value, element_type_of(inputs[0]), definition.name)
        elif slot.name == "iterator_types" and isinstance(value, (list, tuple)):
            value = [self._iterator(each) if isinstance(each, str) else each for each in value]
        if isinstance(value, Operation):
            self._callee = value.get_attribute("function_type")
        attribute = attribute_for(value, slot.constraint, self._context)
        if attribute is not None:
            self._attributes[slot.name] = attribute

    def _iterator(self, keyword: str) -> Attribute:
        dialect = self._definition.name.partition(".")[0]
        made: Attribute = declaration_of(f"#{dialect}.iterator_type").get(value=keyword)
        return made

    def _settle_constants(self, name: str) -> None:
        """Turn the numbers, lists and arrays among some operands into constants."""
        items = self._parts[name]
        types = inferred_types(self._definition, self._types, self._attributes, name, len(items))
        if types is None and isinstance(self._callee, FunctionType):
            types = list(self._callee.inputs)
        for index, item in enumerate(items):
            if not isinstance(item, Value):
                type = types[index] if types and index < len(types) else None
                try:
                    items[index] = constant_for(self._definition, self._parts, name, index, type)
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
        if definition.infer_results is not None and not any(x in types for x in definition.results):
            return list(self._inferred_by_rule(definition.infer_results))
        missing = [
            f"'{slot.parameter}'"
            for slot in slots_of(definition)
            if slot.role == "result" and slot.name not in types and not is_variable(slot.constraint)
            if inferred_types(definition, types, self._attributes, slot.name, 1) is None
        ]
        if missing:
            raise ValueError(f"it needs {', '.join(missing)}, which does not follow from the rest")
        return inferred_results(definition, types, self._attributes)

    def _inferred_by_rule(self, rule: InferResults) -> Sequence[Type]:
        """A rule may rely on the declared constraints, so those are checked first."""
        definition, attributes = self._definition, dict(self._attributes)
        operands = {name: self._types[name] for name in definition.operands}
        for name, value in attributes.items():
            if not definition.attributes[name].accepts(value):
                summary = definition.attributes[name].summary
                raise ValueError(f"for '{python_name(name)}', {value} is no {summary}")
        for name, constraint in definition.operands.items():
            for type in operands[name]:
                if not constraint.accepts(type):
                    problem = f"must be {constraint.summary}, but got '{type}'"
                    raise ValueError(f"operand '{python_name(name)}' {problem}")
            for each in self._parts[name][:1]:
                if (sizes := constant_shape(each)) is not None:
                    attributes[name] = sizes
        if isinstance(rule, ShapeRule):
            inputs = Inputs(operands, attributes, self._result_element)
            return rule.complete(inputs, self._result_shape)
        return rule(operands, attributes)

    def plan(self, parts: dict[Value | Block, int]) -> Recipe:
        definition = self._definition
        for name in definition.operands:
            if name not in self._types:
                self._settle_constants(name)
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
            if (body := implied_body_of(self._definition)) is not None:
                body.add_to(op)
                for each in op.regions[0].blocks[0].operations:
                    if (inner := each._signature.kind.definition) is not None:
                        check_signature(each, inner)
        except Invalid as problem:
            raise ValueError(f"{problem}") from None
        finally:
            op.erase()
            source.erase()


def _is_data(value: Any) -> bool:
    """Whether it is a list of numbers, or of such lists."""
    return isinstance(value, (list, tuple)) and not any(map(is_value, value))

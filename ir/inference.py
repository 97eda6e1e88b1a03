"""What follows from an operation's operands and attributes: its result types, and its body.

A dialect states each rule once. Builders apply it, and so do the verifier or the parser.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Final, TypeAlias, cast

from .attributes.base import Attribute, Type
from .attributes.builtin import IntegerAttr
from .attributes.dense import DenseArrayAttr, DenseElementsAttr
from .attributes.dialect import DialectAttr, DialectType
from .attributes.types import DYNAMIC, ShapedType, TensorType, element_type_of, spell_size
from .errors import Invalid
from .interfaces import Interface

if TYPE_CHECKING:
    from .core import Block, Operation
    from .core.context import Context

Shape: TypeAlias = Sequence[int]

_LONGEST_LIST: Final = 1 << 16


def may_match(first: Shape, second: Shape) -> bool:
    """Whether two shapes may be the same at run time."""
    pairs = zip(first, second, strict=False)
    return len(first) == len(second) and all(a == b or DYNAMIC in (a, b) for a, b in pairs)


def spell_shape(shape: Shape) -> str:
    return "x".join(map(spell_size, shape))


class _Unranked(Exception):
    """A rule asked for the shape of an operand that has none, so the result's is unknown too."""


class Inputs:
    """What a shape rule reads: the types of an operation's operands, and its attributes.

    A builder also lists among the attributes the value of each constant operand that holds a
    shape, under the operand's name. `result_element` is the results' element type, where known.
    """

    def __init__(
        self,
        groups: Mapping[str, Sequence[Type]],
        attributes: Mapping[str, Attribute],
        result_element: Type | None = None,
    ) -> None:
        self.groups = groups
        self.types = [each for group in groups.values() for each in group]
        self.attributes = attributes
        self.result_element = result_element

    @staticmethod
    def of(op: Operation) -> Inputs:
        definition = op._signature.kind.definition
        names = () if definition is None else definition.operands
        groups = {name: [each.type for each in op.operand_group(name)] for name in names}
        element = element_type_of(op.results[0].type) if op.results else None
        return Inputs(groups, op._signature.entries, element)

    def type(self, operand: int | str = 0) -> Type:
        """The type of an operand, by its position or its name."""
        found = self.groups[operand] if isinstance(operand, str) else self.types[operand:]
        if not found:
            raise Invalid("expect at least one input")
        return found[0]

    def element(self, operand: int | str = 0) -> Type:
        return element_type_of(self.type(operand))

    def shape(self, operand: int | str = 0) -> Shape:
        """The shape of an operand. If it has no rank, the rule ends and the result has none."""
        shape = shape_if_ranked(self.type(operand))
        if shape is None:
            raise _Unranked
        return shape

    def ranked_shapes(self, types: Sequence[Type]) -> list[Shape]:
        """The shapes of those `types` that have a rank. If none has, the rule ends likewise."""
        shapes = [shape for each in types if (shape := shape_if_ranked(each)) is not None]
        if not shapes:
            self.type()
            raise _Unranked
        return shapes

    def number(self, name: str) -> int:
        return cast(IntegerAttr, self.attributes[name]).value

    def integers(self, name: str) -> Sequence[int]:
        """The numbers of an `array<...>` or `dense<...>` attribute, or none where it is absent."""
        found = self.attributes.get(name)
        if isinstance(found, DenseElementsAttr):
            count = found.shaped_type.element_count
            if count > _LONGEST_LIST:
                raise Invalid(
                    f"'{name}' has {count} numbers; at most {_LONGEST_LIST} are supported"
                )
            numbers = [int(each.value) for each in found.elements]
            return numbers * count if len(numbers) == 1 else numbers
        return found.values if isinstance(found, DenseArrayAttr) else ()

    def fields(self, name: str) -> dict[str, Any]:
        """The parameters of a dialect's attribute."""
        return cast(DialectAttr, self.attributes[name]).parameters


def shape_if_ranked(type: Type) -> Shape | None:
    return type.shape if isinstance(type, ShapedType) and type.has_rank else None


def first_element(inputs: Inputs) -> Sequence[Type]:
    return [inputs.element()]


class ShapeRule:
    """The types of results that are tensors of one shape. It serves as `infer_results`.

    Args:
        shape: gives that shape, or is `None` if the user must.
        elements: gives the element type of each result, or is `None` if the user must.
        other_elements: whether a valid operation may have other element types than those.
        encoding_of: the operand whose encoding the results keep, if they keep one.

    Both functions raise `Invalid` where the operands and attributes do not fit together.
    """

    def __init__(
        self,
        shape: Callable[[Inputs], Shape] | None,
        elements: Callable[[Inputs], Sequence[Type]] | None = first_element,
        *,
        other_elements: bool = False,
        encoding_of: int | None = None,
    ) -> None:
        self._shape = shape
        self._elements = elements
        self._other_elements = other_elements
        self._encoding_of = encoding_of

    def __call__(
        self, types: Mapping[str, Sequence[Type]], attributes: Mapping[str, Attribute]
    ) -> Sequence[Type]:
        return self.complete(Inputs(types, attributes))

    def complete(self, inputs: Inputs, shape: Shape | None = None) -> Sequence[Type]:
        """The result types, where the user may have given their `shape` or their element type."""
        if shape is None and self._shape is None:
            raise ValueError("it needs 'type', or the shape in its place")
        if inputs.result_element is None and self._elements is None:
            raise ValueError("it needs 'type', or the element type in its place")
        try:
            elements = [] if self._elements is None else self._elements(inputs)
            elements = elements if inputs.result_element is None else [inputs.result_element]
            shape = self._inferred_shape(inputs) if shape is None else shape
        except Invalid as problem:
            raise ValueError(f"{problem}") from None
        source = None if self._encoding_of is None else inputs.type(self._encoding_of)
        encoding = source.encoding if isinstance(source, TensorType) else None
        return [TensorType.get(shape, each, encoding) for each in elements]

    def _inferred_shape(self, inputs: Inputs) -> Shape | None:
        try:
            return None if self._shape is None else self._shape(inputs)
        except _Unranked:
            return None

    def verify_shape(self, op: Operation) -> None:
        """Check that each result may have the inferred shape at run time."""
        shape = self._inferred_shape(Inputs.of(op))
        for result in op.results if shape is not None else ():
            found = shape_if_ranked(result.type)
            if shape is not None and found is not None and not may_match(found, shape):
                raise Invalid(
                    f"expected output shape '{spell_shape(shape)}', got '{spell_shape(found)}'"
                )

    def verify(self, op: Operation) -> None:
        """Check the shapes and the element types. Quantized ones may differ in their scales."""
        self.verify_shape(op)
        if self._elements is None or self._other_elements:
            return
        wanted, found = self._elements(Inputs.of(op)), [element_type_of(x.type) for x in op.results]
        if len(wanted) != len(found):
            raise Invalid(f"expected {len(wanted)} results, but found {len(found)}")
        for this, that in zip(wanted, found, strict=True):
            if not elements_agree([this, that]):
                raise Invalid(f"expected output element type '{this}', got '{that}'")

    def arguments(self) -> dict[str, Any]:
        """The arguments of `Dialect.op` that infer and verify by this rule."""
        return {"infer_results": self, "verify_types": self.verify}


def elements_agree(elements: Sequence[Type]) -> bool:
    """Whether they are one type, or involve a dialect's, for which other rules may hold."""
    return len(set(elements)) < 2 or any(isinstance(each, DialectType) for each in elements)


class ImpliedBody(Interface):
    """An operation whose one block follows from the rest of it, so that nobody writes it.

    `argument_types` maps the operands' types to those of the block's arguments.
    `fill(context, block, attributes)` builds in the block, or raises `ValueError`.
    """

    def __init__(
        self,
        argument_types: Callable[[Sequence[Type]], Sequence[Type]],
        fill: Callable[[Context, Block, Mapping[str, Attribute]], None],
    ) -> None:
        self.argument_types = argument_types
        self.fill = fill

    def add_to(self, op: Operation) -> None:
        """Make the block in the empty region of `op`."""
        types = self.argument_types([each.type for each in op.operands])
        self.fill(op.context, op.regions[0].add_block(types), op.attributes)

"""What structured operations share: inputs, outputs, and a body that sees one element of each."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ... import traits
from ...attributes.affine import AffineMapAttr
from ...attributes.builtin import DictAttr, entries_of
from ...attributes.types import DYNAMIC, MemRefType, ShapedType, TensorType, VectorType
from ...declare.definition import SEGMENTS, InferResults
from ...effects import EffectsOn
from ...errors import Invalid
from ...inference import ImpliedBody
from ...interfaces import ConditionallySpeculatable
from ...traits import Effect
from ..shapes import elements

if TYPE_CHECKING:
    from ...attributes.base import Attribute, Type
    from ...core import Block, Operation, Region, Value
    from ...core.context import Context
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer


def split(op: Operation) -> tuple[Sequence[Value], Sequence[Value]]:
    """The inputs and the outputs."""
    operands = op.operands
    if op.get_attribute(SEGMENTS) is not None:
        count = len(op.operand_range("inputs"))
    else:
        count = len(operands) // 2 if op.name == "linalg.reduce" else len(operands) - 1
    return operands[:count], operands[count:]


def element_of(type: Type) -> Type:
    """What the body sees of an operand. A vector is one element."""
    return type.element_type if isinstance(type, (MemRefType, TensorType)) else type


def shape_of(value: Value) -> Sequence[int]:
    type = value.type
    return type.shape if isinstance(type, ShapedType) and not isinstance(type, VectorType) else ()


def parse_operands(
    parser: Parser, state: OpState, inputs: str = "inputs", outputs: str = "outputs"
) -> list[Type]:
    """Read `{...} ins(...) outs(...)`, and return the types of the body's arguments."""
    if parser.accept("<"):
        parser.attr_dict(state)
        parser.expect(">")
    parser.attr_dict(state)
    for keyword, name in (("ins", inputs), ("outs", outputs)):
        state.operands[name], state.types[name] = [], []
        if parser.accept(keyword):
            parser.expect("(")
            state.operands[name] = parser.operands()
            parser.expect(":")
            state.types[name] = parser.types()
            parser.expect(")")
    return [element_of(each) for each in state.types[inputs] + state.types[outputs]]


def spell_operands(printer: Printer, op: Operation) -> str:
    inputs, outputs = split(op)
    return _spell_group(printer, "ins", inputs) + _spell_group(printer, "outs", outputs)


def _spell_group(printer: Printer, keyword: str, values: Sequence[Value]) -> str:
    return f" {keyword}({printer.values(values)} : {printer.types(values)})" if values else ""


def spell_attributes(printer: Printer, op: Operation, elided: Sequence[str] = ()) -> str:
    """Like `attr_dict`, but a default that is there is printed."""
    entries = entries_of(op.properties) | entries_of(op.discardable_attributes)
    for name in (*elided, SEGMENTS):
        entries.pop(name, None)
    return " " + printer.attribute(DictAttr.get(entries)) if entries else ""


def maps_of(op: Operation) -> list[AffineMapAttr]:
    return [each for each in elements(op, "indexing_maps") if isinstance(each, AffineMapAttr)]


def _result_types(outputs: Sequence[Type]) -> list[Type]:
    """Each tensor among the outputs has a result of its type."""
    return [each for each in outputs if isinstance(each, TensorType)]


def results_like(outputs: str) -> InferResults:
    return lambda types, attributes: _result_types(types[outputs])


def verify_destinations(op: Operation) -> None:
    tensors = _result_types([each.type for each in split(op)[1]])
    if len(tensors) != len(op.results):
        raise Invalid(
            f"expected the number of tensor results ({len(op.results)}) to be equal to "
            f"the number of output tensors ({len(tensors)})"
        )
    for type, result in zip(tensors, op.results, strict=True):
        if type is not result.type:
            raise Invalid(
                f"expected type of output ('{type}') to match "
                f"type of corresponding result ('{result.type}')"
            )


def _verify_operands(op: Operation) -> None:
    verify_destinations(op)
    kinds = {type(x.type) for x in op.operands if isinstance(x.type, (MemRefType, TensorType))}
    if len(kinds) > 1:
        raise Invalid("expected to have pure tensor or buffer semantics")
    if any(isinstance(x.type, ShapedType) and not x.type.has_rank for x in op.operands):
        raise Invalid("expected ranked operands")


def verify_loops(op: Operation, loops: Sequence[Sequence[object]]) -> None:
    """`loops` has, for each dimension of each operand, the loop that runs along it or `None`."""
    sizes: dict[object, int] = {}
    for index, (value, along) in enumerate(zip(op.operands, loops, strict=True)):
        shape = shape_of(value)
        if len(shape) != len(along):
            raise Invalid(
                f"expected operand #{index} rank ({len(shape)}) to match "
                f"the result rank of indexing_map ({len(along)})"
            )
        for size, loop in zip(shape, along, strict=True):
            if loop is not None:
                sizes.setdefault(loop, size)
    if DYNAMIC in sizes.values():
        return  # as in MLIR, sizes are compared only where all loops have fixed bounds
    for index, (value, along) in enumerate(zip(op.operands, loops, strict=True)):
        for dim, (size, loop) in enumerate(zip(shape_of(value), along, strict=True)):
            if loop is not None and size not in (0, DYNAMIC, sizes[loop]):
                raise Invalid(
                    f"inferred input/output operand #{index} has shape's dimension #{dim} "
                    f"to be {sizes[loop]}, but found {size}"
                )


def verify_maps(op: Operation, loops: int | None = None) -> None:
    maps = maps_of(op)
    if len(maps) != len(op.operands):
        raise Invalid(
            f"expected the number of indexing_map ({len(maps)}) to be equal to "
            f"the number of input/output operands ({len(op.operands)})"
        )
    for index, map in enumerate(maps):
        loops = map.dims if loops is None else loops
        if map.symbols:
            raise Invalid(f"unexpected symbols in indexing_map #{index}")
        if map.dims != loops:
            raise Invalid(
                f"expected indexing_map #{index} to have {loops} dim(s) "
                "to match the number of loops"
            )
    along = [[x.value if x.kind == "dim" else None for x in map.results] for map in maps]
    if len({each for row in along for each in row} - {None}) != (loops or 0):
        raise Invalid("invalid indexing maps are non-invertible")
    verify_loops(op, along)


def _verify_body(op: Operation) -> None:
    blocks = op.regions[0].blocks
    if len(blocks) != 1:
        raise Invalid("expects to have 1 region with 1 block")
    if len(blocks[0].arguments) != len(op.operands):
        raise Invalid(
            "expected as many non-induction variable region arguments "
            "as the number of input/output operands"
        )
    for index, (value, argument) in enumerate(zip(op.operands, blocks[0].arguments, strict=True)):
        if argument.type is not element_of(value.type):
            raise Invalid(
                f"expected type of bb argument #{index} ('{argument.type}') to match element or "
                f"self type of the corresponding operand ('{element_of(value.type)}')"
            )


def _is_speculatable(op: Operation) -> bool:
    return not any(isinstance(each.type, MemRefType) for each in op.operands)


def structured(
    verify: Callable[[Operation], None], inputs: str = "inputs", outputs: str = "outputs"
) -> dict[str, Any]:
    """The arguments that declare a structured operation whose own rules on types are `verify`."""

    def verify_types(op: Operation) -> None:
        _verify_operands(op)
        verify(op)

    return {
        "traits": [traits.BUFFER_EFFECTS, ConditionallySpeculatable(_is_speculatable)],
        "effects": EffectsOn(**{inputs: Effect.READ, outputs: Effect.READ | Effect.WRITE}),
        "infer_results": results_like(outputs),
        "verify_types": verify_types,
        "verify": _verify_body,
    }


def implied_body(fill: Callable[[Context, Block, Mapping[str, Attribute]], None]) -> ImpliedBody:
    """A body that nobody writes, and that sees one element of each operand."""
    return ImpliedBody(lambda types: [element_of(each) for each in types], fill)


def with_body(arguments: dict[str, Any], body: ImpliedBody) -> dict[str, Any]:
    return {**arguments, "traits": [*arguments["traits"], body]}


def argument_names(output: str) -> Callable[[Region], list[str]]:
    def names(region: Region) -> list[str]:
        inputs, outputs = split(region.parent_op)
        return ["in"] * len(inputs) + [output] * len(outputs)

    return names

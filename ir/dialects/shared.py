"""Syntax and rules that several stock dialects have in common."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Final, cast

from ..attributes.builtin import IntegerAttr
from ..attributes.dense import DenseArrayAttr, DenseElementsAttr
from ..attributes.dialect import from_parts
from ..attributes.types import (
    DYNAMIC,
    INDEX,
    NONE,
    IntegerType,
    ShapedType,
    bit_width,
    element_type_of,
    spell_size,
)
from ..declare.definition import Directive
from ..errors import Invalid
from ..interfaces import ConditionallySpeculatable, defined_constant
from ..traits import RETURN_LIKE
from ..verify.declared import quoted, shapes_agree

if TYPE_CHECKING:
    from ..attributes.base import Attribute, Type
    from ..core import BlockArgument, Operation, Value
    from ..text.op_state import OpState, Use
    from ..text.parser import Parser
    from ..text.printer import Printer


_LONGEST_LIST: Final = 1 << 16


def integers(op: Operation, name: str) -> Sequence[int]:
    """The values of an `array<...>` attribute, or none where it is absent."""
    found = op.get_attribute(name)
    return found.values if isinstance(found, DenseArrayAttr) else ()


def numbers_in(attribute: Attribute) -> list[int]:
    """All the elements of a short list of integers, even if it is stored as one."""
    if not isinstance(attribute, DenseElementsAttr):
        return []
    numbers = [int(each.value) for each in attribute.elements]
    count = cast(ShapedType, attribute.type).element_count
    if count > _LONGEST_LIST:
        raise Invalid(f"has a list of {count} sizes, and at most {_LONGEST_LIST} are supported")
    return numbers * count if len(numbers) == 1 else numbers


def plain_type(dialect: str, body: str) -> Type:
    """A dialect's type from its printed text, at a time when the dialect is not yet declared."""
    return cast("Type", from_parts("!", dialect, (body,), NONE))


def entry_arguments(op: Operation, region: int = 0) -> Sequence[BlockArgument]:
    """The arguments of a region; none if it is empty."""
    entry = op.regions[region].entry
    return () if entry is None else entry.arguments


def yielded(op: Operation, region: int = 0) -> Sequence[Value]:
    """The operands of the operation that ends a region's first block; none if there is none."""
    entry = op.regions[region].entry
    return () if entry is None or entry.last_op is None else entry.last_op.operands


def types_of(values: Sequence[Value]) -> list[Type]:
    return [each.type for each in values]


def constant_of(value: Value) -> int | None:
    """The integer that `value` is defined as, if it is a constant."""
    found = defined_constant(value)
    return found.value if isinstance(found, IntegerAttr) else None


def lanes_of(value: Value) -> list[int] | None:
    """The signed elements of an integer constant: one for a scalar or a splat."""
    found, type = defined_constant(value), element_type_of(value.type)
    elements = found.elements if isinstance(found, DenseElementsAttr) else [found]
    numbers = [each.value for each in elements if isinstance(each, IntegerAttr)]
    if len(numbers) < len(elements) or not (type is INDEX or isinstance(type, IntegerType)):
        return None
    # The attribute of an `llvm.mlir.constant` may be wider than its result.
    half = 1 << bit_width(type) >> 1
    return [(each + half) % (2 * half or 1) - half for each in numbers]


def safe_division(*, signed: bool) -> ConditionallySpeculatable:
    """A division may run early if its divisor is a constant with which it cannot trap."""

    def is_speculatable(op: Operation) -> bool:
        divisors = lanes_of(op.operands[1]) if len(op.operands) >= 2 else None
        return divisors is not None and 0 not in divisors and not (signed and -1 in divisors)

    return ConditionallySpeculatable(is_speculatable)


def verify_same_shape(op: Operation) -> None:
    if not shapes_agree([each.type for each in op.operands + op.results]):
        raise Invalid("requires the same shape for all operands and results")


def incompatible_cast(op: Operation) -> Invalid:
    sources = quoted([each.type for each in op.operands])
    plural = "s" if len(op.operands) > 1 else ""
    return Invalid(
        f"operand type{plural} {sources} and result type '{op.result.type}' are cast incompatible"
    )


def parse_index(parser: Parser, uses: list[Use]) -> int:
    """Read a number, or else an operand into `uses`, for which `DYNAMIC` stands."""
    if parser.at("%"):
        uses.append(parser.operand())
        return DYNAMIC
    start, value = parser.position(), parser.integer()
    if not DYNAMIC <= value < -DYNAMIC:
        parser.fail("integer value too large", start)
    return value


def parse_index_list(
    parser: Parser, state: OpState, dynamic: str, static: str, brackets: str = "[]"
) -> None:
    """Read `[%a, 4]` into operands, and an array that has `DYNAMIC` in their places."""
    uses = state.operands[dynamic] = []
    items = parser.enclosed(brackets[0], lambda: parse_index(parser, uses), brackets[1])
    state.attributes[static] = DenseArrayAttr.get(items)


def print_index_list(
    printer: Printer, op: Operation, dynamic: str, static: str, brackets: str = "[]"
) -> None:
    values = iter(op.operand_group(dynamic))
    items = [printer.value(next(values)) if n == DYNAMIC else str(n) for n in integers(op, static)]
    printer.write(brackets[0] + ", ".join(items) + brackets[1])


INDEX_LIST = {"IndexList": Directive(parse_index_list, print_index_list)}


def verify_index_list(op: Operation, what: str, count: int, dynamic: str, static: str) -> None:
    values = integers(op, static)
    if len(values) != count:
        raise Invalid(f"expected {count} {what} values, got {len(values)}", prefix=False)
    if values.count(DYNAMIC) != len(op.operand_range(dynamic)):
        raise Invalid(f"expected {values.count(DYNAMIC)} dynamic {what} values", prefix=False)


def parse_arrow_types(parser: Parser) -> list[Type]:
    """Read `-> type` or `-> (types)` if it comes next."""
    return parser.result_types() if parser.accept("->") else []


def spell_arrow_types(printer: Printer, op: Operation) -> str:
    return " -> " + printer.result_types(op.results) if op.results else ""


def verify_edge(
    source: Operation, passed: Sequence[Value], target: int | None, inputs: Sequence[Value]
) -> None:
    """Check what `source` passes to the region numbered `target`, or with `None` to the results."""
    if len(passed) != len(inputs):
        problem = (
            f"region branch point has {len(passed)} operands, "
            f"but region successor needs {len(inputs)} inputs"
        )
    else:
        for index, value in enumerate(passed):
            if value.type is not inputs[index].type:
                break
        else:
            return
        problem = (
            f"successor operand type #{index} '{value.type}' "
            f"should match successor input type #{index} '{inputs[index].type}'"
        )
    start = "parent" if source.regions else f"Operation {source.name}"
    end = "parent" if target is None else f"Region #{target}"
    raise Invalid(
        f"along control flow edge from {start} to {end}: {problem}",
        notes=[(source.location, "region branch point")],
    )


def verify_exits(op: Operation) -> None:
    """Check that each region yields the operation's results."""
    for region in op.regions:
        for block in region.blocks:
            last = block.last_op
            if last is not None and last.has_trait(RETURN_LIKE):
                verify_edge(last, last.operands, None, op.results)


def parse_shaped(parser: Parser) -> dict[str, Any]:
    """Read the parameters `shape` and `elementType` of a type that is written `<4x8xf32>`."""
    parser.expect("<")
    start, shape = parser.position(), tuple(parser.dimensions())
    if DYNAMIC in shape:
        parser.fail("expected static shape", start)
    values = {"shape": shape, "elementType": parser.type()}
    parser.expect(">")
    return values


def spell_shaped(printer: Printer, values: dict[str, Any]) -> str:
    shape = "".join([spell_size(size) + "x" for size in values["shape"]])
    return shape + printer.type(values["elementType"])


def print_shaped(printer: Printer, values: dict[str, Any]) -> None:
    printer.write(f"<{spell_shaped(printer, values)}>")

"""The operations in which the threads of a block or subgroup work together."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING, Final, cast

from ...attributes.builtin import IntegerAttr
from ...attributes.dialect import DialectAttr
from ...attributes.types import FloatType, IntegerType, VectorType, element_type_of
from ...declare.definition import Directive
from ...errors import Invalid
from ..shapes import number
from ..shared import entry_arguments, parse_arrow_types, types_of, yielded

if TYPE_CHECKING:
    from ...attributes.base import Type
    from ...core import Operation
    from ...declare.extension import DialectExtension
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

_ELEMENTS: Final = {
    **dict.fromkeys(("add", "mul"), (IntegerType, FloatType)),
    **dict.fromkeys(("minui", "minsi", "maxui", "maxsi", "and", "or", "xor"), (IntegerType,)),
    **dict.fromkeys(("minnumf", "maxnumf", "minimumf", "maximumf"), (FloatType,)),
}


def _parse_reduction(parser: Parser, state: OpState, name: str) -> None:
    start, word = parser.position(), parser.optional_keyword()
    if word and word not in _ELEMENTS:
        parser.fail("invalid op kind", start)
    if word:
        state.attributes[name] = DialectAttr.get("gpu", f"all_reduce_op {word}")


def _print_reduction(printer: Printer, op: Operation, name: str) -> None:
    kind = op.get_attribute(name)
    printer.write(" " + kind.value if isinstance(kind, DialectAttr) else "")


def _verify_kind(op: Operation) -> None:
    kind, type = op.get_attribute("op"), op.result.type
    if isinstance(kind, DialectAttr):
        if not isinstance(element_type_of(type), _ELEMENTS[kind.value]):
            problem = f"`{kind.value}` reduction operation is not compatible with type '{type}'"
            raise Invalid(problem, prefix=False)


def _verify_all_reduce(op: Operation) -> None:
    type, blocks = op.result.type, op.regions[0].blocks
    if bool(blocks) == (op.get_attribute("op") is not None):
        raise Invalid("expected either an op attribute or a non-empty body", prefix=False)
    if not blocks:
        return
    if len(entry_arguments(op)) != 2:
        raise Invalid("expected two region arguments", prefix=False)
    if types_of(entry_arguments(op)) != [type, type]:
        raise Invalid("incorrect region argument type", prefix=False)
    yields = [x.last_op for x in blocks if x.last_op is not None and x.last_op.name == "gpu.yield"]
    if not yields:
        raise Invalid("expected gpu.yield op in region", prefix=False)
    for each in yields:
        if len(each.operands) != 1:
            raise Invalid("expected one gpu.yield operand", prefix=False)
        if each.operands[0].type is not type:
            raise Invalid("incorrect gpu.yield type", prefix=False)


def _verify_clusters(op: Operation) -> None:
    type = op.result.type
    if isinstance(type, VectorType) and any(type.scalable):
        raise Invalid("is not compatible with scalable vector types")
    if op.get_attribute("cluster_size") is None and number(op, "cluster_stride") != 1:
        raise Invalid("cluster stride can only be specified if cluster size is specified")
    for what in ("size", "stride"):
        found = op.get_attribute(f"cluster_{what}")
        if isinstance(found, IntegerAttr) and (found.value < 1 or found.value.bit_count() != 1):
            raise Invalid(f"cluster {what} {found.value} is not a power of two")


def _verify_rotate(op: Operation) -> None:
    if number(op, "offset") >= number(op, "width"):
        raise Invalid(f"offset must be in the range [0, {number(op, 'width')})")


def _verify_broadcast(op: Operation) -> None:
    needs_lane = cast(DialectAttr, op.get_attribute("broadcast_type")).value == "specific_lane"
    if needs_lane != bool(op.operand_group("lane")):
        verb = "must" if needs_lane else "can only"
        raise Invalid(f"lane {verb} be specified for `specific_lane` broadcast")


def _parse_warp(parser: Parser, state: OpState) -> None:
    state.operands["laneid"] = parser.operands("(", ")")
    parser.expect("[")
    state.attributes["warp_size"] = IntegerAttr.get(parser.integer())
    parser.expect("]")
    if parser.accept("args"):
        parser.expect("(")
        state.operands["args"] = parser.operands()
        parser.expect(":")
        state.types["args"] = parser.types()
        parser.expect(")")
    if len(state.operands["laneid"]) != 1:
        parser.fail("expected one lane id")
    state.types["results"] = parse_arrow_types(parser)
    parser.region(state, "warpRegion")
    parser.attr_dict(state)


def _print_warp(printer: Printer, op: Operation) -> None:
    passed = op.operands[1:]
    printer.write(f"({printer.value(op.operands[0])})[{number(op, 'warp_size')}]")
    printer.write(f" args({printer.values(passed)} : {printer.types(passed)})" if passed else "")
    printer.write(f" -> ({printer.types(op.results)}) " if op.results else " ")
    printer.region(op.regions[0], terminator=bool(op.results))
    printer.write(printer.attr_dict(op, ("warp_size",)))


def _verify_warp(op: Operation) -> None:
    arguments, passed = entry_arguments(op), op.operands[1:]
    if len(arguments) != len(passed):
        raise Invalid("expected same number op arguments and block arguments.")
    if len(yielded(op)) != len(op.results):
        raise Invalid("expected same number of yield operands and return values.")
    for whole, share in zip((*arguments, *yielded(op)), passed + op.results, strict=True):
        if whole.type is not share.type:
            _verify_share(whole.type, share.type, number(op, "warp_size"))


def _verify_share(whole: Type, share: Type, lanes: int) -> None:
    """Check that the shares of all lanes make up a vector."""
    if not isinstance(whole, VectorType) or not isinstance(share, VectorType):
        raise Invalid("expected vector type for distributed operands.")
    if len(whole.shape) != len(share.shape) or whole.element_type is not share.element_type:
        raise Invalid("expected distributed vectors to have same rank and element type.")
    for index, (size, part) in enumerate(zip(whole.shape, share.shape, strict=True)):
        if size % part:
            raise Invalid(
                f"expected expanded vector dimension #{index} ({size}) to be a multipler of "
                f"the distributed vector dimension ({part})"
            )
    if prod(whole.shape) != lanes * prod(share.shape):
        raise Invalid(
            f"incompatible distribution dimensions from '{whole}' to '{share}' "
            f"with warp size = {lanes}"
        )


def extend(code: DialectExtension) -> None:
    code.directive("AllReduceOperation", Directive(_parse_reduction, _print_reduction))
    code.op("all_reduce subgroup_reduce", verify_types=_verify_kind)
    code.op("all_reduce", verify_regions=_verify_all_reduce)
    code.op("subgroup_reduce", verify_types=_verify_clusters)
    code.op("rotate", verify_types=_verify_rotate)
    code.op("subgroup_broadcast", verify_types=_verify_broadcast)
    code.op("warp_execute_on_lane_0", parse=_parse_warp, print=_print_warp, verify=_verify_warp)

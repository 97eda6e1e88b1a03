"""The `vector` operations that multiply or reduce."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, cast

from ...attributes.affine import AffineMapAttr
from ...attributes.builtin import DictAttr, entries_of
from ...attributes.dialect import DialectAttr
from ...attributes.types import FloatType, element_type_of
from ...errors import Invalid
from ...verify.declared import check_inferred
from ..shapes import (
    elements,
    is_projection,
    iterator_names,
    iterators_as_strings,
    iterators_from_strings,
    number,
    shaped,
)
from ..shared import integers
from .dimensions import Dimension, dimensions, vector_of, vector_type

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.extension import DialectExtension
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

_LEADING: Final = ("indexing_maps", "iterator_types", "kind")


def _parse_contract(parser: Parser, state: OpState) -> None:
    start, leading = parser.position(), parser.attribute()
    if not isinstance(leading, DictAttr):
        parser.fail("invalid kind of attribute specified", start)
    state.attributes.update(entries_of(leading))
    for name in ("lhs", "rhs", "acc"):
        state.operands[name] = [parser.operand()]
        if name != "acc":
            parser.expect(",")
    parser.attr_dict(state)
    parser.expect(":")
    types = parser.types()
    parser.expect("into")
    result = parser.type()
    state.types.update(operands=[*types, result], results=[result])
    given, cases = state.attributes.get("iterator_types"), ("parallel", "reduction")
    state.attributes["iterator_types"] = iterators_from_strings("vector", given, cases)


def _print_contract(printer: Printer, op: Operation) -> None:
    leading = {name: op.attributes[name] for name in _LEADING}
    leading["iterator_types"] = iterators_as_strings(op)
    printer.write(f" {printer.attribute(DictAttr.get(leading))} {printer.values(op.operands)}")
    printer.write(f"{printer.attr_dict(op, _LEADING)} : {printer.types(op.operands[:2])}")
    printer.write(f" into {printer.type(op.result.type)}")


def _verify_contract(op: Operation) -> None:
    maps, iterators = elements(op, "indexing_maps"), iterator_names(op)
    if len(maps) != 3 or not all(isinstance(each, AffineMapAttr) for each in maps):
        raise Invalid("expected an indexing map for each vector operand")
    sizes: dict[int, Dimension] = {}
    for index, value in enumerate(op.operands):
        map, dims = cast(AffineMapAttr, maps[index]), dimensions(value.type)
        if map.symbols or map.dims != len(iterators):
            raise Invalid(
                f"expected indexing map {index} to have {len(iterators)} number of inputs"
            )
        if len(map.results) != len(dims):
            raise Invalid(f"expected indexing map {index} to have {len(dims)} number of outputs")
        if not is_projection(map):
            raise Invalid(
                f"expected indexing map {index} to be a projected permutation of its inputs"
            )
        for result, dim in zip(map.results, dims, strict=True):
            if sizes.setdefault(result.value, dim)[0] != dim[0]:
                raise Invalid(f"has operands that disagree on the size of dimension {result.value}")
    if "reduction" not in iterators:
        raise Invalid("expected at least one contracting dimension pair")
    if op.operands[2].type is not op.result.type:
        raise Invalid("invalid accumulator/result vector shape")


def _parse_outer(parser: Parser, state: OpState) -> None:
    uses = parser.operands()
    parser.attr_dict(state)
    parser.expect(":")
    lhs = vector_type(parser.type())
    parser.expect(",")
    rhs = parser.type()
    if len(uses) not in (2, 3):
        raise ValueError("expected 2 or 3 operands")
    result = vector_of(dimensions(lhs)[:1] + dimensions(rhs)[:1], lhs.element_type)
    state.operands["operands"] = uses
    state.types.update(operands=[lhs, rhs, result][: len(uses)], results=[result])


def _print_outer(printer: Printer, op: Operation) -> None:
    printer.write(" " + printer.values(op.operands))
    if op.operands[2:]:
        printer.write(" " + printer.attribute(DictAttr.get(op.attributes)))
    else:
        printer.write(printer.attr_dict(op, ("kind",)))
    printer.write(" : " + printer.types(op.operands[:2]))


def _verify_outer(op: Operation) -> None:
    lhs, rhs = [dimensions(each.type) for each in op.operands[:2]]
    if len(lhs) != 1 or len(rhs) > 1:
        raise Invalid(f"expected 1-d vector for operand #{1 if len(lhs) != 1 else 2}")
    if [size for size, _ in lhs + rhs] != [size for size, _ in dimensions(op.result.type)]:
        raise Invalid("expected the operands' dims to match the result's")
    if op.operands[2:] and op.operands[2].type is not op.result.type:
        raise Invalid("expected operand #3 of same type as result type")


def _verify_reduction(op: Operation) -> None:
    if len(shaped(op, "vector").shape) > 1:
        raise Invalid(f"unsupported reduction rank: {len(shaped(op, 'vector').shape)}")


def _verify_multi_reduction(op: Operation) -> None:
    source, reduced = shaped(op, "source"), integers(op, "reduction_dims")
    kept = [each for dim, each in enumerate(dimensions(source)) if dim not in reduced]
    element = element_type_of(source)
    check_inferred([vector_of(kept, element) if kept else element], [op.result.type])


def _verify_scan(op: Operation) -> None:
    shape, dim = shaped(op, "source").shape, number(op, "reduction_dim")
    if not 0 <= dim < len(shape):
        raise Invalid(f"reduction dimension {dim} has to be less than {len(shape)}")
    if shaped(op, "initial_value").shape != shape[:dim] + shape[dim + 1 :]:
        raise Invalid("incompatible input/initial value shapes")


def _verify_kind(op: Operation) -> None:
    """Only `add` and `mul` combine both floats and integers."""
    found, element = op.get_attribute("kind"), element_type_of(op.results[0].type)
    kind = found.value if isinstance(found, DialectAttr) else "add"
    fits = isinstance(element, FloatType) == kind.endswith("f")
    if not fits and kind not in ("add", "mul"):
        what = op.name.removeprefix("vector.")
        if what in ("contract", "outerproduct"):
            raise Invalid(f"unsupported {'contraction' if what == 'contract' else what} type")
        raise Invalid(f"unsupported reduction type '{element}' for kind '{kind}'")


def extend(code: DialectExtension) -> None:
    code.op("contract", parse=_parse_contract, print=_print_contract, verify_types=_verify_contract)
    code.op("outerproduct", parse=_parse_outer, print=_print_outer, verify_types=_verify_outer)
    code.op("reduction", verify_types=_verify_reduction)
    code.op("multi_reduction", verify_types=_verify_multi_reduction)
    code.op("scan", verify_types=_verify_scan)
    code.op("contract outerproduct reduction scan", verify_types=_verify_kind)

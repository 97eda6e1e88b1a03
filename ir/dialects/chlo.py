"""The `chlo` dialect, which JAX emits beside `stablehlo`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from .. import traits
from ..attributes.base import Type
from ..attributes.builtin import IntegerAttr
from ..attributes.dense import DenseArrayAttr
from ..attributes.types import I1, I32, I64
from ..declare.constraints import BOOL_ATTR, I64_ATTR, ONE_BLOCK, TYPED_ATTR, optional, variadic
from ..declare.definition import SEGMENTS
from ..declare.dialect import Dialect
from ..errors import Invalid
from ..inference import Inputs, Shape, ShapeRule
from ..traits import Effect
from . import hlo
from .hlo import DIMS, FUNCTIONAL, TENSOR, tensors
from .shapes import broadcast, number

if TYPE_CHECKING:
    from ..core import Operation, Region
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

DIALECT = Dialect("chlo", open=True)


def _declare(names: str, operands: str, syntax: str | None, **rest: Any) -> None:
    usual = {"results": tensors("result"), "effects": Effect.NONE}
    DIALECT.op(names, operands=tensors(operands), syntax=syntax, **{**usual, **rest})


def _with_arrow(names: str, operands: str, rule: ShapeRule = hlo.SAME_TYPE, **rest: Any) -> None:
    rest |= rule.arguments()
    values = " `,` ".join([f"${each}" for each in operands.split()])
    types = " `,` ".join([f"type(${each})" for each in operands.split()])
    _declare(names, operands, f"{values} attr-dict `:` {types} `->` type($result)", **rest)


def _broadcast_shape(inputs: Inputs) -> Shape:
    """The dimensions of a lower rank are those that the attribute lists, or else the last ones."""
    shapes = [inputs.shape(name) for name in inputs.groups]
    rank, listed = max(map(len, shapes)), inputs.integers("broadcast_dimensions")
    stretched = []
    for shape in shapes:
        dims = listed if len(listed) == len(shape) < rank else range(rank - len(shape), rank)
        sizes = dict(zip(dims, shape, strict=True))
        stretched.append([sizes.get(dim, 1) for dim in range(rank)])
    return broadcast(stretched)


def _top_shape(inputs: Inputs) -> Shape:
    return [*inputs.shape()[:-1], inputs.number("k")]


def _broadcasting(
    names: str,
    attributes: dict[str, Any] | None = None,
    element: Callable[[Type], Type] = lambda element: element,
    **rest: Any,
) -> None:
    rest |= ShapeRule(_broadcast_shape, lambda inputs: [element(inputs.element())]).arguments()
    names = " ".join([f"broadcast_{each}" for each in names.split()])
    attributes = {"broadcast_dimensions": optional(DIMS), **(attributes or {})}
    _declare(names, "lhs rhs", f"$lhs `,` $rhs {FUNCTIONAL}", attributes=attributes, **rest)


DIALECT.op(
    "constant",
    attributes={"value": hlo.ELEMENTS},
    results=tensors("output"),
    traits=[traits.PURE, traits.CONSTANT],
    parse=hlo.parse_constant,
    print=hlo.print_constant,
)
_with_arrow(
    "_asin_acos_kernel acos acosh asin asinh atan atanh bessel_i1e conj cosh digamma erf erf_inv "
    "erfc lgamma sinh square tan",
    "operand",
)
_with_arrow("is_inf is_neg_inf is_pos_inf", "operand", hlo.PREDICATE)
_with_arrow("mulhi", "lhs rhs", traits=[traits.COMMUTATIVE])
_with_arrow("next_after", "x y")
_with_arrow("polygamma", "n x")
_with_arrow("zeta", "x q")
_broadcasting("add and maximum minimum multiply or xor", traits=[traits.COMMUTATIVE])
_broadcasting(
    "atan2 divide next_after polygamma power remainder shift_left shift_right_arithmetic "
    "shift_right_logical subtract zeta"
)
_broadcasting("complex", element=hlo.complex_of)
_DIRECTION, _TYPE = hlo.comparison(DIALECT)
_broadcasting(
    "compare",
    {"comparison_direction": _DIRECTION, "compare_type": optional(_TYPE)},
    lambda element: I1,
)
_declare(
    "broadcast_select",
    "pred on_true on_false",
    f"operands {FUNCTIONAL}",
    **ShapeRule(_broadcast_shape, lambda inputs: [inputs.element(1)]).arguments(),
)
_declare(
    "constant_like",
    "operand",
    None,
    attributes={"value": TYPED_ATTR},
    infer_results=lambda types, attributes: types["operand"],
)
_declare(
    "ragged_dot",
    "lhs rhs group_sizes",
    None,
    attributes={
        "ragged_dot_dimension_numbers": hlo.record(
            DIALECT,
            "ragged_dot",
            "lhs_batching_dimensions rhs_batching_dimensions lhs_contracting_dimensions "
            "rhs_contracting_dimensions lhs_ragged_dimensions rhs_group_dimensions",
        ),
        "precision_config": optional(hlo.precisions(DIALECT)),
    },
)
_declare(
    "top_k",
    "operand",
    "`(` $operand `,` `k` `=` $k `)` attr-dict `:` type($operand) `->` "
    "`(` type($values) `,` type($indices) `)`",
    attributes={"k": I64_ATTR},
    results=tensors("values indices"),
    result_names=["values", "indices"],
    **ShapeRule(_top_shape, lambda inputs: [inputs.element(), I32]).arguments(),
)


def _parse_scan(parser: Parser, state: OpState) -> None:
    state.operands["inputs"] = parser.operands("(", ")")
    parser.expect("inits")
    inits = state.operands["inits"] = parser.operands("(", ")")
    parser.expect("dimension")
    parser.expect("=")
    state.attributes["dimension"] = IntegerAttr.get(parser.integer(), I64)
    parser.attr_dict(state, keyword=True)
    parser.region(state, "body")
    parser.expect(":")
    type = parser.function_type()
    hlo.set_signature(state, type)
    sizes = [len(type.results) - len(inits), len(inits)]
    state.attributes["resultSegmentSizes"] = DenseArrayAttr.get(sizes, I32)


def _print_scan(printer: Printer, op: Operation) -> None:
    inputs, inits = [printer.values(op.operand_group(each)) for each in ("inputs", "inits")]
    printer.write(f"({inputs}) inits ({inits}) dimension={number(op, 'dimension')} ")
    printer.write(printer.attr_dict(op, ["dimension"], keyword=True) + " ")
    printer.region(op.regions[0])
    printer.write(" : " + printer.function_type(op.operands, op.results))


def _scan_names(region: Region) -> list[str]:
    sizes = cast(DenseArrayAttr, region.parent_op.get_attribute(SEGMENTS)).values
    count = len(region.blocks[0].arguments)
    return ["input" if index < sum(sizes[:1]) else "carry" for index in range(count)]


def _verify_scan(op: Operation) -> None:
    if len(op.regions[0].blocks[0].arguments) != len(op.operands):
        raise Invalid("needs an argument of its region for each operand")
    hlo.verify_returns(op)


DIALECT.op(
    "scan",
    operands={"inputs": variadic(TENSOR), "inits": variadic(TENSOR)},
    results={"outputs": variadic(TENSOR), "carries": variadic(TENSOR)},
    attributes={
        "dimension": I64_ATTR,
        "scan_dim_size": optional(I64_ATTR),
        "is_reverse": optional(BOOL_ATTR),
        "is_associative": optional(BOOL_ATTR),
    },
    regions={"body": ONE_BLOCK},
    traits=[traits.RECURSIVE_EFFECTS, traits.ISOLATED],
    parse=_parse_scan,
    print=_print_scan,
    argument_names=_scan_names,
    verify_regions=_verify_scan,
)

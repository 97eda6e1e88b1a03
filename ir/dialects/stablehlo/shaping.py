"""The operations that move elements without computing on them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from ... import traits
from ...attributes.base import Attribute, Type
from ...attributes.builtin import IntegerAttr
from ...attributes.dense import DenseArrayAttr
from ...attributes.types import DYNAMIC, TupleType
from ...declare.constraints import ANY, I32_ATTR, I64_ATTR, optional, variadic
from ...declare.definition import Directive
from ...errors import Invalid
from ...interfaces import PartialSyntax
from ..hlo import DIMS, FUNCTIONAL, TENSOR, bracketed, tensors
from ..shapes import shaped_type
from . import rules
from .arithmetic import SHORT, declare, short_type
from .attributes import FLAG, GATHER

if TYPE_CHECKING:
    from ...core import Operation
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

_RANGES = ("start_indices", "limit_indices", "strides")


def labelled(names: str, operands: str, labels: dict[str, Any], end: str = "", **rest: Any) -> None:
    """Declare operations written `%a, %b, label = ...`. A key of `labels` is `label=attribute`."""
    parts = [f"${name}" for name in operands.split()]
    parts += ["`{}` `=` ${}".format(*key.split("=")) for key in labels]
    attributes = {key.split("=")[1]: each for key, each in labels.items()}
    attributes.update(rest.pop("attributes", {}))
    syntax = f"{' `,` '.join(parts)} {end or FUNCTIONAL}"
    declare(names, operands, syntax, attributes=attributes, **rest)


def _dims(op: Operation, name: str) -> Sequence[int]:
    return cast(DenseArrayAttr, op.get_attribute(name)).values


def _shapes(op: Operation) -> tuple[Sequence[int], Sequence[int]] | None:
    source, result = shaped_type(op.operands[0]), shaped_type(op.results[0])
    return (source.shape, result.shape) if source.has_rank and result.has_rank else None


def _verify_reshape(op: Operation) -> None:
    source, result = shaped_type(op.operands[0]), shaped_type(op.results[0])
    if source.has_static_shape and result.has_static_shape:
        if source.element_count != result.element_count:
            raise Invalid(
                f"number of output elements ({result.element_count}) doesn't match expected "
                f"number of elements ({source.element_count})"
            )


def _verify_broadcast(op: Operation) -> None:
    dims, shapes = _dims(op, "broadcast_dimensions"), _shapes(op)
    if shapes is None:
        return
    source, result = shapes
    if len(dims) != len(source) or len(set(dims) & set(range(len(result)))) != len(dims):
        raise Invalid("needs one distinct dimension of the result for each of the operand")
    for size, dim in zip(source, dims, strict=True):
        if size not in (1, DYNAMIC) and result[dim] not in (size, DYNAMIC):
            raise Invalid(f"cannot broadcast a size of {size} to {result[dim]}")


def _element_of_tuple(
    types: Mapping[str, Sequence[Type]], attributes: Mapping[str, Attribute]
) -> Sequence[Type]:
    type, index = types["operand"][0], cast(IntegerAttr, attributes["index"]).value
    if not isinstance(type, TupleType) or not 0 <= index < len(type.types):
        raise ValueError(f"index {index} is out of bounds of '{type}'")
    return [type.types[index]]


def _verify_element(op: Operation) -> None:
    try:
        _element_of_tuple({"operand": [op.operands[0].type]}, op.attributes)
    except ValueError as error:
        raise Invalid(str(error)) from None


def _parse_ranges(parser: Parser, state: OpState, *names: str) -> None:
    def one() -> tuple[int, int, int]:
        start = parser.integer()
        parser.expect(":")
        return start, parser.integer(), parser.integer() if parser.accept(":") else 1

    ranges = parser.enclosed("[", one, "]")
    for index, name in enumerate(names):
        state.attributes[name] = DenseArrayAttr.get([each[index] for each in ranges])


def _print_ranges(printer: Printer, op: Operation, *names: str) -> None:
    ranges = zip(*[_dims(op, name) for name in names], strict=False)
    printer.write(bracketed([f"{a}:{b}" + (f":{c}" if c != 1 else "") for a, b, c in ranges]))


def _parse_leading(parser: Parser, state: OpState, name: str) -> None:
    uses = state.operands[name] = []
    while parser.at("%"):
        uses.append(parser.operand())
        parser.expect(",")
    if not uses:
        parser.accept(",")


_LEADING = {
    "Leading": Directive(
        _parse_leading,
        lambda printer, op, name: printer.write(printer.values(op.operand_group(name)) + ","),
    )
}

declare("bitcast_convert", "operand", f"operands {FUNCTIONAL}", rule=rules.BITCAST)
declare(
    "reshape",
    "operand",
    f"operands {FUNCTIONAL}",
    infer_results=rules.RESHAPE,
    verify_types=_verify_reshape,
)
declare("dynamic_reshape", "operand output_shape", f"operands {FUNCTIONAL}")
declare(
    "real_dynamic_slice", "operand start_indices limit_indices strides", f"operands {FUNCTIONAL}"
)
declare(
    "dynamic_pad",
    "operand padding_value edge_padding_low edge_padding_high interior_padding",
    f"operands {FUNCTIONAL}",
)
declare(
    "dynamic_update_slice",
    "operand update",
    f"operands {FUNCTIONAL}",
    more={"start_indices": variadic(TENSOR)},
    rule=rules.DYNAMIC_UPDATE_SLICE,
)
labelled("broadcast", "operand", {"sizes=broadcast_sizes": DIMS}, rule=rules.BROADCAST)
labelled(
    "broadcast_in_dim",
    "operand",
    {"dims=broadcast_dimensions": DIMS},
    infer_results=rules.RESHAPE,
    verify_types=_verify_broadcast,
)
labelled(
    "dynamic_broadcast_in_dim",
    "operand output_dimensions",
    {"dims=broadcast_dimensions": DIMS},
    attributes={f"known_{x}expanding_dimensions": optional(DIMS) for x in ("", "non")},
    verify_types=_verify_broadcast,
)
labelled("transpose", "operand", {"dims=permutation": DIMS}, rule=rules.TRANSPOSE)
labelled("reverse", "operand", {"dims=dimensions": DIMS}, SHORT, rule=rules.REVERSE)
labelled(
    "pad",
    "operand padding_value",
    dict.fromkeys(
        ["low=edge_padding_low", "high=edge_padding_high", "interior=interior_padding"], DIMS
    ),
    rule=rules.PAD,
)
labelled("get_dimension_size", "operand", {"dim=dimension": I64_ATTR}, rule=rules.DIMENSION_SIZE)
labelled("set_dimension_size", "operand size", {"dim=dimension": I64_ATTR})
labelled("dynamic_iota", "output_shape", {"dim=iota_dimension": I64_ATTR})
labelled(
    "iota",
    "",
    {"dim=iota_dimension": I64_ATTR},
    "attr-dict `:` type($output)",
    results=tensors("output"),
    traits=[traits.PURE],
)
declare(
    "slice",
    "operand",
    f"$operand custom<Ranges>($start_indices, $limit_indices, $strides) {FUNCTIONAL}",
    attributes=dict.fromkeys(_RANGES, DIMS),
    directives={"Ranges": Directive(_parse_ranges, _print_ranges)},
    rule=rules.SLICE,
)
declare(
    "dynamic_slice",
    "operand",
    f"$operand `,` custom<Leading>($start_indices) `sizes` `=` $slice_sizes {FUNCTIONAL}",
    more={"start_indices": variadic(TENSOR)},
    attributes={"slice_sizes": DIMS},
    directives=_LEADING,
    rule=rules.DYNAMIC_SLICE,
    # jaxlib cannot read the two commas that it prints for a scalar.
    traits=[PartialSyntax(lambda op: len(op.operands) > 1)],
)
declare(
    "concatenate",
    "",
    f"custom<Leading>($inputs) `dim` `=` $dimension {FUNCTIONAL}",
    more={"inputs": variadic(TENSOR)},
    attributes={"dimension": I64_ATTR},
    directives=_LEADING,
    rule=rules.CONCATENATE,
)
_GATHERING = {"dimension_numbers": GATHER, "indices_are_sorted": FLAG}
declare(
    "gather",
    "operand start_indices",
    None,
    attributes={**_GATHERING, "slice_sizes": DIMS},
    rule=rules.GATHER,
)
declare("dynamic_gather", "operand start_indices slice_sizes", None, attributes=_GATHERING)
declare(
    "torch_index_select",
    "operand index",
    None,
    attributes={"dim": I64_ATTR, "batch_dims": I64_ATTR},
)
declare(
    "tuple",
    "",
    f"$val {SHORT}",
    more={"val": variadic(ANY)},
    results={"result": ANY},
    directives=short_type(lambda type, count: type.types if isinstance(type, TupleType) else []),
    infer_results=lambda types, attributes: [TupleType.get(types["val"])],
    traits=[traits.PURE],
)
declare(
    "get_tuple_element",
    "",
    f"$operand `[` $index `]` {FUNCTIONAL}",
    more={"operand": ANY},
    attributes={"index": I32_ATTR},
    results={"result": ANY},
    traits=[traits.PURE],
    infer_results=_element_of_tuple,
    verify_types=_verify_element,
)

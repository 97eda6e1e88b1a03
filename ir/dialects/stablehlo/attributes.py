"""The dialect with its types and attributes. Those that are not declared here are kept as text."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...attributes.base import Attribute
from ...attributes.builtin import IntegerAttr
from ...attributes.dialect import from_parts
from ...attributes.types import I1, NONE
from ...declare import parameters as P
from ...declare.constraints import ANY, BOOL_ATTR, optional
from ...declare.dialect import Dialect
from ..hlo import NUMBERS, bracketed, comparison, from_fields, precisions, record

if TYPE_CHECKING:
    from ...text.parser import Parser
    from ...text.printer import Printer

DIALECT = Dialect("stablehlo", open=True)

FALSE = IntegerAttr.get(0, I1)
FLAG = optional(BOOL_ATTR, FALSE)
DIRECTION, COMPARE_TYPE = comparison(DIALECT)
PRECISIONS = optional(precisions(DIALECT))
_DEFAULT_ACCURACY = "result_accuracy<mode = #stablehlo.result_accuracy_mode<DEFAULT>>"
ACCURACY = optional(ANY, from_parts("#", "stablehlo", (_DEFAULT_ACCURACY,), NONE))

DIALECT.type("token", parameters={})
DIALECT.type("future", parameters={"types": P.array_of(P.TYPE)}, syntax="`<` $types `>`")
TOKEN = P.declared("!stablehlo.token", "token")
TOKEN.parse = TOKEN.spell = None

DOT = record(
    DIALECT,
    "dot",
    "lhs_batching_dimensions rhs_batching_dimensions "
    "lhs_contracting_dimensions rhs_contracting_dimensions",
)


def _dot_numbers(given: Any) -> Attribute:
    """Takes JAX's `(contracting, batching)`, each a pair of lists, or the first pair alone."""
    if not isinstance(given, Mapping):
        is_one_pair = all(isinstance(x, int) for each in given for x in each)
        (lhs, rhs), (lhs_batch, rhs_batch) = (given, ((), ())) if is_one_pair else given
        given = {
            "lhs_contracting_dimensions": lhs,
            "rhs_contracting_dimensions": rhs,
            "lhs_batching_dimensions": lhs_batch,
            "rhs_batching_dimensions": rhs_batch,
        }
    return from_fields("#stablehlo.dot", given)


DOT.convert = _dot_numbers
GATHER = record(
    DIALECT,
    "gather",
    "offset_dims collapsed_slice_dims operand_batching_dims start_indices_batching_dims "
    "start_index_map",
    index_vector_dim=P.INTEGER.optional(0),
)
SCATTER = record(
    DIALECT,
    "scatter",
    "update_window_dims inserted_window_dims input_batching_dims scatter_indices_batching_dims "
    "scatter_dims_to_operand_dims",
    index_vector_dim=P.INTEGER.optional(0),
)
CHANNEL = record(DIALECT, "channel_handle", handle=P.INTEGER, type=P.INTEGER)
ALGORITHM = record(
    DIALECT,
    "dot_algorithm",
    lhs_precision_type=P.TYPE,
    rhs_precision_type=P.TYPE,
    accumulation_type=P.TYPE,
    lhs_component_count=P.INTEGER,
    rhs_component_count=P.INTEGER,
    num_primitive_operations=P.INTEGER,
    allow_imprecise_accumulation=P.BOOL,
)
record(
    DIALECT,
    "output_operand_alias",
    output_tuple_indices=NUMBERS,
    operand_index=P.INTEGER,
    operand_tuple_indices=NUMBERS,
)

# For each layout of a convolution: the text before it, and the parameter behind each letter.
_LAYOUTS = {
    "input": ("", {"b": "input_batch_dimension", "f": "input_feature_dimension"}),
    "kernel": (
        "x",
        {"i": "kernel_input_feature_dimension", "o": "kernel_output_feature_dimension"},
    ),
    "output": ("->", {"b": "output_batch_dimension", "f": "output_feature_dimension"}),
}
_CONV_FIELDS: dict[str, P.Parameter] = {}
for _side, (_, _letters) in _LAYOUTS.items():
    _CONV_FIELDS |= dict.fromkeys(_letters.values(), P.INTEGER.optional(0))
    _CONV_FIELDS[f"{_side}_spatial_dimensions"] = NUMBERS.optional(())


def parse_layouts(parser: Parser) -> dict[str, Any]:
    """Take `[b, 0, f]x[0, i, o]->[b, 0, f]`."""
    values: dict[str, Any] = {}
    for side, (before, letters) in _LAYOUTS.items():
        if before:
            parser.expect(before)
        start = parser.position()
        items = parser.enclosed("[", lambda: parser.optional_keyword() or parser.integer(), "]")
        places = {item: place for place, item in enumerate(items)}
        if len(places) != len(items) or set(places) != {*letters, *range(len(items) - 2)}:
            wanted = " and ".join(letters)
            parser.fail(f"expected {wanted}, and spatial dimensions from 0, each once", start)
        values |= {name: places[letter] for letter, name in letters.items()}
        values[f"{side}_spatial_dimensions"] = tuple([places[x] for x in range(len(items) - 2)])
    return values


def spell_layouts(values: dict[str, Any]) -> str:
    text = ""
    for side, (before, letters) in _LAYOUTS.items():
        spatial = values[f"{side}_spatial_dimensions"]
        items = {place: str(number) for number, place in enumerate(spatial)}
        items |= {values[name]: letter for letter, name in letters.items()}
        if set(items) != set(range(len(spatial) + 2)):
            raise ValueError(f"the {side} dimensions of a convolution must be a permutation")
        text += before + bracketed([items[place] for place in sorted(items)])
    return text


def _parse_conv(parser: Parser) -> dict[str, Any]:
    parser.expect("<")
    is_raw = parser.accept("raw")
    values = {} if is_raw else parse_layouts(parser)
    while is_raw and (name := parser.optional_keyword(list(_CONV_FIELDS))):
        parser.expect("=")
        values[name] = _CONV_FIELDS[name].parse(parser)
        is_raw = parser.accept(",")
    parser.expect(">")
    return values


def _print_conv(printer: Printer, values: dict[str, Any]) -> None:
    printer.write(f"<{spell_layouts(values)}>")


CONV_NUMBERS = DIALECT.attribute(
    "conv", parameters=_CONV_FIELDS, parse=_parse_conv, print=_print_conv
)

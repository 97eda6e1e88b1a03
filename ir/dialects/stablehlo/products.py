"""Products, convolutions, linear algebra, normalization and random numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from ...attributes.base import Attribute, Type
from ...attributes.builtin import FloatAttr
from ...attributes.dense import DenseArrayAttr, DenseElementsAttr
from ...attributes.dialect import DialectAttr, declaration_of
from ...attributes.types import I1, I64, FloatType, TensorType
from ...declare import parameters as P
from ...declare.constraints import (
    ANY,
    BOOL_ATTR,
    I64_ATTR,
    STRING_ATTR,
    Constraint,
    dense_array_attr,
    instance_of,
    optional,
)
from ...declare.definition import Directive
from ...traits import Effect
from ..hlo import DIMS, FUNCTIONAL, bracketed, from_fields, integers, keyword, tensors
from . import rules
from .arithmetic import SHORT, declare
from .attributes import (
    ALGORITHM,
    CONV_NUMBERS,
    DIALECT,
    DOT,
    FLAG,
    PRECISIONS,
    parse_layouts,
    spell_layouts,
)
from .shaping import labelled

if TYPE_CHECKING:
    from ...core import Operation
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

_WINDOW = {
    "stride": "window_strides",
    "pad": "padding",
    "lhs_dilate": "lhs_dilation",
    "rhs_dilate": "rhs_dilation",
    "reverse": "window_reversal",
}
_FLAGS = dense_array_attr(I1)
_EPSILON = Constraint(
    "float attribute", ANY.accepts, convert=lambda value: FloatAttr.get(value, FloatType.get("f32"))
)


def _fields(op: Operation, name: str) -> dict[str, Any]:
    return cast(DialectAttr, op.get_attribute(name)).parameters


def _parse_dot(parser: Parser, state: OpState, name: str, precision: str, algorithm: str) -> None:
    values = {}
    for kind in ("batching", "contracting"):
        if kind == "batching" and not parser.at("batching_dims"):
            continue
        parser.expect(f"{kind}_dims")
        parser.expect("=")
        values[f"lhs_{kind}_dimensions"] = integers(parser)
        parser.expect("x")
        values[f"rhs_{kind}_dimensions"] = integers(parser)
        if kind == "batching":
            parser.expect(",")
    state.attributes[name] = declaration_of("#stablehlo.dot").get(**values)
    options = {"precision": (precision, PRECISIONS), "algorithm": (algorithm, ALGORITHM)}
    while options and parser.accept(","):
        word = parser.optional_keyword(list(options))
        if not word:
            parser.fail("expected " + " or ".join(map(repr, options)))
        parser.expect("=")
        key, constraint = options.pop(word)
        state.attributes[key] = P.of(constraint).parse(parser)


def _print_dot(printer: Printer, op: Operation, name: str, precision: str, algorithm: str) -> None:
    values, parts = _fields(op, name), []
    for kind in ("batching", "contracting"):
        left, right = values[f"lhs_{kind}_dimensions"], values[f"rhs_{kind}_dimensions"]
        if left or right or kind == "contracting":
            parts.append(f"{kind}_dims = {bracketed(left)} x {bracketed(right)}")
    for word, key, constraint in (
        ("precision", precision, PRECISIONS),
        ("algorithm", algorithm, ALGORITHM),
    ):
        if (found := op.get_attribute(key)) is not None:
            parts.append(f"{word} = {P.of(constraint).spell(printer, found)}")
    printer.write(", ".join(parts))


def _parse_window(parser: Parser, state: OpState, *names: str) -> None:
    left = dict(_WINDOW)
    while word := parser.optional_keyword(list(left)):
        parser.expect("=")
        name, start = left.pop(word), parser.position()
        if word == "pad":
            pairs = parser.enclosed("[", lambda: integers(parser), "]")
            if any(len(each) != 2 for each in pairs):
                parser.fail("expected a low and a high padding for each dimension", start)
            type = TensorType.get([len(pairs), 2], I64)
            state.attributes[name] = DenseElementsAttr.get([x for p in pairs for x in p], type)
        else:
            state.attributes[name] = P.of(_FLAGS if word == "reverse" else DIMS).parse(parser)
        if not parser.accept(","):
            break


def _print_window(printer: Printer, op: Operation, *names: str) -> None:
    parts = []
    for word, name in _WINDOW.items():
        found = op.get_attribute(name)
        if isinstance(found, DenseElementsAttr):
            flat = [each.value for each in found.elements]
            count = found.shaped_type.element_count
            flat = flat * count if found.is_splat else flat
            pairs = [bracketed(flat[i : i + 2]) for i in range(0, count, 2)]
            parts.append(f"{word} = {bracketed(pairs)}")
        elif isinstance(found, DenseArrayAttr):
            kind = P.of(_FLAGS if word == "reverse" else DIMS)
            parts.append(f"{word} = {kind.spell(printer, found)}")
    printer.write(", ".join(parts))


declare(
    "dot_general",
    "lhs rhs",
    "$lhs `,` $rhs `,` custom<Dot>($dot_dimension_numbers, $precision_config, $algorithm) "
    + FUNCTIONAL,
    attributes={
        "dot_dimension_numbers": DOT,
        "precision_config": PRECISIONS,
        "algorithm": optional(ALGORITHM),
    },
    directives={"Dot": Directive(_parse_dot, _print_dot)},
    rule=rules.DOT_GENERAL,
)
declare(
    "dot",
    "lhs rhs",
    f"$lhs `,` $rhs (`,` `precision` `=` $precision_config^)? {FUNCTIONAL}",
    attributes={"precision_config": PRECISIONS},
    rule=rules.DOT,
)
_CONV = P.declared("#stablehlo.conv")
_CONV.parse = lambda parser: CONV_NUMBERS.get(**parse_layouts(parser))
_CONV.convert = partial(from_fields, "#stablehlo.conv")
_CONV.spell = lambda printer, each: spell_layouts(each.parameters)
_CONVOLVING = {
    **dict.fromkeys(["window_strides", "lhs_dilation", "rhs_dilation"], optional(DIMS)),
    "window_reversal": optional(_FLAGS),
    "dimension_numbers": _CONV,
    "feature_group_count": I64_ATTR,
    "batch_group_count": I64_ATTR,
    "precision_config": PRECISIONS,
}
declare(
    "convolution",
    "lhs rhs",
    "`(` operands `)` `dim_numbers` `=` $dimension_numbers `,` `window` `=` `{` "
    f"custom<Window>({', '.join(['$' + each for each in _WINDOW.values()])}) `}}` {FUNCTIONAL}",
    attributes={**_CONVOLVING, "padding": optional(instance_of("elements", DenseElementsAttr))},
    directives={"Window": Directive(_parse_window, _print_window)},
    rule=rules.CONVOLUTION,
)
declare("dynamic_conv", "lhs rhs padding", None, attributes=_CONVOLVING)
labelled("einsum", "lhs rhs", {"config=einsum_config": STRING_ATTR})
labelled("unary_einsum", "operand", {"config=einsum_config": STRING_ATTR})
labelled(
    "fft",
    "operand",
    {
        "type=fft_type": keyword(DIALECT, "fft_type", "FFT IFFT RFFT IRFFT"),
        "length=fft_length": DIMS,
    },
    rule=rules.FFT,
)
declare(
    "cholesky",
    "a",
    f"$a (`,` `lower` `=` $lower^)? {SHORT}",
    attributes={"lower": FLAG},
    rule=rules.LIKE_FIRST,
)
declare(
    "triangular_solve",
    "a b",
    None,
    attributes={
        **dict.fromkeys(["left_side", "lower", "unit_diagonal"], BOOL_ATTR),
        "transpose_a": keyword(
            DIALECT, "transpose", "TRANSPOSE_INVALID NO_TRANSPOSE TRANSPOSE ADJOINT"
        ),
    },
    rule=rules.SOLVE,
)


def _normalized(
    count: int, types: Mapping[str, Sequence[Type]], attributes: Mapping[str, Attribute]
) -> list[Type]:
    """The first result is like the operand, and any others have one element for each feature."""
    return [types["operand"][0], *[types["scale"][0]] * (count - 1)]


for _kind, _operands, _results in (
    ("grad", "operand scale mean variance grad_output", "grad_operand grad_scale grad_offset"),
    ("inference", "operand scale offset mean variance", "result"),
    ("training", "operand scale offset", "output batch_mean batch_var"),
):
    declare(
        f"batch_norm_{_kind}",
        _operands,
        None,
        attributes={"epsilon": _EPSILON, "feature_index": I64_ATTR},
        results=tensors(_results),
        infer_results=partial(_normalized, len(_results.split())),
        result_names=_results.split() if " " in _results else (),
    )
labelled(
    "rng",
    "a b shape",
    {"distribution=rng_distribution": keyword(DIALECT, "rng_distribution", "UNIFORM NORMAL")},
    effects=Effect.UNKNOWN,
)
labelled(
    "rng_bit_generator",
    "initial_state",
    {"algorithm=rng_algorithm": keyword(DIALECT, "rng_algorithm", "DEFAULT THREE_FRY PHILOX")},
    results=tensors("output_state output"),
    result_names=["output_state", "output"],
)

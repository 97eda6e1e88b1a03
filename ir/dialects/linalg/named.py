"""The named operations of `linalg`, which share one syntax and leave their body out of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Final, cast

from ...attributes.affine import AffineExpr, AffineMapAttr
from ...attributes.builtin import ArrayAttr
from ...attributes.dialect import DialectAttr, is_declared_as
from ...attributes.types import ShapedType
from ...declare.constraints import Constraint, defaulted
from ...errors import Invalid
from ..shapes import is_projection
from ..shared import parse_arrow_types, spell_arrow_types
from . import bodies
from .bodies import Body, Recipe
from .structured import (
    element_of,
    implied_body,
    maps_of,
    parse_operands,
    shape_of,
    spell_attributes,
    spell_operands,
    split,
    structured,
    verify_loops,
    verify_maps,
    with_body,
)

if TYPE_CHECKING:
    from ...attributes.base import Attribute
    from ...core import Block, Operation
    from ...core.context import Context
    from ...declare.extension import DialectExtension
    from ...inference import ImpliedBody
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

_MAPS: Final = "indexing_maps"
_MEMO: Final = "linalg.memoized_indexing_maps"  # MLIR adds it only to save itself work
# For each operand, a letter for the loop along each dimension, or `_` for a sliding window.
_PRODUCTS: Final = {
    "dot": "k k .",
    "matvec": "mk k m",
    "vecmat": "k kn n",
    "batch_matvec": "bmk bk bm",
    "batch_vecmat": "bk bkn bn",
    "mmt4d": "mkac nkbc mnab",
    "batch_mmt4d": "zmkac znkbc zmnab",
    "quantized_matmul": "mk kn . . mn",
    "quantized_batch_matmul": "bmk bkn . . bmn",
    "conv_1d": "_ W w",
    "conv_2d": "__ HW hw",
    "conv_3d": "___ DHW dhw",
}
# These take maps of their own. Here are the loops, in order, and the default maps.
_MATMULS: Final = {
    "matmul": "mnk mk kn mn",
    "batch_matmul": "bmnk bmk bkn bmn",
    "batch_reduce_matmul": "bmnk bmk bkn mn",
}
# A convolution is named after the layouts of its image and filter. `*` marks a `_q` variant too.
_CONVOLUTIONS: Final = """
    ncw_fcw nwc_wcf nchw_fchw* ngchw_fgchw ngchw_gfchw* nhwc_fhwc* nhwc_hwcf* nhwgc_gfhwc*
    ncdhw_fcdhw ndhwc_dhwcf*
    ncw_cw nwc_wc nwc_wcm nchw_chw nhwc_hwc* nhwc_hwcm* ncdhw_cdhw ndhwc_dhwc ndhwc_dhwcm
""".split()
_POOLINGS: Final = {
    "ncw": "max sum",
    "nchw": "max sum",
    "nwc": "max max_unsigned min min_unsigned sum",
    "nhwc": "max max_unsigned min min_unsigned sum",
    "ndhwc": "max min sum",
}
_FUNCTIONS: Final = {"sum": "add", "max": "max_signed", "min": "min_signed"}


def _windows(layout: str) -> str:
    return "".join(["_" if each in "dhw" else each for each in layout])


def _convolutions() -> Iterator[tuple[str, str]]:
    for each in _CONVOLUTIONS:
        image, kernel = each.rstrip("*").split("_")
        is_depthwise, rank = "f" not in kernel, _windows(image).count("_")
        name = f"{'depthwise_' * is_depthwise}conv_{rank}d_{image}_{kernel}"
        inputs = f"{_windows(image)} {''.join([x.upper() if x in 'dhw' else x for x in kernel])}"
        output = image + "m" * ("m" in kernel) if is_depthwise else image.replace("c", "f")
        yield name, f"{inputs} {output}"
        if each.endswith("*"):
            yield f"{name}_q", f"{inputs} . . {output}"


def _verifier(subscripts: str) -> Callable[[Operation], None]:
    loops = [[None if x == "_" else x for x in each.strip(".")] for each in subscripts.split()]

    def verify(op: Operation) -> None:
        _verify_count(op, len(loops) - 1)
        verify_loops(op, loops)

    return verify


def _verify_count(op: Operation, count: int) -> None:
    if [len(each) for each in split(op)] != [count, 1]:
        raise Invalid(f"expected {count} input(s) and 1 output")


def _aligned(count: int) -> Callable[[Operation], None]:
    """The rule of an operation on corresponding elements. A scalar input stands for all."""

    def verify(op: Operation) -> None:
        _verify_count(op, count)
        loops = range(len(shape_of(op.operands[-1])))
        verify_loops(op, [loops if shape_of(each) else () for each in op.operands])

    return verify


def _verify_fill(op: Operation) -> None:
    _verify_count(op, 1)
    value, element = op.operands[0].type, element_of(op.operands[1].type)
    if value is not element:
        raise Invalid(
            f"expected fill value type ('{value}') to match output element type ('{element}')"
        )


def _body(count: int, recipe: Recipe, unsigned: bool = False) -> ImpliedBody:
    """The body of an operation with `count` inputs, which `recipe` computes."""

    def fill(context: Context, block: Block, attributes: Mapping[str, Attribute]) -> None:
        if len(block.arguments) != count + 1:
            raise ValueError(f"region expects {count + 1} args, got {len(block.arguments)}")
        conversion, is_unsigned = attributes.get("cast"), unsigned
        if is_declared_as("#linalg.type_fn", conversion):
            is_unsigned = _keyword(conversion) == "cast_unsigned"
        body = Body(context, block, is_unsigned)
        body.finish(recipe(body))

    return implied_body(fill)


def _parse_rest(parser: Parser, state: OpState, body: ImpliedBody, region: str = "region") -> None:
    types = parse_operands(parser, state)
    parser.attr_dict(state)
    state.types["results"] = parse_arrow_types(parser)
    block = parser.implicit_block(state, region, types, locations="unknown")
    body.fill(parser.context, block, state.attributes)


def _keyword(attribute: Attribute | None) -> str:
    return str(cast(DialectAttr, attribute).parameters["value"])


def _print_rest(printer: Printer, op: Operation, elided: Sequence[str] = ()) -> None:
    printer.write(spell_attributes(printer, op, (*elided, _MEMO)) + spell_operands(printer, op))
    printer.write(spell_arrow_types(printer, op))


def _named(
    count: int, recipe: Recipe, verify: Callable[[Operation], None], unsigned: bool = False
) -> dict[str, Any]:
    body = _body(count, recipe, unsigned)
    syntax = {"parse": partial(_parse_rest, body=body), "print": _print_rest}
    return {**syntax, **with_body(structured(verify), body)}


def _parse_maps(parser: Parser, state: OpState) -> bool:
    if not parser.accept(_MAPS):
        return False
    parser.expect("=")
    state.attributes[_MAPS] = parser.attribute()
    return True


def _print_with_maps(printer: Printer, op: Operation, default: Attribute | None) -> None:
    if op.attributes[_MAPS] is not default:
        printer.write(f" {_MAPS} = {printer.attribute(op.attributes[_MAPS])}")
    _print_rest(printer, op, (_MAPS, "kind") if op.name == "linalg.elementwise" else (_MAPS,))


def _is_maps(each: Attribute) -> bool:
    return isinstance(each, ArrayAttr) and all(isinstance(x, AffineMapAttr) for x in each.elements)


def _verify_contraction(op: Operation) -> None:
    _verify_count(op, 2)
    if not all(is_projection(each) for each in maps_of(op)):
        raise Invalid("provided affine_map is not a projected permutation")
    verify_maps(op)


def _contraction(subscripts: str, region: str = "region") -> dict[str, Any]:
    """Without `subscripts` there are no default maps."""
    loops, *operands = subscripts.split(" ")
    rows = [[AffineExpr.dim(loops.index(x)) for x in each] for each in operands]
    default = ArrayAttr.get([AffineMapAttr.get(len(loops), 0, each) for each in rows])
    body = _body(2, bodies.product)

    def parse(parser: Parser, state: OpState) -> None:
        if not _parse_maps(parser, state) and not subscripts:
            raise ValueError(f"expected '{_MAPS}' attribute")
        _parse_rest(parser, state, body, region)

    maps = Constraint("AffineMap array attribute", _is_maps)
    return {
        "attributes": {_MAPS: defaulted(maps, default) if subscripts else maps},
        "parse": parse,
        "print": lambda printer, op: _print_with_maps(printer, op, default),
        **with_body(structured(_verify_contraction), body),
    }


def _arity(function: str) -> int:
    return 3 if function == "select" else 2 if function in bodies.BINARY else 1


def _identities(count: int, rank: int) -> ArrayAttr:
    return ArrayAttr.get([AffineMapAttr.identity(rank)] * count)


def _fill_elementwise(context: Context, block: Block, attributes: Mapping[str, Attribute]) -> None:
    function = _keyword(attributes["kind"])
    _body(_arity(function), bodies.elementwise(function)).fill(context, block, attributes)


_ELEMENTWISE: Final = implied_body(_fill_elementwise)


def _parse_elementwise(parser: Parser, state: OpState) -> None:
    parser.expect("kind")
    parser.expect("=")
    start, kind = parser.position(), parser.attribute()
    if not is_declared_as("#linalg.elementwise_kind", kind):
        parser.fail("expected ElementwiseKind attribute", start)
    state.attributes["kind"], function = kind, _keyword(kind)
    _parse_maps(parser, state)
    _parse_rest(parser, state, _ELEMENTWISE)
    last = (state.types["inputs"] + state.types["outputs"])[-1]
    rank = len(last.shape) if isinstance(last, ShapedType) else 0
    state.attributes.setdefault(_MAPS, _identities(_arity(function) + 1, rank))


def _print_elementwise(printer: Printer, op: Operation) -> None:
    printer.write(f" kind={printer.attribute(op.attributes['kind'])}")
    _print_with_maps(printer, op, _identities(len(op.operands), len(shape_of(op.operands[-1]))))


def _verify_elementwise(op: Operation) -> None:
    _verify_count(op, _arity(_keyword(op.get_attribute("kind"))))
    verify_maps(op)


def extend(code: DialectExtension) -> None:
    for name in (*bodies.UNARY, *"add sub mul div div_unsigned max min powf select".split()):
        function = _FUNCTIONS.get(name, name)
        count = _arity(function)
        code.op(name, **_named(count, bodies.elementwise(function), _aligned(count)))
    code.op("copy", **_named(1, lambda body: body.cast(body.inputs[0]), _aligned(1)))
    code.op("fill", **_named(1, lambda body: body.inputs[0], _verify_fill))
    code.op("fill_rng_2d", **_named(3, bodies.random_number, _verifier(". . . mn")))
    for name, subscripts in (*_PRODUCTS.items(), *_convolutions()):
        code.op(name, **_named(subscripts.count(" "), bodies.product, _verifier(subscripts)))
    for layout, kinds in _POOLINGS.items():
        verify = _verifier(f"{_windows(layout)} {'_' * _windows(layout).count('_')} {layout}")
        for kind in kinds.split():
            recipe = bodies.pooling(_FUNCTIONS.get(kind, kind))
            code.op(f"pooling_{layout}_{kind}", **_named(2, recipe, verify, "unsigned" in kind))
    for name, subscripts in _MATMULS.items():
        code.op(name, **_contraction(subscripts))
    code.op("contract", **_contraction("", "combiner"))
    code.op(
        "elementwise",
        parse=_parse_elementwise,
        print=_print_elementwise,
        **with_body(structured(_verify_elementwise), _ELEMENTWISE),
    )

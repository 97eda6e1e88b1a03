"""The `sdy` dialect: JAX's meshes and shardings. Its attributes are kept as text."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .. import traits
from ..attributes.base import Attribute, quote
from ..attributes.dialect import DialectAttr
from ..attributes.types import I32
from ..declare import parameters as P
from ..declare.constraints import (
    ANY,
    I64_ATTR,
    ONE_BLOCK,
    STRING_ATTR,
    SYMBOL_NAME_ATTR,
    Constraint,
    enum_attr,
    optional,
    variadic,
)
from ..declare.definition import Directive, SameType
from ..declare.dialect import Dialect
from . import hlo

if TYPE_CHECKING:
    from ..core import Operation
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

DIALECT = Dialect("sdy", open=True)

_SHARDING = P.declared("#sdy.sharding")


def _axis(parser: Parser) -> str:
    name = quote(parser.string())
    if not parser.accept(":"):
        return name
    parser.expect("(")
    before = parser.integer()
    parser.expect(")")
    return f"{name}:({before}){parser.integer()}"


def _axes(parser: Parser) -> str:
    return "{" + ", ".join(parser.enclosed("{", lambda: _axis(parser), "}")) + "}"


def _move(parser: Parser) -> str:
    axes = _axes(parser)
    parser.expect(":")
    source = parser.integer()
    parser.expect("->")
    return f"{axes}: {source}->{parser.integer()}"


def _sharding(parser: Parser) -> str:
    return str(parser.stripped("#sdy.sharding")).removeprefix("#sdy.sharding")


def _list_of(item: Callable[[Parser], str]) -> Callable[[Parser], str]:
    return lambda parser: hlo.bracketed(parser.enclosed("[", lambda: item(parser), "]"))


def _bare(mnemonic: str, read: Callable[[Parser], str], around: str = "") -> Constraint:
    """An attribute that custom syntax writes without its name or the brackets `around`."""

    def parse(parser: Parser) -> Attribute:
        if parser.at("#"):
            return parser.attribute()
        return DialectAttr.get("sdy", mnemonic + around[:1] + read(parser) + around[1:])

    def spell(printer: Printer, each: DialectAttr) -> str:
        return printer.attribute(each).partition(mnemonic + around[:1])[2][:-1].strip()

    made = P.declared(f"#sdy.{mnemonic}")
    made.parse, made.spell = parse, spell
    return made


def _passing(name: str, operand: str, syntax: str, pure: bool, **attributes: Constraint) -> None:
    """Declare an operation that gives its operand back, sharded in some way."""
    DIALECT.op(
        name,
        operands={operand: ANY},
        results={"result": ANY},
        attributes=attributes,
        types=[SameType(operand, "result")],
        traits=[traits.PURE] if pure else [],
        syntax=f"{syntax} attr-dict `:` type($result)",
    )


def _label(name: str) -> str:
    return f"`{name}` `` `=` `` ${name}"


def _parse_body(parser: Parser, state: OpState, name: str) -> None:
    parser.region(state, name, parser.enclosed("(", lambda: parser.argument(typed=True), ")"))


def _print_body(printer: Printer, op: Operation, name: str) -> None:
    arguments = op.regions[0].blocks[0].arguments
    printer.write(f"({', '.join([printer.argument(each) for each in arguments])}) ")
    printer.region(op.regions[0], entry_arguments=False)


DIALECT.op(
    "mesh",
    attributes={"sym_name": SYMBOL_NAME_ATTR, "mesh": P.declared("#sdy.mesh")},
    traits=[traits.SYMBOL],
    syntax="$sym_name `=` $mesh attr-dict",
)
DIALECT.op(
    "constant",
    attributes={"value": hlo.ELEMENTS},
    results=hlo.tensors("output"),
    traits=[traits.PURE],
    parse=hlo.parse_constant,
    print=hlo.print_constant,
)
DIALECT.op(
    "return",
    operands={"results": variadic(ANY)},
    traits=[traits.PURE, traits.TERMINATOR],
    syntax="attr-dict ($results^ `:` type($results))?",
)
DIALECT.op(
    "sharding_group",
    operands={"input": ANY},
    attributes={"group_id": I64_ATTR},
    syntax=f"$input {_label('group_id')} attr-dict `:` type($input)",
)
_passing("sharding_constraint", "input", "$input $sharding", False, sharding=_SHARDING)
_passing("reshard", "input", "$input $sharding", True, sharding=_SHARDING)
_passing(
    "data_flow_edge",
    "input",
    f"$input ({_label('sharding')}^)?",
    False,
    sharding=optional(_SHARDING),
)
_passing("func_data_flow_edge", "operand", "$operand", False)
_passing(
    "propagation_barrier",
    "input",
    f"$input {_label('allowed_direction')}",
    True,
    allowed_direction=enum_attr(["NONE", "FORWARD", "BACKWARD", "BOTH"], I32),
)

_AXES = _bare("axis_ref_list", _axes)
_AXES_BY_DIMENSION = _bare("list_of_axis_ref_lists", _list_of(_axes))
_OUT = f"$tensor {_label('out_sharding')}"
_passing("collective_permute", "tensor", _OUT, False, out_sharding=_SHARDING)
for _name, _key, _kind in (
    ("all_gather", "gathering_axes", _AXES_BY_DIMENSION),
    ("all_reduce", "reduction_axes", _AXES),
    ("all_slice", "slicing_axes", _AXES_BY_DIMENSION),
    ("all_to_all", "params", _bare("all_to_all_param_list", _list_of(_move))),
    ("reduce_scatter", "reduce_scatter_axes", _AXES_BY_DIMENSION),
    ("replicated_to_unreduced", "axes", _AXES),
    ("sharded_to_unreduced", "axes", _AXES_BY_DIMENSION),
):
    _passing(_name, "tensor", f"${_key} {_OUT}", False, out_sharding=_SHARDING, **{_key: _kind})

_EACH = _bare("sharding_per_value", _list_of(_sharding), "<>")
_COMPUTATION: dict[str, Any] = {
    "results": {"results": variadic(ANY)},
    "regions": {"body": ONE_BLOCK},
    "terminator": "sdy.return",
    "traits": [traits.RECURSIVE_EFFECTS, traits.ISOLATED],
    "directives": {"Body": Directive(_parse_body, _print_body)},
    "verify_regions": hlo.verify_returns,
}
DIALECT.op(
    "manual_computation",
    operands={"tensors": variadic(ANY)},
    attributes={
        "in_shardings": _EACH,
        "out_shardings": _EACH,
        "manual_axes": _bare("manual_axes", _axes),
    },
    syntax=f"`(` operands `)` {_label('in_shardings')} {_label('out_shardings')} "
    f"{_label('manual_axes')} custom<Body>($body) {hlo.FUNCTIONAL}",
    **_COMPUTATION,
)
DIALECT.op(
    "named_computation",
    operands={"operands": variadic(ANY)},
    attributes={
        "name": STRING_ATTR,
        "in_shardings": optional(_EACH),
        "out_shardings": optional(_EACH),
    },
    syntax=f"`<` $name `>` `` `(` $operands `)` ({_label('in_shardings')}^)? "
    f"({_label('out_shardings')}^)? custom<Body>($body) {hlo.FUNCTIONAL}",
    **_COMPUTATION,
)

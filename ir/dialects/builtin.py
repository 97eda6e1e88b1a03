"""The `builtin` dialect."""

from __future__ import annotations

from .. import traits
from ..core import Operation
from ..declare.constraints import (
    ANY,
    ONE_BLOCK,
    STRING_ATTR,
    SYMBOL_NAME_ATTR,
    optional,
    variadic,
)
from ..declare.dialect import Dialect
from ..errors import Invalid

DIALECT = Dialect("builtin")


def _verify_module(op: Operation) -> None:
    for name in op.attributes:
        if "." not in name and name not in ("sym_name", "sym_visibility"):
            raise Invalid(
                f"can only contain attributes with dialect-prefixed names, found: '{name}'"
            )


def _verify_cast(op: Operation) -> None:
    if not op.results:
        raise Invalid("expected at least one result for cast operation")


DIALECT.op(
    "module",
    attributes={"sym_name": optional(SYMBOL_NAME_ATTR), "sym_visibility": optional(STRING_ATTR)},
    regions={"bodyRegion": ONE_BLOCK},
    traits=[
        traits.ISOLATED,
        traits.SYMBOL,
        traits.SYMBOL_TABLE,
        traits.SINGLE_BLOCK,
        traits.NO_TERMINATOR,
        traits.NO_REGION_ARGUMENTS,
        traits.GRAPH_REGIONS,
    ],
    default_dialect="builtin",
    syntax="($sym_name^)? attr-dict-with-keyword $bodyRegion",
    verify_types=_verify_module,
)
DIALECT.op(
    "unrealized_conversion_cast",
    operands={"inputs": variadic(ANY)},
    results={"outputs": variadic(ANY)},
    traits=[traits.PURE],
    syntax="($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
    verify_types=_verify_cast,
)

"""The `ub` dialect."""

from __future__ import annotations

from .. import traits
from ..attributes.dialect import DialectAttr
from ..declare.constraints import ANY, Constraint, defaulted
from ..declare.dialect import Dialect

DIALECT = Dialect("ub")
DIALECT.attribute("poison")

_POISON = DialectAttr.get("ub", "poison")
_VALUE = Constraint("PoisonAttrInterface instance", lambda each: each is _POISON)

DIALECT.op(
    "poison",
    results={"result": ANY},
    attributes={"value": defaulted(_VALUE, _POISON)},
    traits=[traits.PURE, traits.CONSTANT],
    syntax="attr-dict (`<` $value^ `>`)? `:` type($result)",
)
DIALECT.op("unreachable", traits=[traits.TERMINATOR], syntax="attr-dict")

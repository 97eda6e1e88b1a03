"""The `index` dialect: what its table leaves to code."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..attributes.types import INDEX
from ..declare.extension import DialectExtension
from .shapes import number
from .shared import incompatible_cast

if TYPE_CHECKING:
    from ..core import Operation

CODE = DialectExtension("index")


def _verify_cast(op: Operation) -> None:
    if (op.operands[0].type is INDEX) == (op.result.type is INDEX):
        raise incompatible_cast(op)


CODE.op("constant", result_names=lambda op: [f"idx{number(op, 'value')}"])
CODE.op("bool.constant", result_names=lambda op: ["true" if number(op, "value") else "false"])
CODE.op("casts castu", verify_types=_verify_cast)

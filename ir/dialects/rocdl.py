"""The `rocdl` dialect: the syntax that its table lacks."""

from __future__ import annotations

from ..attributes.types import I32, VectorType
from ..declare.constraints import ANY, Constraint
from ..declare.extension import DialectExtension
from ..interfaces import PartialSyntax

CODE = DialectExtension("rocdl")

# Custom syntax implies these types. An operation that has others prints in generic form.
_IMPLIED = {"rsrc": VectorType.get([4], I32), "offset": I32, "soffset": I32, "aux": I32}
_PLACE = "$rsrc `,` $offset `,` $soffset `,` $aux attr-dict `:`"
_WRITES = "store atomic.fadd atomic.fmax atomic.smax atomic.umin"

for _name in ("load", *_WRITES.split()):
    CODE.op(
        f"raw.buffer.{_name}",
        operands={
            key: Constraint(ANY.summary, ANY.accepts, implied=x) for key, x in _IMPLIED.items()
        },
        traits=[
            PartialSyntax(lambda op: [x.type for x in op.operands[-4:]] == [*_IMPLIED.values()])
        ],
        syntax=f"{_PLACE} type($res)" if _name == "load" else f"$vdata `,` {_PLACE} type($vdata)",
    )

"""A function for each declared operation: `from nestpass.ir.ops import arith, scf`.

Any dialect can be imported so, your own too. The functions build at the innermost
`with Builder...:` or `with body(...):`, and in a pattern before the matched operation.
"""

from typing import TYPE_CHECKING, Any

from .bodies import body
from .building import DialectOps

__all__ = ["body"]

if TYPE_CHECKING:  # the stubs beside this file
    from . import affine as affine
    from . import arith as arith
    from . import bufferization as bufferization
    from . import builtin as builtin
    from . import cf as cf
    from . import chlo as chlo
    from . import complex as complex
    from . import func as func
    from . import index as index
    from . import linalg as linalg
    from . import llvm as llvm
    from . import math as math
    from . import memref as memref
    from . import scf as scf
    from . import stablehlo as stablehlo
    from . import tensor as tensor
    from . import tosa as tosa
    from . import ub as ub
    from . import vector as vector


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return DialectOps(name)

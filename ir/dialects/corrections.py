"""Where MLIR's tables promise more than an operation keeps, and what we declare in their place.

Each entry holds arguments of `DialectExtension.op`, such as `effects` or more `traits`, and under
`without` the traits to take away. `PURE` is the one that lets an operation run early.
"""

from __future__ import annotations

from typing import Any, Final

CORRECTIONS: Final[dict[str, dict[str, Any]]] = {}

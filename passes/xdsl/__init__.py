"""The `xdsl` pass. xDSL itself is imported only where a function is converted."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...engine import Pass, PassState, option, register_pass
from ...ir import Context, FunctionLike, Operation

if TYPE_CHECKING:
    from xdsl.ir import Dialect
    from xdsl.passes import ModulePass
    from xdsl.pattern_rewriter import RewritePattern

    from .bridge import Bridge

__all__ = ["XdslPass"]


@register_pass
class XdslPass(Pass):
    """Run passes or rewrite patterns of xDSL on a function.

    `steps` are instances of either kind, and follow the named `passes`. Adjacent patterns are
    applied together until none matches. `dialects` are added to those that xDSL finds itself.
    """

    name = "xdsl"
    anchor = FunctionLike
    passes: list[str] = option([], help="The passes, with their options, as for `xdsl-opt -p`.")

    def __init__(
        self,
        *steps: ModulePass | RewritePattern,
        passes: Sequence[str] = (),
        dialects: Sequence[Dialect] = (),
    ) -> None:
        super().__init__(passes=passes)
        self._home()
        if not steps and not passes:
            raise ValueError("'xdsl' needs something to run, as in xdsl{passes=canonicalize,cse}")
        if steps:
            from .bridge import check_steps

            check_steps(steps)
        self._steps = steps
        self._dialects = tuple(dialects)

    @staticmethod
    def _home() -> str:
        """The folder of the `xdsl` package."""
        from importlib.util import find_spec

        spec = find_spec("xdsl")
        if spec is None or spec.origin is None:
            raise ValueError("the 'xdsl' pass needs xDSL: install nestpass with its `xdsl` extra")
        return os.path.dirname(spec.origin)

    def initialize(self, context: Context) -> None:
        self._bridge: Bridge | None = None
        # Importing xDSL takes longer than a cached run. So it waits for the first function, unless
        # a pass has options or is not in xDSL's own table: a mistake there is reported once, here.
        with open(os.path.join(self._home(), "transforms", "__init__.py"), "rb") as file:
            table = file.read()
        if not all(f'"{name}":'.encode() in table for name in self.passes):
            self._connect()

    def _connect(self) -> Bridge:
        if self._bridge is None:
            from .bridge import Bridge

            self._bridge = Bridge(self.passes, self._steps, self._dialects)
        return self._bridge

    def run(self, op: Operation, state: PassState) -> None:
        self._connect().run(op, state)

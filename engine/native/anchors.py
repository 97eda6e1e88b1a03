"""Operations that only the tool knows, as anchors of Python passes."""

from __future__ import annotations

from functools import cache

from ...ir import Context, Dialect, traits
from ...ir.declare.definition import UNKNOWN_REGION_KINDS
from ..pipeline.container import OpPassManager


class _Anchors(Dialect):
    """Of a dialect that only the tool has: the operations that pipelines nest on."""

    def __init__(self, name: str, ops: tuple[str, ...]) -> None:
        super().__init__(name, open=True)
        self.ops = ops
        self.light(
            " ".join(ops), traits=[traits.ISOLATED, traits.NO_TERMINATOR, UNKNOWN_REGION_KINDS]
        )

    def __reduce__(self) -> tuple[object, ...]:
        return _anchors, (self.name, self.ops)


@cache
def _anchors(name: str, ops: tuple[str, ...]) -> _Anchors:
    return _Anchors(name, ops)


def declare_anchors(manager: OpPassManager, context: Context) -> None:
    """Let Python passes run on unknown operations that their pipeline names."""
    found: dict[str, set[str]] = {}
    pending = [manager]
    while pending:
        nest = pending.pop()
        pending += [each for each in nest if isinstance(each, OpPassManager)]
        name, _, op = nest.anchor.partition(".")
        if op and name.isidentifier() and isinstance(context.dialect(name), _Anchors | None):
            found.setdefault(name, set()).add(op)
    for name, ops in found.items():
        context.register_dialect(_anchors(name, tuple(sorted(ops))))

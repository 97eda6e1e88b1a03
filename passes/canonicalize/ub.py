"""The constants of `ub`."""

from __future__ import annotations

from ...engine import register_materializer
from ...ir import Attribute, Builder, Operation, Type
from .numbers import POISON, materialize


@register_materializer("ub")
def _poison(builder: Builder, value: Attribute, type: Type) -> Operation | None:
    return materialize(builder, value, type) if value is POISON else None

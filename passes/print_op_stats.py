"""The `print-op-stats` pass."""

from __future__ import annotations

from collections import Counter

from ..engine import Pass, PassState, option, register_pass
from ..ir import Operation


@register_pass
class PrintOpStats(Pass):
    """Print how many operations there are of each name."""

    name = "print-op-stats"

    json: bool = option(False, help="Print the counts as JSON")

    def run(self, op: Operation, state: PassState) -> None:
        counts = sorted(Counter(inner.name for inner in op.walk()).items())
        state.log(_as_json(counts) if self.json else _as_table(counts))
        state.preserve_all()


def _as_json(counts: list[tuple[str, int]]) -> str:
    from json import dumps

    rows = [f"  {dumps(name, ensure_ascii=False)} : {count}" for name, count in counts]
    return "{\n" + ",\n".join(rows) + "\n}"


def _as_table(counts: list[tuple[str, int]]) -> str:
    """One row for each name, with the dots after the dialects in one column."""
    rows: list[tuple[str, str, int]] = []
    for name, count in counts:
        dialect, _, rest = name.partition(".")
        rows.append((dialect + ".", rest, count) if rest else (" ", dialect, count))
    left = max(len(row[0]) for row in rows) + 2
    right = max(len(row[1]) for row in rows)
    lines = [f"{dialect:>{left}}{rest:<{right}} , {count}" for dialect, rest, count in rows]
    return "\n".join(["Operations encountered:", "-----------------------", *lines])

"""The timing report, as text or JSON."""

from __future__ import annotations

import json
from heapq import nlargest
from typing import NamedTuple

from .tally import CPU, Node, add_amounts, banner, rows

_SLOWEST = 5


class _Row(NamedTuple):
    name: str
    cpu: float
    wall: float
    depth: int = 0


class Report:
    """What a `Timing` on the thread `coordinator` has gathered."""

    def __init__(
        self,
        root: Node,
        coordinator: str,
        workers: dict[str, float],
        anchors: dict[str, float],
        is_list: bool,
    ) -> None:
        self._coordinator = coordinator
        self._is_list = is_list
        stages = [self._row("", node[0]) for node in root[1].values()]
        self._total = total = _Row("Total", sum(x.cpu for x in stages), sum(x.wall for x in stages))
        self._rows = [self._row(title, node[0], depth) for depth, title, node in rows(root)]
        outer = [row for row in self._rows if not row.depth]
        cpu, wall = total.cpu - sum(x.cpu for x in outer), total.wall - sum(x.wall for x in outer)
        self._rest = _Row("Rest", max(cpu, 0.0), max(wall, 0.0))
        if is_list:
            merged: dict[str, dict[str, float]] = {}
            for _, title, node in rows(root):
                add_amounts(merged.setdefault(title, {}), node[0])
            ranked = sorted(map(self._row, merged, merged.values()), key=lambda row: -row.wall)
            self._rows = [total._replace(name="root"), *ranked]
        self._workers = [(coordinator, max(total.cpu - sum(workers.values()), 0.0))]
        self._workers += sorted(workers.items(), key=lambda each: (len(each[0]), each[0]))
        self._slowest = nlargest(_SLOWEST, anchors.items(), key=lambda each: each[1])

    def _row(self, name: str, amounts: dict[str, float], depth: int = 0) -> _Row:
        """Workers run side by side, and the coordinator before or after them."""
        workers = [time for key, time in amounts.items() if key not in (CPU, self._coordinator)]
        wall = amounts.get(self._coordinator, 0.0) + max(workers, default=0.0)
        return _Row(name, amounts[CPU], wall, depth)

    def as_text(self, cache: dict[str, int]) -> str:
        total = self._total
        lines = [f"  Total Execution Time: {total.wall:.4f} seconds\n"]
        lines.append("  ----User Time----  ----Wall Time----  ----Name----")
        for row in [*self._rows, self._rest, total]:
            times = _cell(row.cpu, total.cpu) + _cell(row.wall, total.wall)
            lines.append(f"{times}  {'  ' * row.depth}{row.name}")
        tables = [("----Busy Time----  ----Worker utilization----", self._workers)]
        tables.append(("----Wall Time----  ----Slowest anchors----", self._slowest))
        for heading, entries in tables:
            lines += [f"\n  {heading}"] if entries else []
            lines += [f"{_cell(time, total.wall)}  {name}" for name, time in entries]
        if cache:
            lines.append(f"\n  Cache: {cache['hits']} hits, {cache['misses']} misses")
        return banner("Execution time report") + "\n".join(lines) + "\n"

    def as_json(self, cache: dict[str, int]) -> str:
        """MLIR's array, where `{}` ends each list of passes. `Total` holds our tables."""
        lines: list[str] = []
        depth = 0
        for row in [*self._rows, self._rest]:
            lines += ["  " * level + "{}]}," for level in range(depth - 1, row.depth - 1, -1)]
            is_leaf = self._is_list or row is self._rest
            ending = "}," if is_leaf else ', "passes": ['
            lines.append("  " * row.depth + self._open_entry(row) + ending)
            depth = row.depth + (not is_leaf)
        ending = f', "workers": {self._table(self._workers, "busy")}'
        ending += f', "cache": {json.dumps(cache)}' if cache else ""
        ending += f', "slowest": {self._table(self._slowest, "wall")}}}'
        return "\n".join(["[", *lines, self._open_entry(self._total) + ending, "]\n"])

    def _open_entry(self, row: _Row) -> str:
        user, wall = _share(row.cpu, self._total.cpu), _share(row.wall, self._total.wall)
        return f'{{"user": {user}, "wall": {wall}, "name": {json.dumps(row.name)}'

    def _table(self, entries: list[tuple[str, float]], key: str) -> str:
        cells = [
            f'\n  {{"{key}": {_share(time, self._total.wall)}, "name": {json.dumps(name)}}}'
            for name, time in entries
        ]
        return f"[{','.join(cells)}]"


def _percentage(time: float, total: float) -> str:
    return f"{100 * time / total if total else 0:5.1f}"


def _cell(time: float, total: float) -> str:
    return f"  {time:8.4f} ({_percentage(time, total)}%)"


def _share(time: float, total: float) -> str:
    return f'{{"duration": {time:8.4f}, "percentage": {_percentage(time, total)}}}'

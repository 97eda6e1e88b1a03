"""An outcome as an entry's bytes, and back: a line of JSON, then any printed text."""

from __future__ import annotations

import json
from functools import partial
from typing import Any

from ...instrument.tally import Node
from ...instrument.warning_relay import WARNING
from ...ir import Diagnostic
from ...ir.body import Findings, Verifier
from ...ir.body.portable import DamagedEntry, Exporter, Importer, Shared, Uncacheable, to_json
from ..jobs.results import Outcome
from ..runner.anchor import Declared
from ..runner.recording import Record
from ..runner.reports import Reported
from ..runner.task import Report, change_in, effect_of
from .keys import Input

_STREAMS = ("stdout", "stderr", WARNING)
_AS_AFTER = "same"  # the passes have left the uses of symbols as they were


class Entry:
    """One cached outcome.

    `result` is what the passes did, `proof` is what verifying showed, and `conditions` must still
    hold for the entry to be used.
    """

    def __init__(self, result: list[Any], proof: list[Any], text: str) -> None:
        self.result = result
        self.proof = proof
        self.text = text
        self.conditions: list[list[str]] = []
        self.aliases_parse = False
        self.span: list[Any] = []
        """If it shares a span: a name for that, its own place in it, and the span's length."""
        self._json = ""

    def _result_json(self) -> str:
        self._json = self._json or to_json(self.result)
        return self._json

    def to_bytes(self) -> bytes:
        fields = to_json([self.conditions, self.aliases_parse, self.span, self.proof])
        return f"{fields[:-1]},{self._result_json()}]\n{self.text}".encode("utf-8", "surrogatepass")

    @staticmethod
    def from_bytes(data: bytes) -> Entry:
        """Read an entry. Its checksum has passed, so it is malformed only if another program
        wrote it."""
        try:
            line, _, text = data.decode("utf-8", "surrogatepass").partition("\n")
            conditions, aliases_parse, span, proof, result = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise DamagedEntry(str(error)) from None
        if [len(each) for each in (proof, result) if isinstance(each, list)] != [3, 8]:
            raise DamagedEntry("it has other fields")
        entry = Entry(result, proof, text)
        entry.conditions, entry.aliases_parse, entry.span = conditions, aliases_parse, span
        return entry

    def agrees(self, other: Entry) -> bool:
        return self.text == other.text and self._result_json() == other._result_json()

    def says(self, escaped: list[str]) -> bool:
        """Whether some string of the result holds one of these, as JSON writes them."""
        result = self._result_json()
        return any(each in result for each in escaped)

    def statistics(self) -> Node:
        return _import_node(self.result[4])

    def outcome(self, start: Input, shared: Shared) -> Outcome:
        """The outcome, as if a worker process had just run the task. Raises `DamagedEntry`."""
        outcome = Outcome(start.task.index)
        report = outcome.report = Report(Findings())
        header, body, events, declared, _, report.segment, said, table = self.result
        importer = Importer(shared, start.base, self.proof[2])
        report.summary = importer.summary(self.proof[0])
        span = start.span
        if span is not None and start.task.body.input_summary(report.findings) is None:
            is_same = self.proof[1] == _AS_AFTER
            checked = report.summary if is_same else importer.summary(self.proof[1])
            if checked is None:
                raise DamagedEntry("the input's summary is missing")
            report.findings.summaries[span.start] = checked
        importer = Importer(shared, start.base, table)
        outcome.result = effect_of(importer.change(header, body, self.text, report.summary))
        outcome.events = [
            (each[0], each[1]) if len(each) == 2 else importer.diagnostic(each) for each in events
        ]
        if any(isinstance(each, tuple) and each[0] not in _STREAMS for each in outcome.events):
            raise DamagedEntry("an event is for no stream")
        report.declared = [Declared(importer.packed(each, None), *rest) for each, *rest in declared]
        report.reported = [Reported(name, _import_value(value)) for name, value in said]
        return outcome


def make_entry(
    start: Input, outcome: Outcome, record: Record, exporter: Exporter, verifier: Verifier
) -> Entry:
    """The entry for a task that has succeeded, here or elsewhere, and is not yet joined."""
    report: Report = outcome.report
    change = record.change
    if not record.has_printed:
        change = change_in(outcome) or start.task.body.change(verifier)
    header, body, text = exporter.change(change)
    events = [_export_event(each, exporter) for each in outcome.events]
    declared = [each._replace(symbol=exporter.packed(each.symbol)) for each in report.declared]
    statistics = _export_node(record.statistics)
    try:
        said = [[each.pass_name, _export_value(each.value)] for each in report.reported]
    except RecursionError:
        raise Uncacheable("a pass reports a value that holds itself") from None
    if any(each.place is not None for each in report.reported):
        raise Uncacheable("a pass reports on an operation inside it")
    result = [header, body, events, declared, statistics, report.segment, said, exporter.table()]
    # Summaries have a table of their own, as equal results may come with different ones.
    exporter.start_table()
    checked = start.task.body.input_summary(report.findings)
    if checked is None and start.span is not None:
        raise Uncacheable("its text was read outside its task")
    after, before = exporter.summary(report.summary), exporter.summary(checked)
    proof = [after, _AS_AFTER if before == after else before, exporter.table()]
    return Entry(result, proof, text)


def _export_event(event: Any, exporter: Exporter) -> list[Any]:
    if isinstance(event, Diagnostic):
        return exporter.diagnostic(event)
    if event[0] not in _STREAMS or not isinstance(event[1], str):
        raise Uncacheable("it sent something that is neither text nor a diagnostic")
    return list(event)


def _export_value(value: Any) -> Any:
    """Plain data as JSON, with a tag on each value that JSON would read back as another."""
    kind = type(value)
    if value is None or kind in (bool, str):
        return value
    if kind in (int, float):
        return [kind.__name__, hex(value) if kind is int else value.hex()]
    if kind is bytes:
        return ["bytes", value.hex()]
    if kind is dict:
        return ["dict", [_export_value(each) for each in value.items()]]
    if kind in (list, tuple, set, frozenset):
        items = [_export_value(each) for each in value]
        return [kind.__name__, items if kind in (list, tuple) else sorted(items, key=to_json)]
    raise Uncacheable(f"a pass reports a `{kind.__qualname__}`, which is not plain data")


_CONTAINERS: dict[str, Any] = {x.__name__: x for x in (dict, list, tuple, set, frozenset)}
_SCALARS: dict[str, Any] = {
    "int": partial(int, base=16),
    "float": float.fromhex,
    "bytes": bytes.fromhex,
}


def _import_value(data: Any) -> Any:
    if not isinstance(data, list):
        return data
    tag, content = data
    return (
        _SCALARS[tag](content) if tag in _SCALARS else _CONTAINERS[tag](map(_import_value, content))
    )


def _export_node(node: Node) -> list[Any]:
    if not all(type(x) is str and type(y) is int for x, y in node[0].items()):
        raise Uncacheable("a statistic is not an integer with a name")
    return [node[0], [[key, _export_node(below)] for key, below in node[1].items()]]


def _import_node(data: list[Any]) -> Node:
    below = {
        tuple([tuple(x) if isinstance(x, list) else x for x in key]): _import_node(node)
        for key, node in data[1]
    }
    return dict(data[0]), below

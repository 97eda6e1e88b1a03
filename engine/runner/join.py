"""The join: outcomes take effect in IR order, once the siblings have all finished."""

from __future__ import annotations

from typing import NamedTuple

from ...ir import Diagnostic, Operation, PrintOptions, SymbolTable
from ...ir.body import Summary, same_definition, unpack_op
from ...ir.core import order_of
from ...ir.symbols import append_symbol
from ..jobs.results import Failed, Outcome
from .anchor import Declared
from .outflow import replay
from .reports import attach_reports
from .runner import Runner
from .task import BodyTask, Report, change_in


class SymbolChange(NamedTuple):
    """An anchor that was replaced or has declared symbols, in a segment of its plan."""

    anchor: Operation
    segment: int
    declared: list[Declared]


def join(
    runner: Runner,
    parent: Operation,
    tasks: list[BodyTask],
    outcomes: list[Outcome],
    trusted: dict[Operation, Summary],
    symbol_changes: list[SymbolChange],
) -> bool:
    """Return whether all succeeded. Add to the `trusted` anchors and to the `symbol_changes`."""
    ok, context = True, parent.context
    for outcome in outcomes:
        task = tasks[outcome.index]
        op = task.body.join(change_in(outcome))
        replay(outcome.events, context)
        for index, twin in enumerate(outcome.twins):
            runner.hooks[index].merge(twin)
        report: Report = outcome.report
        task.answer = report.answer
        if report.reported:
            attach_reports(report.reported, op)
            runner.reports += report.reported
        if report.summary is None:
            trusted.pop(op, None)
        else:
            trusted[op] = report.summary
        if report.segment >= 0:
            declared = [
                each._replace(symbol=unpack_op(context, each.symbol)[0]) for each in report.declared
            ]
            symbol_changes.append(SymbolChange(op, report.segment, declared))
        result = outcome.result
        if isinstance(result, Failed):
            ok, runner.first_failure = False, runner.first_failure or result.reason
            runner.cause = runner.cause or result.cause
            if outcome.ends_run(runner.fail_fast):
                break
    return ok


def declare_all(
    parent: Operation,
    symbol_changes: list[SymbolChange],
    output: PrintOptions | None,
    added: list[Operation],
) -> bool:
    """Add the declared symbols to `parent` and to `added`: in IR order, once for each name."""
    if not any(each.declared for each in symbol_changes):
        return True
    table = SymbolTable(parent)
    firsts: dict[str, tuple[Operation, Operation]] = {}
    ok = True
    for anchor, _, declared in sorted(symbol_changes, key=lambda each: order_of(each.anchor)):
        for symbol, at_start, _ in declared:
            name = symbol.symbol_name or ""
            existing = table.lookup(name)
            if existing is not None:
                is_body_free = symbol.is_declaration and _provides(existing, symbol)
                rival, agrees = existing, is_body_free or same_definition(existing, symbol, output)
            elif name in firsts:
                rival, agrees = firsts[name][0], same_definition(firsts[name][1], symbol, None)
            else:
                firsts[name] = (anchor, symbol)
                _add(parent, symbol, at_start)
                added.append(symbol)
                continue
            if not agrees:
                ok = False
                note = Diagnostic("note", "the other declaration comes from here", rival.location)
                problem = f"conflicting declarations of symbol '{name}'"
                parent.context.emit(Diagnostic("error", problem, anchor.location, [note]))
    return ok


def _add(parent: Operation, symbol: Operation, at_start: bool) -> None:
    if at_start:
        block = parent.regions[0].blocks[0]
        block.insert(symbol, block.first_op)
    else:
        append_symbol(parent, symbol)


def _provides(existing: Operation, wanted: Operation) -> bool:
    """Whether a symbol that is there already has the header that a pass declares."""
    return existing.name == wanted.name and all(
        existing.get_attribute(name) is value
        for name, value in wanted.properties.entries.items()
        if name != "sym_visibility"
    )

"""The nested adaptor: fan the children of an operation out as tasks, and join them in IR order."""

from __future__ import annotations

from typing import Any

from ..instrument.output import send
from ..ir import Diagnostic, Operation, PrintOptions, SymbolTable
from ..ir.body import (
    Summary,
    accept_findings,
    can_print_apart,
    is_printable_apart,
    plain_aliases_around,
    same_definition,
    unpack_op,
)
from ..ir.core import (
    children_of,
    guard_of,
    has_no_blocks,
    kind_of,
    regions_of,
)
from ..ir.core.guards import Guard, HiddenBodies, freeze, thaw
from ..ir.symbols import append_symbol
from .anchor import Anchor
from .plan import Step
from .runner import Runner
from .task import Job, Outcome, Task, run_task


def run_adaptor(
    runner: Runner,
    step: Step | None,
    parent: Anchor,
    output: PrintOptions | None,
    trusted: dict[Operation, Summary] | None = None,
) -> bool:
    """Run an adaptor's plans on the children of `parent`, and add those verified to `trusted`.

    Children that no plan is for are still checked if they are unread input, and printed if
    `output` is given. With no `step`, that is all that happens.
    """
    if output is not None and not can_print_apart(parent.op, output):
        output = None
    tasks: list[Task] = []
    for op in children_of(parent.op):
        plan = None if step is None else step.plan_for(kind_of(op))
        prints = output is not None and is_printable_apart(op)
        if plan is not None or prints or (parent.has_unchecked and regions_of(op)):
            task = Task(op, len(tasks), plan)
            task.prints = prints
            if plan is not None or task.body.has_unread or (prints and not has_no_blocks(op)):
                tasks.append(task)
    job = Job(parent.analyses, output, "nested")
    if output is not None and runner.cache is None:  # an entry must hold all its definitions
        job.plain = plain_aliases_around(parent.op)
    ok = run_tasks(runner, step, parent.op, job, tasks, trusted)
    if step is not None:
        parent.body.note_edit()
    if parent.has_unchecked and not any(task.body.has_unread for task in tasks):
        parent.has_unchecked = False
        if runner.on_checked is not None and parent.analyses._parent is None:
            runner.on_checked()
    return ok


def run_tasks(
    runner: Runner,
    step: Step | None,
    parent: Operation,
    job: Job,
    tasks: list[Task],
    trusted: dict[Operation, Summary] | None,
) -> bool:
    """Run tasks on children of `parent`, with the rest of the IR frozen, and join them."""
    own: Guard | None = guard_of(parent)
    was_shared = own is not None and own.is_shared
    if own is not None and runner.pool is not None:
        own.is_shared = True  # the coordinator runs nothing beside it, and threads will read it
    freeze(parent)
    for task in tasks:
        task.body.attach()
    try:
        with HiddenBodies(parent, step is not None):
            if runner.pool is not None and runner.cache is not None and step is not None:
                outcomes = runner.cache.run(runner, step, parent, job, tasks)
            elif runner.pool is not None:
                outcomes = runner.pool.run(runner, step, parent, job, tasks)
            else:
                outcomes = run_in_order(runner, job, tasks)
        for outcome in outcomes:
            if outcome.bad_input is not None:
                raise outcome.bad_input
        accept_findings(parent, [(tasks[each.index].body, each.findings) for each in outcomes])
    finally:
        for task in tasks:
            task.body.detach()
        thaw(parent)
        if own is not None:
            own.is_shared = was_shared
    return _join(runner, parent, job, tasks, outcomes, trusted)


def run_in_order(runner: Runner, job: Job, tasks: list[Task]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for task in tasks:
        outcomes.append(run_task(runner, job, task, task.plan, True))
        if ends_run(outcomes[-1], runner.fail_fast):
            break
    return outcomes


def ends_run(outcome: Outcome, fail_fast: bool) -> bool:
    """Whether the tasks that come later in IR order are cancelled."""
    return not outcome.ok and (fail_fast or outcome.is_fatal or outcome.bad_input is not None)


def _join(
    runner: Runner,
    parent: Operation,
    job: Job,
    tasks: list[Task],
    outcomes: list[Outcome],
    trusted: dict[Operation, Summary] | None,
) -> bool:
    ok = True
    declared: list[tuple[Operation, Operation]] = []
    for outcome in outcomes:
        op = tasks[outcome.index].body.join(outcome.change)
        replay(outcome.events, parent)
        for index, twin in enumerate(outcome.twins):
            runner.hooks[index].merge(twin)
        if trusted is not None and outcome.summary is not None:
            trusted[op] = outcome.summary
        declared.extend([(op, unpack_op(op.context, each)[0]) for each in outcome.declared])
        runner.first_failure = runner.first_failure or outcome.failure
        ok = ok and outcome.ok
        if ends_run(outcome, runner.fail_fast):
            break
    return declare_all(parent, declared, job.output) and ok


def replay(events: list[Any], op: Operation) -> None:
    for event in events:
        if isinstance(event, Diagnostic):
            op.context.emit(event)
        else:
            send(event[0], event[1])


def declare_all(
    parent: Operation, declared: list[tuple[Operation, Operation]], output: PrintOptions | None
) -> bool:
    """Add the symbols that anchors declared: in IR order, once for each name."""
    if not declared:
        return True
    table = SymbolTable(parent)
    added: dict[str, tuple[Operation, Operation]] = {}
    ok = True
    for anchor, symbol in declared:
        name = symbol.symbol_name or ""
        existing = table.lookup(name)
        if existing is not None:
            is_body_free = symbol.is_declaration and _provides(existing, symbol)
            rival, agrees = existing, is_body_free or same_definition(existing, symbol, output)
        elif name in added:
            rival, agrees = added[name][0], same_definition(added[name][1], symbol, None)
        else:
            added[name] = (anchor, symbol)
            append_symbol(parent, symbol)
            continue
        if not agrees:
            ok = False
            note = Diagnostic("note", "the other declaration comes from here", rival.location)
            problem = f"conflicting declarations of symbol '{name}'"
            parent.context.emit(Diagnostic("error", problem, anchor.location, [note]))
    return ok


def _provides(existing: Operation, wanted: Operation) -> bool:
    """Whether a symbol that is there already has the header that a pass declares."""
    return existing.name == wanted.name and all(
        existing.get_attribute(name) is value
        for name, value in wanted.properties.entries.items()
        if name != "sym_visibility"
    )

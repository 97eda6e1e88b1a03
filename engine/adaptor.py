"""The nested adaptor: fan the children of an operation out as tasks, and join them in IR order."""

from __future__ import annotations

from typing import Any

from ..instrument.output import send
from ..ir import Diagnostic, IsolationError, Operation, ParseError, PrintOptions, SymbolTable
from ..ir.body.forms import PrintedBody, Summary, TextBody
from ..ir.body.packing import unpack_op
from ..ir.core import children_of, guard_of, has_no_blocks, parent_of, set_guard, stored_body
from ..ir.core.guards import Guard, freeze, thaw
from ..ir.symbols import append_symbol, nearest_table
from ..ir.text.printer import PrintMemo
from ..ir.text.reading import input_error
from ..ir.text.source import Source
from ..ir.text.writing import can_print_apart, first_printed, plain_aliases_around, print_apart
from ..ir.traits import IS_ISOLATED, IS_SYMBOL_TABLE
from ..ir.verify.symbols import Users, check_stand_ins
from ..ir.verify.verifier import Verifier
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
        plan = None if step is None else step.plan_for(op._signature.kind)
        prints = output is not None and _can_print(op)
        if plan is not None or prints or (parent.has_unchecked and op._regions):
            task = Task(op, len(tasks), plan)
            task.prints = prints
            if plan is not None or task.unchecked or (prints and not has_no_blocks(op)):
                tasks.append(task)
    job = Job(parent.analyses, output, "nested")
    if output is not None and runner.cache is None:  # an entry must hold all its definitions
        job.plain = plain_aliases_around(parent.op)
    ok = run_tasks(runner, step, parent.op, job, tasks, trusted)
    if step is not None:
        parent.guard.edits += 1
    if parent.has_unchecked and not any(_still_unchecked(task) for task in tasks):
        parent.has_unchecked = False
        if runner.on_checked is not None and parent.analyses._parent is None:
            runner.on_checked()
    return ok


def _can_print(op: Operation) -> bool:
    is_alone = not op._operands and not op._results and not op._successors
    return op._signature.bits & IS_ISOLATED != 0 and is_alone and first_printed(op) is None


def _still_unchecked(task: Task) -> bool:
    bodies = [stored_body(each) for each in task.unchecked]
    return any(isinstance(each, TextBody) and each.summary is None for each in bodies)


def run_tasks(
    runner: Runner,
    step: Step | None,
    parent: Operation,
    job: Job,
    tasks: list[Task],
    trusted: dict[Operation, Summary] | None,
) -> bool:
    """Run tasks on children of `parent`, with the rest of the IR frozen, and join them."""
    bodies = {
        flat.start: flat
        for task in tasks
        for flat in [stored_body(holder) for holder in task.unchecked]
        if isinstance(flat, TextBody)
    }
    own: Guard | None = guard_of(parent)
    was_shared = own is not None and own.is_shared
    if own is not None and runner.pool is not None:
        own.is_shared = True  # the coordinator runs nothing beside it, and threads will read it
    freeze(parent)
    for task in tasks:
        set_guard(task.op, task.guard)
    try:
        if runner.pool is not None and runner.cache is not None and step is not None:
            outcomes = runner.cache.run(runner, step, parent, job, tasks)
        elif runner.pool is not None:
            outcomes = runner.pool.run(runner, step, parent, job, tasks)
        else:
            outcomes = run_in_order(runner, job, tasks)
        if bodies:
            _accept_input(parent, tasks, outcomes, bodies)
    finally:
        for task in tasks:
            set_guard(task.op, None)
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


def _accept_input(
    parent: Operation, tasks: list[Task], outcomes: list[Outcome], bodies: dict[int, TextBody]
) -> None:
    """Record which input is now checked, or raise its errors. Headers are still as they began."""
    context = parent.context
    source: Source = next(iter(bodies.values())).source
    users: Users = {}
    for outcome in outcomes:
        if outcome.bad_input is not None:
            raise outcome.bad_input
        for start, summary in outcome.checked.items():
            bodies[start].summary = summary
            if not tasks[outcome.index].guard.signature.bits & IS_SYMBOL_TABLE:
                users.update(summary.users)
        for name in outcome.aliases:
            source.unchecked_aliases.pop(name, None)
    table = nearest_table(parent)
    if users and table is not None:
        try:
            if check_stand_ins(context, users, SymbolTable(table)) is None:
                return
        except IsolationError:
            pass  # a reference into a sibling, which only a reading of everything can settle
        doubt = ParseError("")
        error = input_error(context, source, doubt)
        if error is not doubt:
            raise error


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
        op = tasks[outcome.index].op
        if outcome.header is not None:
            from .executors.transport import apply_outcome

            apply_outcome(op, outcome)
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
    added: dict[str, tuple[Operation, str]] = {}
    ok = True
    for anchor, symbol in declared:
        name, text = symbol.symbol_name or "", _compared(symbol)
        existing = table.lookup(name)
        if existing is not None:
            is_body_free = symbol.is_declaration and _provides(existing, symbol)
            rival, agrees = existing, is_body_free or _reads_as(existing, symbol, output)
        elif name in added:
            rival, agrees = added[name][0], added[name][1] == text
        else:
            added[name] = (anchor, text)
            append_symbol(parent, symbol)
            continue
        if not agrees:
            ok = False
            note = Diagnostic("note", "the other declaration comes from here", rival.location)
            problem = f"conflicting declarations of symbol '{name}'"
            parent.context.emit(Diagnostic("error", problem, anchor.location, [note]))
    return ok


def _compared(symbol: Operation) -> str:
    return symbol.to_text(PrintOptions(generic=True, local_scope=True))


def _reads_as(existing: Operation, symbol: Operation, output: PrintOptions | None) -> bool:
    """Whether two symbols are equal, or, if a worker has printed one, give the same `output`."""
    body = stored_body(existing)
    if not isinstance(body, PrintedBody):
        return first_printed(existing) is None and _compared(existing) == _compared(symbol)
    if output is None or output.debug_info or not Verifier(symbol.context).verify(symbol):
        return False  # printed locations cannot be told from the rest
    memo = PrintMemo(output, output.generic)
    return print_apart(symbol, parent_of(existing), memo).text == body.text


def _provides(existing: Operation, wanted: Operation) -> bool:
    """Whether a symbol that is there already has the header that a pass declares."""
    return existing.name == wanted.name and all(
        existing.get_attribute(name) is value
        for name, value in wanted._signature.properties.entries.items()
        if name != "sym_visibility"
    )

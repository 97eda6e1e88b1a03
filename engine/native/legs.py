"""Making the calls that the driver has planned, with the module as text between them."""

from __future__ import annotations

from contextlib import suppress

from ...ir import Context
from ..work.jobs import Dispatch
from .additions import arrange
from .calls import INPUT, Call, Text
from .cutting import Layout, Unshardable, cut
from .faults import Fault, subject
from .job import ShardJob
from .joining import join
from .listed import PER_CHILD
from .messages import Message
from .process import Running
from .sharded import Made, Shards, result_of
from .shards import Sharder
from .whole import Leg, Policy, Report, patient, run_whole, title_of

_MOST = 0.75  # with more in one operation, such as an inner module, the tool's threads do better


def run_legs(
    call: Call, legs: list[Leg], source: Text, context: Context, dispatch: Dispatch, policy: Policy
) -> Report:
    """Raises `Unshardable` if one call on the whole of `source` must take their place."""
    total = Report()
    for leg in legs:
        if leg.is_sharded:
            report = _in_shards(leg.call, source, context, dispatch, policy)
        else:
            why = "it is not listed" if leg.call.steps else "only the tool can print it so"
            policy.log(f"{title_of(leg.call)} runs on the whole module: {why}")
            report = run_whole(
                leg.call if leg.call.steps else patient(leg.call, source), source, policy
            )
        report.messages[:0] = total.messages
        report.chatter = total.chatter + report.chatter
        report.times += total.times
        report.hits, report.misses = report.hits + total.hits, report.misses + total.misses
        if report.ir is None:
            return report
        total, source = report, Text(report.ir, source.filename, is_carried=True)
    return total


def _in_shards(
    call: Call, source: Text, context: Context, dispatch: Dispatch, policy: Policy
) -> Report:
    layout = cut(source.text, source.first_line)
    if not layout.items or (
        not layout.frame and [x.op for x in layout.items] == ["builtin.module"]
    ):
        raise Unshardable("it holds no functions")
    if not policy.insists and max([len(x.text) for x in layout.items]) > len(source.text) * _MOST:
        raise Unshardable("auto: one operation holds most of it")
    shards, report = Shards(call, Sharder(layout), source), Report()
    job = ShardJob(context, shards, title_of(call), policy.checks)
    made: list[Made] = []
    for outcome in dispatch.run(job, job.tasks):
        result = result_of(outcome)
        if isinstance(result, str):
            raise Unshardable(result)
        if isinstance(result, Fault):
            report.fault = result
            return report
        made.append(result)
        report.times += outcome.report or []
    report.jobs = policy.jobs
    if job.kept is not None:
        report.hits, report.misses = job.kept.hits, job.kept.misses
    report.messages = _in_order(call, made, layout, source.filename)
    report.ir, is_exact = join(arrange(shards, made), call.is_final)
    report.ir += "" if call.output.local_scope else "\n"
    if call.is_final and not is_exact:
        policy.log(f"{call.tool.program} prints the joined module again, to number its aliases")
        joined = Text(report.ir, source.filename)
        report.ir = patient(call._replace(steps=()), joined).on_whole(joined, shards.running).ir
        if report.ir is None:
            raise Unshardable("the tool cannot read what it has printed")
    if policy.checks:
        report.fault = _compare(call, source, report.ir, layout)
        report.ir = report.ir if report.fault is None else None
    return report


def _in_order(call: Call, made: list[Made], layout: Layout, filename: str) -> list[Message]:
    speakers = [
        (item, each) for item, each in zip(layout.items, made, strict=True) if each.messages
    ]
    anchors = {step.nests[0][0] if step.nests else step for step in call.steps}
    if len(speakers) > 1 and len(anchors) > 1:
        raise Unshardable("the order of its diagnostics depends on which pass gives them")
    return [
        message._replace(file=filename, line=message.line + item.line)
        if message.file == INPUT
        else message
        for item, each in speakers
        for message in each.messages
    ]


def _compare(call: Call, source: Text, joined: str, layout: Layout) -> Fault | None:
    """For `check=True`: the fault, if the tool makes something else of the whole module."""
    running = Running()
    whole = patient(call, source).on_whole(source, running).ir or ""
    if not call.is_final:  # only the tool gives aliases their own names
        again = Text(joined, source.filename)
        joined = patient(call._replace(steps=()), again).on_whole(again, running).ir or ""
    if whole == joined:
        return None
    item = None
    with suppress(Unshardable):
        theirs = {x.name: x.text for x in cut(whole).items}
        names = [x.name for x in cut(joined).items if x.name and theirs.get(x.name) != x.text]
        item = next((layout.items[layout.symbols[x]] for x in names if x in layout.symbols), None)
    what, place = subject(item, source.filename)
    suspects = [x for x in call.steps if x.name not in PER_CHILD] or call.steps
    problem = (
        f"{title_of(call._replace(steps=tuple(suspects)))} gives another result on {what} in a "
        "shard than in the whole module: does it look at other functions?"
    )
    return Fault(problem, "", "", place, "", "")

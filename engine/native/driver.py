"""Adjacent passes of the tool on one module: in shards where that is safe and pays, else whole.

A call on the whole module is always right. So whatever a shard leaves in doubt, from a failure
to a symbol in an odd place, is settled by one.
"""

from __future__ import annotations

from itertools import groupby

from ...ir import Context, PrintOptions
from ..work.jobs import Dispatch
from .calls import BYTECODE, CARRIED, Call, Text
from .listed import can_shard
from .tool import SMALL
from .whole import Leg, Policy, Report, patient, rough_count, run_whole, title_of

# The tool is done with a function of fewer characters in the time that we take to handle it.
_SHORT = 600
# Rough times, where reading and printing a module is 1: the same in the carried form, and a pass.
_CARRYING_COST = 2.5
_PASS_COST = 0.4


def drive(call: Call, source: Text, context: Context, dispatch: Dispatch, policy: Policy) -> Report:
    legs, why = _plan(call, source, policy)
    if legs:
        from .cutting import Unshardable
        from .legs import run_legs

        try:
            return run_legs(call, legs, source, context, dispatch, policy)
        except Unshardable as reason:
            why = str(reason)
    if call.timeout is not None and (legs or all(can_shard(call.tool, x) for x in call.steps)):
        call = patient(call, source)
    policy.log(f"{title_of(call)} runs on the whole module: {why}")
    return run_whole(call, source, policy)


def _plan(call: Call, source: Text, policy: Policy) -> tuple[list[Leg], str]:
    """The calls to make one after another, or why there is only the whole one."""
    if policy.why_whole:
        return [], policy.why_whole
    if source.text.startswith(BYTECODE) or call.root != "builtin.module":
        return [], "it is not the text of a module"
    if not policy.insists and (len(source.text) < SMALL or policy.jobs == 1):
        return [], "auto: too little work to share between workers"
    if not policy.insists and len(source.text) < _SHORT * rough_count(source):
        return [], "auto: its functions are too small to repay cutting and joining"
    carrying = call._replace(output=CARRIED, is_final=False)
    runs = groupby(call.steps, lambda step: can_shard(call.tool, step))
    legs = [Leg(carrying._replace(steps=tuple(steps)), can) for can, steps in runs]
    if len(legs) == 1 and not legs[0].is_sharded:
        return [], "it is not listed as treating each function alone"
    if not legs or (legs[-1].is_sharded and not _can_join(call)):
        legs.append(Leg(carrying._replace(steps=()), not legs and _can_join(call)))
    legs[-1] = Leg(call._replace(steps=legs[-1].call.steps), legs[-1].is_sharded)
    if not any(leg.is_sharded for leg in legs):
        return [], "only the tool can print it so"
    if not policy.insists and _cost(legs, policy.jobs) > _cost([Leg(call, False)], policy.jobs):
        return [], "auto: passing the module between calls would cost more than shards save"
    return legs, ""


def _can_join(call: Call) -> bool:
    """Other forms number values or locations across the module, as only the tool knows how."""
    output = call.output
    plain = PrintOptions(local_scope=output.local_scope, hex_above=output.hex_above)
    return not call.is_final or (output == plain and not call.emits_bytecode)


def _cost(legs: list[Leg], jobs: int) -> float:
    total = 0.0
    for call, is_sharded in legs:
        text = _CARRYING_COST if len(legs) > 1 or not call.is_final else 1
        # The tool's own threads share out nested passes.
        passes = sum([_PASS_COST / (jobs if x.nests or is_sharded else 1) for x in call.steps])
        total += passes + text / (jobs if is_sharded else 1)
    return total

"""One call on a whole module, and what any call reports."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from .calls import Answer, Call, Text
from .messages import Message, read_messages
from .process import Running
from .reports import Row, take_reports

if TYPE_CHECKING:
    from .faults import Fault


class Policy(NamedTuple):
    """What the pass manager's settings mean for the tool's passes."""

    jobs: int
    insists: bool  # on shards, however small the input
    checks: bool
    log: Callable[[str], None]
    why_whole: str = ""
    narrows_failures: bool = False  # to one function and one pass, as for a fault


class Report:
    """All that came of a call. There is no `ir` if it failed."""

    def __init__(self) -> None:
        self.ir: str | None = None
        self.messages: list[Message] = []
        self.chatter = ""
        self.fault: Fault | None = None
        self.is_mere_failure = False  # the tool's own errors say all, and `fault` only narrows it
        self.times: list[Row] = []
        self.counts: list[Row] = []
        self.jobs = 1  # how many copies of the tool shared those times
        self.hits = self.misses = 0


class Leg(NamedTuple):
    call: Call
    is_sharded: bool


def title_of(call: Call) -> str:
    names = ",".join([step.name for step in call.steps])
    return (f"'{names}'" if names else "reading and printing") + f" in {call.tool.program}"


def patient(call: Call, source: Text) -> Call:
    """The timeout is for one function, so passes that could have had shards get it for each."""
    if call.timeout is None:
        return call
    return call._replace(timeout=call.timeout * max(rough_count(source), 1))


def rough_count(source: Text) -> int:
    """Of functions, without cutting the text."""
    return source.text.count("func ") + source.text.count('func"')


def run_whole(call: Call, source: Text, policy: Policy) -> Report:
    report, running = Report(), Running()
    call = call.serial if policy.jobs == 1 else call
    answer = call.on_whole(source, running)
    if not answer.is_fault and call.serial != call and _chatters(answer):
        answer = call.serial.on_whole(source, running)  # its threads print in any order
    if answer.is_fault or (answer.ir is None and policy.narrows_failures):
        from .sharded import find_fault

        report.fault, report.is_mere_failure = find_fault(call, source, answer), not answer.is_fault
    if not answer.is_fault:
        stderr, report.times, report.counts = take_reports(answer.finished.stderr)
        if not call.is_final and ("loc(" in stderr or "// -----//" in stderr):
            # Operations in messages and dumps are printed as the output is, but are for people.
            again = call.serial._replace(output=call.shown).on_whole(source, running)
            stderr = stderr if again.is_fault else take_reports(again.finished.stderr)[0]
        report.ir, report.chatter = answer.ir, answer.chatter
        report.messages = read_messages(stderr)
    return report


def _chatters(answer: Answer) -> bool:
    messages = read_messages(take_reports(answer.finished.stderr)[0])
    return any(not each.severity for each in messages)

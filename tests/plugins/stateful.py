"""Passes that read, keep, change and report state outside their anchor."""

import os

from nestpass.engine import Pass, register_pass

SETTINGS = {"level": [0]}
SEEN = []


class Flags:
    last = ""
    raised = [False] * 3000


def reset(level):
    SETTINGS["level"][0], Flags.last, os.environ["STATEFUL_LEVEL"] = level, "", str(level)
    SEEN.clear()
    Flags.raised[-1] = False


def kept():
    return list(SEEN), Flags.last, Flags.raised[-1]


@register_pass
def read_settings(op, state):
    read = SETTINGS["level"], os.environ.get("STATEFUL_LEVEL"), Flags.last, len(SEEN)
    op.attributes["probe.read"] = str(read)


@register_pass
def report_size(op, state):
    state.report({"size": sum(1 for _ in op.walk())})


@register_pass
class Number(Pass):
    def initialize(self, context):
        self.next = 0

    def run(self, op, state):
        op.attributes["probe.number"] = self.next
        self.next += 1


@register_pass
def collect(op, state):
    SEEN.append(op.symbol_name)


@register_pass
class WriteLate(Pass):
    """Write on one anchor, and read on all."""

    on: str = ""

    def run(self, op, state):
        op.attributes["probe.last"] = Flags.last
        if op.symbol_name == self.on:
            Flags.last += self.on


@register_pass
class WriteAndUndo(Pass):
    """Write on one anchor, undo that on another, and read on all."""

    on: str = ""
    off: str = ""

    def run(self, op, state):
        op.attributes["probe.raised"] = Flags.raised[-1]
        if op.symbol_name in (self.on, self.off):
            Flags.raised[-1] = op.symbol_name == self.on

"""The passes that the benchmarks load."""

from __future__ import annotations

import atexit
import sys
import time

from nestpass.engine import Pass, PassState, register_pass
from nestpass.ir import Context, Operation


@register_pass
def do_nothing(op: Operation, state: PassState) -> None:
    """Cost only what the engine adds to a pass."""


@register_pass
def count_operations(op: Operation, state: PassState) -> None:
    """Do as little as a Python pass can that needs every operation as an object."""
    state.count("operations", len(list(op.walk())))


@register_pass
def think_hard(op: Operation, state: PassState) -> None:
    """Spend time in Python, in proportion to the anchor's size."""
    op.attributes["bench.sum"] = sum(sum(n * n % 7 for n in range(2000)) for _ in op.walk())


@register_pass
class ReportCpu(Pass):
    """Write the coordinator's CPU seconds to standard error, when it exits."""

    def initialize(self, context: Context) -> None:
        atexit.register(lambda: print(time.process_time(), file=sys.stderr))

    def run(self, op: Operation, state: PassState) -> None:
        state.preserve_all()


@register_pass
def planted_failure(op: Operation, state: PassState) -> None:
    """Raise where a multiplication takes the result of a marked operation."""
    for inner in op.walk():
        if inner.name == "arith.muli":
            sources = [each.defining_op for each in inner.operands]
            if any(each is not None and "bench.planted" in each.attributes for each in sources):
                raise KeyError("planted")

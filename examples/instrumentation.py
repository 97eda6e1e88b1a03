"""An instrumentation that runs in the workers, two stock ones, and an action handler.

python examples/instrumentation.py
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Self

from nestpass.engine import PassManager
from nestpass.instrument import (
    Instrumentation,
    InvariantChecker,
    PassExecution,
    PassRun,
    Statistics,
)
from nestpass.ir import Context

SOURCE = "".join(
    f"""
    func.func @f{number}(%x: i32) -> i32 {{
      %a = arith.addi %x, %x : i32
      %b = arith.addi %x, %x : i32
      %c = arith.muli %a, %b : i32
      return %c : i32
    }}"""
    for number in range(8)
)


class Shrinkage(Instrumentation):
    """How many operations each pass removes."""

    def __init__(self) -> None:
        self.removed: Counter[str] = Counter()

    def before_pass(self, run: PassRun) -> None:
        if not run.is_adaptor:
            self.removed[run.name] += sum(1 for _ in run.op.walk())

    def after_pass(self, run: PassRun) -> None:
        if not run.is_adaptor:
            self.removed[run.name] -= sum(1 for _ in run.op.walk())

    # Without these two it would count the same, but passes would run one at a time.
    def split(self) -> Self:
        return type(self)()

    def merge(self, twin: Self) -> None:
        self.removed.update(twin.removed)


def spare_f3(action: PassExecution, transform: Callable[[], None]) -> object:
    """Skip every pass on one function, and leave the others to other handlers."""
    if action.op.symbol_name != "f3":
        return NotImplemented
    print("skipped", action.description)
    return None


def main() -> None:
    shrinkage, statistics = Shrinkage(), Statistics()
    with PassManager.parse("builtin.module(func.func(cse))", executor="process", jobs=2) as manager:
        manager.add_instrumentation(shrinkage)
        manager.add_instrumentation(statistics)
        manager.add_instrumentation(InvariantChecker(after="cse", forbid="scf"))
        manager.run(Context().parse(SOURCE))
        for name, count in shrinkage.removed.items():
            print(f"{name} removed {count} operations")
        print(statistics.report(), end="")

        manager.add_action_handler(spare_f3, PassExecution)
        manager.run(Context().parse(SOURCE))


if __name__ == "__main__":
    main()

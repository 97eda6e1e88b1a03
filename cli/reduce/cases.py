"""A case: some IR and a pipeline. And the steps that make a smaller one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from ...engine import OpPassManager
from ...ir import Context, IRError, Operation, PrintOptions, VerificationError


class Nest(NamedTuple):
    """A pipeline, with its passes as text. With no `anchor`, they are flags."""

    anchor: str
    entries: tuple[Nest | str, ...]

    @staticmethod
    def of(manager: OpPassManager) -> Nest:
        entries = [Nest.of(x) if isinstance(x, OpPassManager) else str(x) for x in manager]
        return Nest(manager.anchor, tuple(entries))

    @property
    def pass_count(self) -> int:
        return sum(each.pass_count if isinstance(each, Nest) else 1 for each in self.entries)

    def without(self, doomed: range, first: int = 0) -> Nest:
        """The pipeline less the passes with these numbers, where its own begin at `first`."""
        kept: list[Nest | str] = []
        for each in self.entries:
            if isinstance(each, Nest):
                inner = each.without(doomed, first)
                kept += [inner] if inner.entries else []
                first += each.pass_count
            else:
                kept += [] if first in doomed else [each]
                first += 1
        return Nest(self.anchor, tuple(kept))

    @property
    def flags(self) -> list[str]:
        """How `nestpass-opt` is told of it."""
        if not self.anchor:
            return [str(each) for each in self.entries]
        return [f"--pass-pipeline={self}"] if self.entries else []

    def __str__(self) -> str:
        return f"{self.anchor}({','.join(map(str, self.entries))})"


class Case(NamedTuple):
    text: str
    pipeline: Nest
    operations: int
    links: int
    """How many operands and successors its operations have."""

    @property
    def size(self) -> tuple[int, ...]:
        """Each step must lower this, which is why reducing ends."""
        return self.operations, self.links, self.pipeline.pass_count, len(self.text)


@contextmanager
def opened(text: str, filename: str = "reduced.mlir") -> Iterator[Operation]:
    """Bodies are parsed only when touched, so those that a step erases cost nothing."""
    module = Context(allow_unregistered_dialects=True).parse(text, filename, lazy=True)
    yield module
    module.erase()  # which frees it at once


def case_of(module: Operation, pipeline: Nest, options: PrintOptions) -> Case:
    """Raises `ParseError` or `VerificationError` if the module is not valid."""
    module.verify()
    ops = list(module.walk())
    links = sum(len(op.operands) + len(op.successors) for op in ops)
    return Case(module.to_text(options) + "\n", pipeline, len(ops), links)


class Step:
    """One way to shrink a case. It has numbered sites, and tries any run of them at once."""

    def __init__(self, name: str) -> None:
        self.name = name

    def count(self, case: Case) -> int:
        return case.pipeline.pass_count

    def apply(self, case: Case, chosen: range, options: PrintOptions) -> Case | None:
        """The smaller case, or `None` if that would not be valid."""
        return Case(case.text, case.pipeline.without(chosen), case.operations, case.links)


class Edit(Step):
    """A step on the IR: `find` lists the sites in a module, and `change` gets the chosen ones."""

    def __init__(
        self,
        name: str,
        find: Callable[[Operation], Sequence[Any]],
        change: Callable[[Operation, Sequence[Any]], None],
    ) -> None:
        super().__init__(name)
        self._find = find
        self._change = change

    def count(self, case: Case) -> int:
        with opened(case.text) as module:
            return len(self._find(module))

    def apply(self, case: Case, chosen: range, options: PrintOptions) -> Case | None:
        with opened(case.text) as module, suppress(IRError, VerificationError):
            self._change(module, self._find(module)[chosen.start : chosen.stop])
            return case_of(module, case.pipeline, options)
        return None

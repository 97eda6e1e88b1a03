"""The tool's text as operations for Python passes, and those as text for the tool."""

from __future__ import annotations

import re
from functools import cache

from ...ir import (
    Context,
    Diagnostic,
    Dialect,
    FileLocation,
    Operation,
    UnknownLocation,
    traits,
)
from ...ir.body import Body, Header, header_of, print_verbatim, vouch_for
from ...ir.core import admit_any_dialect, children_of, kind_of
from ...ir.text.source import as_text
from ..pipeline.container import OpPassManager
from ..stages.lineup import Lineup
from .pieces import split_at_aliases

_SUFFIX = "_kept"  # no printer gives an alias such a name


class Loaded:
    """A module that the tool has printed, and which of its bodies are still that very text."""

    def __init__(self, context: Context, text: str, program: str, is_module: bool) -> None:
        admit_any_dialect(context)
        self._text = text
        self.op = context.parse(
            text, f"<output of {program}>", lazy=True, implicit_module=is_module
        )
        vouch_for(self.op)
        self._began: dict[Operation, tuple[object, Header]] = {}
        # The numbers of `distinct` attributes, and the resources, must all come from one printer.
        if is_module and "distinct[" not in text and "dense_resource<" not in text:
            closed = [op for op in children_of(self.op) if Body(op).span is not None]
            self._began = {op: (Body(op).span, header_of(op)) for op in closed}

    def _untouched(self) -> list[Operation]:
        return [
            op
            for op, (span, header) in self._began.items()
            if not op.is_erased and Body(op).span is span and header_of(op) == header
        ]

    def is_all_for(self, lineup: Lineup) -> bool:
        """Whether an adaptor opens every body that is still text."""
        return all(lineup.number_for(kind_of(op)) >= 0 for op in self._untouched())

    def keep_untouched(self, root: Operation) -> str:
        """Have those bodies print as they are. Return the aliases that they need."""
        kept = [op for op in self._untouched() if op.parent_op is root]
        kept = [op for op in kept if isinstance(op.location, FileLocation)]
        rows = re.findall(r"(?m)^([#!][\w$-]+) = (.*)$", self._text) if kept else []
        known, pending = dict(rows), list[str]()
        needed: dict[str, str] = {}

        def renamed(text: str) -> str:
            pairs = split_at_aliases(text) if known else [(text, "")]
            pending.extend([word for _, word in pairs if word in known])
            return "".join([a + b + _SUFFIX if b in known else a + b for a, b in pairs])

        for op in kept:
            span = Body(op).span
            if span is not None:
                print_verbatim(op, f"  {renamed(as_text(span.text()))} {op.location}")
        while pending:
            if (name := pending.pop()) not in needed:
                needed[name] = renamed(known[name])
        return "".join([f"{name}{_SUFFIX} = {needed[name]}\n" for name in known if name in needed])


def unreadable(errors: list[Diagnostic], program: str) -> Diagnostic:
    """Our errors about the tool's text, which is not the user's fault."""
    problem = f"nestpass cannot read what '{program}' prints: is it built on another MLIR than 22?"
    notes = [Diagnostic("note", each.message, each.location) for each in errors[:1]]
    return Diagnostic("error", problem, UnknownLocation.get(), notes)


class _Anchors(Dialect):
    """Of a dialect that only the tool has: the operations that pipelines nest on."""

    def __init__(self, name: str, ops: tuple[str, ...]) -> None:
        super().__init__(name, open=True)
        self.ops = ops
        self.light(" ".join(ops), traits=[traits.ISOLATED])

    def __reduce__(self) -> tuple[object, ...]:
        return _anchors, (self.name, self.ops)


@cache
def _anchors(name: str, ops: tuple[str, ...]) -> _Anchors:
    return _Anchors(name, ops)


def declare_anchors(manager: OpPassManager, context: Context) -> None:
    """Let Python passes run on unknown operations that their pipeline names."""
    found: dict[str, set[str]] = {}
    pending = [manager]
    while pending:
        nest = pending.pop()
        pending += [each for each in nest if isinstance(each, OpPassManager)]
        name, _, op = nest.anchor.partition(".")
        if op and name.isidentifier() and isinstance(context.dialect(name), _Anchors | None):
            found.setdefault(name, set()).add(op)
    for name, ops in found.items():
        context.register_dialect(_anchors(name, tuple(sorted(ops))))

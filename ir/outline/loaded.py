"""A tool's text as operations, of which the bodies that nobody touches go back as that text."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from ..attributes.locations import FileLocation, UnknownLocation
from ..body import Body, Header, header_of, print_verbatim, vouch_for
from ..body.input import eager_error
from ..core import Operation, children_of, source_of
from ..core.context import Context, admit_any_version
from ..diagnostics import Diagnostic
from ..errors import ParseError
from ..spelled import with_resources
from ..text.source import as_text
from ..utf8 import decode
from .names import AliasFinder

_SUFFIX = "_kept"  # no printer gives an alias such a name


class Loaded:
    """A module that the tool has printed, and which of its bodies are still that very text."""

    def __init__(self, text: bytes, bytecode: bytes | None, program: str) -> None:
        """The `text` may leave out the data of resources that the `bytecode` has."""
        self._text = decode(text)
        if bytecode is not None and "dense_resource<" in self._text:
            from .weights import weights_in

            self._text = with_resources(self._text, weights_in(bytecode))
        self._program = program
        self._began: dict[Operation, tuple[object, Header]] = {}
        self._read: Callable[[], ParseError | None] | None = None

    def parse(self, context: Context, is_module: bool) -> Operation:
        admit_any_version(context)
        text, name = self._text, f"<output of {self._program}>"
        root = context.parse(text, name, lazy=True, implicit_module=is_module)
        vouch_for(root)
        if (source := source_of(root)) is not None:
            self._read = partial(eager_error, context, source)
        # The numbers of `distinct` attributes, and the resources, must all come from one printer.
        if is_module and "distinct[" not in text and "dense_resource<" not in text:
            closed = [op for op in children_of(root) if Body(op).span is not None]
            self._began = {op: (Body(op).span, header_of(op)) for op in closed}
        return root

    def complaint(self, error: Exception) -> Diagnostic | None:
        """The error to give in place of one that came of our failing to read the tool's text."""
        found = error if isinstance(error, ParseError) else self._read and self._read()
        if not isinstance(found, ParseError):
            return None
        notes = [Diagnostic("note", each.message, each.location) for each in found.diagnostics[:1]]
        problem = f"nestpass cannot read what '{self._program}' prints"
        return Diagnostic("error", problem, UnknownLocation.get(), notes)

    def untouched(self) -> list[Operation]:
        """The operations whose bodies are still the tool's text."""
        return [
            op
            for op, (span, header) in self._began.items()
            if not op.is_erased and Body(op).span is span and header_of(op) == header
        ]

    def keep_untouched(self, root: Operation) -> str:
        """Have those bodies print as they are. Return the aliases that they need."""
        kept = [op for op in self.untouched() if op.parent_op is root]
        kept = [op for op in kept if isinstance(op.location, FileLocation)]
        rows = re.findall(r"(?m)^([#!][\w$-]+) = (.*)$", self._text) if kept else []
        known, pending = dict(rows), list[str]()
        needed: dict[str, str] = {}
        finder = AliasFinder(known)

        def renamed(text: str) -> str:
            pairs = finder.split(text) if known else [(text, "")]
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

"""The exceptions that the IR raises."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .attributes.locations import Location
    from .core import Operation
    from .diagnostics import Diagnostic


class IRError(ValueError):
    """A misuse of the IR, such as erasing an operation whose results are still used."""


class StaleHandleError(IRError):
    """A use of IR that was erased, or that a run of passes has since replaced."""


class IsolationError(IRError):
    """A pass changed something outside its anchor, or read a sibling's body."""


class DialectLoadError(ValueError):
    """A `.td` file or a table cannot be read, or does not make a valid declaration."""


class DiagnosticError(Exception):
    """A failure explained by `diagnostics`. Its text is theirs, with source lines."""

    def __init__(self, text: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(text)
        self.diagnostics = list(diagnostics)


class ParseError(DiagnosticError):
    """The input does not parse, or does not verify."""


class UnknownEncodingError(ParseError):
    """Bytecode holds an encoding or a property layout that we do not know. Its text would read."""


class BytecodeWriteError(DiagnosticError):
    """Bytecode, or the version of it that was asked for, cannot hold some of the IR."""


class VerificationError(DiagnosticError):
    """An operation breaks a rule of the IR."""


class Invalid(Exception):
    """What a verification hook raises to say which rule its operation breaks.

    The message is reported on `op`, by default the operation being verified. It follows
    `'dialect.name' op ` unless `prefix` is false.
    """

    def __init__(
        self,
        message: str,
        *,
        op: Operation | None = None,
        notes: Sequence[tuple[Location, str]] = (),
        prefix: bool = True,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.op = op
        self.notes = notes
        self.prefix = prefix

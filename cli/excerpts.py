"""Messages about the input's comments, which belong to no part and so to no context."""

# Annotations are evaluated here: a `NamedTuple` would compile postponed ones, slowing start-up.

from typing import NamedTuple

from ..ir import Diagnostic, FileLocation


class Excerpt(NamedTuple):
    """A line of the input, cut in two at the place that is meant."""

    filename: str
    number: int
    before: str
    after: str

    def report(self, severity: str, message: str) -> str:
        column = len(self.before.encode()) + 1  # in bytes, as in MLIR
        head = Diagnostic(severity, message, FileLocation.get(self.filename, self.number, column))
        line = (self.before + self.after).rstrip("\r").expandtabs()
        return f"{head}\n{line}\n{' ' * len(self.before.expandtabs())}^\n"

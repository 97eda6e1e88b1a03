"""The tool's passes with the nesting that each stands in, and named pipelines opened into those.

The command uses this before it imports `ir`, and may never need to.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import count, groupby
from typing import NamedTuple

from .tool import NativeTool, facts_of

MODULE = "builtin.module"
SERIALS = count()
"""Tells a nested manager from the next one with the same anchor."""

_TOKEN = re.compile(r""""[^"]*"|'[^']*'|[^"'{}(),]+|.""", re.DOTALL)


class Step(NamedTuple):
    """One of the tool's passes or pipelines. Only the tool looks at its options."""

    name: str
    options: str = ""
    nests: tuple[tuple[str, int], ...] = ()  # the anchor and serial of each manager around it
    is_flag: bool = False  # named as `--name`, so that the tool nests it as it sees fit

    @property
    def flag(self) -> str:
        return f"--{self.name}={self.options}" if self.options else f"--{self.name}"

    @property
    def text(self) -> str:
        return f"{self.name}{{{self.options}}}" if self.options else self.name

    @property
    def has_text(self) -> bool:
        """Whether its options stay options between braces."""
        read = read_steps(f"{MODULE}({self.text})")
        return read is not None and [x[:2] for x in read] == [(self.name, self.options.strip())]


def read_steps(pipeline: str) -> list[Step] | None:
    """The passes of `builtin.module(...)`; `None` for any other text."""
    steps: list[Step] = []
    nests: list[tuple[str, int]] = []
    name, options, depth = "", "", 0
    for token in _TOKEN.findall(pipeline.strip()):
        if depth or (token == "{" and not options):
            depth += (token == "{") - (token == "}")
            options += token
        elif token == "(" and not options and (nests or (name == MODULE and not steps)):
            nests, name = [*nests, (name, next(SERIALS))], ""
        elif token in ",)" and nests:
            steps += [Step(name, options[1:-1].strip(), tuple(nests[1:]))] * bool(name)
            nests, name, options = nests[: len(nests) - (token == ")")], "", ""
        elif not (name or options) and re.fullmatch(r"\s*[\w.$-]+\s*", token):
            name = token.strip()
        elif not token.isspace():
            return None
    return None if nests or name or depth or "(" not in pipeline else steps


def entries_text(steps: Sequence[Step], depth: int = 0) -> str:
    """The inverse of `read_steps`, without the outermost anchor."""
    entries = []
    for nest, group in groupby(steps, lambda step: step.nests[depth : depth + 1]):
        if nest:
            entries.append(f"{nest[0][0]}({entries_text(list(group), depth + 1)})")
        else:
            entries += [step.text for step in group]
    return ",".join(entries)


def _dumped(tool: NativeTool, argument: str) -> list[Step] | None:
    return read_steps(facts_of(tool).expansion([*tool.flags, argument]).partition("\n")[2])


def _as_argument(steps: Sequence[Step]) -> str:
    return f"--pass-pipeline={MODULE}({entries_text(steps)})"


def expanded(tool: NativeTool, step: Step) -> list[Step] | None:
    """The passes that a step adds to a module's pipeline, if the tool can show them."""
    return _dumped(tool, step.flag if step.is_flag else _as_argument([step]))


def spelled(tool: NativeTool, step: Step) -> list[Step]:
    """What a step is in pipeline text, which has no implicit nesting."""
    passes = expanded(tool, step) if step.is_flag else None
    if passes is None or [each.name for each in passes] == [step.name]:
        return [step._replace(nests=passes[0].nests if passes else step.nests, is_flag=False)]
    return passes


def unopened(tool: NativeTool, step: Step) -> list[Step]:
    """As `spelled`, but a pipeline keeps its name unless it relies on implicit nesting."""
    passes, named = spelled(tool, step), step._replace(is_flag=False)
    if [each.name for each in passes] == [step.name]:
        return passes
    return [named] if entries_text(expanded(tool, named) or []) == entries_text(passes) else passes


def reads_back(tool: NativeTool, step: Step) -> bool:
    """Whether the tool makes the same pipeline of the step's expansion as of the step."""
    passes = expanded(tool, step) if step.has_text else None
    again = None if passes is None else _dumped(tool, _as_argument(passes))
    return again is not None and entries_text(again) == entries_text(passes or [])

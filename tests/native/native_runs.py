"""Running a pipeline with a native tool, in this process."""

import io
from typing import NamedTuple

from support import run

from nestpass.engine import PassFailure, PassManager
from nestpass.ir import Context


class Ran(NamedTuple):
    output: str | None
    said: str


def compiled(tool, pipeline, text, options=None, hooks=(), **settings):
    """What the command would print, or `None`, and the text of the diagnostics."""
    context, file, said = Context(), io.StringIO(), []
    context.add_diagnostic_handler(lambda each: said.append(context.format_diagnostic(each)))
    settings = {"executor": "thread", "jobs": 2} | settings
    with PassManager.parse(f"builtin.module({pipeline})", native=tool, **settings) as manager:
        for hook in hooks:
            manager.add_instrumentation(hook)
        try:
            manager.compile_text(text, file, options, context=context, filename="<stdin>")
        except PassFailure:
            return Ran(None, "".join(said))
    return Ran(file.getvalue(), "".join(said))


def agree(tool, pipeline, text, *flags, options=None, **settings):
    """Assert that we print and say what the tool does, and return the output."""
    program = getattr(tool, "program", tool)
    wanted = run([program, f"--pass-pipeline=builtin.module({pipeline})", *flags], text)
    assert wanted.returncode == 0, wanted.stderr
    assert compiled(tool, pipeline, text, options, **settings) == (wanted.stdout, wanted.stderr)
    return wanted.stdout


def tidy_module(count, bad=()):
    """As a tool prints it. Function `n` has its operation on line `3 * n + 3`."""
    rows = [
        f"  func.func @f{n}() {{\n    return{' {bad}' * (n in bad)}\n  }}\n" for n in range(count)
    ]
    return f"module {{\n{''.join(rows)}}}\n"


def calls_of(fake):
    """The functions that each call has read since this was last asked."""
    log = fake.with_name("calls")
    rows = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return [row.split()[1:] for row in rows]

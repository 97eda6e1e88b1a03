"""Runs with and without a cache, and all that can be seen of them."""

import contextlib
import io
import json
from difflib import unified_diff
from typing import NamedTuple

from nestpass.engine import PassFailure, PassManager
from nestpass.instrument import Statistics, Timing
from nestpass.ir import Context, ParseError, PrintOptions

LOCATIONS = PrintOptions(debug_info=True)


class Seen(NamedTuple):
    output: str
    stdout: str
    stderr: str
    statistics: str


def observe(text, pipeline, *, options=None, file="input.mlir", lazy=True, compiles=True, **more):
    """What a run shows, and its hits and misses. `pipeline` is text, or passes for functions."""
    statistics, timing, out = Statistics(), Timing(), io.StringIO()
    hooks, handlers = more.pop("hooks", []), more.pop("handlers", [])
    context = Context(allow_unregistered_dialects=more.pop("unregistered", True))
    settings = {"executor": "serial", "jobs": 2, **more}
    if isinstance(pipeline, str):
        manager = PassManager.parse(f"builtin.module({pipeline})", **settings)
    else:
        manager = PassManager(**settings)
        nested = manager.nest("func.func")
        for each in pipeline:
            nested.add(each)
    with (
        manager,
        contextlib.redirect_stdout(io.StringIO()) as stdout,
        contextlib.redirect_stderr(io.StringIO()) as stderr,
    ):
        for hook in (*hooks, statistics, timing):
            manager.add_instrumentation(hook)
        for handler in handlers:
            manager.add_action_handler(handler)
        try:
            module = context.parse(text, file, lazy=lazy)
            if compiles:
                manager.compile(module, out, options)
            else:
                manager.run(module)
                out.write(module.to_text(options))
            report = statistics.report()
        except ParseError as error:
            report = f"ParseError: {error}"
        except PassFailure as error:
            report = f"PassFailure: {error}{statistics.report()}"
    counts = json.loads(timing.report(format="json"))[-1].get("cache", {"hits": 0, "misses": 0})
    seen = Seen(out.getvalue(), stdout.getvalue(), stderr.getvalue(), report)
    return seen, (counts["hits"], counts["misses"])


class Cached:
    """Runs through one cache. Each must look the same as a serial run without it."""

    def __init__(self, folder, executor="serial"):
        self.settings = {"cache_dir": folder, "executor": executor}

    def __call__(self, text, pipeline, **settings):
        """Return the hits and misses."""
        self.seen, counts = observe(text, pipeline, **self.settings, **settings)
        for got, expected in zip(self.seen, observe(text, pipeline, **settings)[0], strict=True):
            assert got == expected, "".join(
                unified_diff(expected.splitlines(True), got.splitlines(True))
            )
        return counts

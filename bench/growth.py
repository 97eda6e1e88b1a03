"""Print how much more CPU time each stock pass takes on ten times the input, shape by shape."""

from __future__ import annotations

import argparse
import gc
import io
import re
import sys
import time
from contextlib import redirect_stderr, redirect_stdout

from growth_shapes import SHAPES

from nestpass.engine import PassFailure, PassManager, describe_passes
from nestpass.ir import Context

LIMIT = 15
TOO_QUICK = 0.02  # seconds, below which a ratio is mostly noise


def stock_passes() -> list[str]:
    """All that the registry lists, but for the bridge to xDSL's passes."""
    names = re.findall(r"^ {0,2}(?:--)?([a-z][\w-]+)", describe_passes(), re.MULTILINE)
    return [name for name in names if not name.startswith("xdsl")]


def seconds(text: str, name: str, repeats: int) -> float:
    """The least CPU time of running a pass and verifying its result, without reading the text."""
    times = []
    with PassManager.parse(f"builtin.module({name})", executor="serial") as manager:
        for _ in range(repeats):
            module = Context().parse(text)
            for _ in module.walk():  # opens every body
                pass
            gc.collect()
            start = time.process_time()
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                manager.run(module)
            times.append(time.process_time() - start)
    return min(times)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=380, help="the smaller n; at most 390")
    parser.add_argument("--repeats", type=int, default=3, help="runs of which the best counts")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--passes", nargs="+", default=stock_passes())
    arguments = parser.parse_args()
    texts = [[SHAPES[x](n * arguments.size) for n in (1, 10)] for x in arguments.shapes]
    print(f"| Pass | {' | '.join(arguments.shapes)} |\n|---{'|---' * len(texts)}|")
    over = 0
    for name in arguments.passes:
        cells = []
        for small, large in texts:
            try:
                seconds(small, name, 1)  # loads the pass and its rules
                before, after = (seconds(each, name, arguments.repeats) for each in (small, large))
            except PassFailure:
                cells.append("fails")
                continue
            ratio = after / before
            is_over = after >= TOO_QUICK and ratio > LIMIT
            over += is_over
            shown = f"**{ratio:.0f}**" if is_over else f"{ratio:.0f}"
            cells.append("-" if after < TOO_QUICK else shown)
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
    print(f"\n{over} over {LIMIT} (in bold). A dash is under {TOO_QUICK} s on the larger input.")
    return int(over > 0)


if __name__ == "__main__":
    sys.exit(main())

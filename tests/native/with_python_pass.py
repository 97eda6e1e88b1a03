"""`nestpass-opt`, with a Python pass that changes nothing first, last and inside its pipeline.

The first and the last edit the module and undo the edit, so that all the IR goes through our
parser and printer. Give this to a check of `--native` as the command.
"""

import re
import sys

from nestpass.cli import main
from nestpass.engine import NativeTool, register_pass


@register_pass
def read_all(op, state):
    state.count("operations", sum(1 for _ in op.walk()))


@register_pass
def round_trip(op, state):
    state.count("operations", sum(1 for _ in op.walk()))
    op.attributes["user.touched"] = True
    del op.attributes["user.touched"]


def with_round_trips(words):
    tool = NativeTool(next(x.partition("=")[2] for x in words if x.startswith("--native=")))
    places = [n for n, x in enumerate(words) if tool.has_pass(x.lstrip("-").partition("=")[0])]
    if any(re.match(r"--?(pass-pipeline|p)\b", word) for word in words):
        return [
            re.sub(r"builtin\.module\((?=\s*\w)", r"\g<0>round-trip,", x, count=1) for x in words
        ]
    middle = places[len(places) // 2] if places else 0
    return ["--round-trip", *words[:middle], "--read-all", *words[middle:], "--round-trip"]


if __name__ == "__main__":
    main(with_round_trips(sys.argv[1:]))

"""`python -m nestpass.cli` is `nestpass-opt`."""

import sys

from . import main
from .host import end_early


def run() -> None:
    """The whole life of a process, where `main` may be a part of the user's program."""
    before = set(sys.modules)
    try:
        main()
    except SystemExit as end:
        if isinstance(end.code, int):
            end_early(end.code, sys.modules.keys() - before)
        raise


if __name__ == "__main__":
    run()

"""What a command does first, before the imports that take time."""

import gc
import os
import signal
import sys

_YOUNG_OBJECTS = 5_000_000  # imports make no garbage, and a finished run is not worth collecting


def prepare_process() -> None:
    gc.set_threshold(_YOUNG_OBJECTS)
    # Compiled loops and busy threads would not notice KeyboardInterrupt, so Ctrl-C ends the process
    # at once. Workers end when it does.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The next file that we open would take the number of a closed stream, and get its output.
    # Input and output are held open the wrong way round, so that reading or writing IR still fails.
    for name, access in [("stdin", os.O_WRONLY), ("stdout", os.O_RDONLY), ("stderr", os.O_WRONLY)]:
        if getattr(sys, name) is None:
            os.set_inheritable(os.open(os.devnull, access), True)
    for name, mode in [("stdin", "r"), ("stdout", "w"), ("stderr", "w")]:
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8", errors="replace"))

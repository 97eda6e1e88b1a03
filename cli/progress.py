"""The progress bar, which shares the terminal with whatever else is written there."""

from __future__ import annotations

import sys
import time
from threading import RLock
from typing import Any, Self, TextIO

_DELAY = 1.0


class Progress:
    """Inside a `with`, shows the shares that it is called with, once a second has passed."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._real = (sys.stdout, sys.stderr)
        self._bar: Any = None
        self._is_mid_line = False

    def __enter__(self) -> Self:
        if sys.stdout.isatty():
            sys.stdout = _Yielding(sys.stdout, self)
        sys.stderr = _Yielding(sys.stderr, self)
        return self

    def __exit__(self, *exception: object) -> None:
        sys.stdout, sys.stderr = self._real
        self.hide()

    def __call__(self, share: float) -> None:
        elapsed = time.monotonic() - self._start
        if elapsed < _DELAY or self._is_mid_line:
            return
        if self._bar is None:
            from tqdm import tqdm

            # Its monitor thread would stop workers from being forked, and its own lock is shared
            # between processes, at the price of one more.
            tqdm.monitor_interval = 0
            tqdm.set_lock(RLock())
            self._bar = tqdm(
                initial=share,
                total=1.0,
                file=self._real[1],
                leave=False,
                miniters=0,
                bar_format="nestpass-opt: {percentage:3.0f}%|{bar}| {elapsed}",
            )
            if not self._bar.disable:  # as `TQDM_DISABLE` has it
                self._bar.start_t -= elapsed
        self._bar.update(share - self._bar.n)

    def hide(self, text: str = "") -> None:
        """Take the bar away, to make room for `text`."""
        bar, self._bar = self._bar, None
        if bar is not None:
            bar.close()
        if text:
            self._is_mid_line = not text.endswith("\n")


class _Yielding:
    """A stream that hides the bar before it writes."""

    def __init__(self, real: TextIO, progress: Progress) -> None:
        self._real = real
        self._progress = progress

    def write(self, text: str) -> int:
        self._progress.hide(text)
        return self._real.write(text)

    def writelines(self, lines: list[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

"""A line that says how far long work has got, in a terminal or in a notebook."""

from __future__ import annotations

import os
import sys
from time import monotonic
from typing import Any

PATIENCE, _BETWEEN_UPDATES = 2.0, 0.25


class Progress:
    """Shows nothing for the first two seconds, and clears its line when the work is done."""

    def __init__(self) -> None:
        self._started = monotonic()
        self._due = self._started + PATIENCE
        self._stage, self._line = "", ""
        self._display: Any = None
        self.is_open = True

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._line:
            self._show("")
        self.is_open, self._display = False, None

    def tick(self, stage: str = "") -> None:
        """Note that the work goes on. Without a ``stage``, it is at the last one named."""
        self._stage = stage or self._stage
        now = monotonic()
        if now >= self._due and self.is_open and os.environ.get("ASCERTAIN_PROGRESS") != "no":
            self._due = now + _BETWEEN_UPDATES
            self._show(f"{self._stage} ({now - self._started:.0f} s)")

    def _show(self, line: str) -> None:
        shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
        if hasattr(shell, "kernel"):
            from IPython.display import DisplayHandle

            send = self._display.update if self._display else None
            self._display = self._display or DisplayHandle()
            (send or self._display.display)({"text/plain": line}, raw=True)
        elif sys.stderr.isatty():
            print(f"\r{' ' * len(self._line)}\r{line}", end="", file=sys.stderr, flush=True)
        self._line = line

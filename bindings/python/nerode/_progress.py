"""Progress: to a function of the user's, or as one line on standard error."""

import sys
import time
from collections.abc import Callable
from typing import NamedTuple

# Quicker jobs show nothing.
_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.2


class Progress(NamedTuple):
    """How far a job has come in its present phase."""

    phase: str
    done: int
    total: int | None
    unit: str

    def __str__(self) -> str:
        of_total = "" if self.total is None else f" of {self.total:,}"
        return f"{self.phase}: {self.done:,}{of_total} {self.unit}"


class Line:
    """A line that is redrawn in place, and cleared at the end."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._due = _QUIET_SECONDS
        self._width = 0

    def __call__(self, progress: Progress) -> None:
        elapsed = time.monotonic() - self._started
        if elapsed >= self._due:
            self._due = elapsed + _REDRAW_SECONDS
            self._draw(f"nerode {elapsed:.0f}s  {progress}")

    def clear(self) -> None:
        if self._width:
            self._draw("")

    def _draw(self, text: str) -> None:
        print(f"\r{text:{self._width}}", end="" if text else "\r", file=sys.stderr, flush=True)
        self._width = len(text)


def listener(wish: bool | Callable[[Progress], object] | None) -> Callable[[Progress], object] | None:
    """Where progress goes. By default it is shown in a terminal and in a notebook."""
    if callable(wish):
        return wish
    if wish is None:
        wish = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    return Line() if wish else None

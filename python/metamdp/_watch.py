"""Progress and warnings, while the library works."""

import sys
import time
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from types import FrameType

_PATIENCE_S = 2.0
_PAUSE_S = 0.25


class MetamdpWarning(UserWarning):
    """Something to know before trusting a result."""


class Watch:
    """Hears the library's news. Progress is one line on stderr, in a terminal or a notebook.

    Warnings that are `known`, or all if it `is_quiet`, are only listed.
    """

    def __init__(self, reword: Callable[[str], str] = str, known: Iterable[str] = (), is_quiet: bool = False) -> None:
        self.warnings: list[str] = []
        self._reword, self._known, self._is_quiet = reword, set(known), is_quiet
        self._due = time.monotonic() + _PATIENCE_S
        self._width = 0

    def __enter__(self) -> "Watch":
        return self

    def __exit__(self, *_: object) -> None:
        self._show("")

    def __call__(self, status: tuple[str, float, float] | None, warned: list[str], notes: list[str]) -> None:
        for message in map(self._reword, warned):
            self.warnings.append(message)
            if not (self._is_quiet or message in self._known):
                self._known.add(message)
                self._show("")
                warnings.warn(message, MetamdpWarning, stacklevel=_depth())
        for note in notes:
            self._show("")
            print(self._reword(note), file=sys.stderr)
        if status and time.monotonic() >= self._due and _is_watched():
            task, share, seconds = status
            left = f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
            self._show(f"{task}: {int(100 * share)}%, about {left} left")
            self._due = time.monotonic() + _PAUSE_S

    def _show(self, line: str) -> None:
        if line or self._width:
            print("\r" + line.ljust(self._width), end="" if line else "\r", file=sys.stderr, flush=True)
        self._width = len(line)


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def _depth() -> int:
    """The stack level, for the caller, of the user's own line."""
    frame: FrameType | None = sys._getframe(1)
    depth = 1
    while frame and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        frame, depth = frame.f_back, depth + 1
    return depth

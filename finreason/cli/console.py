"""What every command shows with: results on standard output, the rest on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import rich.progress
from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment

from finreason.core.context import run_context
from finreason.core.errors import visible
from finreason.core.progress import Pace, Progress


class _Console(Console):
    """Whatever is printed, only Rich's own control codes reach the terminal."""

    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterable[Segment]:
        for segment in super().render(renderable, options):
            yield segment if segment.control else segment._replace(text=visible(segment.text))


# No markup: reports and questions hold square brackets, which Rich would take for styles.
results = _Console(markup=False, highlight=False, emoji=False)
notices = _Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

_SECONDS_BETWEEN_LINES = 30
SECONDS_TO_SHOW_READING = 1.5


@contextmanager
def progress_display(seconds_to_first_line: float = _SECONDS_BETWEEN_LINES) -> Iterator[Progress]:
    """Bars with the time left in a terminal; an occasional line in a log."""
    with _display(seconds_to_first_line) as show, run_context(progress=show):
        yield show


@contextmanager
def _display(seconds_to_first_line: float) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _ProgressLines(seconds_to_first_line)
        return
    with rich.progress.Progress(console=notices, redirect_stdout=False) as display:
        bars: dict[str, rich.progress.TaskID] = {}

        def show(activity: str, done: int, total: int) -> None:
            if activity not in bars:
                bars[activity] = display.add_task(activity, total=total, completed=done)
            elif done < next(bar.completed for bar in display.tasks if bar.id == bars[activity]):
                display.reset(bars[activity], completed=done)  # or it would stay finished
            display.update(bars[activity], completed=done, total=total)

        yield show


class _ProgressLines:
    def __init__(self, seconds_to_first_line: float = _SECONDS_BETWEEN_LINES) -> None:
        self._pace = Pace()
        self._next_line = time.monotonic() + seconds_to_first_line

    def __call__(self, activity: str, done: int, total: int) -> None:
        now = time.monotonic()
        left = self._pace.time_left(activity, done, total)
        if left is not None and now >= self._next_line:
            self._next_line = now + _SECONDS_BETWEEN_LINES
            notices.print(f"{activity}: {done / total:.0%}, {left} left")

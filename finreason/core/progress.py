"""How long work reports its progress without knowing who shows it."""

import time
from collections.abc import Callable
from datetime import timedelta

Progress = Callable[[str, int, int], None]
"""Called with what is being done, the units done so far, and the units in all."""


def no_progress(activity: str, done: int, total: int) -> None:
    """Show nothing."""


class Pace:
    """Times each activity from its first report, so that resumed work does not look fast.

    An activity whose count falls has begun again, as for each cell of an ablation.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._starts: dict[str, tuple[float, int]] = {}
        self._done: dict[str, int] = {}

    def time_left(self, activity: str, done: int, total: int) -> timedelta | None:
        """None while there is nothing to estimate from."""
        now = self._clock()
        if done < self._done.get(activity, 0):
            del self._starts[activity]
        self._done[activity] = done
        started, done_at_start = self._starts.setdefault(activity, (now, done))
        if not done_at_start < done <= total:
            return None
        return timedelta(seconds=round((now - started) * (total - done) / (done - done_at_start)))

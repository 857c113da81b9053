"""A task's progress in the Prefect UI."""

import time
from typing import cast
from uuid import UUID

from prefect.artifacts import create_progress_artifact, update_progress_artifact

from finreason.core.progress import Pace

_SECONDS_BETWEEN_UPDATES = 10


class ProgressArtifacts:
    """A bar for each activity that lasts long enough to need one."""

    def __init__(self) -> None:
        self._pace = Pace()
        self._bars: dict[str, UUID] = {}
        self._last_update = time.monotonic()

    def __call__(self, activity: str, done: int, total: int) -> None:
        now = time.monotonic()
        left = self._pace.time_left(activity, done, total)
        is_due = now - self._last_update >= _SECONDS_BETWEEN_UPDATES
        ends_a_bar = done == total and activity in self._bars
        if left is None or not (is_due or ends_a_bar):
            return
        self._last_update = now
        percent, description = 100 * done / total, f"{activity}: {left} left"
        if activity in self._bars:
            update_progress_artifact(self._bars[activity], percent, description)
        else:
            bar = create_progress_artifact(percent, description=description)
            self._bars[activity] = cast(UUID, bar)

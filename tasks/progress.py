"""A task's progress in the Prefect UI: a line in its log now and then, and an artifact."""

import logging
import threading
import time
from contextvars import copy_context
from typing import cast
from uuid import UUID

import httpx
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.exceptions import PrefectException
from prefect.logging import get_run_logger

from finreason.core.progress import Pace
from finreason.tasks.outages import deny_crash

SECONDS_BETWEEN_LINES = 30

_SECONDS_BETWEEN_UPDATES = 10
_BAR_WIDTH = 20

logger = logging.getLogger(__name__)


def bar(share: float) -> str:
    """In text, since an artifact's card shows nothing else."""
    filled = round(share * _BAR_WIDTH)
    return "█" * filled + "░" * (_BAR_WIDTH - filled)


class RunProgress:
    """For each activity that lasts long enough. Work never waits for the server, nor needs it."""

    def __init__(self) -> None:
        self._pace = Pace()
        self._bars: dict[str, UUID] = {}
        self._last_update = self._last_line = time.monotonic()
        self._sending: threading.Thread | None = None

    def __call__(self, activity: str, done: int, total: int) -> None:
        now = time.monotonic()
        left = self._pace.time_left(activity, done, total)
        is_due = now - self._last_update >= _SECONDS_BETWEEN_UPDATES
        ends_a_bar = done == total and activity in self._bars
        if left is None or not (is_due or ends_a_bar):
            return
        self._last_update = now
        line = f"{activity}: {done / total:.0%}, {left} left"
        if now - self._last_line >= SECONDS_BETWEEN_LINES:
            self._last_line = now
            get_run_logger().info("%s", line)
        if ends_a_bar or not (self._sending and self._sending.is_alive()):
            arguments = self._send, activity, done / total, line
            self._sending = threading.Thread(target=copy_context().run, args=arguments, daemon=True)
            self._sending.start()

    def _send(self, activity: str, share: float, line: str) -> None:
        description = f"{line} {bar(share)}"
        try:
            if activity in self._bars:
                update_progress_artifact(self._bars[activity], 100 * share, description)
            else:
                made = create_progress_artifact(100 * share, description=description)
                self._bars[activity] = cast(UUID, made)
            if share < 1:
                deny_crash()
        except (httpx.HTTPError, PrefectException, RuntimeError) as error:
            logger.debug("The server missed a progress update: %s", error)

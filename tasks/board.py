"""Which stages of a DAG are done, running and left: in its run's log, and as an artifact."""

import time
from contextlib import suppress
from typing import Literal, cast
from uuid import UUID

import httpx
from prefect import get_client
from prefect.artifacts import create_markdown_artifact
from prefect.client.schemas.actions import ArtifactUpdate
from prefect.logging import get_run_logger

from finreason.tasks.progress import SECONDS_BETWEEN_LINES, bar
from finreason.tasks.summary import plain_text

Status = Literal["running", "failed", "done", "left"]


class Board:
    def __init__(self) -> None:
        self.statuses: dict[str, Status] = {}
        self._shares: dict[str, float] = {}
        self._shown: dict[str, Status] = {}
        self._shown_at = time.monotonic()
        self._artifact: UUID | None = None

    def advance(self, stage: str, share: float) -> None:
        self._shares[stage] = share
        if self.statuses[stage] == "left":
            self.statuses[stage] = "running"

    def show_if_due(self) -> None:
        statuses, now = dict(self.statuses), time.monotonic()
        if statuses == self._shown and now - self._shown_at < SECONDS_BETWEEN_LINES:
            return
        self._shown, self._shown_at = statuses, now
        done = len(self._named("done"))
        headline = f"{done} of {len(statuses)} stages done ({done / len(statuses):.0%})."
        kinds: tuple[Status, ...] = ("running", "failed", "done", "left")
        lists = [
            f"{kind.title()}: {', '.join(names)}." for kind in kinds if (names := self._named(kind))
        ]
        get_run_logger().info("%s", "\n".join([headline, *lists]))
        lines = [f"{bar(done / len(statuses))} {headline}", *lists]
        with suppress(httpx.HTTPError):
            self._publish(plain_text("\n\n".join(lines)))

    def _named(self, kind: Status) -> list[str]:
        return [
            f"{stage} ({self._shares.get(stage, 0):.0%})" if kind == "running" else stage
            for stage, status in self._shown.items()
            if status == kind
        ]

    def _publish(self, text: str) -> None:
        """Also as the description, which is all that an artifact's card shows."""
        if self._artifact is None:
            self._artifact = cast(UUID, create_markdown_artifact(text, "stages", text))
            return
        with get_client(sync_client=True) as client:
            client.update_artifact(self._artifact, ArtifactUpdate(data=text, description=text))

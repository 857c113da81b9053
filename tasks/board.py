"""Each stage's state and pool: in the log of a DAG's run, and as an artifact."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, cast, get_args
from uuid import UUID

import httpx
from prefect import get_client
from prefect.artifacts import create_markdown_artifact
from prefect.client.schemas.actions import ArtifactUpdate
from prefect.client.schemas.filters import ArtifactFilter
from prefect.logging import get_run_logger

from finreason.tasks.outages import deny_crash
from finreason.tasks.progress import SECONDS_BETWEEN_LINES, bar
from finreason.tasks.stage import this_run_id
from finreason.tasks.summary import plain_text

Status = Literal[
    "running", "paused", "queued", "failed", "stopped", "left to its worker", "done", "not started"
]

_KEY = "stages"


@dataclass
class _Entry:
    pool: str | None  # None when a command runs the DAG
    status: Status = "not started"
    share: float = 0.0

    def describe(self, name: str) -> str:
        notes = [f"{self.pool} pool"] if self.pool else []
        notes += [f"{self.share:.0%}"] if self.status == "running" else []
        return f"{name} ({', '.join(notes)})" if notes else name


class Board:
    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._shown: list[Status] = []
        self._shown_at = time.monotonic()
        self._artifact: UUID | None = None

    def add(self, stage: str, pool: str | None) -> None:
        self._entries[stage] = _Entry(pool)

    def mark(self, stage: str, status: Status, share: float = 0.0) -> None:
        self._entries[stage].status, self._entries[stage].share = status, share

    def advance(self, stage: str, share: float) -> None:
        self._entries[stage].share = share

    def show_if_due(self) -> None:
        statuses, now = [entry.status for entry in self._entries.values()], time.monotonic()
        is_recent = now - self._shown_at < SECONDS_BETWEEN_LINES
        if not statuses or (statuses == self._shown and is_recent):
            return
        self._shown, self._shown_at = statuses, now
        done = statuses.count("done")
        share = done / len(statuses)
        lines = [f"{done} of {len(statuses)} stages done ({share:.0%})."]
        for status in get_args(Status):
            entries = self._entries.items()
            if names := [own.describe(name) for name, own in entries if own.status == status]:
                lines.append(f"{status.capitalize()}: {', '.join(names)}.")
        get_run_logger().info("%s", "\n".join(lines))
        footer = f"As of {datetime.now(UTC):%H:%M} UTC. {bar(share)}"
        with suppress(httpx.HTTPError):
            self._publish(plain_text("\n\n".join([*lines, footer])))
            deny_crash()

    def _publish(self, text: str) -> None:
        """Also as the description, which is all that an artifact's card shows."""
        with get_client(sync_client=True) as client:
            if self._artifact is None:  # a run that is retried or resumed has one already
                wanted = {"flow_run_id": {"any_": [this_run_id()]}, "key": {"any_": [_KEY]}}
                found = client.read_artifacts(artifact_filter=ArtifactFilter.model_validate(wanted))
                self._artifact = found[0].id if found else None
            if self._artifact is None:
                self._artifact = cast(UUID, create_markdown_artifact(text, _KEY, text))
            else:
                client.update_artifact(self._artifact, ArtifactUpdate(data=text, description=text))

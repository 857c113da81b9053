"""Prefect's worker gives up on a silent server after some minutes, and takes its runs with it."""

import logging
import shlex
import sys
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx
from prefect.client.schemas.filters import FlowRunFilter, WorkPoolFilter
from prefect.workers.process import ProcessJobConfiguration, ProcessWorker

from finreason.server.joining import version_fault

_RELOAD = (
    "Reload this page to bring its graph and cards up to date: Prefect's viewer does not. "
    "This log stays current."
)
_BEFORE_A_PAUSE_ENDS = timedelta(seconds=15)  # several polls


class _OwnEngine(ProcessJobConfiguration):
    def prepare_for_flow_run(self, *args: Any, **kwargs: Any) -> None:
        engine = [sys.executable, "-P", "-m", "finreason.server.engine"]
        self.command = self.command or shlex.join(engine)
        super().prepare_for_flow_run(*args, **kwargs)


class PatientWorker(ProcessWorker):
    """Waits for the server for as long as it takes."""

    job_configuration = _OwnEngine
    _warning = ""

    @classmethod
    def __dispatch_key__(cls) -> str:
        return "finreason-process"  # so as not to replace Prefect's own in its registry

    async def get_and_submit_flow_runs(self) -> list[Any]:
        try:
            if fault := version_fault(await self.client.hello()):  # it was upgraded meanwhile
                self._warn_once(f"This worker takes no new runs. {fault}")
                return []
            await self._resume_due_runs()
            return await super().get_and_submit_flow_runs()
        except httpx.HTTPError as error:
            self._overlook_outage(error)
            return []

    async def sync_with_backend(self) -> None:
        try:
            await super().sync_with_backend()
        except httpx.HTTPError as error:
            self._overlook_outage(error)

    async def _resume_due_runs(self) -> None:
        """The Pause dialog promises to resume a run at its timeout, but Prefect fails it then."""
        paused = await self.client.read_flow_runs(
            flow_run_filter=FlowRunFilter.model_validate({"state": {"type": {"any_": ["PAUSED"]}}}),
            work_pool_filter=WorkPoolFilter.model_validate(
                {"name": {"any_": [self._work_pool_name]}}
            ),
        )
        for run in paused:
            timeout = run.state and run.state.state_details.pause_timeout
            if timeout and timeout - _BEFORE_A_PAUSE_ENDS < datetime.now(UTC):
                await self.client.resume_flow_run(run.id)

    def _overlook_outage(self, error: httpx.HTTPError) -> None:
        if isinstance(error, httpx.HTTPStatusError) and error.response.is_client_error:
            raise error
        self._logger.warning("The server does not answer. Runs go on, and so does this worker.")

    def _warn_once(self, warning: str) -> None:
        if warning != self._warning:
            self._warning = warning
            self._logger.warning(warning)


def _open_with_advice(record: logging.LogRecord) -> bool:
    """On the first line of a run's log, which is all that its page shows without scrolling."""
    if "submitting flow run" in record.getMessage():
        record.msg, record.args = f"{_RELOAD}\n{record.getMessage()}", ()
    return True


logging.getLogger("prefect.flow_runs.worker").addFilter(_open_with_advice)

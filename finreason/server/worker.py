"""Prefect's worker gives up on a silent server after some minutes, and takes its runs with it."""

from typing import Any

import httpx
from prefect.workers.process import ProcessWorker

from finreason.server.joining import version_fault


class PatientWorker(ProcessWorker):
    """Waits for the server for as long as it takes."""

    _warning = ""

    @classmethod
    def __dispatch_key__(cls) -> str:
        return "finreason-process"  # so as not to replace Prefect's own in its registry

    async def get_and_submit_flow_runs(self) -> list[Any]:
        try:
            if fault := version_fault(await self.client.hello()):  # it was upgraded meanwhile
                self._warn_once(f"This worker takes no new runs. {fault}")
                return []
            return await super().get_and_submit_flow_runs()
        except httpx.HTTPError as error:
            self._overlook_outage(error)
            return []

    async def sync_with_backend(self) -> None:
        try:
            await super().sync_with_backend()
        except httpx.HTTPError as error:
            self._overlook_outage(error)

    def _overlook_outage(self, error: httpx.HTTPError) -> None:
        if isinstance(error, httpx.HTTPStatusError) and error.response.is_client_error:
            raise error
        self._logger.warning("The server does not answer. Runs go on, and so does this worker.")

    def _warn_once(self, warning: str) -> None:
        if warning != self._warning:
            self._warning = warning
            self._logger.warning(warning)

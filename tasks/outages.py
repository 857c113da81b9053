"""Lets a run outlast a server that is down for a while."""

import logging
import time
from uuid import UUID

import httpx
from prefect import get_client
from prefect.runtime import flow_run
from prefect.states import Running

logger = logging.getLogger(__name__)

HEARTBEATS_STOPPED = "The run's heartbeats stopped. Retry it: training resumes from its checkpoint."

_MINUTES_OF_PATIENCE = 60
_SECONDS_BETWEEN_LOOKS = 5


def await_server() -> None:
    """Prefect gives up on reporting a run's end after a minute, and the run would then crash."""
    deadline = time.monotonic() + 60 * _MINUTES_OF_PATIENCE
    if not _is_up():
        logger.warning(
            "The work is done and stored, but the Prefect server does not answer. "
            "Waiting up to %d minutes to tell it.",
            _MINUTES_OF_PATIENCE,
        )
        while time.monotonic() < deadline and not _is_up():
            time.sleep(_SECONDS_BETWEEN_LOOKS)


def _is_up() -> bool:
    with get_client(sync_client=True) as client:
        return not isinstance(client.api_healthcheck(), httpx.HTTPError)


def deny_crash() -> None:
    """A server that has been away has missed our heartbeats, and takes this run for dead."""
    with get_client(sync_client=True) as client:
        run = client.read_flow_run(UUID(str(flow_run.id)))
        if run.state and run.state.is_crashed() and run.state.message == HEARTBEATS_STOPPED:
            client.set_flow_run_state(
                run.id, Running(message="It was alive all along."), force=True
            )

"""What a worker needs of its connection to a server, beyond an answer."""

import asyncio
import os

import httpx
from prefect import get_client
from prefect.events.clients import PrefectEventsClient
from websockets.exceptions import WebSocketException

from finreason import __version__
from finreason.core.errors import InputError, UnavailableError
from finreason.server.connection import VERSION_HEADER

_SECONDS_TO_CONNECT = 30


def check_version() -> None:
    with get_client(sync_client=True) as client:
        if fault := version_fault(client.hello()):
            raise InputError(fault)


def version_fault(reply: httpx.Response) -> str | None:
    """Another version has other recipes, flows and formats."""
    theirs = reply.headers.get(VERSION_HEADER)
    if theirs == __version__:
        return None
    return (
        f"That server has {f'finreason {theirs}' if theirs else 'an older finreason, or none'}, "
        f"and this machine has {__version__}. Install the same version on both, and restart them."
    )


def check_websockets() -> None:
    """A run's heartbeats travel by WebSocket, and a run without them is taken for dead."""

    async def connect() -> None:
        async with asyncio.timeout(_SECONDS_TO_CONNECT):
            async with PrefectEventsClient(reconnection_attempts=0):
                pass

    try:
        asyncio.run(connect())
    except (WebSocketException, OSError) as error:
        raise UnavailableError(
            f"No WebSocket reaches {os.environ['PREFECT_API_URL']}, so every run would be marked "
            f"Crashed ({str(error) or 'timed out'}). Let the proxy pass WebSockets, or join "
            "through an SSH tunnel: on the server, `ssh -N -R 4200:127.0.0.1:4200 THIS-MACHINE`."
        ) from error

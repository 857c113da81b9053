"""What the child processes run: `server HOST PORT` or `worker POOL LIMIT`."""

import asyncio
import os
import socket
import sys
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from finreason import __version__
from finreason.core.garbage import collect_garbage_rarely
from finreason.server.connection import VERSION_HEADER, is_loopback
from finreason.server.processes import tied_to_parent

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Message, Receive, Scope, Send

_PAUSES_WHILE_BUSY = (0.05, 0.1, 0.2, 0.5, 1, 2, 4, None)  # seconds


def serve(host: str, port: str) -> None:
    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.settings import get_current_settings

    settings = get_current_settings().server
    app = _refuse_other_sites(
        _retry_while_busy(create_app(final=True, ephemeral=not settings.ui.enabled)),
        origins=settings.api.cors_allowed_origins.split(","),
        has_password=settings.api.auth_string is not None,
    )
    uvicorn.run(
        app,
        host=host,
        port=int(port),
        headers=[(VERSION_HEADER, __version__)],
        log_level="warning",
        timeout_graceful_shutdown=3,
    )


def work(pool: str, limit: str) -> None:
    from finreason.server.worker import PatientWorker

    name = worker_name(pool, os.getpid())
    worker = PatientWorker(pool, name=name, limit=int(limit), create_pool_if_not_found=False)
    asyncio.run(worker.start(printer=lambda *_: None))


def worker_name(pool: str, pid: int) -> str:
    return f"{pool}-{socket.gethostname()}-{pid}"


def _retry_while_busy(app: "ASGIApp") -> "ASGIApp":
    """A busy SQLite gives a 503. Prefect's UI would lose the form, and its clients wait seconds."""
    from starlette.requests import Request

    async def attempt(scope: "Scope", body: bytes) -> list["Message"]:
        unread: asyncio.Queue[Message] = asyncio.Queue()
        unread.put_nowait({"type": "http.request", "body": body})
        reply: list[Message] = []

        async def keep(message: "Message") -> None:
            reply.append(message)

        try:
            await app(dict(scope), unread.get, keep)
        except Exception:
            # Starlette sends the reply of Prefect's error handler, and then raises the error too.
            if not reply or reply[0]["status"] == 500:
                raise
        return reply

    async def patient(scope: "Scope", receive: "Receive", send: "Send") -> None:
        if scope["type"] != "http" or scope["method"] == "GET":
            return await app(scope, receive, send)
        body = await Request(scope, receive).body()
        for pause in _PAUSES_WHILE_BUSY:
            reply = await attempt(scope, body)
            if reply[0]["status"] != 503 or pause is None:
                break
            await asyncio.sleep(pause)
        for message in reply:
            await send(message)
        return None

    return patient


def _refuse_other_sites(app: "ASGIApp", origins: list[str], has_password: bool) -> "ASGIApp":
    """CORS only hides the reply from a web page: its request to start a run would still count."""
    from starlette.datastructures import Headers
    from starlette.responses import PlainTextResponse

    def is_allowed(headers: Headers) -> bool:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not has_password and not is_loopback(urlsplit(f"//{host}").hostname or ""):
            return False  # a site that has pointed its own name at this machine
        return origin is None or origin in origins or urlsplit(origin).netloc == host

    async def guarded(scope: "Scope", receive: "Receive", send: "Send") -> None:
        if scope["type"] == "lifespan" or is_allowed(Headers(scope=scope)):
            await app(scope, receive, send)
        else:
            await PlainTextResponse("Requests from other sites are refused.", 403)(
                scope, receive, send
            )

    return guarded


if __name__ == "__main__":
    collect_garbage_rarely()
    with tied_to_parent():
        (serve if sys.argv[1] == "server" else work)(*sys.argv[2:])

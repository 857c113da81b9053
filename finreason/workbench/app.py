"""The local web server: the page's own files, its API, and what keeps other sites out."""

import logging
import re
import socket
from collections.abc import Callable, Sequence
from importlib.resources import files as package_files
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from finreason.core.errors import FinreasonError, InputError
from finreason.workbench.actions import Workbench
from finreason.workbench.api import Api
from finreason.workbench.files import GivenFiles, UnknownFileError, UploadTooLargeError

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, as through an SSH tunnel
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_STATUSES = {UnknownFileError: 404, UploadTooLargeError: 413, InputError: 400}


class SameOriginOnly:
    """Any site that the user has open can send requests to loopback, or rename itself to it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        host, site = headers.get("host", ""), headers.get("sec-fetch-site", "none")
        is_own = _LOOPBACK.fullmatch(host) and headers.get("origin") in (None, f"http://{host}")
        app = self._app
        if not is_own or (scope["path"] != "/" and site not in ("none", "same-origin")):
            app = JSONResponse({"error": "Only this machine's own page may ask."}, 403)
        await app(scope, receive, send_with_headers)


def make_app(workbench: Workbench, given: Sequence[Path], scratch: Path) -> Starlette:
    api = Api(workbench, GivenFiles(given, workbench.options, scratch))
    report_style = package_files("finreason.warehouse.results_page") / "templates" / "page.css"
    return Starlette(
        routes=[
            Mount("/api", routes=api.routes()),
            Route("/report.css", lambda _: FileResponse(str(report_style))),
            Mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True)),
        ],
        middleware=[Middleware(SameOriginOnly)],
        exception_handlers=dict.fromkeys((FinreasonError, HTTPException, ClientDisconnect), _error),
    )


def serve_page(
    workbench: Workbench, given: Sequence[Path], port: int, announce: Callable[[str], None]
) -> None:
    """Until interrupted. `announce` is given the address once it is listened on."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Port {port} is taken or not allowed. Choose another --port.") from error
    with listener, TemporaryDirectory() as scratch:
        app = make_app(workbench, given, Path(scratch))
        config = uvicorn.Config(app, ws="none", log_level="error", timeout_graceful_shutdown=1)
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}")
        Thread(target=workbench.load_models).start()
        server = uvicorn.Server(config)
        # Ctrl-C cancels the requests under way, and each would print a traceback.
        logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
        server.run([listener])


def _error(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    status = next((own for kind, own in _STATUSES.items() if isinstance(error, kind)), 500)
    return JSONResponse({"error": str(error)}, status)

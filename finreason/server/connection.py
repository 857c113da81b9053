"""Prefect's settings, and the server that a command runs its flows against.

Prefect reads its settings once, on import, so `configure_prefect` comes before any such import.
"""

import errno
import ipaddress
import os
import secrets
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path

import httpx
from filelock import FileLock

from finreason.core.errors import FinreasonError, InputError, UnavailableError
from finreason.core.files import absolute_source, user_path
from finreason.core.settings import home
from finreason.server.processes import Service, service

HEARTBEAT_SECONDS = 30
SERVER_PASSWORD = "PREFECT_SERVER_API_AUTH_STRING"
CLIENT_PASSWORD = "PREFECT_API_AUTH_STRING"
VERSION_HEADER = "x-finreason-version"  # on each of the server's replies

_SECONDS_TO_START = 300
_NO_ANALYTICS = {"DO_NOT_TRACK": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
_DEFAULTS = {
    # Idle OpenMP threads spin otherwise, and two runs side by side are each ten times slower.
    "OMP_WAIT_POLICY": "PASSIVE",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_SERVER_UI_API_URL": "/api",
    # Leases kept in memory die with the server, and would leave the nightly's one slot taken.
    "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": (
        "prefect.server.concurrency.lease_storage.filesystem"
    ),
    # A worker that starts a run would be sent the last minute's events again. If the run was
    # cancelled and retried within that minute, it would obey the old cancellation.
    "PREFECT_SERVER_EVENTS_MAXIMUM_WEBSOCKET_BACKFILL": "PT0S",
    "PREFECT_FLOWS_HEARTBEAT_FREQUENCY": str(HEARTBEAT_SECONDS),
    "PREFECT_WORKER_QUERY_SECONDS": "3",
    "PREFECT_WORKER_PREFETCH_SECONDS": "1",
    "PREFECT_RESULTS_DEFAULT_SERIALIZER": "json",
    "PREFECT_LOGGING_EXTRA_LOGGERS": "finreason",
    "PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW": "ignore",
}


def configure_prefect(console_level: str) -> None:
    """Set the environment of this process and its children. A user's own settings stand."""
    os.environ.update(_NO_ANALYTICS)
    _make_paths_absolute()
    defaults = _DEFAULTS | {
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": console_level,
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(prefect_home() / "ui"),
    }
    for name, value in defaults.items():
        os.environ.setdefault(name, value)
    if password := os.environ.pop(SERVER_PASSWORD, ""):  # an empty one would lock everyone out
        os.environ[SERVER_PASSWORD] = os.environ[CLIENT_PASSWORD] = password
    unproxied = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ["no_proxy"] = ",".join(filter(None, [unproxied, "127.0.0.1"]))
    prefect_home().mkdir(parents=True, exist_ok=True)


def prefect_home() -> Path:
    return user_path(os.environ.get("PREFECT_HOME") or home() / "prefect").resolve()


def _make_paths_absolute() -> None:
    """A worker starts each run in a temporary folder."""
    os.environ["FINREASON_HOME"] = str(home())
    os.environ["PREFECT_HOME"] = str(prefect_home())
    for name in ("FINREASON_FINQA", "FINREASON_TATQA", "FINREASON_GSM8K"):
        if source := os.environ.get(name):
            os.environ[name] = absolute_source(source)


@contextmanager
def any_server(imports: Sequence[str] = ()) -> Iterator[None]:
    """The server that PREFECT_API_URL names, or else a private one while the block lasts."""
    configure_prefect(console_level="CRITICAL")
    if os.environ.get("PREFECT_API_URL"):
        check_server()
        yield
        return
    os.environ[SERVER_PASSWORD] = os.environ[CLIENT_PASSWORD] = f"run:{secrets.token_hex()}"
    with running_server("127.0.0.1", 0, temporary=True, imports=imports):
        try:
            yield
        finally:
            _send_pending_records()


@contextmanager
def running_server(
    host: str, port: int, *, temporary: bool = False, imports: Sequence[str] = ()
) -> Iterator[Service]:
    """Start a server, on any free port if `port` is 0, and point this process's clients at it.

    The wait is spent on `imports`: slow modules that the caller is likely to need.
    """
    port = _free_port(host, port)
    os.environ["PREFECT_API_URL"] = f"{local_address(host, port)}/api"
    os.environ.setdefault("PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS", local_address(host, port))
    settings = {
        "PREFECT_SERVER_UI_ENABLED": str(not temporary),
        # Automations are left to the lasting server, which may be using the same database.
        "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": str(not temporary),
    }
    log_file = prefect_home() / ("temporary-server.log" if temporary else "server.log")
    with ExitStack() as stack:
        # Two servers that start together would both create the database's tables.
        with FileLock(prefect_home() / "starting.lock"), log_file.open("wb") as log:
            server = stack.enter_context(
                service("server", host, str(port), settings=settings, log=log)
            )
            if not _wait_until_healthy(server, ["prefect.main", *imports]):
                raise FinreasonError(f"Prefect's server did not start. The cause is in {log_file}.")
        yield server


def local_address(host: str, port: int) -> str:
    """Where this machine reaches a server that listens on `host`."""
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_server() -> None:
    """Raise unless a Prefect server answers at PREFECT_API_URL and accepts our password."""
    from prefect import get_client

    api_url = os.environ["PREFECT_API_URL"]
    try:
        with get_client(sync_client=True) as client:
            client.read_work_pools(limit=1)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        if isinstance(error, httpx.HTTPStatusError) and error.response.status_code == 401:
            raise InputError(
                f"The server at {api_url} wants a password. Set {CLIENT_PASSWORD} to user:password."
            ) from error
        raise UnavailableError(
            f"No Prefect server answers at {api_url}. "
            "Start one with `finreason up`, or correct or unset PREFECT_API_URL."
        ) from error


def _free_port(host: str, port: int) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as trial:
            return int(trial.getsockname()[1])
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another with --port.") from error
        raise InputError(
            f"Cannot listen on {host}, port {port}. Choose another --host or --port."
        ) from error


def _wait_until_healthy(server: Service, imports: list[str]) -> bool:
    deadline = time.monotonic() + _SECONDS_TO_START
    with httpx.Client(base_url=os.environ["PREFECT_API_URL"], trust_env=False) as client:
        while server.poll() is None and time.monotonic() < deadline:
            try:
                return client.get("/health").is_success
            except httpx.TransportError:
                if imports:
                    import_module(imports.pop(0))
                else:
                    time.sleep(0.2)
    return False


def _send_pending_records() -> None:
    """Logs and task states leave in the background, and must arrive before the server stops."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=10)
    EventsWorker.drain_all(timeout=10)

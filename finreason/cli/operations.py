"""`finreason up` and `finreason worker`: the lasting server, and the workers that run its flows."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from finreason.cli import registry
from finreason.cli.console import notices, results
from finreason.core.errors import FinreasonError, InputError
from finreason.core.settings import home, store_setting
from finreason.sources.store import Store

if TYPE_CHECKING:
    from finreason.server.processes import Service

app = typer.Typer()
app.add_typer(registry.app, name="models")

Pool = Literal["cpu", "gpu"]

# A GPU holds one training run. Runs on `cpu` are mostly parents that wait.
_RUNS_AT_ONCE: dict[Pool, int] = {"cpu": 4, "gpu": 1}


@app.command()
def up(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port of the UI and API.")] = 4200,
    host: Annotated[
        str, typer.Option(help="Any but loopback needs PREFECT_SERVER_API_AUTH_STRING.")
    ] = "127.0.0.1",
    gpu_worker: Annotated[
        bool, typer.Option(help="Turn off to leave training to other machines.")
    ] = True,
) -> None:
    """Start Prefect's server and UI, the workers and the nightly schedule, until Ctrl-C."""
    from filelock import FileLock, Timeout

    from finreason.server import connection as server

    if not server.is_loopback(host) and not os.environ.get(server.SERVER_PASSWORD):
        raise InputError(
            f"Whoever can reach {host} could run code on the workers. "
            f"Set {server.SERVER_PASSWORD} to user:password first."
        )
    if store_setting():
        Store()  # a mistyped one need not wait for the server to start
    server.configure_prefect(console_level="WARNING")
    address_file = server.prefect_home() / "up.address"
    try:
        lock = FileLock(server.prefect_home() / "up.lock").acquire(blocking=False)
    except Timeout:
        results.print(f"finreason is already up at {address_file.read_text()}")
        return
    address_file.write_text(server.local_address(host, port))
    with lock, _until_interrupted():
        _run_stack(host, port, ["cpu", "gpu"] if gpu_worker else ["cpu"])


@app.command()
def worker(
    pool: Annotated[Pool, typer.Option(help="`gpu` trains; `cpu` runs everything else.")],
    server: Annotated[
        str, typer.Option(envvar="PREFECT_API_URL", help="The address that `finreason up` printed.")
    ] = "http://127.0.0.1:4200",
    limit: Annotated[
        int | None, typer.Option(min=1, help="Runs at once: by default 1 on gpu, 4 on cpu.")
    ] = None,
) -> None:
    """Join a server as one more worker. It needs the server's FINREASON_HOME or FINREASON_STORE."""
    from finreason.server.connection import check_server, configure_prefect

    os.environ["PREFECT_API_URL"] = server.rstrip("/").removesuffix("/api") + "/api"
    configure_prefect(console_level="WARNING")
    check_server()
    from finreason.server.deployments import check_worker
    from finreason.server.joining import check_version, check_websockets

    check_version()
    check_websockets()
    check_worker(pool)
    with _until_interrupted(), _workers({pool: limit or _RUNS_AT_ONCE[pool]}) as workers:
        _await_workers(workers)
        results.print(f"Working for the {pool} pool of {server}. Ctrl-C stops it.", soft_wrap=True)
        _watch(workers)


def _run_stack(host: str, port: int, pools: list[Pool]) -> None:
    from finreason.server.connection import local_address, running_server

    with running_server(host, port) as server:
        from finreason.server import deployments

        deployments.create_pools(list(_RUNS_AT_ONCE))
        deployments.create_crash_automation()
        deployments.mark_home()
        with _workers({pool: _RUNS_AT_ONCE[pool] for pool in pools}) as workers:
            deployments.deploy()
            _await_workers(workers)
            notices.print(f"Data and models are in {home()}. Ctrl-C stops everything.")
            results.print(f"finreason is up at {local_address(host, port)}")
            _watch({"server": server, **workers})


@contextmanager
def _until_interrupted() -> Iterator[None]:
    from finreason.server.processes import interrupt_on_termination

    interrupt_on_termination()
    with suppress(KeyboardInterrupt):
        yield
    notices.print("Stopped.")


@contextmanager
def _workers(limits: Mapping[Pool, int]) -> Iterator[dict[str, "Service"]]:
    from finreason.server.processes import service

    with ExitStack() as stack:
        workers = {
            str(pool): stack.enter_context(service("worker", pool, str(limit)))
            for pool, limit in limits.items()
        }
        if "gpu" in workers and not _has_gpu():
            notices.print("This machine has no GPU, so the gpu pool's worker trains on the CPU.")
        yield workers


def _has_gpu() -> bool:
    from finreason.models.training.devices import resolve_device

    return resolve_device() != "cpu"


def _await_workers(workers: Mapping[str, "Service"]) -> None:
    from finreason.server.deployments import has_worker
    from finreason.server.services import worker_name

    for pool, process in workers.items():
        while not has_worker(pool, worker_name(pool, process.pid)):
            _check(workers)
            time.sleep(0.5)


def _watch(services: Mapping[str, "Service"]) -> None:
    while True:
        _check(services)
        time.sleep(1)


def _check(services: Mapping[str, "Service"]) -> None:
    for name, process in services.items():
        if process.poll() is not None:
            role = name if name == "server" else f"{name} worker"
            raise FinreasonError(f"The {role} stopped, with status {process.returncode}.")

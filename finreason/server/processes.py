"""Starts Prefect's server and workers as child processes that cannot outlive their parent.

A child stops when its standard input closes, which happens however the parent ends. It is in a
session of its own, so Ctrl-C reaches only the parent, which stops workers before their server.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO

import psutil

Service = subprocess.Popen[bytes]

_SECONDS_TO_STOP = 20


@contextmanager
def service(
    *arguments: str, settings: Mapping[str, str] | None = None, log: IO[bytes] | None = None
) -> Iterator[Service]:
    """Run a command of `finreason.server.services` for as long as the block lasts."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "finreason.server.services", *arguments],
        env={**os.environ, **(settings or {})},
        stdin=subprocess.PIPE,
        stdout=log or sys.stderr,
        stderr=log,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        process.communicate()  # closes its standard input, and waits


def interrupt_on_termination() -> None:
    """Treat SIGTERM as Ctrl-C, which must work even where the shell started us ignoring it."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)


@contextmanager
def tied_to_parent() -> Iterator[None]:
    """In the child: interrupt the block when the parent lets go, and leave no descendant."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        _end_descendants()  # first, as a flow needs its worker to report that it was stopped
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(_SECONDS_TO_STOP)
        os._exit(1)

    interrupt_on_termination()
    threading.Thread(target=watch, daemon=True).start()
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        _end_descendants()


def _end_descendants() -> None:
    descendants = psutil.Process().children(recursive=True)
    for process in descendants:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    # Not psutil.wait_procs, which would take the exit statuses that the worker is waiting for.
    deadline = time.monotonic() + _SECONDS_TO_STOP
    while any(process.is_running() for process in descendants) and time.monotonic() < deadline:
        time.sleep(0.1)
    for process in descendants:
        with suppress(psutil.NoSuchProcess):
            process.kill()

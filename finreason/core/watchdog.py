"""Keeps a child process from outliving its parent."""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

SECONDS_TO_STOP = 20


def end_with_parent(wait_for_parent: Callable[[], object], request: signal.Signals) -> None:
    """Once `wait_for_parent` returns, this process is sent `request`, and soon ended outright."""

    def watch() -> None:
        wait_for_parent()
        end_descendants()  # first, as a flow needs its worker to report that it was stopped
        os.kill(os.getpid(), request)
        time.sleep(SECONDS_TO_STOP)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def end_descendants() -> None:
    descendants = psutil.Process().children(recursive=True)
    for process in descendants:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    # Not psutil.wait_procs, which would take the exit statuses that the worker is waiting for.
    deadline = time.monotonic() + SECONDS_TO_STOP
    while any(process.is_running() for process in descendants) and time.monotonic() < deadline:
        time.sleep(0.1)
    for process in descendants:
        with suppress(psutil.NoSuchProcess):
            process.kill()

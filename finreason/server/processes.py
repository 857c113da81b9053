"""Starts Prefect's server and workers as child processes that cannot outlive their parent.

A child stops when its standard input closes, which happens however the parent ends. It is in a
session of its own, so Ctrl-C reaches only the parent, which stops workers before their server.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO

from finreason.core.watchdog import end_descendants, end_with_parent

Service = subprocess.Popen[bytes]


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
    interrupt_on_termination()
    end_with_parent(lambda: os.read(sys.stdin.fileno(), 1), signal.SIGINT)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        end_descendants()
